/* The quantized types, each in a file of its name.
 *
 * An element is a small integer, its level, times a scale, and in some types plus an offset.
 * Large blocks are cut into groups, each with an integer scale of its own. The file of type T has
 *
 *   GgeBlockT       the block, bit for bit as GGUF stores it, at any address. Fields named d, m
 *                   and dmin are F16.
 *   gge_decode_T()  one block to floats, in portable C.
 *
 * and for the matmul kernels of all CPU levels, in the terms of panel.h,
 *
 *   format_T        what its groups consist of.
 *   read_quants_T() the quants of values 4 j to 4 j + 3 of a group, from where files have them.
 *   read_scales_T() the scales of a group.
 *
 * An encoder, and a faster decoder for some CPU level, are optional. */
#pragma once

#include "kernels/types/fp8.h"
#include "kernels/types/iq1_m.h"
#include "kernels/types/iq1_s.h"
#include "kernels/types/iq2_s.h"
#include "kernels/types/iq2_xs.h"
#include "kernels/types/iq2_xxs.h"
#include "kernels/types/iq3_s.h"
#include "kernels/types/iq3_xxs.h"
#include "kernels/types/iq4_nl.h"
#include "kernels/types/iq4_xs.h"
#include "kernels/types/mxfp4.h"
#include "kernels/types/nvfp4.h"
#include "kernels/types/q1_0.h"
#include "kernels/types/q2_0.h"
#include "kernels/types/q2_k.h"
#include "kernels/types/q3_k.h"
#include "kernels/types/q4_0.h"
#include "kernels/types/q4_1.h"
#include "kernels/types/q4_k.h"
#include "kernels/types/q5_0.h"
#include "kernels/types/q5_1.h"
#include "kernels/types/q5_k.h"
#include "kernels/types/q6_k.h"
#include "kernels/types/q8_0.h"
#include "kernels/types/tq1_0.h"
#include "kernels/types/tq2_0.h"
