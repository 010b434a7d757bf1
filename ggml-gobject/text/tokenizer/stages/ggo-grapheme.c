#include "ggml-gobject/text/tokenizer/stages/ggo-grapheme-private.h"

#define ZERO_WIDTH_JOINER 0x200d
#define VIRAMA_CLASS 9

typedef enum
{
  OTHER,
  CONTROL,
  EXTEND, /* spacing marks too */
  PREPEND,
  PICTOGRAPH,
  REGIONAL_INDICATOR,
  HANGUL_L,
  HANGUL_V,
  HANGUL_T,
  HANGUL_LV,
  HANGUL_LVT,
} Kind;

/* The characters whose kind does not follow from their general category, in order. */
static const struct
{
  gunichar first, last;
  Kind kind;
} exceptions[] = {
  { 0x600, 0x605, PREPEND },     { 0x6dd, 0x6dd, PREPEND },
  { 0x70f, 0x70f, PREPEND },     { 0x890, 0x891, PREPEND },
  { 0x8e2, 0x8e2, PREPEND },     { 0xd4e, 0xd4e, PREPEND },
  { 0xe33, 0xe33, EXTEND },      { 0xeb3, 0xeb3, EXTEND },
  { 0x102b, 0x102c, OTHER },     { 0x1038, 0x1038, OTHER },
  { 0x1062, 0x106d, OTHER },     { 0x1083, 0x1083, OTHER },
  { 0x1087, 0x108c, OTHER },     { 0x108f, 0x109c, OTHER },
  { 0x1100, 0x115f, HANGUL_L },  { 0x1160, 0x11a7, HANGUL_V },
  { 0x11a8, 0x11ff, HANGUL_T },  { 0x1a61, 0x1a61, OTHER },
  { 0x1a63, 0x1a64, OTHER },     { 0x200c, 0x200d, EXTEND },
  { 0x2065, 0x2065, CONTROL },   { 0xa960, 0xa97c, HANGUL_L },
  { 0xaa7b, 0xaa7b, OTHER },     { 0xaa7d, 0xaa7d, OTHER },
  { 0xd7b0, 0xd7c6, HANGUL_V },  { 0xd7cb, 0xd7fb, HANGUL_T },
  { 0xff9e, 0xff9f, EXTEND },    { 0xfff0, 0xfff8, CONTROL },
  { 0x110bd, 0x110bd, PREPEND }, { 0x110cd, 0x110cd, PREPEND },
  { 0x111c2, 0x111c3, PREPEND }, { 0x11720, 0x11721, OTHER },
  { 0x1193f, 0x1193f, PREPEND }, { 0x11941, 0x11941, PREPEND },
  { 0x11a84, 0x11a89, PREPEND }, { 0x11d46, 0x11d46, PREPEND },
  { 0x11f02, 0x11f02, PREPEND }, { 0x1f1e6, 0x1f1ff, REGIONAL_INDICATOR },
  { 0x1f3fb, 0x1f3ff, EXTEND },  { 0x1f400, 0x1faff, PICTOGRAPH },
  { 0xe0020, 0xe007f, EXTEND },
};

static Kind
classify (gunichar c)
{
  gsize low = 0, high = c < exceptions[0].first ? 0 : G_N_ELEMENTS (exceptions);

  if (c >= ' ' && c < 0x7f)
    return OTHER;
  if (c >= 0x3400 && c <= 0x9fff)
    return OTHER;
  if (c >= 0xac00 && c <= 0xd7a3)
    return (c - 0xac00) % 28 == 0 ? HANGUL_LV : HANGUL_LVT;

  while (low < high)
    {
      gsize middle = (low + high) / 2;

      if (c < exceptions[middle].first)
        high = middle;
      else if (c > exceptions[middle].last)
        low = middle + 1;
      else
        return exceptions[middle].kind;
    }

  switch (g_unichar_type (c))
    {
    case G_UNICODE_CONTROL:
    case G_UNICODE_FORMAT:
    case G_UNICODE_LINE_SEPARATOR:
    case G_UNICODE_PARAGRAPH_SEPARATOR:
      return CONTROL;
    case G_UNICODE_NON_SPACING_MARK:
    case G_UNICODE_SPACING_MARK:
    case G_UNICODE_ENCLOSING_MARK:
      return EXTEND;
    case G_UNICODE_OTHER_SYMBOL:
      return PICTOGRAPH;
    default:
      return OTHER;
    }
}

static gboolean
continues_syllable (Kind before, Kind after)
{
  if (before == HANGUL_L)
    return after >= HANGUL_L && after != HANGUL_T;
  if (before == HANGUL_V || before == HANGUL_LV)
    return after == HANGUL_V || after == HANGUL_T;
  return before > HANGUL_L && after == HANGUL_T;
}

const char *
ggo_grapheme_skip (const char *start, const char *end, GgoWork *work)
{
  const char *p = start;
  gunichar previous = ggo_utf8_read (&p);
  Kind first = classify (previous), before = first;

  if (first == CONTROL)
    return previous == '\r' && p < end && *p == '\n' ? p + 1 : p;

  while (p < end && ggo_work_step (work, 4))
    {
      const char *next = p;
      gunichar c = ggo_utf8_read (&next);
      Kind after = classify (c);
      gboolean joins = after == EXTEND || (before == PREPEND && after != CONTROL) ||
                       continues_syllable (before, after);

      if (after == REGIONAL_INDICATOR)
        joins |= first == REGIONAL_INDICATOR && p == g_utf8_next_char (start);
      else if (after == PICTOGRAPH)
        joins |= first == PICTOGRAPH && previous == ZERO_WIDTH_JOINER;
      else if (before == EXTEND && g_unichar_combining_class (previous) == VIRAMA_CLASS)
        joins |= g_unichar_isalpha (c) &&
                 g_unichar_get_script (c) == g_unichar_get_script (previous) &&
                 g_unichar_get_script (c) == g_unichar_get_script (g_utf8_get_char (start));
      if (!joins)
        break;
      p = next;
      previous = c;
      before = after;
    }
  return p;
}
