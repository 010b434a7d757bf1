/* What the routes of a convolution share. An image is one group of one batch item.
 *
 * The direct, transposed and Winograd routes multiply rows of pixels by packed filters, so a first
 * stage turns the input into [image][y][x][channel] at the start of step->shared. */
#pragma once

#include "kernels/kernels.h"
#include "ops/window/window.h"

/* A thread that waits for another's last tile should still be spinning when it ends: waking it for
 * each stage took a fifth of ResNet-18's time. */
#define GGE_CONV_TILE_NS 55000.0

/* Along an axis of a transposed convolution, taps that are @period apart reach the same pixels.
 * Such a class has the number of its first tap. */
typedef struct
{
  int64_t size;
  int64_t period;
} GgeTapClasses;

GgeTapClasses gge_tap_classes_of (const GgeWindowAxis *axis);

static inline int64_t
gge_tap_classes_count (const GgeTapClasses *classes, int64_t first)
{
  return gge_div_ceil (classes->size - first, classes->period);
}

/* The taps of all classes before @first. */
static inline int64_t
gge_tap_classes_count_before (const GgeTapClasses *classes, int64_t first)
{
  return classes->size / classes->period * first + GGE_MIN (first, classes->size % classes->period);
}

/* The weights of a convolution, and the parameters of their packing, which gives panels of
 * [group][panel][point][channel][GGE_PANEL filters]. */
typedef struct
{
  int64_t groups;
  int64_t n_filters;  /* of one group */
  int64_t n_channels; /* of one group */
  int64_t n_taps;
  GgeTapClasses y, x; /* if transposed: the points go class by class, each from its last tap */
  int32_t transposed;
  int32_t patch; /* Winograd's m, or 0, which makes each tap a point */
} GgeFilters;

extern const GgeOp gge_packing_filters;

static inline int64_t
gge_filters_count_points (const GgeFilters *filters)
{
  return filters->patch ? (filters->patch + 2) * (filters->patch + 2) : filters->n_taps;
}

static inline int64_t
gge_filters_count_panels (const GgeFilters *filters)
{
  return gge_div_ceil (filters->n_filters, GGE_PANEL);
}

/* The first point of a class. */
static inline int64_t
gge_filters_find_class (const GgeFilters *filters, int64_t y, int64_t x)
{
  return gge_tap_classes_count_before (&filters->y, y) * filters->x.size +
         gge_tap_classes_count (&filters->y, y) * gge_tap_classes_count_before (&filters->x, x);
}

typedef struct
{
  const GgeMultiplyKernel *multiply;
  GgeFilters filters;
  int64_t n_images;
  int64_t staged_length; /* floats */

  /* A tile of the first stage is a range of blocks. */
  int64_t block_pixels;
  int64_t n_blocks;
  int64_t tile_blocks;
} GgeConv;

/* The bias of @image from @filter on, or NULL. */
static inline const float *
gge_conv_get_bias (const GgeConv *conv, const GgeStep *step, int64_t image, int64_t filter)
{
  if (step->n_inputs < 3)
    return NULL;
  return gge_view_at (gge_step_input (step, 2),
                      image % conv->filters.groups * conv->filters.n_filters + filter);
}

/* The packed panel of @image that starts with @filter. */
static inline const float *
gge_conv_get_panel (const GgeConv *conv, const GgeStep *step, int64_t image, int64_t filter)
{
  const GgeFilters *f = &conv->filters;
  int64_t first = image % f->groups * gge_filters_count_panels (f) * GGE_PANEL + filter;

  return (const float *) gge_step_input (step, 1)->data +
         first * gge_filters_count_points (f) * f->n_channels;
}

static inline double
gge_conv_get_product_ns (void)
{
  return gge_kernels.matmul.panel[GGE_TYPE_F32].product_ns;
}

/* Nanoseconds for all filters of one pixel, or infinity if the route does not apply. */
double gge_conv_get_rows_cost (const GgeWindow *window, const GgeFilters *filters);

/* Winograd's m for this convolution, or 0 if that does not apply or pay. */
int gge_winograd_choose_patch (const GgeWindow *window, const GgeFilters *filters);

/* The route of a depthwise transposed convolution. Its cost is that of the whole step. */
bool gge_conv_can_spread (const GgeFilters *filters);
double gge_conv_get_spread_cost (const GgeStep *step);
bool gge_conv_prepare_spread (GgeStep *step, GgeError *error);

/* These set step->data to a struct that starts with a copy of @conv, and add the later stages. */
bool gge_conv_prepare_rows (GgeStep *step, const GgeConv *conv, GgeError *error);
bool gge_conv_prepare_direct (GgeStep *step, const GgeConv *conv, GgeError *error);
bool gge_conv_prepare_transposed (GgeStep *step, const GgeConv *conv, GgeError *error);
bool gge_conv_prepare_winograd (GgeStep *step, const GgeConv *conv, GgeError *error);
