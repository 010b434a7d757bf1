/* The kernels for quantized B, for any instruction set. A few rows wait for memory: they are
 * multiplied straight from the packed panels, which are read as gge_cpu_streams says. For more,
 * the weights are first unpacked to bytes and scales, which all rows share. Both ways run the same
 * multiply_group(), and so give the same bits.
 *
 * The including file defines LANES and ROWS (2 or 4) first, and the functions that
 * matmul-group.h declares afterwards. It gets set_quantized_kernels(), for the types of the part
 * that is being built. */
#pragma once

#include "kernels/generic/matmul-group.h"

#define STREAM_DEPTH 16384
/* Several rows stay with a stream for so many groups, since changing costs them more. */
#define TURN_GROUPS 4

/* Leaves room in the L1 cache for the rows that pass through. */
#define UNPACKED_SIZE (LANES == 16 ? 28 << 10 : 20 << 10)
#define MAX_DEPTH 1024

#define TILE_PANELS ((TILE_WIDTH + GGE_PANEL - 1) / GGE_PANEL)

/* Types that are slow to decode wait for that, and not for memory. */
GGE_INLINE int
count_stream_rows (GgeType type)
{
  return get_format (type).is_rolled || get_format (type).is_float ? 1 : ROWS;
}

GGE_INLINE int
count_turn_blocks (GgeType type, int n_rows)
{
  return n_rows == 1 ? 1 : GGE_MAX (TURN_GROUPS / get_format (type).n_groups, 1);
}

static int
get_unpacked_depth (Format format)
{
  int n_blocks = UNPACKED_SIZE / (format.n_groups * count_slots (format) * (int) sizeof (Slot));

  return GGE_MIN (n_blocks * format.n_groups * GGE_GROUP, MAX_DEPTH);
}

GGE_INLINE void
copy_totals (Floats to[][TILE_VECTORS], Floats from[][TILE_VECTORS], int n_rows)
{
  GGE_UNROLL
  for (int i = 0; i < n_rows * VECTORS; i++)
    to[i / VECTORS][i % VECTORS] = from[i / VECTORS][i % VECTORS];
}

/* Where the streams are being fetched. */
typedef struct
{
  uintptr_t next; /* of the first */
  int64_t stride;
  int64_t count;
  int64_t turn;
} Streams;

/* Fetches one group. This takes the streams in turn more often than reading does, which is
 * smoother. */
GGE_INLINE void
fetch_streams (Streams *streams, GgeType type)
{
  prefetch_lines (streams->next + streams->turn * streams->stride, get_lines_per_group (type));
  if (++streams->turn == streams->count)
    {
      streams->turn = 0;
      streams->next += get_packed_block_size (type) / get_format (type).n_groups;
    }
}

/* Walks through the panel of @column and every @gap-th after it, a piece of each in turn. The
 * product may have one row less than @n_rows, and then the last is computed twice. */
GGE_INLINE void
multiply_streams (const GgeProduct *p, GgeType type, int n_rows, int column, int gap)
{
  int n_groups = get_format (type).n_groups;
  int64_t block_size = get_packed_block_size (type);
  int n_streams = (p->n_columns / GGE_PANEL - column / GGE_PANEL + gap - 1) / gap;
  Cursor start = { type, p->b + column / GGE_PANEL * p->b_stride, column % GGE_PANEL, 0 };
  const GgeActivations *first = (const GgeActivations *) p->a;
  const GgeActivations *end = first + p->depth / GGE_GROUP;
  int64_t stride = gap * p->b_stride;
  int64_t n_turn_blocks = count_turn_blocks (type, n_rows);
  Streams ahead = { (uintptr_t) start.block + gge_cpu_streams.distance + n_turn_blocks * block_size,
                    stride, n_streams, 0 };
  int64_t rows[ROWS];
  Floats totals[GGE_MAX_STREAMS][ROWS][TILE_VECTORS];

  GGE_UNROLL
  for (int r = 0; r < n_rows; r++)
    rows[r] = r < 3 ? r : p->n_rows - 1;
  for (int64_t i = 0; i < n_streams; i++)
    for (int r = 0; r < n_rows; r++)
      load_totals (p, p->c + rows[r] * p->c_stride + column + i * gap * GGE_PANEL, 1, VECTORS,
                   &totals[i][r]);

  for (; first < end; first += n_turn_blocks * n_groups, start.block += n_turn_blocks * block_size)
    for (int64_t i = 0; i < n_streams; i++)
      {
        const char *block = start.block + i * stride;
        const GgeActivations *a = (const GgeActivations *) forget ((const char *) first);
        const GgeActivations *last = a + GGE_MIN (n_turn_blocks * n_groups, end - first);
        Floats own[ROWS][TILE_VECTORS];

        copy_totals (own, totals[i], n_rows);
        do
          {
            FOREACH_GROUP (g, type, n_rows == 1)
              {
                const GgeActivations *groups[ROWS];

                fetch_streams (&ahead, type);
                GGE_UNROLL
                for (int r = 0; r < n_rows; r++)
                  groups[r] = (const GgeActivations *) ((const char *) a + rows[r] * p->a_stride);
                multiply_group (read_group (start, block, g), n_rows, groups, own);
                a++;
              }
            block += block_size;
          }
        while (n_turn_blocks > 1 && a < last);
        copy_totals (totals[i], own, n_rows);
      }

  for (int64_t i = 0; i < n_streams; i++)
    for (int r = 0; r < n_rows; r++)
      store_totals (p, p->c + rows[r] * p->c_stride + column + i * gap * GGE_PANEL, 1, VECTORS,
                    &totals[i][r]);
}

/* Each stream has a range of panels, so that it runs on from one into the next. */
GGE_INLINE void
multiply_packed (const GgeProduct *p, GgeType type)
{
  GgeStreams streams = gge_cpu_streams;
  int gap = (p->n_columns / GGE_PANEL + streams.count - 1) / streams.count;
  int64_t lead =
      streams.distance + count_turn_blocks (type, p->n_rows) * get_packed_block_size (type);

  for (int64_t at = 0; at < lead; at += GGE_CACHE_LINE)
    for (int64_t i = 0; i < streams.count; i++)
      gge_prefetch ((uintptr_t) p->b + i * gap * p->b_stride + at);

  for (int column = 0; column < gap * GGE_PANEL; column += WIDTH)
    if (count_stream_rows (type) == 1 || p->n_rows == 1)
      multiply_streams (p, type, 1, column, gap);
    else if (count_stream_rows (type) == 2 || p->n_rows == 2)
      multiply_streams (p, type, 2, column, gap);
    else
      multiply_streams (p, type, ROWS, column, gap);
}

/* Fetches the next part of B bit by bit, while this one is unpacked and multiplied. */
typedef struct
{
  uintptr_t next;
  uintptr_t step; /* for each group */
  int64_t panel_stride;
} Lookahead;

/* There are at least three passes over the groups, of which unpacking is one. */
GGE_INLINE void
look_ahead (Lookahead *ahead, GgeType type)
{
  GGE_UNROLL
  for (int64_t i = 0; i < TILE_PANELS; i++)
    prefetch_lines (ahead->next + i * ahead->panel_stride,
                    gge_div_ceil (get_lines_per_group (type), 3));
  ahead->next += ahead->step;
}

/* A vector beyond the product's columns repeats the one before it. */
GGE_INLINE void
unpack (Slot *to, const GgeProduct *p, GgeType type, int column, Lookahead *ahead)
{
  int n_slots = count_slots (get_format (type));
  const Slot *end = to + (int64_t) p->depth / GGE_GROUP * n_slots;
  const char *block = p->b + column / GGE_PANEL * p->b_stride;
  int64_t panel_stride = TILE_PANELS > 1 && column + GGE_PANEL < p->n_columns ? p->b_stride : 0;

  for (; to < end; block += get_packed_block_size (type))
    {
      FOREACH_GROUP (g, type, true)
        {
          look_ahead (ahead, type);
          GGE_UNROLL
          for (int v = 0; v < TILE_VECTORS; v++)
            {
              Cursor start = { type, .column = (column + v * LANES) % GGE_PANEL };

              unpack_vector (to, v, read_group (start, block + v * panel_stride, g));
            }
          to += n_slots;
        }
    }
}

GGE_INLINE void
multiply_rows (const GgeProduct *p,
               GgeType type,
               const Slot *unpacked,
               int row,
               int n_rows,
               int column,
               Lookahead *ahead)
{
  int n_slots = count_slots (get_format (type));
  const Slot *end = unpacked + (int64_t) p->depth / GGE_GROUP * n_slots;
  int n_vectors = TILE_PANELS > 1 && column + TILE_WIDTH > p->n_columns ? 1 : TILE_VECTORS;
  float *c = p->c + row * p->c_stride + column;
  const GgeActivations *a[ROWS];
  Floats totals[ROWS][TILE_VECTORS];

  GGE_UNROLL
  for (int i = 0; i < n_rows; i++)
    a[i] = (const GgeActivations *) (p->a + (row + i) * p->a_stride);

  load_totals (p, c, n_rows, n_vectors, totals);
  for (; unpacked < end; unpacked += n_slots)
    {
      look_ahead (ahead, type);
      multiply_group ((Weights){ { .type = type }, TILE_VECTORS, true, unpacked, NULL }, n_rows, a,
                      totals);
      GGE_UNROLL
      for (int i = 0; i < n_rows; i++)
        a[i]++;
    }
  store_totals (p, c, n_rows, n_vectors, totals);
}

GGE_INLINE void
multiply_unpacked (const GgeProduct *p, GgeType type)
{
  int64_t group_size = get_packed_block_size (type) / get_format (type).n_groups;
  int64_t n_passes =
      GGE_MAX ((gge_div_ceil (p->n_rows, ROWS) + 1) * GGE_MAX (GGE_PANEL / TILE_WIDTH, 1), 3);
  Lookahead ahead = { p->upcoming, gge_div_ceil (group_size, n_passes), p->b_stride };
  _Alignas(GGE_CACHE_LINE) Slot unpacked[UNPACKED_SIZE / sizeof (Slot)];

  for (int column = 0; column < p->n_columns; column += TILE_WIDTH)
    {
      int row = 0;

      unpack (unpacked, p, type, column, &ahead);
      for (; row + ROWS <= p->n_rows; row += ROWS)
        multiply_rows (p, type, unpacked, row, ROWS, column, &ahead);
      if (ROWS > 2 && row + 2 <= p->n_rows)
        {
          multiply_rows (p, type, unpacked, row, 2, column, &ahead);
          row += 2;
        }
      if (row < p->n_rows)
        multiply_rows (p, type, unpacked, row, 1, column, &ahead);
    }
}

#include "kernels/generic/matmul-fp8.h"

#define DEFINE_KERNEL(TYPE, ...)                                                                   \
  static void multiply_##TYPE (const GgeProduct *p)                                                \
  {                                                                                                \
    if (format_##TYPE.is_float)                                                                    \
      multiply_fp8 (p);                                                                            \
    else if (p->n_rows <= count_stream_rows (GGE_TYPE_##TYPE))                                     \
      multiply_packed (p, GGE_TYPE_##TYPE);                                                        \
    else                                                                                           \
      multiply_unpacked (p, GGE_TYPE_##TYPE);                                                      \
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
        .depth = get_format (type).is_float ? FP8_DEPTH : get_unpacked_depth (get_format (type)),
        .n_rows = get_format (type).is_float ? FP8_ROWS : ROWS,
        .n_panels = get_format (type).is_float ? 1 : TILE_PANELS,
        .n_thin_rows = count_stream_rows (type),
        .n_thin_panels = GGE_MAX_STREAMS,
        .thin_depth = STREAM_DEPTH,
        .product_ns = get_format (type).is_float    ? 3 * product_ns
                      : get_format (type).is_signed ? signed_ns
                                                    : product_ns,
        .weight_ns = get_format (type).is_float ? 4 * weight_ns : weight_ns,
      };
}
