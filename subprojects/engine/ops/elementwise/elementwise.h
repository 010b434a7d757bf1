/* Elementwise operators: single, fused into chains, and fused behind other operators.
 * Fused or not, they give the same bits. */
#pragma once

#include "graph/op.h"
#include "kernels/functions.h"
#include "kernels/window.h"

/* An operator without parameters for each function, which is its variant. */
extern const GgeOp gge_ops_elementwise[GGE_N_FNS];

/* The same for arithmetic on an F16 or BF16 tensor and an F32 number, in that order. The result has
 * the tensor's type, without a cast or an F32 intermediate. */
extern const GgeOp gge_ops_narrowing[GGE_N_FNS];

#define GGE_MAX_OPERANDS 8
#define GGE_MAX_INSTRUCTIONS 16

/* An argument below GGE_MAX_OPERANDS is an operand; GGE_MAX_OPERANDS + i is the result of
 * instruction i. */
typedef struct
{
  uint8_t fn;
  uint8_t args[2];
} GgeInstruction;

/* Straight-line F32 code. Operands have real types and any strides, and broadcast to the
 * shape of the result, which is that of the last instruction. */
struct GgeProgram
{
  int n_operands;
  int n_instructions;
  GgeInstruction code[GGE_MAX_INSTRUCTIONS];
};

/* Made by the plan only. Its parameters are a GgeProgram, and its inputs the operands. */
extern const GgeOp gge_op_fused;

/* In step->epilogue, operand 0 is the step's own result, and operand i is input
 * step->n_inputs + i - 1. The plan calls this after the operator's prepare. */
bool gge_epilogue_prepare (GgeStep *step, GgeError *error);

/* Estimated nanoseconds that the epilogue adds to each element; 0 if there is none. */
double gge_epilogue_get_cost (const GgeStep *step);

/* While a plan runs: whether a kernel that applies @bounds has done all that the epilogue would,
 * as for ReLU and clipping. If not, they are infinite. */
bool gge_epilogue_find_bounds (const GgeStep *step, GgeBounds *bounds);

/* Runs the epilogue, if there is one, in place on finished elements of step->out: @n_rows
 * runs of @n_columns, the first at element @first, and each @row_stride after the last.
 * Uses no worker scratch. */
void gge_epilogue_apply (const GgeStep *step,
                         int64_t first,
                         int64_t n_rows,
                         int64_t row_stride,
                         int64_t n_columns);
