/* The GgeRegroupFuncs, for vectors of up to 32 bytes. Every level has the same layout, so the
 * lowest one of an architecture includes this and gets set_regroup_kernels(). */
#pragma once

#include "kernels/generic/matmul-quantized.h"

/* Large blocks that are regrouped have less than a byte for each element. */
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

/* Gives each depth its own row of bytes. A NaN spoils all sums over its block, so the scale can
 * stand in for it, which spares the kernel a test. */
GGE_INLINE void
regroup_fp8 (char *block, Cursor from)
{
  typedef uint8_t Bytes __attribute__ ((vector_size (LANES), aligned (1), may_alias));
  Words nans = { 0 };

  for (int64_t j = 0; j < STEPS; j++)
    {
      Words quants = read_quants_FP8 (from, (int) j);

      nans |= ((quants & 0x7f7f7f7f) + 0x01010101) & 0x80808080;
      GGE_UNROLL
      for (int i = 0; i < 4; i++)
        *(Bytes *) (block + (4 + 4 * j + i) * GGE_PANEL + from.column) =
            __builtin_convertvector(quants >> 8 * i, Bytes);
    }
  *(Words *) (block + get_word_offset (from, 0)) |= (Words) (nans != 0);
}

GGE_INLINE bool
is_regrouped (GgeType type)
{
  return get_format (type).regrouping.n_words > 0 || get_format (type).is_float;
}

GGE_INLINE void
regroup (char *panel, int64_t n_blocks, GgeType type)
{
  int64_t size = get_packed_block_size (type);
  _Alignas(32) Words copy[GGE_PANEL * MAX_BLOCK_SIZE / sizeof (Words)];

  if (!is_regrouped (type))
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
            {
              Cursor from = { type, forget ((const char *) copy), column, g };

              if (get_format (type).is_float)
                regroup_fp8 (panel, from);
              else
                regroup_quants (panel, from);
            }
        }
    }
}

#define DEFINE_REGROUP(TYPE, ...)                                                                  \
  static void regroup_##TYPE (char *panel, int64_t n) { regroup (panel, n, GGE_TYPE_##TYPE); }
#define SET_REGROUP(TYPE, ...)                                                                     \
  if (IS_IN_PART (TYPE))                                                                           \
    kernels->regroup[GGE_TYPE_##TYPE] = is_regrouped (GGE_TYPE_##TYPE) ? regroup_##TYPE : NULL;

GGE_FOREACH_QUANTIZED_TYPE (DEFINE_REGROUP)

static void
set_regroup_kernels (GgeMatmulKernels *kernels)
{
  GGE_FOREACH_QUANTIZED_TYPE (SET_REGROUP)
}
