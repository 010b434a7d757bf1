/* The GgeRegroupFuncs, for vectors of up to 32 bytes. Every level has the same layout, so the
 * lowest one of an architecture includes this and gets set_regroup_kernels(). */
#pragma once

#include "kernels/generic/matmul-quantized.h"

/* A type that is regrouped has less than a byte for each element. */
#define MAX_BLOCK_SIZE GGE_MAX_BLOCK_LENGTH

/* Writes the group at @from to the same place in @block, regrouped. */
GGE_INLINE void
regroup_quants (char *block, Cursor from)
{
  Regrouping r = get_format (from.type).regrouping;
  Words words[STEPS] = { 0 };

  GGE_UNROLL
  for (int j = 0; j < STEPS; j++)
    {
      Words quants = read_file_quants (from, j);

      GGE_UNROLL
      for (int i = 0; i < MAX_FIELDS; i++)
        {
          Field field = r.fields[j][i];

          words[field.word] |= move_bits (quants, field.to, field.width, field.from);
        }
    }

  GGE_UNROLL
  for (int i = 0; i < r.n_words; i++)
    *(Words *) (block + get_word_offset (from, r.first_word + from.group * r.n_words + i)) =
        words[i];
}

GGE_INLINE void
regroup (char *panel, int64_t n_blocks, GgeType type)
{
  int64_t size = get_packed_block_size (type);
  _Alignas(32) Words copy[GGE_PANEL * MAX_BLOCK_SIZE / sizeof (Words)];

  if (get_format (type).regrouping.n_words == 0)
    return;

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

#define DEFINE_REGROUP(TYPE, ...)                                                                  \
  static void regroup_##TYPE (char *panel, int64_t n) { regroup (panel, n, GGE_TYPE_##TYPE); }
#define SET_REGROUP(TYPE, ...)                                                                     \
  if (IS_IN_PART (TYPE))                                                                           \
    kernels->regroup[GGE_TYPE_##TYPE] =                                                            \
        format_##TYPE.regrouping.n_words > 0 ? regroup_##TYPE : NULL;

GGE_FOREACH_QUANTIZED_TYPE (DEFINE_REGROUP)

static void
set_regroup_kernels (GgeMatmulKernels *kernels)
{
  GGE_FOREACH_QUANTIZED_TYPE (SET_REGROUP)
}
