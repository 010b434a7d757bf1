/* Attention kernels for AVX-512. */
#include "kernels/x86/math-avx512.h"

#include "kernels/x86/neural-attention.h"

GGE_INLINE GgeFloats
load_vector (GgeType type, const void *data, int64_t index)
{
  const void *at = advance (type, data, index);

  if (type == GGE_TYPE_F32)
    return _mm512_loadu_ps (at);
  if (type == GGE_TYPE_F16)
    return _mm512_cvtph_ps (_mm256_loadu_si256 (at));
  return (GgeFloats) _mm512_slli_epi32 (_mm512_cvtepu16_epi32 (_mm256_loadu_si256 (at)), 16);
}

void
gge_attention_kernels_init_avx512 (GgeNeuralKernels *kernels)
{
  install_kernels (kernels);
}
