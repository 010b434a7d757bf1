#version 450
/* The norms and softmax. A workgroup takes a row, which runs along the grid's last axis.
 * With NORM_WEIGHTS, the result then goes through an RMS norm, into SECOND_OUT. */
#include "common.glsl"
#include "finish.glsl"
#include "workgroup.glsl"

SLOT (X, 0);
SLOT (NORM_WEIGHTS, 3);
OPTION (KIND, 0);

#define EPSILON intBitsToFloat (params.args[0].x)
#define SECOND_EPSILON intBitsToFloat (params.args[0].y)
#define FOR_EACH(i) [[dont_unroll]] for (int i = THREAD; i < params.dims.w; i += N_THREADS)

#define IS_NORM (KIND == GGE_VK_NORM_RMS || KIND == GGE_VK_NORM_LAYER)

/* A thread reads only those results that it has stored itself, which are F32. */
#define RESULT(place) uintBitsToFloat (out_words[0].at[index_of (OUT, place)])

void
normalize_result (ivec4 at)
{
  float total = 0, factor;

  FOR_EACH (i)
    {
      at.w = i;
      total = fma (RESULT (at), RESULT (at), total);
    }
  factor = 1 / sqrt (workgroup_sum (total) / float (params.dims.w) + SECOND_EPSILON);
  FOR_EACH (i)
    {
      at.w = i;
      store (SECOND_OUT, index_of (SECOND_OUT, at), RESULT (at) * factor * load (NORM_WEIGHTS, index_of (NORM_WEIGHTS, at)));
    }
}

void
main ()
{
  ivec4 at = locate_tile ();
  int row = index_of (X, at), stride = LAYOUT_OF (X).strides.w;
  float center = 0, total = 0, factor;

  if (KIND == GGE_VK_NORM_LAYER)
    {
      FOR_EACH (i)
        center += load (X, row + i * stride);
      center = workgroup_sum (center) / float (params.dims.w);
    }
  else if (!IS_NORM)
    {
      int key = to_key (-FLT_MAX);

      FOR_EACH (i)
        key = max (key, to_key (load (X, row + i * stride)));
      center = from_key (workgroup_max (key));
    }

  FOR_EACH (i)
    {
      float x = load (X, row + i * stride) - center;

      total = IS_NORM ? fma (x, x, total) : total + exp (x);
    }
  total = workgroup_sum (total);

  if (IS_NORM)
    factor = 1 / sqrt (total / float (params.dims.w) + EPSILON);
  else
    factor = KIND == GGE_VK_NORM_SOFTMAX ? 1 / total : apply (GGE_VK_FN_LOG, total, 0);

  FOR_EACH (i)
    {
      float x = load (X, row + i * stride) - center;

      finish (ivec4 (at.xyz, i), IS_NORM ? x * factor : KIND == GGE_VK_NORM_SOFTMAX ? exp (x) * factor : x - factor, 0);
    }
  if (NORM_WEIGHTS != 0)
    normalize_result (at);
}
