#include "ggml-gobject/models/speech/ggo-segmenter-private.h"

#include "ggml-gobject/models/speech/ggo-speech-segment-private.h"

#include <math.h>

/* How much of a pause a segment or a word may include at each end. */
#define MARGIN (GGO_SPEECH_RATE / 5)

#define MAX_TIME_ERROR (GGO_SPEECH_RATE * 3 / 4)

static gint32
get_token (const GgoSegmenter *self, guint index)
{
  return g_array_index (self->search->tokens, gint32, index);
}

static gboolean
is_time (const GgoSegmenter *self, guint index)
{
  return get_token (self, index) >= self->search->model->config.tokens.first_time;
}

static gint64
locate (const GgoSegmenter *self, gint64 position)
{
  return MIN (self->start + position * GGO_WHISPER_POSITION_SAMPLES, self->end);
}

static gboolean
is_pause (const GgoSegmenter *self, gint64 time)
{
  gint64 start = MAX (time - MARGIN / 2, self->start), end = MIN (time + MARGIN / 2, self->end);
  GgoSpeechSpan span;

  return start >= end || !ggo_speech_buffer_find_speech (self->buffer, start, end, 1, &span);
}

/* A timestamp often misses its pause by a syllable. It moves there, but stays clear of the others. */
static gint64
get_time (const GgoSegmenter *self, guint index)
{
  gint32 first_time = self->search->model->config.tokens.first_time;
  gint64 time = locate (self, get_token (self, index) - first_time), cut;
  gint64 reach = MIN (MAX_TIME_ERROR, MIN (time - self->start, self->end - time));

  for (guint i = 0; i < self->search->tokens->len; i++)
    if (is_time (self, i) && get_token (self, i) != get_token (self, index))
      reach = MIN (reach, ABS (locate (self, get_token (self, i) - first_time) - time) / 3);
  if (reach < MARGIN || is_pause (self, time))
    return time;

  cut = ggo_speech_buffer_find_cut (self->buffer, time - reach, time + reach);
  return is_pause (self, cut) ? cut : time;
}

guint
ggo_segmenter_find_rest (const GgoSegmenter *self, gint64 *rest)
{
  guint n_tokens = self->search->tokens->len, n_closed = n_tokens;

  while (n_closed > 1 && (!is_time (self, n_closed - 1) || is_time (self, n_closed - 2)))
    n_closed--;

  *rest = self->end;
  if (n_closed <= 1 || (n_closed == n_tokens && self->search->end == GGO_SEARCH_ENDED))
    return n_tokens;
  *rest = get_time (self, n_closed - 1);
  return n_closed;
}

static gboolean
has_spaces (const GgoSegmenter *self)
{
  static const char *const without[] = { "zh", "yue", "ja", "th", "lo", "my", NULL };

  return !g_strv_contains (without, self->language);
}

static void
append_token (const GgoSegmenter *self, guint index, GString *text)
{
  g_autoptr (GBytes) bytes =
      ggo_tokenizer_get_token_bytes (self->search->model->tokenizer, get_token (self, index), NULL);

  if (bytes != NULL && g_bytes_get_size (bytes) > 0)
    g_string_append_len (text, g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes));
}

/* Of the text tokens from @first up to @end, and without times. */
static GgoSpeechSegment *
new_segment (const GgoSegmenter *self, guint first, guint end)
{
  GgoSpeechSegment *segment = g_object_new (GGO_TYPE_SPEECH_SEGMENT, NULL);
  g_autoptr (GString) bytes = g_string_new (NULL);
  double sum = 0;

  for (guint i = first; i < end; i++)
    {
      append_token (self, i, bytes);
      sum += g_array_index (self->search->log_probabilities, float, i);
    }

  g_array_append_vals (segment->tokens, &g_array_index (self->search->tokens, gint32, first),
                       end - first);
  segment->text = g_strstrip (g_utf8_make_valid (bytes->str, (gssize) bytes->len));
  segment->follows_space = bytes->str[0] == ' ' || has_spaces (self);
  segment->probability = exp (sum / (end - first));
  return segment;
}

/* The model counts a pause with what follows it. Gives FALSE if it is all a pause. */
static gboolean
set_times (const GgoSegmenter *self, GgoSpeechSegment *segment, gint64 start, gint64 end)
{
  GgoSpeechSpan span;
  gboolean has_speech =
      start < end && ggo_speech_buffer_find_speech (self->buffer, start, end, end - start, &span);

  segment->start = has_speech ? MAX (start, span.start - MARGIN) : start;
  segment->end = has_speech ? MIN (end, span.end + MARGIN) : end;
  return has_speech;
}

/* Whether @text, which may begin or end within a character, has more than punctuation. */
static gboolean
has_letters (const GString *text)
{
  for (const char *p = text->str; p < text->str + text->len; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char_validated (p, text->str + text->len - p);

      if (!g_unichar_validate (c) || !(g_unichar_ispunct (c) || g_unichar_isspace (c)))
        return TRUE;
    }
  return FALSE;
}

/* Without spaces, each token that begins a character begins a word. */
static guint
find_word_end (const GgoSegmenter *self, guint first, guint end)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gboolean is_word = FALSE;

  for (guint i = first; i < end; i++)
    {
      append_token (self, i, g_string_truncate (text, 0));
      if (is_word && (text->str[0] == ' ' ||
                      (!has_spaces (self) && has_letters (text) && (text->str[0] & 0xc0) != 0x80)))
        return i;
      is_word |= has_letters (text);
    }
  return end;
}

static void
add_words (const GgoSegmenter *self,
           GgoSpeechSegment *segment,
           guint first,
           guint end,
           const gint64 *token_ends)
{
  for (guint next; first < end; first = next)
    {
      g_autoptr (GgoSpeechSegment) word =
          new_segment (self, first, next = find_word_end (self, first, end));

      set_times (self, word, locate (self, token_ends[first - 1]),
                 locate (self, token_ends[next - 1]));
      if (word->text[0] == '\0')
        continue;

      /* These are more exact than the timestamps. */
      if (segment->words->len == 0)
        segment->start = word->start;
      segment->end = word->end;
      g_ptr_array_add (segment->words, g_steal_pointer (&word));
    }
}

GPtrArray *
ggo_segmenter_run (const GgoSegmenter *self,
                   guint n_tokens,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (GPtrArray) segments = g_ptr_array_new_with_free_func (g_object_unref);
  gint64 n_positions = MAX ((self->end - self->start) / GGO_WHISPER_POSITION_SAMPLES, 1);
  g_autofree gint64 *token_ends = NULL;

  if (self->search->keeps_queries && n_tokens > 1 &&
      (token_ends = ggo_search_align (self->search, n_positions, cancellable, error)) == NULL)
    return NULL;

  /* The first token is a timestamp. */
  for (guint first = 1, end; first < n_tokens; first = end + 1)
    {
      g_autoptr (GgoSpeechSegment) segment = NULL;

      for (end = first; end < n_tokens && !is_time (self, end);)
        end++;
      if (end == first)
        continue;

      segment = new_segment (self, first, end);
      if (segment->text[0] == '\0' ||
          !set_times (self, segment, get_time (self, first - 1),
                      end < n_tokens ? get_time (self, end) : self->end))
        continue;
      if (token_ends != NULL)
        add_words (self, segment, first, end, token_ends);
      g_ptr_array_add (segments, g_steal_pointer (&segment));
    }
  return g_steal_pointer (&segments);
}
