/* Packs the filters of a convolution. An item is what a panel has of one tap of one channel, or
 * for Winograd's route, of all its taps. */
#include "ops/conv/conv-private.h"

#include <string.h>

static const float three_to_four[][3] = {
  { 1, 0, 0 },
  { 0.5f, 0.5f, 0.5f },
  { 0.5f, -0.5f, 0.5f },
  { 0, 0, 1 },
};

static const float three_to_six[][3] = {
  { 1 / 4.0f, 0, 0 },
  { -1 / 6.0f, -1 / 6.0f, -1 / 6.0f },
  { -1 / 6.0f, 1 / 6.0f, -1 / 6.0f },
  { 1 / 24.0f, 1 / 12.0f, 1 / 6.0f },
  { 1 / 24.0f, -1 / 12.0f, 1 / 6.0f },
  { 0, 0, 1 },
};

static int64_t
count_channel_items (const GgeFilters *f)
{
  return f->patch ? 1 : f->n_taps;
}

static int64_t
count_items (const GgeFilters *f)
{
  return f->groups * gge_filters_count_panels (f) * f->n_channels * count_channel_items (f);
}

static double
get_item_cost (const GgeFilters *f)
{
  return f->patch ? 300 + 50 * (double) gge_filters_count_points (f) : 80;
}

static void
mix (float *restrict out, const float *factors, const float *rows, int64_t stride)
{
  for (int i = 0; i < GGE_PANEL; i++)
    out[i] =
        factors[0] * rows[i] + factors[1] * rows[stride + i] + factors[2] * rows[2 * stride + i];
}

static void
transform (float *points, int64_t point_stride, const float *taps, int m)
{
  const float (*matrix)[3] = m == 2 ? three_to_four : three_to_six;
  float row[3 * GGE_PANEL];

  for (int y = 0; y < m + 2; y++)
    {
      for (int x = 0; x < 3; x++)
        mix (row + x * GGE_PANEL, matrix[y], taps + x * GGE_PANEL, 3 * GGE_PANEL);
      for (int x = 0; x < m + 2; x++)
        mix (points + (y * (m + 2) + x) * point_stride, matrix[x], row, GGE_PANEL);
    }
}

static int64_t
find_point (const GgeFilters *f, int64_t tap)
{
  int64_t y, x, height, width;

  if (!f->transposed)
    return tap;

  y = tap / f->x.size;
  x = tap % f->x.size;
  height = gge_tap_classes_count (&f->y, y % f->y.period);
  width = gge_tap_classes_count (&f->x, x % f->x.period);
  return gge_filters_find_class (f, y % f->y.period, x % f->x.period) + height * width - 1 -
         (y / f->y.period * width + x / f->x.period);
}

static void
pack_item (const GgeStep *step, int64_t item)
{
  const GgeFilters *f = step->params;
  int64_t tap = item % count_channel_items (f);
  int64_t channel = item / count_channel_items (f) % f->n_channels;
  int64_t panel = item / count_channel_items (f) / f->n_channels;
  int64_t group = panel / gge_filters_count_panels (f);
  int64_t first = panel % gge_filters_count_panels (f) * GGE_PANEL;
  int64_t filter_stride = f->n_taps * (f->transposed ? 1 : f->n_channels);
  int64_t channel_stride = f->n_taps * (f->transposed ? f->n_filters : 1);
  int64_t point_stride = f->n_channels * GGE_PANEL;
  const GgeWeight *from = (const GgeWeight *) gge_step_input (step, 0)->data +
                          group * f->n_filters * f->n_channels * f->n_taps + first * filter_stride +
                          channel * channel_stride + tap;
  float *to = (float *) step->out.data +
              (panel * gge_filters_count_points (f) + find_point (f, tap)) * point_stride +
              channel * GGE_PANEL;
  int n_taps = f->patch ? 9 : 1;
  float taps[9 * GGE_PANEL];

  for (int i = 0; i < GGE_PANEL; i++)
    for (int j = 0; j < n_taps; j++)
      taps[j * GGE_PANEL + i] = first + i < f->n_filters ? from[i * filter_stride + j] : 0;

  if (f->patch)
    transform (to, point_stride, taps, f->patch);
  else
    memcpy (to, taps, GGE_PANEL * sizeof *to);
}

static int64_t
get_tile_length (const GgeFilters *f)
{
  return gge_tile_length (count_items (f), get_item_cost (f));
}

static void
run_packing (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  int64_t length = get_tile_length (step->params);
  int64_t end = GGE_MIN ((tile + 1) * length, count_items (step->params));

  for (int64_t item = tile * length; item < end; item++)
    pack_item (step, item);
}

static double
cost (const GgeStep *step)
{
  return (double) count_items (step->params) * get_item_cost (step->params);
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  const GgeFilters *f = step->params;

  step->packed_size = (size_t) (f->groups * gge_filters_count_panels (f) * GGE_PANEL *
                                gge_filters_count_points (f) * f->n_channels) *
                      sizeof (float);
  gge_step_add_stage (step, run_packing, gge_div_ceil (count_items (f), get_tile_length (f)));
  return true;
}

const GgeOp gge_packing_filters = {
  .name = "pack_filters",
  .params_size = sizeof (GgeFilters),
  .cost = cost,
  .prepare = prepare,
};
