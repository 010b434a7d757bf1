#include "ggml-gobject/models/layers/ggo-batch-private.h"

int
ggo_batch_count_rows (const GgoBatch *self)
{
  int n_rows = 0;

  for (guint i = 0; i < self->n_spans; i++)
    n_rows += self->spans[i].n_rows;
  return n_rows;
}

int
ggo_batch_count_logits (const GgoBatch *self)
{
  int n_logits = 0;

  for (guint i = 0; i < self->n_spans; i++)
    n_logits += self->spans[i].n_logits;
  return n_logits;
}

char *
ggo_batch_make_key (const GgoBatch *self)
{
  GString *key = g_string_new (NULL);

  g_string_printf (key, "%d%d%d", self->spans[0].cache->is_long, self->embeddings != NULL,
                   self->positions != NULL);
  for (guint i = 0; i < self->n_spans; i++)
    g_string_append_printf (key, " %p:%d:%d:%d", (void *) self->spans[i].cache,
                            self->spans[i].n_rows, self->spans[i].n_logits,
                            self->spans[i].is_bidirectional);
  return g_string_free (key, FALSE);
}

static GgoTensor *
make_positions (const GgoBatch *self, GgoBuilder *builder, int n_rows)
{
  g_autofree gint32 *positions = NULL;
  gint32 *next;

  if (self->positions != NULL)
    return ggo_builder_constant (builder, GGO_DATA_TYPE_I32, self->positions,
                                 GGO_DIMS (GGO_N_POSITION_AXES, n_rows));

  next = positions = g_new (gint32, (gsize) n_rows);
  for (const GgoSpan *span = self->spans; span < self->spans + self->n_spans; span++)
    for (int i = 0; i < span->n_rows; i++)
      *next++ = span->start + i;
  return ggo_builder_constant (builder, GGO_DATA_TYPE_I32, positions, GGO_DIMS (n_rows));
}

GgoTensor *
ggo_batch_run (const GgoBatch *self,
               GgoComputePlan *plan,
               GCancellable *cancellable,
               GError **error)
{
  g_auto (GgoBuilder) builder = { 0 };
  gsize n_places = (gsize) self->spans[0].cache->n_places;
  g_autofree gint32 *places = g_new0 (gint32, self->n_spans * n_places);
  int n_rows = ggo_batch_count_rows (self);

  for (guint i = 0; i < self->n_spans; i++)
    {
      const GgoSpan *span = &self->spans[i];

      if (!ggo_cache_begin_step (span->cache, span->start, span->start + span->n_rows,
                                 places + i * n_places, cancellable, error))
        return NULL;
    }

  return ggo_builder_run (
      &builder, plan, cancellable, error, "tokens",
      ggo_builder_constant (&builder, GGO_DATA_TYPE_I32, self->tokens, GGO_DIMS (n_rows)),
      "positions", make_positions (self, &builder, n_rows), "places",
      ggo_builder_constant (&builder, GGO_DATA_TYPE_I32, places,
                            GGO_DIMS ((gint64) (self->n_spans * n_places))),
      self->embeddings != NULL ? "embeddings" : NULL, self->embeddings, NULL);
}

void
ggo_batch_commit (const GgoBatch *self)
{
  for (const GgoSpan *span = self->spans; span < self->spans + self->n_spans; span++)
    ggo_cache_end_step (span->cache, span->start + span->n_rows);
}
