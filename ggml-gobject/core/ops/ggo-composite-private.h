/* Helpers for composite operations: those that a builder makes of other Tensor operations.
 * Start one with `g_auto (GgoBuilder) b = { .operation = "pad", .report = error };`. */
#pragma once

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/ops/ggo-tensor-arithmetic.h"
#include "ggml-gobject/core/ops/ggo-tensor-layout.h"
#include "ggml-gobject/core/tensor/ggo-tensor-builder-private.h"
#include "graph/shape.h"

/* Has room for the axes of two tensors. */
typedef struct
{
  int rank;
  gint64 dims[2 * GGE_MAX_RANK];
} GgoDims;

#define GGO_RESHAPE(builder, tensor, ...)                                                          \
  GGO_BUILD (builder, reshape, tensor, GGO_DIMS (__VA_ARGS__))

/* Returns NULL. The message goes on with the type and shape of @operand, if there is one. */
gpointer
ggo_composite_fail (GgoBuilder *builder, GgoTensor *operand, GgoError code, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

/* Gives the shape of a tensor from outside. FALSE if it is unusable or has too few axes. */
gboolean
ggo_composite_inspect (GgoBuilder *builder, GgoTensor *tensor, int min_rank, GgoDims *shape);

/* Turns a negative @axis into its positive twin, or fails. */
gboolean ggo_composite_resolve_axis (GgoBuilder *builder, GgoTensor *tensor, int rank, int *axis);

/* An I64 scalar. */
GgoTensor *ggo_composite_integer (GgoBuilder *builder, gint64 value);

/* The I64 tensor [0, @step, 2 * @step, ...], which is computed only when it is needed. */
GgoTensor *ggo_composite_range (GgoBuilder *builder, gint64 length, gint64 step);

/* @vector with @n_axes axes of length 1 added at the end, for broadcasting. */
GgoTensor *ggo_composite_lift (GgoBuilder *builder, GgoTensor *vector, int n_axes);

/* A reference to @result, or NULL if the builder has failed. */
GgoTensor *ggo_composite_finish (GgoBuilder *builder, GgoTensor *result);

static inline gint64
ggo_dims_product (const GgoDims *shape, int first, int end)
{
  gint64 product = 1;

  for (int i = first; i < end; i++)
    product *= shape->dims[i];
  return product;
}
