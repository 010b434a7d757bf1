#define LANES 4

#include "kernels/quant-encode.h"

void
gge_quant_encoders_init_portable (GgeQuantKernels *kernels)
{
  set_encoders (kernels);
}
