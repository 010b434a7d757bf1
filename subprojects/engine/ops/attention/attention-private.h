/* What the shape rule and the tiling of attention share. */
#pragma once

#include "graph/op.h"
#include "ops/attention/attention.h"

enum
{
  QUERY,
  KEY,
  VALUE,
  LENGTH
};

static inline int64_t
dim_from_end (const GgeShape *shape, int n)
{
  return shape->dims[shape->rank - n];
}

static inline int
find_sinks (const GgeAttentionParams *params)
{
  return LENGTH + ((params->flags & GGE_ATTENTION_HAS_LENGTH) != 0);
}

bool gge_attention_infer (GgeNode *node, GgeError *error);
