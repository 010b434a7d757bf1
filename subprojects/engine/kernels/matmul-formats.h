/* Reads packed quantized panels, for any instruction set. Each lane of a vector is a column, so
 * this reads like a scalar decoder that works on four bytes at a time. All of it is inlined with
 * a constant type and group, which leaves a few shifts and masks.
 *
 * The including file defines LANES first, and the functions declared here afterwards. */
#pragma once

#include "kernels/blocks.h"
#include "kernels/matmul-private.h"

#define STEPS (GGE_GROUP / 4)

/* Panels are aligned to 32 bytes only. */
typedef uint32_t Words
    __attribute__ ((vector_size (4 * LANES), aligned (LANES < 8 ? 4 * LANES : 32)));
typedef int32_t Ints __attribute__ ((vector_size (4 * LANES)));
typedef float Floats __attribute__ ((vector_size (4 * LANES)));
typedef uint16_t Halves __attribute__ ((vector_size (2 * LANES)));

GGE_INLINE Floats widen_halves (Halves halves);
/* Replaces each byte, which is below 16, by that entry of gge_iq4_levels. */
GGE_INLINE Words look_up_levels (Words indices);
/* Byte @which of each lane, in the form that finish_sums() multiplies by. */
GGE_INLINE Ints pick_factor (Words bytes, int which, bool may_be_negative);

/* Within a group, a weight is scale * factor * (quant - zero) + offset. */
typedef struct
{
  int n_groups;   /* in a block */
  int zero;       /* chosen so that 16-bit sums hold any group, or any half of a split one */
  bool is_signed; /* quants take all 8 bits and have no zero point; sums take 32 bits */
  bool is_split;  /* each half of a group has its own factor and offset */
  bool has_factor;
  bool has_offset;
} Format;

GGE_INLINE Format
get_format (GgeType type)
{
  switch (type)
    {
    case GGE_TYPE_Q4_0:
      return (Format){ 1, .zero = 8 };
    case GGE_TYPE_Q4_1:
      return (Format){ 1, .has_offset = true };
    case GGE_TYPE_Q5_0:
      return (Format){ 1, .zero = 16 };
    case GGE_TYPE_Q5_1:
      return (Format){ 1, .zero = 16, .has_offset = true };
    case GGE_TYPE_Q2_K:
      return (Format){ 8, .is_split = true, .has_factor = true, .has_offset = true };
    case GGE_TYPE_Q3_K:
      return (Format){ 8, .zero = 32, .is_split = true, .has_factor = true };
    case GGE_TYPE_Q4_K:
      return (Format){ 8, .has_factor = true, .has_offset = true };
    case GGE_TYPE_Q5_K:
      return (Format){ 8, .zero = 16, .has_offset = true };
    case GGE_TYPE_Q6_K:
      return (Format){ 8, .zero = 32, .is_split = true, .has_factor = true };
    case GGE_TYPE_IQ4_XS:
      return (Format){ 8, .is_signed = true };
    default:
      return (Format){ 1, .is_signed = true };
    }
}

GGE_INLINE int64_t
get_packed_block_size (GgeType type)
{
  GgeBlockFields layout = gge_block_fields (type);

  return (int64_t) GGE_PANEL * (2 * layout.n_halves + 4 * layout.n_words);
}

/* LANES columns of one group of a packed block. */
typedef struct
{
  GgeType type;
  const char *block;
  int64_t column;
  int group;
} Cursor;

typedef struct
{
  Floats scale;
  Floats offsets[2];
  Ints factors[2];
} Scales;

GGE_INLINE Halves
get_half (Cursor at, int64_t index)
{
  return *(const Halves *) (at.block + (index * GGE_PANEL + at.column) * 2);
}

GGE_INLINE int64_t
get_word_offset (Cursor at, int64_t index)
{
  return (gge_block_fields (at.type).n_halves + index * 2) * GGE_PANEL * 2 + at.column * 4;
}

GGE_INLINE Words
get_word (Cursor at, int64_t index)
{
  return *(const Words *) (at.block + get_word_offset (at, index));
}

/* In each byte, keeps the @width bits at @from and moves them to @to. */
GGE_INLINE Words
move_bits (Words word, int from, int width, int to)
{
  uint32_t mask = (((1u << width) - 1) << to) * 0x01010101u;

  return (from >= to ? word >> (from - to) : word << (to - from)) & mask;
}

GGE_INLINE Words
get_bits (Cursor at, int index, int from, int width, int to)
{
  return move_bits (get_word (at, index), from, width, to);
}

GGE_INLINE Words
get_nibbles (Cursor at, int index, int which)
{
  return get_bits (at, index, 4 * which, 4, 0);
}

GGE_INLINE Ints
pick_byte (Words word, int which)
{
  return (Ints) (word >> (8 * which) & 0xff);
}

GGE_INLINE Floats
to_floats (Ints values)
{
  return __builtin_convertvector(values, Floats);
}

/* Moves bit i to the start of byte i, for i below 4. */
GGE_INLINE Words
spread_nibble (Words bits)
{
  bits &= 15;
  bits |= bits << 14;
  return (bits | bits << 7) & 0x01010101;
}

/* The quants of values 4 j to 4 j + 3 of the group, from where files have them. */
GGE_INLINE Words
read_file_quants (Cursor at, int j)
{
  int g = at.group;

  switch (at.type)
    {
    case GGE_TYPE_Q4_0:
    case GGE_TYPE_Q4_1:
      return get_nibbles (at, j % 4, j / 4);
    case GGE_TYPE_Q5_0:
    case GGE_TYPE_Q5_1:
      return get_nibbles (at, 1 + j % 4, j / 4) | spread_nibble (get_word (at, 0) >> 4 * j) << 4;
    case GGE_TYPE_Q2_K:
      return get_bits (at, 4 + g / 4 * 8 + j, g % 4 * 2, 2, 0);
    case GGE_TYPE_Q3_K: /* times 8, to share Q6_K's zero point */
      return get_bits (at, 8 + g / 4 * 8 + j, g % 4 * 2, 2, 3) | get_bits (at, j, g, 1, 5);
    case GGE_TYPE_Q4_K:
      return get_nibbles (at, 3 + g / 2 * 8 + j, g % 2);
    case GGE_TYPE_Q5_K:
      return get_nibbles (at, 11 + g / 2 * 8 + j, g % 2) | get_bits (at, 3 + j, g, 1, 4);
    case GGE_TYPE_Q6_K:
      return get_nibbles (at, g / 4 * 16 + g % 2 * 8 + j, g / 2 % 2) |
             get_bits (at, 32 + g / 4 * 8 + j, g % 4 * 2, 2, 4);
    case GGE_TYPE_IQ4_NL:
      return look_up_levels (get_nibbles (at, j % 4, j / 4));
    case GGE_TYPE_IQ4_XS:
      return look_up_levels (get_nibbles (at, 1 + g * 4 + j % 4, j / 4));
    default:
      return get_word (at, j);
    }
}

/* Some bits of a quant: they are at @to in it, and at @from in a byte of one of its group's words. */
typedef struct
{
  int word;
  int from;
  int width;
  int to;
} Field;

#define MAX_FIELDS 3

/* A regrouped block has as many words for each group as its quants have bits. */
typedef struct
{
  int first_word;
  int n_words; /* 0 if the type is not regrouped */
  const Field (*fields)[MAX_FIELDS];
} Regrouping;

GGE_INLINE Regrouping
get_regrouping (GgeType type)
{
  /* clang-format off */
  static const Field three[STEPS][MAX_FIELDS] = {
    { { 0, 3, 3, 3 } }, { { 1, 3, 3, 3 } }, { { 2, 3, 3, 3 } },
    { { 0, 6, 2, 3 }, { 2, 6, 1, 5 } },
    { { 0, 0, 3, 3 } }, { { 1, 0, 3, 3 } }, { { 2, 0, 3, 3 } },
    { { 1, 6, 2, 3 }, { 2, 7, 1, 5 } },
  };
  static const Field five[STEPS][MAX_FIELDS] = {
    { { 0, 0, 5, 0 } }, { { 1, 0, 5, 0 } }, { { 2, 0, 5, 0 } }, { { 3, 0, 5, 0 } },
    { { 4, 0, 5, 0 } },
    { { 0, 5, 3, 0 }, { 1, 5, 2, 3 } },
    { { 2, 5, 3, 0 }, { 4, 5, 2, 3 } },
    { { 3, 5, 3, 0 }, { 1, 7, 1, 3 }, { 4, 7, 1, 4 } },
  };
  static const Field six[STEPS][MAX_FIELDS] = {
    { { 0, 0, 6, 0 } }, { { 1, 0, 6, 0 } }, { { 2, 0, 6, 0 } },
    { { 0, 6, 2, 0 }, { 1, 6, 2, 2 }, { 2, 6, 2, 4 } },
    { { 3, 0, 6, 0 } }, { { 4, 0, 6, 0 } }, { { 5, 0, 6, 0 } },
    { { 3, 6, 2, 0 }, { 4, 6, 2, 2 }, { 5, 6, 2, 4 } },
  };
  /* clang-format on */

  switch (type)
    {
    case GGE_TYPE_Q3_K:
      return (Regrouping){ 0, 3, three };
    case GGE_TYPE_Q5_0:
    case GGE_TYPE_Q5_1:
      return (Regrouping){ 0, 5, five };
    case GGE_TYPE_Q5_K:
      return (Regrouping){ 3, 5, five };
    case GGE_TYPE_Q6_K:
      return (Regrouping){ 0, 6, six };
    default:
      return (Regrouping){ 0 };
    }
}

/* Writes the group at @from to the same place in @block, regrouped. */
GGE_INLINE void
regroup_quants (char *block, Cursor from)
{
  Regrouping r = get_regrouping (from.type);
  Words words[STEPS] = { 0 };

  GGE_UNROLL
  for (int j = 0; j < STEPS; j++)
    {
      Words quants = read_file_quants (from, j);

      GGE_UNROLL
      for (int i = 0; i < MAX_FIELDS; i++)
        {
          Field field = r.fields[j][i];

          words[field.word] |= move_bits (quants, field.to, field.width, field.from);
        }
    }

  GGE_UNROLL
  for (int i = 0; i < r.n_words; i++)
    *(Words *) (block + get_word_offset (from, r.first_word + from.group * r.n_words + i)) =
        words[i];
}

/* As read_file_quants(), from a finished panel. */
GGE_INLINE Words
read_quants (Cursor at, int j)
{
  Regrouping r = get_regrouping (at.type);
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

/* Q4_K and Q5_K: the 6-bit scales of four groups if @which is 0, and their minimums if 1. */
GGE_INLINE Words
read_six_bits (Cursor at, int which)
{
  return at.group < 4 ? get_bits (at, which, 0, 6, 0)
                      : get_nibbles (at, 2, which) | get_bits (at, which, 6, 2, 4);
}

/* Split formats: the factor of the block's @i-th run of 16 values. */
GGE_INLINE Ints
read_factor (Cursor at, int i)
{
  Words bytes;

  switch (at.type)
    {
    case GGE_TYPE_Q2_K:
      return pick_factor (get_nibbles (at, i / 4, 0), i % 4, false);
    case GGE_TYPE_Q3_K:
      bytes = get_nibbles (at, 24 + i / 4 % 2, i / 8) | get_bits (at, 26, i / 4 * 2, 2, 4);
      return pick_factor ((bytes + 0x60606060) ^ 0x80808080, i % 4, true); /* each less 32 */
    default:
      return pick_factor (get_word (at, 48 + i / 4), i % 4, true);
    }
}

GGE_INLINE Scales
read_scales (Cursor at)
{
  Format format = get_format (at.type);
  Scales s = { .scale = widen_halves (get_half (at, 0)) };
  int g = at.group;
  Words high;

  if (format.is_split)
    {
      s.factors[0] = read_factor (at, 2 * g);
      s.factors[1] = read_factor (at, 2 * g + 1);
    }
  if (format.has_offset)
    s.offsets[0] = widen_halves (get_half (at, 1));

  switch (at.type)
    {
    case GGE_TYPE_Q2_K:
      high = get_nibbles (at, g / 2, 1);
      s.offsets[1] = -s.offsets[0] * to_floats (pick_byte (high, g % 2 * 2 + 1));
      s.offsets[0] = -s.offsets[0] * to_floats (pick_byte (high, g % 2 * 2));
      break;
    case GGE_TYPE_Q3_K:
      s.scale *= 0.125f;
      break;
    case GGE_TYPE_Q4_K:
    case GGE_TYPE_Q5_K:
      if (format.has_factor)
        s.factors[0] = pick_factor (read_six_bits (at, 0), g % 4, false);
      else
        s.scale *= to_floats (pick_byte (read_six_bits (at, 0), g % 4));
      s.offsets[0] = -s.offsets[0] * to_floats (pick_byte (read_six_bits (at, 1), g % 4));
      break;
    case GGE_TYPE_IQ4_XS:
      high = __builtin_convertvector(get_half (at, 1), Words) >> 2 * g & 3;
      s.scale *= to_floats ((Ints) ((get_word (at, 0) >> 4 * g & 15) | high << 4) - 32);
      break;
    default:
      break;
    }

  /* These types have no zero point of their own, so the offset gives it back. */
  if (format.has_offset && format.zero != 0)
    s.offsets[0] += s.scale * (float) format.zero;
  return s;
}
