/* No product is fused with a sum, here or at any other level, so all agree bit for bit. */
#include "kernels/blocks.h"
#include "kernels/quant.h"

GGE_INLINE void
scale_levels (float *restrict values, const int8_t *restrict levels, int n, float step)
{
  for (int i = 0; i < n; i++)
    values[i] = step * (float) levels[i];
}

GGE_INLINE void
scale_and_shift (float *restrict values,
                 const int8_t *restrict levels,
                 int n,
                 float step,
                 float offset)
{
  for (int i = 0; i < n; i++)
    values[i] = step * (float) levels[i] + offset;
}

GGE_INLINE void
scale_groups (float *values, const int8_t levels[256], int group, uint16_t d, const int8_t *scales)
{
  float unit = gge_f16_to_f32 (d);

  for (int i = 0; i < 256; i += group)
    scale_levels (values + i, levels + i, group, unit * (float) *scales++);
}

GGE_INLINE void
scale_and_shift_groups (float *values,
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
    scale_and_shift (values + i, levels + i, group, unit * (float) *scales++,
                     min_unit * (float) *mins++);
}

static void
decode_q4_0 (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ4_0 *block = blocks; n_blocks-- > 0; block++, values += 32)
    {
      int8_t levels[32];

      gge_q4_0_unpack (levels, block);
      scale_levels (values, levels, 32, gge_f16_to_f32 (block->d));
    }
}

static void
decode_q4_1 (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ4_1 *block = blocks; n_blocks-- > 0; block++, values += 32)
    {
      int8_t levels[32];

      gge_q4_1_unpack (levels, block);
      scale_and_shift (values, levels, 32, gge_f16_to_f32 (block->d), gge_f16_to_f32 (block->m));
    }
}

static void
decode_q5_0 (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ5_0 *block = blocks; n_blocks-- > 0; block++, values += 32)
    {
      int8_t levels[32];

      gge_q5_0_unpack (levels, block);
      scale_levels (values, levels, 32, gge_f16_to_f32 (block->d));
    }
}

static void
decode_q5_1 (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ5_1 *block = blocks; n_blocks-- > 0; block++, values += 32)
    {
      int8_t levels[32];

      gge_q5_1_unpack (levels, block);
      scale_and_shift (values, levels, 32, gge_f16_to_f32 (block->d), gge_f16_to_f32 (block->m));
    }
}

static void
decode_q8_0 (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ8_0 *block = blocks; n_blocks-- > 0; block++, values += 32)
    scale_levels (values, block->qs, 32, gge_f16_to_f32 (block->d));
}

static void
decode_q2_k (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ2_K *block = blocks; n_blocks-- > 0; block++, values += 256)
    {
      int8_t levels[256];
      uint8_t scales[32];

      gge_q2_k_unpack (levels, block);
      gge_bits_unpack ((int8_t *) scales, 32, block->scales, 16, 4, 0);
      scale_and_shift_groups (values, levels, 16, block->d, scales, block->dmin, scales + 16);
    }
}

static void
decode_q3_k (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ3_K *block = blocks; n_blocks-- > 0; block++, values += 256)
    {
      int8_t levels[256];
      int8_t scales[16];

      gge_q3_k_unpack (levels, block);
      gge_q3_k_unpack_scales (scales, block);
      scale_groups (values, levels, 16, block->d, scales);
    }
}

static void
decode_q4_k (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ4_K *block = blocks; n_blocks-- > 0; block++, values += 256)
    {
      int8_t levels[256];
      uint8_t scales[8], mins[8];

      gge_q4_k_unpack (levels, block);
      gge_k_unpack_scales (scales, mins, block->scales);
      scale_and_shift_groups (values, levels, 32, block->d, scales, block->dmin, mins);
    }
}

static void
decode_q5_k (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ5_K *block = blocks; n_blocks-- > 0; block++, values += 256)
    {
      int8_t levels[256];
      uint8_t scales[8], mins[8];

      gge_q5_k_unpack (levels, block);
      gge_k_unpack_scales (scales, mins, block->scales);
      scale_and_shift_groups (values, levels, 32, block->d, scales, block->dmin, mins);
    }
}

static void
decode_q6_k (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockQ6_K *block = blocks; n_blocks-- > 0; block++, values += 256)
    {
      int8_t levels[256];

      gge_q6_k_unpack (levels, block);
      scale_groups (values, levels, 16, block->d, block->scales);
    }
}

static void
decode_iq4_nl (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockIQ4_NL *block = blocks; n_blocks-- > 0; block++, values += 32)
    {
      int8_t levels[32];

      gge_iq4_nl_unpack (levels, block);
      scale_levels (values, levels, 32, gge_f16_to_f32 (block->d));
    }
}

static void
decode_iq4_xs (float *values, const void *blocks, int64_t n_blocks)
{
  for (const GgeBlockIQ4_XS *block = blocks; n_blocks-- > 0; block++, values += 256)
    {
      int8_t levels[256];
      int8_t scales[8];

      gge_iq4_xs_unpack (levels, block);
      gge_iq4_xs_unpack_scales (scales, block);
      scale_groups (values, levels, 32, block->d, scales);
    }
}

#include "kernels/quant-decoders.h"

void
gge_quant_decoders_init_portable (GgeQuantKernels *kernels)
{
  install_decoders (kernels);
}
