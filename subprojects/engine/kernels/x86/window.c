#include <immintrin.h>

#define LANES 8
#define MULTIPLY_ADD _mm256_fmadd_ps
#define KERNELS gge_window_kernels_avx2

#include "kernels/window-generic.h"
