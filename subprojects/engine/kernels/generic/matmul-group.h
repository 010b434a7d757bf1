/* The product of a few rows and one group of 32 quantized weights in some vectors of columns, for
 * any instruction set. A vector holds four bytes of each of its columns, so nothing is summed
 * across lanes.
 *
 * This is a part of matmul-quantized.h. */
#pragma once

#include "kernels/generic/matmul-formats.h"

/* Sums of products of bytes, four to a lane. How a lane holds its sum is up to these functions:
 * if as two 16-bit parts, those may wrap, as the final sums fit. Unsigned weights are below 64. */
GGE_INLINE Ints start_sums (const int16_t bias[2]);
GGE_INLINE Ints add_products (Ints sums, Words unsigned_weights, Words activations);
GGE_INLINE Ints finish_sums (Ints sums, Ints factors);

/* The same for weights of any value, in plain 32-bit sums. @bias is that of @zero, for a level
 * that needs one. */
GGE_INLINE Ints start_signed_sums (const int16_t bias[2], int zero);
GGE_INLINE Ints add_signed_products (Ints sums, Words weights, Words activations);

/* The bits of such weights that are flipped before add_signed_products() gets them. */
#ifndef SIGNED_FLIP
#define SIGNED_FLIP 0
#endif

GGE_INLINE Floats multiply_add (Floats a, Floats b, Floats c);

/* Unrolling the groups of a block turns their shifts into constants, for eight times the code,
 * which is slow to build with a sanitizer. */
#ifndef UNROLL_GROUPS
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define UNROLL_GROUPS
#else
#define UNROLL_GROUPS GGE_UNROLL
#endif
#endif

/* One of the two loops runs once, which is how a caller chooses whether to be unrolled.
 * NOLINTBEGIN(bugprone-macro-parentheses): @g is a declarator. */
#define FOREACH_GROUP(g, type, is_unrolled)                                                        \
  for (int first_ = 0, end_ = get_format (type).n_groups,                                          \
           n_ = (is_unrolled) && !get_format (type).is_rolled ? end_ : 1;                          \
       first_ < end_; first_ += n_)                                                                \
    UNROLL_GROUPS                                                                                  \
  for (int i_ = 0, g = first_; i_ < n_; i_++, g++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The vectors of columns that are read from a packed panel at once. */
#define VECTORS (LANES < GGE_PANEL ? 2 : 1)
#define WIDTH (VECTORS * LANES)

/* Those that are unpacked at once. They may span panels. */
#define TILE_VECTORS 2
#define TILE_WIDTH (TILE_VECTORS * LANES)

/* An unpacked group is its steps of quants, followed by the scales that its format has. */
typedef Words Slot[TILE_VECTORS];

/* A group: unpacked, or else at the cursor. */
typedef struct
{
  Cursor cursor;
  int n_vectors;
  bool is_unpacked;
  const Slot *unpacked;
  const char *quants_block; /* the cursor's block again; see read_group() */
} Weights;

typedef float LooseFloats __attribute__ ((vector_size (4 * LANES), aligned (4)));

GGE_INLINE bool
has_second_scale (Format format)
{
  return format.is_split && !format.has_factor;
}

/* The second scale, if there is one, takes the place of the offsets. */
GGE_INLINE int
count_offsets (Format format)
{
  return has_second_scale (format) ? 1 : format.has_offset * (1 + format.is_split);
}

GGE_INLINE int
count_factors (Format format)
{
  return format.has_factor * (1 + format.is_split);
}

GGE_INLINE int
count_slots (Format format)
{
  return STEPS + 1 + count_offsets (format) + count_factors (format);
}

GGE_INLINE Words
get_quants (Weights w, int j, int v)
{
  if (w.is_unpacked)
    return w.unpacked[j][v];

  w.cursor.block = w.quants_block;
  w.cursor.column += (int64_t) v * LANES;
  return read_quants (w.cursor, j) ^ (get_format (w.cursor.type).is_signed ? SIGNED_FLIP : 0);
}

GGE_INLINE Scales
get_scales (Weights w, int v)
{
  Format format = get_format (w.cursor.type);
  const Slot *slot;
  Scales s = { 0 };

  w.cursor.column += (int64_t) v * LANES;
  if (!w.is_unpacked)
    return read_scales (w.cursor);

  slot = w.unpacked + STEPS;
  s.scale = (Floats) (*slot++)[v];
  GGE_UNROLL
  for (int i = 0; i < count_offsets (format); i++)
    s.offsets[i] = (Floats) (*slot++)[v];
  GGE_UNROLL
  for (int i = 0; i < count_factors (format); i++)
    s.factors[i] = (Ints) (*slot++)[v];
  return s;
}

/* Writes the first vector of @w as vector @v of the group at @to. */
GGE_INLINE void
unpack_vector (Slot *to, int v, Weights w)
{
  Format format = get_format (w.cursor.type);
  Scales s = get_scales (w, 0);

  GGE_UNROLL
  for (int j = 0; j < STEPS; j += 2)
    {
      /* The two may share a gather, which a store between them would repeat. */
      Words even = get_quants (w, j, 0), odd = get_quants (w, j + 1, 0);

      (*to++)[v] = even;
      (*to++)[v] = odd;
    }

  (*to++)[v] = (Words) s.scale;
  GGE_UNROLL
  for (int i = 0; i < count_offsets (format); i++)
    (*to++)[v] = (Words) s.offsets[i];
  GGE_UNROLL
  for (int i = 0; i < count_factors (format); i++)
    (*to++)[v] = (Words) s.factors[i];
}

/* Hides from the compiler that groups share words of quants: it would keep a whole block's, and
 * spill them. */
GGE_INLINE const char *
forget (const char *block)
{
  __asm__ volatile("" : "+r"(block));
  return block;
}

/* What groups share of the scales is worth keeping. */
GGE_INLINE Weights
read_group (Cursor start, const char *block, int group)
{
  return (Weights){ { start.type, block, start.column, group },
                    VECTORS,
                    .quants_block = forget (block) };
}

GGE_INLINE Floats
splat (float value)
{
  return value - (Floats){ 0 };
}

GGE_INLINE Ints
start_half (Format format, const GgeActivations *a, int half)
{
  if (format.is_signed)
    return format.is_split ? start_signed_sums (a->half_bias_32[half], 32)
                           : start_signed_sums (a->bias_8, 8);
  if (format.zero == 0)
    return (Ints){ 0 };
  return start_sums (format.is_split    ? a->half_bias_32[half]
                     : format.zero == 8 ? a->bias_8
                                        : a->bias_16);
}

/* Sums the products of a whole group, or of one half if the format is split. */
GGE_INLINE void
sum_products (Weights w, int half, int n_rows, const GgeActivations **a, Ints sums[][TILE_VECTORS])
{
  Format format = get_format (w.cursor.type);
  int n_steps = format.is_split ? STEPS / 2 : STEPS;

  GGE_UNROLL
  for (int i = 0; i < n_rows * w.n_vectors; i++)
    sums[i / w.n_vectors][i % w.n_vectors] = start_half (format, a[i / w.n_vectors], half);

  GGE_UNROLL
  for (int step = 0; step < n_steps; step++)
    {
      /* Steps j and j + 4 often share a word. */
      int j = format.is_split ? half * n_steps + step : step / 2 + step % 2 * 4;
      Words quants[TILE_VECTORS];

      GGE_UNROLL
      for (int v = 0; v < w.n_vectors; v++)
        quants[v] = get_quants (w, j, v);

      GGE_UNROLL
      for (int i = 0; i < n_rows; i++)
        {
          uint32_t four;

          memcpy (&four, &a[i]->quants[(int64_t) j * 4], sizeof four);
          GGE_UNROLL
          for (int v = 0; v < w.n_vectors; v++)
            sums[i][v] = format.is_signed
                             ? add_signed_products (sums[i][v], quants[v], four + (Words){ 0 })
                             : add_products (sums[i][v], quants[v], four + (Words){ 0 });
        }
    }
}

GGE_INLINE Ints
finish_plain_sums (Format format, Ints sums)
{
  return format.is_signed ? sums : finish_sums (sums, pick_factor (1 + (Words){ 0 }, 0, false));
}

GGE_INLINE void
multiply_group (Weights w, int n_rows, const GgeActivations **a, Floats totals[][TILE_VECTORS])
{
  Format format = get_format (w.cursor.type);
  Ints sums[2][ROWS][TILE_VECTORS];

  sum_products (w, 0, n_rows, a, sums[0]);
  if (format.is_split)
    sum_products (w, 1, n_rows, a, sums[1]);

  GGE_UNROLL
  for (int v = 0; v < w.n_vectors; v++)
    {
      Scales s = get_scales (w, v);

      GGE_UNROLL
      for (int i = 0; i < n_rows; i++)
        {
          Ints sum = sums[0][i][v];
          Floats total;

          if (format.has_factor && format.is_split)
            sum = finish_sums (sum, s.factors[0]) + finish_sums (sums[1][i][v], s.factors[1]);
          else if (format.has_factor)
            sum = finish_sums (sum, s.factors[0]);
          else
            sum = finish_plain_sums (format, sum);

          total = multiply_add (to_floats (sum), s.scale * a[i]->scale, totals[i][v]);
          if (has_second_scale (format))
            total = multiply_add (to_floats (finish_plain_sums (format, sums[1][i][v])),
                                  s.second_scale * a[i]->scale, total);
          else if (format.has_offset && format.is_split)
            {
              total = multiply_add (s.offsets[0], splat (a[i]->half_sums[0]), total);
              total = multiply_add (s.offsets[1], splat (a[i]->half_sums[1]), total);
            }
          else if (format.has_offset)
            total = multiply_add (s.offsets[0], splat (a[i]->sum), total);
          totals[i][v] = total;
        }
    }
}

/* These take the first @n_vectors of each row. Any others start from zero. */

GGE_INLINE void
load_totals (const GgeProduct *p,
             const float *c,
             int n_rows,
             int n_vectors,
             Floats totals[][TILE_VECTORS])
{
  GGE_UNROLL
  for (int i = 0; i < n_rows * TILE_VECTORS; i++)
    totals[i / TILE_VECTORS][i % TILE_VECTORS] =
        p->accumulate && i % TILE_VECTORS < n_vectors
            ? ((const LooseFloats *) (c + i / TILE_VECTORS * p->c_stride))[i % TILE_VECTORS]
            : (LooseFloats){ 0 };
}

GGE_INLINE void
store_totals (const GgeProduct *p,
              float *c,
              int n_rows,
              int n_vectors,
              Floats totals[][TILE_VECTORS])
{
  int64_t stride = p->c_stride;

  GGE_UNROLL
  for (int i = 0; i < n_rows * TILE_VECTORS; i++)
    if (i % TILE_VECTORS < n_vectors)
      ((LooseFloats *) (c + i / TILE_VECTORS * stride))[i % TILE_VECTORS] =
          totals[i / TILE_VECTORS][i % TILE_VECTORS];
}

GGE_INLINE int64_t
get_lines_per_group (GgeType type)
{
  return gge_div_ceil (get_packed_block_size (type) / get_format (type).n_groups, GGE_CACHE_LINE);
}

GGE_INLINE void
prefetch_lines (uintptr_t start, int64_t n_lines)
{
  GGE_UNROLL
  for (int64_t i = 0; i < n_lines; i++)
    gge_prefetch (start + i * GGE_CACHE_LINE);
}
