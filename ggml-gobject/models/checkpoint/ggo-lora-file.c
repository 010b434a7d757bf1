#include "ggml-gobject/models/checkpoint/ggo-lora-file-private.h"

#include "ggml-gobject/core/base/ggo-data-type-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-layout.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/formats/table/ggo-weight-table-private.h"

#include <math.h>

#define CONFIG "adapter_config.json"
#define PEFT_PREFIX "base_model.model."
#define MAX_PATTERNS 4096

/* PEFT's settings that are obeyed, that the tensors tell as well, or that only steer training.
 * Any other is refused if it is set. */
static const char *const known_settings[] = {
  "alpha_pattern",
  "auto_mapping",
  "base_model_name_or_path",
  "bias",
  "eva_config",
  "exclude_modules",
  "fan_in_fan_out",
  "inference_mode",
  "init_lora_weights",
  "layers_pattern",
  "layers_to_transform",
  "lora_alpha",
  "lora_dropout",
  "megatron_core",
  "modules_to_save",
  "peft_type",
  "peft_version",
  "qalora_group_size",
  "r",
  "rank_pattern",
  "revision",
  "runtime_config",
  "target_modules",
  "task_type",
  "use_rslora",
  NULL,
};

/* The other ways to start training change the model's own weights too. */
static const char *const harmless_starts[] = { "eva", "gaussian", "orthogonal", NULL };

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
  if (ggo_tensor_get_rank (tensor) != 2 ||
      !ggo_data_type_is_real (ggo_tensor_get_data_type (tensor)))
    return ggo_weight_fail (
        error, GGO_ERROR_UNSUPPORTED,
        "The tensor “%s” is no matrix of floats. Adapters for experts are not supported", name);

  if (pair == NULL)
    {
      pair = g_new0 (GgoLoraPair, 1);
      g_hash_table_insert (self->pairs, g_strdup (module), pair);
    }
  half = halves[kind].is_b ? &pair->b : &pair->a;
  if (*half != NULL)
    return ggo_weight_fail (error, GGO_ERROR_MALFORMED, "The tensor “%s” is there under two names",
                            name);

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
      if (g_str_has_suffix (*name, ".base_layer.weight"))
        continue;

      while (kind < G_N_ELEMENTS (halves) && !g_str_has_suffix (*name, halves[kind].suffix))
        kind++;
      if (kind == G_N_ELEMENTS (halves))
        return ggo_weight_fail (
            error, GGO_ERROR_UNSUPPORTED,
            "The tensor “%s” is no part of a low-rank pair. Merge such an adapter into its model",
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
    return ggo_weight_fail (error, GGO_ERROR_MALFORMED, "The adapter has no tensors");

  g_hash_table_iter_init (&iter, self->pairs);
  while (g_hash_table_iter_next (&iter, (gpointer *) &module, (gpointer *) &pair))
    {
      gsize n_axes;
      gint64 rank = pair->b != NULL ? ggo_tensor_get_shape (pair->b, &n_axes)[1] : 0;

      if (rank == 0 || pair->a == NULL ||
          ggo_tensor_get_shape (pair->a, &n_axes)[pair->is_table] != rank)
        return ggo_weight_fail (error, GGO_ERROR_MALFORMED,
                                "The module “%s” lacks two matrices of one rank", module);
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
        "This is no LoRA adapter, by its “adapter.type” and “general.architecture”");
  if (ggo_weight_file_get_metadata_type (file, trigger) != GGO_METADATA_TYPE_NONE)
    return ggo_weight_fail (error, GGO_ERROR_UNSUPPORTED, "“%s” is not supported", trigger);
  if (!isfinite (alpha))
    return ggo_weight_fail (error, GGO_ERROR_MALFORMED, "“adapter.lora.alpha” is no finite float");
  if (!read_pairs (self, file, cancellable, error) || !read_ranks (self, FALSE, error))
    return FALSE;

  g_hash_table_iter_init (&iter, self->pairs);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &pair))
    pair->scale = alpha != 0 ? pair->scale * alpha : 1;
  return TRUE;
}

static gboolean
check_settings (const GgoJson *config, GError **error)
{
  const char *start = ggo_json_get_string (config, "init_lora_weights", harmless_starts[0]);
  const char *type = ggo_json_get_string (config, "peft_type", "");

  if (!g_str_equal (type, "LORA"))
    return ggo_weight_fail (error, GGO_ERROR_UNSUPPORTED,
                            "“peft_type” in " CONFIG " is “%s”, but only “LORA” is supported",
                            type);
  if (!g_strv_contains (harmless_starts, start))
    return ggo_weight_fail (
        error, GGO_ERROR_UNSUPPORTED,
        "“init_lora_weights” in " CONFIG
        " is “%s”, which changes the model too. Have PEFT save it as a plain LoRA",
        start);

  for (gsize i = 0; i < ggo_json_length (config); i++)
    {
      const char *key = ggo_json_to_string (ggo_json_key_at (config, i), "");
      const GgoJson *value = ggo_json_at (config, i);
      gboolean is_set = ggo_json_length (value) > 0 || ggo_json_to_boolean (value, FALSE) ||
                        ggo_json_to_double (value, 0) != 0;

      if (is_set && !g_strv_contains (known_settings, key))
        return ggo_weight_fail (error, GGO_ERROR_UNSUPPORTED, "“%s” in " CONFIG " is not supported",
                                key);
    }
  return TRUE;
}

/* The keys of “alpha_pattern” match the ends of modules' names. */
static GPtrArray *
compile_patterns (const GgoJson *patterns, GError **error)
{
  g_autoptr (GPtrArray) regexes = g_ptr_array_new_with_free_func ((GDestroyNotify) g_regex_unref);

  for (gsize i = 0; i < ggo_json_length (patterns); i++)
    {
      const char *key = ggo_json_to_string (ggo_json_key_at (patterns, i), "(");
      g_autofree char *whole = g_strconcat ("^(.*\\.)?(", key, ")$", NULL);
      GRegex *regex = i < MAX_PATTERNS ? g_regex_new (whole, 0, 0, NULL) : NULL;

      if (regex == NULL)
        {
          g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
                       "“alpha_pattern” in " CONFIG
                       " must have up to %d regular expressions as keys",
                       MAX_PATTERNS);
          return NULL;
        }
      g_ptr_array_add (regexes, regex);
    }
  return g_steal_pointer (&regexes);
}

static gboolean
apply_alphas (GgoLoraFile *self, const GgoJson *config, GCancellable *cancellable, GError **error)
{
  const GgoJson *patterns = ggo_json_get (config, "alpha_pattern");
  g_autoptr (GPtrArray) regexes = compile_patterns (patterns, error);
  GHashTableIter iter;
  const char *module;
  GgoLoraPair *pair;

  g_hash_table_iter_init (&iter, self->pairs);
  while (regexes != NULL &&
         g_hash_table_iter_next (&iter, (gpointer *) &module, (gpointer *) &pair))
    {
      const GgoJson *alpha = NULL;

      for (guint i = 0; i < regexes->len && alpha == NULL; i++)
        if (g_cancellable_set_error_if_cancelled (cancellable, error))
          return FALSE;
        else if (g_regex_match (regexes->pdata[i], module, 0, NULL))
          alpha = ggo_json_at (patterns, i);

      alpha = alpha != NULL ? alpha : ggo_json_get (config, "lora_alpha");
      pair->scale *= alpha != NULL ? ggo_json_to_double (alpha, NAN) : 8;
      if (!isfinite (pair->scale))
        return ggo_weight_fail (
            error, GGO_ERROR_MALFORMED,
            "“lora_alpha” or “alpha_pattern” in " CONFIG " gives “%s” no number", module);
    }
  return regexes != NULL;
}

static gboolean
read_peft (GgoLoraFile *self,
           GFile *path,
           GgoWeightFile *file,
           GCancellable *cancellable,
           GError **error)
{
  g_autoptr (GFile) found = ggo_model_file_find (path, CONFIG, cancellable);
  g_autoptr (GgoJsonDocument) document =
      found != NULL ? ggo_json_load (found, cancellable, error) : NULL;
  const GgoJson *config = ggo_json_document_get_root (document);

  if (found == NULL && !g_cancellable_set_error_if_cancelled (cancellable, error))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                         "There is no " CONFIG " beside the weights, so they are no adapter");

  return document != NULL && check_settings (config, error) &&
         read_pairs (self, file, cancellable, error) &&
         read_ranks (self, ggo_json_get_boolean (config, "use_rslora", FALSE), error) &&
         apply_alphas (self, config, cancellable, error);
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
