/* What the types' decoders share. No product is fused with a sum, here or at any other CPU level,
 * so all agree bit for bit. */
#pragma once

#include "base/macros.h"
#include "kernels/half.h"

#define GGE_PACKED __attribute__ ((packed))

/* The layout that most types share: @width bytes hold runs of @width elements, the first run in
 * the lowest @bits bits of each byte, the next run above it, and so on. Sets @n levels from
 * such bytes, less @zero. */
GGE_INLINE void
gge_bits_unpack (int8_t *restrict levels,
                 int n,
                 const uint8_t *restrict bytes,
                 int width,
                 int bits,
                 int zero)
{
  for (; n > 0; bytes += width)
    for (int shift = 0; shift < 8; shift += bits, levels += width, n -= width)
      for (int i = 0; i < width; i++)
        levels[i] = (int8_t) ((bytes[i] >> shift & ((1 << bits) - 1)) - zero);
}

/* As gge_bits_unpack(), but adds the fields to the levels, at bit @position. */
GGE_INLINE void
gge_bits_add (int8_t *restrict levels,
              int n,
              const uint8_t *restrict bytes,
              int width,
              int bits,
              int position)
{
  for (; n > 0; bytes += width)
    for (int shift = 0; shift < 8; shift += bits, levels += width, n -= width)
      for (int i = 0; i < width; i++)
        levels[i] = (int8_t) (levels[i] + ((bytes[i] >> shift & ((1 << bits) - 1)) << position));
}

/* As gge_bits_unpack(), for nibbles that are indices into @table. */
GGE_INLINE void
gge_nibbles_look_up (int8_t *levels, int n, const uint8_t *bytes, int width, const int8_t table[16])
{
  gge_bits_unpack (levels, n, bytes, width, 4, 0);
  for (int i = 0; i < n; i++)
    levels[i] = table[levels[i]];
}

GGE_INLINE void
gge_scale_levels (float *restrict values, const int8_t *restrict levels, int n, float step)
{
  for (int i = 0; i < n; i++)
    values[i] = step * (float) levels[i];
}

GGE_INLINE void
gge_scale_and_shift (float *restrict values,
                     const int8_t *restrict levels,
                     int n,
                     float step,
                     float offset)
{
  for (int i = 0; i < n; i++)
    values[i] = step * (float) levels[i] + offset;
}

GGE_INLINE void
gge_scale_groups (float *values,
                  const int8_t levels[256],
                  int group,
                  float unit,
                  const int8_t *scales)
{
  for (int i = 0; i < 256; i += group)
    gge_scale_levels (values + i, levels + i, group, unit * (float) *scales++);
}

GGE_INLINE void
gge_scale_and_shift_groups (float *values,
                            const int8_t levels[256],
                            int group,
                            uint16_t d,
                            const uint8_t *scales,
                            uint16_t dmin,
                            const uint8_t *mins)
{
  float unit = gge_f16_to_f32 (d);
  float min_unit = -gge_f16_to_f32 (dmin);

  for (int i = 0; i < 256; i += group)
    gge_scale_and_shift (values + i, levels + i, group, unit * (float) *scales++,
                         min_unit * (float) *mins++);
}
