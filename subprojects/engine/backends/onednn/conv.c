/* Convolution. A tile is one call, for a patch of one image and a block of filters. It gathers
 * the pixels under the patch, padding included, and adds the bias and the epilogue while it puts
 * the sums in place. Patches and blocks at an edge are filled up with zeros, so that one primitive
 * serves all tiles. */
#include "backends/onednn/onednn-private.h"
#include "kernels/kernels.h"
#include "ops/elementwise/elementwise.h"
#include "ops/window/window.h"

#include <string.h>

/* In elements. A call cannot be interrupted, so a filter and the pixels under it must fit. */
#define MAX_DEPTH (1 << 15)
#define MAX_SOURCE (1 << 17)
#define BLOCK_WEIGHTS (1 << 17)
#define MAX_STRIDE 256

#define FILTER_STEP 16
#define MAX_FILTERS 256
#define MAX_DEPTHWISE_GROUPS 32
#define TYPICAL_SIDE 14
#define FEWEST_TILES 8
#define SHORTEST_TILE_NS 60000.0

#define CALL_NS 4000.0
#define PRODUCT_NS 0.0225
#define DEPTHWISE_PRODUCT_NS 0.05
#define MOVE_NS 0.4

typedef struct
{
  GgeDnnlFilters filters;
  int64_t n_patches[2];
  GgeDnnlPrimitive *primitive;
  int64_t block_size; /* bytes of packed weights */
} Conv;

static const GgeWindowAxis *
get_axis (const GgeStep *step, int index)
{
  const GgeWindow *window = step->params;

  return index == 0 ? &window->y : &window->x;
}

static int64_t
count_channels (const GgeDnnlConv *call)
{
  return call->groups * call->n_channels;
}

static int64_t
count_source (const GgeDnnlConv *call)
{
  return count_channels (call) * gge_dnnl_conv_get_span (call, 0) *
         gge_dnnl_conv_get_span (call, 1);
}

static int64_t
count_sums (const GgeDnnlConv *call)
{
  return call->groups * call->n_filters * call->patch[0] * call->patch[1];
}

static double
estimate_sum (const GgeDnnlConv *call)
{
  return MOVE_NS + (double) gge_dnnl_conv_get_depth (call) *
                       (call->groups > 1 ? DEPTHWISE_PRODUCT_NS : PRODUCT_NS);
}

static double
estimate_call (const GgeDnnlConv *call)
{
  return CALL_NS + (double) count_source (call) * MOVE_NS +
         (double) count_sums (call) * estimate_sum (call);
}

/* Depends only on the weights, so that plans for all sizes of picture can share them. */
static GgeDnnlFilters
choose_blocks (const GgeStep *step)
{
  const GgeWindow *window = step->params;
  const GgeShape *weight = &gge_step_input (step, 1)->shape;
  int64_t n_filters = weight->dims[0] / window->groups;
  GgeDnnlFilters filters = {
    .call = { .groups = 1, .n_filters = 1, .n_channels = weight->dims[1], .patch = { 1, 1 } },
    .group_length = n_filters,
    .n_groups = window->groups,
  };
  GgeDnnlConv *call = &filters.call;

  for (int i = 0; i < 2; i++)
    {
      const GgeWindowAxis *axis = get_axis (step, i);

      call->size[i] = axis->size;
      call->stride[i] = axis->stride;
      call->dilation[i] = axis->size > 1 ? axis->dilation : 1;
    }

  if (call->n_channels == 1 && n_filters == 1)
    {
      call->groups = GGE_MIN (window->groups, MAX_DEPTHWISE_GROUPS);
      filters.group_length = window->groups;
      filters.n_groups = 1;
    }
  else
    {
      int64_t most = GGE_MIN (BLOCK_WEIGHTS / gge_dnnl_conv_get_depth (call), MAX_FILTERS);

      call->n_filters = FILTER_STEP * gge_even_length (gge_div_ceil (n_filters, FILTER_STEP),
                                                       gge_div_ceil (most, FILTER_STEP));
    }
  return filters;
}

/* Whole rows if they fit, since those lie together in the result. */
static void
conv_init (Conv *self, const GgeStep *step)
{
  GgeDnnlConv *call = &self->filters.call;
  double tile_ns;

  self->filters = choose_blocks (step);
  tile_ns = (double) gge_shape_count (&step->out.shape) * estimate_sum (call) / FEWEST_TILES;
  tile_ns = GGE_CLAMP (tile_ns, SHORTEST_TILE_NS, GGE_TILE_NS);
  for (int i = 1; i >= 0; i--)
    {
      int64_t length = get_axis (step, i)->out;
      int64_t most = 1;

      for (int64_t increase = MAX_SOURCE; increase > 0; increase /= 2)
        {
          call->patch[i] = most + increase;
          if (call->patch[i] <= length && gge_dnnl_conv_get_span (call, i) <= MAX_SOURCE &&
              count_source (call) <= MAX_SOURCE && estimate_call (call) <= tile_ns)
            most += increase;
        }
      call->patch[i] = gge_even_length (length, most);
      self->n_patches[i] = gge_div_ceil (length, call->patch[i]);
    }
}

static int64_t
count_tiles (const Conv *self, const GgeStep *step)
{
  return step->out.shape.dims[0] * gge_dnnl_filters_count_blocks (&self->filters) *
         self->n_patches[0] * self->n_patches[1];
}

const char *
gge_dnnl_conv_decline (const GgeStep *step)
{
  const GgeShape *weight = &gge_step_input (step, 1)->shape;
  double n_pixels = 1;

  if (gge_shape_count (&gge_step_input (step, 0)->shape) == 0)
    return "the input is empty";
  if (gge_shape_product (weight, 1, weight->rank) > MAX_DEPTH)
    return "a filter is too large for one tile";

  for (int i = 0; i < 2; i++)
    {
      if (get_axis (step, i)->stride > MAX_STRIDE)
        return "a stride is too long";
      n_pixels *= (double) gge_window_get_reach (get_axis (step, i)) + 1;
    }
  return n_pixels * (double) GGE_MAX (weight->dims[1], MAX_DEPTHWISE_GROUPS) > MAX_SOURCE
             ? "a window is too wide for one tile"
             : NULL;
}

double
gge_dnnl_conv_cost (const GgeStep *step)
{
  Conv conv;

  conv_init (&conv, step);
  return (double) count_tiles (&conv, step) * estimate_call (&conv.filters.call);
}

/* Where a tile lies in the result. */
typedef struct
{
  int64_t image;
  GgeDnnlBlock block;
  int64_t start[2];
} Place;

static void
gather (float *source, const GgeStep *step, const Place *place)
{
  const GgeDnnlConv *call = &((const Conv *) step->data)->filters.call;
  const GgeView *x = gge_step_input (step, 0);
  const GgeWindow *w = step->params;
  int64_t n_channels = count_channels (call);
  bool is_depthwise = call->n_filters == 1;
  int64_t n_present = is_depthwise ? place->block.length : n_channels;
  int64_t channel = is_depthwise ? place->block.first : place->block.group * n_channels;
  int64_t height = gge_dnnl_conv_get_span (call, 0), width = gge_dnnl_conv_get_span (call, 1);
  int64_t top = place->start[0] * w->y.stride - w->y.before;
  int64_t left = place->start[1] * w->x.stride - w->x.before;
  GgeRange rows = gge_range_inside (top, 1, height, w->y.in);
  GgeRange columns = gge_range_inside (left, 1, width, w->x.in);
  int64_t plane = w->y.in * w->x.in;
  int64_t offset = (place->image * x->shape.dims[1] + channel) * plane + left + columns.first;

  if ((rows.end - rows.first) * (columns.end - columns.first) * n_present < count_source (call))
    memset (source, 0, (size_t) count_source (call) * sizeof *source);

  for (int64_t y = rows.first; y < rows.end && columns.first < columns.end; y++)
    gge_kernels.window.transpose (source + (y * width + columns.first) * n_channels, n_channels,
                                  gge_view_at (x, offset + (top + y) * w->x.in), plane,
                                  columns.end - columns.first, n_present, NULL);
}

static void
scatter (const float *sums, const GgeStep *step, const Place *place)
{
  const GgeDnnlConv *call = &((const Conv *) step->data)->filters.call;
  const GgeWindow *w = step->params;
  const float *bias =
      step->n_inputs > 2 ? gge_view_at (gge_step_input (step, 2), place->block.first) : NULL;
  int64_t n_sums = call->groups * call->n_filters;
  int64_t plane = w->y.out * w->x.out;
  int64_t n_runs = GGE_MIN (call->patch[0], w->y.out - place->start[0]);
  int64_t length = GGE_MIN (call->patch[1], w->x.out - place->start[1]);
  int64_t first = (place->image * step->out.shape.dims[1] + place->block.first) * plane +
                  place->start[0] * w->x.out + place->start[1];

  if (length == w->x.out)
    {
      length *= n_runs;
      n_runs = 1;
    }
  for (int64_t y = 0; y < n_runs; y++, first += w->x.out)
    {
      gge_kernels.window.transpose (gge_view_at (&step->out, first), plane,
                                    sums + y * call->patch[1] * n_sums, n_sums, place->block.length,
                                    length, bias);
      gge_epilogue_apply (step, first, place->block.length, plane, length);
    }
}

static void
run_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Conv *self = step->data;
  const GgeDnnlConv *call = &self->filters.call;
  int64_t n_blocks = gge_dnnl_filters_count_blocks (&self->filters);
  int64_t rest = tile / self->n_patches[1] / self->n_patches[0];
  Place place = {
    .image = rest / n_blocks,
    .block = gge_dnnl_filters_get_block (&self->filters, rest % n_blocks),
    .start = { tile / self->n_patches[1] % self->n_patches[0] * call->patch[0],
               tile % self->n_patches[1] * call->patch[1] },
  };
  char *sums = (char *) worker->scratch + gge_dnnl_get_scratch_size (count_source (call));
  GgeDnnlArguments arguments = {
    .source = worker->scratch,
    .weights = (const char *) gge_step_input (step, 1)->data + rest % n_blocks * self->block_size,
    .result = sums,
    .scratch = sums + gge_dnnl_get_scratch_size (count_sums (call)),
  };

  gather (worker->scratch, step, &place);
  if (gge_dnnl_run (self->primitive, &arguments, worker))
    scatter (arguments.result, step, &place);
}

static void
destroy (GgeStep *step)
{
  Conv *self = step->data;

  gge_dnnl_destroy (&self->primitive, 1);
}

bool
gge_dnnl_conv_prepare (GgeStep *step, GgeError *error)
{
  Conv *self = gge_step_alloc (step, sizeof *self, error);
  GgeDnnlSpec spec = { .kind = GGE_DNNL_CONV, .packed = true };
  GgeDnnlFilters packing;

  if (!self)
    return false;

  step->data = self;
  step->destroy = destroy;
  conv_init (self, step);
  spec.conv = self->filters.call;

  /* The layout for a typical patch can be shared with other plans, but may not suit this one. */
  spec.typical_patch[0] = spec.typical_patch[1] = TYPICAL_SIDE;
  if (!gge_dnnl_create (&spec, &self->primitive, &step->scratch_size, error))
    {
      memcpy (spec.typical_patch, spec.conv.patch, sizeof spec.typical_patch);
      if (!gge_dnnl_create (&spec, &self->primitive, &step->scratch_size, error))
        return false;
    }

  packing = self->filters;
  memcpy (packing.call.patch, spec.typical_patch, sizeof spec.typical_patch);
  if (!gge_dnnl_pack_filters (step, &packing, &self->block_size, error))
    return false;

  step->scratch_size += gge_dnnl_get_scratch_size (count_source (&spec.conv)) +
                        gge_dnnl_get_scratch_size (count_sums (&spec.conv));
  gge_step_add_stage (step, run_tile, count_tiles (self, step));
  return true;
}
