#version 450
/* Reduces the inner axis, with a workgroup for each result or with a thread. */
#include "common.glsl"
#include "workgroup.glsl"

SLOT (X, 0);
OPTION (KIND, 0);
OPTION (BY_WORKGROUP, 1);

#define LENGTH params.args[0].x

void
main ()
{
  float total = KIND == GGE_VK_REDUCE_PROD ? 1 : 0;
  int key = to_key (-INFINITY), row;
  ivec4 at;

  if (BY_WORKGROUP != 0)
    at = locate_tile ();
  else if (!locate_element (at))
    return;

  row = index_of (X, at);
  [[dont_unroll]] for (int i = BY_WORKGROUP * THREAD; i < LENGTH; i += BY_WORKGROUP != 0 ? N_THREADS : 1)
    {
      float x = load (X, row + i * LAYOUT_OF (X).inner_stride);

      total = KIND == GGE_VK_REDUCE_PROD ? total * x : total + x;
      key = max (key, to_key (KIND == GGE_VK_REDUCE_MIN ? -x : KIND == GGE_VK_REDUCE_MAX_ABS ? abs (x) : x));
    }

  if (BY_WORKGROUP != 0)
    {
      if (KIND >= GGE_VK_REDUCE_MAX)
        key = workgroup_max (key);
      else if (KIND == GGE_VK_REDUCE_PROD)
        total = workgroup_product (total);
      else
        total = workgroup_sum (total);
      if (THREAD != 0)
        return;
    }

  if (KIND >= GGE_VK_REDUCE_MAX)
    total = KIND == GGE_VK_REDUCE_MIN ? -from_key (key) : from_key (key);
  store (OUT, index_of (OUT, at), KIND == GGE_VK_REDUCE_MEAN ? total / float (LENGTH) : total);
}
