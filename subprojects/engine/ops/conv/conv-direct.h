/* A convolution as a matrix product whose left side is never made whole. It has a row for each
 * result pixel, with all channels of each tap, and a tile gathers it slab by slab. */
#pragma once

#include "ops/conv/conv-private.h"

typedef struct
{
  GgeConv conv;
  int64_t slab_depth;
  int64_t n_interleaved; /* the products whose rows take turns in a tile's sums */
  int64_t tile_pixels, n_pixel_tiles;
  int64_t tile_filters, n_filter_tiles;
  int64_t call_filters; /* that the kernel takes at once */
} GgeDirect;

/* One product of a tile. */
typedef struct
{
  const GgeWindow *window;
  int64_t first_tap; /* of the window, among the packed ones */
  int64_t image;
  int64_t pixel, n_pixels;
  int64_t filter, n_filters;
} GgeDirectPart;

/* Tiles @n_pixels whose products are at most @depth deep, and sets the step's scratch. */
void gge_direct_init (GgeDirect *direct,
                      GgeStep *step,
                      const GgeConv *conv,
                      int64_t n_pixels,
                      int64_t depth,
                      int64_t n_interleaved);

/* Sets the pixels and filters of @part. Returns what is left of @tile to tell the rest. */
int64_t
gge_direct_find_part (const GgeDirect *direct, int64_t tile, int64_t n_pixels, GgeDirectPart *part);

/* Writes the sums of product number @turn to scratch. Returns false if the run has been stopped. */
bool gge_direct_multiply (const GgeStep *step,
                          const GgeDirectPart *part,
                          int64_t turn,
                          GgeWorker *worker);

/* Finishes @n_pixels results of each filter, from row @first of the interleaved sums, at @offset
 * in their planes. */
void gge_direct_store (const GgeStep *step,
                       const GgeDirectPart *part,
                       int64_t first,
                       int64_t n_pixels,
                       int64_t offset,
                       const GgeWorker *worker);
