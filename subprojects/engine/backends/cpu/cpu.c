/* The engine's own kernels: every operator's descriptor brings them along. */
#include "kernels/cpu.h"
#include "backends/backend.h"

static const char *
get_version (void)
{
  return GGE_VERSION;
}

static const char *
get_features (void)
{
  return gge_cpu_level_get_features (gge_cpu_get_level ());
}

static const char *
decline (const GgeStep *step)
{
  return NULL;
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  return step->op->prepare (step, error);
}

const GgeBackend gge_backend_cpu = {
  .name = "cpu",
  .get_version = get_version,
  .get_features = get_features,
  .decline = decline,
  .cost = gge_step_get_cost,
  .prepare = prepare,
};
