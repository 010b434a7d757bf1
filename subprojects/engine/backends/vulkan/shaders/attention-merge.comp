#version 450
/* Joins the parts that attention.comp has computed, with a thread for each element. */
#include "common.glsl"

SLOT (PARTS, 0);
SLOT (TOTALS, 1); /* the maximum and the sum of each row; the sum is 0 if a part has no keys */

#define N_PARTS params.args[0].x

void
main ()
{
  float maximum = -FLT_MAX, sum = 0, value = 0;
  int stride = LAYOUT_OF (PARTS).inner_stride;
  ivec4 at;

  if (!locate_element (at))
    return;

  for (int part = 0; part < N_PARTS; part++)
    {
      int totals = index_of (TOTALS, at) + part * stride;
      float part_sum = load (TOTALS, totals + 1);

      if (!(part_sum == 0))
        {
          float part_maximum = load (TOTALS, totals), higher = max (maximum, part_maximum);
          vec2 factors = exp (vec2 (maximum, part_maximum) - higher);

          sum = sum * factors.x + part_sum * factors.y;
          value = value * factors.x + load (PARTS, index_of (PARTS, at) + part * stride) * factors.y;
          maximum = higher;
        }
    }
  store (OUT, index_of (OUT, at), sum == 0 ? 0 : value / sum);
}
