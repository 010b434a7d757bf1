/* Floats are summed in F32 lanes within a run and in double beyond, which is about as
 * accurate as pairwise summation. A minimum is the maximum of keys that reverse the order. */
#include "ops/reduce/reducer.h"
#include "base/macros.h"
#include "kernels/kernels.h"
#include "ops/support/access.h"

#include <math.h>

static const GgeNeuralKernels *const kernels = &gge_kernels.neural;

static bool
reads_floats (const GgeReducer *reducer)
{
  return reducer->kind == GGE_REDUCER_FLOAT_SUM || reducer->kind == GGE_REDUCER_FLOAT_PRODUCT ||
         reducer->kind == GGE_REDUCER_FLOAT_MAX;
}

static float
get_sign (const GgeReducer *reducer)
{
  return reducer->reversed ? -1 : 1;
}

/* The bits to flip in an integer of @type, so that signed comparison finds the one wanted. */
static int64_t
get_key_mask (const GgeReducer *reducer, GgeType type)
{
  if (reducer->kind != GGE_REDUCER_INTEGER_MAX)
    return 0;
  return (type == GGE_TYPE_U64 ? INT64_MIN : 0) ^ (reducer->reversed ? -1 : 0);
}

static const float *
load_floats (const GgeReducerRun *run, float *buffer)
{
  if (run->view->type == GGE_TYPE_F32 && run->stride == 1)
    return (const float *) run->view->data + run->offset;
  gge_load_f32 (run->view, run->offset, run->stride, run->n, buffer);
  return buffer;
}

/* Turns each element of @run into the total of just that element. */
static void
load_totals (const GgeReducer *reducer, const GgeReducerRun *run, GgeTotal *totals)
{
  if (reads_floats (reducer))
    {
      float buffer[GGE_REDUCER_SPAN];
      const float *values = load_floats (run, buffer);
      float sign = get_sign (reducer);

      for (int64_t i = 0; i < run->n; i++)
        totals[i].real = values[i] * sign;
    }
  else
    {
      int64_t values[GGE_REDUCER_SPAN];
      int64_t mask = get_key_mask (reducer, run->view->type);

      gge_load_i64 (run->view, run->offset, run->stride, run->n, values);
      for (int64_t i = 0; i < run->n; i++)
        if (reducer->kind != GGE_REDUCER_INTEGER_MEAN)
          totals[i].integer = values[i] ^ mask;
        else if (run->view->type == GGE_TYPE_U64)
          totals[i].real = (double) (uint64_t) values[i];
        else
          totals[i].real = (double) values[i];
    }
}

/* Returns whether @next is a new maximum. The first of equals wins, and NaN beats all. */
GGE_INLINE bool
combine (GgeReducerKind kind, GgeTotal *total, GgeTotal next)
{
  switch (kind)
    {
    case GGE_REDUCER_FLOAT_SUM:
    case GGE_REDUCER_INTEGER_MEAN:
      total->real += next.real;
      return false;
    case GGE_REDUCER_FLOAT_PRODUCT:
      total->real *= next.real;
      return false;
    case GGE_REDUCER_INTEGER_SUM:
      total->integer = (int64_t) ((uint64_t) total->integer + (uint64_t) next.integer);
      return false;
    case GGE_REDUCER_INTEGER_PRODUCT:
      total->integer = (int64_t) ((uint64_t) total->integer * (uint64_t) next.integer);
      return false;
    case GGE_REDUCER_FLOAT_MAX:
      if (next.real <= total->real || isnan (total->real))
        return false;
      break;
    case GGE_REDUCER_INTEGER_MAX:
      if (next.integer <= total->integer)
        return false;
      break;
    }
  *total = next;
  return true;
}

void
gge_reducer_start (const GgeReducer *reducer, GgeTotals totals, int64_t n)
{
  static const GgeTotal identities[] = {
    [GGE_REDUCER_FLOAT_SUM] = { .real = 0 },
    [GGE_REDUCER_FLOAT_PRODUCT] = { .real = 1 },
    [GGE_REDUCER_FLOAT_MAX] = { .real = -INFINITY },
    [GGE_REDUCER_INTEGER_SUM] = { .integer = 0 },
    [GGE_REDUCER_INTEGER_PRODUCT] = { .integer = 1 },
    [GGE_REDUCER_INTEGER_MAX] = { .integer = INT64_MIN },
    [GGE_REDUCER_INTEGER_MEAN] = { .real = 0 },
  };

  for (int64_t i = 0; i < n; i++)
    {
      totals.totals[i] = identities[reducer->kind];
      totals.indices[i] = 0;
    }
}

static int64_t
find_first (const float *values, int64_t n, float wanted)
{
  int64_t i = 0;

  while (i < n - 1 && values[i] != wanted && !isnan (values[i]))
    i++;
  return i;
}

void
gge_reducer_along (const GgeReducer *reducer,
                   GgeTotals totals,
                   const GgeReducerRun *run,
                   int64_t index)
{
  GgeTotal total = totals.totals[0];
  float buffer[GGE_REDUCER_SPAN];

  if (reducer->kind == GGE_REDUCER_FLOAT_SUM && run->n >= GGE_REDUCER_SHORT_RUN)
    total.real += kernels->sum (load_floats (run, buffer), run->n);
  else if (reducer->kind == GGE_REDUCER_FLOAT_MAX)
    {
      const float *values = load_floats (run, buffer);
      float max = kernels->max (values, run->n, get_sign (reducer));

      if (combine (GGE_REDUCER_FLOAT_MAX, &total, (GgeTotal){ .real = max }) &&
          reducer->wants_index)
        totals.indices[0] = index + find_first (values, run->n, max * get_sign (reducer));
    }
  else
    {
      GgeReducerKind kind = reducer->kind;
      GgeTotal next[GGE_REDUCER_SPAN];

      load_totals (reducer, run, next);
      for (int64_t i = 0; i < run->n; i++)
        if (combine (kind, &total, next[i]))
          totals.indices[0] = index + i;
    }
  totals.totals[0] = total;
}

void
gge_reducer_across (const GgeReducer *reducer,
                    GgeTotals totals,
                    const GgeReducerRun *run,
                    int64_t index)
{
  GgeReducerKind kind = reducer->kind;

  if (kind == GGE_REDUCER_FLOAT_SUM)
    {
      float buffer[GGE_REDUCER_SPAN];

      kernels->accumulate (&totals.totals->real, load_floats (run, buffer), run->n);
    }
  else
    {
      GgeTotal next[GGE_REDUCER_SPAN];

      load_totals (reducer, run, next);
      for (int64_t i = 0; i < run->n; i++)
        if (combine (kind, &totals.totals[i], next[i]))
          totals.indices[i] = index;
    }
}

void
gge_reducer_merge (const GgeReducer *reducer, GgeTotals totals, GgeTotals later, int64_t n)
{
  for (int64_t i = 0; i < n; i++)
    if (combine (reducer->kind, &totals.totals[i], later.totals[i]))
      totals.indices[i] = later.indices[i];
}

void
gge_reducer_finish (const GgeReducer *reducer,
                    GgeTotals totals,
                    int64_t n,
                    const GgeView *out,
                    int64_t offset)
{
  if (reducer->wants_index)
    gge_store_i64 (out, offset, 1, n, totals.indices);
  else if (out->type == GGE_TYPE_F32)
    for (int64_t i = 0; i < n; i++)
      ((float *) out->data)[offset + i] =
          (float) (totals.totals[i].real / reducer->divisor) * get_sign (reducer);
  else
    {
      int64_t values[GGE_REDUCER_SPAN];
      int64_t mask = get_key_mask (reducer, out->type);

      for (int64_t i = 0; i < n; i++)
        values[i] = totals.totals[i].integer ^ mask;
      gge_store_i64 (out, offset, 1, n, values);
    }
}
