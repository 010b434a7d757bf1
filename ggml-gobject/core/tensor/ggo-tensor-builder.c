#include "ggml-gobject/core/tensor/ggo-tensor-builder-private.h"

GgoTensor *
ggo_builder_keep (GgoBuilder *builder, GgoTensor *tensor)
{
  if (tensor == NULL)
    {
      if (builder->error == NULL)
        builder->error = g_steal_pointer (&builder->latest);
      g_clear_error (&builder->latest);
      tensor = g_object_new (GGO_TYPE_TENSOR, NULL);
    }

  if (builder->error == NULL)
    g_cancellable_set_error_if_cancelled (builder->cancellable, &builder->error);

  if (builder->tensors == NULL)
    builder->tensors = g_ptr_array_new_with_free_func (g_object_unref);
  g_ptr_array_add (builder->tensors, tensor);
  return tensor;
}

gboolean
ggo_builder_check (GgoBuilder *builder, GError **error)
{
  if (builder->error == NULL)
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&builder->error));
  return FALSE;
}

void
ggo_builder_clear (GgoBuilder *builder)
{
  g_clear_pointer (&builder->tensors, g_ptr_array_unref);
  if (builder->error != NULL && builder->report != NULL)
    g_propagate_prefixed_error (builder->report, g_steal_pointer (&builder->error),
                                "%s: ", builder->operation);
  g_clear_error (&builder->error);
}
