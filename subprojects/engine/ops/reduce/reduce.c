/* The shape rule and tiling of reductions.
 *
 * The input's axes fall into the kept and the reduced. Memory is read in runs: along the reduced
 * axes for one result at a time, or, where the kept axes lie closer together, across a strip of
 * results. Many reduced elements are cut into parts, which a second stage merges in order. */
#include "ops/reduce/reduce.h"
#include "base/i18n.h"
#include "base/macros.h"
#include "ops/reduce/reducer.h"
#include "ops/registry.h"

#include <stdlib.h>

/* What a run costs besides its elements, counted in elements. */
#define RUN_OVERHEAD 32
/* The work of one part, likewise. */
#define PART_WORK (1 << 17)

typedef enum
{
  SUM,
  MEAN,
  PROD,
  MAX,
  MIN,
  ARGMAX,
  ARGMIN,
} Variant;

typedef struct
{
  GgeReducer reducer;
  GgeView kept; /* both with neighbouring axes joined, and at least one axis */
  GgeView reduced;
  int64_t n_reduced;
  bool across;
  int64_t strip_width; /* results; 1 unless @across */
  int64_t row_strips;  /* along the last kept axis */
  int64_t n_strips;
  int64_t part_length;
  int64_t n_parts;
  int64_t tile_length; /* in parts of strips */
  int64_t merge_tile_length;
} Reduce;

typedef struct
{
  int64_t first; /* result */
  int64_t n;
} Strip;

static bool
picks_element (const GgeOp *op)
{
  return op->variant >= MAX;
}

static GgeType
get_result_type (const GgeOp *op, GgeType type)
{
  if (op->variant == ARGMAX || op->variant == ARGMIN)
    return GGE_TYPE_I64;
  if (gge_type_is_real (type))
    return gge_type_combine (type, type);
  if (op->variant == MEAN)
    return GGE_TYPE_F32;
  return picks_element (op) || type == GGE_TYPE_U64 ? type : GGE_TYPE_I64;
}

static bool
is_reduced (const GgeReduceParams *params, int axis)
{
  for (int i = 0; i < params->n_axes; i++)
    if (params->axes[i] == axis)
      return true;
  return params->n_axes == 0;
}

static bool
reduce_infer (GgeNode *node, GgeError *error)
{
  GgeReduceParams *params = node->params;
  const GgeShape *shape = &node->inputs[0]->shape;

  if (params->n_axes < 0 || params->n_axes > GGE_MAX_RANK)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT, _ ("more axes than a tensor can have"));
  for (int i = 0; i < params->n_axes; i++)
    {
      if (!gge_node_resolve_axis (node, shape->rank, &params->axes[i], error))
        return false;
      for (int j = 0; j < i; j++)
        if (params->axes[j] == params->axes[i])
          return gge_node_fail (node, error, GGE_ERROR_ARGUMENT, _ ("axis %d is given twice"),
                                params->axes[i]);
    }

  node->type = get_result_type (node->op, node->inputs[0]->type);
  node->shape.rank = 0;
  for (int axis = 0; axis < shape->rank; axis++)
    if (!is_reduced (params, axis))
      node->shape.dims[node->shape.rank++] = shape->dims[axis];
    else if (shape->dims[axis] == 0 && picks_element (node->op))
      return gge_node_fail (node, error, GGE_ERROR_SHAPE, _ ("axis %d is empty"), axis);
    else if (params->keep_dims)
      node->shape.dims[node->shape.rank++] = 1;
  return true;
}

static int64_t
last_dim (const GgeView *view)
{
  return view->shape.dims[view->shape.rank - 1];
}

static int64_t
last_stride (const GgeView *view)
{
  return view->strides[view->shape.rank - 1];
}

static Strip
get_strip (const Reduce *self, int64_t index)
{
  int64_t width = last_dim (&self->kept);
  int64_t column;

  if (!self->across)
    return (Strip){ index, 1 };
  column = index % self->row_strips * self->strip_width;
  return (Strip){ index / self->row_strips * width + column,
                  GGE_MIN (self->strip_width, width - column) };
}

/* The @index-th totals in @memory, each of which has room for a strip. */
static GgeTotals
get_totals (const Reduce *self, void *memory, int64_t index)
{
  GgeTotal *totals = (GgeTotal *) memory + 2 * index * self->strip_width;

  return (GgeTotals){ totals, &totals[self->strip_width].integer };
}

static void
fold_part (const GgeStep *step, Strip strip, int64_t part, GgeTotals totals)
{
  const Reduce *self = step->data;
  const GgeView *reduced = &self->reduced;
  int64_t base = gge_view_offset (&self->kept, self->kept.shape.rank, strip.first);
  int64_t index = part * self->part_length;
  int64_t end = GGE_MIN (index + self->part_length, self->n_reduced);
  GgeReducerRun run = { .view = gge_step_input (step, 0) };

  gge_reducer_start (&self->reducer, totals, strip.n);
  while (index < end)
    {
      run.offset = base + gge_view_offset (reduced, reduced->shape.rank, index);
      if (self->across)
        {
          run.stride = last_stride (&self->kept);
          run.n = strip.n;
          gge_reducer_across (&self->reducer, totals, &run, index++);
        }
      else
        {
          int64_t left_in_row = last_dim (reduced) - index % last_dim (reduced);

          run.stride = last_stride (reduced);
          run.n = GGE_MIN (GGE_MIN (left_in_row, end - index), GGE_REDUCER_SPAN);
          gge_reducer_along (&self->reducer, totals, &run, index);
          index += run.n;
        }
    }
}

static void
fold_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Reduce *self = step->data;
  int64_t first = tile * self->tile_length;

  for (int64_t i = first; i < GGE_MIN (first + self->tile_length, self->n_strips * self->n_parts);
       i++)
    if (self->n_parts > 1)
      fold_part (step, get_strip (self, i / self->n_parts), i % self->n_parts,
                 get_totals (self, step->shared, i));
    else
      {
        GgeTotals totals = get_totals (self, worker->scratch, 0);
        Strip strip = get_strip (self, i);

        fold_part (step, strip, 0, totals);
        gge_reducer_finish (&self->reducer, totals, strip.n, &step->out, strip.first);
      }
}

static void
merge_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Reduce *self = step->data;
  int64_t first = tile * self->merge_tile_length;

  for (int64_t i = first; i < GGE_MIN (first + self->merge_tile_length, self->n_strips); i++)
    {
      GgeTotals totals = get_totals (self, step->shared, i * self->n_parts);
      Strip strip = get_strip (self, i);

      for (int64_t part = 1; part < self->n_parts; part++)
        {
          if (part % 128 == 0 && gge_worker_should_stop (worker))
            return;
          gge_reducer_merge (&self->reducer, totals,
                             get_totals (self, step->shared, i * self->n_parts + part), strip.n);
        }
      gge_reducer_finish (&self->reducer, totals, strip.n, &step->out, strip.first);
    }
}

/* Appends an axis to @view, joined with its last where memory allows. */
static void
append_axis (GgeView *view, int64_t dim, int64_t stride)
{
  int last = view->shape.rank - 1;

  if (dim == 1)
    return;
  if (view->shape.dims[last] == 1 || view->strides[last] == dim * stride)
    view->shape.dims[last] *= dim;
  else
    view->shape.dims[last = view->shape.rank++] = dim;
  view->strides[last] = stride;
}

static GgeReducer
choose_fold (Variant variant, GgeType type, int64_t n_reduced)
{
  bool real = gge_type_is_real (type);
  GgeReducer reducer = {
    .kind = real ? GGE_REDUCER_FLOAT_MAX : GGE_REDUCER_INTEGER_MAX,
    .reversed = variant == MIN || variant == ARGMIN,
    .wants_index = variant == ARGMAX || variant == ARGMIN,
    .divisor = variant == MEAN ? (double) n_reduced : 1,
  };

  if (variant == SUM)
    reducer.kind = real ? GGE_REDUCER_FLOAT_SUM : GGE_REDUCER_INTEGER_SUM;
  else if (variant == MEAN)
    reducer.kind = real ? GGE_REDUCER_FLOAT_SUM : GGE_REDUCER_INTEGER_MEAN;
  else if (variant == PROD)
    reducer.kind = real ? GGE_REDUCER_FLOAT_PRODUCT : GGE_REDUCER_INTEGER_PRODUCT;
  return reducer;
}

/* Short runs are avoided if the other direction has longer ones. */
static bool
prefers_across (const GgeView *kept, const GgeView *reduced)
{
  if (last_dim (kept) < GGE_REDUCER_SHORT_RUN || last_dim (reduced) < GGE_REDUCER_SHORT_RUN)
    return last_dim (kept) > last_dim (reduced);
  return llabs (last_stride (kept)) < llabs (last_stride (reduced));
}

/* Sets the parts, and returns the nanoseconds that one takes. */
static double
choose_parts (Reduce *self)
{
  const GgeView *runs = self->across ? &self->kept : &self->reduced;
  int64_t run_length = GGE_CLAMP (last_dim (runs), 1, GGE_REDUCER_SPAN);
  bool is_simd = self->reducer.kind == GGE_REDUCER_FLOAT_SUM ||
                 (self->reducer.kind == GGE_REDUCER_FLOAT_MAX && !self->across);
  double element_ns = llabs (last_stride (runs)) > 4 ? 6 : is_simd ? 0.3 : 2;
  int64_t n_runs =
      PART_WORK / (llabs (last_stride (runs)) > 4 ? 4 : 1) / (run_length + RUN_OVERHEAD);
  double run_ns = element_ns * (double) run_length + RUN_OVERHEAD;

  self->part_length = self->across ? n_runs : n_runs * run_length;
  self->n_parts = GGE_MAX (gge_div_ceil (self->n_reduced, self->part_length), 1);
  if (self->n_parts == 1)
    n_runs = self->across ? self->n_reduced : gge_div_ceil (self->n_reduced, run_length);
  return run_ns * (double) (n_runs + 1);
}

static bool
reduce_prepare (GgeStep *step, GgeError *error)
{
  const GgeView *x = gge_step_input (step, 0);
  Reduce *self = gge_step_alloc (step, sizeof (Reduce), error);
  size_t strip_size;
  double part_ns;

  if (self == NULL)
    return false;

  self->kept.shape = self->reduced.shape = (GgeShape){ 1, { 1 } };
  for (int axis = 0; axis < x->shape.rank; axis++)
    append_axis (is_reduced (step->params, axis) ? &self->reduced : &self->kept,
                 x->shape.dims[axis], x->strides[axis]);
  self->n_reduced = gge_shape_count (&self->reduced.shape);
  self->reducer = choose_fold ((Variant) step->op->variant, x->type, self->n_reduced);
  self->across = prefers_across (&self->kept, &self->reduced);
  self->strip_width = self->across ? GGE_MIN (last_dim (&self->kept), GGE_REDUCER_SPAN) : 1;
  self->row_strips = gge_div_ceil (last_dim (&self->kept), self->strip_width);
  self->n_strips = gge_shape_count (&self->kept.shape) / last_dim (&self->kept) * self->row_strips;
  part_ns = choose_parts (self);
  self->tile_length = gge_tile_length (self->n_strips * self->n_parts, part_ns);

  strip_size = (size_t) self->strip_width * 2 * sizeof (GgeTotal);
  step->data = self;
  step->scratch_size = strip_size;
  gge_step_add_stage (step, fold_tile,
                      gge_div_ceil (self->n_strips * self->n_parts, self->tile_length));
  if (self->n_parts > 1)
    {
      step->shared_size = (size_t) (self->n_strips * self->n_parts) * strip_size;
      self->merge_tile_length =
          gge_tile_length (self->n_strips, (double) (self->n_parts * (2 * self->strip_width + 5)));
      gge_step_add_stage (step, merge_tile, gge_div_ceil (self->n_strips, self->merge_tile_length));
    }
  return true;
}

#define REDUCE_OP(op_name, op_variant)                                                             \
  {                                                                                                \
    .name = (op_name), .params_size = sizeof (GgeReduceParams), .flags = GGE_OP_F32_RESULT,        \
    .variant = (op_variant), .infer = reduce_infer, .prepare = reduce_prepare,                     \
  }

const GgeOp gge_op_sum = REDUCE_OP ("sum", SUM);
const GgeOp gge_op_mean = REDUCE_OP ("mean", MEAN);
const GgeOp gge_op_prod = REDUCE_OP ("prod", PROD);
const GgeOp gge_op_max = REDUCE_OP ("max", MAX);
const GgeOp gge_op_min = REDUCE_OP ("min", MIN);
const GgeOp gge_op_argmax = REDUCE_OP ("argmax", ARGMAX);
const GgeOp gge_op_argmin = REDUCE_OP ("argmin", ARGMIN);
