/* Attention's shape rule. */
#include "base/i18n.h"
#include "base/macros.h"
#include "ops/attention/attention-private.h"

#include <math.h>

static bool
check_operands (const GgeNode *node, GgeError *error)
{
  const GgeShape *query = &node->inputs[QUERY]->shape;
  const GgeShape *key = &node->inputs[KEY]->shape;
  const GgeShape *value = &node->inputs[VALUE]->shape;

  for (int i = QUERY; i <= VALUE; i++)
    {
      bool is_cache = i != QUERY && node->inputs[i]->type == GGE_TYPE_Q8_0 &&
                      node->inputs[i]->block_axis == node->inputs[i]->shape.rank - 1;

      if (gge_types[node->inputs[i]->type].kind != GGE_KIND_FLOAT && !is_cache)
        return gge_node_fail (
            node, error, GGE_ERROR_TYPE,
            _ ("query, key and value must be F32, F16 or BF16; the last two may be "
               "rows of Q8_0"));
      if (node->inputs[i]->shape.rank < 3)
        return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                              _ ("query, key and value need the axes [..., heads, tokens, size]"));
      if (dim_from_end (&node->inputs[i]->shape, 1) > GGE_MAX_HEAD_SIZE)
        return gge_node_fail (node, error, GGE_ERROR_LIMIT, _ ("a head has more than %d elements"),
                              GGE_MAX_HEAD_SIZE);
    }

  if (dim_from_end (query, 1) != dim_from_end (key, 1))
    return gge_node_fail (node, error, GGE_ERROR_SHAPE, _ ("query and key differ in head size"));
  if (dim_from_end (key, 2) != dim_from_end (value, 2) ||
      dim_from_end (key, 3) != dim_from_end (value, 3))
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("key and value differ in heads or tokens"));
  if (dim_from_end (key, 3) == 0 ? dim_from_end (query, 3) != 0
                                 : dim_from_end (query, 3) % dim_from_end (key, 3) != 0)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the query heads are no multiple of the key heads"));
  return true;
}

static bool
check_length (const GgeNode *node, GgeError *error)
{
  const GgeNode *length = node->inputs[LENGTH];

  if (length->type != GGE_TYPE_I32 && length->type != GGE_TYPE_I64)
    return gge_node_fail (node, error, GGE_ERROR_TYPE, _ ("the length must be I32 or I64"));
  if (gge_shape_count (&length->shape) != 1)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE, _ ("the length must be a single number"));
  return true;
}

static bool
check_sinks (const GgeNode *node, GgeError *error)
{
  const GgeNode *sinks = node->inputs[find_sinks (node->params)];

  if (gge_types[sinks->type].kind != GGE_KIND_FLOAT)
    return gge_node_fail (node, error, GGE_ERROR_TYPE, _ ("the sinks must be floats"));
  if (sinks->shape.rank != 1 || sinks->shape.dims[0] != dim_from_end (&node->shape, 3))
    return gge_node_fail (node, error, GGE_ERROR_SHAPE, _ ("there must be one sink for each head"));
  return true;
}

static bool
check_mask (const GgeNode *node, GgeError *error)
{
  const GgeNode *mask = node->inputs[node->n_inputs - 1];
  GgeShape scores = node->shape;
  GgeShape both;

  scores.dims[scores.rank - 1] = dim_from_end (&node->inputs[KEY]->shape, 2);
  if (mask->type != GGE_TYPE_BOOL && gge_types[mask->type].kind != GGE_KIND_FLOAT)
    return gge_node_fail (node, error, GGE_ERROR_TYPE, _ ("the mask must be boolean or a float"));
  if (!gge_shape_broadcast (&mask->shape, &scores, &both) || !gge_shape_equal (&both, &scores))
    return gge_node_fail (node, error, GGE_ERROR_SHAPE, _ ("the mask does not broadcast to %s"),
                          GGE_SHAPE_TEXT (&scores));
  return true;
}

static bool
check_ring (const GgeNode *node, GgeError *error)
{
  const GgeAttentionParams *params = node->params;
  uint32_t needed = GGE_ATTENTION_CAUSAL | GGE_ATTENTION_HAS_LENGTH;

  if ((params->flags & (needed | GGE_ATTENTION_HAS_MASK)) != needed || params->window == 0)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT,
                          _ ("a ring must be causal, with a window and a length but no mask"));
  if (params->window + GGE_MAX (dim_from_end (&node->shape, 2), 1) - 1 >
      dim_from_end (&node->inputs[KEY]->shape, 2))
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the ring is too short for the windows of all queries"));
  return true;
}

bool
gge_attention_infer (GgeNode *node, GgeError *error)
{
  GgeAttentionParams *params = node->params;
  bool has_length = params->flags & GGE_ATTENTION_HAS_LENGTH;
  bool has_mask = params->flags & GGE_ATTENTION_HAS_MASK;
  bool has_sinks = params->flags & GGE_ATTENTION_HAS_SINKS;
  GgeShape *shape = &node->shape;
  const GgeShape *query;

  if (node->n_inputs != 3 + has_length + has_sinks + has_mask)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT, _ ("wrong number of operands"));
  if (params->window < 0)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT, _ ("the window is negative"));
  if (!isfinite (params->scale))
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT, _ ("the scale is not a finite F32"));
  if (!check_operands (node, error))
    return false;

  shape->rank = 0;
  for (int i = QUERY; i <= VALUE; i++)
    {
      GgeShape batch = node->inputs[i]->shape;

      batch.rank -= 3;
      if (!gge_shape_broadcast (shape, &batch, shape))
        return gge_node_fail (node, error, GGE_ERROR_SHAPE, _ ("the batch axes do not broadcast"));
    }
  query = &node->inputs[QUERY]->shape;
  shape->dims[shape->rank++] = dim_from_end (query, 3);
  shape->dims[shape->rank++] = dim_from_end (query, 2);
  shape->dims[shape->rank++] = dim_from_end (&node->inputs[VALUE]->shape, 1);
  node->type = node->inputs[QUERY]->type;

  params->window = GGE_MIN (params->window, 2 * GGE_MAX_ELEMENTS);
  if (params->scale == 0)
    params->scale = (float) (1 / sqrt ((double) GGE_MAX (dim_from_end (query, 1), 1)));

  return (!(params->flags & GGE_ATTENTION_RING) || check_ring (node, error)) &&
         (!has_length || check_length (node, error)) && (!has_sinks || check_sinks (node, error)) &&
         (!has_mask || check_mask (node, error));
}
