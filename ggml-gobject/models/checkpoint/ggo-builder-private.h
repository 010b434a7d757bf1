/* What models do with a builder: make constants and plans, and run those. */
#pragma once

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/ops/ggo-tensor-arithmetic.h"
#include "ggml-gobject/core/ops/ggo-tensor-layout.h"
#include "ggml-gobject/core/ops/ggo-tensor-math.h"
#include "ggml-gobject/core/ops/ggo-tensor-matmul.h"
#include "ggml-gobject/core/ops/ggo-tensor-neural.h"
#include "ggml-gobject/core/ops/ggo-tensor-reduce.h"
#include "ggml-gobject/core/ops/options/ggo-attention-options.h"
#include "ggml-gobject/core/plan/ggo-compute-plan.h"
#include "ggml-gobject/core/tensor/ggo-tensor-builder-private.h"

/* A plan for @output, on the CPU back end unless @backends says otherwise. */
GgoComputePlan *ggo_builder_make_plan (GgoBuilder *builder,
                                       GgoTensor *output,
                                       const char *const *backends,
                                       GError **error);

GgoComputePlan *ggo_builder_make_plan_full (GgoBuilder *builder,
                                            GgoTensor **outputs,
                                            gsize n_outputs,
                                            const char *const *backends,
                                            GError **error);

/* Gives the first output of a run with @inputs: names and tensors in turn, ended by a NULL name.
 * The graph need not use them all, as a model without RoPE has no use for positions. */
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
