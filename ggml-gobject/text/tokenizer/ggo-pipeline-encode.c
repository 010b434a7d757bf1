/* A text's way through the pipeline. */
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

/* Real tokenizers take under a hundred. */
#define MAX_STEPS_PER_BYTE 1024

typedef struct
{
  const GgoPipeline *pipeline;
  gboolean parse_special;
  GgoTokenList *tokens;
  GgoWork *work;
  GgoText text;
  guint32 n_words;
  GgoTextBuffer buffers[2];
  GgoWordSink sink;
  GgoBpeScratch bpe;
  GgoUnigramScratch unigram;
} Encoder;

/* @first tells whether nothing comes before @text. */
typedef gboolean (*TextFunc) (Encoder *encoder, GgoText text, gboolean first);

/* Moves the places of the tokens from @first on, which are those of the @word in @source, to the
 * original text. */
static void
place_word (Encoder *encoder, guint first, const GgoText *source, const char *word)
{
  const char *text = encoder->text.data;
  GArray *places = encoder->tokens->places;

  for (guint i = first; i < places->len && ggo_work_step (encoder->work, 1); i++)
    {
      GgoTokenPlace *place = &g_array_index (places, GgoTokenPlace, i);
      guint32 start = ggo_text_get_origin (source, word + place->start);
      guint32 end = ggo_text_get_origin (source, word + place->end - 1) + 1;

      while ((text[start] & 0xc0) == 0x80)
        start--;
      while (end < encoder->text.length && (text[end] & 0xc0) == 0x80)
        end++;
      *place = (GgoTokenPlace){ start, end, encoder->n_words };
    }
  encoder->n_words++;
}

static gboolean
encode_word (const char *word, gsize length, gpointer data)
{
  Encoder *encoder = data;
  const GgoPipeline *pipeline = encoder->pipeline;
  GgoTokenList *tokens = encoder->tokens;
  guint first = tokens->ids->len;

  encoder->sink.continues = FALSE;
  if (pipeline->bpe != NULL)
    ggo_bpe_encode (pipeline->bpe, word, length, &encoder->bpe, tokens);
  else if (pipeline->unigram != NULL)
    ggo_unigram_encode (pipeline->unigram, word, length, &encoder->unigram, tokens);
  else
    ggo_word_piece_encode (&pipeline->word_piece, &pipeline->vocabulary, word, length, tokens);
  if (tokens->places != NULL)
    place_word (encoder, first, &encoder->sink.source, word);
  return !encoder->work->failed;
}

/* For a token that was found whole, from @start up to @end in @text. */
static void
append_whole (Encoder *encoder, gint32 id, const GgoText *text, gsize start, gsize end)
{
  guint first = encoder->tokens->ids->len;

  ggo_token_list_append (encoder->tokens, id, start, end);
  if (encoder->tokens->places != NULL)
    place_word (encoder, first, text, text->data);
}

static gboolean
encode_words (Encoder *encoder, GgoText text, gboolean first)
{
  return ggo_pre_tokenizer_run (encoder->pipeline->pre_tokenizer, &text, first, &encoder->sink);
}

/* Appends the @tokens in @text, and has @encode_gap do what lies between them. */
static gboolean
encode_around (Encoder *encoder,
               const GgoAddedTokens *tokens,
               GgoText text,
               gboolean first,
               TextFunc encode_gap)
{
  for (gsize from = 0, start, end; from < text.length && !encoder->work->failed; from = end)
    {
      gint32 id = ggo_added_tokens_find (tokens, &text, from, encoder->parse_special, &start, &end,
                                         encoder->work);

      if (encode_gap (encoder, ggo_text_slice (&text, from, start), first && from == 0) && id >= 0)
        {
          append_whole (encoder, id, &text, start, end);
          encoder->sink.continues = FALSE;
        }
    }
  return !encoder->work->failed;
}

static gboolean
encode_normalized (Encoder *encoder, GgoText text, gboolean first)
{
  return ggo_normalizer_run (encoder->pipeline->normalizer, &text, encoder->sink.continues,
                             encoder->buffers, encoder->work) &&
         encode_around (encoder, encoder->pipeline->normalized_tokens, text, first, encode_words);
}

static void
encode_between (Encoder *encoder, gsize start, gsize end)
{
  encode_around (encoder, encoder->pipeline->raw_tokens,
                 ggo_text_slice (&encoder->text, start, end), start == 0, encode_normalized);
}

static void
encode_text (Encoder *encoder, const GgoTextRange *guarded, gsize n_guarded)
{
  const GgoText *text = &encoder->text;
  gsize done = 0;

  for (gsize i = 0; i < n_guarded && ggo_work_step (encoder->work, 1); i++)
    {
      const GgoTextRange *range = &guarded[i];
      gint32 id =
          range->produced
              ? ggo_vocabulary_find (&encoder->pipeline->vocabulary, text->data + range->start,
                                     range->end - range->start, GGO_TOKEN_CONTROL)
              : -1;

      if (id < 0)
        continue;
      encode_between (encoder, done, range->start);
      append_whole (encoder, id, text, range->start, range->end);
      encoder->sink.continues = TRUE;
      done = range->end;
    }
  encode_between (encoder, done, text->length);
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

gboolean
ggo_pipeline_check_text (const char *text, gsize length, GgoWork *work)
{
  if (length > GGO_MAX_TEXT_LENGTH)
    ggo_work_fail (work, GGO_ERROR_LIMIT, _ ("The text is longer than the limit of 64 MiB"));
  return ggo_work_poll (work) && ggo_work_validate (work, text, length);
}

gboolean
ggo_pipeline_encode_to (const GgoPipeline *self,
                        const char *text,
                        gsize length,
                        const GgoTextRange *guarded,
                        gsize n_guarded,
                        GgoEncodeFlags flags,
                        GgoTokenList *tokens)
{
  const GgoLayout *layout = &self->post_processor.single;
  GgoWork *work = tokens->work;
  g_autofree char *guards = NULL;
  Encoder encoder = {
    .pipeline = self,
    .parse_special = (flags & GGO_ENCODE_PARSE_SPECIAL) != 0,
    .tokens = tokens,
    .work = work,
    .sink = { .take_word = encode_word, .data = &encoder, .work = work },
  };

  if (flags & ~(GGO_ENCODE_PARSE_SPECIAL | GGO_ENCODE_ADD_SPECIAL))
    ggo_work_fail (work, GGO_ERROR_INVALID_ARGUMENT, _ ("Unknown encoding flags %#x"), flags);
  if (!ggo_pipeline_check_text (text, length, work))
    return FALSE;
  work->budget = work->steps + MAX_STEPS_PER_BYTE * ((guint64) length + 1024);
  guards = mark_guards (guarded, n_guarded, length, work);
  encoder.text = (GgoText){ text, length, guards, tokens->places != NULL ? text : NULL,
                            .may_shift = tokens->offsets == GGO_OFFSETS_COMPATIBLE };

  for (guint i = 0; i < layout->length; i++)
    if (layout->ids[i] == GGO_FIRST_TEXT)
      encode_text (&encoder, guarded, n_guarded);
    else if (flags & GGO_ENCODE_ADD_SPECIAL)
      ggo_token_list_append (tokens, layout->ids[i], 0, 0);

  work->budget = 0;
  ggo_text_buffer_clear (&encoder.buffers[0]);
  ggo_text_buffer_clear (&encoder.buffers[1]);
  ggo_word_sink_clear (&encoder.sink);
  ggo_bpe_scratch_clear (&encoder.bpe);
  ggo_unigram_scratch_clear (&encoder.unigram);
  return !work->failed;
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
  GgoWork work = { .cancellable = cancellable, .error = error };
  g_auto (GgoTokenList) tokens = { 0 };

  ggo_token_list_init (&tokens, GGO_OFFSETS_NONE, &work);
  if (!ggo_pipeline_encode_to (self, text, length, guarded, n_guarded, flags, &tokens))
    return NULL;
  return g_steal_pointer (&tokens.ids);
}
