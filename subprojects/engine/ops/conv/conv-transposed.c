/* Transposed convolution, without multiplying the zeros between its strides.
 *
 * The result is cut into cells of one stride on each axis. Pixels at the same place in their cells
 * see the same class of taps, and are a plain convolution of the input by those. A tile computes
 * neighbouring places in a row of the cell, so that it can store runs. */
#include "ops/conv/conv-direct.h"

#define MAX_PLACES 16

typedef struct
{
  int64_t divisor; /* the greatest that stride and dilation have in common */
  int64_t inverse; /* of dilation / divisor, modulo stride / divisor */
  int64_t n_cells;
  int64_t n_places; /* fewer than the stride if the result is shorter */
} Axis;

typedef struct
{
  GgeDirect direct;
  Axis y, x;
  int64_t n_place_tiles;
} Transposed;

/* Euclid's algorithm, extended. */
static Axis
analyse (const GgeWindowAxis *axis)
{
  int64_t a = axis->stride, b = axis->dilation;
  int64_t a_factor = 0, b_factor = 1;

  while (b != 0)
    {
      int64_t rest = a % b, rest_factor = a_factor - a / b * b_factor;

      a = b;
      b = rest;
      a_factor = b_factor;
      b_factor = rest_factor;
    }
  return (Axis){ a, a_factor, gge_div_ceil (axis->out, axis->stride),
                 GGE_MIN (axis->stride, axis->out) };
}

GgeTapClasses
gge_tap_classes_of (const GgeWindowAxis *axis)
{
  return (GgeTapClasses){ axis->size, GGE_MIN (axis->stride / analyse (axis).divisor, axis->size) };
}

/* Sets @plain to the convolution that gives @place in each cell, and returns its class of taps.
 * Its size is 0 if no tap reaches there. */
static int64_t
find_plain (const GgeWindowAxis *axis,
            const Axis *facts,
            const GgeTapClasses *classes,
            int64_t place,
            GgeWindowAxis *plain)
{
  int64_t period = axis->stride / facts->divisor;
  int64_t shifted = place + axis->before;
  int64_t first = (shifted / facts->divisor % period * facts->inverse % period + period) % period;

  *plain = (GgeWindowAxis){ .stride = 1, .dilation = 1, .in = axis->in, .out = facts->n_cells };
  if (shifted % facts->divisor != 0 || first >= axis->size)
    return 0;

  plain->size = gge_tap_classes_count (classes, first);
  plain->dilation = axis->dilation / facts->divisor;
  plain->before = gge_window_get_reach (plain) - (shifted - first * axis->dilation) / axis->stride;
  return first;
}

static void
store (const GgeStep *step,
       const GgeDirectPart *part,
       int64_t top,
       int64_t left,
       const GgeWorker *worker)
{
  const Transposed *self = step->data;
  const GgeWindow *w = step->params;
  int64_t n_places = self->direct.n_interleaved;

  for (int64_t i = 0, n_cells; i < part->n_pixels; i += n_cells)
    {
      int64_t cell = (part->pixel + i) % self->x.n_cells;
      int64_t y = (part->pixel + i) / self->x.n_cells * w->y.stride + top;
      int64_t x = cell * w->x.stride + left;
      int64_t length;

      n_cells = n_places == w->x.stride ? GGE_MIN (part->n_pixels - i, self->x.n_cells - cell) : 1;
      length = GGE_MIN (n_cells * GGE_MIN (n_places, w->x.stride - left), w->x.out - x);
      if (y < w->y.out && length > 0)
        gge_direct_store (step, part, i * n_places, length, y * w->x.out + x, worker);
    }
}

static void
run_transposed (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Transposed *self = step->data;
  const GgeFilters *f = &self->direct.conv.filters;
  const GgeWindow *w = step->params;
  GgeWindow plain = *w;
  GgeDirectPart part = { .window = &plain };
  int64_t rest =
      gge_direct_find_part (&self->direct, tile, self->y.n_cells * self->x.n_cells, &part);
  int64_t left = rest % self->n_place_tiles * self->direct.n_interleaved;
  int64_t top = rest / self->n_place_tiles % self->y.n_places;
  int64_t y_class = find_plain (&w->y, &self->y, &f->y, top, &plain.y);

  part.image = rest / self->n_place_tiles / self->y.n_places;
  for (int64_t i = 0; i < GGE_MIN (self->direct.n_interleaved, self->x.n_places - left); i++)
    {
      int64_t x_class = find_plain (&w->x, &self->x, &f->x, left + i, &plain.x);

      part.first_tap = gge_filters_find_class (f, y_class, x_class);
      if (!gge_direct_multiply (step, &part, i, worker))
        return;
    }
  store (step, &part, top, left, worker);
}

bool
gge_conv_prepare_transposed (GgeStep *step, const GgeConv *conv, GgeError *error)
{
  Transposed *self = step->data = gge_step_alloc (step, sizeof *self, error);
  const GgeWindow *w = step->params;
  const GgeFilters *f = &conv->filters;
  int64_t most_taps = gge_tap_classes_count (&f->y, 0) * gge_tap_classes_count (&f->x, 0);

  if (!self)
    return false;

  self->y = analyse (&w->y);
  self->x = analyse (&w->x);
  gge_direct_init (&self->direct, step, conv, self->y.n_cells * self->x.n_cells,
                   most_taps * f->n_channels, gge_even_length (self->x.n_places, MAX_PLACES));
  self->n_place_tiles = gge_div_ceil (self->x.n_places, self->direct.n_interleaved);
  gge_step_add_stage (step, run_transposed,
                      conv->n_images * self->y.n_places * self->n_place_tiles *
                          self->direct.n_filter_tiles * self->direct.n_pixel_tiles);
  return true;
}
