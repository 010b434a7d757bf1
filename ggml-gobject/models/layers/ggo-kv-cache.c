/* A row for each token. With a window, only the window and a batch are kept, in a ring.
 *
 * A ring has spare rows for wrong guesses to overwrite, which never count towards its reach. So how
 * far it can go back, and thus the bits of later turns, does not depend on what was guessed. */
#include "ggml-gobject/models/layers/ggo-layer-cache-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

typedef struct
{
  GgoTensor *state;
  gint64 oldest; /* the first position whose row is not overwritten */
} Snapshot;

typedef struct
{
  GgoLayerCache parent;
  gint64 n_rows;
  gint64 n_kept; /* without the spare ones */
  gint64 oldest;
  Snapshot snapshots[GGO_MAX_SNAPSHOTS];
} KvCache;

static gint64
count_rows (const GgoCacheShape *shape, const GgoCacheSettings *settings)
{
  gint64 room = MAX (GGO_MAX_BATCH, settings->max_picture_span) + GGO_MAX_EXACT_SPAN;

  return shape->window > 0 ? MIN (shape->window + room, settings->length) : settings->length;
}

static GgoTensor *
new_state (KvCache *self, GError **error)
{
  const GgoCacheShape *shape = &self->parent.shape;

  return ggo_tensor_new_state (self->parent.settings->type,
                               GGO_DIMS (shape->n_heads, self->n_rows, shape->head_size), error);
}

static gboolean
init (GgoLayerCache *cache, GError **error)
{
  KvCache *self = (KvCache *) cache;

  if (cache->shape.head_size % ggo_data_type_get_block_n_elements (cache->settings->type) != 0)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                   _ ("The model's heads of %" PRId64
                      " elements do not fill the blocks of the “cache-type” %s"),
                   cache->shape.head_size, ggo_data_type_get_name (cache->settings->type));
      return FALSE;
    }

  self->n_rows = count_rows (&cache->shape, cache->settings);
  self->n_kept = self->n_rows - (self->n_rows < cache->settings->length ? GGO_MAX_EXACT_SPAN : 0);
  cache->state = new_state (self, error);
  return cache->state != NULL;
}

static void
clear (GgoLayerCache *cache)
{
  for (int i = 0; i < GGO_MAX_SNAPSHOTS; i++)
    g_clear_object (&((KvCache *) cache)->snapshots[i].state);
}

static guint64
measure (const GgoCacheShape *shape, const GgoCacheSettings *settings, int n_tokens)
{
  gint64 n_rows = count_rows (shape, settings);
  gint64 n_held = n_tokens <= n_rows ? n_tokens : n_rows * (1 + GGO_MAX_SNAPSHOTS);

  return (guint64) (shape->n_heads * shape->head_size) * (guint64) n_held *
         (guint64) ggo_data_type_get_block_byte_size (settings->type) /
         (guint64) ggo_data_type_get_block_n_elements (settings->type);
}

static gboolean
reaches (GgoLayerCache *cache, int position, int end)
{
  KvCache *self = (KvCache *) cache;

  return position == 0 ||
         MAX (position - cache->shape.window + 1, 0) >= MAX (self->oldest, end - self->n_kept);
}

static void
rewind_to (GgoLayerCache *cache, int position)
{
  if (position == 0)
    ((KvCache *) cache)->oldest = 0;
}

static gboolean
copy_state (KvCache *self,
            GgoTensor *to,
            GgoTensor *from,
            GCancellable *cancellable,
            GError **error)
{
  return ggo_cache_part_write (&(GgoCachePart){ .state = to, .axis = 1 }, from,
                               self->parent.settings, cancellable, error);
}

static gboolean
save (GgoLayerCache *cache, int index, GCancellable *cancellable, GError **error)
{
  KvCache *self = (KvCache *) cache;
  Snapshot *snapshot = &self->snapshots[index];

  if (snapshot->state == NULL)
    snapshot->state = new_state (self, error);
  snapshot->oldest = self->oldest;
  return snapshot->state != NULL &&
         copy_state (self, snapshot->state, cache->state, cancellable, error);
}

static gboolean
restore (GgoLayerCache *cache, int index, int position, GCancellable *cancellable, GError **error)
{
  KvCache *self = (KvCache *) cache;

  /* A copy that is stopped halfway leaves no row to trust. */
  self->oldest = G_MAXINT64;
  if (!copy_state (self, cache->state, self->snapshots[index].state, cancellable, error))
    return FALSE;

  self->oldest = MAX (self->snapshots[index].oldest, position - cache->shape.window + 1);
  return TRUE;
}

static void
find_part (GgoLayerCache *cache, int n_tokens, GgoCachePart *part)
{
  KvCache *self = (KvCache *) cache;
  Snapshot version = part->version == GGO_CURRENT_VERSION ? (Snapshot){ cache->state, self->oldest }
                                                          : self->snapshots[part->version];

  part->reach = version.oldest;
  part->state = version.state;
  part->axis = 1;
  part->first = 0;
  part->length = MIN (n_tokens, self->n_rows);
}

static gboolean
add_part (GgoLayerCache *cache, const GgoCachePart *part, GError **error)
{
  KvCache *self = (KvCache *) cache;

  if (part->version == GGO_CURRENT_VERSION)
    {
      self->oldest = part->reach;
      return TRUE;
    }

  self->snapshots[part->version] = (Snapshot){ new_state (self, error), part->reach };
  return self->snapshots[part->version].state != NULL;
}

static void
begin_step (GgoLayerCache *cache, int end, gint32 slots[2])
{
  KvCache *self = (KvCache *) cache;

  self->oldest = MAX (self->oldest, end - self->n_rows);
}

static void
end_step (GgoLayerCache *cache, int end)
{
  KvCache *self = (KvCache *) cache;

  self->oldest = MAX (self->oldest, end - self->n_kept);
}

const GgoLayerCacheClass ggo_kv_cache_class = {
  .instance_size = sizeof (KvCache),
  .init = init,
  .clear = clear,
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
