/* Chooses the kernel, the blocking and the tiles of a product of real types. */
#include "ops/matmul/matmul-private.h"

#include <math.h>
#include <stdlib.h>

/* Bytes of A in a slab: half of a small L2 cache. */
#define SLAB_SIZE (256 << 10)
#define MAX_BAND_ROWS 132
/* Up to this many rows, packing a B that changes in each run costs more than it gains. */
#define FEW_ROWS 24
/* Nor does a B of up to this many bytes gain from it. */
#define SMALL_SIZE (64 << 10)
/* A large B that is read in place is swept this many rows at a time, which prefetchers follow. */
#define SWEEP_DEPTH 16
#define SWEEP_COLUMNS 1024
#define STAGE_DEPTH 64
#define STAGE_COLUMNS GGE_MAX_BLOCK_LENGTH
/* A copy of A should serve this many columns, and need be no deeper than this. */
#define COPY_COLUMNS 256
#define COPY_DEPTH 512

/* Up to this many rows, each tile reads its weights from memory once, and that sets the pace. */
#define STREAM_ROWS 16
/* Sets the number of tiles for those; measured on chains of decoder layers. */
#define STREAM_START_NS 6000.0
/* Less than this is not worth a thread of its own. */
#define STREAM_SHARE_NS 2500.0
#define PACK_BYTE_NS 0.05
#define CALL_NS 20.0
#define RESULT_NS 0.1

static bool
is_small (const GgeMatmulShape *shape, GgeType type)
{
  return gge_type_bytes (type, shape->k * llabs (shape->b.depth_stride)) <= SMALL_SIZE;
}

static GgeMatmulRoute
choose_route (const GgeMatmulShape *shape, const GgeStep *b)
{
  GgeType type = b->out.type;
  bool has_columns = shape->b.depth_stride == 1;
  /* Packing would spell out all the copies. */
  bool is_broadcast = shape->b.depth_stride == 0 || (shape->b.line_stride == 0 && shape->n > 1);
  bool has_few_rows = shape->m <= FEW_ROWS;

  if (shape->k == 0 || is_broadcast)
    return GGE_ROUTE_STAGED;

  if (gge_type_is_quantized (type))
    return has_columns && shape->k % gge_types[type].block_length == 0 ? GGE_ROUTE_PACKED
                                                                       : GGE_ROUTE_STAGED;

  if (shape->n < GGE_PANEL)
    return has_columns && shape->k >= GGE_PANEL ? GGE_ROUTE_DOT : GGE_ROUTE_STAGED;
  if (b->constant)
    return GGE_ROUTE_PACKED;
  if (shape->b.line_stride == 1 && (has_few_rows || is_small (shape, type)))
    return GGE_ROUTE_IN_PLACE;
  if (has_few_rows)
    return has_columns ? GGE_ROUTE_DOT : GGE_ROUTE_STAGED;
  return GGE_ROUTE_PACKED;
}

static void
choose_calls (GgeMatmulTiling *t, GgeType b_type)
{
  const GgeMatmulKernels *kernels = &gge_kernels.matmul;

  t->kernel = t->route == GGE_ROUTE_DOT      ? &kernels->dot[b_type]
              : t->route == GGE_ROUTE_STAGED ? &kernels->panel[GGE_TYPE_F32]
                                             : &kernels->panel[b_type];
  t->call_depth = gge_matmul_get_call_depth (t->kernel, b_type, t->shape.k);
  t->call_columns = gge_matmul_get_call_columns (t->kernel, b_type, t->shape.m);
  /* Too few panels for a wide call are better shared among threads. */
  if (t->shape.n < t->call_columns)
    t->call_columns = GGE_PANEL;
  if (t->shape.m <= t->kernel->n_thin_rows)
    {
      /* Panel after panel, packed floats are one stream. */
      bool is_one_stream = gge_cpu_streams.count == 1 && t->route == GGE_ROUTE_PACKED &&
                           !gge_type_is_quantized (b_type);

      t->call_depth = t->kernel->thin_depth;
      t->call_columns = (int64_t) GGE_PANEL * (is_one_stream ? 1 : t->kernel->n_thin_panels);
    }

  if (t->route == GGE_ROUTE_STAGED)
    {
      t->call_depth = STAGE_DEPTH;
      t->call_columns = STAGE_COLUMNS;
    }
  else if (t->route == GGE_ROUTE_IN_PLACE && !is_small (&t->shape, b_type))
    {
      t->call_depth = SWEEP_DEPTH;
      t->call_columns = SWEEP_COLUMNS;
    }
  else if (t->route == GGE_ROUTE_DOT && t->copies_a)
    t->call_depth = COPY_DEPTH;
  t->call_columns = GGE_MIN (t->call_columns, gge_round_up (t->shape.n, GGE_PANEL));
}

/* For one band, @n_columns and all of the depth. */
static double
estimate (const GgeMatmulTiling *t, const GgeStep *step, int64_t n_columns)
{
  const GgeMatmulShape *shape = &t->shape;
  GgeType a_type = gge_step_input (step, shape->a_input)->type;
  GgeType b_type = gge_step_input (step, shape->b_input)->type;
  const GgeTypeInfo *info = &gge_types[b_type];
  double rows = (double) t->band_rows;
  double columns = (double) GGE_MIN (n_columns, shape->n);
  double padded = (double) gge_round_up ((int64_t) columns, GGE_PANEL);
  double weight_ns = rows * t->kernel->product_ns + t->kernel->weight_ns;
  double stream_ns = info->block_size / (info->block_length * GGE_STREAM_BYTES_PER_NS);
  double depth_ns =
      GGE_MAX (weight_ns * (t->route == GGE_ROUTE_DOT ? columns : padded), stream_ns * columns);

  if (t->route == GGE_ROUTE_STAGED)
    depth_ns += CALL_NS +
                columns * gge_matmul_get_load_ns (b_type, shape->n > 1 ? shape->b.line_stride : 0);
  if (t->copies_a)
    depth_ns += rows * gge_matmul_get_load_ns (a_type, shape->a.depth_stride);
  return CALL_NS + depth_ns * (double) shape->k + rows * columns * RESULT_NS;
}

/* The size of the parts if @total is cut into equal ones of about @most at most. */
static int64_t
share_out (int64_t total, int64_t most, int64_t multiple)
{
  return gge_round_up (gge_div_ceil (total, gge_div_ceil (total, most)), multiple);
}

static void
set_band_rows (GgeMatmulTiling *t, int64_t most)
{
  t->band_rows = GGE_MIN (share_out (t->shape.m, most, t->kernel->n_rows), t->shape.m);
  t->bands_per_batch = gge_div_ceil (t->shape.m, t->band_rows);
}

/* Whether the kernel divides the columns into streams itself. */
static bool
streams_columns (const GgeMatmulTiling *t)
{
  return t->quantizes_a && t->shape.m <= t->kernel->n_thin_rows;
}

/* A few rows on packed weights, as in decoding, where the next step waits for the last tile. More
 * tiles shorten that wait, but each starts its streams cold. The sum of both is least where the
 * count goes with the root of the time and of the threads. */
static void
choose_stream_tiles (GgeMatmulTiling *t, double total_ns, int n_threads)
{
  double n_shares = GGE_MAX (GGE_MIN (floor (total_ns / STREAM_SHARE_NS), n_threads), 2);
  double n_tiles =
      GGE_MAX (sqrt (total_ns * n_shares / 2 / STREAM_START_NS), total_ns / (GGE_TILE_NS / 2.0));
  int64_t n_rounds = GGE_MAX (llround (n_tiles / n_shares), 1);

  t->tile_bands = 1;
  t->tile_columns =
      gge_round_up (gge_div_ceil (t->shape.n, (int64_t) n_shares * n_rounds), GGE_PANEL);
  if (!streams_columns (t) || n_rounds > 3)
    t->tile_columns = gge_round_up (t->tile_columns, t->call_columns);
}

static void
choose_tiles (GgeMatmulTiling *t, const GgeStep *step)
{
  const GgeMatmulShape *shape = &t->shape;
  int64_t piece = t->copies_a ? GGE_MAX (t->call_columns, COPY_COLUMNS) : t->call_columns;
  int64_t n_pieces = gge_div_ceil (shape->n, piece);

  /* Even the thinnest slab must be short, also for slow loads and kernels. */
  set_band_rows (t, MAX_BAND_ROWS);
  while (t->band_rows > 2 * (int64_t) t->kernel->n_rows &&
         estimate (t, step, piece) * (double) t->call_depth >
             GGE_TILE_NS * (double) GGE_MAX (shape->k, t->call_depth))
    set_band_rows (t, t->band_rows / 2);

  /* A narrow result has only its rows to divide among threads. */
  while (shape->n_batches * t->bands_per_batch * n_pieces < GGE_MAX (8, 2 * step->n_threads) &&
         t->band_rows > FEW_ROWS && estimate (t, step, piece) > 4 * GGE_MIN_TILE_NS)
    set_band_rows (t, t->band_rows / 2);

  if (shape->m <= STREAM_ROWS && shape->n_batches == 1 && t->route == GGE_ROUTE_PACKED &&
      !t->copies_a && estimate (t, step, shape->n) >= GGE_MIN_TILE_NS)
    choose_stream_tiles (t, estimate (t, step, shape->n), step->n_threads);
  else
    {
      int64_t length = gge_tile_length (shape->n_batches * t->bands_per_batch * n_pieces,
                                        estimate (t, step, piece));

      t->tile_bands = GGE_MAX (length / n_pieces, 1);
      t->tile_columns = share_out (shape->n, GGE_MIN (length, n_pieces) * piece, t->call_columns);
    }
  t->n_column_tiles = gge_div_ceil (shape->n, t->tile_columns);

  if (streams_columns (t))
    t->call_columns = t->tile_columns;
}

static void
choose_slab (GgeMatmulTiling *t, double band_ns)
{
  int64_t value_size = t->quantizes_a ? sizeof (GgeActivations) / GGE_GROUP : sizeof (float);
  int64_t most = SLAB_SIZE / (t->band_rows * value_size);

  /* The abort callback is polled between slabs. */
  if (band_ns > GGE_TILE_NS)
    most = GGE_MIN (most, (int64_t) ((double) t->shape.k * GGE_TILE_NS / band_ns));

  t->slab_depth = GGE_MAX (most / t->call_depth, 1) * t->call_depth;
  t->slab_depth = GGE_MIN (t->slab_depth, t->shape.k);
}

static double
estimate_packing (const GgeMatmulOperand *b, GgeType type)
{
  GgeMatmulOperand distinct = gge_matmul_operand_get_distinct (b);
  int64_t count = gge_matmul_operand_count_batches (&distinct) * b->n_lines * b->depth;

  return (double) gge_type_bytes (type, count) * PACK_BYTE_NS * (b->depth_stride == 1 ? 1 : 2);
}

/* Kernels stream B, so that is where the matrix belongs if the other side is a vector. But rows of
 * F32 by a constant vector go the way of a single row, and so give the same bits. */
static bool
should_swap (const GgeMatmulShape *shape, const GgeStep *step)
{
  bool has_weights = step->inputs[1]->constant && gge_step_input (step, 0)->type == GGE_TYPE_F32 &&
                     shape->a.depth_stride == 1;

  return shape->n == 1 && shape->m > 1 && !has_weights;
}

void
gge_matmul_tiling_init (GgeMatmulTiling *t, const GgeStep *step)
{
  GgeMatmulShape *shape = &t->shape;
  GgeType a_type, b_type;
  double band_ns;

  gge_matmul_shape_init (shape, step);
  if (should_swap (shape, step))
    gge_matmul_shape_swap (shape);
  a_type = gge_step_input (step, shape->a_input)->type;
  b_type = gge_step_input (step, shape->b_input)->type;

  t->route = choose_route (shape, step->inputs[shape->b_input]);
  t->quantizes_a = t->route == GGE_ROUTE_PACKED && gge_matmul_quantizes_a (b_type);
  t->copies_a = !t->quantizes_a && (a_type != GGE_TYPE_F32 || shape->a.depth_stride != 1);
  choose_calls (t, b_type);
  choose_tiles (t, step);

  band_ns = estimate (t, step, t->tile_columns);
  choose_slab (t, band_ns);
  t->cost_ns = band_ns * (double) shape->n_batches * ((double) shape->m / (double) t->band_rows) *
               GGE_MAX ((double) shape->n / (double) t->tile_columns, 1.0);
  if (t->route == GGE_ROUTE_PACKED && !step->inputs[shape->b_input]->constant)
    t->cost_ns += estimate_packing (&shape->b, b_type);
}
