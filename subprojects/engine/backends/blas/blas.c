/* The OpenBLAS back end: products of any real types and layouts. What sgemm cannot read in place
 * is converted panel by panel, so it keeps no copy of the weights. */
#include "backends/backend.h"
#include "backends/blas/module.h"
#include "backends/blocking.h"
#include "ops/registry.h"

#include <limits.h>

static const GgeBlockSpeed speed = {
  .call = 200,
  .product = 0.0215,
  .a = 0.22,
  .b = 0.28,
  .streamed = 0.26,
};

static GgeLoader loader = { .file_name = "gge-openblas.so" };

static const GgeBlasModule *
get_module (void)
{
  return (const GgeBlasModule *) loader.module;
}

static bool
load (GgeError *error)
{
  return gge_loader_load (&loader, error);
}

static const char *
get_version (void)
{
  return get_module ()->module.get_version ();
}

static const char *
get_features (void)
{
  return get_module ()->module.get_features ();
}

static const char *
decline (const GgeStep *step)
{
  const GgeShape *b;

  if (step->op != &gge_op_matmul)
    return "it computes only matmul";

  b = &gge_step_input (step, 1)->shape;
  if (b->rank > 1 && b->dims[b->rank - 1] > INT_MAX)
    return "the result's rows are too long for 32-bit indices";
  return gge_blocking_decline (step);
}

static double
cost (const GgeStep *step)
{
  GgeBlocking blocking;

  gge_blocking_init (&blocking, step, GGE_BLOCKING_COPIES, GGE_TYPE_F32);
  return gge_library_bid (step, gge_blocking_get_cost (&blocking, step, &speed));
}

static const char *
multiply (const GgeStep *step, const GgeBlockCall *call)
{
  const GgeBlocking *blocking = step->data;
  GgeBlasMatrix a = { call->a, (int) blocking->a.stride, !blocking->a.along_depth };
  GgeBlasMatrix b = { call->b, (int) blocking->b.stride, blocking->b.along_depth };

  get_module ()->multiply ((int) call->n_rows, (int) call->n_columns, (int) call->depth, a, b,
                           call->first_depth > 0, call->c, (int) blocking->shape.n);
  return NULL;
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  GgeBlocking *blocking = gge_step_alloc (step, sizeof *blocking, error);

  if (!blocking)
    return false;

  gge_blocking_init (blocking, step, GGE_BLOCKING_COPIES, GGE_TYPE_F32);
  gge_blocking_add_stage (blocking, step, &loader, multiply, 0);
  return true;
}

const GgeBackend gge_backend_openblas = {
  .name = "openblas",
  .load = load,
  .get_version = get_version,
  .get_features = get_features,
  .decline = decline,
  .cost = cost,
  .prepare = prepare,
};
