/* Tells a model from all others, even from one that was only trained a little further. */
#include "ggml-gobject/core/tensor/ggo-tensor-evict-private.h"
#include "ggml-gobject/formats/io/ggo-checksum-private.h"
#include "ggml-gobject/models/checkpoint/ggo-checkpoint-private.h"

static guint64
add_json (guint64 sum, const GgoJson *value)
{
  gboolean is_object = ggo_json_type (value) == GGO_JSON_OBJECT;
  double number = ggo_json_to_double (value, ggo_json_to_boolean (value, FALSE));

  sum = ggo_checksum_add_number (sum, ggo_json_type (value));
  if (ggo_json_type (value) == GGO_JSON_STRING)
    return ggo_checksum_add_string (sum, ggo_json_to_string (value, ""));

  for (gsize i = 0; i < ggo_json_length (value); i++)
    sum = add_json (is_object ? add_json (sum, ggo_json_key_at (value, i)) : sum,
                    ggo_json_at (value, i));
  return ggo_checksum_add (sum, &number, sizeof number);
}

guint64
ggo_checkpoint_sum_settings (GgoCheckpoint *self)
{
  g_auto (GStrv) keys = NULL;
  guint64 sum = 0;

  if (!self->is_gguf)
    return add_json (0, ggo_json_document_get_root (self->document));

  keys = ggo_weight_file_get_metadata_keys (self->file, NULL);
  for (char **key = keys; *key != NULL; key++)
    if (g_str_has_prefix (*key, self->architecture))
      {
        g_autoptr (GVariant) value = ggo_checkpoint_get_metadata (self, *key);

        sum = ggo_checksum_add (ggo_checksum_add_string (sum, *key), g_variant_get_data (value),
                                g_variant_get_size (value));
      }
  return sum;
}

gboolean
ggo_checkpoint_sum_weights (GgoCheckpoint *self,
                            guint64 *sum,
                            GCancellable *cancellable,
                            GError **error)
{
  GHashTableIter iter;
  gpointer name, tensor;

  g_hash_table_iter_init (&iter, self->tensors);
  while (g_hash_table_iter_next (&iter, &name, &tensor))
    {
      guint64 own = ggo_checksum_add_string (0, name);

      if (!ggo_checksum_add_tensor (&own, tensor, cancellable, error))
        return FALSE;
      ggo_tensor_evict (tensor);
      *sum += own;
    }
  return TRUE;
}
