#include <immintrin.h>

#define LANES 16
#define MIX_VECTORS 4
#define MULTIPLY_ADD _mm512_fmadd_ps
#define CLAMP(x, low, high) _mm512_min_ps (high, _mm512_max_ps (low, x))
#define STORE_PART(to, vector, n) _mm512_mask_storeu_ps (to, (__mmask16) ((1u << (n)) - 1), vector)
#define INIT gge_window_kernels_init_avx512bw

#include "kernels/generic/window.h"
