#include "ggml-gobject/models/decoder/ggo-sequence-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/formats/io/ggo-checksum-private.h"

/* Those for one token, for a whole batch, and for the rest of a prompt. Recurrent state cuts that
 * rest in two, at a snapshot. */
#define N_PLANS 3

GgoSequence *
ggo_sequence_new (GgoDecoder *decoder, int length, GError **error)
{
  g_autoptr (GgoSequence) self = g_new0 (GgoSequence, 1);

  self->decoder = ggo_decoder_ref (decoder);
  self->speculates = TRUE;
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
  g_clear_pointer (&self->images, g_ptr_array_unref);
  g_clear_pointer (&self->draft, ggo_sequence_free);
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

  /* An adapter may change the tower too, so no later prompt inherits these tiles. */
  if (checksum != self->adapters_checksum)
    {
      g_array_set_size (self->tokens, 0);
      g_clear_pointer (&self->images, g_ptr_array_unref);
    }
  self->adapters_checksum = checksum;

  if (loras == self->loras)
    return;

  ggo_plan_cache_clear (self->plans);
  g_clear_pointer (&self->loras, g_array_unref);
  self->loras = loras != NULL ? g_array_ref (loras) : NULL;
}

/* A sample tells, since a mismatch could only cost time. Some models of a family have a few more
 * tokens than the others. */
static gboolean
check_draft (const GgoDecoder *decoder, const GgoDecoder *draft, GError **error)
{
  const int n_samples = 64;

  for (int i = 0; i < n_samples; i++)
    {
      gint32 id = decoder->vocabulary_size / (n_samples + 8) * (i + 1);
      g_autofree char *ours = ggo_tokenizer_id_to_token (decoder->tokenizer, id, NULL);
      g_autofree char *theirs = ggo_tokenizer_id_to_token (draft->tokenizer, id, NULL);

      if (id > n_samples && g_strcmp0 (ours, theirs) != 0)
        {
          g_set_error (
              error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
              _ ("The draft model has another vocabulary than the model: token %d differs"), id);
          return FALSE;
        }
    }
  return TRUE;
}

gboolean
ggo_sequence_set_draft (GgoSequence *self, GgoDecoder *draft, GError **error)
{
  if (self->draft != NULL && self->draft->decoder == draft)
    return TRUE;

  ggo_discard_on_caller (g_steal_pointer (&self->draft), (GDestroyNotify) ggo_sequence_free);
  if (draft != NULL && check_draft (self->decoder, draft, error))
    self->draft =
        ggo_sequence_new (draft, (int) MIN (self->length, draft->dimensions.max_context), error);
  return draft == NULL || self->draft != NULL;
}

gboolean
ggo_sequence_replace_lost_cache (GgoSequence *self, GError **error)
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

  /* Only all the rows of a tile together show that it is the same. */
  while (n_common > 0 && tokens[n_common] < 0 && tokens[n_common - 1] < 0)
    n_common--;
  return n_common;
}

static gboolean
check_tokens (GgoSequence *self, const gint32 *tokens, gsize n_tokens, gsize first, GError **error)
{
  if (n_tokens == 0)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                   _ ("The prompt is empty, and the model needs a token to start from"));
      return FALSE;
    }

  if (n_tokens > (gsize) self->length)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_CONTEXT_FULL,
                   _ ("The text has %zu tokens, but the context has room for %d"), n_tokens,
                   self->length);
      return FALSE;
    }

  for (gsize i = first; i < n_tokens; i++)
    if (tokens[i] < 0 || tokens[i] >= self->decoder->vocabulary_size)
      {
        g_set_error (error, GGO_ERROR, GGO_ERROR_OUT_OF_RANGE,
                     _ ("Token %d is outside the model's vocabulary of %d"), tokens[i],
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
             N_ ("the KV cache"), error);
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
                   GPtrArray *images,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autofree gint32 *marked = images != NULL ? g_memdup2 (tokens, n_tokens * sizeof *tokens) : NULL;
  gsize n_reusable;
  int start;

  if (!ggo_sequence_replace_lost_cache (self, error))
    return FALSE;

  ggo_placed_images_mark (images, 0, (int) n_tokens, marked);
  n_reusable = count_reusable (self, marked != NULL ? marked : tokens, n_tokens);
  start = ggo_cache_find_start (self->cache, (int) n_reusable);
  if (!check_tokens (self, tokens, n_tokens, n_reusable, error) ||
      !check_memory (self, n_tokens, error))
    return FALSE;

  if (images != self->images)
    {
      ggo_placed_images_inherit (images, self->images);
      g_clear_pointer (&self->images, g_ptr_array_unref);
      self->images = images != NULL ? g_ptr_array_ref (images) : NULL;
    }

  g_array_set_size (self->tokens, (guint) start);
  self->cache->is_long = is_long (self, n_tokens);
  return ggo_cache_seek (self->cache, start, (int) n_reusable, (int) n_tokens, cancellable, error);
}

gboolean
ggo_sequence_can_grow (GgoSequence *self, gsize n_tokens)
{
  return is_long (self, n_tokens) == self->cache->is_long && !ggo_cache_is_lost (self->cache);
}
