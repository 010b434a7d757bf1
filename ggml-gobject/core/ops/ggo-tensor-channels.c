/* Operations on the channels of a [batch, channels, ...] tensor. */
#include "ggml-gobject/core/ops/ggo-tensor-channels.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-composite-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-math.h"
#include "ggml-gobject/core/ops/ggo-tensor-neural.h"
#include "ggml-gobject/core/ops/ggo-tensor-vision.h"

/* Checks @vector, and makes it broadcast along the channels of @shape. */
static GgoTensor *
per_channel (GgoBuilder *b, const GgoDims *shape, GgoTensor *vector, const char *role)
{
  GgoDims own;

  if (ggo_composite_inspect (b, vector, 0, &own) &&
      (own.rank != 1 || own.dims[0] != shape->dims[1]))
    ggo_composite_fail (b, vector, GGO_ERROR_SHAPE, _ ("the %s must have the shape [%" PRId64 "]"),
                        role, shape->dims[1]);
  return b->error != NULL ? ggo_builder_keep (b, NULL)
                          : ggo_composite_lift (b, vector, shape->rank - 2);
}

/**
 * ggo_tensor_batch_norm:
 * @self: floats of shape `[batch, channels, …]`
 * @mean: floats of shape `[channels]`
 * @variance: floats of shape `[channels]`
 * @weight: (nullable): floats of shape `[channels]`
 * @bias: (nullable): floats of shape `[channels]`
 * @epsilon: what is added to the variance
 * @error: return location for an error
 *
 * Computes `(x - mean) / sqrt(variance + epsilon) * weight + bias` with stored statistics.
 *
 * With constants, a plan folds this into one product and one sum, and fuses those into a
 * convolution that comes before.
 *
 * Returns: (transfer full): the normalised tensor, or %NULL on error
 */
GgoTensor *
ggo_tensor_batch_norm (GgoTensor *self,
                       GgoTensor *mean,
                       GgoTensor *variance,
                       GgoTensor *weight,
                       GgoTensor *bias,
                       double epsilon,
                       GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "batch_norm", .report = error };
  GgoTensor *factor, *offset;
  GgoDims shape;

  if (!ggo_composite_inspect (&b, self, 2, &shape))
    return NULL;

  variance = GGO_BUILD (&b, add_scalar, per_channel (&b, &shape, variance, "variance"), epsilon);
  factor = GGO_BUILD (&b, reciprocal, GGO_BUILD (&b, sqrt, variance));
  if (weight != NULL)
    factor = GGO_BUILD (&b, multiply, factor, per_channel (&b, &shape, weight, "weight"));
  offset = GGO_BUILD (&b, multiply, per_channel (&b, &shape, mean, "mean"), factor);
  if (bias != NULL)
    offset = GGO_BUILD (&b, subtract, offset, per_channel (&b, &shape, bias, "bias"));
  return ggo_composite_finish (
      &b, GGO_BUILD (&b, subtract, GGO_BUILD (&b, multiply, self, factor), offset));
}

static GgoTensor *
normalize_groups (GgoBuilder *b,
                  GgoTensor *x,
                  const GgoDims *shape,
                  gint64 n_groups,
                  GgoTensor *weight,
                  GgoTensor *bias,
                  double epsilon)
{
  x = GGO_RESHAPE (b, x, shape->dims[0], n_groups,
                   ggo_dims_product (shape, 1, shape->rank) / n_groups);
  x = GGO_BUILD (b, reshape, GGO_BUILD (b, layer_norm, x, NULL, NULL, epsilon), shape->dims,
                 shape->rank);
  if (weight != NULL)
    x = GGO_BUILD (b, multiply, x, per_channel (b, shape, weight, "weight"));
  if (bias != NULL)
    x = GGO_BUILD (b, add, x, per_channel (b, shape, bias, "bias"));
  return ggo_composite_finish (b, x);
}

/**
 * ggo_tensor_group_norm:
 * @self: floats of shape `[batch, channels, …]`
 * @n_groups: into how many equal groups the channels fall
 * @weight: (nullable): factors of shape `[channels]`
 * @bias: (nullable): terms of shape `[channels]`
 * @epsilon: what is added to the variance
 * @error: return location for an error
 *
 * Normalises each group of each batch item by its own mean and variance.
 *
 * Returns: (transfer full): the normalised tensor, or %NULL on error
 */
GgoTensor *
ggo_tensor_group_norm (GgoTensor *self,
                       gint64 n_groups,
                       GgoTensor *weight,
                       GgoTensor *bias,
                       double epsilon,
                       GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "group_norm", .report = error };
  GgoDims shape;

  if (!ggo_composite_inspect (&b, self, 2, &shape))
    return NULL;
  if (n_groups < 1 || shape.dims[1] % n_groups != 0)
    return ggo_composite_fail (&b, self, GGO_ERROR_SHAPE,
                               _ ("the channels do not divide into %" PRId64 " groups"), n_groups);
  return normalize_groups (&b, self, &shape, n_groups, weight, bias, epsilon);
}

/**
 * ggo_tensor_instance_norm:
 * @self: floats of shape `[batch, channels, …]`
 * @weight: (nullable): factors of shape `[channels]`
 * @bias: (nullable): terms of shape `[channels]`
 * @epsilon: what is added to the variance
 * @error: return location for an error
 *
 * Normalises each channel of each batch item by its own mean and variance.
 *
 * Returns: (transfer full): the normalised tensor, or %NULL on error
 */
GgoTensor *
ggo_tensor_instance_norm (GgoTensor *self,
                          GgoTensor *weight,
                          GgoTensor *bias,
                          double epsilon,
                          GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "instance_norm", .report = error };
  GgoDims shape;

  if (!ggo_composite_inspect (&b, self, 2, &shape))
    return NULL;
  return normalize_groups (&b, self, &shape, MAX (shape.dims[1], 1), weight, bias, epsilon);
}

/**
 * ggo_tensor_local_response_norm:
 * @self: floats of shape `[batch, channels, …]`
 * @size: how many channels make a neighbourhood; if even, one more lies after than before
 * @alpha: the factor of the mean
 * @beta: the exponent
 * @bias: the constant term
 * @error: return location for an error
 *
 * Computes `x / (bias + alpha * m) ** beta`, where `m` is the mean square of neighbouring
 * channels, and missing ones count as zero.
 *
 * Returns: (transfer full): the normalised tensor, or %NULL on error
 */
GgoTensor *
ggo_tensor_local_response_norm (GgoTensor *self,
                                gint64 size,
                                double alpha,
                                double beta,
                                double bias,
                                GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "local_response_norm", .report = error };
  g_autoptr (GgoWindowOptions) options =
      g_object_new (GGO_TYPE_WINDOW_OPTIONS, "count-padding", TRUE, NULL);
  GgoDataType type;
  gboolean narrow;
  GgoTensor *x, *m;
  GgoDims shape;

  if (!ggo_composite_inspect (&b, self, 2, &shape))
    return NULL;
  if (size < 1)
    return ggo_composite_fail (&b, NULL, GGO_ERROR_INVALID_ARGUMENT,
                               _ ("the size must be positive"));

  ggo_window_options_set_padding (options, (gint64[]){ (size - 1) / 2, 0, size / 2, 0 }, 4);
  /* The squares could overflow F16. */
  type = ggo_tensor_get_data_type (self);
  narrow = type == GGO_DATA_TYPE_F16 || type == GGO_DATA_TYPE_BF16;
  x = narrow ? GGO_BUILD (&b, cast, self, GGO_DATA_TYPE_F32) : self;

  m = GGO_RESHAPE (&b, GGO_BUILD (&b, square, x), shape.dims[0], 1, shape.dims[1],
                   ggo_dims_product (&shape, 2, shape.rank));
  m = GGO_BUILD (&b, average_pool, m, (gint64[]){ size, 1 }, 2, options);
  m = GGO_BUILD (&b, reshape, m, shape.dims, shape.rank);
  m = GGO_BUILD (&b, add_scalar, GGO_BUILD (&b, multiply_scalar, m, alpha), bias);
  x = GGO_BUILD (&b, divide, x, GGO_BUILD (&b, power_scalar, m, beta));
  return ggo_composite_finish (&b, narrow ? GGO_BUILD (&b, cast, x, type) : x);
}

static gboolean
inspect_blocks (GgoBuilder *b, GgoTensor *x, gint64 block, GgoDims *shape)
{
  if (ggo_composite_inspect (b, x, 0, shape) && shape->rank != 4)
    ggo_composite_fail (b, x, GGO_ERROR_SHAPE,
                        _ ("it takes the shape [batch, channels, height, width]"));
  else if (block < 1 || block > G_MAXINT16)
    ggo_composite_fail (b, NULL, GGO_ERROR_INVALID_ARGUMENT,
                        _ ("the block must be from 1 to %d long"), G_MAXINT16);
  return b->error == NULL;
}

/**
 * ggo_tensor_depth_to_space:
 * @self: a tensor of shape `[batch, channels * block * block, height, width]`
 * @block: the side of the square that each pixel becomes
 * @channels_first: whether the channels of @self run over (channel, row, column), as in PyTorch's
 *   pixel shuffle and ONNX's CRD, rather than over (row, column, channel)
 * @error: return location for an error
 *
 * Spreads channels out into blocks of pixels.
 *
 * Returns: (transfer full): a tensor of shape `[batch, channels, height * block, width * block]`,
 *   or %NULL on error
 */
GgoTensor *
ggo_tensor_depth_to_space (GgoTensor *self, gint64 block, gboolean channels_first, GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "depth_to_space", .report = error };
  GgoDims shape;
  const gint64 *d = shape.dims;
  gint64 n_channels;
  GgoTensor *x;

  if (!inspect_blocks (&b, self, block, &shape))
    return NULL;
  if (d[1] % (block * block) != 0)
    return ggo_composite_fail (&b, self, GGO_ERROR_SHAPE,
                               _ ("the channels do not fill whole blocks"));

  n_channels = d[1] / (block * block);
  if (channels_first)
    x = GGO_BUILD (&b, permute, GGO_RESHAPE (&b, self, d[0], n_channels, block, block, d[2], d[3]),
                   (int[]){ 0, 1, 4, 2, 5, 3 }, 6);
  else
    x = GGO_BUILD (&b, permute, GGO_RESHAPE (&b, self, d[0], block, block, n_channels, d[2], d[3]),
                   (int[]){ 0, 3, 4, 1, 5, 2 }, 6);
  return ggo_composite_finish (&b,
                               GGO_RESHAPE (&b, x, d[0], n_channels, d[2] * block, d[3] * block));
}

/**
 * ggo_tensor_space_to_depth:
 * @self: a tensor of shape `[batch, channels, height * block, width * block]`
 * @block: the side of the square that becomes one pixel
 * @channels_first: the order of the result's channels
 * @error: return location for an error
 *
 * Undoes [method@GGML.Tensor.depth_to_space].
 *
 * Returns: (transfer full): a tensor of shape `[batch, channels * block * block, height, width]`,
 *   or %NULL on error
 */
GgoTensor *
ggo_tensor_space_to_depth (GgoTensor *self, gint64 block, gboolean channels_first, GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "space_to_depth", .report = error };
  GgoDims shape;
  const gint64 *d = shape.dims;
  GgoTensor *x;

  if (!inspect_blocks (&b, self, block, &shape))
    return NULL;
  if (d[2] % block != 0 || d[3] % block != 0)
    return ggo_composite_fail (&b, self, GGO_ERROR_SHAPE,
                               _ ("the pixels do not fill whole blocks"));

  x = GGO_RESHAPE (&b, self, d[0], d[1], d[2] / block, block, d[3] / block, block);
  x = GGO_BUILD (&b, permute, x,
                 channels_first ? (int[]){ 0, 1, 3, 5, 2, 4 } : (int[]){ 0, 3, 5, 1, 2, 4 }, 6);
  if (b.error != NULL)
    return NULL;
  return ggo_composite_finish (
      &b, GGO_RESHAPE (&b, x, d[0], d[1] * block * block, d[2] / block, d[3] / block));
}
