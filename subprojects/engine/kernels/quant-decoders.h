/* The table of decoders. The including file has defined each of them for its level. */
#pragma once

#include "kernels/quant.h"

static void
install_decoders (GgeQuantKernels *kernels)
{
  kernels->decode[GGE_TYPE_Q4_0] = decode_q4_0;
  kernels->decode[GGE_TYPE_Q4_1] = decode_q4_1;
  kernels->decode[GGE_TYPE_Q5_0] = decode_q5_0;
  kernels->decode[GGE_TYPE_Q5_1] = decode_q5_1;
  kernels->decode[GGE_TYPE_Q8_0] = decode_q8_0;
  kernels->decode[GGE_TYPE_Q2_K] = decode_q2_k;
  kernels->decode[GGE_TYPE_Q3_K] = decode_q3_k;
  kernels->decode[GGE_TYPE_Q4_K] = decode_q4_k;
  kernels->decode[GGE_TYPE_Q5_K] = decode_q5_k;
  kernels->decode[GGE_TYPE_Q6_K] = decode_q6_k;
  kernels->decode[GGE_TYPE_IQ4_NL] = decode_iq4_nl;
  kernels->decode[GGE_TYPE_IQ4_XS] = decode_iq4_xs;
}
