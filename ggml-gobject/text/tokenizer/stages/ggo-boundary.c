/* A simple form of Unicode's rules for sentences (UAX #29). GLib has none, and Pango's would bring
 * in a font library. */
#include "ggml-gobject/text/tokenizer/stages/ggo-boundary-private.h"

#include "ggml-gobject/text/tokenizer/stages/ggo-grapheme-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-pattern-private.h"

#include <string.h>

#define MAX_CLOSERS 8

/* These also occur within numbers and addresses, so they end nothing unless a space follows. */
#define SPACED_STOPS ".!?…．"
#define STOPS                                                                                      \
  "。！？｡﹒﹖﹗‼‽⁇⁈⁉⸮" /* and by script, from Greek on: */                                        \
  "\u037e\u0589\u061f\u06d4\u0700\u0701\u0702\u07f9\u0964\u0965\u0f0d\u0f0e\u104b\u1362\u1367"     \
  "\u1368\u166e\u1735\u1736\u17d4\u17d5\u1803\u1809\u1944\u1945\u1b5e\u1b5f\u1c3b\u1c3c\u1c7e"     \
  "\u1c7f\ua4ff\ua60e\ua60f\ua6f3\ua6f7\ua8ce\ua8cf\ua92f\ua9c9\uaa5d\uaa5e\uaa5f\uabeb"
#define SPACED_PAUSES ",;:"
#define PAUSES "，、；：､\u060c\u061b\u104a\u1363\u1364"

#define CLOSERS                                                                                    \
  (GGO_CATEGORY (CLOSE_PUNCTUATION) | GGO_CATEGORY (FINAL_PUNCTUATION) |                           \
   GGO_CATEGORY (INITIAL_PUNCTUATION))

static gboolean
is_among (const char *characters, gunichar c)
{
  return c != 0 && g_unichar_ispunct (c) && g_utf8_strchr (characters, -1, c) != NULL;
}

/* German closes a quotation with what opens one in English, and Markdown has its emphasis. */
static gboolean
is_closer (gunichar c)
{
  return c == '"' || c == '\'' || c == '*' || c == '_' || (ggo_category (c) & CLOSERS) != 0;
}

/* Whether the word before the full stop at @stop is an initial, a title such as “Dr”, or like “e.g”. */
static gboolean
is_abbreviation (const char *start, const char *stop)
{
  static const char *const titles[] = { "Dr",   "Jr", "Mr", "Mrs", "Ms",
                                        "Prof", "Sr", "St", "vs",  NULL };
  const char *word = stop;
  char copy[16] = { 0 };

  while (word > start && stop - word < 8 &&
         g_unichar_isalnum (g_utf8_get_char (g_utf8_prev_char (word))))
    word = g_utf8_prev_char (word);
  if (word < stop && g_utf8_next_char (word) == stop)
    return g_unichar_isupper (g_utf8_get_char (word)) ||
           (word > start && word[-1] == '.' && g_ascii_isalpha (*word));
  return g_strv_contains (titles, memcpy (copy, word, stop - word));
}

/* What the punctuation before a boundary says. */
static GgoBoundaryKind
judge_punctuation (const char *start, const GgoBoundary *boundary)
{
  gunichar next = g_utf8_get_char (boundary->next);
  gboolean is_spaced = boundary->next > boundary->end;
  const char *p = g_utf8_prev_char (boundary->end);
  gunichar c = g_utf8_get_char (p);

  if (g_unichar_isalnum (c))
    return GGO_BOUNDARY_GRAPHEME;
  for (int i = 0; i < MAX_CLOSERS && p > start && is_closer (c); i++)
    c = g_utf8_get_char (p = g_utf8_prev_char (p));

  /* In a script without spaces, the boundary comes after the last sign that closes. */
  if (!is_spaced && (is_among (STOPS SPACED_STOPS PAUSES, next) ||
                     (is_closer (next) && g_unichar_type (next) != G_UNICODE_INITIAL_PUNCTUATION)))
    return GGO_BOUNDARY_GRAPHEME;
  is_spaced |= g_unichar_iswide (next) && g_unichar_isalpha (next);

  if (is_among (STOPS, c))
    return GGO_BOUNDARY_SENTENCE;
  if (is_spaced && is_among (SPACED_STOPS, c) && !(c == '.' && is_abbreviation (start, p)))
    return g_unichar_islower (next) ? GGO_BOUNDARY_FULL_STOP : GGO_BOUNDARY_SENTENCE;
  if (is_among (PAUSES, c) || (is_spaced && is_among (SPACED_PAUSES, c)))
    return GGO_BOUNDARY_CLAUSE;
  /* Khmer and Thai may mark words with a zero width space, and Tibetan marks its syllables. */
  return c == 0x200b || c == 0xf0b ? GGO_BOUNDARY_WORD : GGO_BOUNDARY_GRAPHEME;
}

/* What the white space at a boundary says. */
static GgoBoundaryKind
judge_spaces (const GgoBoundary *boundary, GgoWork *work)
{
  GgoBoundaryKind kind = GGO_BOUNDARY_GRAPHEME;

  for (const char *p = boundary->end; p < boundary->next && ggo_work_step (work, 1);)
    {
      gunichar c = ggo_utf8_read (&p);
      gboolean ends_line =
          c == '\n' || (c == '\r' && *p != '\n') || c == '\v' || c == 0x85 || c == 0x2028;

      if (c == '\f' || c == 0x2029 || (ends_line && kind == GGO_BOUNDARY_LINE))
        return GGO_BOUNDARY_PARAGRAPH;
      kind = MAX (kind, ends_line ? GGO_BOUNDARY_LINE : GGO_BOUNDARY_WORD);
    }
  return kind;
}

GgoBoundary
ggo_boundary_find (const char *start,
                   const char *from,
                   const char *limit,
                   const char *end,
                   GgoWork *work)
{
  const char *beyond = limit < end ? g_utf8_next_char (limit) : end;
  GgoBoundary boundary = { GGO_BOUNDARY_PARAGRAPH, ggo_grapheme_skip (from, beyond, work), end };
  GgoBoundaryKind spaces, punctuation;

  if (boundary.end <= limit)
    boundary.next = ggo_skip_spaces (boundary.end, end, work);
  if (boundary.next == end)
    return boundary;

  spaces = judge_spaces (&boundary, work);
  punctuation = judge_punctuation (start, &boundary);
  if (spaces == GGO_BOUNDARY_LINE && punctuation == GGO_BOUNDARY_FULL_STOP)
    punctuation = GGO_BOUNDARY_SENTENCE;
  boundary.kind = MAX (spaces, punctuation);
  return boundary;
}
