#include "ggml-gobject/models/checkpoint/ggo-lora-peft-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/formats/table/ggo-weight-table-private.h"
#include "ggml-gobject/models/checkpoint/ggo-builder-private.h"

#include <math.h>

#define MAX_PATTERNS 4096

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

/* The stacks that transformers has in a module of experts, from the last to the first. */
static const char *const stack_names[] = { "down_proj", "up_proj", "gate_up_proj" };

static gint64
get_length (GgoTensor *x, int axis)
{
  gsize n_axes;
  const gint64 *shape = ggo_tensor_get_shape (x, &n_axes);

  return shape[(int) n_axes + axis];
}

static gboolean
check_settings (const GgoJson *config, GError **error)
{
  const char *start = ggo_json_get_string (config, "init_lora_weights", harmless_starts[0]);
  const char *type = ggo_json_get_string (config, "peft_type", "");

  if (!g_str_equal (type, "LORA"))
    return ggo_weight_fail (
        error, GGO_ERROR_UNSUPPORTED,
        _ ("“peft_type” in adapter_config.json is “%s”, but only “LORA” is supported"), type);
  if (!g_strv_contains (harmless_starts, start))
    return ggo_weight_fail (error, GGO_ERROR_UNSUPPORTED,
                            _ ("“init_lora_weights” in adapter_config.json is “%s”, which changes "
                               "the model too. Have PEFT save it as a plain LoRA"),
                            start);

  for (gsize i = 0; i < ggo_json_length (config); i++)
    {
      const char *key = ggo_json_to_string (ggo_json_key_at (config, i), "");
      const GgoJson *value = ggo_json_at (config, i);
      gboolean is_set = ggo_json_length (value) > 0 || ggo_json_to_boolean (value, FALSE) ||
                        ggo_json_to_double (value, 0) != 0;

      if (is_set && !g_strv_contains (known_settings, key))
        return ggo_weight_fail (error, GGO_ERROR_UNSUPPORTED,
                                _ ("“%s” in adapter_config.json is not supported"), key);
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
              GCancellable *cancellable,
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
        return ggo_weight_fail (
            error, GGO_ERROR_MALFORMED,
            _ ("“%s” in adapter_config.json must have up to %d regular expressions as keys"),
            patterns_key, MAX_PATTERNS);
      g_ptr_array_add (self->regexes, regex);
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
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

struct _GgoPeft
{
  Setting rank;
  Setting alpha;
  GHashTable *parameters; /* those of “target_parameters”, which PEFT adapts without a module */
};

void
ggo_peft_free (GgoPeft *self)
{
  g_clear_pointer (&self->rank.regexes, g_ptr_array_unref);
  g_clear_pointer (&self->alpha.regexes, g_ptr_array_unref);
  g_clear_pointer (&self->parameters, g_hash_table_unref);
  g_free (self);
}

GgoPeft *
ggo_peft_new (const GgoJson *config, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoPeft) self = g_new0 (GgoPeft, 1);
  const GgoJson *parameters = ggo_json_get (config, "target_parameters");

  self->parameters = g_hash_table_new (ggo_weight_hash_name, g_str_equal);
  for (gsize i = 0; i < ggo_json_length (parameters); i++)
    g_hash_table_add (self->parameters,
                      (gpointer) ggo_json_to_string (ggo_json_at (parameters, i), ""));
  if (!check_settings (config, error) ||
      !read_setting (&self->rank, config, "r", "rank_pattern", cancellable, error) ||
      !read_setting (&self->alpha, config, "lora_alpha", "alpha_pattern", cancellable, error))
    return NULL;
  return g_steal_pointer (&self);
}

static gboolean
is_target (const GgoPeft *self, const char *parameter)
{
  for (const char *dot = strchr (parameter, '.'); dot != NULL; dot = strchr (dot + 1, '.'))
    if (g_hash_table_contains (self->parameters, dot + 1))
      return TRUE;
  return g_hash_table_contains (self->parameters, parameter);
}

/* PEFT wraps a module once for each parameter that it adapts, and names a pair only by how many
 * wrappers lie around its own. Gives the name of the stack, or NULL if @key is of none. */
static char *
name_stack (const GgoPeft *self, const char *key)
{
  g_autofree char *module = g_strdup (key);
  gsize depth = 0;

  for (; depth < G_N_ELEMENTS (stack_names) && g_str_has_suffix (module, GGO_PEFT_WRAPPED); depth++)
    module[strlen (module) - strlen (GGO_PEFT_WRAPPED)] = '\0';

  for (gsize i = 0; g_str_has_suffix (module, ".experts") && i < G_N_ELEMENTS (stack_names); i++)
    {
      g_autofree char *name = g_strconcat (module, ".", stack_names[i], NULL);

      if (is_target (self, name) && depth-- == 0)
        return g_steal_pointer (&name);
    }
  return NULL;
}

/* Takes over @name. @pair only borrows its tensors. */
static gboolean
add_stacks (GHashTable *pairs, char *name, GgoLoraPair pair, GError **error)
{
  g_autofree char *own = name;

  if (g_hash_table_contains (pairs, name))
    return ggo_weight_fail (error, GGO_ERROR_MALFORMED,
                            _ ("The module “%s” is there under two names"), name);
  g_object_ref (pair.a);
  g_object_ref (pair.b);
  return g_hash_table_insert (pairs, g_steal_pointer (&own), g_memdup2 (&pair, sizeof pair));
}

/* The pair for a stack is stored as [experts × rank, inputs] and [outputs, rank × experts]. */
static gboolean
unfold_stack (const GgoPeft *self,
              GHashTable *pairs,
              const char *key,
              GCancellable *cancellable,
              GError **error)
{
  g_autofree char *name = name_stack (self, key);
  GgoLoraPair pair = *(GgoLoraPair *) g_hash_table_lookup (pairs, key);
  g_auto (GgoBuilder) builder = { 0 };
  double rank;

  if (name == NULL || pair.a == NULL || pair.b == NULL)
    return TRUE;

  rank = get_setting (&self->rank, name, cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  if (!(rank >= 1 && rank <= G_MAXINT) || get_length (pair.a, -2) % (gint64) rank != 0)
    return ggo_weight_fail (error, GGO_ERROR_MALFORMED,
                            _ ("“r” or “rank_pattern” in adapter_config.json does not fit “%s”"),
                            name);

  pair.a =
      GGO_BUILD (&builder, reshape, pair.a, GGO_DIMS (-1, (gint64) rank, get_length (pair.a, -1)));
  pair.b =
      GGO_BUILD (&builder, reshape, pair.b, GGO_DIMS (get_length (pair.b, -2), (gint64) rank, -1));
  pair.b = GGO_BUILD (&builder, permute, pair.b, ((const int[]){ 2, 0, 1 }), 3);
  g_hash_table_remove (pairs, key);
  return ggo_builder_check (&builder, error) &&
         add_stacks (pairs, g_steal_pointer (&name), pair, error);
}

static gboolean
apply_alpha (const GgoPeft *self,
             GHashTable *pairs,
             const char *module,
             GCancellable *cancellable,
             GError **error)
{
  g_autofree char *weight = g_strconcat (module, ".weight", NULL);
  GgoLoraPair *pair = g_hash_table_lookup (pairs, module);

  pair->scale *=
      get_setting (&self->alpha, is_target (self, weight) ? weight : module, cancellable);
  return isfinite (pair->scale) ||
         ggo_weight_fail (
             error, GGO_ERROR_MALFORMED,
             _ ("“lora_alpha” or “alpha_pattern” in adapter_config.json gives “%s” no number"),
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
stack_experts (const GgoPeft *self,
               GHashTable *pairs,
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
  GgoLoraPair stacks = *(GgoLoraPair *) g_hash_table_lookup (pairs, key);

  if (module == NULL)
    return TRUE;

  while (!g_cancellable_set_error_if_cancelled (cancellable, error))
    {
      g_autofree char *name = g_strdup_printf ("%s.%u.%s", module, as->len, part);
      const GgoLoraPair *pair = g_hash_table_lookup (pairs, name);

      if (pair == NULL)
        {
          stacks.a = GGO_BUILD (&builder, stack_lazily, as);
          stacks.b = GGO_BUILD (&builder, stack_lazily, bs);
          return ggo_builder_check (&builder, error) &&
                 add_stacks (pairs, g_strconcat (module, ".", rename_part (part), NULL), stacks,
                             error);
        }
      if (pair->is_table || ggo_tensor_get_rank (pair->a) != 2 || pair->scale != stacks.scale ||
          !are_alike (pair->a, stacks.a) || !are_alike (pair->b, stacks.b))
        return ggo_weight_fail (error, GGO_ERROR_UNSUPPORTED,
                                _ ("“%s” has another rank, alpha or type than the first expert"),
                                name);

      g_ptr_array_add (as, g_object_ref (pair->a));
      g_ptr_array_add (bs, g_object_ref (pair->b));
      g_hash_table_remove (pairs, name);
    }
  return FALSE;
}

/* @func may add and remove pairs. It sees those that were there at first, and still are. */
static gboolean
visit_pairs (
    const GgoPeft *self,
    GHashTable *pairs,
    gboolean (*func) (const GgoPeft *, GHashTable *, const char *, GCancellable *, GError **),
    GCancellable *cancellable,
    GError **error)
{
  g_autofree gpointer *keys = g_hash_table_get_keys_as_array (pairs, NULL);
  g_auto (GStrv) names = g_strdupv ((char **) keys);

  for (char **name = names; *name != NULL; name++)
    if ((g_hash_table_contains (pairs, *name) && !func (self, pairs, *name, cancellable, error)) ||
        g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
  return TRUE;
}

gboolean
ggo_peft_unfold_stacks (const GgoPeft *self,
                        GHashTable *pairs,
                        GCancellable *cancellable,
                        GError **error)
{
  return visit_pairs (self, pairs, unfold_stack, cancellable, error);
}

gboolean
ggo_peft_apply_alphas (const GgoPeft *self,
                       GHashTable *pairs,
                       GCancellable *cancellable,
                       GError **error)
{
  return visit_pairs (self, pairs, apply_alpha, cancellable, error);
}

gboolean
ggo_peft_stack_experts (const GgoPeft *self,
                        GHashTable *pairs,
                        GCancellable *cancellable,
                        GError **error)
{
  return visit_pairs (self, pairs, stack_experts, cancellable, error);
}
