#include "ggml-gobject/core/plan/ggo-plan-device-private.h"

#include "backends/residence.h"
#include "ggml-gobject/core/plan/ggo-compute-plan-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"

gboolean
ggo_backends_have_device (const char *const *backends)
{
  for (; backends != NULL && *backends != NULL; backends++)
    if (gge_backend_find_with_device (*backends) != NULL)
      return TRUE;
  return FALSE;
}

void
ggo_compute_plan_hold_only_weights (GgoComputePlan *self)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->lock);

  self->runner->holds_only_weights = TRUE;
}

gboolean
ggo_compute_plan_avoids_device (GgoComputePlan *self)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->lock);

  return self->runner != NULL && g_atomic_int_get (&self->runner->avoids_device);
}

void
ggo_compute_plan_avoid_device (GgoComputePlan *self)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->lock);

  if (self->runner != NULL)
    g_atomic_int_set (&self->runner->avoids_device, TRUE);
}

gboolean
ggo_tensor_was_lost (GgoTensor *self)
{
  g_autoptr (GgeNode) node = ggo_tensor_dup_node (self, NULL);

  return node != NULL && node->op == &gge_op_state && gge_residence_was_lost (node->buffer);
}
