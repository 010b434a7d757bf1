/* Reads a packed panel of any quantized type. The type is a constant wherever this is inlined. */
#pragma once

#include "kernels/types/panel.h"

#include "kernels/types/all.h"

/* The compiler drops the code of other parts before it optimizes them. */
#define IS_IN_PART(TYPE) (GGE_TYPE_##TYPE % GGE_N_PARTS == GGE_PART)

#define LIST_FORMAT(TYPE, ...) [GGE_TYPE_##TYPE] = &format_##TYPE,

GGE_INLINE Format
get_format (GgeType type)
{
  static const Format *const formats[GGE_N_TYPES] = { GGE_FOREACH_QUANTIZED_TYPE (LIST_FORMAT) };

  return *formats[type];
}

GGE_INLINE Words
read_file_quants (Cursor at, int j)
{
  switch (at.type)
    {
#define CASE(TYPE, ...)                                                                            \
  case GGE_TYPE_##TYPE:                                                                            \
    if (!IS_IN_PART (TYPE))                                                                        \
      __builtin_unreachable ();                                                                    \
    return read_quants_##TYPE (at, j);
      GGE_FOREACH_QUANTIZED_TYPE (CASE)
#undef CASE
    default:
      __builtin_unreachable ();
    }
}

GGE_INLINE Scales
read_file_scales (Cursor at)
{
  switch (at.type)
    {
#define CASE(TYPE, ...)                                                                            \
  case GGE_TYPE_##TYPE:                                                                            \
    if (!IS_IN_PART (TYPE))                                                                        \
      __builtin_unreachable ();                                                                    \
    return read_scales_##TYPE (at);
      GGE_FOREACH_QUANTIZED_TYPE (CASE)
#undef CASE
    default:
      __builtin_unreachable ();
    }
}

GGE_INLINE int64_t
get_packed_block_size (GgeType type)
{
  return (int64_t) GGE_PANEL * gge_block_fields (type).size;
}

/* As read_file_quants(), from a finished panel. */
GGE_INLINE Words
read_quants (Cursor at, int j)
{
  Regrouping r = get_format (at.type).regrouping;
  Words quants = { 0 };

  if (r.n_words == 0)
    return read_file_quants (at, j);

  GGE_UNROLL
  for (int i = 0; i < MAX_FIELDS; i++)
    {
      Field field = r.fields[j][i];

      quants |= get_bits (at, r.first_word + at.group * r.n_words + field.word, field.from,
                          field.width, field.to);
    }
  return quants;
}

GGE_INLINE Scales
read_scales (Cursor at)
{
  Format format = get_format (at.type);
  Scales s = read_file_scales (at);

  /* These types have no zero point of their own, so the offset gives it back. */
  if (format.has_offset && format.zero != 0)
    s.offsets[0] += s.scale * (float) format.zero;
  return s;
}
