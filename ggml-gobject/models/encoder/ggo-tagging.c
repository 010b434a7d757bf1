#include "ggml-gobject/models/encoder/ggo-tagging-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory-private.h"
#include "ggml-gobject/models/encoder/ggo-labels-private.h"

#define OUTSIDE "O"
#define POLL_TOKENS 4096
/* On one letter, as in Unicode's stream-safe format. */
#define MAX_MARKS 30

/* A text that is too long goes through the model in windows, which share a quarter of their
 * tokens. A token's label comes from the window in which it is furthest from an edge. */
typedef struct
{
  const GgoTokens *tokens;
  gsize n_tokens; /* of the text itself */
  gsize n_before; /* that the tokenizer put before those */
  gsize length;   /* of a window, with all that the tokenizer added */
  gsize room;     /* in a window, for the text's tokens */
  gsize step;
  gsize count;
  gsize n_labels;
  float *logits; /* [count, length, labels] */
} Windows;

/* The span that is being gathered. */
typedef struct
{
  GPtrArray *spans;
  GgoTextCursor cursor;
  const char *label; /* NULL between spans */
  gsize start, end;
  double sum; /* of its words' scores */
  gsize n_words;
} Gatherer;

static gsize
get_window_start (const Windows *self, gsize window)
{
  return MIN (window * self->step, self->n_tokens - self->room);
}

static gboolean
lay_out (Windows *self, int max_tokens, GError **error)
{
  gsize n_added = self->tokens->ids->len - self->n_tokens;

  if (n_added >= (gsize) max_tokens)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_CONTEXT_FULL,
                   _ ("A context of %d tokens leaves no room for a text"), max_tokens);
      return FALSE;
    }

  self->room = MIN (self->n_tokens, (gsize) max_tokens - n_added);
  self->length = self->room + n_added;
  self->step = self->room - self->room / 4;
  self->count = 1 + (self->n_tokens - self->room + self->step - 1) / self->step;
  return TRUE;
}

static gboolean
compute (Windows *self, const GgoEncoderRun *run, GCancellable *cancellable, GError **error)
{
  const gint32 *all = (gconstpointer) self->tokens->ids->data;
  gsize n_before = self->n_before, n_after = self->length - self->room - n_before;
  g_auto (GgoBuilder) builder = { 0 };
  g_autofree gint32 *ids =
      ggo_builder_allocate (&builder, (gint64) self->count, self->length * sizeof *ids);
  g_autofree GgoEncoderInput *inputs =
      ggo_builder_allocate (&builder, (gint64) self->count, sizeof *inputs);

  if (!ggo_builder_check (&builder, error))
    return FALSE;
  self->logits = ggo_memory_allocate (self->count * self->length * self->n_labels * sizeof (float),
                                      N_ ("the labels"), error);
  if (self->logits == NULL)
    return FALSE;

  for (gsize i = 0; i < self->count; i++)
    {
      gint32 *window = ids + i * self->length;

      memcpy (window, all, n_before * sizeof *ids);
      memcpy (window + n_before, all + n_before + get_window_start (self, i),
              self->room * sizeof *ids);
      memcpy (window + n_before + self->room, all + n_before + self->n_tokens,
              n_after * sizeof *ids);
      inputs[i] = (GgoEncoderInput){ .ids = window,
                                     .length = self->length,
                                     .result = self->logits + i * self->length * self->n_labels };
    }
  return ggo_encoder_run (run, inputs, self->count, cancellable, error);
}

static float *
find_logits (const Windows *self, gsize token)
{
  gsize margin = (self->room - self->step) / 2;
  gsize window = MIN ((MAX (token, margin) - margin) / self->step, self->count - 1);
  gsize row = window * self->length + self->n_before + token - get_window_start (self, window);

  return self->logits + row * self->n_labels;
}

/* Tokenizers that only split at spaces take punctuation, or a whole Chinese sentence, for a word. */
static gboolean
stands_alone (gunichar character)
{
  switch (g_unichar_get_script (character))
    {
    case G_UNICODE_SCRIPT_HAN:
    case G_UNICODE_SCRIPT_HIRAGANA:
    case G_UNICODE_SCRIPT_KATAKANA:
    case G_UNICODE_SCRIPT_KHMER:
    case G_UNICODE_SCRIPT_LAO:
    case G_UNICODE_SCRIPT_MYANMAR:
    case G_UNICODE_SCRIPT_THAI:
      return TRUE;
    default:
      return g_unichar_ispunct (character);
    }
}

/* @word is what the word so far spans. */
static gboolean
continues_word (const char *text, const GgoTokenPlace *word, const GgoTokenPlace *place)
{
  gunichar before;

  if (place->start < word->end && place->end <= word->end)
    return TRUE;
  if (place->word != word->word)
    return FALSE;
  if (word->end == word->start || place->start < word->end)
    return TRUE;

  /* The token for a space belongs to what follows it. */
  before = g_utf8_get_char (g_utf8_prev_char (text + word->end));
  return g_unichar_isspace (before) ||
         (!stands_alone (before) && !stands_alone (g_utf8_get_char (text + place->start)));
}

/* A normalizer may strip or compose the marks on a word's last letter, and no token then spans them.
 * Moves the end of @word past those, up to the offset @limit. */
static void
take_marks (const char *text, GgoTokenPlace *word, gsize limit)
{
  for (int i = 0;
       i < MAX_MARKS && word->end < limit && g_unichar_ismark (g_utf8_get_char (text + word->end));
       i++)
    word->end = (guint32) (g_utf8_next_char (text + word->end) - text);
}

static gboolean
end_span (Gatherer *self, GError **error)
{
  const char *text = self->cursor.text;
  const char *start = text + self->start, *end = text + self->end;
  const char *label = g_steal_pointer (&self->label);
  GgoLabeledSpan *span;

  while (start < end && g_unichar_isspace (g_utf8_get_char (start)))
    start = g_utf8_next_char (start);
  while (start < end && g_unichar_isspace (g_utf8_get_char (g_utf8_prev_char (end))))
    end = g_utf8_prev_char (end);
  if (label == NULL || start >= end)
    return TRUE;

  span = ggo_labeled_span_new (&self->cursor, (gsize) (start - text), (gsize) (end - text), label,
                               self->sum / (double) self->n_words, error);
  if (span != NULL)
    g_ptr_array_add (self->spans, span);
  return span != NULL;
}

/* A @tag may say that its word begins a span, is inside one, is its end or last, or is a single
 * unit. One without such a letter counts as inside. */
static gboolean
add_word (Gatherer *self, const GgoTokenPlace *word, const char *tag, double score, GError **error)
{
  gboolean has_letter = tag[0] != '\0' && strchr ("BIELSU", tag[0]) != NULL && tag[1] == '-';
  const char *label = has_letter ? tag + 2 : tag;
  char letter = has_letter ? tag[0] : 'I';

  if ((strchr ("BSU", letter) != NULL || g_strcmp0 (label, self->label) != 0) &&
      !end_span (self, error))
    return FALSE;
  if (g_str_equal (tag, OUTSIDE))
    return TRUE;

  if (self->label == NULL)
    *self = (Gatherer){
      .spans = self->spans, .cursor = self->cursor, .label = label, .start = word->start
    };
  self->end = MAX (word->end, self->start);
  self->sum += score;
  self->n_words++;
  return strchr ("ELSU", letter) == NULL || end_span (self, error);
}

/* A word has the label of its first token, which is the one that models are trained on. */
static gboolean
gather (Gatherer *self,
        const Windows *windows,
        GStrv labels,
        GCancellable *cancellable,
        GError **error)
{
  const GgoTokenPlace *places =
      &g_array_index (windows->tokens->places, GgoTokenPlace, windows->n_before);

  for (gsize first = 0, end, n_words = 0; first < windows->n_tokens; first = end)
    {
      float *scores = find_logits (windows, first);
      gsize best = ggo_labels_score (scores, scores, windows->n_labels, GGO_SCORING_SOFTMAX);
      GgoTokenPlace word = places[first];

      for (end = first + 1;
           end < windows->n_tokens && continues_word (self->cursor.text, &word, &places[end]);
           end++)
        word.end = MAX (word.end, places[end].end);
      take_marks (self->cursor.text, &word,
                  end < windows->n_tokens ? places[end].start : G_MAXSIZE);

      if ((n_words++ % POLL_TOKENS == 0 &&
           g_cancellable_set_error_if_cancelled (cancellable, error)) ||
          !add_word (self, &word, labels[best], scores[best], error))
        return FALSE;
    }
  return end_span (self, error);
}

gpointer
ggo_tagging_find_spans (GgoEncoderRequest *request, GCancellable *cancellable, GError **error)
{
  const GgoEncoder *encoder = request->run.encoder;
  const char *text = request->texts[0];
  const GgoTokensRequest wanted = {
    .texts = { { .data = text, .length = strlen (text) } },
    .flags =
        GGO_ENCODE_ADD_SPECIAL | (request->options->parse_special ? GGO_ENCODE_PARSE_SPECIAL : 0),
    .offsets = GGO_OFFSETS_EXACT,
  };
  g_autoptr (GPtrArray) spans = g_ptr_array_new_with_free_func (g_object_unref);
  Gatherer gatherer = { .spans = spans, .cursor = { .text = text, .unit = request->unit } };
  g_autoptr (GgoTokens) tokens = NULL;
  Windows windows;
  gboolean found;

  if (!ggo_text_unit_check (request->unit, error) ||
      (tokens = ggo_tokenizer_make_tokens (encoder->tokenizer, &wanted, cancellable, error)) ==
          NULL)
    return NULL;

  windows = (Windows){ .tokens = tokens,
                       .n_tokens = tokens->texts[0].count,
                       .n_before = tokens->texts[0].first,
                       .n_labels = (gsize) encoder->output_length };
  found = windows.n_tokens == 0 ||
          (lay_out (&windows, encoder->max_tokens, error) &&
           compute (&windows, &request->run, cancellable, error) &&
           gather (&gatherer, &windows, encoder->config.labels, cancellable, error));
  g_free (windows.logits);
  return found ? g_steal_pointer (&spans) : NULL;
}
