#define LANES 4
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#define KERNELS gge_window_kernels_portable

#include "kernels/window-generic.h"
