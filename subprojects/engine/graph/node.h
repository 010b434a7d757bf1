/* Nodes: the lazy, immutable values that graphs are made of. All calls are thread-safe. */
#pragma once

#include "base/buffer.h"
#include "graph/shape.h"

typedef struct GgeOp GgeOp;
typedef struct GgeNode GgeNode;

struct GgeNode
{
  const GgeOp *op;
  GgeType type;
  int block_axis; /* quantized types: the axis along which the blocks run */
  GgeShape shape;
  int n_inputs;
  GgeNode **inputs;
  void *params;      /* op->params_size bytes */
  GgeBuffer *buffer; /* the dense data of a constant or of state */
  uint64_t serial;   /* rises with each node made, so inputs come before their users */

  /*< private >*/
  atomic_size_t ref_count;
  char *name;
  GgeNode *next_dead;
};

/* The operators of leaves. */
extern const GgeOp gge_op_constant;
extern const GgeOp gge_op_input;
extern const GgeOp gge_op_state;

/* Checks a type and shape that came from outside, and gives their dense size in bytes. */
bool gge_tensor_size (GgeType type, const GgeShape *shape, size_t *size, GgeError *error);

/* Takes its own reference to @buffer, which has the exact size but may be unaligned. */
GgeNode *
gge_node_new_constant (GgeType type, const GgeShape *shape, GgeBuffer *buffer, GgeError *error);
GgeNode *
gge_node_new_input (const char *name, GgeType type, const GgeShape *shape, GgeError *error);
/* State starts as zeros. */
GgeNode *gge_node_new_state (GgeType type, const GgeShape *shape, GgeError *error);

/* Applies @op: copies @params, references @inputs and runs the shape rule. */
GgeNode *gge_node_new (const GgeOp *op,
                       GgeNode *const *inputs,
                       int n_inputs,
                       const void *params,
                       GgeError *error);

GgeNode *gge_node_ref (GgeNode *node);
void gge_node_unref (GgeNode *node); /* accepts NULL */

/* Fails for an input, whose name is its identity. NULL removes the name. */
bool gge_node_set_name (GgeNode *node, const char *name, GgeError *error);
/* A copy to free(), or NULL. */
char *gge_node_dup_name (const GgeNode *node);
const char *gge_node_get_input_name (const GgeNode *input);
const char *gge_node_get_op_name (const GgeNode *node);

/* For shape rules. Sets @error to "OP: MESSAGE (operands: F32 [2, 3], I32 [])". */
bool gge_node_fail (const GgeNode *node, GgeError *error, GgeStatus status, const char *format, ...)
    GGE_PRINTF (4, 5);

/* For shape rules. Turns a negative @axis into its positive twin, or fails. */
bool gge_node_resolve_axis (const GgeNode *node, int rank, int *axis, GgeError *error);
