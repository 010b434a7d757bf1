#pragma once

#include "ggml-gobject/core/ops/ggo-operator.h"
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"

#define GGO_OPERATOR_MAX_OPERANDS 64

/* The parameters of a node, which owns a reference to the operator. */
typedef struct
{
  GgoOperator *object;
  GgeType type;
  GgeShape shape;
  gint64 n_tiles;
} GgoOperatorParams;

/* How the engine sees operators that are not thread-safe, and those that are. */
extern const GgeOp ggo_op_on_caller;
extern const GgeOp ggo_op_tiled;

/* Calls the compute function; NULL always comes with an error. */
GgoTensor *ggo_operator_call_compute (GgoOperator *self,
                                      GPtrArray *inputs,
                                      GCancellable *cancellable,
                                      GError **error);
