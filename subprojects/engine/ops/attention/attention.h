/* Fused attention: softmax (query @ key.T * scale + mask) @ value. */
#pragma once

#include <stdint.h>

/* The longest key or value, in elements. */
#define GGE_MAX_HEAD_SIZE 4096

typedef enum
{
  GGE_ATTENTION_CAUSAL = 1 << 0,
  GGE_ATTENTION_HAS_LENGTH = 1 << 1,
  GGE_ATTENTION_HAS_MASK = 1 << 2,
  GGE_ATTENTION_HAS_SINKS = 1 << 3,
  GGE_ATTENTION_RING = 1 << 4, /* key i is in row i % capacity */
} GgeAttentionFlags;

/* The queries stand at the last positions of the valid keys. */
typedef struct
{
  int64_t window;    /* if not 0, a query sees only the keys that are fewer positions away */
  double fill_limit; /* if not 0, a term of the mask at or below it replaces the score */
  float scale;       /* 0 stands for 1 / sqrt (head size) */
  uint32_t flags;    /* GgeAttentionFlags */
} GgeAttentionParams;
