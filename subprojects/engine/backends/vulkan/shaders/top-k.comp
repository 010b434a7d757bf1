#version 450
/* The positions of the best elements along the inner axis, also for argmax and argmin. A workgroup
 * takes a row, and each round finds the best that comes after the last one. */
#include "common.glsl"
#include "workgroup.glsl"

SLOT (X, 0);

#define LENGTH params.args[0].x
#define K params.args[0].y
#define ORDER params.args[0].z

const int WORST = -0x7fffffff - 1;

void
main ()
{
  ivec4 at = locate_tile ();
  int row = index_of (X, at), last_key = 0x7fffffff, last = -1;

  [[dont_unroll]] for (int rank = 0; rank < K; rank++)
    {
      int best_key = WORST, best = 0;

      [[dont_unroll]] for (int i = THREAD; i < LENGTH; i += N_THREADS)
        {
          float x = load (X, row + i * LAYOUT_OF (X).inner_stride);
          int key = ORDER == GGE_VK_ORDER_LARGEST ? to_key (x) : ORDER == GGE_VK_ORDER_SMALLEST ? -to_key (x) : to_key (-x);

          if (key > best_key && (key < last_key || key == last_key && i > last))
            {
              best_key = key;
              best = i;
            }
        }

      last_key = workgroup_max (best_key);
      last = -workgroup_max (best_key == last_key ? -best : WORST);
      if (THREAD == 0)
        store_bits (OUT, index_of (OUT, at) + rank * LAYOUT_OF (OUT).inner_stride, uvec2 (last, 0));
    }
}
