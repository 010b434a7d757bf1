/* The AVX-512 kernels for float B, where a vector spans a panel. */
#define LANES 16
#define ROWS 6
#define PANELS 4
/* Enough sums to hide the latency, and no more rows of A than a set of the L1 cache holds. */
#define PANEL_ROWS 8
#define MIN_ROWS 1
#define PREFETCH_C false

#include "kernels/x86/matmul-float.h"

GGE_INLINE Floats
load_floats (GgeType type, const char *data)
{
  __m256i halves;

  if (type == GGE_TYPE_F32)
    return _mm512_loadu_ps (data);

  halves = _mm256_loadu_si256 ((const __m256i *) data);
  if (type == GGE_TYPE_F16)
    return _mm512_cvtph_ps (halves);
  return _mm512_castsi512_ps (_mm512_slli_epi32 (_mm512_cvtepu16_epi32 (halves), 16));
}

#define DEFINE_KERNEL(TYPE)                                                                        \
  static void multiply_##TYPE (const GgeProduct *p) { multiply (p, GGE_TYPE_##TYPE); }

DEFINE_KERNEL (F32)
DEFINE_KERNEL (F16)
DEFINE_KERNEL (BF16)

static void
widen_kernel (GgeMultiplyKernel *kernel, GgeMultiplyFunc run)
{
  kernel->run = run;
  kernel->n_rows = ROWS;
  kernel->n_panels = PANELS;
  kernel->product_ns = 0.012f;
}

void
gge_matmul_init_float_avx512 (GgeMatmulKernels *kernels)
{
  widen_kernel (&kernels->panel[GGE_TYPE_F32], multiply_F32);
  widen_kernel (&kernels->panel[GGE_TYPE_F16], multiply_F16);
  widen_kernel (&kernels->panel[GGE_TYPE_BF16], multiply_BF16);
}
