#include "ggml-gobject/models/checkpoint/ggo-lora-file-private.h"

#include "ggml-gobject/core/base/ggo-data-type-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/formats/table/ggo-weight-table-private.h"
#include "ggml-gobject/models/checkpoint/ggo-builder-private.h"

#include <math.h>

#define CONFIG "adapter_config.json"
#define PEFT_PREFIX "base_model.model."
#define MAX_PATTERNS 4096
#define WRAPPED ".base_layer"

/* Of both “r” and “lora_alpha”. */
#define PEFT_DEFAULT 8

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
  "target_parameters",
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

/* The stacks that transformers has in a module of experts, from the last to the first. */
static const char *const stack_names[] = { "down_proj", "up_proj", "gate_up_proj" };

static gint64
get_length (GgoTensor *x, int axis)
{
  gsize n_axes;
  const gint64 *shape = ggo_tensor_get_shape (x, &n_axes);

  return shape[(int) n_axes + axis];
}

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
    return ggo_weight_fail (error, GGO_ERROR_UNSUPPORTED, "The tensor “%s” is no matrix of floats",
                            name);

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
      if (g_str_has_suffix (*name, WRAPPED ".weight"))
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
      gint64 rank = pair->b != NULL ? get_length (pair->b, -1) : 0;

      if (rank == 0 || pair->a == NULL || get_length (pair->a, pair->is_table ? -1 : -2) != rank)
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

/* A number that a module may have its own of. The keys of @patterns match the ends of names. */
typedef struct
{
  const GgoJson *usual;
  const GgoJson *patterns;
  GPtrArray *regexes;
} Setting;

static gboolean
read_setting (Setting *self,
              const GgoJson *config,
              const char *key,
              const char *patterns_key,
              GError **error)
{
  self->usual = ggo_json_get (config, key);
  self->patterns = ggo_json_get (config, patterns_key);
  self->regexes = g_ptr_array_new_with_free_func ((GDestroyNotify) g_regex_unref);
  for (gsize i = 0; i < ggo_json_length (self->patterns); i++)
    {
      const char *pattern = ggo_json_to_string (ggo_json_key_at (self->patterns, i), "(");
      g_autofree char *whole = g_strconcat ("^(.*\\.)?(", pattern, ")$", NULL);
      GRegex *regex = i < MAX_PATTERNS ? g_regex_new (whole, 0, 0, NULL) : NULL;

      if (regex == NULL)
        return ggo_weight_fail (error, GGO_ERROR_MALFORMED,
                                "“%s” in " CONFIG " must have up to %d regular expressions as keys",
                                patterns_key, MAX_PATTERNS);
      g_ptr_array_add (self->regexes, regex);
    }
  return TRUE;
}

/* NaN if it is no number. After a cancel, the result means nothing. */
static double
get_setting (const Setting *self, const char *name, GCancellable *cancellable)
{
  for (guint i = 0; i < self->regexes->len && !g_cancellable_is_cancelled (cancellable); i++)
    if (g_regex_match (self->regexes->pdata[i], name, 0, NULL))
      return ggo_json_to_double (ggo_json_at (self->patterns, i), NAN);
  return self->usual != NULL ? ggo_json_to_double (self->usual, NAN) : PEFT_DEFAULT;
}

typedef struct
{
  Setting rank;
  Setting alpha;
  GHashTable *parameters; /* those of “target_parameters”, which PEFT adapts without a module */
} Peft;

static void
peft_clear (Peft *self)
{
  g_clear_pointer (&self->rank.regexes, g_ptr_array_unref);
  g_clear_pointer (&self->alpha.regexes, g_ptr_array_unref);
  g_clear_pointer (&self->parameters, g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Peft, peft_clear)

static gboolean
peft_init (Peft *self, const GgoJson *config, GError **error)
{
  const GgoJson *parameters = ggo_json_get (config, "target_parameters");

  self->parameters = g_hash_table_new (ggo_weight_hash_name, g_str_equal);
  for (gsize i = 0; i < ggo_json_length (parameters); i++)
    g_hash_table_add (self->parameters,
                      (gpointer) ggo_json_to_string (ggo_json_at (parameters, i), ""));
  return read_setting (&self->rank, config, "r", "rank_pattern", error) &&
         read_setting (&self->alpha, config, "lora_alpha", "alpha_pattern", error);
}

static gboolean
is_target (const Peft *peft, const char *parameter)
{
  for (const char *dot = strchr (parameter, '.'); dot != NULL; dot = strchr (dot + 1, '.'))
    if (g_hash_table_contains (peft->parameters, dot + 1))
      return TRUE;
  return g_hash_table_contains (peft->parameters, parameter);
}

/* PEFT wraps a module once for each parameter that it adapts, and names a pair only by how many
 * wrappers lie around its own. Gives the name of the stack, or NULL if @key is of none. */
static char *
name_stack (const Peft *peft, const char *key)
{
  g_autofree char *module = g_strdup (key);
  gsize depth = 0;

  for (; depth < G_N_ELEMENTS (stack_names) && g_str_has_suffix (module, WRAPPED); depth++)
    module[strlen (module) - strlen (WRAPPED)] = '\0';

  for (gsize i = 0; g_str_has_suffix (module, ".experts") && i < G_N_ELEMENTS (stack_names); i++)
    {
      g_autofree char *name = g_strconcat (module, ".", stack_names[i], NULL);

      if (is_target (peft, name) && depth-- == 0)
        return g_steal_pointer (&name);
    }
  return NULL;
}

/* Takes over @name. @pair only borrows its tensors. */
static gboolean
add_stacks (GgoLoraFile *self, char *name, GgoLoraPair pair, GError **error)
{
  g_autofree char *own = name;

  if (g_hash_table_contains (self->pairs, name))
    return ggo_weight_fail (error, GGO_ERROR_MALFORMED, "The module “%s” is there under two names",
                            name);
  g_object_ref (pair.a);
  g_object_ref (pair.b);
  return g_hash_table_insert (self->pairs, g_steal_pointer (&own), g_memdup2 (&pair, sizeof pair));
}

/* The pair for a stack is stored as [experts × rank, inputs] and [outputs, rank × experts]. */
static gboolean
unfold_stack (GgoLoraFile *self,
              const Peft *peft,
              const char *key,
              GCancellable *cancellable,
              GError **error)
{
  g_autofree char *name = name_stack (peft, key);
  GgoLoraPair pair = *(GgoLoraPair *) g_hash_table_lookup (self->pairs, key);
  g_auto (GgoBuilder) builder = { 0 };
  double rank;

  if (name == NULL || pair.a == NULL || pair.b == NULL)
    return TRUE;

  rank = get_setting (&peft->rank, name, cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  if (!(rank >= 1 && rank <= G_MAXINT) || get_length (pair.a, -2) % (gint64) rank != 0)
    return ggo_weight_fail (error, GGO_ERROR_MALFORMED,
                            "“r” or “rank_pattern” in " CONFIG " does not fit “%s”", name);

  pair.a =
      GGO_BUILD (&builder, reshape, pair.a, GGO_DIMS (-1, (gint64) rank, get_length (pair.a, -1)));
  pair.b =
      GGO_BUILD (&builder, reshape, pair.b, GGO_DIMS (get_length (pair.b, -2), (gint64) rank, -1));
  pair.b = GGO_BUILD (&builder, permute, pair.b, ((const int[]){ 2, 0, 1 }), 3);
  g_hash_table_remove (self->pairs, key);
  return ggo_builder_check (&builder, error) &&
         add_stacks (self, g_steal_pointer (&name), pair, error);
}

static gboolean
apply_alpha (GgoLoraFile *self,
             const Peft *peft,
             const char *module,
             GCancellable *cancellable,
             GError **error)
{
  g_autofree char *weight = g_strconcat (module, ".weight", NULL);
  GgoLoraPair *pair = g_hash_table_lookup (self->pairs, module);

  pair->scale *=
      get_setting (&peft->alpha, is_target (peft, weight) ? weight : module, cancellable);
  return isfinite (pair->scale) ||
         ggo_weight_fail (error, GGO_ERROR_MALFORMED,
                          "“lora_alpha” or “alpha_pattern” in " CONFIG " gives “%s” no number",
                          module);
}

static gboolean
are_alike (GgoTensor *x, GgoTensor *y)
{
  return ggo_tensor_get_data_type (x) == ggo_tensor_get_data_type (y) &&
         get_length (x, -1) == get_length (y, -1) && get_length (x, -2) == get_length (y, -2);
}

static const char *
rename_part (const char *part)
{
  return g_str_equal (part, "w1")   ? "gate_proj"
         : g_str_equal (part, "w2") ? "down_proj"
         : g_str_equal (part, "w3") ? "up_proj"
                                    : part;
}

/* Older versions of transformers had a module for each expert. Given that of the first, this makes
 * one pair of them all. Those after a gap stay, to be refused as modules that no model has. */
static gboolean
stack_experts (GgoLoraFile *self,
               const Peft *peft,
               const char *key,
               GCancellable *cancellable,
               GError **error)
{
  const char *middle = g_strrstr (key, ".experts.0.");
  const char *part = middle != NULL ? middle + strlen (".experts.0.") : NULL;
  g_autofree char *module =
      middle != NULL ? g_strdup_printf ("%.*s.experts", (int) (middle - key), key) : NULL;
  g_autoptr (GPtrArray) as = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GPtrArray) bs = g_ptr_array_new_with_free_func (g_object_unref);
  g_auto (GgoBuilder) builder = { 0 };
  GgoLoraPair stacks = *(GgoLoraPair *) g_hash_table_lookup (self->pairs, key);

  if (module == NULL)
    return TRUE;

  while (!g_cancellable_set_error_if_cancelled (cancellable, error))
    {
      g_autofree char *name = g_strdup_printf ("%s.%u.%s", module, as->len, part);
      const GgoLoraPair *pair = g_hash_table_lookup (self->pairs, name);

      if (pair == NULL)
        {
          stacks.a = GGO_BUILD (&builder, stack_lazily, as);
          stacks.b = GGO_BUILD (&builder, stack_lazily, bs);
          return ggo_builder_check (&builder, error) &&
                 add_stacks (self, g_strconcat (module, ".", rename_part (part), NULL), stacks,
                             error);
        }
      if (pair->is_table || ggo_tensor_get_rank (pair->a) != 2 || pair->scale != stacks.scale ||
          !are_alike (pair->a, stacks.a) || !are_alike (pair->b, stacks.b))
        return ggo_weight_fail (error, GGO_ERROR_UNSUPPORTED,
                                "“%s” has another rank, alpha or type than the first expert", name);

      g_ptr_array_add (as, g_object_ref (pair->a));
      g_ptr_array_add (bs, g_object_ref (pair->b));
      g_hash_table_remove (self->pairs, name);
    }
  return FALSE;
}

/* @func may add and remove pairs. It sees those that were there at first, and still are. */
static gboolean
visit_pairs (
    GgoLoraFile *self,
    const Peft *peft,
    gboolean (*func) (GgoLoraFile *, const Peft *, const char *, GCancellable *, GError **),
    GCancellable *cancellable,
    GError **error)
{
  g_autofree gpointer *keys = g_hash_table_get_keys_as_array (self->pairs, NULL);
  g_auto (GStrv) names = g_strdupv ((char **) keys);

  for (char **name = names; *name != NULL; name++)
    if ((g_hash_table_contains (self->pairs, *name) &&
         !func (self, peft, *name, cancellable, error)) ||
        g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
  return TRUE;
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
  g_auto (Peft) peft = { 0 };

  if (found == NULL && !g_cancellable_set_error_if_cancelled (cancellable, error))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                         "There is no " CONFIG " beside the weights, so they are no adapter");

  return document != NULL && check_settings (config, error) && peft_init (&peft, config, error) &&
         read_pairs (self, file, cancellable, error) &&
         visit_pairs (self, &peft, unfold_stack, cancellable, error) &&
         read_ranks (self, ggo_json_get_boolean (config, "use_rslora", FALSE), error) &&
         visit_pairs (self, &peft, apply_alpha, cancellable, error) &&
         visit_pairs (self, &peft, stack_experts, cancellable, error);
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
