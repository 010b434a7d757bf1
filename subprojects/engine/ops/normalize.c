/* Softmax, log-softmax, layer norm and RMS norm.
 *
 * A row is measured in spans whose statistics are merged in order. A row of one part is measured
 * and written while it is in the cache. A longer one takes three stages: measure each part, merge
 * the parts of each row, write each part. */
#include "ops/normalize.h"
#include "base/i18n.h"
#include "base/macros.h"
#include "kernels/kernels.h"
#include "ops/registry.h"
#include "ops/support/access.h"

#include <float.h>
#include <math.h>

#define SPAN 2048
#define PART (8L * SPAN)

typedef enum
{
  SOFTMAX,
  LOG_SOFTMAX,
  LAYER_NORM,
  RMS_NORM,
} Variant;

typedef struct
{
  double center; /* the maximum, the mean, or 0 for the RMS norm */
  double total;  /* of exp (x - center), or of (x - center)² */
} Statistics;

typedef struct
{
  GgeView rows; /* the input without its axis */
  int64_t length;
  int64_t stride;
  int64_t out_stride;
  int64_t n_rows;
  int64_t n_parts; /* of each row */
  int64_t tile_length;
  int64_t merge_tile_length;
} Normalize;

/* Up to PART elements of a row, as dense F32. */
typedef struct
{
  const float *in;
  float *out; /* may be @in */
  int64_t n;
  int64_t out_offset;
} Part;

static const GgeNeuralKernels *const kernels = &gge_kernels.neural;

static bool
is_norm (const GgeOp *op)
{
  return op->variant == LAYER_NORM || op->variant == RMS_NORM;
}

static bool
normalize_infer (GgeNode *node, GgeError *error)
{
  GgeNormalizeParams *params = node->params;
  const GgeNode *x = node->inputs[0];

  if (!gge_type_is_real (x->type))
    return gge_node_fail (node, error, GGE_ERROR_TYPE, _ ("the operand must have a float type"));
  if (!(params->epsilon >= 0 && params->epsilon <= FLT_MAX))
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT,
                          _ ("epsilon must be a finite F32 and not negative"));
  if (is_norm (node->op))
    params->axis = -1;

  node->type = gge_type_combine (x->type, x->type);
  node->shape = x->shape;
  return gge_node_resolve_axis (node, x->shape.rank, &params->axis, error);
}

static Part
open_part (const GgeStep *step, int64_t row, int64_t first, GgeWorker *worker)
{
  const Normalize *self = step->data;
  const GgeView *x = gge_step_input (step, 0);
  int64_t offset = gge_view_offset (&self->rows, self->rows.shape.rank, row) + first * self->stride;
  Part part = { .in = worker->scratch, .n = GGE_MIN (PART, self->length - first) };

  if (x->type == GGE_TYPE_F32 && self->stride == 1)
    part.in = (const float *) x->data + offset;
  else
    gge_load_f32 (x, offset, self->stride, part.n, worker->scratch);

  if (self->out_stride == 1)
    {
      part.out_offset = row * self->length + first;
      part.out = (float *) step->out.data + part.out_offset;
    }
  else
    {
      part.out_offset = (row / self->out_stride * self->length + first) * self->out_stride +
                        row % self->out_stride;
      part.out = worker->scratch;
    }
  return part;
}

static void
close_part (const GgeStep *step, const Part *part)
{
  const Normalize *self = step->data;

  if (self->out_stride != 1)
    gge_store_f32 (&step->out, part->out_offset, self->out_stride, part->n, part->out);
}

/* Adds @b, of @n_b elements, to @a, of @n_a. */
static void
merge (const GgeOp *op, Statistics *a, int64_t n_a, Statistics b, int64_t n_b)
{
  double distance = b.center - a->center;

  if (n_a == 0)
    *a = b;
  else if (is_norm (op))
    {
      double share = (double) n_b / (double) (n_a + n_b);

      a->center += distance * share;
      a->total += b.total + distance * distance * share * (double) n_a;
    }
  else if (distance > 0)
    *a = (Statistics){ b.center, b.total + a->total * exp (-distance) };
  else
    a->total += b.total * exp (distance);
}

static Statistics
measure_moments (const GgeOp *op, const Part *part)
{
  Statistics all = { 0, 0 };

  for (int64_t i = 0; i < part->n; i += SPAN)
    {
      int64_t n = GGE_MIN (SPAN, part->n - i);
      float mean = op->variant == LAYER_NORM ? kernels->sum (part->in + i, n) / (float) n : 0;

      merge (op, &all, i, (Statistics){ mean, kernels->sum_squares (part->in + i, n, mean) }, n);
    }
  return all;
}

/* Leaves exp (x - center) in @powers, unless that is NULL. */
static Statistics
measure_powers (const Part *part, float *powers)
{
  float max = kernels->max (part->in, part->n, 1);
  /* A finite center lets a part that is all -inf count as nothing. */
  Statistics all = { max == -INFINITY ? -FLT_MAX : max, 0 };
  float dropped[SPAN];

  for (int64_t i = 0; i < part->n; i += SPAN)
    all.total += kernels->exp_sum (powers != NULL ? powers + i : dropped, part->in + i,
                                   GGE_MIN (SPAN, part->n - i), (float) all.center);
  return all;
}

static Statistics
measure (const GgeOp *op, const Part *part)
{
  return is_norm (op) ? measure_moments (op, part) : measure_powers (part, NULL);
}

static void
write_part (const GgeStep *step, const Part *part, Statistics row)
{
  const GgeNormalizeParams *params = step->params;
  const Normalize *self = step->data;
  float center = (float) row.center;

  switch ((Variant) step->op->variant)
    {
    case SOFTMAX:
      kernels->exp_sum (part->out, part->in, part->n, center);
      kernels->shift_scale (part->out, part->out, part->n, 0, (float) (1 / row.total));
      break;
    case LOG_SOFTMAX:
      /* In two steps, as the logarithm would drown in a large maximum. */
      kernels->shift_scale (part->out, part->in, part->n, center, 1);
      kernels->shift_scale (part->out, part->out, part->n, (float) log (row.total), 1);
      break;
    case LAYER_NORM:
    case RMS_NORM:
      kernels->shift_scale (
          part->out, part->in, part->n, center,
          (float) (1 / sqrt (row.total / (double) self->length + params->epsilon)));
      break;
    }
  close_part (step, part);
}

static void
rows_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Normalize *self = step->data;
  int64_t first = tile * self->tile_length;
  int64_t end = GGE_MIN (first + self->tile_length, self->n_rows);
  int64_t unfinished = first;

  for (int64_t row = first; row < end; row++)
    {
      Part part = open_part (step, row, 0, worker);

      if (step->op->variant == SOFTMAX)
        {
          double total = measure_powers (&part, part.out).total;

          kernels->shift_scale (part.out, part.out, part.n, 0, (float) (1 / total));
          close_part (step, &part);
        }
      else
        write_part (step, &part, measure (step->op, &part));

      /* The epilogue takes as many rows at once as are still in the first-level cache. */
      if (row + 1 == end || (row + 1 - unfinished) * part.n >= SPAN)
        {
          gge_epilogue_apply (step, unfinished * part.n, row + 1 - unfinished, part.n, part.n);
          unfinished = row + 1;
        }
    }
}

static void
measure_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Normalize *self = step->data;
  Statistics *parts = step->shared;
  Part part = open_part (step, tile / self->n_parts, tile % self->n_parts * PART, worker);

  parts[tile] = measure (step->op, &part);
}

/* Leaves the statistics of each row in place of those of its first part. */
static void
merge_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Normalize *self = step->data;
  int64_t first = tile * self->merge_tile_length;

  for (int64_t row = first; row < GGE_MIN (first + self->merge_tile_length, self->n_rows); row++)
    {
      Statistics *parts = (Statistics *) step->shared + row * self->n_parts;

      for (int64_t i = 1; i < self->n_parts; i++)
        {
          if (i % SPAN == 0 && gge_worker_should_stop (worker))
            return;
          merge (step->op, parts, i * PART, parts[i], GGE_MIN (PART, self->length - i * PART));
        }
    }
}

static void
write_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Normalize *self = step->data;
  const Statistics *parts = step->shared;
  int64_t row = tile / self->n_parts;
  Part part = open_part (step, row, tile % self->n_parts * PART, worker);

  write_part (step, &part, parts[row * self->n_parts]);
  gge_epilogue_apply (step, part.out_offset, 1, part.n, part.n);
}

static double
normalize_cost (const GgeStep *step)
{
  const GgeNormalizeParams *params = step->params;
  const GgeView *x = gge_step_input (step, 0);
  double count = (double) gge_shape_count (&x->shape);
  double element_ns = is_norm (step->op) ? 0.3 : 0.7;

  if (x->strides[params->axis] != 1)
    element_ns += 4;
  if (gge_shape_product (&x->shape, params->axis + 1, x->shape.rank) != 1)
    element_ns += 4;
  return count * (element_ns + 30 / (double) GGE_MAX (x->shape.dims[params->axis], 1));
}

static bool
normalize_prepare (GgeStep *step, GgeError *error)
{
  const GgeNormalizeParams *params = step->params;
  const GgeView *x = gge_step_input (step, 0);
  Normalize *self = gge_step_alloc (step, sizeof (Normalize), error);

  if (self == NULL)
    return false;

  self->rows = *x;
  self->rows.shape.rank--;
  for (int i = params->axis; i < self->rows.shape.rank; i++)
    {
      self->rows.shape.dims[i] = x->shape.dims[i + 1];
      self->rows.strides[i] = x->strides[i + 1];
    }
  self->length = x->shape.dims[params->axis];
  self->stride = x->strides[params->axis];
  self->out_stride = gge_shape_product (&x->shape, params->axis + 1, x->shape.rank);
  self->n_rows = gge_shape_count (&self->rows.shape);
  self->n_parts = gge_div_ceil (self->length, PART);

  step->data = self;
  step->scratch_size = (size_t) GGE_MIN (self->length, PART) * sizeof (float);
  if (self->n_parts == 1)
    {
      double row_ns = normalize_cost (step) / (double) self->n_rows +
                      gge_epilogue_get_cost (step) * (double) self->length;

      self->tile_length = gge_tile_length (self->n_rows, row_ns);
      gge_step_add_stage (step, rows_tile, gge_div_ceil (self->n_rows, self->tile_length));
      return true;
    }

  self->merge_tile_length = gge_tile_length (self->n_rows, 15 * (double) self->n_parts);
  step->shared_size = (size_t) (self->n_rows * self->n_parts) * sizeof (Statistics);
  gge_step_add_stage (step, measure_tile, self->n_rows * self->n_parts);
  gge_step_add_stage (step, merge_tile, gge_div_ceil (self->n_rows, self->merge_tile_length));
  gge_step_add_stage (step, write_tile, self->n_rows * self->n_parts);
  return true;
}

#define NORMALIZE_OP(op_name, op_variant, op_flags)                                                \
  {                                                                                                \
    .name = (op_name), .params_size = sizeof (GgeNormalizeParams),                                 \
    .flags = GGE_OP_F32_RESULT | (op_flags), .variant = (op_variant), .infer = normalize_infer,    \
    .cost = normalize_cost, .prepare = normalize_prepare,                                          \
  }

const GgeOp gge_op_softmax = NORMALIZE_OP ("softmax", SOFTMAX, GGE_OP_IN_PLACE);
const GgeOp gge_op_log_softmax = NORMALIZE_OP ("log_softmax", LOG_SOFTMAX, GGE_OP_IN_PLACE);
const GgeOp gge_op_layer_norm = NORMALIZE_OP ("layer_norm", LAYER_NORM, GGE_OP_EPILOGUE);
const GgeOp gge_op_rms_norm = NORMALIZE_OP ("rms_norm", RMS_NORM, GGE_OP_EPILOGUE);
