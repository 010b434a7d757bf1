#include "ggml-gobject/models/layers/ggo-layers-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#define MAX_RANK 8

static const struct
{
  const char *name;
  GgoActivation activation;
} activations[] = {
  { "gelu", GGO_ACTIVATION_GELU },
  { "gelu_python", GGO_ACTIVATION_GELU },
  { "gelu_accurate", GGO_ACTIVATION_GELU_TANH },
  { "gelu_fast", GGO_ACTIVATION_GELU_TANH },
  { "gelu_new", GGO_ACTIVATION_GELU_TANH },
  { "gelu_python_tanh", GGO_ACTIVATION_GELU_TANH },
  { "gelu_pytorch_tanh", GGO_ACTIVATION_GELU_TANH },
  { "relu", GGO_ACTIVATION_RELU },
  { "relu2", GGO_ACTIVATION_RELU_SQUARED },
  { "silu", GGO_ACTIVATION_SILU },
  { "swish", GGO_ACTIVATION_SILU },
};

static GgoActivation
find_activation (GgoCheckpoint *checkpoint, const char *key, const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (activations); i++)
    if (g_str_equal (name, activations[i].name))
      return activations[i].activation;

  ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, key, NULL,
                         _ ("is “%s”, which is not supported"), name);
  return GGO_ACTIVATION_GELU;
}

GgoActivation
ggo_activation_read (GgoCheckpoint *checkpoint, const char *key, const char *fallback)
{
  g_autofree char *name = ggo_checkpoint_dup_string (checkpoint, key, NULL, fallback);
  GgoActivation activation = find_activation (checkpoint, key, name);

  if (activation != find_activation (checkpoint, key, fallback))
    ggo_checkpoint_lose_setting (checkpoint, key);
  return activation;
}

gint64
ggo_layers_get_length (GgoTensor *x, int axis)
{
  gsize rank;
  const gint64 *shape = ggo_tensor_get_shape (x, &rank);

  return (int) rank + axis >= 0 ? shape[(int) rank + axis] : 1;
}

static const char *
get_gguf_prefix (GgoLayers *layers)
{
  return layers->gguf_prefix != NULL ? layers->gguf_prefix : "blk";
}

static char *
spell_as (GgoLayers *layers, const char *prefix, const char *name, const char *parameter)
{
  const char *dot = parameter[0] != '\0' ? "." : "";

  if (layers->layer < 0)
    return g_strconcat (name, dot, parameter, NULL);
  return g_strdup_printf ("%s.%d.%s%s%s", prefix, layers->layer, name, dot, parameter);
}

static char *
spell (GgoLayers *layers, const char *name, const char *gguf, const char *parameter)
{
  return layers->checkpoint->is_gguf ? spell_as (layers, get_gguf_prefix (layers), gguf, parameter)
                                     : spell_as (layers, layers->layer_prefix, name, parameter);
}

char *
ggo_layers_spell (GgoLayers *layers, gboolean for_gguf, const char *name)
{
  return spell_as (layers, for_gguf ? get_gguf_prefix (layers) : layers->layer_prefix, name, "");
}

void
ggo_layers_export (GgoLayers *layers, const char *name, GgoTensor *weight)
{
  if (layers->exported == NULL || layers->builder.error != NULL)
    return;

  if (weight == NULL)
    g_hash_table_remove (layers->exported, name);
  else
    g_hash_table_insert (layers->exported, g_strdup (name), g_object_ref (weight));
}

void
ggo_layers_export_untied (GgoLayers *layers)
{
  if (layers->is_tied)
    ggo_layers_export (layers, "output.weight",
                       g_hash_table_lookup (layers->exported, "token_embd.weight"));
}

static GgoTensor *
collect (GgoLayers *layers, GgoTensor *weight, const char *gguf, const char *parameter)
{
  g_autofree char *name = layers->exported != NULL
                              ? spell_as (layers, get_gguf_prefix (layers), gguf, parameter)
                              : NULL;

  ggo_layers_export (layers, name, weight);
  return weight;
}

GgoTensor *
ggo_layers_export_as (GgoLayers *layers, const char *gguf, GgoTensor *weight)
{
  return collect (layers, weight, gguf, "");
}

GgoTensor *
ggo_layers_find_exported (GgoLayers *layers, const char *gguf)
{
  g_autofree char *name = spell_as (layers, get_gguf_prefix (layers), gguf, "");

  return layers->exported != NULL && layers->builder.error == NULL
             ? g_hash_table_lookup (layers->exported, name)
             : NULL;
}

gboolean
ggo_layers_holds (GgoLayers *layers, const char *name, const char *gguf)
{
  g_autofree char *full = spell (layers, name, gguf, "");

  return ggo_checkpoint_has (layers->checkpoint, full);
}

GgoTensor *
ggo_layers_get_full (GgoLayers *layers,
                     const char *name,
                     const char *gguf,
                     GgoLinearFlags flags,
                     const gint64 *shape,
                     gsize rank)
{
  g_autofree char *full = spell (layers, name, gguf, "");
  GgoWeightRole role = flags & GGO_LINEAR_EXACT ? GGO_WEIGHT_ROLE_EXACT
                                                : ggo_recipe_get_role (gguf, layers->is_tied);
  GgoTensor *weight = ggo_checkpoint_get (layers->checkpoint, &layers->builder, full, role,
                                          (flags & GGO_LINEAR_TRANSPOSED) != 0, shape, rank);

  return ggo_layers_export_as (layers, gguf, weight);
}

GgoTensor *
ggo_layers_get (GgoLayers *layers,
                const char *name,
                const char *gguf,
                const gint64 *shape,
                gsize rank)
{
  return ggo_layers_get_full (layers, name, gguf, GGO_LINEAR_PLAIN, shape, rank);
}

gboolean
ggo_layers_has (GgoLayers *layers, const char *name, const char *gguf)
{
  g_autofree char *full = NULL;

  if ((layers->checkpoint->is_gguf ? gguf : name) == NULL)
    return FALSE;

  full = spell (layers, name, gguf, "weight");
  return ggo_checkpoint_has (layers->checkpoint, full);
}

void
ggo_layers_skip (GgoLayers *layers, const char *name, const char *gguf)
{
  g_autofree char *full = spell (layers, name, gguf, "weight");

  ggo_checkpoint_skip (layers->checkpoint, full);
  ggo_layers_adapt (layers, NULL, NULL, name, gguf, (GgoModule){ 0 });
}

GgoTensor *
ggo_layers_name (GgoLayers *layers, GgoTensor *x, const char *name)
{
  g_autofree char *full = NULL;

  if (layers->layer >= 0)
    full = g_strdup_printf ("%s.%d%s%s", layers->layer_prefix, layers->layer, name ? "." : "",
                            name ? name : "");
  if (layers->builder.error == NULL)
    ggo_tensor_set_name (x, full != NULL ? full : name);
  return x;
}

/* NULL if it is absent and not @required. Early checkpoints have other names for it. */
static GgoTensor *
get_vector (GgoLayers *layers,
            const char *name,
            const char *gguf,
            gboolean is_bias,
            gboolean required,
            gint64 length)
{
  g_autofree char *usual = spell (layers, name, gguf, is_bias ? "bias" : "weight");
  g_autofree char *former = spell (layers, name, gguf, is_bias ? "beta" : "gamma");
  const char *full = ggo_checkpoint_has (layers->checkpoint, former) ? former : usual;
  GgoTensor *vector;

  if (!required && !ggo_checkpoint_has (layers->checkpoint, full))
    return NULL;
  vector = ggo_checkpoint_get (layers->checkpoint, &layers->builder, full, GGO_WEIGHT_ROLE_EXACT,
                               FALSE, GGO_DIMS (length));
  return collect (layers, vector, gguf, is_bias ? "bias" : "weight");
}

static GgoTensor *
get_matrix (GgoLayers *layers,
            const char *name,
            const char *gguf,
            gboolean transposed,
            gint64 n_rows,
            gint64 width)
{
  g_autofree char *full = spell (layers, name, gguf, "weight");
  GgoTensor *matrix = ggo_checkpoint_get (layers->checkpoint, &layers->builder, full,
                                          ggo_recipe_get_role (gguf, layers->is_tied), transposed,
                                          GGO_DIMS (n_rows, width));

  return collect (layers, matrix, gguf, "weight");
}

GgoTensor *
ggo_layers_table (GgoLayers *layers,
                  const char *name,
                  const char *gguf,
                  gint64 n_rows,
                  gint64 width)
{
  return get_matrix (layers, name, gguf, FALSE, n_rows, width);
}

GgoTensor *
ggo_layers_look_up (GgoLayers *layers, GgoTensor *table, GgoTensor *ids)
{
  GgoTensor *x = OP (take, table, ids, 0);

  return ggo_tensor_get_data_type (x) == GGO_DATA_TYPE_F32 ? x : OP (cast, x, GGO_DATA_TYPE_F32);
}

GgoTensor *
ggo_layers_apply_factors (GgoLayers *layers,
                          GgoTensor *x,
                          const char *gguf,
                          gint64 count,
                          GgoTensor *indices)
{
  g_autofree char *name = spell_as (layers, get_gguf_prefix (layers), gguf, "");
  GgoTensor *factors =
      ggo_checkpoint_get_factors (layers->checkpoint, &layers->builder, name, count);

  if (factors == NULL)
    return x;
  if (indices != NULL)
    factors = OP (expand_dims, OP (take, factors, indices, 0), -1);
  return OP (multiply, x, factors);
}

GgoTensor *
ggo_layers_add_bias (GgoLayers *layers, GgoTensor *x, const char *name, const char *gguf)
{
  GgoTensor *bias = get_vector (layers, name, gguf, TRUE, FALSE, ggo_layers_get_length (x, -1));

  return bias != NULL ? OP (add, x, bias) : x;
}

GgoTensor *
ggo_layers_linear_full (GgoLayers *layers,
                        GgoTensor *x,
                        const char *name,
                        const char *gguf,
                        gint64 n_outputs,
                        GgoLinearFlags flags)
{
  const GgoModule module = { .n_outputs = n_outputs, .n_inputs = ggo_layers_get_length (x, -1) };
  GgoTensor *weight = get_matrix (layers, name, gguf, (flags & GGO_LINEAR_TRANSPOSED) != 0,
                                  n_outputs, module.n_inputs);
  g_autofree char *gguf_weight = g_strconcat (gguf, ".weight", NULL);
  GgoTensor *y = OP (matmul, x, OP (transpose, weight));

  y = ggo_layers_apply_factors (layers, y, gguf_weight, 1, NULL);
  if (flags & GGO_LINEAR_BIAS)
    y = ggo_layers_add_bias (layers, y, name, gguf);
  return ggo_layers_name (layers, ggo_layers_adapt (layers, x, y, name, gguf, module), name);
}

GgoTensor *
ggo_layers_linear (GgoLayers *layers,
                   GgoTensor *x,
                   const char *name,
                   const char *gguf,
                   gint64 n_outputs)
{
  return ggo_layers_linear_full (layers, x, name, gguf, n_outputs, GGO_LINEAR_BIAS);
}

/* The whole matrix has been exported under the name of its first part. */
static void
export_parts (GgoLayers *layers, const GgoProjection *parts, gsize n_parts)
{
  g_autofree char *name = g_strconcat (parts[0].gguf, ".weight", NULL);
  GgoTensor *whole = ggo_layers_find_exported (layers, name);
  gint64 first = 0;

  for (gsize i = 0; whole != NULL && i < n_parts; first += parts[i++].width)
    collect (layers, OP (slice, whole, 0, first, first + parts[i].width, 1), parts[i].gguf,
             "weight");
}

/* An adapter for a folder's fused matrix also fits the parts that GGUF makes of it. */
static void
adapt_together (GgoLayers *layers,
                GgoTensor *x,
                const char *fused,
                GgoProjection *parts,
                gsize n_parts,
                gint64 width)
{
  const GgoModule module = { .n_outputs = width, .n_inputs = ggo_layers_get_length (x, -1) };
  GgoTensor *zero = OP (new_scalar, GGO_DATA_TYPE_F32, 0);
  GgoTensor *change = ggo_layers_adapt (layers, x, zero, fused, NULL, module);

  for (gsize i = n_parts; change != zero && i-- > 0; width -= parts[i].width)
    parts[i].result =
        OP (add, parts[i].result, OP (slice, change, -1, width - parts[i].width, width, 1));
}

void
ggo_layers_project (GgoLayers *layers,
                    GgoTensor *x,
                    const char *fused,
                    const char *fused_gguf,
                    GgoProjection *parts,
                    gsize n_parts,
                    GgoLinearFlags flags)
{
  gint64 end = 0;
  GgoTensor *y;

  for (gsize i = 0; i < n_parts; i++)
    end += parts[i].width;

  if (!ggo_layers_has (layers, fused, fused_gguf))
    {
      for (GgoProjection *part = parts; part < parts + n_parts; part++)
        part->result =
            ggo_layers_linear_full (layers, x, part->name, part->gguf, part->width, flags);
      if (fused != NULL)
        adapt_together (layers, x, fused, parts, n_parts, end);
      return;
    }

  y = ggo_layers_linear_full (layers, x, fused != NULL ? fused : fused_gguf,
                              fused_gguf != NULL ? fused_gguf : parts[0].gguf, end, flags);
  if (fused_gguf == NULL)
    export_parts (layers, parts, n_parts);
  for (gsize i = n_parts; i-- > 0; end -= parts[i].width)
    {
      GgoProjection *part = &parts[i];
      const GgoModule module = { .n_outputs = part->width,
                                 .n_inputs = ggo_layers_get_length (x, -1) };

      part->result =
          ggo_layers_adapt (layers, x, OP (slice, y, -1, end - part->width, end, 1),
                            part->name != NULL ? part->name : part->gguf, part->gguf, module);
    }
}

static GgoTensor *
apply_part (GgoLayers *layers,
            GgoTensor *x,
            const char *module,
            const char *suffix,
            const char *part,
            gint64 n_outputs,
            GgoLinearFlags flags)
{
  g_autofree char *name = g_strdup_printf ("%s.%s_proj", module, part);
  g_autofree char *gguf = g_strdup_printf ("ffn_%s%s", part, suffix);

  return ggo_layers_linear_full (layers, x, name, gguf, n_outputs, flags);
}

GgoTensor *
ggo_layers_gated_mlp (GgoLayers *layers,
                      GgoTensor *x,
                      const char *name,
                      const char *suffix,
                      gint64 inner_width,
                      GgoActivation activation,
                      GgoLinearFlags flags)
{
  GgoTensor *gate = apply_part (layers, x, name, suffix, "gate", inner_width, flags);
  GgoTensor *up = apply_part (layers, x, name, suffix, "up", inner_width, flags);

  up = OP (multiply, ggo_layers_activate (layers, gate, activation), up);
  return apply_part (layers, up, name, suffix, "down", ggo_layers_get_length (x, -1), flags);
}

static GgoTensor *
layer_norm (GgoLayers *layers,
            GgoTensor *x,
            const char *name,
            const char *gguf,
            gboolean needs_bias)
{
  gint64 width = ggo_layers_get_length (x, -1);
  GgoTensor *weight = get_vector (layers, name, gguf, FALSE, TRUE, width);
  GgoTensor *bias = get_vector (layers, name, gguf, TRUE, needs_bias, width);

  return ggo_layers_name (layers, OP (layer_norm, x, weight, bias, layers->epsilon), name);
}

GgoTensor *
ggo_layers_layer_norm (GgoLayers *layers, GgoTensor *x, const char *name, const char *gguf)
{
  return layer_norm (layers, x, name, gguf, TRUE);
}

GgoTensor *
ggo_layers_plain_layer_norm (GgoLayers *layers, GgoTensor *x, const char *name, const char *gguf)
{
  return layer_norm (layers, x, name, gguf, FALSE);
}

GgoTensor *
ggo_layers_rms_norm_full (GgoLayers *layers,
                          GgoTensor *x,
                          const char *name,
                          const char *gguf,
                          double offset,
                          double epsilon)
{
  GgoTensor *weight = get_vector (layers, name, gguf, FALSE, TRUE, ggo_layers_get_length (x, -1));

  if (offset != 0)
    weight = collect (layers, OP (add_scalar, weight, offset), gguf, "weight");
  return ggo_layers_name (layers, OP (rms_norm, x, weight, epsilon), name);
}

GgoTensor *
ggo_layers_rms_norm (GgoLayers *layers,
                     GgoTensor *x,
                     const char *name,
                     const char *gguf,
                     double offset)
{
  return ggo_layers_rms_norm_full (layers, x, name, gguf, offset, layers->epsilon);
}

GgoTensor *
ggo_layers_centered_norm (GgoLayers *layers, GgoTensor *x, const char *name, const char *gguf)
{
  return ggo_layers_rms_norm (layers, x, name, gguf, layers->checkpoint->is_gguf ? 0 : 1);
}

GgoTensor *
ggo_layers_activate (GgoLayers *layers, GgoTensor *x, GgoActivation activation)
{
  switch (activation)
    {
    case GGO_ACTIVATION_GELU:
      return OP (gelu, x);
    case GGO_ACTIVATION_GELU_TANH:
      return OP (gelu_tanh, x);
    case GGO_ACTIVATION_RELU:
      return OP (relu, x);
    case GGO_ACTIVATION_RELU_SQUARED:
      return OP (square, OP (relu, x));
    case GGO_ACTIVATION_SILU:
    default:
      return OP (silu, x);
    }
}

GgoTensor *
ggo_layers_cap (GgoLayers *layers, GgoTensor *x, double cap)
{
  return cap == 0 ? x : OP (multiply_scalar, OP (tanh, OP (divide_scalar, x, cap)), cap);
}

/* Replaces the last @n_old axes of @x by those of @tail. */
static GgoTensor *
reshape_tail (GgoLayers *layers, GgoTensor *x, gsize n_old, const gint64 *tail, gsize n_new)
{
  gint64 shape[MAX_RANK + 1];
  gsize rank;
  const gint64 *old = ggo_tensor_get_shape (x, &rank);
  gsize n_kept = rank > n_old ? rank - n_old : 0;

  for (gsize i = 0; i < n_kept + n_new; i++)
    shape[i] = i < n_kept ? old[i] : tail[i - n_kept];
  return OP (reshape, x, shape, n_kept + n_new);
}

GgoTensor *
ggo_layers_split_heads (GgoLayers *layers, GgoTensor *x, gint64 head_size)
{
  return OP (swapaxes, reshape_tail (layers, x, 1, GGO_DIMS (-1, head_size)), -2, -3);
}

GgoTensor *
ggo_layers_join_heads (GgoLayers *layers, GgoTensor *x)
{
  return reshape_tail (layers, OP (swapaxes, x, -2, -3), 2, GGO_DIMS (-1));
}
