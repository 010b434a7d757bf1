/* Floats are summed in F32 lanes within a run and in double beyond, which is about as
 * accurate as pairwise summation. A minimum is the maximum of keys that reverse the order. */
#include "ops/reduce/reduce-fold.h"
#include "base/macros.h"
#include "kernels/kernels.h"
#include "ops/support/access.h"

#include <math.h>

static const GgeNeuralKernels *const kernels = &gge_kernels.neural;

static bool
reads_floats (const GgeFold *fold)
{
  return fold->kind == GGE_FOLD_FLOAT_SUM || fold->kind == GGE_FOLD_FLOAT_PRODUCT ||
         fold->kind == GGE_FOLD_FLOAT_MAX;
}

static float
get_sign (const GgeFold *fold)
{
  return fold->reversed ? -1 : 1;
}

/* The bits to flip in an integer of @type, so that signed comparison finds the one wanted. */
static int64_t
get_key_mask (const GgeFold *fold, GgeType type)
{
  if (fold->kind != GGE_FOLD_INTEGER_MAX)
    return 0;
  return (type == GGE_TYPE_U64 ? INT64_MIN : 0) ^ (fold->reversed ? -1 : 0);
}

static const float *
load_floats (const GgeFoldRun *run, float *buffer)
{
  if (run->view->type == GGE_TYPE_F32 && run->stride == 1)
    return (const float *) run->view->data + run->offset;
  gge_load_f32 (run->view, run->offset, run->stride, run->n, buffer);
  return buffer;
}

/* Turns each element of @run into the total of just that element. */
static void
load_totals (const GgeFold *fold, const GgeFoldRun *run, GgeTotal *totals)
{
  if (reads_floats (fold))
    {
      float buffer[GGE_FOLD_SPAN];
      const float *values = load_floats (run, buffer);
      float sign = get_sign (fold);

      for (int64_t i = 0; i < run->n; i++)
        totals[i].real = values[i] * sign;
    }
  else
    {
      int64_t values[GGE_FOLD_SPAN];
      int64_t mask = get_key_mask (fold, run->view->type);

      gge_load_i64 (run->view, run->offset, run->stride, run->n, values);
      for (int64_t i = 0; i < run->n; i++)
        if (fold->kind != GGE_FOLD_INTEGER_MEAN)
          totals[i].integer = values[i] ^ mask;
        else if (run->view->type == GGE_TYPE_U64)
          totals[i].real = (double) (uint64_t) values[i];
        else
          totals[i].real = (double) values[i];
    }
}

/* Returns whether @next is a new maximum. The first of equals wins, and NaN beats all. */
GGE_INLINE bool
combine (GgeFoldKind kind, GgeTotal *total, GgeTotal next)
{
  switch (kind)
    {
    case GGE_FOLD_FLOAT_SUM:
    case GGE_FOLD_INTEGER_MEAN:
      total->real += next.real;
      return false;
    case GGE_FOLD_FLOAT_PRODUCT:
      total->real *= next.real;
      return false;
    case GGE_FOLD_INTEGER_SUM:
      total->integer = (int64_t) ((uint64_t) total->integer + (uint64_t) next.integer);
      return false;
    case GGE_FOLD_INTEGER_PRODUCT:
      total->integer = (int64_t) ((uint64_t) total->integer * (uint64_t) next.integer);
      return false;
    case GGE_FOLD_FLOAT_MAX:
      if (next.real <= total->real || isnan (total->real))
        return false;
      break;
    case GGE_FOLD_INTEGER_MAX:
      if (next.integer <= total->integer)
        return false;
      break;
    }
  *total = next;
  return true;
}

void
gge_fold_start (const GgeFold *fold, GgeTotals totals, int64_t n)
{
  static const GgeTotal identities[] = {
    [GGE_FOLD_FLOAT_SUM] = { .real = 0 },
    [GGE_FOLD_FLOAT_PRODUCT] = { .real = 1 },
    [GGE_FOLD_FLOAT_MAX] = { .real = -INFINITY },
    [GGE_FOLD_INTEGER_SUM] = { .integer = 0 },
    [GGE_FOLD_INTEGER_PRODUCT] = { .integer = 1 },
    [GGE_FOLD_INTEGER_MAX] = { .integer = INT64_MIN },
    [GGE_FOLD_INTEGER_MEAN] = { .real = 0 },
  };

  for (int64_t i = 0; i < n; i++)
    {
      totals.totals[i] = identities[fold->kind];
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
gge_fold_along (const GgeFold *fold, GgeTotals totals, const GgeFoldRun *run, int64_t index)
{
  GgeTotal total = totals.totals[0];
  float buffer[GGE_FOLD_SPAN];

  if (fold->kind == GGE_FOLD_FLOAT_SUM)
    total.real += kernels->sum (load_floats (run, buffer), run->n);
  else if (fold->kind == GGE_FOLD_FLOAT_MAX)
    {
      const float *values = load_floats (run, buffer);
      float max = kernels->max (values, run->n, get_sign (fold));

      if (combine (GGE_FOLD_FLOAT_MAX, &total, (GgeTotal){ .real = max }) && fold->wants_index)
        totals.indices[0] = index + find_first (values, run->n, max * get_sign (fold));
    }
  else
    {
      GgeFoldKind kind = fold->kind;
      GgeTotal next[GGE_FOLD_SPAN];

      load_totals (fold, run, next);
      for (int64_t i = 0; i < run->n; i++)
        if (combine (kind, &total, next[i]))
          totals.indices[0] = index + i;
    }
  totals.totals[0] = total;
}

void
gge_fold_across (const GgeFold *fold, GgeTotals totals, const GgeFoldRun *run, int64_t index)
{
  GgeFoldKind kind = fold->kind;

  if (kind == GGE_FOLD_FLOAT_SUM)
    {
      float buffer[GGE_FOLD_SPAN];

      kernels->accumulate (&totals.totals->real, load_floats (run, buffer), run->n);
    }
  else
    {
      GgeTotal next[GGE_FOLD_SPAN];

      load_totals (fold, run, next);
      for (int64_t i = 0; i < run->n; i++)
        if (combine (kind, &totals.totals[i], next[i]))
          totals.indices[i] = index;
    }
}

void
gge_fold_merge (const GgeFold *fold, GgeTotals totals, GgeTotals later, int64_t n)
{
  for (int64_t i = 0; i < n; i++)
    if (combine (fold->kind, &totals.totals[i], later.totals[i]))
      totals.indices[i] = later.indices[i];
}

void
gge_fold_finish (const GgeFold *fold,
                 GgeTotals totals,
                 int64_t n,
                 const GgeView *out,
                 int64_t offset)
{
  if (fold->wants_index)
    gge_store_i64 (out, offset, 1, n, totals.indices);
  else if (out->type == GGE_TYPE_F32)
    for (int64_t i = 0; i < n; i++)
      ((float *) out->data)[offset + i] =
          (float) (totals.totals[i].real / fold->divisor) * get_sign (fold);
  else
    {
      int64_t values[GGE_FOLD_SPAN];
      int64_t mask = get_key_mask (fold, out->type);

      for (int64_t i = 0; i < n; i++)
        values[i] = totals.totals[i].integer ^ mask;
      gge_store_i64 (out, offset, 1, n, values);
    }
}
