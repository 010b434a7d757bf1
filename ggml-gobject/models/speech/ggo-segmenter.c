#include "ggml-gobject/models/speech/ggo-segmenter-private.h"

#include "ggml-gobject/models/speech/ggo-speech-segment-private.h"

#include <math.h>

/* How much of a pause a segment or a word may include at each end. */
#define MARGIN (GGO_SPEECH_RATE / 5)

#define MAX_TIME_ERROR (GGO_SPEECH_RATE * 3 / 4)

/* Even slow speech has several tokens in this time. */
#define MAX_TOKEN_TIME (GGO_SPEECH_RATE * 3 / 2)

/* The bytes of all tokens, which may begin and end within a character. Timestamps have none. */
typedef struct
{
  GString *bytes;
  gsize *starts; /* of each token, and then the end */
} Spelling;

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
spelling_clear (Spelling *spelling)
{
  g_string_free (spelling->bytes, TRUE);
  g_free (spelling->starts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Spelling, spelling_clear)

static Spelling
spell (const GgoSegmenter *self, guint n_tokens)
{
  Spelling spelling = { g_string_new (NULL), g_new0 (gsize, n_tokens + 1) };

  for (guint i = 0; i < n_tokens; i++)
    {
      g_autoptr (GBytes) bytes =
          is_time (self, i) ? NULL
                            : ggo_tokenizer_get_token_bytes (self->search->model->tokenizer,
                                                             get_token (self, i), NULL);

      if (bytes != NULL && g_bytes_get_size (bytes) > 0)
        g_string_append_len (spelling.bytes, g_bytes_get_data (bytes, NULL),
                             (gssize) g_bytes_get_size (bytes));
      spelling.starts[i + 1] = spelling.bytes->len;
    }
  return spelling;
}

/* The text from a token on. */
static const char *
get_text (const Spelling *spelling, guint index)
{
  return spelling->bytes->str + spelling->starts[index];
}

static gboolean
is_within_character (const char *text)
{
  return (text[0] & 0xc0) == 0x80;
}

/* A search that is cut short may end within a character, which is left out. */
static char *
copy_text (const char *text, const char *end)
{
  const char *last = g_utf8_find_prev_char (text, end);

  if (last != NULL && g_utf8_get_char_validated (last, end - last) == (gunichar) -2)
    end = last;
  return g_strstrip (g_utf8_make_valid (text, end - text));
}

/* Of the text tokens from @first up to @end, and without times. */
static GgoSpeechSegment *
new_segment (const GgoSegmenter *self, const Spelling *spelling, guint first, guint end)
{
  GgoSpeechSegment *segment = g_object_new (GGO_TYPE_SPEECH_SEGMENT, NULL);
  double sum = 0;

  for (guint i = first; i < end; i++)
    if (!is_time (self, i))
      {
        g_array_append_vals (segment->tokens, &(gint32){ get_token (self, i) }, 1);
        sum += g_array_index (self->search->log_probabilities, float, i);
      }

  segment->text = copy_text (get_text (spelling, first), get_text (spelling, end));
  segment->follows_space = *get_text (spelling, first) == ' ' || has_spaces (self);
  segment->probability = exp (sum / MAX (segment->tokens->len, 1));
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

/* Turbo denies that any sound is no speech. But for music or a cough it writes a word or two,
 * without conviction. */
static gboolean
is_made_up (const GgoSegmenter *self, const GgoSpeechSegment *segment)
{
  gint64 length = segment->end - segment->start;
  GgoSpeechSpan span = { 0 };

  ggo_speech_buffer_find_speech (self->buffer, segment->start, segment->end, length, &span);
  return (!span.is_voiced || length > (gint64) segment->tokens->len * MAX_TOKEN_TIME) &&
         log (segment->probability) < self->search->model->config.log_probability_threshold;
}

/* What is no character counts as a letter. */
static gunichar
get_character (const char *text)
{
  gunichar c = g_utf8_get_char_validated (text, -1);

  return g_unichar_validate (c) ? c : 'x';
}

/* Passes over spaces and punctuation, or with @stops_at_space, only over punctuation. */
static const char *
skip_punctuation (const char *text, gboolean stops_at_space)
{
  while ((*text == ' ' && !stops_at_space) || g_unichar_ispunct (get_character (text)))
    text = g_utf8_next_char (text);
  return text;
}

static gboolean
is_opening (gunichar c)
{
  return g_unichar_type (c) == G_UNICODE_OPEN_PUNCTUATION ||
         g_unichar_type (c) == G_UNICODE_INITIAL_PUNCTUATION;
}

/* @text follows a word. Punctuation that stands alone, as in French, stays with that word. Without
 * spaces each token is a word, unless it continues a character, a number or a Latin word. */
static gboolean
begins_word (const GgoSegmenter *self, const char *text)
{
  gunichar c = get_character (text);

  if (c == ' ')
    return is_opening (get_character (text + 1)) ||
           strchr (" ", *skip_punctuation (text + 1, TRUE)) == NULL;
  if (has_spaces (self) || is_within_character (text) || g_unichar_ismark (c))
    return FALSE;
  if (g_unichar_ispunct (c))
    return is_opening (c);
  return !g_ascii_isalnum (text[-1]) || !g_ascii_isalnum (text[0]);
}

static guint
find_word_end (const GgoSegmenter *self, const Spelling *spelling, guint first, guint end)
{
  const char *letters = skip_punctuation (get_text (spelling, first), FALSE);

  for (guint i = first + 1; i < end; i++)
    if (get_text (spelling, i) > letters && begins_word (self, get_text (spelling, i)))
      return i;
  return end;
}

static void
add_words (const GgoSegmenter *self,
           const Spelling *spelling,
           GgoSpeechSegment *segment,
           guint first,
           guint end,
           const gint64 *token_ends)
{
  for (guint next; first < end; first = next)
    {
      g_autoptr (GgoSpeechSegment) word =
          new_segment (self, spelling, first, next = find_word_end (self, spelling, first, end));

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
  g_auto (Spelling) spelling = spell (self, n_tokens);
  g_autofree gint64 *token_ends = NULL;

  if (self->search->keeps_queries && n_tokens > 1 &&
      (token_ends = ggo_search_align (self->search, n_positions, cancellable, error)) == NULL)
    return NULL;

  /* The first token is a timestamp. */
  for (guint first = 1, end; first < n_tokens; first = end + 1)
    {
      g_autoptr (GgoSpeechSegment) segment = NULL;

      end = first;
      while (end < n_tokens && (!is_time (self, end) ||
                                (end > first && is_within_character (get_text (&spelling, end)))))
        end++;
      if (end == first)
        continue;

      segment = new_segment (self, &spelling, first, end);
      if (segment->text[0] == '\0' ||
          !set_times (self, segment, get_time (self, first - 1),
                      end < n_tokens ? get_time (self, end) : self->end))
        continue;
      segment->is_made_up = is_made_up (self, segment);
      if (token_ends != NULL && !segment->is_made_up)
        add_words (self, &spelling, segment, first, end, token_ends);
      g_ptr_array_add (segments, g_steal_pointer (&segment));
    }
  return g_steal_pointer (&segments);
}
