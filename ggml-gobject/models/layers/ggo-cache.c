#include "ggml-gobject/models/layers/ggo-cache-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/plan/ggo-plan-device-private.h"

/* The next prompt may differ in the tokens that open the reply, as when a template strips the
 * last turn's thinking. So a prompt's mark lies this far before its end. */
#define MARK_MARGIN 16

/* Reading this many tokens again costs less than a snapshot is worth. */
#define MARK_SPACING 32

static void
free_layer (gpointer data)
{
  g_autofree GgoLayerCache *layer = data;

  if (layer->shape.klass->clear != NULL)
    layer->shape.klass->clear (layer);
  g_clear_object (&layer->state);
}

static gboolean
add_layer (GgoCache *self, const GgoCacheShape *shape, GError **error)
{
  GgoLayerCache *layer = g_malloc0 (shape->klass->instance_size);

  layer->shape = *shape;
  layer->settings = &self->settings;
  g_ptr_array_add (self->layers, layer);
  return shape->klass->init (layer, error);
}

static GgoLayerCache *
get_layer (const GgoCache *self, guint index)
{
  return g_ptr_array_index (self->layers, index);
}

GgoCache *
ggo_cache_new (const GgoCacheSettings *settings, const GgoCache *pattern, GError **error)
{
  g_autoptr (GgoCache) self = g_new0 (GgoCache, 1);

  self->settings = *settings;
  self->layers = g_ptr_array_new_with_free_func (free_layer);
  for (guint i = 0; pattern != NULL && i < pattern->layers->len; i++)
    if (!add_layer (self, &get_layer (pattern, i)->shape, error))
      return NULL;
  return g_steal_pointer (&self);
}

void
ggo_cache_free (GgoCache *self)
{
  g_ptr_array_unref (self->layers);
  g_free (self);
}

GgoTensor *
ggo_cache_get_state (GgoCache *self, guint index, const GgoCacheShape *shape, GgoBuilder *builder)
{
  if (builder->error != NULL)
    return GGO_BUILD (builder, new_scalar, GGO_DATA_TYPE_F32, 0);
  if (index == self->layers->len && !add_layer (self, shape, &builder->latest))
    return ggo_builder_keep (builder, NULL);
  return get_layer (self, index)->state;
}

guint64
ggo_cache_measure (const GgoCache *self, const GgoCacheSettings *settings, int n_tokens)
{
  guint64 size = 0;

  for (guint i = 0; i < self->layers->len; i++)
    {
      const GgoCacheShape *shape = &get_layer (self, i)->shape;

      size += shape->klass->measure (shape, settings, n_tokens);
    }
  return size;
}

gboolean
ggo_cache_is_recurrent (const GgoCache *self)
{
  for (guint i = 0; i < self->layers->len; i++)
    if (get_layer (self, i)->shape.klass->is_recurrent)
      return TRUE;
  return FALSE;
}

static gboolean
reaches (GgoLayerCache *layer, int position, int end)
{
  return layer->shape.klass->reaches (layer, position, end);
}

static gboolean
all_reach (GgoCache *self, int position, int end)
{
  for (guint i = 0; i < self->layers->len; i++)
    if (!reaches (get_layer (self, i), position, end))
      return FALSE;
  return TRUE;
}

/* The last mark at or before @position. The start of the sequence is always one. */
static int
find_mark (GgoCache *self, int position)
{
  int found = 0;

  for (int i = 0; i < GGO_MAX_SNAPSHOTS; i++)
    if (self->marks[i] <= position)
      found = MAX (found, self->marks[i]);
  return found;
}

static int
find_snapshot (GgoCache *self, int mark)
{
  int index = GGO_MAX_SNAPSHOTS - 1;

  while (index > 0 && self->marks[index] != mark)
    index--;
  return index;
}

int
ggo_cache_find_start (GgoCache *self, int n_common)
{
  int mark = find_mark (self, n_common);

  if (all_reach (self, n_common, 0))
    return n_common;

  /* Steps keep every mark within reach, but a file can state any. */
  for (guint i = 0; i < self->layers->len; i++)
    if (!reaches (get_layer (self, i), mark, 0) &&
        !get_layer (self, i)->has_snapshot[find_snapshot (self, mark)])
      return 0;
  return mark;
}

static void
set_mark (GgoCache *self, int index, int position)
{
  self->marks[index] = position;
  for (guint i = 0; i < self->layers->len; i++)
    get_layer (self, i)->has_snapshot[index] = FALSE;
}

/* @position lies after all marks. The one that makes room leaves the smallest gap, so that those
 * of old turns thin out evenly. */
static void
add_mark (GgoCache *self, int position)
{
  int victim = 0, smallest = G_MAXINT;

  if (position - find_mark (self, position) < MARK_SPACING)
    return;

  for (int i = 0; i < GGO_MAX_SNAPSHOTS; i++)
    {
      int next = position, gap;

      for (int j = 0; j < GGO_MAX_SNAPSHOTS; j++)
        if (self->marks[j] > self->marks[i])
          next = MIN (next, self->marks[j]);
      gap = self->marks[i] > 0 ? next - find_mark (self, self->marks[i] - 1) : 0;
      if (gap < smallest)
        {
          smallest = gap;
          victim = i;
        }
    }
  set_mark (self, victim, position);
}

gboolean
ggo_cache_seek (GgoCache *self,
                int start,
                int n_common,
                int n_tokens,
                GCancellable *cancellable,
                GError **error)
{
  int snapshot = find_snapshot (self, start);

  for (int i = 0; i < GGO_MAX_SNAPSHOTS; i++)
    if (self->marks[i] > start)
      set_mark (self, i, 0);

  for (guint i = 0; i < self->layers->len; i++)
    {
      GgoLayerCache *layer = get_layer (self, i);

      if (reaches (layer, start, 0))
        layer->shape.klass->rewind (layer, start);
      else if (!layer->shape.klass->restore (layer, snapshot, start, cancellable, error))
        return FALSE;
    }

  /* Prompts that parted at a place once, as after a shared beginning, tend to do so again. */
  if (start < n_common)
    add_mark (self, n_common);
  add_mark (self, MAX (n_tokens - MARK_MARGIN, n_common));
  return TRUE;
}

int
ggo_cache_limit_step (GgoCache *self, int start, int end)
{
  for (int i = 0; i < GGO_MAX_SNAPSHOTS; i++)
    if (self->marks[i] > start && self->marks[i] < end && !all_reach (self, self->marks[i], end))
      end = self->marks[i];
  return end;
}

static gboolean
keep_marks (GgoCache *self,
            GgoLayerCache *layer,
            int start,
            int end,
            GCancellable *cancellable,
            GError **error)
{
  for (int i = 0; i < GGO_MAX_SNAPSHOTS; i++)
    if (self->marks[i] <= start && !layer->has_snapshot[i] && !reaches (layer, self->marks[i], end))
      {
        if (!layer->shape.klass->save (layer, i, cancellable, error))
          return FALSE;
        layer->has_snapshot[i] = TRUE;
      }
  return TRUE;
}

gboolean
ggo_cache_begin_step (GgoCache *self,
                      int start,
                      int end,
                      gint32 *places,
                      GCancellable *cancellable,
                      GError **error)
{
  places[GGO_PLACE_START] = start;
  places[GGO_PLACE_END] = end;
  for (guint i = 0; i < self->layers->len; i++)
    {
      GgoLayerCache *layer = get_layer (self, i);

      if (!keep_marks (self, layer, start, end, cancellable, error))
        return FALSE;
      layer->shape.klass->begin_step (layer, end, places + GGO_PLACE_FIRST_PAIR + 2 * (gsize) i);
    }
  return TRUE;
}

void
ggo_cache_end_step (GgoCache *self, int end)
{
  for (guint i = 0; i < self->layers->len; i++)
    {
      GgoLayerCache *layer = get_layer (self, i);

      layer->shape.klass->end_step (layer, end);
    }
}

GArray *
ggo_cache_list_parts (GgoCache *self, int n_tokens, GgoCacheOutline *outline)
{
  GArray *parts = g_array_new (FALSE, FALSE, sizeof (GgoCachePart));

  outline->is_long = self->is_long;
  for (int i = 0; i < GGO_MAX_SNAPSHOTS; i++)
    outline->marks[i] = self->marks[i];

  for (guint i = 0; i < self->layers->len; i++)
    for (int version = 0; version <= GGO_CURRENT_VERSION; version++)
      {
        GgoLayerCache *layer = get_layer (self, i);
        GgoCachePart part = { .layer = i, .version = version };

        if (version != GGO_CURRENT_VERSION && !layer->has_snapshot[version])
          continue;
        layer->shape.klass->find_part (layer, n_tokens, &part);
        g_array_append_val (parts, part);
      }
  return parts;
}

void
ggo_cache_set_outline (GgoCache *self, const GgoCacheOutline *outline)
{
  self->is_long = outline->is_long != 0;
  for (int i = 0; i < GGO_MAX_SNAPSHOTS; i++)
    self->marks[i] = (int) CLAMP (outline->marks[i], 0, self->settings.length);
}

gboolean
ggo_cache_add_part (GgoCache *self, int n_tokens, GgoCachePart *part, GError **error)
{
  GgoLayerCache *layer = part->layer < self->layers->len ? get_layer (self, part->layer) : NULL;
  gboolean is_snapshot = part->version >= 0 && part->version < GGO_MAX_SNAPSHOTS;

  if (layer == NULL ||
      (is_snapshot ? layer->has_snapshot[part->version] : part->version != GGO_CURRENT_VERSION))
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_MALFORMED,
                           _ ("The model has no such cache"));
      return FALSE;
    }
  if (!layer->shape.klass->add_part (layer, part, error))
    return FALSE;

  if (is_snapshot)
    layer->has_snapshot[part->version] = TRUE;
  layer->shape.klass->find_part (layer, n_tokens, part);
  return TRUE;
}

gboolean
ggo_cache_is_lost (GgoCache *self)
{
  GgoCacheOutline outline;
  g_autoptr (GArray) parts = NULL;

  if (!ggo_backends_have_device (self->settings.backends))
    return FALSE;

  parts = ggo_cache_list_parts (self, 0, &outline);
  for (guint i = 0; i < parts->len; i++)
    if (ggo_tensor_was_lost (g_array_index (parts, GgoCachePart, i).state))
      return TRUE;
  return FALSE;
}
