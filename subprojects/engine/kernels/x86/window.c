#include <immintrin.h>

#define LANES 8
#define MULTIPLY_ADD _mm256_fmadd_ps
#define CLAMP(x, low, high) _mm256_min_ps (high, _mm256_max_ps (low, x))
#define INIT gge_window_kernels_init_avx2

#include "kernels/generic/window.h"
