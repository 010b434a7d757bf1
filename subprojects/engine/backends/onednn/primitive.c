/* Makes, runs and destroys primitives through the module. */
#include "backends/backend.h"
#include "backends/onednn/onednn-private.h"
#include "base/i18n.h"
#include "base/macros.h"
#include "ops/registry.h"

GgeLoader gge_dnnl_loader = { .file_name = "gge-onednn.so" };

bool
gge_dnnl_create (const GgeDnnlSpec *spec,
                 GgeDnnlPrimitive **primitive,
                 size_t *scratch_size,
                 GgeError *error)
{
  const char *problem = GGE_EXITING_MESSAGE;

  if (gge_loader_enter (&gge_dnnl_loader))
    {
      problem = gge_dnnl_get_module ()->create (spec, primitive);
      gge_loader_leave (&gge_dnnl_loader);
    }
  if (problem)
    return gge_error_set (error, GGE_ERROR_BACKEND, _ ("oneDNN cannot make a primitive: %s"),
                          problem);

  *scratch_size = GGE_MAX (*scratch_size, (*primitive)->scratch_size);
  return true;
}

void
gge_dnnl_destroy (GgeDnnlPrimitive **primitives, size_t n_primitives)
{
  if (!gge_loader_enter (&gge_dnnl_loader))
    return;

  for (size_t i = 0; i < n_primitives; i++)
    if (primitives[i])
      gge_dnnl_get_module ()->destroy (primitives[i]);
  gge_loader_leave (&gge_dnnl_loader);
}

bool
gge_dnnl_run (const GgeDnnlPrimitive *primitive,
              const GgeDnnlArguments *arguments,
              GgeWorker *worker)
{
  const char *problem = GGE_EXITING_MESSAGE;

  if (gge_loader_enter (&gge_dnnl_loader))
    {
      problem = gge_dnnl_get_module ()->run (primitive, arguments);
      gge_loader_leave (&gge_dnnl_loader);
    }
  if (problem)
    gge_worker_fail (worker, GGE_ERROR_BACKEND, _ ("oneDNN: %s"), problem);
  return !problem;
}
