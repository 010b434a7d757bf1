#include "ggml-gobject/models/layers/ggo-layers-private.h"

#define MAX_RANK 8

GgoActivation
ggo_activation_read (GgoCheckpoint *checkpoint, const char *key, const char *fallback)
{
  static const struct
  {
    const char *name;
    GgoActivation activation;
  } known[] = {
    { "gelu", GGO_ACTIVATION_GELU },
    { "gelu_python", GGO_ACTIVATION_GELU },
    { "gelu_new", GGO_ACTIVATION_GELU_TANH },
    { "gelu_fast", GGO_ACTIVATION_GELU_TANH },
    { "gelu_pytorch_tanh", GGO_ACTIVATION_GELU_TANH },
    { "relu", GGO_ACTIVATION_RELU },
    { "silu", GGO_ACTIVATION_SILU },
    { "swish", GGO_ACTIVATION_SILU },
  };
  g_autofree char *name = ggo_checkpoint_dup_string (checkpoint, key, NULL, fallback);

  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    if (g_str_equal (name, known[i].name))
      return known[i].activation;

  ggo_checkpoint_fail (checkpoint, GGO_ERROR_UNSUPPORTED, "The activation “%s” is not supported",
                       name);
  return GGO_ACTIVATION_GELU;
}

gint64
ggo_layers_get_length (GgoTensor *x, int axis)
{
  gsize rank;
  const gint64 *shape = ggo_tensor_get_shape (x, &rank);

  return (int) rank + axis >= 0 ? shape[(int) rank + axis] : 1;
}

static char *
spell (GgoLayers *layers, const char *name, const char *gguf, const char *parameter)
{
  gboolean is_gguf = layers->checkpoint->is_gguf;

  if (layers->layer < 0)
    return g_strconcat (is_gguf ? gguf : name, ".", parameter, NULL);
  return g_strdup_printf ("%s.%d.%s.%s", is_gguf ? "blk" : layers->layer_prefix, layers->layer,
                          is_gguf ? gguf : name, parameter);
}

static GgoTensor *
collect (GgoLayers *layers, GgoTensor *weight, const char *gguf, const char *parameter)
{
  if (layers->exported != NULL && layers->builder.error == NULL)
    g_hash_table_insert (layers->exported,
                         layers->layer < 0
                             ? g_strconcat (gguf, ".", parameter, NULL)
                             : g_strdup_printf ("blk.%d.%s.%s", layers->layer, gguf, parameter),
                         g_object_ref (weight));
  return weight;
}

gboolean
ggo_layers_has (GgoLayers *layers, const char *name, const char *gguf)
{
  g_autofree char *full = spell (layers, name, gguf, "weight");

  return ggo_checkpoint_has (layers->checkpoint, full);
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
  vector =
      ggo_checkpoint_get (layers->checkpoint, &layers->builder, full, FALSE, GGO_DIMS (length));
  return collect (layers, vector, gguf, is_bias ? "bias" : "weight");
}

GgoTensor *
ggo_layers_table (GgoLayers *layers,
                  const char *name,
                  const char *gguf,
                  gint64 n_rows,
                  gint64 width)
{
  g_autofree char *full = spell (layers, name, gguf, "weight");
  GgoTensor *matrix =
      ggo_checkpoint_get (layers->checkpoint, &layers->builder, full,
                          layers->transposed && layers->layer >= 0, GGO_DIMS (n_rows, width));

  return collect (layers, matrix, gguf, "weight");
}

GgoTensor *
ggo_layers_look_up (GgoLayers *layers, GgoTensor *table, GgoTensor *ids)
{
  GgoTensor *x = OP (take, table, ids, 0);

  return ggo_tensor_get_data_type (x) == GGO_DATA_TYPE_F32 ? x : OP (cast, x, GGO_DATA_TYPE_F32);
}

GgoTensor *
ggo_layers_linear (GgoLayers *layers,
                   GgoTensor *x,
                   const char *name,
                   const char *gguf,
                   gint64 n_outputs)
{
  GgoTensor *weight =
      ggo_layers_table (layers, name, gguf, n_outputs, ggo_layers_get_length (x, -1));
  GgoTensor *bias = get_vector (layers, name, gguf, TRUE, FALSE, n_outputs);
  GgoTensor *y = OP (matmul, x, OP (transpose, weight));

  return ggo_layers_name (layers, bias != NULL ? OP (add, y, bias) : y, name);
}

GgoTensor *
ggo_layers_layer_norm (GgoLayers *layers, GgoTensor *x, const char *name, const char *gguf)
{
  gint64 width = ggo_layers_get_length (x, -1);
  GgoTensor *weight = get_vector (layers, name, gguf, FALSE, TRUE, width);
  GgoTensor *bias = get_vector (layers, name, gguf, TRUE, TRUE, width);

  return ggo_layers_name (layers, OP (layer_norm, x, weight, bias, layers->epsilon), name);
}

GgoTensor *
ggo_layers_rms_norm (GgoLayers *layers,
                     GgoTensor *x,
                     const char *name,
                     const char *gguf,
                     double offset)
{
  GgoTensor *weight = get_vector (layers, name, gguf, FALSE, TRUE, ggo_layers_get_length (x, -1));

  if (offset != 0)
    weight = collect (layers, OP (add_scalar, weight, offset), gguf, "weight");
  return ggo_layers_name (layers, OP (rms_norm, x, weight, layers->epsilon), name);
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
    case GGO_ACTIVATION_SILU:
    default:
      return OP (silu, x);
    }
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
