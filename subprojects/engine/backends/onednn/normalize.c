/* Softmax and layer norm along the last axis. A tile is one call for some whole rows. */
#include "ops/normalize.h"
#include "backends/onednn/onednn-private.h"
#include "base/macros.h"
#include "kernels/kernels.h"
#include "ops/elementwise/elementwise.h"
#include "ops/registry.h"

#include <math.h>

/* A call cannot be interrupted. */
#define MAX_ROW_LENGTH (1 << 18)

typedef struct
{
  GgeCut rows;
  GgeDnnlPrimitive *primitives[2]; /* by the edge */
  size_t flags_offset; /* in the scratch, behind what oneDNN uses: a bool for each row */
} Normalize;

static int64_t
get_row_length (const GgeStep *step)
{
  return step->out.shape.dims[step->out.shape.rank - 1];
}

static int64_t
count_rows (const GgeStep *step)
{
  return gge_shape_product (&step->out.shape, 0, step->out.shape.rank - 1);
}

static double
get_row_cost (const GgeStep *step)
{
  return 30 + (double) get_row_length (step) * (step->op == &gge_op_softmax ? 0.78 : 0.36);
}

const char *
gge_dnnl_normalize_decline (const GgeStep *step)
{
  const GgeNormalizeParams *params = step->params;
  const GgeView *x = gge_step_input (step, 0);

  if (x->type != GGE_TYPE_F32)
    return "the operand is not F32";
  if (params->axis != x->shape.rank - 1)
    return "the axis is not the last";
  if (!gge_view_is_dense (x))
    return "the operand is not contiguous";
  return get_row_length (step) > MAX_ROW_LENGTH ? "a row is too long for one tile" : NULL;
}

double
gge_dnnl_normalize_cost (const GgeStep *step)
{
  return (double) count_rows (step) * get_row_cost (step);
}

/* The softmax of a row with NaN, infinity or nothing but minus infinity is NaN throughout, where
 * oneDNN gives numbers. Such rows are found first, since the result may replace the source. */
static void
find_undefined_rows (const float *x, int64_t n_rows, int64_t length, bool *undefined)
{
  for (int64_t row = 0; row < n_rows; row++)
    undefined[row] = !isfinite (gge_kernels.neural.max (x + row * length, length, 1));
}

static void
fill_undefined_rows (float *out, int64_t n_rows, int64_t length, const bool *undefined)
{
  for (int64_t row = 0; row < n_rows; row++)
    if (undefined[row])
      for (int64_t i = 0; i < length; i++)
        out[row * length + i] = NAN;
}

static void
run_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Normalize *self = step->data;
  int64_t length = get_row_length (step);
  int64_t first = tile * self->rows.length * length;
  int64_t n_rows = gge_cut_get_length (&self->rows, tile);
  int64_t n_checked_rows = step->op == &gge_op_softmax ? n_rows : 0;
  bool *undefined = (bool *) worker->scratch + self->flags_offset;
  GgeDnnlArguments arguments = {
    .source = gge_view_at (gge_step_input (step, 0), first),
    .result = gge_view_at (&step->out, first),
    .scratch = worker->scratch,
  };

  find_undefined_rows (arguments.source, n_checked_rows, length, undefined);
  if (!gge_dnnl_run (self->primitives[n_rows < self->rows.length], &arguments, worker))
    return;

  fill_undefined_rows (arguments.result, n_checked_rows, length, undefined);
  gge_epilogue_apply (step, first, n_rows, length, length);
}

static void
destroy (GgeStep *step)
{
  Normalize *self = step->data;

  gge_dnnl_destroy (self->primitives, GGE_N_ELEMENTS (self->primitives));
}

bool
gge_dnnl_normalize_prepare (GgeStep *step, GgeError *error)
{
  const GgeNormalizeParams *params = step->params;
  Normalize *self = gge_step_alloc (step, sizeof *self, error);
  int64_t length = get_row_length (step);
  int64_t n_rows = count_rows (step);
  /* Without the epilogue, whose presence must not change a bit. */
  int64_t tile_rows = gge_tile_length (n_rows, get_row_cost (step));
  GgeDnnlSpec spec = {
    .kind = step->op == &gge_op_softmax ? GGE_DNNL_SOFTMAX : GGE_DNNL_LAYER_NORM,
    .n = length,
    .source_strides = { length, 1 },
    .result_stride = length,
    .epsilon = params->epsilon,
  };

  if (!self)
    return false;

  step->data = self;
  step->destroy = destroy;
  self->rows = (GgeCut){ n_rows, tile_rows, gge_div_ceil (n_rows, tile_rows) };

  for (int edge = 0; edge < gge_cut_count_edges (&self->rows); edge++)
    {
      spec.m = gge_cut_get_edge_length (&self->rows, edge);
      if (!gge_dnnl_create (&spec, &self->primitives[edge], &step->scratch_size, error))
        return false;
    }

  self->flags_offset = step->scratch_size;
  step->scratch_size += (size_t) tile_rows * sizeof (bool);
  gge_step_add_stage (step, run_tile, self->rows.n_parts);
  return true;
}
