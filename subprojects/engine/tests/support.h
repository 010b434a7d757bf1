/* Short forms for tests of plans. Nodes made here live until drop_nodes(). */
#pragma once

#include "base/macros.h"
#include "ops/registry.h"
#include "ops/views.h"
#include "plan/plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                           \
  do                                                                                               \
    {                                                                                              \
      if (!(condition))                                                                            \
        {                                                                                          \
          fprintf (stderr, "%s:%d: failed: %s (last error: %s)\n", __FILE__, __LINE__, #condition, \
                   failure.message);                                                               \
          abort ();                                                                                \
        }                                                                                          \
    }                                                                                              \
  while (0)

#define NODES(...)                                                                                 \
  (GgeNode *[]){ __VA_ARGS__ }, (int) GGE_N_ELEMENTS (((GgeNode *[]){ __VA_ARGS__ }))
#define FN(fn, ...) apply (&gge_ops_elementwise[GGE_FN_##fn], NULL, NODES (__VA_ARGS__))
#define SELECT(...) apply (&gge_op_select, NULL, NODES (__VA_ARGS__))
#define WRITE(state, value, position)                                                              \
  apply (&gge_op_write, &(int){ 0 }, NODES (state, value, position))

static GgeError failure;

static struct
{
  GgeNode **nodes;
  size_t length;
  size_t capacity;
} made;

static inline uint32_t
random_below (uint64_t *state, uint32_t limit)
{
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t) (*state >> 33) % limit;
}

static inline GgeNode *
keep (GgeNode *node)
{
  CHECK (node);
  CHECK (gge_reserve (&made.nodes, &made.capacity, made.length + 1, sizeof (GgeNode *), &failure));
  made.nodes[made.length++] = node;
  return node;
}

static inline void
drop_nodes (void)
{
  for (size_t i = 0; i < made.length; i++)
    gge_node_unref (made.nodes[i]);
  free (made.nodes);
  memset (&made, 0, sizeof made);
}

static inline GgeNode *
apply (const GgeOp *op, const void *params, GgeNode *const *inputs, int n_inputs)
{
  return keep (gge_node_new (op, inputs, n_inputs, params, &failure));
}

static inline GgeNode *
new_constant (GgeType type, GgeShape shape, const void *data)
{
  size_t size = (size_t) gge_type_bytes (type, gge_shape_count (&shape));
  GgeBuffer *buffer = gge_buffer_new (size, 0, &failure);
  GgeNode *node;

  CHECK (buffer);
  memcpy (buffer->data, data, size);
  node = keep (gge_node_new_constant (type, &shape, buffer, &failure));
  gge_buffer_unref (buffer);
  return node;
}

static inline GgeNode *
new_number (float value)
{
  return new_constant (GGE_TYPE_F32, (GgeShape){ 0 }, &value);
}

static inline GgeNode *
new_position (int32_t value)
{
  return new_constant (GGE_TYPE_I32, (GgeShape){ 0 }, &value);
}

static inline GgeNode *
new_index (const char *name)
{
  return keep (gge_node_new_input (name, GGE_TYPE_I32, &(GgeShape){ 0 }, &failure));
}

static inline GgeNode *
new_matrix (const char *name, int64_t side)
{
  return keep (gge_node_new_input (name, GGE_TYPE_F32, &(GgeShape){ 2, { side, side } }, &failure));
}

static inline GgeNode *
new_state (int64_t side)
{
  return keep (gge_node_new_state (GGE_TYPE_F32, &(GgeShape){ 2, { side, side } }, &failure));
}

static inline GgeNode *
transpose (GgeNode *node)
{
  return apply (&gge_op_permute, &(GgePermuteParams){ 2, { 1, 0 } }, NODES (node));
}

/* NULL if preparing fails. */
static inline GgePlan *
try_plan (GgePlanOptions options, GgeNode *const *outputs, int n_outputs)
{
  GgeGraph *graph = gge_graph_new (outputs, (size_t) n_outputs, &failure);
  GgePlan *plan;

  CHECK (graph);
  plan = gge_plan_new (graph, &options, &(GgeControl){ 0 }, &failure);
  gge_graph_unref (graph);
  return plan;
}

static inline GgePlanSummary
summarize (const GgePlan *plan)
{
  GgePlanSummary summary;

  CHECK (plan);
  gge_plan_summarize (plan, &summary);
  return summary;
}
