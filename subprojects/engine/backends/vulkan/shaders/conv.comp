#version 450
/* Convolution, with a thread for each result. The grid is [images, filters, height, width]. */
#include "common.glsl"
#include "finish.glsl"

SLOT (X, 0);
SLOT (WEIGHTS, 1);
SLOT (BIAS, 2);

/* Each for the height and the width. */
#define SIZE params.args[0].xy
#define STRIDE params.args[0].zw
#define DILATION params.args[1].xy
#define PADDING params.args[1].zw
#define IMAGE params.args[2].xy
/* Of one group. */
#define N_CHANNELS params.args[2].z
#define N_FILTERS params.args[2].w

void
main ()
{
  int plane, weight;
  float sum = 0;
  ivec2 corner;
  ivec4 at;

  if (!locate_element (at))
    return;

  corner = (params.first.zw + at.zw) * STRIDE - PADDING;
  plane = index_of (X, at) + (params.first.y + at.y) / N_FILTERS * N_CHANNELS * IMAGE.x * IMAGE.y;
  weight = index_of (WEIGHTS, at);
  [[dont_unroll]] for (int channel = 0; channel < N_CHANNELS; channel++, plane += IMAGE.x * IMAGE.y)
    [[dont_unroll]] for (int y = 0; y < SIZE.x; y++)
      [[dont_unroll]] for (int x = 0; x < SIZE.y; x++, weight++)
        {
          ivec2 pixel = corner + ivec2 (y, x) * DILATION;

          if (all (lessThan (uvec2 (pixel), uvec2 (IMAGE))))
            sum = fma (load (X, plane + pixel.x * IMAGE.y + pixel.y), load (WEIGHTS, weight), sum);
        }

  if (BIAS != 0)
    sum += load (BIAS, index_of (BIAS, at));
  finish (at, sum, 0);
}
