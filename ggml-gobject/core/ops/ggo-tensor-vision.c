#include "ggml-gobject/core/ops/ggo-tensor-vision.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-composite-private.h"
#include "ggml-gobject/core/ops/options/ggo-window-options-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"
#include "ops/registry.h"

static int
count_spatial_axes (GgoTensor *self)
{
  return GGO_IS_TENSOR (self) ? ggo_tensor_get_rank (self) - 2 : 0;
}

static GgoTensor *
convolve (GgoTensor *self,
          const GgeOp *op,
          GgoTensor *weight,
          GgoTensor *bias,
          GgoWindowOptions *options,
          GError **error)
{
  GgoTensor *inputs[] = { self, weight, bias };
  GgeWindow window;

  if (!ggo_window_options_resolve (options, op->name, count_spatial_axes (self), &window, error))
    return NULL;
  return ggo_tensor_apply (op, inputs, bias != NULL ? 3 : 2, &window, error);
}

/**
 * ggo_tensor_conv:
 * @self: floats of shape `[batch, channels, width]` or `[batch, channels, height, width]`
 * @weight: floats of shape `[filters, channels / groups, …]`, ending in the size of the window
 * @bias: (nullable): floats of shape `[filters]`
 * @options: (nullable): strides, dilations, padding and groups
 * @error: return location for an error
 *
 * Convolves as neural networks do, without flipping the window.
 *
 * A plan packs constant weights once, and fuses the elementwise operations that follow.
 *
 * Returns: (transfer full): a tensor of shape `[batch, filters, …]`, or %NULL on error
 */
GgoTensor *
ggo_tensor_conv (GgoTensor *self,
                 GgoTensor *weight,
                 GgoTensor *bias,
                 GgoWindowOptions *options,
                 GError **error)
{
  return convolve (self, &gge_op_conv, weight, bias, options, error);
}

/**
 * ggo_tensor_conv_transpose:
 * @self: floats of shape `[batch, channels, width]` or `[batch, channels, height, width]`
 * @weight: floats of shape `[channels, filters / groups, …]`, ending in the size of the window
 * @bias: (nullable): floats of shape `[filters]`
 * @options: (nullable): strides, dilations, padding, output padding and groups
 * @error: return location for an error
 *
 * Computes the transpose of [method@GGML.Tensor.conv]: each element adds a weighted window to the
 * result, so strides enlarge it. Padding is cut from the result, and may be negative.
 *
 * Returns: (transfer full): a tensor of shape `[batch, filters, …]`, or %NULL on error
 */
GgoTensor *
ggo_tensor_conv_transpose (GgoTensor *self,
                           GgoTensor *weight,
                           GgoTensor *bias,
                           GgoWindowOptions *options,
                           GError **error)
{
  return convolve (self, &gge_op_conv_transpose, weight, bias, options, error);
}

static GgoTensor *
pool (GgoTensor *self,
      const GgeOp *op,
      const gint64 *sizes,
      gsize n_sizes,
      GgoWindowOptions *options,
      GError **error)
{
  int n_axes = count_spatial_axes (self);
  GgeWindow window;

  if (!ggo_window_options_resolve (options, op->name, n_axes, &window, error))
    return NULL;
  if (n_axes > 0 && (sizes == NULL || (n_sizes != 1 && n_sizes != (gsize) n_axes)))
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                   _ ("%s: a window of %zu axes does not fit %d spatial axes"), op->name, n_sizes,
                   n_axes);
      return NULL;
    }

  for (int i = 0; i < MIN (n_axes, GGE_WINDOW_AXES); i++)
    window.axes[i].size = sizes[i % n_sizes];
  return ggo_tensor_apply (op, &self, 1, &window, error);
}

static gboolean
is_small_integer (GgoTensor *self)
{
  GgoDataType type = GGO_IS_TENSOR (self) ? ggo_tensor_get_data_type (self) : GGO_DATA_TYPE_INVALID;

  return type == GGO_DATA_TYPE_I8 || type == GGO_DATA_TYPE_U8 || type == GGO_DATA_TYPE_I16 ||
         type == GGO_DATA_TYPE_U16;
}

/**
 * ggo_tensor_max_pool:
 * @self: floats, or integers of up to 16 bits, with a batch, channels and one to three spatial axes
 * @window: (array length=n_axes): the size of the window on each spatial axis, or one for all
 * @n_axes: the length of @window
 * @options: (nullable): strides, dilations, padding and ceil mode
 * @error: return location for an error
 *
 * Takes the greatest element of each window, or NaN if it has one. Padding never wins.
 *
 * Strides are 1 unless @options says otherwise.
 *
 * Returns: (transfer full): the maxima, or %NULL on error
 */
GgoTensor *
ggo_tensor_max_pool (GgoTensor *self,
                     const gint64 *window,
                     gsize n_axes,
                     GgoWindowOptions *options,
                     GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "max_pool", .report = error };
  GgoTensor *maxima;

  if (!is_small_integer (self))
    return pool (self, &gge_op_max_pool, window, n_axes, options, error);

  /* F32 holds them exactly. */
  maxima = GGO_BUILD (&b, max_pool, GGO_BUILD (&b, cast, self, GGO_DATA_TYPE_F32), window, n_axes,
                      options);
  return ggo_composite_finish (&b, GGO_BUILD (&b, cast, maxima, ggo_tensor_get_data_type (self)));
}

/**
 * ggo_tensor_average_pool:
 * @self: floats with a batch, channels and one to three spatial axes
 * @window: (array length=n_axes): the size of the window on each spatial axis, or one for all
 * @n_axes: the length of @window
 * @options: (nullable): strides, dilations, padding, ceil mode and whether padding counts
 * @error: return location for an error
 *
 * Takes the mean of each window.
 *
 * Strides are 1 unless @options says otherwise.
 *
 * Returns: (transfer full): the means, or %NULL on error
 */
GgoTensor *
ggo_tensor_average_pool (GgoTensor *self,
                         const gint64 *window,
                         gsize n_axes,
                         GgoWindowOptions *options,
                         GError **error)
{
  return pool (self, &gge_op_average_pool, window, n_axes, options, error);
}
