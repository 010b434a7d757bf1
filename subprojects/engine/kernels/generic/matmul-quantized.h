/* The kernels for quantized B, for any instruction set. One row is multiplied straight from the
 * packed panel. For more, the panel is first unpacked to bytes and scales, which all rows share.
 * Both ways run the same multiply_group(), and so give the same bits.
 *
 * A vector holds four bytes of each of its columns, so nothing is summed across lanes. A single row
 * waits for memory, and so reads the weights as gge_cpu_streams says.
 *
 * The including file defines LANES and ROWS (2, 4 or 8) first, and the functions declared here
 * afterwards. It gets set_quantized_kernels(), for the types of the part that is being built. */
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

GGE_INLINE int
count_unrolled_groups (GgeType type)
{
  return get_format (type).is_rolled ? 1 : get_format (type).n_groups;
}

/* One of the two loops runs once, which is how a type chooses whether to be unrolled.
 * NOLINTBEGIN(bugprone-macro-parentheses): @g is a declarator. */
#define FOREACH_GROUP(g, type)                                                                     \
  for (int first_ = 0, n_ = count_unrolled_groups (type), end_ = get_format (type).n_groups;       \
       first_ < end_; first_ += n_)                                                                \
    UNROLL_GROUPS                                                                                  \
  for (int i_ = 0, g = first_; i_ < n_; i_++, g++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define DEPTH 1024
#define VECTORS (LANES < GGE_PANEL ? 2 : 1)
#define WIDTH (VECTORS * LANES)

#define STREAM_DEPTH 16384

typedef struct
{
  Words quants[STEPS][VECTORS];
  Scales scales[VECTORS];
} Unpacked;

/* A group of WIDTH columns: unpacked, or else at the cursor. */
typedef struct
{
  Cursor cursor;
  bool is_unpacked;
  const Unpacked *unpacked;
  const char *quants_block; /* the cursor's block again; see read_group() */
} Weights;

typedef float LooseFloats __attribute__ ((vector_size (4 * LANES), aligned (4)));

GGE_INLINE Words
get_quants (Weights w, int j, int v)
{
  w.cursor.block = w.quants_block;
  w.cursor.column += (int64_t) v * LANES;
  return w.is_unpacked ? w.unpacked->quants[j][v] : read_quants (w.cursor, j);
}

GGE_INLINE Scales
get_scales (Weights w, int v)
{
  w.cursor.column += (int64_t) v * LANES;
  return w.is_unpacked ? w.unpacked->scales[v] : read_scales (w.cursor);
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
  return (Weights){ { start.type, block, start.column, group }, .quants_block = forget (block) };
}

GGE_INLINE Floats
splat (float value)
{
  return value - (Floats){ 0 };
}

GGE_INLINE bool
has_second_scale (Format format)
{
  return format.is_split && !format.has_factor;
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
sum_products (Weights w, int half, int n_rows, const GgeActivations **a, Ints sums[][VECTORS])
{
  Format format = get_format (w.cursor.type);
  int n_steps = format.is_split ? STEPS / 2 : STEPS;

  GGE_UNROLL
  for (int i = 0; i < n_rows * VECTORS; i++)
    sums[i / VECTORS][i % VECTORS] = start_half (format, a[i / VECTORS], half);

  GGE_UNROLL
  for (int step = 0; step < n_steps; step++)
    {
      /* Steps j and j + 4 often share a word. */
      int j = format.is_split ? half * n_steps + step : step / 2 + step % 2 * 4;
      Words quants[VECTORS];

      GGE_UNROLL
      for (int v = 0; v < VECTORS; v++)
        quants[v] = get_quants (w, j, v);

      GGE_UNROLL
      for (int i = 0; i < n_rows; i++)
        {
          uint32_t four;

          memcpy (&four, &a[i]->quants[(int64_t) j * 4], sizeof four);
          GGE_UNROLL
          for (int v = 0; v < VECTORS; v++)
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
multiply_group (Weights w, int n_rows, const GgeActivations **a, Floats totals[][VECTORS])
{
  Format format = get_format (w.cursor.type);
  Ints sums[2][ROWS][VECTORS];

  sum_products (w, 0, n_rows, a, sums[0]);
  if (format.is_split)
    sum_products (w, 1, n_rows, a, sums[1]);

  GGE_UNROLL
  for (int v = 0; v < VECTORS; v++)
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

GGE_INLINE void
load_totals (const GgeProduct *p, const float *c, int n_rows, Floats totals[][VECTORS])
{
  GGE_UNROLL
  for (int i = 0; i < n_rows * VECTORS; i++)
    totals[i / VECTORS][i % VECTORS] =
        p->accumulate ? ((const LooseFloats *) (c + i / VECTORS * p->c_stride))[i % VECTORS]
                      : (LooseFloats){ 0 };
}

GGE_INLINE void
store_totals (const GgeProduct *p, float *c, int n_rows, Floats totals[][VECTORS])
{
  GGE_UNROLL
  for (int i = 0; i < n_rows * VECTORS; i++)
    ((LooseFloats *) (c + i / VECTORS * p->c_stride))[i % VECTORS] =
        totals[i / VECTORS][i % VECTORS];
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

GGE_INLINE void
copy_totals (Floats *to, const Floats *from)
{
  GGE_UNROLL
  for (int v = 0; v < VECTORS; v++)
    to[v] = from[v];
}

/* Walks through the panel of @column and every @gap-th after it, a block of each in turn. */
GGE_INLINE void
multiply_streams (const GgeProduct *p, GgeType type, int column, int gap)
{
  int n_groups = get_format (type).n_groups;
  int64_t block_size = get_packed_block_size (type);
  int n_streams = (p->n_columns / GGE_PANEL - column / GGE_PANEL + gap - 1) / gap;
  Cursor start = { type, p->b + column / GGE_PANEL * p->b_stride, column % GGE_PANEL, 0 };
  const GgeActivations *first = (const GgeActivations *) p->a;
  const GgeActivations *end = first + p->depth / GGE_GROUP;
  int64_t stride = gap * p->b_stride;
  uintptr_t ahead = (uintptr_t) start.block + block_size + gge_cpu_streams.distance;
  int64_t turn = 0;
  Floats totals[GGE_MAX_STREAMS][VECTORS];

  for (int64_t i = 0; i < n_streams; i++)
    load_totals (p, p->c + column + i * gap * GGE_PANEL, 1, &totals[i]);

  for (; first < end; first += n_groups, start.block += block_size)
    for (int64_t i = 0; i < n_streams; i++)
      {
        const char *block = start.block + i * stride;
        const GgeActivations *a = (const GgeActivations *) forget ((const char *) first);
        Floats own[1][VECTORS];

        copy_totals (own[0], totals[i]);
        FOREACH_GROUP (g, type)
          {
            /* Fetching takes the streams in turn at each group, which is smoother. */
            prefetch_lines (ahead + turn * stride, get_lines_per_group (type));
            if (++turn == n_streams)
              {
                turn = 0;
                ahead += block_size / n_groups;
              }
            multiply_group (read_group (start, block, g), 1, &a, own);
            a++;
          }
        copy_totals (totals[i], own[0]);
      }

  for (int64_t i = 0; i < n_streams; i++)
    store_totals (p, p->c + column + i * gap * GGE_PANEL, 1, &totals[i]);
}

/* Each stream has a range of panels, so that it runs on from one into the next. */
GGE_INLINE void
multiply_one_row (const GgeProduct *p, GgeType type)
{
  GgeStreams streams = gge_cpu_streams;
  int gap = (p->n_columns / GGE_PANEL + streams.count - 1) / streams.count;

  for (int64_t at = 0; at < get_packed_block_size (type) + streams.distance; at += GGE_CACHE_LINE)
    for (int64_t i = 0; i < streams.count; i++)
      gge_prefetch ((uintptr_t) p->b + i * gap * p->b_stride + at);

  for (int column = 0; column < gap * GGE_PANEL; column += WIDTH)
    multiply_streams (p, type, column, gap);
}

GGE_INLINE void
unpack (Unpacked *to, Cursor start, int depth)
{
  Format format = get_format (start.type);
  const Unpacked *end = to + depth / GGE_GROUP;

  for (const char *block = start.block; to < end; block += get_packed_block_size (start.type))
    {
      FOREACH_GROUP (g, start.type)
        {
          Weights w = read_group (start, block, g);

          GGE_UNROLL
          for (int v = 0; v < VECTORS; v++)
            {
              Scales s = get_scales (w, v);

              GGE_UNROLL
              for (int j = 0; j < STEPS; j += 2)
                {
                  /* The two may share a gather, which a store between them would repeat. */
                  Words even = get_quants (w, j, v), odd = get_quants (w, j + 1, v);

                  to->quants[j][v] = even;
                  to->quants[j + 1][v] = odd;
                }

              to->scales[v].scale = s.scale;
              if (has_second_scale (format))
                to->scales[v].second_scale = s.second_scale;
              GGE_UNROLL
              for (int half = 0; half <= format.is_split; half++)
                {
                  if (format.has_offset)
                    to->scales[v].offsets[half] = s.offsets[half];
                  if (format.has_factor)
                    to->scales[v].factors[half] = s.factors[half];
                }
            }
          to++;
        }
    }
}

/* Fetches the next part of B bit by bit, while the rows work on this one. */
typedef struct
{
  uintptr_t next;
  uintptr_t step;
} Lookahead;

GGE_INLINE void
multiply_rows (const GgeProduct *p,
               GgeType type,
               const Unpacked *unpacked,
               int row,
               int n_rows,
               float *c,
               Lookahead *ahead)
{
  const Unpacked *end = unpacked + p->depth / GGE_GROUP;
  const GgeActivations *a[ROWS];
  Floats totals[ROWS][VECTORS];

  GGE_UNROLL
  for (int i = 0; i < n_rows; i++)
    a[i] = (const GgeActivations *) (p->a + (row + i) * p->a_stride);

  c += row * p->c_stride;
  load_totals (p, c, n_rows, totals);
  for (; unpacked < end; unpacked++)
    {
      prefetch_lines (ahead->next, gge_div_ceil (get_lines_per_group (type), 3));
      ahead->next += ahead->step;
      multiply_group ((Weights){ { .type = type }, true, unpacked, NULL }, n_rows, a, totals);
      GGE_UNROLL
      for (int i = 0; i < n_rows; i++)
        a[i]++;
    }
  store_totals (p, c, n_rows, totals);
}

GGE_INLINE void
multiply (const GgeProduct *p, GgeType type)
{
  int64_t group_size = get_packed_block_size (type) / get_format (type).n_groups;
  Lookahead ahead = { p->upcoming, 0 };
  _Alignas(GGE_CACHE_LINE) Unpacked unpacked[DEPTH / GGE_GROUP];

  if (p->n_rows == 1)
    {
      multiply_one_row (p, type);
      return;
    }

  for (int column = 0; column < p->n_columns; column += WIDTH)
    {
      Cursor start = { type, p->b + column / GGE_PANEL * p->b_stride, column % GGE_PANEL, 0 };
      float *c = p->c + column;
      int row = 0;

      ahead.step = gge_div_ceil (group_size, gge_div_ceil (p->n_rows, ROWS) * (GGE_PANEL / WIDTH));
      unpack (unpacked, start, p->depth);
      for (; row + ROWS <= p->n_rows; row += ROWS)
        multiply_rows (p, type, unpacked, row, ROWS, c, &ahead);
      if (ROWS > 4 && row + 4 <= p->n_rows)
        {
          multiply_rows (p, type, unpacked, row, 4, c, &ahead);
          row += 4;
        }
      if (ROWS > 2 && row + 2 <= p->n_rows)
        {
          multiply_rows (p, type, unpacked, row, 2, c, &ahead);
          row += 2;
        }
      if (row < p->n_rows)
        multiply_rows (p, type, unpacked, row, 1, c, &ahead);
    }
}

#include "kernels/generic/matmul-fp8.h"

#define DEFINE_KERNEL(TYPE, ...)                                                                   \
  static void multiply_##TYPE (const GgeProduct *p)                                                \
  {                                                                                                \
    if (format_##TYPE.is_float)                                                                    \
      multiply_fp8 (p);                                                                            \
    else                                                                                           \
      multiply (p, GGE_TYPE_##TYPE);                                                               \
  }
#define LIST_KERNEL(TYPE, ...) [GGE_TYPE_##TYPE] = IS_IN_PART (TYPE) ? multiply_##TYPE : NULL,

GGE_FOREACH_QUANTIZED_TYPE (DEFINE_KERNEL)

static void
set_quantized_kernels (GgeMatmulKernels *kernels,
                       float product_ns,
                       float signed_ns,
                       float weight_ns)
{
  static const GgeMultiplyFunc funcs[GGE_N_TYPES] = { GGE_FOREACH_QUANTIZED_TYPE (LIST_KERNEL) };

  for (GgeType type = 0; type < GGE_N_TYPES; type++)
    if (funcs[type])
      kernels->panel[type] = (GgeMultiplyKernel){
        .run = funcs[type],
        .depth = get_format (type).is_float ? FP8_DEPTH : DEPTH,
        .n_rows = ROWS,
        .n_thin_rows = 1,
        .n_thin_panels = GGE_MAX_STREAMS,
        .thin_depth = STREAM_DEPTH,
        .product_ns = get_format (type).is_float    ? 3 * product_ns
                      : get_format (type).is_signed ? signed_ns
                                                    : product_ns,
        .weight_ns = get_format (type).is_float ? 4 * weight_ns : weight_ns,
      };
}
