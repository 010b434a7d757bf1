/* Lets a model be written as plain expressions over the public Tensor operations. A builder owns
 * every tensor that passes through it and keeps the first error; after that, operations yield a
 * bare tensor, which only makes the following ones fail as well. */
#pragma once

#include <ggml-gobject/core/ggo-attention-options.h>
#include <ggml-gobject/core/ggo-compute-plan.h>
#include <ggml-gobject/core/ggo-error.h>
#include <ggml-gobject/core/ggo-tensor-arithmetic.h>
#include <ggml-gobject/core/ggo-tensor-layout.h>
#include <ggml-gobject/core/ggo-tensor-math.h>
#include <ggml-gobject/core/ggo-tensor-matmul.h>
#include <ggml-gobject/core/ggo-tensor-neural.h>
#include <ggml-gobject/core/ggo-tensor-reduce.h>

/* All zeros is an empty builder. */
typedef struct
{
  GPtrArray *tensors;
  GError *error;
  GError *latest;
} GgoBuilder;

/* GGO_BUILD (builder, add, x, y) is ggo_tensor_add (x, y), and never NULL. */
#define GGO_BUILD(builder, operation, ...)                                                         \
  ggo_builder_keep (builder, ggo_tensor_##operation (__VA_ARGS__, &(builder)->latest))

/* A shape and its rank, as two arguments. */
#define GGO_DIMS(...) (const gint64[]){ __VA_ARGS__ }, G_N_ELEMENTS (((gint64[]){ __VA_ARGS__ }))

/* Takes over @tensor, or if that is NULL, builder->latest. */
GgoTensor *ggo_builder_keep (GgoBuilder *builder, GgoTensor *tensor);

/* Moves the first error to @error and returns FALSE, if there was one. */
gboolean ggo_builder_check (GgoBuilder *builder, GError **error);

/* A plan for @output, on the CPU back end unless @backends says otherwise. */
GgoComputePlan *ggo_builder_make_plan (GgoBuilder *builder,
                                       GgoTensor *output,
                                       const char *const *backends,
                                       GError **error);

void ggo_builder_clear (GgoBuilder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgoBuilder, ggo_builder_clear)

/* Runs a plan of one output with @inputs: names and tensors in turn, ended by a NULL name. */
GgoTensor *ggo_builder_run (GgoBuilder *builder,
                            GgoComputePlan *plan,
                            GCancellable *cancellable,
                            GError **error,
                            ...) G_GNUC_NULL_TERMINATED;

/* @count zeroed items, to g_free(); or NULL, which fails the builder. */
gpointer ggo_builder_allocate (GgoBuilder *builder, gint64 count, gsize size);

/* A constant with a copy of @data, which fills the shape. */
GgoTensor *ggo_builder_constant (GgoBuilder *builder,
                                 GgoDataType type,
                                 gconstpointer data,
                                 const gint64 *shape,
                                 gsize rank);

/* The I32 constant [0, 1, ..., @length - 1]. */
GgoTensor *ggo_builder_range (GgoBuilder *builder, gint64 length);
