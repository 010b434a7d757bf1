/* Changes the rate of a signal, along its last axis, with a sinc under a Kaiser window. */
#pragma once

#include "graph/op.h"

/* How far the filter reaches to each side, in samples of the lower rate. */
#define GGE_RESAMPLE_REACH 32

/* With these, no product of a rate and a position overflows, and the filter stays small. */
#define GGE_RESAMPLE_MAX_RATE (1 << 22)
#define GGE_RESAMPLE_MAX_RATIO 1024
#define GGE_RESAMPLE_MAX_POSITION ((int64_t) 1 << 40)

/* The parameters of the filter: the two rates, without a common factor. */
typedef struct
{
  int64_t from, to;
} GgeRates;

/* Positions count from the start of the whole signal. The caller sees to the limits above. */
typedef struct
{
  GgeRates rates;
  int64_t position;    /* of the first input */
  int64_t start, stop; /* of the results */
} GgeResampleParams;
