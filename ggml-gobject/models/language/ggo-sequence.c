#include "ggml-gobject/models/language/ggo-sequence-private.h"

GgoSequence *
ggo_sequence_new (GgoDecoder *decoder, int length, GError **error)
{
  g_autoptr (GgoSequence) self = g_new0 (GgoSequence, 1);

  self->decoder = ggo_decoder_ref (decoder);
  self->length = length != 0 ? length : decoder->context_length;
  self->n_threads = decoder->n_threads;
  self->tokens = g_array_new (FALSE, FALSE, sizeof (gint32));
  if (!ggo_dimensions_check_context_length (&decoder->dimensions, self->length, error))
    return NULL;

  self->cache = ggo_decoder_new_cache (decoder, self->length, error);
  return self->cache != NULL ? g_steal_pointer (&self) : NULL;
}

void
ggo_sequence_free (GgoSequence *self)
{
  for (int i = 0; i <= GGO_MAX_BATCH; i++)
    g_clear_object (&self->plans[i]);
  g_slist_free_full (self->retired, g_object_unref);
  g_clear_pointer (&self->cache, g_ptr_array_unref);
  g_array_unref (self->tokens);
  ggo_decoder_unref (self->decoder);
  g_free (self);
}

/* Plans fit their batch exactly, since planning costs less than a few tokens of padding would.
 * Those for one token and for whole batches stay; of the others, only the latest. */
static GgoComputePlan *
get_plan (GgoSequence *self, int n_tokens, GError **error)
{
  if (self->pinned[n_tokens] && ggo_compute_plan_get_graph (self->plans[n_tokens]) == NULL)
    {
      self->retired = g_slist_prepend (self->retired, g_steal_pointer (&self->plans[n_tokens]));
      self->pinned[n_tokens] = FALSE;
    }

  if (self->plans[n_tokens] == NULL)
    {
      for (int i = 2; n_tokens > 1 && n_tokens < GGO_MAX_BATCH && i < GGO_MAX_BATCH; i++)
        if (!self->pinned[i])
          g_clear_object (&self->plans[i]);
      self->plans[n_tokens] = ggo_decoder_new_plan (self->decoder, self->cache, n_tokens, error);
    }

  /* A pinned plan is the user's to set, and notifying them is not for this thread. */
  if (self->plans[n_tokens] != NULL && !self->pinned[n_tokens])
    {
      ggo_compute_plan_set_n_threads (self->plans[n_tokens], self->n_threads);
      ggo_compute_plan_set_priority (self->plans[n_tokens], self->priority);
    }
  return self->plans[n_tokens];
}

GgoComputePlan *
ggo_sequence_pin_plan (GgoSequence *self, int n_tokens, GCancellable *cancellable, GError **error)
{
  GgoComputePlan *plan;

  if (n_tokens < 1 || n_tokens > MIN (GGO_MAX_BATCH, self->length))
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                   "A batch has between 1 and %d tokens, not %d", MIN (GGO_MAX_BATCH, self->length),
                   n_tokens);
      return NULL;
    }

  plan = get_plan (self, n_tokens, error);
  if (plan == NULL || !ggo_compute_plan_prepare (plan, cancellable, error))
    return NULL;

  self->pinned[n_tokens] = TRUE;
  return g_object_ref (plan);
}

gsize
ggo_sequence_count_reusable (GgoSequence *self, const gint32 *tokens, gsize n_tokens)
{
  gsize n_common = 0;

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

static GgoTensor *
append_batch (GgoSequence *self,
              const gint32 *tokens,
              int n_tokens,
              GCancellable *cancellable,
              GError **error)
{
  g_auto (GgoBuilder) builder = { 0 };
  GgoComputePlan *plan = get_plan (self, n_tokens, error);
  gint32 start = (gint32) self->tokens->len;
  GgoTensor *logits;

  if (plan == NULL)
    return NULL;

  logits = ggo_builder_run (
      &builder, plan, cancellable, error, "tokens",
      ggo_builder_constant (&builder, GGO_DATA_TYPE_I32, tokens, GGO_DIMS (n_tokens)), "start",
      ggo_builder_constant (&builder, GGO_DATA_TYPE_I32, &start, NULL, 0), NULL);
  if (logits != NULL)
    g_array_append_vals (self->tokens, tokens, (guint) n_tokens);
  return logits;
}

GgoTensor *
ggo_sequence_evaluate (GgoSequence *self,
                       const gint32 *tokens,
                       gsize n_tokens,
                       GgoSequenceProgress progress,
                       gpointer data,
                       GCancellable *cancellable,
                       GError **error)
{
  gsize first = ggo_sequence_count_reusable (self, tokens, n_tokens);
  g_autoptr (GgoTensor) logits = NULL;

  if (!check_tokens (self, tokens, n_tokens, first, error))
    return NULL;

  g_array_set_size (self->tokens, (guint) first);
  while (self->tokens->len < n_tokens)
    {
      gsize done = self->tokens->len;

      g_clear_object (&logits);
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;
      logits = append_batch (self, tokens + done, (int) MIN (n_tokens - done, GGO_MAX_BATCH),
                             cancellable, error);
      if (logits == NULL)
        return NULL;
      if (progress != NULL)
        progress ((double) (self->tokens->len - first) / (double) (n_tokens - first), data);
    }
  return g_steal_pointer (&logits);
}
