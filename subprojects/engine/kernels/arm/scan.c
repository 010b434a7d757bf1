#include <arm_neon.h>

#define LANES 4
#define MULTIPLY_ADD(a, b, c) vfmaq_f32 (c, a, b)
#define INIT gge_scan_kernels_init_neon

#include "kernels/generic/scan.h"
