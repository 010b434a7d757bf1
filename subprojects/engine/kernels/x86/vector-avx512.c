/* The elementwise functions that are bound by arithmetic, for AVX-512. They give the same bits as
 * AVX2's. */
#include "kernels/generic/vector-rows.h"
#include "kernels/x86/math-avx512.h"

/* Each line is a function, its value, and its cost. */
#define UNARY_FUNCTIONS(F)                                                                         \
  F (EXP, gge_exp (x), 0.2f)                                                                       \
  F (LOG, gge_log (x), 0.4f)                                                                       \
  F (TANH, gge_tanh (x), 0.45f)                                                                    \
  F (ERF, gge_erf (x), 0.65f)                                                                      \
  F (SIGMOID, gge_sigmoid (x), 0.3f)                                                               \
  F (SOFTPLUS, gge_softplus (x), 1.1f)                                                             \
  F (SILU, gge_silu (x), 0.35f)                                                                    \
  F (GELU, gge_gelu (x), 0.6f)                                                                     \
  F (GELU_TANH, gge_gelu_tanh (x), 0.45f)

GGE_INLINE void
map (GgeFloats (*function) (GgeFloats),
     GgeForm form,
     float *out,
     const float *a,
     const float *b,
     int64_t n)
{
  int64_t i = 0;

#pragma GCC unroll 2
  for (; i < (n & ~15); i += 16)
    _mm512_storeu_ps (out + i, function (_mm512_loadu_ps (a + i)));

  if (i < n)
    {
      __mmask16 lanes = (__mmask16) ((1u << (n - i)) - 1);

      _mm512_mask_storeu_ps (out + i, lanes, function (_mm512_maskz_loadu_ps (lanes, a + i)));
    }
}

#define DEFINE_FUNCTION(name, value)                                                               \
  GGE_INLINE GgeFloats compute_##name (GgeFloats x) { return (value); }

UNARY_FUNCTIONS (GGE_DEFINE_UNARY_ROW)

void
gge_vector_kernels_init_avx512 (GgeVectorKernels *kernels)
{
  UNARY_FUNCTIONS (GGE_INSTALL_UNARY_ROW)
}
