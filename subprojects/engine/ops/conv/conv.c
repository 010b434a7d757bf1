/* Convolution and its transpose: the shape rule, the choice of route, and the first stage.
 *
 * The shapes and the CPU level choose among these routes:
 *
 *   planes      depthwise, with strides up to 4 and at most 256 taps. Packs nothing.
 *   rows        few products for each result: 1 x 1 layers, a network's first layer, small groups.
 *               Packs nothing.
 *   winograd    3 x 3 with stride 1, and at least 16 channels and filters a group. Patches of 2 x 2
 *               for results from about 7 x 7, and of 4 x 4 from 21 x 21; the packed filters take
 *               1.8 and 4 times the F32 weights.
 *   direct      all others: gathered pixels times packed filters, on the matmul kernels.
 *   transposed  a direct convolution for each position within the strides.
 *   spread      transposed and depthwise, with one filter a channel and at most 256 taps. */
#include "base/i18n.h"
#include "ops/conv/conv-private.h"
#include "ops/registry.h"

#include <inttypes.h>

#define BLOCK_CHANNELS 64
#define BLOCK_LENGTH 4096
#define TRANSPOSE_NS 0.4
#define GATHER_NS 0.1
#define GATHER_RUN_NS 8

static bool
infer (GgeNode *node, GgeError *error)
{
  const GgeShape *x = &node->inputs[0]->shape;
  const GgeShape *weight = &node->inputs[1]->shape;
  GgeWindow *window = node->params;
  bool transposed = node->op->variant;
  int64_t groups = window->groups;
  int64_t n_filters;

  if (!gge_window_check_inputs (node, 2, error))
    return false;
  if (window->ceil_mode || window->count_padding)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT,
                          _ ("ceil-mode and count-padding are for pooling"));
  if (weight->rank != x->rank)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the weight must have the input's rank"));
  if (groups < 1 || groups > GGE_MAX (x->dims[1], 1) || x->dims[1] % groups != 0 ||
      weight->dims[0] % groups != 0)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the channels do not divide into %" PRId64 " groups"), groups);
  if (transposed ? weight->dims[0] != x->dims[1] : weight->dims[1] != x->dims[1] / groups)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the weight does not fit %" PRId64 " channels with groups = %" PRId64),
                          x->dims[1], groups);

  n_filters = transposed ? weight->dims[1] * groups : weight->dims[0];
  if (node->n_inputs > 2 &&
      !gge_shape_equal (&node->inputs[2]->shape, &(GgeShape){ 1, { n_filters } }))
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the bias must have the shape [%" PRId64 "]"), n_filters);

  for (int i = 2; i < weight->rank; i++)
    window->axes[i - 2].size = weight->dims[i];
  if (!gge_window_infer_shape (node, transposed, error))
    return false;
  node->shape.dims[1] = n_filters;
  return true;
}

static GgeFilters
get_filters (const GgeStep *step)
{
  const GgeWindow *window = step->params;
  GgeFilters filters = {
    .groups = window->groups,
    .n_filters = step->out.shape.dims[1] / window->groups,
    .n_channels = gge_step_input (step, 0)->shape.dims[1] / window->groups,
    .n_taps = window->y.size * window->x.size,
    .transposed = step->op->variant,
  };

  if (filters.transposed)
    {
      filters.y = gge_tap_classes_of (&window->y);
      filters.x = gge_tap_classes_of (&window->x);
    }
  filters.patch = gge_winograd_choose_patch (window, &filters);
  return filters;
}

static bool
is_depthwise (const GgeWindow *window, const GgeFilters *filters)
{
  return !filters->transposed && filters->n_channels == 1 && filters->n_filters < GGE_PANEL &&
         gge_planes_support (window);
}

/* Nanoseconds for all filters of one pixel, on the routes that multiply by packed panels. */
static double
get_panels_cost (const GgeWindow *w, const GgeFilters *f)
{
  double depth = (double) f->n_channels * (double) gge_filters_count_points (f);
  double strides = (double) w->y.stride * (double) w->x.stride;
  double n_staged = (double) f->n_channels * (f->transposed ? 1 / strides : GGE_MIN (strides, 16));
  double gather_ns = 0;

  if (f->patch)
    depth /= f->patch * f->patch;
  else if (f->transposed)
    depth /= strides;
  if (!gge_window_is_pointwise (w))
    gather_ns = GATHER_NS * depth + (f->patch ? 0 : GATHER_RUN_NS * (double) w->y.size);
  return depth * (double) gge_round_up (f->n_filters, GGE_PANEL) * gge_conv_get_product_ns () +
         TRANSPOSE_NS * ((double) f->n_filters + n_staged) + gather_ns;
}

static double
cost (const GgeStep *step)
{
  const GgeWindow *w = step->params;
  GgeFilters filters = get_filters (step);

  if (is_depthwise (w, &filters))
    return gge_planes_get_cost (step);
  if (gge_conv_can_spread (&filters))
    return gge_conv_get_spread_cost (step);
  return (double) gge_shape_count (&step->out.shape) / (double) GGE_MAX (filters.n_filters, 1) *
         GGE_MIN (get_panels_cost (w, &filters), gge_conv_get_rows_cost (w, &filters));
}

static void
stage_input (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const GgeConv *conv = step->data;
  const GgeWindow *window = step->params;
  const float *in = gge_step_input (step, 0)->data;
  int64_t n_channels = conv->filters.n_channels;
  int64_t n_pixels = window->y.in * window->x.in;
  int64_t n_across = gge_div_ceil (n_channels, BLOCK_CHANNELS);
  int64_t n_down = gge_div_ceil (n_pixels, conv->block_pixels);
  int64_t end = GGE_MIN ((tile + 1) * conv->tile_blocks, conv->n_blocks);

  for (int64_t i = tile * conv->tile_blocks; i < end; i++)
    {
      int64_t channel = i % n_across * BLOCK_CHANNELS;
      int64_t pixel = i / n_across % n_down * conv->block_pixels;
      int64_t start = i / n_across / n_down * n_pixels * n_channels;

      gge_kernels.window.transpose ((float *) step->shared + start + pixel * n_channels + channel,
                                    n_channels, in + start + channel * n_pixels + pixel, n_pixels,
                                    GGE_MIN (conv->block_pixels, n_pixels - pixel),
                                    GGE_MIN (BLOCK_CHANNELS, n_channels - channel), NULL);
    }
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  const GgeWindow *window = step->params;
  int64_t n_pixels = window->y.in * window->x.in;
  GgeConv conv = {
    .multiply = &gge_kernels.matmul.panel[GGE_TYPE_F32],
    .filters = get_filters (step),
    .n_images = step->out.shape.dims[0] * window->groups,
    .staged_length = gge_shape_count (&gge_step_input (step, 0)->shape),
  };
  int64_t block_channels = GGE_CLAMP (conv.filters.n_channels, 1, BLOCK_CHANNELS);

  if (is_depthwise (window, &conv.filters))
    return gge_planes_prepare (step, GGE_PLANE_CONVOLVE, error);
  if (gge_conv_can_spread (&conv.filters))
    return gge_conv_prepare_spread (step, error);
  if (gge_conv_get_rows_cost (window, &conv.filters) < get_panels_cost (window, &conv.filters))
    return gge_conv_prepare_rows (step, &conv, error);
  if (conv.filters.n_channels > 0 &&
      !gge_step_pack_input (step, 1, &gge_packing_filters, &conv.filters, error))
    return false;

  conv.block_pixels = gge_even_length (n_pixels, BLOCK_LENGTH / block_channels);
  conv.n_blocks = conv.n_images * gge_div_ceil (n_pixels, conv.block_pixels) *
                  gge_div_ceil (conv.filters.n_channels, BLOCK_CHANNELS);
  conv.tile_blocks = gge_tile_length (
      conv.n_blocks, 30 + TRANSPOSE_NS * (double) (conv.block_pixels * block_channels));
  step->shared_size = (size_t) conv.staged_length * sizeof (float);
  gge_step_add_stage (step, stage_input, gge_div_ceil (conv.n_blocks, conv.tile_blocks));

  if (conv.filters.transposed)
    return gge_conv_prepare_transposed (step, &conv, error);
  return conv.filters.patch ? gge_conv_prepare_winograd (step, &conv, error)
                            : gge_conv_prepare_direct (step, &conv, error);
}

#define DENSE_F32 (GGE_NEED_F32 | GGE_NEED_DENSE)
#define CONV(op_name, transposed)                                                                  \
  {                                                                                                \
    .name = (op_name), .params_size = sizeof (GgeWindow),                                          \
    .flags = GGE_OP_F32_RESULT | GGE_OP_EPILOGUE, .variant = (transposed),                         \
    .needs = { DENSE_F32, DENSE_F32 | GGE_ACCEPT_UNALIGNED, DENSE_F32 }, .infer = infer,           \
    .cost = cost, .prepare = prepare,                                                              \
  }

const GgeOp gge_op_conv = CONV ("conv", false);
const GgeOp gge_op_conv_transpose = CONV ("conv_transpose", true);
