/* The GgeRegroupFuncs, for vectors of up to 32 bytes. Every level has the same layout, so the
 * lowest one of an architecture includes this and gets set_regroup_kernels(). */
#pragma once

#include "kernels/matmul-quantized.h"

GGE_INLINE void
regroup (char *panel, int64_t n_blocks, GgeType type)
{
  int64_t size = get_packed_block_size (type);
  Words copy[GGE_PANEL * sizeof (GgeBlockQ6_K) / sizeof (Words)];

  for (int64_t i = 0; i < n_blocks; i++, panel += size)
    {
      GGE_UNROLL
      for (int64_t j = 0; j < size / (int64_t) sizeof (Words); j++)
        copy[j] = ((const Words *) panel)[j];

      for (int64_t column = 0; column < GGE_PANEL; column += LANES)
        {
          UNROLL_GROUPS
          for (int g = 0; g < get_format (type).n_groups; g++)
            regroup_quants (panel, (Cursor){ type, forget ((const char *) copy), column, g });
        }
    }
}

/* clang-format off */
#define FOR_EACH_REGROUPED_TYPE(X) X (Q3_K) X (Q5_0) X (Q5_1) X (Q5_K) X (Q6_K)
/* clang-format on */

#define DEFINE_REGROUP(TYPE)                                                                       \
  static void regroup_##TYPE (char *panel, int64_t n) { regroup (panel, n, GGE_TYPE_##TYPE); }
#define SET_REGROUP(TYPE) kernels->regroup[GGE_TYPE_##TYPE] = regroup_##TYPE;

FOR_EACH_REGROUPED_TYPE (DEFINE_REGROUP)

static void
set_regroup_kernels (GgeMatmulKernels *kernels)
{
  FOR_EACH_REGROUPED_TYPE (SET_REGROUP);
}
