/* Arm's part of the matmul table, and the NEON packing of A into activations. */
#include "kernels/arm/matmul.h"

#include <arm_neon.h>

/* As integers, NaNs are the largest of all. */
GGE_INLINE float
find_largest (const float *values)
{
  uint32x4_t largest = vdupq_n_u32 (0);

  GGE_UNROLL
  for (int i = 0; i < GGE_GROUP; i += 4)
    largest = vmaxq_u32 (largest, vreinterpretq_u32_f32 (vabsq_f32 (vld1q_f32 (values + i))));
  return gge_f32_from_bits (vmaxvq_u32 (largest));
}

GGE_INLINE int16x8_t
round_eight (const float *values, float factor)
{
  return vmovn_high_s32 (vmovn_s32 (vcvtnq_s32_f32 (vld1q_f32 (values) * factor)),
                         vcvtnq_s32_f32 (vld1q_f32 (values + 4) * factor));
}

GGE_INLINE int8x16_t
round_sixteen (const float *values, float factor)
{
  return vmovn_high_s16 (vmovn_s16 (round_eight (values, factor)),
                         round_eight (values + 8, factor));
}

/* The sum of bytes 0 and 1 of each four, and that of bytes 2 and 3. */
GGE_INLINE int32x2_t
sum_parts (int8x16_t quants)
{
  int16x8_t pairs = vpaddlq_s8 (quants);
  int32x4_t parts = vaddl_s16 (vget_low_s16 (pairs), vget_high_s16 (pairs));

  return vget_low_s32 (parts) + vget_high_s32 (parts);
}

static void
quantize (GgeActivations *groups, const float *values, int64_t n_groups)
{
  for (GgeActivations *group = groups; group < groups + n_groups; group++, values += GGE_GROUP)
    {
      float largest = find_largest (values);
      int sums[2][2];

      GGE_UNROLL
      for (int64_t half = 0; half < 2; half++)
        {
          int8x16_t quants = gge_can_quantize (largest)
                                 ? round_sixteen (values + 16 * half, 127 / largest)
                                 : vdupq_n_s8 (0);

          vst1q_s8 (group->quants + 16 * half, quants);
          vst1_s32 (sums[half], sum_parts (quants));
        }

      group->scale = largest / 127;
      group->sum = group->scale * (float) (sums[0][0] + sums[0][1] + sums[1][0] + sums[1][1]);
      GGE_UNROLL
      for (int i = 0; i < 2; i++)
        {
          group->half_sums[i] = group->scale * (float) (sums[i][0] + sums[i][1]);
          group->bias_8[i] = (int16_t) (-8 * (sums[0][i] + sums[1][i]));
          group->bias_16[i] = (int16_t) (-16 * (sums[0][i] + sums[1][i]));
          group->half_bias_32[0][i] = (int16_t) (-32 * sums[0][i]);
          group->half_bias_32[1][i] = (int16_t) (-32 * sums[1][i]);
        }
    }
}

void
gge_matmul_kernels_init_arm (GgeMatmulKernels *kernels, GgeCpuLevel level)
{
  kernels->quantize = quantize;
  gge_matmul_init_float_neon (kernels);
  if (level >= GGE_CPU_DOTPROD)
    gge_matmul_init_quantized_dotprod (kernels);
  else
    gge_matmul_init_quantized_neon (kernels);
}
