#include "ggml-gobject/onnx/ggo-onnx-weights.h"

#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/onnx/ggo-onnx-model-private.h"

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 (ggo_tensor_get_name (*(GgoTensor *const *) a),
                    ggo_tensor_get_name (*(GgoTensor *const *) b));
}

/**
 * ggo_onnx_model_get_weights:
 * @self: a model
 * @error: return location for an error
 *
 * Gets the file's initializers, as constants that have their names. No data is read.
 *
 * Returns: (transfer container) (element-type GgoTensor): the weights, sorted by name
 */
GPtrArray *
ggo_onnx_model_get_weights (GgoOnnxModel *self, GError **error)
{
  g_autoptr (GPtrArray) weights = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GgoMutexLocker) locker = NULL;
  GHashTableIter iter;
  gpointer name, stored;

  g_return_val_if_fail (GGO_IS_ONNX_MODEL (self), NULL);

  locker = ggo_mutex_locker_new (&self->mutex);
  if (!ggo_onnx_model_check (self, error))
    return NULL;

  g_hash_table_iter_init (&iter, self->plans->graph->file->weights);
  while (g_hash_table_iter_next (&iter, &name, &stored))
    if (stored != NULL)
      {
        GgoTensor *weight = ggo_tensor_share (stored, error);

        if (weight == NULL)
          return NULL;
        ggo_tensor_set_name (weight, name);
        g_ptr_array_add (weights, weight);
      }
  g_ptr_array_sort (weights, compare_names);
  return g_steal_pointer (&weights);
}
