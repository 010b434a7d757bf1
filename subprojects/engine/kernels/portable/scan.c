#define LANES 4
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#define INIT gge_scan_kernels_init_portable

#include "kernels/generic/scan.h"
