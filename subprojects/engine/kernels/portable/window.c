#define LANES 4
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#define INIT gge_window_kernels_init_portable

#include "kernels/generic/window.h"
