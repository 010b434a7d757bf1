/* The pipeline's life, and what its readers have in common. */
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

#include "ggml-gobject/core/base/ggo-memory-private.h"
#include "ggml-gobject/core/call/ggo-heap-private.h"

#include <string.h>

#define MAX_END_IDS 256

const char *const ggo_role_names[GGO_N_ROLES] = { "bos_token", "eos_token", "pad_token",
                                                  "unk_token" };

GgoPipeline *
ggo_pipeline_new (void)
{
  GgoPipeline *self = g_atomic_rc_box_new0 (GgoPipeline);

  self->raw_tokens = ggo_added_tokens_new ();
  self->normalizer = ggo_normalizer_new ();
  self->normalized_tokens = ggo_added_tokens_new ();
  self->pre_tokenizer = ggo_pre_tokenizer_new ();
  self->end_ids = g_array_new (FALSE, FALSE, sizeof (gint32));
  self->named_tokens = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  for (int role = 0; role < GGO_N_ROLES; role++)
    self->roles[role] = -1;
  return self;
}

static void
pipeline_clear (gpointer data)
{
  GgoPipeline *self = data;

  if (self->token_index != NULL)
    self->token_index_free (self->token_index);
  ggo_vocabulary_clear (&self->vocabulary);
  ggo_added_tokens_free (self->raw_tokens);
  ggo_normalizer_free (self->normalizer);
  ggo_added_tokens_free (self->normalized_tokens);
  ggo_pre_tokenizer_free (self->pre_tokenizer);
  ggo_bpe_free (self->bpe);
  ggo_unigram_free (self->unigram);
  g_free (self->word_piece.prefix);
  g_array_unref (self->end_ids);
  g_hash_table_unref (self->named_tokens);
  for (int kind = 0; kind < GGO_N_TEMPLATES; kind++)
    g_free (self->templates[kind]);
  ggo_memory_remove (self->byte_size);
  ggo_heap_remove (self->byte_size);
}

GgoPipeline *
ggo_pipeline_ref (GgoPipeline *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ggo_pipeline_unref (GgoPipeline *self)
{
  g_atomic_rc_box_release_full (self, pipeline_clear);
}

gboolean
ggo_pipeline_index_tokens (GgoPipeline *self, GgoWork *work)
{
  GgoTextBuffer buffers[2] = { 0 };

  for (gint32 id = 0; id < self->vocabulary.size && ggo_work_step (work, 1); id++)
    {
      GgoToken *token = &self->vocabulary.tokens[id];
      gboolean normalized = token->flags & GGO_TOKEN_NORMALIZED;
      GgoText text = { 0 };

      if (!(token->flags & GGO_TOKEN_ADDED) || !ggo_work_step (work, 32))
        continue;
      text.data = ggo_vocabulary_spell (&self->vocabulary, id, &text.length);
      if ((token->flags & GGO_TOKEN_SPECIAL) || ggo_spelling_is_tag (text.data, text.length))
        token->flags |= GGO_TOKEN_CONTROL;
      if (!normalized || ggo_normalizer_run (self->normalizer, &text, FALSE, buffers, work))
        ggo_added_tokens_add (normalized ? self->normalized_tokens : self->raw_tokens, text.data,
                              text.length, &(GgoAddedToken){ id, token->flags }, work);
    }
  ggo_text_buffer_clear (&buffers[0]);
  ggo_text_buffer_clear (&buffers[1]);
  return !work->failed;
}

gboolean
ggo_pipeline_is_end (const GgoPipeline *self, gint32 id)
{
  for (guint i = 0; i < self->end_ids->len; i++)
    if (g_array_index (self->end_ids, gint32, i) == id)
      return TRUE;
  return FALSE;
}

void
ggo_pipeline_add_end (GgoPipeline *self, gint64 id)
{
  gint32 narrow = (gint32) id;

  if (id >= 0 && id < self->vocabulary.size && self->end_ids->len < MAX_END_IDS &&
      !ggo_pipeline_is_end (self, narrow))
    g_array_append_val (self->end_ids, narrow);
}
