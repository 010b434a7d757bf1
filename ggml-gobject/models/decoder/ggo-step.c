#include "ggml-gobject/models/decoder/ggo-step-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/formats/io/ggo-checksum-private.h"

#include <math.h>

typedef struct
{
  GgoSequence *sequence;
  const GgoBatch *batch;
} Blueprint;

void
ggo_step_clear (GgoStep *self)
{
  g_clear_object (&self->logits);
}

guint64
ggo_step_make_key (const GgoStep *self)
{
  const GgoSequence *sequence = self->sequence;
  const guint64 facts[] = { sequence->decoder->id, sequence->adapters_checksum,
                            (guint64) sequence->cache->is_long,
                            (guint64) ggo_placed_images_have_axes (sequence->images) };

  return ggo_checksum_add (0, facts, sizeof facts);
}

static GgoComputePlan *
build_plan (gpointer data, GCancellable *cancellable, GError **error)
{
  const Blueprint *blueprint = data;

  return ggo_decoder_new_plan (blueprint->sequence->decoder, blueprint->batch,
                               blueprint->sequence->loras, cancellable, error);
}

/* Plans fit their batch exactly, since planning costs less than a few tokens of padding would. */
static GgoComputePlan *
get_plan (GgoSequence *self,
          GgoPlanCache *plans,
          const GgoBatch *batch,
          GgoPlanUse use,
          int priority,
          GCancellable *cancellable,
          GError **error)
{
  g_autofree char *key = ggo_batch_make_key (batch);
  GgoPlanQuery query = {
    .key = key,
    .build = build_plan,
    .data = &(Blueprint){ self, batch },
    .use = use,
    .first_plan = self->decoder->first_plan,
    .n_threads = self->decoder->n_threads,
    .priority = priority,
  };

  return ggo_plan_cache_get (plans, &query, cancellable, error);
}

GgoComputePlan *
ggo_sequence_pin_plan (GgoSequence *self, int n_tokens, GCancellable *cancellable, GError **error)
{
  GgoSpan span = { .n_rows = n_tokens, .n_logits = 1 };
  const GgoBatch batch = { .spans = &span, .n_spans = 1 };
  GgoComputePlan *plan;

  if (n_tokens < 1 || n_tokens > MIN (GGO_MAX_BATCH, self->length))
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                   _ ("A batch has between 1 and %d tokens, not %d"),
                   MIN (GGO_MAX_BATCH, self->length), n_tokens);
      return NULL;
    }

  if (!ggo_sequence_replace_lost_cache (self, error))
    return NULL;

  span.cache = self->cache;
  plan = get_plan (self, self->plans, &batch, GGO_PLAN_USE_PIN, self->priority, cancellable, error);
  self->has_pinned_plan |= plan != NULL && n_tokens <= GGO_MAX_EXACT_SPAN;
  return plan != NULL ? g_object_ref (plan) : NULL;
}

static gboolean
tiles_are_spans (const GgoSequence *sequence)
{
  return sequence->images != NULL && sequence->decoder->pictures->is_bidirectional;
}

gboolean
ggo_steps_compute (GgoStep *const *steps,
                   guint n_steps,
                   GgoPlanCache *plans,
                   GCancellable *cancellable,
                   GError **error)
{
  GgoSequence *first = steps[0]->sequence;
  g_autofree GgoSpan *spans = g_new (GgoSpan, n_steps);
  g_autofree gint32 *tokens = NULL;
  g_autofree gint32 *positions = NULL;
  g_autoptr (GgoTensor) embeddings = NULL;
  g_autoptr (GgoTensor) logits = NULL;
  GgoBatch batch = { .spans = spans, .n_spans = n_steps };
  GgoComputePlan *plan;
  int n_rows;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;

  for (guint i = 0; i < n_steps; i++)
    spans[i] = (GgoSpan){ steps[i]->sequence->cache, (int) steps[i]->sequence->tokens->len,
                          steps[i]->n_rows, steps[i]->n_logits, FALSE };
  n_rows = ggo_batch_count_rows (&batch);
  batch.tokens = tokens = g_new (gint32, (gsize) n_rows);
  if (ggo_placed_images_have_axes (first->images))
    batch.positions = positions = g_new (gint32, GGO_N_POSITION_AXES * (gsize) n_rows);

  for (int i = 0, row = 0; i < (int) n_steps; row += spans[i++].n_rows)
    {
      memcpy (tokens + row, steps[i]->tokens, (gsize) spans[i].n_rows * sizeof *tokens);
      if (positions != NULL)
        ggo_placed_images_get_positions (steps[i]->sequence->images, spans[i].start,
                                         spans[i].n_rows, positions + row, n_rows);
    }

  if (ggo_placed_images_mark (first->images, spans->start, spans->n_rows, tokens))
    {
      spans->is_bidirectional = tiles_are_spans (first);
      batch.embeddings = embeddings =
          ggo_placed_images_embed (first->images, first->decoder, first->loras, spans->start,
                                   n_rows, steps[0]->priority, cancellable, error);
      if (embeddings == NULL)
        return FALSE;
    }

  plan = get_plan (first, plans, &batch, GGO_PLAN_USE_RUN, steps[0]->priority, cancellable, error);
  if (plan == NULL || (logits = ggo_batch_run (&batch, plan, cancellable, error)) == NULL)
    return FALSE;

  for (int i = 0, row = 0; i < (int) n_steps; row += spans[i++].n_logits)
    {
      g_set_object (&steps[i]->logits, logits);
      steps[i]->first_logits = row;
    }
  return TRUE;
}

GgoTensor *
ggo_step_dup_logits (const GgoStep *self, int index, GError **error)
{
  const GgoDecoder *decoder = self->sequence->decoder;
  gsize size = (gsize) decoder->vocabulary_size * sizeof (float);
  g_autoptr (GBytes) all = ggo_tensor_peek_bytes (self->logits, NULL, error);
  g_autoptr (GBytes) row = NULL;
  float logit;

  if (all == NULL)
    return NULL;

  /* A key or value that is too large for F16 makes every logit NaN, so one of them tells. */
  row = g_bytes_new_from_bytes (all, (gsize) (self->first_logits + index) * size, size);
  memcpy (&logit, g_bytes_get_data (row, NULL), sizeof logit);
  if (isnan (logit) && decoder->cache_type == GGO_DATA_TYPE_F16)
    {
      g_set_error_literal (
          error, GGO_ERROR, GGO_ERROR_LIMIT,
          _ ("The logits are NaN, most likely because the model's keys or values overflow "
             "the F16 cache. Load the model with a “cache-type” of BF16 or F32"));
      return NULL;
    }

  if (ggo_tensor_get_rank (self->logits) == 1)
    return g_object_ref (self->logits);
  return ggo_tensor_mark_as_result (ggo_tensor_new_borrowing_bytes (
      GGO_DATA_TYPE_F32, GGO_DIMS (decoder->vocabulary_size), row, error));
}

void
ggo_step_commit (const GgoStep *self, int n_rows)
{
  GgoSequence *sequence = self->sequence;
  int start = (int) sequence->tokens->len;

  if (n_rows < self->n_rows && ggo_cache_is_recurrent (sequence->cache))
    return;

  ggo_cache_end_step (sequence->cache, start + n_rows);
  g_array_append_vals (sequence->tokens, self->tokens, (guint) n_rows);
  ggo_placed_images_mark (sequence->images, start, n_rows,
                          &g_array_index (sequence->tokens, gint32, start));
  sequence->max_tokens_held = MAX (sequence->max_tokens_held, sequence->tokens->len);
}

guint
ggo_sequence_measure_step (GgoSequence *self, gsize n_tokens)
{
  int start = (int) self->tokens->len;
  int n_rows = (int) MIN (n_tokens - (gsize) start, GGO_MAX_BATCH);

  if (tiles_are_spans (self))
    n_rows = ggo_placed_images_fit_span (self->images, start, n_rows);
  return (guint) (ggo_cache_limit_step (self->cache, start, start + n_rows) - start);
}

int
ggo_sequence_count_spare_rows (GgoSequence *self, gsize n_tokens)
{
  gsize start = self->tokens->len, end = MIN (start + GGO_MAX_EXACT_SPAN, (gsize) self->length);

  if (n_tokens > end || self->has_pinned_plan || !ggo_sequence_can_grow (self, n_tokens) ||
      ggo_placed_images_get_end (self->images) > (int) start ||
      start + ggo_sequence_measure_step (self, n_tokens) < n_tokens)
    return -1;
  return ggo_sequence_can_grow (self, end) ? (int) (end - n_tokens) : 0;
}

GgoTensor *
ggo_sequence_step (GgoSequence *self,
                   const gint32 *tokens,
                   gsize n_tokens,
                   GCancellable *cancellable,
                   GError **error)
{
  g_auto (GgoStep) step = { .sequence = self, .n_logits = 1, .priority = self->priority };
  GgoTensor *logits;

  if (!ggo_sequence_can_grow (self, n_tokens) &&
      !ggo_sequence_seek (self, tokens, n_tokens, self->images, cancellable, error))
    return NULL;

  step.tokens = tokens + self->tokens->len;
  step.n_rows = (int) ggo_sequence_measure_step (self, n_tokens);
  if (!ggo_steps_compute (&(GgoStep *){ &step }, 1, self->plans, cancellable, error))
    return NULL;

  logits = ggo_step_dup_logits (&step, 0, error);
  if (logits != NULL)
    ggo_step_commit (&step, step.n_rows);
  return logits;
}
