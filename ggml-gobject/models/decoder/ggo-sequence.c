#include "ggml-gobject/models/decoder/ggo-sequence-private.h"

#include "ggml-gobject/core/base/ggo-memory-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/formats/io/ggo-checksum-private.h"

#include <math.h>

/* Those for one token, for a whole batch, and for the rest of a prompt. Recurrent state cuts that
 * rest in two, at a snapshot. */
#define N_PLANS 3

typedef struct
{
  GgoSequence *sequence;
  const GgoBatch *batch;
} Blueprint;

GgoSequence *
ggo_sequence_new (GgoDecoder *decoder, int length, GError **error)
{
  g_autoptr (GgoSequence) self = g_new0 (GgoSequence, 1);

  self->decoder = ggo_decoder_ref (decoder);
  self->length = length != 0 ? length : decoder->context_length;
  self->plans = ggo_plan_cache_new (N_PLANS + ggo_cache_is_recurrent (decoder->first_cache));
  self->tokens = g_array_new (FALSE, FALSE, sizeof (gint32));
  if (!ggo_dimensions_check_context_length (&decoder->dimensions, self->length, error))
    return NULL;

  self->cache = ggo_decoder_new_cache (decoder, self->length, error);
  return self->cache != NULL ? g_steal_pointer (&self) : NULL;
}

void
ggo_sequence_free (GgoSequence *self)
{
  ggo_plan_cache_free (self->plans);
  g_clear_pointer (&self->cache, ggo_cache_free);
  g_clear_pointer (&self->loras, g_array_unref);
  g_array_unref (self->tokens);
  ggo_decoder_unref (self->decoder);
  g_free (self);
}

void
ggo_sequence_set_loras (GgoSequence *self, GArray *loras)
{
  guint64 checksum = 0;

  for (guint i = 0; loras != NULL && i < loras->len; i++)
    {
      const GgoScaledLora *scaled = &g_array_index (loras, GgoScaledLora, i);

      checksum = ggo_checksum_add (ggo_checksum_add_number (checksum, scaled->lora->checksum),
                                   &scaled->scale, sizeof scaled->scale);
    }
  if (checksum != self->adapters_checksum)
    g_array_set_size (self->tokens, 0);
  self->adapters_checksum = checksum;

  if (loras == self->loras)
    return;

  ggo_plan_cache_clear (self->plans);
  g_clear_pointer (&self->loras, g_array_unref);
  self->loras = loras != NULL ? g_array_ref (loras) : NULL;
}

/* The caller has the tokens, so all that a lost device costs is reading them again. */
static gboolean
replace_lost_cache (GgoSequence *self, GError **error)
{
  GgoCache *cache;

  if (!ggo_cache_is_lost (self->cache))
    return TRUE;

  cache = ggo_decoder_new_cache (self->decoder, self->length, error);
  if (cache == NULL)
    return FALSE;

  ggo_plan_cache_clear (self->plans);
  ggo_cache_free (self->cache);
  self->cache = cache;
  self->max_tokens_held = 0;
  g_array_set_size (self->tokens, 0);
  return TRUE;
}

void
ggo_sequence_share_failure (GgoSequence *self)
{
  ggo_plan_cache_share_failure (self->plans, self->decoder->first_plan);
}

gboolean
ggo_sequence_has_contents (GgoSequence *self)
{
  return self != NULL && self->tokens->len > 0 && !ggo_cache_is_lost (self->cache);
}

static GgoComputePlan *
build_plan (gpointer data, GCancellable *cancellable, GError **error)
{
  const Blueprint *blueprint = data;

  return ggo_decoder_new_plan (blueprint->sequence->decoder, blueprint->batch,
                               blueprint->sequence->loras, error);
}

/* Plans fit their batch exactly, since planning costs less than a few tokens of padding would. */
static GgoComputePlan *
get_plan (GgoSequence *self,
          const GgoBatch *batch,
          GgoPlanUse use,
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
    .priority = self->priority,
  };

  return ggo_plan_cache_get (self->plans, &query, cancellable, error);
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
                   "A batch has between 1 and %d tokens, not %d", MIN (GGO_MAX_BATCH, self->length),
                   n_tokens);
      return NULL;
    }

  if (!replace_lost_cache (self, error))
    return NULL;

  span.cache = self->cache;
  plan = get_plan (self, &batch, GGO_PLAN_USE_PIN, cancellable, error);
  return plan != NULL ? g_object_ref (plan) : NULL;
}

static gboolean
is_long (GgoSequence *self, gsize n_tokens)
{
  gint64 short_context = self->decoder->dimensions.short_context;

  return short_context > 0 && n_tokens > (gsize) short_context;
}

static gsize
count_reusable (GgoSequence *self, const gint32 *tokens, gsize n_tokens)
{
  gsize n_common = 0;

  if (is_long (self, n_tokens) != self->cache->is_long)
    return 0;

  /* The last token is computed in any case, for its logits. */
  while (n_common + 1 < n_tokens && n_common < self->tokens->len &&
         g_array_index (self->tokens, gint32, n_common) == tokens[n_common])
    n_common++;
  return n_common;
}

static gboolean
check_tokens (GgoSequence *self, const gint32 *tokens, gsize n_tokens, gsize first, GError **error)
{
  if (n_tokens == 0)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                   "The prompt is empty, and the model needs a token to start from");
      return FALSE;
    }

  if (n_tokens > (gsize) self->length)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_CONTEXT_FULL,
                   "The text has %" G_GSIZE_FORMAT " tokens, but the context has room for %d",
                   n_tokens, self->length);
      return FALSE;
    }

  for (gsize i = first; i < n_tokens; i++)
    if (tokens[i] < 0 || tokens[i] >= self->decoder->vocabulary_size)
      {
        g_set_error (error, GGO_ERROR, GGO_ERROR_OUT_OF_RANGE,
                     "Token %d is outside the model's vocabulary of %d", tokens[i],
                     self->decoder->vocabulary_size);
        return FALSE;
      }
  return TRUE;
}

/* A run would fail by itself, but only after the batches before it had been computed in vain. */
static gboolean
check_memory (GgoSequence *self, gsize n_tokens, GError **error)
{
  return n_tokens <= self->max_tokens_held ||
         ggo_memory_check (
             ggo_decoder_get_cache_size (self->decoder, self->length, (int) n_tokens) -
                 ggo_decoder_get_cache_size (self->decoder, self->length,
                                             (int) self->max_tokens_held),
             "the KV cache", error);
}

GgoSequence *
ggo_sequence_new_unfilled (GgoDecoder *decoder,
                           int length,
                           const gint32 *tokens,
                           gsize n_tokens,
                           const GgoCacheOutline *outline,
                           GError **error)
{
  g_autoptr (GgoSequence) self = ggo_sequence_new (decoder, length, error);

  if (self == NULL || !check_memory (self, n_tokens, error))
    return NULL;

  g_array_append_vals (self->tokens, tokens, (guint) n_tokens);
  self->max_tokens_held = self->tokens->len;
  ggo_cache_set_outline (self->cache, outline);
  return g_steal_pointer (&self);
}

GgoSequence *
ggo_sequence_copy (GgoSequence *self, GCancellable *cancellable, GError **error)
{
  int n_tokens = (int) self->tokens->len;
  GgoCacheOutline outline;
  g_autoptr (GArray) parts = ggo_cache_list_parts (self->cache, n_tokens, &outline);
  GgoSequence *copy =
      ggo_sequence_new_unfilled (self->decoder, self->length, (const gint32 *) self->tokens->data,
                                 self->tokens->len, &outline, error);

  if (copy == NULL)
    return NULL;

  copy->adapters_checksum = self->adapters_checksum;
  for (guint i = 0; i < parts->len; i++)
    {
      GgoCachePart *part = &g_array_index (parts, GgoCachePart, i);
      g_autoptr (GgoTensor) rows = ggo_cache_part_get_rows (part, error);

      if (rows == NULL || !ggo_cache_add_part (copy->cache, n_tokens, part, error) ||
          !ggo_cache_part_write (part, rows, &copy->cache->settings, cancellable, error))
        {
          ggo_discard (copy, (GDestroyNotify) ggo_sequence_free, cancellable);
          return NULL;
        }
    }
  return copy;
}

gboolean
ggo_sequence_seek (GgoSequence *self,
                   const gint32 *tokens,
                   gsize n_tokens,
                   GCancellable *cancellable,
                   GError **error)
{
  gsize n_reusable;
  int start;

  if (!replace_lost_cache (self, error))
    return FALSE;

  n_reusable = count_reusable (self, tokens, n_tokens);
  start = ggo_cache_find_start (self->cache, (int) n_reusable);
  if (!check_tokens (self, tokens, n_tokens, n_reusable, error) ||
      !check_memory (self, n_tokens, error))
    return FALSE;

  g_array_set_size (self->tokens, (guint) start);
  self->cache->is_long = is_long (self, n_tokens);
  return ggo_cache_seek (self->cache, start, (int) n_reusable, (int) n_tokens, cancellable, error);
}

guint
ggo_sequence_measure_step (GgoSequence *self, gsize n_tokens)
{
  int start = (int) self->tokens->len;
  int end = (int) MIN (n_tokens, (gsize) start + GGO_MAX_BATCH);

  return (guint) (ggo_cache_limit_step (self->cache, start, end) - start);
}

/* A key or value that is too large for F16 makes every logit NaN, so one of them tells. */
static gboolean
check_overflow (GgoSequence *self, GgoTensor *logits, GError **error)
{
  g_autoptr (GBytes) bytes = NULL;
  float logit;

  if (self->decoder->cache_type != GGO_DATA_TYPE_F16)
    return TRUE;

  bytes = ggo_tensor_peek_bytes (logits, NULL, error);
  if (bytes == NULL)
    return FALSE;

  memcpy (&logit, g_bytes_get_data (bytes, NULL), sizeof logit);
  if (!isnan (logit))
    return TRUE;

  g_set_error_literal (
      error, GGO_ERROR, GGO_ERROR_LIMIT,
      "The logits are NaN, most likely because the model's keys or values overflow "
      "the F16 cache. Load the model with a “cache-type” of BF16 or F32");
  return FALSE;
}

static GgoTensor *
run_step (GgoSequence *self,
          const gint32 *tokens,
          gsize n_tokens,
          GCancellable *cancellable,
          GError **error)
{
  const GgoSpan span = { self->cache, (int) self->tokens->len,
                         (int) ggo_sequence_measure_step (self, n_tokens), 1 };
  const GgoBatch batch = { .spans = &span, .n_spans = 1, .tokens = tokens + span.start };
  g_autoptr (GgoTensor) logits = NULL;
  GgoComputePlan *plan;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  plan = get_plan (self, &batch, GGO_PLAN_USE_RUN, cancellable, error);
  if (plan == NULL)
    return NULL;

  logits = ggo_batch_run (&batch, plan, cancellable, error);
  if (logits == NULL || !check_overflow (self, logits, error))
    return NULL;

  ggo_batch_commit (&batch);
  g_array_append_vals (self->tokens, batch.tokens, (guint) span.n_rows);
  self->max_tokens_held = MAX (self->max_tokens_held, self->tokens->len);
  return g_steal_pointer (&logits);
}

GgoTensor *
ggo_sequence_step (GgoSequence *self,
                   const gint32 *tokens,
                   gsize n_tokens,
                   GCancellable *cancellable,
                   GError **error)
{
  /* A reply that outgrows the short context has all tokens read again, as after a loss. */
  if ((is_long (self, n_tokens) != self->cache->is_long || ggo_cache_is_lost (self->cache)) &&
      !ggo_sequence_seek (self, tokens, n_tokens, cancellable, error))
    return NULL;
  return run_step (self, tokens, n_tokens, cancellable, error);
}
