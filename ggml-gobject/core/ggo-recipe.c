#include "ggo-recipe-private.h"
#include "ggo-tensor-indexing.h"
#include "ggo-tensor-private.h"

static void
report_latest (GgoRecipe *recipe)
{
  g_autoptr (GError) latest = g_steal_pointer (&recipe->latest);

  if (!recipe->failed && latest != NULL)
    g_propagate_prefixed_error (recipe->error, g_steal_pointer (&latest), "%s: ", recipe->name);
  recipe->failed = TRUE;
}

GgoTensor *
ggo_recipe_keep (GgoRecipe *recipe, GgoTensor *tensor)
{
  if (tensor == NULL)
    {
      report_latest (recipe);
      tensor = g_object_new (GGO_TYPE_TENSOR, NULL);
    }
  if (recipe->tensors == NULL)
    recipe->tensors = g_ptr_array_new_with_free_func (g_object_unref);
  g_ptr_array_add (recipe->tensors, tensor);
  return tensor;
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
  g_set_error_literal (&recipe->latest, GGO_ERROR, code, message->str);
  report_latest (recipe);
  return NULL;
}

gboolean
ggo_recipe_inspect (GgoRecipe *recipe, GgoTensor *tensor, int min_rank, GgoDims *shape)
{
  g_autoptr (GgeNode) node = ggo_tensor_dup_node (tensor, &recipe->latest);

  *shape = (GgoDims){ 0 };
  if (node == NULL)
    report_latest (recipe);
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
  g_clear_pointer (&recipe->tensors, g_ptr_array_unref);
}
