/* The blocks of the quantized types, bit for bit as GGUF stores them.
 *
 * Each element is a small integer, its level, times a scale, and in some types plus an offset.
 * Blocks of 256 are cut into groups, each with an integer scale of its own. Fields named d, m
 * and dmin are F16. The structs are packed, so a block may lie at any address.
 *
 * gge_X_unpack() writes a block's levels in the order of its elements, with any zero point
 * already subtracted. */
#pragma once

#include "base/macros.h"
#include "kernels/half.h"

#pragma pack(push, 1)

/* d * level, levels -8 to 7 */
typedef struct
{
  uint16_t d;
  uint8_t qs[16];
} GgeBlockQ4_0;

/* d * level + m, levels 0 to 15 */
typedef struct
{
  uint16_t d, m;
  uint8_t qs[16];
} GgeBlockQ4_1;

/* d * level, levels -16 to 15 */
typedef struct
{
  uint16_t d;
  uint32_t qh; /* bit i is the fifth of element i */
  uint8_t qs[16];
} GgeBlockQ5_0;

/* d * level + m, levels 0 to 31 */
typedef struct
{
  uint16_t d, m;
  uint32_t qh;
  uint8_t qs[16];
} GgeBlockQ5_1;

/* d * level */
typedef struct
{
  uint16_t d;
  int8_t qs[32];
} GgeBlockQ8_0;

/* Groups of 16: (d * scale) * level - dmin * min, levels 0 to 3 */
typedef struct
{
  uint8_t scales[16]; /* the scale in the low nibble, the min in the high */
  uint8_t qs[64];
  uint16_t d, dmin;
} GgeBlockQ2_K;

/* Groups of 16: (d * scale) * level, levels -4 to 3 */
typedef struct
{
  uint8_t qh[32];
  uint8_t qs[64];
  uint8_t scales[12];
  uint16_t d;
} GgeBlockQ3_K;

/* Groups of 32: (d * scale) * level - dmin * min, levels 0 to 15 */
typedef struct
{
  uint16_t d, dmin;
  uint8_t scales[12];
  uint8_t qs[128];
} GgeBlockQ4_K;

/* As Q4_K, with levels 0 to 31 */
typedef struct
{
  uint16_t d, dmin;
  uint8_t scales[12];
  uint8_t qh[32];
  uint8_t qs[128];
} GgeBlockQ5_K;

/* Groups of 16: (d * scale) * level, levels -32 to 31 */
typedef struct
{
  uint8_t ql[128];
  uint8_t qh[64];
  int8_t scales[16];
  uint16_t d;
} GgeBlockQ6_K;

/* d * level, with levels from gge_iq4_levels */
typedef struct
{
  uint16_t d;
  uint8_t qs[16];
} GgeBlockIQ4_NL;

/* Groups of 32: (d * scale) * level, with levels from gge_iq4_levels */
typedef struct
{
  uint16_t d;
  uint16_t scales_h;
  uint8_t scales_l[4];
  uint8_t qs[128];
} GgeBlockIQ4_XS;

#pragma pack(pop)

static const int8_t gge_iq4_levels[16] = { -127, -104, -83, -65, -49, -35, -22, -10,
                                           1,    13,   25,  38,  53,  69,  89,  113 };

/* The layout that all types share: @width bytes hold runs of @width elements, the first run in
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

GGE_INLINE void
gge_fifth_bits_add (int8_t levels[32], uint32_t bits)
{
  for (int i = 0; i < 32; i++)
    levels[i] = (int8_t) (levels[i] + (bits >> i & 1) * 16);
}

GGE_INLINE void
gge_iq4_unpack (int8_t *levels, int n, const uint8_t *bytes)
{
  gge_bits_unpack (levels, n, bytes, 16, 4, 0);
  for (int i = 0; i < n; i++)
    levels[i] = gge_iq4_levels[levels[i]];
}

GGE_INLINE void
gge_q4_0_unpack (int8_t levels[32], const GgeBlockQ4_0 *block)
{
  gge_bits_unpack (levels, 32, block->qs, 16, 4, 8);
}

GGE_INLINE void
gge_q4_1_unpack (int8_t levels[32], const GgeBlockQ4_1 *block)
{
  gge_bits_unpack (levels, 32, block->qs, 16, 4, 0);
}

GGE_INLINE void
gge_q5_0_unpack (int8_t levels[32], const GgeBlockQ5_0 *block)
{
  gge_bits_unpack (levels, 32, block->qs, 16, 4, 16);
  gge_fifth_bits_add (levels, block->qh);
}

GGE_INLINE void
gge_q5_1_unpack (int8_t levels[32], const GgeBlockQ5_1 *block)
{
  gge_bits_unpack (levels, 32, block->qs, 16, 4, 0);
  gge_fifth_bits_add (levels, block->qh);
}

GGE_INLINE void
gge_q2_k_unpack (int8_t levels[256], const GgeBlockQ2_K *block)
{
  gge_bits_unpack (levels, 256, block->qs, 32, 2, 0);
}

GGE_INLINE void
gge_q3_k_unpack (int8_t levels[256], const GgeBlockQ3_K *block)
{
  gge_bits_unpack (levels, 256, block->qs, 32, 2, 4);
  gge_bits_add (levels, 256, block->qh, 32, 1, 2);
}

GGE_INLINE void
gge_q4_k_unpack (int8_t levels[256], const GgeBlockQ4_K *block)
{
  gge_bits_unpack (levels, 256, block->qs, 32, 4, 0);
}

GGE_INLINE void
gge_q5_k_unpack (int8_t levels[256], const GgeBlockQ5_K *block)
{
  gge_bits_unpack (levels, 256, block->qs, 32, 4, 0);
  gge_bits_add (levels, 256, block->qh, 32, 1, 4);
}

GGE_INLINE void
gge_q6_k_unpack (int8_t levels[256], const GgeBlockQ6_K *block)
{
  gge_bits_unpack (levels, 256, block->ql, 64, 4, 32);
  gge_bits_add (levels, 256, block->qh, 32, 2, 4);
}

GGE_INLINE void
gge_iq4_nl_unpack (int8_t levels[32], const GgeBlockIQ4_NL *block)
{
  gge_iq4_unpack (levels, 32, block->qs);
}

GGE_INLINE void
gge_iq4_xs_unpack (int8_t levels[256], const GgeBlockIQ4_XS *block)
{
  gge_iq4_unpack (levels, 256, block->qs);
}

/* The scales of the groups, -32 to 31. */
GGE_INLINE void
gge_q3_k_unpack_scales (int8_t scales[16], const GgeBlockQ3_K *block)
{
  gge_bits_unpack (scales, 16, block->scales, 8, 4, 32);
  gge_bits_add (scales, 16, block->scales + 8, 4, 2, 4);
}

/* The scales of the groups, -32 to 31. */
GGE_INLINE void
gge_iq4_xs_unpack_scales (int8_t scales[8], const GgeBlockIQ4_XS *block)
{
  gge_bits_unpack (scales, 8, block->scales_l, 1, 4, 32);
  for (int i = 0; i < 8; i++)
    scales[i] = (int8_t) (scales[i] + (block->scales_h >> 2 * i & 3) * 16);
}

/* The scales and mins of the groups of Q4_K and Q5_K, 0 to 63. Those of the first four groups
 * lie in the low bits of a byte each; the others have a nibble, and the two bits above those. */
GGE_INLINE void
gge_k_unpack_scales (uint8_t scales[8], uint8_t mins[8], const uint8_t packed[12])
{
  uint32_t words[3];

  memcpy (words, packed, sizeof words);

  const uint32_t scale_words[] = {
    words[0] & 0x3f3f3f3f,
    (words[2] & 0x0f0f0f0f) | (words[0] >> 2 & 0x30303030),
  };
  const uint32_t min_words[] = {
    words[1] & 0x3f3f3f3f,
    (words[2] >> 4 & 0x0f0f0f0f) | (words[1] >> 2 & 0x30303030),
  };

  memcpy (scales, scale_words, 8);
  memcpy (mins, min_words, 8);
}
