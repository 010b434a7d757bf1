#include "ggml-gobject/text/grammar/regex/ggo-character-set-private.h"

#include <string.h>

void
ggo_character_set_add (GArray *set, gunichar first, gunichar last)
{
  GgoRange range = { first, last };

  g_array_append_val (set, range);
}

void
ggo_character_set_normalize (GArray *set, gboolean negated, GgoWork *work)
{
  GgoRange *ranges = (gpointer) set->data;
  gsize n_sorted = ggo_sort_rows (ranges, set->len, GGO_N_WORDS (GgoRange), work);
  gunichar next = 0;
  guint n = 0;

  for (gsize i = 0; i < n_sorted; i++)
    if (n > 0 && ranges[i].first <= ranges[n - 1].last + 1)
      ranges[n - 1].last = MAX (ranges[n - 1].last, ranges[i].last);
    else
      ranges[n++] = ranges[i];
  set->len = n;
  if (!negated)
    return;

  set->len = 0;
  for (guint i = 0; i < n; i++)
    {
      GgoRange range = ranges[i];

      if (range.first > next)
        ranges[set->len++] = (GgoRange){ next, range.first - 1 };
      next = range.last + 1;
    }
  if (next <= GGO_MAX_CHARACTER)
    ggo_character_set_add (set, next, GGO_MAX_CHARACTER);
}

void
ggo_character_set_add_class (GArray *set, char letter)
{
  static const GgoRange word[] = { { '0', '9' }, { 'A', 'Z' }, { '_', '_' }, { 'a', 'z' } };
  static const GgoRange space[] = {
    { '\t', '\r' },     { ' ', ' ' },       { 0xa0, 0xa0 },     { 0x1680, 0x1680 },
    { 0x2000, 0x200a }, { 0x2028, 0x2029 }, { 0x202f, 0x202f }, { 0x205f, 0x205f },
    { 0x3000, 0x3000 }, { 0xfeff, 0xfeff },
  };

  if (letter == 's')
    g_array_append_vals (set, space, G_N_ELEMENTS (space));
  else
    g_array_append_vals (set, word, letter == 'w' ? G_N_ELEMENTS (word) : 1);
}

/* A bit for each GUnicodeType that @name stands for. */
static guint32
find_types (const char *name)
{
  static const char codes[] = "CcCfCnCoCsLlLmLoLtLuMcMeMnNdNlNoPcPdPePfPiPoPsScSkSmSoZlZpZs";
  static const char *const long_names[][2] = {
    { "Letter", "L" },
    { "Lowercase_Letter", "Ll" },
    { "Uppercase_Letter", "Lu" },
    { "Mark", "M" },
    { "Number", "N" },
    { "Decimal_Number", "Nd" },
    { "digit", "Nd" },
    { "Punctuation", "P" },
    { "Symbol", "S" },
    { "Separator", "Z" },
  };
  guint32 types = 0;

  G_STATIC_ASSERT (G_UNICODE_CONTROL == 0 && sizeof codes / 2 == G_UNICODE_SPACE_SEPARATOR + 1);

  for (gsize i = 0; i < G_N_ELEMENTS (long_names); i++)
    if (g_str_equal (name, long_names[i][0]))
      name = long_names[i][1];
  for (gsize type = 0; type < sizeof codes / 2 && strlen (name) <= 2; type++)
    if (name[0] != '\0' && strncmp (name, codes + 2 * type, strlen (name)) == 0)
      types |= 1u << type;
  return types;
}

gboolean
ggo_character_set_add_category (GArray *set, const char *name, GgoWork *work)
{
  guint32 types = find_types (name);
  gunichar first = 0;

  for (gunichar c = 0; types != 0 && c <= GGO_MAX_CHARACTER + 1; c++)
    {
      if (c % 64 == 0 && !ggo_work_step (work, 32))
        break;
      if (c <= GGO_MAX_CHARACTER && (types >> g_unichar_type (c) & 1))
        continue;
      if (first < c)
        ggo_character_set_add (set, first, c - 1);
      first = c + 1;
    }
  return types != 0;
}
