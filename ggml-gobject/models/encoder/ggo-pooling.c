#include "ggml-gobject/models/encoder/ggo-pooling-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <math.h>

/* As in PyTorch's normalize(). */
#define MIN_NORM 1e-12

#define LAYER_NORM_EPSILON 1e-5

static const GgoDenseActivation activations[] = {
  { "Identity", NULL },        { "GELU", ggo_tensor_gelu },
  { "ReLU", ggo_tensor_relu }, { "Sigmoid", ggo_tensor_sigmoid },
  { "SiLU", ggo_tensor_silu }, { "Tanh", ggo_tensor_tanh },
};

const GgoDenseActivation *
ggo_dense_activation_find (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (activations); i++)
    if (g_str_equal (name, activations[i].name))
      return &activations[i];
  return NULL;
}

void
ggo_pooling_clear (GgoPooling *self)
{
  for (int i = 0; i < self->n_modules; i++)
    {
      g_clear_object (&self->modules[i].weight);
      g_clear_object (&self->modules[i].bias);
      g_clear_object (&self->modules[i].residual_weight);
    }
  self->n_modes = self->n_modules = 0;
}

GgoPoolingModule *
ggo_pooling_add_module (GgoPooling *self, GgoPoolingModuleKind kind)
{
  g_assert (self->n_modules < GGO_MAX_MODULES);

  self->modules[self->n_modules] = (GgoPoolingModule){ .kind = kind, .activation = activations };
  return &self->modules[self->n_modules++];
}

gboolean
ggo_pooling_normalizes (const GgoPooling *self)
{
  return self->n_modules > 0 && self->modules[self->n_modules - 1].kind == GGO_MODULE_NORMALIZE;
}

/* They count on from the Transformer and the Pooling, as the folders of the modules do. */
char *
ggo_pooling_module_get_name (int index, gboolean is_bare)
{
  return g_strdup_printf ("%s_%d", is_bare ? "dense" : "module", index + 2);
}

GgoTensor *
ggo_weight_read_now (GgoTensor *tensor, GError **error)
{
  g_autoptr (GgoTensor) wide = ggo_tensor_cast (tensor, GGO_DATA_TYPE_F32, error);
  g_autoptr (GBytes) bytes = wide != NULL ? ggo_tensor_get_bytes (wide, error) : NULL;
  gsize rank;
  const gint64 *shape = ggo_tensor_get_shape (tensor, &rank);

  return bytes != NULL ? ggo_tensor_new_from_bytes (GGO_DATA_TYPE_F32, shape, rank, bytes, error)
                       : NULL;
}

/* The maximum's weights are added to the states, and all others multiply them. */
static double
get_weight (GgoPoolingMode mode, gsize position, gsize start, gsize end)
{
  double count = (double) (end - start);

  if (position < start || position >= end)
    return mode == GGO_POOLING_MAX ? -INFINITY : 0;

  switch (mode)
    {
    case GGO_POOLING_MEAN:
      return 1 / count;
    case GGO_POOLING_FIRST:
      return position == start;
    case GGO_POOLING_LAST:
      return position == end - 1;
    case GGO_POOLING_SUM_BY_ROOT:
      return 1 / sqrt (count);
    case GGO_POOLING_WEIGHTED_MEAN:
      return (double) (position + 1) / (count * (double) (start + 1 + end) / 2);
    case GGO_POOLING_MAX:
    default:
      return 0;
    }
}

void
ggo_pooling_weigh (const GgoPooling *self, gsize start, gsize end, gsize length, float *weights)
{
  for (int i = 0; i < self->n_modes; i++)
    for (gsize position = 0; position < length; position++)
      *weights++ = (float) get_weight (self->modes[i], position, start, end);
}

static void
export_module (const GgoPooling *self, GgoLayers *layers, int index)
{
  static const char *const suffixes[] = { ".weight", ".bias", ".residual.weight" };
  const GgoPoolingModule *module = &self->modules[index];
  GgoTensor *tensors[] = { module->weight, module->bias, module->residual_weight };
  gboolean is_bare = module->kind == GGO_MODULE_DENSE && module->bias == NULL &&
                     module->activation->apply == NULL && !module->has_residual;
  g_autofree char *name = ggo_pooling_module_get_name (index, is_bare);

  for (gsize i = 0; i < G_N_ELEMENTS (tensors); i++)
    {
      g_autofree char *full = g_strconcat (name, suffixes[i], NULL);

      ggo_layers_export (layers, full, tensors[i]);
    }

  for (int axis = -2; is_bare && axis < 0; axis++)
    {
      g_autofree char *key = g_strconcat (name, axis == -1 ? "_feat_in" : "_feat_out", NULL);

      ggo_checkpoint_keep_setting (
          layers->checkpoint, key,
          g_variant_new_uint32 ((guint32) ggo_layers_get_length (module->weight, axis)));
    }
}

static GgoTensor *
normalize (GgoLayers *layers, GgoTensor *x)
{
  GgoTensor *norm = OP (sqrt, OP (sum, OP (square, x), &(int){ 1 }, 1, TRUE));

  return OP (divide, x, OP (maximum, norm, OP (scalar_like, norm, MIN_NORM)));
}

static GgoTensor *
apply_dense (const GgoPoolingModule *module, GgoLayers *layers, GgoTensor *x)
{
  GgoBuilder *builder = &layers->builder;
  GgoTensor *y = OP (matmul, x, OP (transpose, module->weight));

  if (module->bias != NULL)
    y = OP (add, y, module->bias);
  if (module->activation->apply != NULL)
    y = ggo_builder_keep (builder, module->activation->apply (y, &builder->latest));
  if (module->residual_weight != NULL)
    x = OP (matmul, x, OP (transpose, module->residual_weight));
  return module->has_residual ? OP (add, y, x) : y;
}

static GgoTensor *
apply_module (const GgoPoolingModule *module, GgoLayers *layers, GgoTensor *x)
{
  gint64 length = ggo_layers_get_length (x, -1);

  if (module->kind == GGO_MODULE_NORMALIZE)
    return normalize (layers, x);

  if (layers->builder.error == NULL && ggo_layers_get_length (module->weight, -1) != length)
    g_set_error (
        &layers->builder.error, GGO_ERROR, GGO_ERROR_MALFORMED,
        _ ("A Dense or LayerNorm module takes vectors of %" PRId64 " numbers, but gets %" PRId64),
        ggo_layers_get_length (module->weight, -1), length);
  return module->kind == GGO_MODULE_DENSE
             ? apply_dense (module, layers, x)
             : OP (layer_norm, x, module->weight, module->bias, LAYER_NORM_EPSILON);
}

GgoTensor *
ggo_pooling_build (const GgoPooling *self, GgoLayers *layers, GgoTensor *states, GgoTensor *weights)
{
  const int axis = 1;
  GgoTensor *parts[GGO_MAX_POOLING_MODES] = { NULL };
  GgoTensor *x;

  for (int i = 0; i < self->n_modes; i++)
    {
      GgoTensor *row = OP (slice, weights, 1, i, i + 1, 1);

      if (self->modes[i] == GGO_POOLING_MAX)
        parts[i] = OP (max, OP (add, states, OP (swapaxes, row, 1, 2)), &axis, 1, FALSE);
      else
        parts[i] = OP (squeeze, OP (matmul, row, states), 1);
    }
  x = self->n_modes > 1 ? OP (concat, parts, (gsize) self->n_modes, 1) : parts[0];

  for (int i = 0; i < self->n_modules; i++)
    {
      x = apply_module (&self->modules[i], layers, x);
      if (layers->exported != NULL)
        export_module (self, layers, i);
    }
  return self->max_length > 0 ? OP (slice, x, 1, 0, self->max_length, 1) : x;
}
