#include <immintrin.h>

#define LANES 8
#define LANES_MIN _mm256_min_ps
#define LANES_MAX _mm256_max_ps

#include "kernels/generic/quant-encode.h"

void
gge_quant_encoders_init_avx2 (GgeQuantKernels *kernels)
{
  set_encoders (kernels);
}
