#include "ops/window/resize.h"
#include "ops/registry.h"
#include "ops/support/lanes.h"

#include <math.h>
#include <string.h>

#define TAP_NS 20
#define LANCZOS_TAP_NS 80
#define LANCZOS_LOBES 3
#define PI 3.14159265358979323846

/* onnxruntime takes a position this close to the middle of two elements for a tie. */
#define TIE_WIDTH 1e-6f

typedef enum
{
  SOURCES,
  WEIGHTS,
  BAND,
  INSIDE,
} Table;

/* The taps of one result. */
typedef struct
{
  const GgeResizeAxis *axis;
  double position;
  double stretch;
  int64_t first; /* may lie outside, where the edge stands in */
  int64_t count;
} Taps;

static double
get_position (const GgeResizeAxis *axis, double i)
{
  double from = (double) axis->from, to = (double) axis->to;
  double centre = (i + 0.5) * from / axis->exact_to;

  switch (axis->coordinates)
    {
    case GGE_RESIZE_HALF_PIXEL_SYMMETRIC:
      return from / 2 * (1 - to / axis->exact_to) + centre - 0.5;
    case GGE_RESIZE_PYTORCH_HALF_PIXEL:
      return to > 1 ? centre - 0.5 : 0;
    case GGE_RESIZE_ALIGN_CORNERS:
      return to > 1 ? i * (from - 1) / (to - 1) : 0;
    case GGE_RESIZE_ASYMMETRIC:
      return i * from / axis->exact_to;
    case GGE_RESIZE_TF_HALF_PIXEL_FOR_NN:
      return centre;
    case GGE_RESIZE_TF_CROP_AND_RESIZE:
      if (to <= 1)
        return (axis->start + axis->end) * (from - 1) / 2;
      return axis->start * (from - 1) + i * (axis->end - axis->start) * (from - 1) / (to - 1);
    default:
      return centre - 0.5;
    }
}

static float
unscale (const GgeResizeAxis *axis, float x)
{
  double from = (double) axis->from;

  return axis->as_pytorch ? x * (float) (from / axis->exact_to)
                          : x / (float) (axis->exact_to / from);
}

/* get_position() with the roundings of F32. Interpolation does not notice them, but they decide
 * which of two elements is picked, and models were trained with those picks. A scale of 1/3 is
 * stored a little too large, so that exactly 3 / scale would fall short of 9. */
static float
get_rounded_position (const GgeResizeAxis *axis, float i)
{
  float from = (float) axis->from, to = (float) axis->to;
  float start = (float) axis->start, end = (float) axis->end;
  float scale = (float) (axis->exact_to / (double) axis->from);

  switch (axis->coordinates)
    {
    case GGE_RESIZE_HALF_PIXEL_SYMMETRIC:
      return (float) (from / 2 * (1 - to / (scale * from)) + (i + 0.5) / scale - 0.5);
    case GGE_RESIZE_PYTORCH_HALF_PIXEL:
      return to > 1 ? unscale (axis, i + 0.5f) - 0.5f : 0;
    case GGE_RESIZE_ALIGN_CORNERS:
      return to > 1 ? i * (from - 1) / (to - 1) : 0;
    case GGE_RESIZE_ASYMMETRIC:
      return unscale (axis, i);
    case GGE_RESIZE_TF_HALF_PIXEL_FOR_NN:
      return unscale (axis, i + 0.5f);
    case GGE_RESIZE_TF_CROP_AND_RESIZE:
      if (to <= 1)
        return (start + end) * (from - 1) / 2;
      return start * (from - 1) + i * (end - start) * (from - 1) / (to - 1);
    default:
      return unscale (axis, i + 0.5f) - 0.5f;
    }
}

static float
round_position (const GgeResizeAxis *axis, float position)
{
  float below = floorf (position);
  float past_middle = position - below - 0.5f;
  float tie_width = axis->as_pytorch ? 0 : TIE_WIDTH;

  switch (axis->filter)
    {
    case GGE_RESIZE_NEAREST:
      return past_middle > tie_width ? below + 1 : below;
    case GGE_RESIZE_NEAREST_UP:
      return past_middle >= -tie_width ? below + 1 : below;
    case GGE_RESIZE_NEAREST_FLOOR:
      return below;
    default:
      return ceilf (position);
    }
}

static double
sinc (double x)
{
  return x == 0 ? 1 : sin (PI * x) / (PI * x);
}

static double
get_radius (const GgeResizeAxis *axis)
{
  if (axis->filter == GGE_RESIZE_LANCZOS)
    return LANCZOS_LOBES;
  return axis->filter == GGE_RESIZE_CUBIC ? 2 : 1;
}

static double
get_weight (const GgeResizeAxis *axis, double distance)
{
  double a = axis->cubic_coefficient;
  double x = fabs (distance);

  if (axis->filter == GGE_RESIZE_LINEAR)
    return GGE_MAX (1 - x, 0);
  if (axis->filter == GGE_RESIZE_LANCZOS)
    return x < LANCZOS_LOBES ? sinc (x) * sinc (x / LANCZOS_LOBES) : 0;
  if (x <= 1)
    return ((a + 2) * x - (a + 3)) * x * x + 1;
  return x < 2 ? a * (((x - 5) * x + 8) * x - 4) : 0;
}

double
gge_resize_get_stretch (const GgeResizeAxis *axis)
{
  return axis->antialias ? GGE_MAX ((double) axis->from / axis->exact_to, 1) : 1;
}

int64_t
gge_resize_count_taps (const GgeResizeAxis *axis)
{
  double radius = ceil (gge_resize_get_stretch (axis) * get_radius (axis));

  return gge_resize_interpolates (axis) ? 2 * (int64_t) GGE_MIN (radius, GGE_RESIZE_MAX_TAPS) : 1;
}

static Taps
find_taps (const GgeResizeAxis *axis, int64_t result)
{
  bool interpolates = gge_resize_interpolates (axis);
  double wanted = interpolates ? get_position (axis, (double) result)
                               : round_position (axis, get_rounded_position (axis, (float) result));
  /* Far outside, only the edge counts anyway. This keeps it within the filter's reach. */
  double position = fmin (fmax (wanted, -0.999), (double) axis->from - 0.001);
  int64_t count = gge_resize_count_taps (axis);
  int64_t first = (int64_t) floor (position) - (count - 1) / 2;

  return (Taps){ axis, position, gge_resize_get_stretch (axis), first, count };
}

static int64_t
get_source (const Taps *taps, int64_t tap)
{
  return GGE_CLAMP (taps->first + tap, 0, taps->axis->from - 1);
}

/* Before the weights are scaled to add up to 1. */
static double
weigh (const Taps *taps, int64_t tap)
{
  if (taps->axis->exclude_outside && get_source (taps, tap) != taps->first + tap)
    return 0;
  return get_weight (taps->axis, ((double) (taps->first + tap) - taps->position) / taps->stretch);
}

/* Positions only rise or only fall, so the results at the two ends tell. */
GgeRange
gge_resize_find_sources (const GgeResizeAxis *axis)
{
  Taps a = find_taps (axis, axis->results.first), b = find_taps (axis, axis->results.end - 1);

  return (GgeRange){ GGE_MIN (get_source (&a, 0), get_source (&b, 0)),
                     GGE_MAX (get_source (&a, a.count - 1), get_source (&b, b.count - 1)) + 1 };
}

static int64_t
count_results (const GgeResizeAxis *axis)
{
  return axis->results.end - axis->results.first;
}

static bool
infer (GgeNode *node, GgeError *error)
{
  static const GgeType types[] = {
    [SOURCES] = GGE_TYPE_I64,
    [WEIGHTS] = GGE_TYPE_F32,
    [BAND] = GGE_TYPE_F32,
    [INSIDE] = GGE_TYPE_BOOL,
  };
  const GgeResizeAxis *axis = node->params;
  GgeRange sources = gge_resize_find_sources (axis);
  Table table = node->op->variant;

  node->type = types[table];
  if (table == BAND)
    node->shape = (GgeShape){ 2, { count_results (axis), sources.end - sources.first } };
  else if (table == INSIDE || !gge_resize_interpolates (axis))
    node->shape = (GgeShape){ 1, { count_results (axis) } };
  else
    node->shape = (GgeShape){ 2, { gge_resize_count_taps (axis), count_results (axis) } };
  return true;
}

static bool
add_weights (const Taps *taps, double *total, GgeWorker *worker)
{
  *total = 0;
  for (int64_t tap = 0; tap < taps->count; tap++)
    {
      if (gge_lane_should_stop (worker, tap))
        return false;
      *total += weigh (taps, tap);
    }
  return true;
}

static void
fill_sources (const GgeStep *step, const Taps *taps, int64_t index, GgeWorker *worker)
{
  int64_t *column = (int64_t *) step->out.data + index;

  for (int64_t tap = 0; tap < taps->count && !gge_lane_should_stop (worker, tap); tap++)
    column[tap * count_results (taps->axis)] = get_source (taps, tap);
}

static void
fill_weights (const GgeStep *step, const Taps *taps, int64_t index, GgeWorker *worker)
{
  float *column = (float *) step->out.data + index;
  double total;

  if (!add_weights (taps, &total, worker))
    return;
  for (int64_t tap = 0; tap < taps->count && !gge_lane_should_stop (worker, tap); tap++)
    column[tap * count_results (taps->axis)] = (float) (weigh (taps, tap) / total);
}

static void
fill_band (const GgeStep *step, const Taps *taps, int64_t index, GgeWorker *worker)
{
  GgeRange sources = gge_resize_find_sources (taps->axis);
  int64_t width = sources.end - sources.first;
  float *row = (float *) step->out.data + index * width;
  double total, sum = 0;

  if (!add_weights (taps, &total, worker))
    return;

  memset (row, 0, (size_t) width * sizeof *row);
  for (int64_t tap = 0; tap < taps->count && !gge_lane_should_stop (worker, tap); tap++)
    {
      int64_t source = get_source (taps, tap);

      /* The taps beyond an edge share its element. */
      sum = (source == get_source (taps, tap - 1) ? sum : 0) + weigh (taps, tap) / total;
      row[GGE_CLAMP (source - sources.first, 0, width - 1)] = (float) sum;
    }
}

static void
fill_inside (const GgeStep *step, const Taps *taps, int64_t index, GgeWorker *worker)
{
  const GgeResizeAxis *axis = taps->axis;
  float position = get_rounded_position (axis, (float) (axis->results.first + index));

  ((uint8_t *) step->out.data)[index] = position >= 0 && position <= (float) (axis->from - 1);
}

static double
cost (const GgeStep *step)
{
  const GgeResizeAxis *axis = step->params;
  double tap_ns = axis->filter == GGE_RESIZE_LANCZOS ? LANCZOS_TAP_NS : TAP_NS;

  return tap_ns * (double) (count_results (axis) * (gge_resize_count_taps (axis) + 1)) +
         (double) gge_shape_count (&step->out.shape);
}

static int64_t
get_tile_length (const GgeStep *step)
{
  int64_t n_results = count_results (step->params);

  return gge_tile_length (n_results, cost (step) / (double) n_results);
}

static void
run (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  static void (*const fills[]) (const GgeStep *, const Taps *, int64_t, GgeWorker *) = {
    [SOURCES] = fill_sources,
    [WEIGHTS] = fill_weights,
    [BAND] = fill_band,
    [INSIDE] = fill_inside,
  };
  const GgeResizeAxis *axis = step->params;
  int64_t length = get_tile_length (step);
  int64_t end = GGE_MIN ((tile + 1) * length, count_results (axis));

  for (int64_t index = tile * length; index < end; index++)
    {
      Taps taps = find_taps (axis, axis->results.first + index);

      fills[step->op->variant](step, &taps, index, worker);
    }
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  gge_step_add_stage (step, run,
                      gge_div_ceil (count_results (step->params), get_tile_length (step)));
  return true;
}

#define TABLE(op_name, table)                                                                      \
  {                                                                                                \
    .name = (op_name), .params_size = sizeof (GgeResizeAxis), .variant = (table), .infer = infer,  \
    .cost = cost, .prepare = prepare,                                                              \
  }

const GgeOp gge_op_resize_sources = TABLE ("resize_sources", SOURCES);
const GgeOp gge_op_resize_weights = TABLE ("resize_weights", WEIGHTS);
const GgeOp gge_op_resize_band = TABLE ("resize_band", BAND);
const GgeOp gge_op_resize_inside = TABLE ("resize_inside", INSIDE);
