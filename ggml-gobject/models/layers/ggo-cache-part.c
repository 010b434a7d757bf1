/* Moves the contents of caches, always through a plan, as they may lie on a device. */
#include "ggml-gobject/models/layers/ggo-layer-cache-private.h"

GgoTensor *
ggo_cache_part_get_rows (const GgoCachePart *self, GError **error)
{
  return ggo_tensor_slice (self->state, self->axis, self->first, self->first + self->length, 1,
                           error);
}

gboolean
ggo_cache_part_write (const GgoCachePart *self,
                      GgoTensor *rows,
                      const GgoCacheSettings *settings,
                      GCancellable *cancellable,
                      GError **error)
{
  g_auto (GgoBuilder) builder = { 0 };
  GgoTensor *start = GGO_BUILD (&builder, new_scalar, GGO_DATA_TYPE_I32, (double) self->first);
  GgoTensor *x = GGO_BUILD (&builder, write, self->state, rows, start, self->axis);
  g_autoptr (GgoComputePlan) plan = NULL;
  g_autoptr (GgoTensor) result = NULL;

  x = GGO_BUILD (&builder, slice, GGO_BUILD (&builder, slice, x, 0, 0, 1, 1), 1, 0, 1, 1);
  plan = ggo_builder_make_plan (&builder, x, settings->backends, error);
  if (plan == NULL)
    return FALSE;

  ggo_compute_plan_set_n_threads (plan, settings->n_threads);
  result = ggo_builder_run (&builder, plan, cancellable, error, NULL);
  return result != NULL;
}
