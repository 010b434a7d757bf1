/* A matmul step as a batch of plain matrix products, for every back end that computes one. */
#pragma once

#include "graph/op.h"

#define GGE_MAX_BATCH_RANK (GGE_MAX_RANK - 2)

/* The matrices of one side, as lines: the rows of A, or the columns of B. Strides are in
 * elements, and are 0 on an axis of length 1, but for the depth's, which is then 1. Equal
 * operands have equal bytes, so one can be the parameters of a packing. */
typedef struct
{
  int64_t n_lines;
  int64_t line_stride;
  int64_t depth;
  int64_t depth_stride;
  int64_t batch_rank;
  int64_t batch_dims[GGE_MAX_BATCH_RANK];
  int64_t batch_strides[GGE_MAX_BATCH_RANK]; /* 0 where the operand is broadcast */
} GgeMatmulOperand;

/* The step's result, seen as dense [n_batches, m, n], is A [m, k] times B [k, n] for each batch.
 * A vector is a matrix of one line, and batch axes that B does not vary along are part of m
 * wherever A's strides allow. */
typedef struct
{
  int64_t n_batches;
  int64_t m;
  int64_t n;
  int64_t k;
  GgeMatmulOperand a;
  GgeMatmulOperand b;
  int a_input; /* which of the step's inputs each side is */
  int b_input;
} GgeMatmulShape;

/* For a step whose result is not empty; k may be 0. */
void gge_matmul_shape_init (GgeMatmulShape *shape, const GgeStep *step);

/* Swaps the sides. The result stays the same only if m or n is 1. */
void gge_matmul_shape_swap (GgeMatmulShape *shape);

/* Where the matrix of @batch starts, in elements. */
int64_t gge_matmul_operand_get_offset (const GgeMatmulOperand *operand, int64_t batch);

int64_t gge_matmul_operand_count_batches (const GgeMatmulOperand *operand);

/* @operand without the batch axes along which it is broadcast: what a packing stores. */
GgeMatmulOperand gge_matmul_operand_get_distinct (const GgeMatmulOperand *operand);

/* Which of those distinct matrices @batch uses. */
int64_t gge_matmul_operand_get_index (const GgeMatmulOperand *operand, int64_t batch);
