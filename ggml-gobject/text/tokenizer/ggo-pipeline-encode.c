/* A text's way through the pipeline. */
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

#include <string.h>

#define MAX_TEXT_LENGTH ((gsize) 64 << 20)
/* Real tokenizers take under a hundred. */
#define MAX_STEPS_PER_BYTE 1024

typedef struct
{
  const GgoPipeline *pipeline;
  gboolean parse_special;
  GArray *ids;
  GgoWork work;
  GgoTextBuffer buffers[2];
  GgoWordSink sink;
  GgoBpeScratch scratch;
} Encoder;

/* @first tells whether nothing comes before @text. */
typedef gboolean (*TextFunc) (Encoder *encoder, GgoText text, gboolean first);

static gboolean
encode_word (const char *word, gsize length, gpointer data)
{
  Encoder *encoder = data;
  const GgoPipeline *pipeline = encoder->pipeline;

  encoder->sink.continues = FALSE;
  if (pipeline->bpe != NULL)
    return ggo_bpe_encode (pipeline->bpe, word, length, &encoder->scratch, encoder->ids,
                           &encoder->work);
  return ggo_word_piece_encode (&pipeline->word_piece, &pipeline->vocabulary, word, length,
                                encoder->ids, &encoder->work);
}

static gboolean
encode_words (Encoder *encoder, GgoText text, gboolean first)
{
  return ggo_pre_tokenizer_run (encoder->pipeline->pre_tokenizer, text.data, text.length, first,
                                &encoder->sink);
}

/* Appends the @tokens in @text, and has @encode_gap do what lies between them. */
static gboolean
encode_around (Encoder *encoder,
               const GgoAddedTokens *tokens,
               GgoText text,
               gboolean first,
               TextFunc encode_gap)
{
  for (gsize from = 0, start, end; from < text.length && !encoder->work.failed; from = end)
    {
      gint32 id = ggo_added_tokens_find (tokens, &text, from, encoder->parse_special, &start, &end,
                                         &encoder->work);
      GgoText gap = { text.data + from, start - from,
                      text.guards != NULL ? text.guards + from : NULL };

      if (encode_gap (encoder, gap, first && from == 0) && id >= 0)
        {
          ggo_work_append (&encoder->work, encoder->ids, id);
          encoder->sink.continues = FALSE;
        }
    }
  return !encoder->work.failed;
}

static gboolean
encode_normalized (Encoder *encoder, GgoText text, gboolean first)
{
  return ggo_normalizer_run (encoder->pipeline->normalizer, &text, encoder->sink.continues,
                             encoder->buffers, &encoder->work) &&
         encode_around (encoder, encoder->pipeline->normalized_tokens, text, first, encode_words);
}

static void
encode_between (Encoder *encoder, GgoText text, gsize start, gsize end)
{
  GgoText part = { text.data + start, end - start,
                   text.guards != NULL ? text.guards + start : NULL };

  encode_around (encoder, encoder->pipeline->raw_tokens, part, start == 0, encode_normalized);
}

static void
encode_text (Encoder *encoder, GgoText text, const GgoTextRange *guarded, gsize n_guarded)
{
  gsize done = 0;

  for (gsize i = 0; i < n_guarded && ggo_work_step (&encoder->work, 1); i++)
    {
      const GgoTextRange *range = &guarded[i];
      gint32 id =
          range->produced
              ? ggo_vocabulary_find (&encoder->pipeline->vocabulary, text.data + range->start,
                                     range->end - range->start, GGO_TOKEN_CONTROL)
              : -1;

      if (id < 0)
        continue;
      encode_between (encoder, text, done, range->start);
      ggo_work_append (&encoder->work, encoder->ids, id);
      encoder->sink.continues = TRUE;
      done = range->end;
    }
  encode_between (encoder, text, done, text.length);
}

static char *
mark_guards (const GgoTextRange *guarded, gsize n_guarded, gsize length, GgoWork *work)
{
  char *guards = n_guarded > 0 ? ggo_work_allocate (work, length, 1) : NULL;

  for (gsize i = 0; i < n_guarded; i++)
    for (gsize j = guarded[i].start; j < MIN (guarded[i].end, length) && ggo_work_step (work, 1);
         j++)
      guards[j] = TRUE;
  return guards;
}

GArray *
ggo_pipeline_encode (const GgoPipeline *self,
                     const char *text,
                     gsize length,
                     const GgoTextRange *guarded,
                     gsize n_guarded,
                     GgoEncodeFlags flags,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GArray) ids = g_array_sized_new (FALSE, FALSE, sizeof (gint32), 16);
  g_autofree char *guards = NULL;
  Encoder encoder = {
    .pipeline = self,
    .parse_special = (flags & GGO_ENCODE_PARSE_SPECIAL) != 0,
    .ids = ids,
    .work = { .cancellable = cancellable,
              .error = error,
              .budget = MAX_STEPS_PER_BYTE * ((guint64) length + 1024) },
    .sink = { .take_word = encode_word, .data = &encoder, .work = &encoder.work },
  };
  GgoWork *work = &encoder.work;

  if (flags & ~(GGO_ENCODE_PARSE_SPECIAL | GGO_ENCODE_ADD_SPECIAL))
    ggo_work_fail (work, GGO_ERROR_INVALID_ARGUMENT, "Unknown encoding flags %#x", flags);
  if (length > MAX_TEXT_LENGTH)
    ggo_work_fail (work, GGO_ERROR_LIMIT, "The text is longer than the limit of 64 MiB");
  if (!ggo_work_poll (work) || !ggo_work_validate (work, text, length))
    return NULL;
  guards = mark_guards (guarded, n_guarded, length, work);

  if (flags & GGO_ENCODE_ADD_SPECIAL)
    g_array_append_vals (ids, self->before->data, self->before->len);
  encode_text (&encoder, (GgoText){ text, length, guards }, guarded, n_guarded);
  for (guint i = 0; (flags & GGO_ENCODE_ADD_SPECIAL) && i < self->after->len; i++)
    ggo_work_append (work, ids, g_array_index (self->after, gint32, i));

  ggo_text_buffer_clear (&encoder.buffers[0]);
  ggo_text_buffer_clear (&encoder.buffers[1]);
  ggo_word_sink_clear (&encoder.sink);
  ggo_bpe_scratch_clear (&encoder.scratch);
  return work->failed ? NULL : g_steal_pointer (&ids);
}
