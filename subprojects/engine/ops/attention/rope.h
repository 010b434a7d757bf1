/* Rotary position embedding. */
#pragma once

/* The parameters: which elements of the rotated ones form a pair. */
typedef enum
{
  GGE_ROPE_HALVES = 1, /* i and i + n_pairs */
  GGE_ROPE_ADJACENT,   /* 2i and 2i + 1 */
} GgeRopePairing;
