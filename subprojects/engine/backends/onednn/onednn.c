/* The oneDNN back end: matmul, convolution, softmax and layer norm. */
#include "backends/backend.h"
#include "backends/onednn/onednn-private.h"
#include "base/macros.h"
#include "ops/registry.h"

static bool
load (GgeError *error)
{
  return gge_loader_load (&gge_dnnl_loader, error);
}

static const char *
get_version (void)
{
  return gge_dnnl_get_module ()->module.get_version ();
}

static const char *
get_features (void)
{
  return gge_dnnl_get_module ()->module.get_features ();
}

typedef struct
{
  const GgeOp *op;
  const char *(*decline) (const GgeStep *step);
  double (*cost) (const GgeStep *step);
  bool (*prepare) (GgeStep *step, GgeError *error);
} Route;

static const Route *
find_route (const GgeStep *step)
{
  static const Route routes[] = {
    { &gge_op_matmul, gge_dnnl_matmul_decline, gge_dnnl_matmul_cost, gge_dnnl_matmul_prepare },
    { &gge_op_integer_matmul, gge_dnnl_integer_decline, gge_dnnl_integer_cost,
      gge_dnnl_integer_prepare },
    { &gge_op_conv, gge_dnnl_conv_decline, gge_dnnl_conv_cost, gge_dnnl_conv_prepare },
    { &gge_op_softmax, gge_dnnl_normalize_decline, gge_dnnl_normalize_cost,
      gge_dnnl_normalize_prepare },
    { &gge_op_layer_norm, gge_dnnl_normalize_decline, gge_dnnl_normalize_cost,
      gge_dnnl_normalize_prepare },
  };

  for (size_t i = 0; i < GGE_N_ELEMENTS (routes); i++)
    if (routes[i].op == step->op)
      return &routes[i];
  return NULL;
}

static const char *
decline (const GgeStep *step)
{
  const Route *route = find_route (step);

  return route ? route->decline (step) : "it computes only matmul, conv, softmax and layer_norm";
}

static double
cost (const GgeStep *step)
{
  return gge_library_bid (step, find_route (step)->cost (step));
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  bool ok = find_route (step)->prepare (step, error);

  if (!ok && step->destroy)
    step->destroy (step);
  return ok;
}

const GgeBackend gge_backend_onednn = {
  .name = "onednn",
  .load = load,
  .get_version = get_version,
  .get_features = get_features,
  .decline = decline,
  .cost = cost,
  .prepare = prepare,
};
