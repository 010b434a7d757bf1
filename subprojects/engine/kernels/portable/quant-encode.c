#define LANES 4

#include "kernels/generic/quant-encode.h"

void
gge_quant_encoders_init_portable (GgeQuantKernels *kernels)
{
  set_encoders (kernels);
}
