#include "ggml-gobject/models/checkpoint/ggo-lora-file-private.h"

#include "ggml-gobject/core/base/ggo-data-type-private.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-layout.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/formats/table/ggo-weight-table-private.h"
#include "ggml-gobject/models/checkpoint/ggo-lora-peft-private.h"

#include <math.h>

#define PEFT_PREFIX "base_model.model."

static const struct
{
  const char *suffix;
  gboolean is_b;
  gboolean is_transposed;
} halves[] = {
  { ".weight.lora_a", FALSE, FALSE },   { ".weight.lora_b", TRUE, FALSE },
  { ".lora_A.weight", FALSE, FALSE },   { ".lora_B.weight", TRUE, FALSE },
  { ".lora_embedding_A", FALSE, TRUE }, { ".lora_embedding_B", TRUE, FALSE },
};

static void
free_pair (gpointer data)
{
  g_autofree GgoLoraPair *pair = data;

  g_clear_object (&pair->a);
  g_clear_object (&pair->b);
}

GHashTable *
ggo_lora_pairs_new (void)
{
  return g_hash_table_new_full (ggo_weight_hash_name, g_str_equal, g_free, free_pair);
}

static gboolean
add_half (GgoLoraFile *self, GgoWeightFile *file, const char *name, gsize kind, GError **error)
{
  const char *start = name + (g_str_has_prefix (name, PEFT_PREFIX) ? strlen (PEFT_PREFIX) : 0);
  g_autofree char *module = g_strndup (start, MAX (strlen (start), strlen (halves[kind].suffix)) -
                                                  strlen (halves[kind].suffix));
  g_autoptr (GgoTensor) tensor = ggo_weight_file_get_tensor (file, name, error);
  GgoLoraPair *pair = g_hash_table_lookup (self->pairs, module);
  GgoTensor **half;

  if (tensor == NULL)
    return FALSE;
  if ((ggo_tensor_get_rank (tensor) != 2 &&
       (ggo_tensor_get_rank (tensor) != 3 || self->architecture == NULL)) ||
      !ggo_data_type_is_real (ggo_tensor_get_data_type (tensor)))
    return ggo_weight_fail (error, GGO_ERROR_UNSUPPORTED,
                            _ ("The tensor “%s” is no matrix of floats"), name);

  if (pair == NULL)
    {
      pair = g_new0 (GgoLoraPair, 1);
      g_hash_table_insert (self->pairs, g_strdup (module), pair);
    }
  half = halves[kind].is_b ? &pair->b : &pair->a;
  if (*half != NULL)
    return ggo_weight_fail (error, GGO_ERROR_MALFORMED,
                            _ ("The tensor “%s” is there under two names"), name);

  pair->is_table |= halves[kind].is_transposed || g_str_equal (module, "token_embd");
  *half = halves[kind].is_transposed ? ggo_tensor_transpose (tensor, error) : g_object_ref (tensor);
  return *half != NULL;
}

static gboolean
read_pairs (GgoLoraFile *self, GgoWeightFile *file, GCancellable *cancellable, GError **error)
{
  g_auto (GStrv) names = ggo_weight_file_get_tensor_names (file, error);

  for (char **name = names; names != NULL && *name != NULL; name++)
    {
      gsize kind = 0;

      /* Beside an adapter for embeddings, PEFT saves those as they were before. */
      if (g_str_has_suffix (*name, GGO_PEFT_WRAPPED ".weight"))
        continue;

      while (kind < G_N_ELEMENTS (halves) && !g_str_has_suffix (*name, halves[kind].suffix))
        kind++;
      if (kind == G_N_ELEMENTS (halves))
        return ggo_weight_fail (error, GGO_ERROR_UNSUPPORTED,
                                _ ("The tensor “%s” is no part of a low-rank pair. Merge such an "
                                   "adapter into its model"),
                                *name);
      if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
          !add_half (self, file, *name, kind, error))
        return FALSE;
    }
  return names != NULL;
}

/* Gives each pair the scale that an alpha of 1 would. */
static gboolean
read_ranks (GgoLoraFile *self, gboolean is_rank_stable, GError **error)
{
  GHashTableIter iter;
  const char *module;
  GgoLoraPair *pair;

  if (g_hash_table_size (self->pairs) == 0)
    return ggo_weight_fail (error, GGO_ERROR_MALFORMED, _ ("The adapter has no tensors"));

  g_hash_table_iter_init (&iter, self->pairs);
  while (g_hash_table_iter_next (&iter, (gpointer *) &module, (gpointer *) &pair))
    {
      gsize a_axes = 0, b_axes = 0;
      const gint64 *a = pair->a != NULL ? ggo_tensor_get_shape (pair->a, &a_axes) : NULL;
      const gint64 *b = pair->b != NULL ? ggo_tensor_get_shape (pair->b, &b_axes) : NULL;
      gint64 rank = b != NULL ? b[b_axes - 1] : 0;

      if (rank == 0 || a == NULL || a[a_axes - (pair->is_table ? 1 : 2)] != rank)
        return ggo_weight_fail (error, GGO_ERROR_MALFORMED,
                                _ ("The module “%s” lacks two matrices of one rank"), module);
      pair->scale = 1 / (is_rank_stable ? sqrt ((double) rank) : (double) rank);
    }
  return TRUE;
}

static char *
dup_text (GgoWeightFile *file, const char *key)
{
  g_autoptr (GVariant) value = ggo_weight_file_get_metadata (file, key, NULL);

  return value != NULL && g_variant_is_of_type (value, G_VARIANT_TYPE_STRING)
             ? g_variant_dup_string (value, NULL)
             : NULL;
}

static gboolean
read_gguf (GgoLoraFile *self, GgoWeightFile *file, GCancellable *cancellable, GError **error)
{
  const char *trigger = "adapter.alora.invocation_tokens";
  g_autoptr (GVariant) value = ggo_weight_file_get_metadata (file, "adapter.lora.alpha", NULL);
  g_autofree char *type = dup_text (file, "adapter.type");
  double alpha = value == NULL ? 0
                 : g_variant_is_of_type (value, G_VARIANT_TYPE_DOUBLE)
                     ? g_variant_get_double (value)
                     : NAN;
  GHashTableIter iter;
  GgoLoraPair *pair;

  self->architecture = dup_text (file, "general.architecture");
  if (g_strcmp0 (type, "lora") != 0 || self->architecture == NULL)
    return ggo_weight_fail (
        error, GGO_ERROR_UNSUPPORTED,
        _ ("This is no LoRA adapter, by its “adapter.type” and “general.architecture”"));
  if (ggo_weight_file_get_metadata_type (file, trigger) != GGO_METADATA_TYPE_NONE)
    return ggo_weight_fail (error, GGO_ERROR_UNSUPPORTED, _ ("“%s” is not supported"), trigger);
  if (!isfinite (alpha))
    return ggo_weight_fail (error, GGO_ERROR_MALFORMED,
                            _ ("“adapter.lora.alpha” is no finite float"));
  if (!read_pairs (self, file, cancellable, error) || !read_ranks (self, FALSE, error))
    return FALSE;

  g_hash_table_iter_init (&iter, self->pairs);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &pair))
    pair->scale = alpha != 0 ? pair->scale * alpha : 1;
  return TRUE;
}

static gboolean
read_peft (GgoLoraFile *self,
           GFile *path,
           GgoWeightFile *file,
           GCancellable *cancellable,
           GError **error)
{
  g_autoptr (GFile) found = ggo_model_file_find (path, GGO_PEFT_CONFIG, cancellable);
  g_autoptr (GgoJsonDocument) document =
      found != NULL ? ggo_json_load (found, cancellable, error) : NULL;
  const GgoJson *config = ggo_json_document_get_root (document);
  g_autoptr (GgoPeft) peft = document != NULL ? ggo_peft_new (config, cancellable, error) : NULL;

  if (found == NULL && !g_cancellable_set_error_if_cancelled (cancellable, error))
    g_set_error_literal (
        error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
        _ ("There is no adapter_config.json beside the weights, so they are no adapter"));

  return peft != NULL && read_pairs (self, file, cancellable, error) &&
         ggo_peft_unfold_stacks (peft, self->pairs, cancellable, error) &&
         read_ranks (self, ggo_json_get_boolean (config, "use_rslora", FALSE), error) &&
         ggo_peft_apply_alphas (peft, self->pairs, cancellable, error) &&
         ggo_peft_stack_experts (peft, self->pairs, cancellable, error);
}

GgoLoraFile *
ggo_lora_file_load (GFile *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFile) own = ggo_model_file_is_folder (path, cancellable)
                              ? ggo_model_file_find (path, "adapter_model.safetensors", cancellable)
                              : NULL;
  g_autoptr (GgoWeightFile) file =
      ggo_weight_file_load (own != NULL ? own : path, cancellable, error);
  g_autoptr (GgoLoraFile) self = g_new0 (GgoLoraFile, 1);

  self->pairs = ggo_lora_pairs_new ();
  if (file == NULL || !(ggo_weight_file_get_format (file) == GGO_WEIGHT_FORMAT_GGUF
                            ? read_gguf (self, file, cancellable, error)
                            : read_peft (self, path, file, cancellable, error)))
    return NULL;
  return g_steal_pointer (&self);
}

void
ggo_lora_file_free (GgoLoraFile *self)
{
  g_hash_table_unref (self->pairs);
  g_free (self->architecture);
  g_free (self);
}
