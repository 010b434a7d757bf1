#include "ggml-gobject/core/plan/ggo-plan-device-private.h"

#include "backends/residence.h"
#include "ggml-gobject/core/plan/ggo-compute-plan-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"

static const GgeBackend *
find_device_backend (const char *const *backends)
{
  const GgeBackend *backend = NULL;

  for (; backend == NULL && backends != NULL && *backends != NULL; backends++)
    backend = gge_backend_find_with_device (*backends);
  return backend;
}

gboolean
ggo_backends_have_device (const char *const *backends)
{
  return find_device_backend (backends) != NULL;
}

guint64
ggo_backends_measure_room (const char *const *backends)
{
  const GgeBackend *backend = find_device_backend (backends);
  GgeDevice *device = NULL;
  GgeError ignored;
  guint64 room;

  if (backend != NULL && gge_backend_open (backend->name, &ignored) != NULL)
    device = gge_device_open (backend, &ignored);
  room = device != NULL ? gge_device_measure (device).room : G_MAXUINT64;
  gge_device_unref (device);
  return room;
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
ggo_compute_plan_follow_device (GgoComputePlan *self, GCancellable *cancellable, GError **error)
{
  gboolean has_device;

  ggo_mutex_lock (&self->lock);
  has_device = ggo_backends_have_device ((const char *const *) self->settings.options->backends);
  ggo_mutex_unlock (&self->lock);
  return !has_device || ggo_compute_plan_prepare (self, cancellable, error);
}

gboolean
ggo_tensor_was_lost (GgoTensor *self)
{
  g_autoptr (GgeNode) node = ggo_tensor_dup_node (self, NULL);

  return node != NULL && node->op == &gge_op_state && gge_residence_was_lost (node->buffer);
}
