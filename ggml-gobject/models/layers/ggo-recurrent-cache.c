/* A step never writes the slot that it reads, so a cancelled one loses nothing, and a snapshot is
 * just a slot that later steps avoid. Slots take memory once they are written. */
#include "ggml-gobject/models/layers/ggo-layer-cache-private.h"

/* Slot 0 stays zero, as the state before any token. Steps take turns on two more. */
#define N_SLOTS (3 + GGO_MAX_SNAPSHOTS)

typedef struct
{
  int slot;
  int position;
} Version;

typedef struct
{
  GgoLayerCache parent;
  Version current;
  Version snapshots[GGO_MAX_SNAPSHOTS];
} RecurrentCache;

static gboolean
init (GgoLayerCache *cache, GError **error)
{
  cache->state = ggo_tensor_new_state (
      GGO_DATA_TYPE_F32, GGO_DIMS (N_SLOTS, cache->shape.n_heads, cache->shape.head_size), error);
  return cache->state != NULL;
}

static guint64
measure (const GgoCacheShape *shape, const GgoCacheSettings *settings, int n_tokens)
{
  return (guint64) MIN (n_tokens, N_SLOTS - 1) * (guint64) (shape->n_heads * shape->head_size) *
         sizeof (float);
}

static gboolean
reaches (GgoLayerCache *cache, int position, int end)
{
  return position == 0 ||
         (position == ((RecurrentCache *) cache)->current.position && end <= position);
}

static void
rewind_to (GgoLayerCache *cache, int position)
{
  if (position == 0)
    ((RecurrentCache *) cache)->current = (Version){ 0 };
}

static gboolean
save (GgoLayerCache *cache, int index, GCancellable *cancellable, GError **error)
{
  RecurrentCache *self = (RecurrentCache *) cache;

  self->snapshots[index] = self->current;
  return TRUE;
}

static gboolean
restore (GgoLayerCache *cache, int index, int position, GCancellable *cancellable, GError **error)
{
  RecurrentCache *self = (RecurrentCache *) cache;

  self->current = self->snapshots[index];
  return TRUE;
}

static Version *
get_version (GgoLayerCache *cache, int version)
{
  RecurrentCache *self = (RecurrentCache *) cache;

  return version == GGO_CURRENT_VERSION ? &self->current : &self->snapshots[version];
}

static void
find_part (GgoLayerCache *cache, int n_tokens, GgoCachePart *part)
{
  const Version *version = get_version (cache, part->version);

  part->reach = version->position;
  part->state = cache->state;
  part->axis = 0;
  part->first = version->slot;
  part->length = 1;
}

static gboolean
add_part (GgoLayerCache *cache, const GgoCachePart *part, GError **error)
{
  *get_version (cache, part->version) = (Version){ 1 + part->version, (int) part->reach };
  return TRUE;
}

static int
find_free_slot (RecurrentCache *self)
{
  guint taken = 1 | 1U << self->current.slot;

  for (int i = 0; i < GGO_MAX_SNAPSHOTS; i++)
    if (self->parent.has_snapshot[i])
      taken |= 1U << self->snapshots[i].slot;
  return g_bit_nth_lsf (~taken, -1);
}

static void
begin_step (GgoLayerCache *cache, int end, gint32 slots[2])
{
  RecurrentCache *self = (RecurrentCache *) cache;

  slots[0] = self->current.slot;
  slots[1] = find_free_slot (self);
}

static void
end_step (GgoLayerCache *cache, int end)
{
  RecurrentCache *self = (RecurrentCache *) cache;

  self->current = (Version){ find_free_slot (self), end };
}

const GgoLayerCacheClass ggo_recurrent_cache_class = {
  .instance_size = sizeof (RecurrentCache),
  .is_recurrent = TRUE,
  .init = init,
  .measure = measure,
  .reaches = reaches,
  .rewind = rewind_to,
  .save = save,
  .restore = restore,
  .find_part = find_part,
  .add_part = add_part,
  .begin_step = begin_step,
  .end_step = end_step,
};
