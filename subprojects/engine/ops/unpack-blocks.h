#pragma once

#include "graph/type.h"

typedef struct
{
  int32_t bits; /* of a code: 2, 4 or 8 */
  /* F32 holds any weight. The others take blocks of a multiple of 32 codes, and levels, which are
   * codes less their zero point, that fit: FP8 those from -15 to 15. Q4_0, Q5_0 and Q8_0 round the
   * scales to F16. */
  GgeType type;
} GgeUnpackParams;
