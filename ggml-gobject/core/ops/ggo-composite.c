#include "ggml-gobject/core/ops/ggo-composite-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-indexing.h"
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"

gpointer
ggo_composite_fail (GgoBuilder *builder, GgoTensor *operand, GgoError code, const char *format, ...)
{
  g_autoptr (GString) message = g_string_new (NULL);
  va_list args;

  va_start (args, format);
  g_string_append_vprintf (message, format, args);
  va_end (args);

  if (operand != NULL)
    {
      g_autofree char *text = ggo_tensor_to_string (operand);

      g_string_append_printf (message, _ (" (operand: %s)"), text);
    }
  g_set_error_literal (&builder->latest, GGO_ERROR, code, message->str);
  ggo_builder_keep (builder, NULL);
  return NULL;
}

gboolean
ggo_composite_inspect (GgoBuilder *builder, GgoTensor *tensor, int min_rank, GgoDims *shape)
{
  g_autoptr (GgeNode) node = ggo_tensor_dup_node (tensor, &builder->latest);

  *shape = (GgoDims){ 0 };
  if (node == NULL)
    ggo_builder_keep (builder, NULL);
  else if (node->shape.rank < min_rank)
    ggo_composite_fail (builder, tensor, GGO_ERROR_SHAPE, _ ("it takes a rank of at least %d"),
                        min_rank);
  else
    for (; shape->rank < node->shape.rank; shape->rank++)
      shape->dims[shape->rank] = node->shape.dims[shape->rank];
  return builder->error == NULL;
}

gboolean
ggo_composite_resolve_axis (GgoBuilder *builder, GgoTensor *tensor, int rank, int *axis)
{
  if (*axis < -rank || *axis >= rank)
    ggo_composite_fail (builder, tensor, GGO_ERROR_INVALID_ARGUMENT, _ ("there is no axis %d"),
                        *axis);
  else if (*axis < 0)
    *axis += rank;
  return builder->error == NULL;
}

GgoTensor *
ggo_composite_integer (GgoBuilder *builder, gint64 value)
{
  return GGO_BUILD (builder, new_from_ints, GGO_DATA_TYPE_I64, NULL, 0, &value, 1);
}

GgoTensor *
ggo_composite_range (GgoBuilder *builder, gint64 length, gint64 step)
{
  GgoTensor *steps =
      GGO_BUILD (builder, broadcast_to, ggo_composite_integer (builder, step), &length, 1);

  return GGO_BUILD (builder, cumsum, steps, 0, GGO_CUMSUM_EXCLUSIVE);
}

GgoTensor *
ggo_composite_lift (GgoBuilder *builder, GgoTensor *vector, int n_axes)
{
  for (int i = 0; i < n_axes; i++)
    vector = GGO_BUILD (builder, expand_dims, vector, -1);
  return vector;
}

GgoTensor *
ggo_composite_finish (GgoBuilder *builder, GgoTensor *result)
{
  return builder->error != NULL ? NULL : g_object_ref (result);
}
