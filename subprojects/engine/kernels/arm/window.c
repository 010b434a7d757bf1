#include <arm_neon.h>

#define LANES 4
#define MULTIPLY_ADD(a, b, c) vfmaq_f32 (c, a, b)
#define CLAMP(x, low, high) vminq_f32 (high, vmaxq_f32 (low, x))
#define INIT gge_window_kernels_init_neon

#include "kernels/generic/window.h"
