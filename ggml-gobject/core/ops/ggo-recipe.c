#include "ggml-gobject/core/ops/ggo-recipe-private.h"

#include "ggml-gobject/core/ops/ggo-tensor-indexing.h"
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"

GgoTensor *
ggo_recipe_keep (GgoRecipe *recipe, GgoTensor *tensor)
{
  GgoTensor *kept = ggo_builder_keep (&recipe->builder, tensor);

  if (!recipe->failed && !ggo_builder_check (&recipe->builder, recipe->error))
    g_prefix_error (recipe->error, "%s: ", recipe->name);
  recipe->failed |= tensor == NULL;
  return kept;
}

gpointer
ggo_recipe_fail (GgoRecipe *recipe, GgoTensor *operand, GgoError code, const char *format, ...)
{
  g_autoptr (GString) message = g_string_new (NULL);
  va_list args;

  va_start (args, format);
  g_string_append_vprintf (message, format, args);
  va_end (args);

  if (operand != NULL)
    {
      g_autofree char *text = ggo_tensor_to_string (operand);

      g_string_append_printf (message, " (operand: %s)", text);
    }
  g_set_error_literal (&recipe->builder.latest, GGO_ERROR, code, message->str);
  ggo_recipe_keep (recipe, NULL);
  return NULL;
}

gboolean
ggo_recipe_inspect (GgoRecipe *recipe, GgoTensor *tensor, int min_rank, GgoDims *shape)
{
  g_autoptr (GgeNode) node = ggo_tensor_dup_node (tensor, &recipe->builder.latest);

  *shape = (GgoDims){ 0 };
  if (node == NULL)
    ggo_recipe_keep (recipe, NULL);
  else if (node->shape.rank < min_rank)
    ggo_recipe_fail (recipe, tensor, GGO_ERROR_SHAPE, "it takes a rank of at least %d", min_rank);
  else
    for (; shape->rank < node->shape.rank; shape->rank++)
      shape->dims[shape->rank] = node->shape.dims[shape->rank];
  return !recipe->failed;
}

gboolean
ggo_recipe_resolve_axis (GgoRecipe *recipe, GgoTensor *tensor, int rank, int *axis)
{
  if (*axis < -rank || *axis >= rank)
    ggo_recipe_fail (recipe, tensor, GGO_ERROR_INVALID_ARGUMENT, "there is no axis %d", *axis);
  else if (*axis < 0)
    *axis += rank;
  return !recipe->failed;
}

GgoTensor *
ggo_recipe_integer (GgoRecipe *recipe, gint64 value)
{
  return GGO_STEP (recipe, new_from_ints, GGO_DATA_TYPE_I64, NULL, 0, &value, 1);
}

GgoTensor *
ggo_recipe_range (GgoRecipe *recipe, gint64 length, gint64 step)
{
  GgoTensor *steps = GGO_STEP (recipe, broadcast_to, ggo_recipe_integer (recipe, step), &length, 1);

  return GGO_STEP (recipe, cumsum, steps, 0, GGO_CUMSUM_EXCLUSIVE);
}

GgoTensor *
ggo_recipe_lift (GgoRecipe *recipe, GgoTensor *vector, int n_axes)
{
  for (int i = 0; i < n_axes; i++)
    vector = GGO_STEP (recipe, expand_dims, vector, -1);
  return vector;
}

GgoTensor *
ggo_recipe_finish (GgoRecipe *recipe, GgoTensor *result)
{
  return recipe->failed ? NULL : g_object_ref (result);
}

void
ggo_recipe_clear (GgoRecipe *recipe)
{
  ggo_builder_clear (&recipe->builder);
}
