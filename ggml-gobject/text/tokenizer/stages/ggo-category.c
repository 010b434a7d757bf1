#include "ggml-gobject/text/tokenizer/stages/ggo-pattern-private.h"

#define DATED_CATEGORIES                                                                           \
  (GGO_CATEGORY (FORMAT) | GGO_CATEGORY (NON_SPACING_MARK) | GGO_CATEGORY (CONNECT_PUNCTUATION) |  \
   GGO_CATEGORY (DASH_PUNCTUATION) | GGO_CATEGORY (OPEN_PUNCTUATION) |                             \
   GGO_CATEGORY (CLOSE_PUNCTUATION) | GGO_CATEGORY (INITIAL_PUNCTUATION) |                         \
   GGO_CATEGORY (FINAL_PUNCTUATION) | GGO_CATEGORY (OTHER_PUNCTUATION))

/* The characters of those categories in these ranges have joined them since Unicode 8. */
static const gunichar newer[][2] = {
  { 0x5c8, 0x5c9 },     { 0x61d, 0x61d },     { 0x7fd, 0x7fd },     { 0x890, 0x8e2 },
  { 0x9fd, 0x9fe },     { 0xa76, 0xa76 },     { 0xafa, 0xaff },     { 0xb53, 0xb55 },
  { 0xc04, 0xc3c },     { 0xc77, 0xc77 },     { 0xc84, 0xc84 },     { 0xd00, 0xd00 },
  { 0xd3b, 0xd3c },     { 0xd81, 0xd81 },     { 0xeba, 0xeba },     { 0xece, 0xece },
  { 0x180f, 0x1886 },   { 0x1abf, 0x1af0 },   { 0x1b4e, 0x1b4f },   { 0x1b7d, 0x1b7f },
  { 0x1df6, 0x1dfb },   { 0x2e43, 0x2e63 },   { 0xa82c, 0xa82c },   { 0xa8c5, 0xa8c5 },
  { 0xa8ff, 0xa8ff },   { 0xa9bd, 0xa9bd },   { 0x10d24, 0x10f89 }, { 0x11070, 0x11074 },
  { 0x110c2, 0x110cd }, { 0x111cf, 0x111cf }, { 0x1123e, 0x11241 }, { 0x1133b, 0x1133b },
  { 0x113bb, 0x1145e }, { 0x11660, 0x1166c }, { 0x116b9, 0x116b9 }, { 0x1182f, 0x11fff },
  { 0x12ff1, 0x1612f }, { 0x16d6d, 0x16f4f }, { 0x16fe2, 0x16fe4 }, { 0x1cf00, 0x1d128 },
  { 0x1d25b, 0x1d25c }, { 0x1e000, 0x1e6f5 }, { 0x1e944, 0x1e95f },
};

guint32
ggo_category_dated (gunichar c)
{
  guint32 category = ggo_category (c);

  /* These have left theirs. */
  if (c == 0x166d || c == 0x111c9)
    return GGO_CATEGORY (OTHER_PUNCTUATION);
  if (c == 0x1734 || c == 0x1171e)
    return GGO_CATEGORY (NON_SPACING_MARK);

  for (gsize i = 0; (category & DATED_CATEGORIES) && i < G_N_ELEMENTS (newer) && c >= newer[i][0];
       i++)
    if (c <= newer[i][1])
      return GGO_CATEGORY (UNASSIGNED);
  return category;
}
