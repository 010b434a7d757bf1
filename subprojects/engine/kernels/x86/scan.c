#include <immintrin.h>

#define LANES 8
#define MULTIPLY_ADD _mm256_fmadd_ps
#define INIT gge_scan_kernels_init_avx2

#include "kernels/generic/scan.h"
