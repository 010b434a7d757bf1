/* Lets a graph be written as plain expressions over the public Tensor operations. A builder owns
 * every tensor that passes through it and keeps the first error; after that, operations yield an
 * invalid tensor, which only makes the following ones fail as well. */
#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

/* All zeros is an empty builder. */
typedef struct
{
  GPtrArray *tensors;
  GError *error;
  GError *latest;

  /* Optional: clearing the builder moves its error to @report, under the name @operation. */
  const char *operation;
  GError **report;

  GCancellable *cancellable; /* optional: a cancel counts as an error */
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

void ggo_builder_clear (GgoBuilder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgoBuilder, ggo_builder_clear)
