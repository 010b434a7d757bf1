#include "backends/blocking.h"

#include "base/i18n.h"
#include "base/macros.h"
#include "ops/elementwise/elementwise.h"
#include "ops/support/access.h"

#include <limits.h>
#include <stdlib.h>

/* A library rearranges both panels in each call, so smaller blocks waste more of its time. */
#define MAX_ROWS 512
#define MAX_COLUMNS 256
#define MAX_DEPTH 4096
/* A library may pass its sums of bytes through F32, which holds those of this many exactly. */
#define MAX_BYTE_DEPTH 512
#define MAX_A_PANEL (MAX_ROWS * 384L)
#define MAX_B_PANEL (MAX_PACKED_COLUMNS * 384L)
/* Panels that are read where they lie do better if their width is no power of two. */
#define MAX_PACKED_COLUMNS 192
/* Most quantized blocks have this length. */
#define SLAB_MULTIPLE 32

/* With so few rows, a call takes as long as it takes to read B, and that may be larger. */
#define FEW_ROWS 16
#define MAX_STREAMED_COLUMNS 1024
#define MAX_STREAMED_PANEL (1L << 19)

/* A result of fewer blocks is cut further, down to so many products in a block. */
#define WANTED_BLOCKS 4
#define MIN_BLOCK_PRODUCTS 1e6

#define FLOATS_PER_LINE ((int64_t) (GGE_CACHE_LINE / sizeof (float)))

static bool
is_aligned (const GgeStep *input, GgeType type)
{
  return input->out.type == type &&
         (!input->constant || (uintptr_t) input->constant->data % gge_types[type].alignment == 0);
}

bool
gge_step_is_aligned_f32 (const GgeStep *input)
{
  return is_aligned (input, GGE_TYPE_F32);
}

GgePanelLayout
gge_panel_layout_choose (const GgeStep *input,
                         const GgeMatmulOperand *operand,
                         GgeType type,
                         int64_t n_lines,
                         int64_t depth)
{
  bool one_line = operand->n_lines == 1;
  bool along_depth = one_line || (operand->depth > 1 &&
                                  llabs (operand->depth_stride) <= llabs (operand->line_stride));
  int64_t inner_stride = along_depth ? operand->depth_stride : operand->line_stride;
  int64_t outer_stride = along_depth ? operand->line_stride : operand->depth_stride;
  int64_t length = along_depth ? depth : n_lines;

  if (one_line || operand->depth == 1)
    outer_stride = length;

  /* BLAS counts in ints. */
  if (is_aligned (input, type) && inner_stride == 1 && outer_stride >= length &&
      outer_stride <= INT_MAX)
    return (GgePanelLayout){ true, along_depth, outer_stride, type };
  return (GgePanelLayout){ false, along_depth, length, type };
}

size_t
gge_panel_get_scratch_size (const GgePanelLayout *layout, int64_t n_lines, int64_t depth)
{
  return layout->in_place ? 0
                          : (size_t) gge_round_up (gge_type_bytes (layout->type, n_lines * depth),
                                                   GGE_CACHE_LINE);
}

const void *
gge_panel_read (const GgePanel *panel,
                const GgePanelLayout *layout,
                const GgeView *view,
                const GgeMatmulOperand *operand,
                void *scratch)
{
  int64_t offset = gge_matmul_operand_get_offset (operand, panel->batch) +
                   panel->first_line * operand->line_stride +
                   panel->first_depth * operand->depth_stride;
  bool along_depth = layout->along_depth;
  GgeRun to = { scratch, layout->type, 0, 1 };
  GgeRun from = { view->data, view->type, offset,
                  along_depth ? operand->depth_stride : operand->line_stride };

  if (layout->in_place)
    return gge_view_at (view, offset);

  for (int64_t i = 0; i < (along_depth ? panel->n_lines : panel->depth); i++)
    {
      gge_convert (&to, &from, along_depth ? panel->depth : panel->n_lines);
      to.offset += layout->stride;
      from.offset += along_depth ? operand->line_stride : operand->depth_stride;
    }
  return scratch;
}

const char *
gge_blocking_decline (const GgeStep *step)
{
  const GgeShape *a = &gge_step_input (step, 0)->shape;

  if (step->out.type != GGE_TYPE_F32)
    return "the operands are not floats";
  return a->dims[a->rank - 1] == 0 ? "the inner dimension is 0" : NULL;
}

/* Into about equal parts, whose length is a multiple of @multiple. */
static GgeCut
cut (int64_t total, int64_t n_parts, int64_t multiple)
{
  int64_t length = GGE_MIN (gge_round_up (gge_div_ceil (total, n_parts), multiple), total);

  return (GgeCut){ total, length, gge_div_ceil (total, length) };
}

/* An odd number of long parts would leave one of two threads idle at the end. */
static GgeCut
cut_evenly (int64_t total, int64_t most)
{
  return cut (total, total > most ? gge_round_up (gge_div_ceil (total, most), 2) : 1,
              FLOATS_PER_LINE);
}

static int64_t
count_blocks (const GgeBlocking *self)
{
  return self->shape.n_batches * self->rows.n_parts * self->columns.n_parts;
}

static double
count_products (const GgeBlocking *self)
{
  return (double) GGE_MAX (self->rows.length, FEW_ROWS) *
         (double) GGE_MAX (self->columns.length, FEW_ROWS) * (double) self->shape.k;
}

static void
cut_further (GgeBlocking *self)
{
  while (count_blocks (self) < WANTED_BLOCKS && count_products (self) > 2 * MIN_BLOCK_PRODUCTS)
    {
      GgeCut *longer = self->b_is_packed || self->rows.length >= self->columns.length
                           ? &self->rows
                           : &self->columns;

      if (longer->length < 4 * FLOATS_PER_LINE)
        return;
      *longer = cut (longer->total, 2 * longer->n_parts, FLOATS_PER_LINE);
    }
}

static void
choose_layouts (GgeBlocking *self, const GgeStep *step, GgeType type)
{
  GgeType a_type = type == GGE_TYPE_I8 ? gge_step_input (step, 0)->type : type;

  self->a = gge_panel_layout_choose (step->inputs[0], &self->shape.a, a_type, self->rows.length,
                                     self->slabs.length);
  self->b = gge_panel_layout_choose (step->inputs[1], &self->shape.b, type, self->columns.length,
                                     self->slabs.length);
}

/* Steps through the depth that are far apart crowd into a few cache sets, which hurts if each of
 * @n_readers lines of the other side takes them again. */
static void
gather (GgePanelLayout *layout, int64_t n_lines, int64_t n_readers)
{
  if (!layout->along_depth && layout->stride > MAX_STREAMED_COLUMNS && n_readers > FEW_ROWS)
    *layout = (GgePanelLayout){ false, false, n_lines, layout->type };
}

static void
cut_depth (GgeBlocking *self, int64_t panel_length, GgeType type)
{
  int64_t most = GGE_MIN (panel_length / self->columns.length,
                          type == GGE_TYPE_I8 ? MAX_BYTE_DEPTH : MAX_DEPTH);
  int64_t n_slabs = gge_div_ceil (self->shape.k, most / SLAB_MULTIPLE * SLAB_MULTIPLE);

  self->slabs = cut (self->shape.k, n_slabs, SLAB_MULTIPLE);
}

void
gge_blocking_init (GgeBlocking *self, const GgeStep *step, GgeBlockingStyle style, GgeType type)
{
  const GgeMatmulShape *shape = &self->shape;
  int64_t most_columns = style == GGE_BLOCKING_PACKS ? MAX_PACKED_COLUMNS : MAX_COLUMNS;
  GgePanelLayout whole_b;
  bool streams_b;

  gge_matmul_shape_init (&self->shape, step);
  whole_b = gge_panel_layout_choose (step->inputs[1], &shape->b, type, shape->n, shape->k);

  /* Packing a broadcast matrix would spell out all its copies. */
  self->b_is_packed = style == GGE_BLOCKING_PACKS && step->inputs[1]->constant &&
                      shape->b.depth_stride != 0 && (shape->b.line_stride != 0 || shape->n == 1);
  streams_b = shape->m <= FEW_ROWS && whole_b.in_place && !self->b_is_packed;

  self->columns = cut_evenly (shape->n, streams_b && !whole_b.along_depth ? MAX_STREAMED_COLUMNS
                                                                          : most_columns);
  cut_depth (self, streams_b ? MAX_STREAMED_PANEL : MAX_B_PANEL, type);
  self->rows = cut_evenly (shape->m, GGE_MIN (MAX_ROWS, MAX_A_PANEL / self->slabs.length));
  cut_further (self);
  choose_layouts (self, step, type);
  if (style == GGE_BLOCKING_PACKS)
    {
      gather (&self->a, self->rows.length, self->columns.length);
      gather (&self->b, self->columns.length, self->rows.length);
    }
}

/* For each element of a panel. */
static double
get_conversion_cost (const GgePanelLayout *layout,
                     const GgeView *view,
                     const GgeMatmulOperand *operand)
{
  if (layout->in_place)
    return 0;
  return GGE_CONVERT_CALL_NS / (double) layout->stride +
         gge_convert_get_cost (layout->type, view->type,
                               layout->along_depth ? operand->depth_stride : operand->line_stride);
}

double
gge_blocking_get_cost (const GgeBlocking *self, const GgeStep *step, const GgeBlockSpeed *speed)
{
  const GgeMatmulShape *shape = &self->shape;
  double depth = (double) shape->n_batches * (double) shape->k;
  double n_a = depth * (double) shape->m * (double) self->columns.n_parts;
  double n_b = depth * (double) shape->n * (double) self->rows.n_parts;
  double n_products = depth * (double) shape->m * (double) shape->n;
  double cost = (double) count_blocks (self) * (double) self->slabs.n_parts * speed->call +
                n_a * get_conversion_cost (&self->a, gge_step_input (step, 0), &shape->a);

  if (!self->b_is_packed)
    cost += n_b * get_conversion_cost (&self->b, gge_step_input (step, 1), &shape->b);
  if (shape->m == 1 || shape->n == 1)
    return cost + n_products * speed->streamed;

  /* Each slab reads and writes the result. */
  cost += (double) gge_shape_count (&step->out.shape) * (double) self->slabs.n_parts * 0.1;
  return cost + n_products * speed->product + n_a * speed->a + n_b * speed->b;
}

static size_t
get_a_scratch_size (const GgeBlocking *self)
{
  return gge_panel_get_scratch_size (&self->a, self->rows.length, self->slabs.length);
}

static size_t
get_b_scratch_size (const GgeBlocking *self)
{
  return self->b_is_packed
             ? 0
             : gge_panel_get_scratch_size (&self->b, self->columns.length, self->slabs.length);
}

static bool
multiply (const GgeStep *step, const GgeBlockCall *call, GgeWorker *worker)
{
  const GgeBlocking *self = step->data;
  const char *problem = GGE_EXITING_MESSAGE;

  if (gge_loader_enter (self->loader))
    {
      problem = self->multiply (step, call);
      gge_loader_leave (self->loader);
    }
  if (problem)
    gge_worker_fail (worker, GGE_ERROR_BACKEND, _ ("matmul: %s"), problem);
  return !problem;
}

static bool
run_block (const GgeStep *step, int64_t block, GgeWorker *worker)
{
  const GgeBlocking *self = step->data;
  const GgeMatmulShape *shape = &self->shape;
  int64_t column = block % self->columns.n_parts;
  int64_t row = block / self->columns.n_parts % self->rows.n_parts;
  int64_t batch = block / self->columns.n_parts / self->rows.n_parts;
  GgePanel a = { batch, row * self->rows.length, gge_cut_get_length (&self->rows, row), 0, 0 };
  GgePanel b = { batch, column * self->columns.length, gge_cut_get_length (&self->columns, column),
                 0, 0 };
  int64_t first = (batch * shape->m + a.first_line) * shape->n + b.first_line;
  char *b_scratch = (char *) worker->scratch + get_a_scratch_size (self);
  GgeBlockCall call = {
    .batch = batch,
    .first_row = a.first_line,
    .first_column = b.first_line,
    .n_rows = a.n_lines,
    .n_columns = b.n_lines,
    .c = (float *) step->out.data + first,
    .scratch = b_scratch + get_b_scratch_size (self),
  };

  for (int64_t slab = 0; slab < self->slabs.n_parts; slab++)
    {
      if (slab > 0 && gge_worker_should_stop (worker))
        return false;

      call.first_depth = a.first_depth = b.first_depth = slab * self->slabs.length;
      call.depth = a.depth = b.depth = gge_cut_get_length (&self->slabs, slab);
      call.a = gge_panel_read (&a, &self->a, gge_step_input (step, 0), &shape->a, worker->scratch);
      if (!self->b_is_packed)
        call.b = gge_panel_read (&b, &self->b, gge_step_input (step, 1), &shape->b, b_scratch);
      if (!multiply (step, &call, worker))
        return false;
    }

  for (int64_t i = 0; step->epilogue && i < a.n_lines; i += MAX_ROWS / 8)
    {
      if (gge_worker_should_stop (worker))
        return false;
      gge_epilogue_apply (step, first + i * shape->n, GGE_MIN (MAX_ROWS / 8, a.n_lines - i),
                          shape->n, b.n_lines);
    }
  return true;
}

static void
run_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const GgeBlocking *self = step->data;
  int64_t end = GGE_MIN ((tile + 1) * self->tile_blocks, count_blocks (self));

  for (int64_t block = tile * self->tile_blocks; block < end; block++)
    if (!run_block (step, block, worker))
      return;
}

void
gge_blocking_add_stage (GgeBlocking *self,
                        GgeStep *step,
                        GgeLoader *loader,
                        GgeBlockFunc multiply_block,
                        size_t scratch_size)
{
  /* Only to group small blocks, so one rough speed serves every library. */
  static const GgeBlockSpeed speed = { 1000, 0.025, 0.3, 0.3, 0.25 };
  double block_ns =
      gge_blocking_get_cost (self, step, &speed) / (double) count_blocks (self) +
      gge_epilogue_get_cost (step) * (double) (self->rows.length * self->columns.length);

  self->loader = loader;
  self->multiply = multiply_block;
  self->tile_blocks = gge_tile_length (count_blocks (self), block_ns);

  step->data = self;
  step->scratch_size = get_a_scratch_size (self) + get_b_scratch_size (self) + scratch_size;
  gge_step_add_stage (step, run_tile, gge_div_ceil (count_blocks (self), self->tile_blocks));
}
