/* What a type reads its packed panels with, for any instruction set. Each lane of a vector is a column, so
 * this reads like a scalar decoder that works on four bytes at a time. All of it is inlined with
 * a constant type and group, which leaves a few shifts and masks.
 *
 * The including file defines LANES first, and the functions declared here afterwards. */
#pragma once

#include "kernels/matmul-private.h"

#define READS_PANELS
#define STEPS (GGE_GROUP / 4)

/* Panels are aligned to 16 bytes only. */
typedef uint32_t Words __attribute__ ((vector_size (4 * LANES), aligned (16)));
typedef int32_t Ints __attribute__ ((vector_size (4 * LANES)));
typedef float Floats __attribute__ ((vector_size (4 * LANES)));
typedef uint16_t Halves __attribute__ ((vector_size (2 * LANES)));

GGE_INLINE Floats widen_halves (Halves halves);
GGE_INLINE Words widen_bytes (const char *bytes);
GGE_INLINE Halves extend_bytes (const char *bytes); /* with their signs */
GGE_INLINE Words gather (const uint32_t *table, Words indices);
/* Replaces each byte, which is below 16, by that entry of @table. */
GGE_INLINE Words look_up (const int8_t table[16], Words indices);
/* Byte @which of each lane, in the form that finish_sums() multiplies by. */
GGE_INLINE Ints pick_factor (Words bytes, int which, bool may_be_negative);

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

/* Within a group, a weight is scale * factor * (quant - zero) + offset. */
typedef struct
{
  int n_groups;   /* in a block */
  int zero;       /* chosen so that 16-bit sums hold any group, or any half of a split one */
  bool is_signed; /* quants take all 8 bits and have no zero point; sums take 32 bits */
  bool is_split;  /* each half of a group has its own factor, or else scale, and offset */
  bool is_float;  /* quants are no integers, and have a kernel of their own */
  bool has_factor;
  bool has_offset;
  bool is_rolled; /* the loop over groups, as decoding costs far more than that */
  Regrouping regrouping;
} Format;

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
  union
  {
    Floats offsets[2];
    Floats second_scale; /* of a split format without factors, which has no offsets */
  };
  Ints factors[2];
} Scales;

GGE_INLINE Halves
get_half (Cursor at, int64_t index)
{
  return *(const Halves *) (at.block + (index * GGE_PANEL + at.column) * 2);
}

GGE_INLINE Floats
read_f16 (Cursor at, int64_t index)
{
  return widen_halves (get_half (at, index));
}

GGE_INLINE int64_t
get_word_offset (Cursor at, int64_t index)
{
  return (gge_block_fields (at.type).header_size + index * 4) * GGE_PANEL + at.column * 4;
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

/* The @width bits that lie @from bits after the start of word @index, and within one word. */
GGE_INLINE Words
get_field (Cursor at, int index, unsigned from, int width)
{
  return get_word (at, index + from / 32) >> from % 32 & ((1u << width) - 1);
}

GGE_INLINE Words
choose_bits (Ints mask, Words yes, Words no)
{
  return (yes & (Words) mask) | (no & ~(Words) mask);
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

/* Vectors of this size have no instructions for these. */
#if LANES == 4

GGE_INLINE Words
gather (const uint32_t *table, Words indices)
{
  return (Words){ table[indices[0]], table[indices[1]], table[indices[2]], table[indices[3]] };
}

GGE_INLINE Words
widen_bytes (const char *bytes)
{
  const uint8_t *four = (const uint8_t *) bytes;

  return (Words){ four[0], four[1], four[2], four[3] };
}

GGE_INLINE Halves
extend_bytes (const char *bytes)
{
  const int8_t *four = (const int8_t *) bytes;

  return (Halves){ four[0], four[1], four[2], four[3] };
}

#endif
