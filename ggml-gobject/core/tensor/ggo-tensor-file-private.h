#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

/* A constant over @bytes, a slice of a read-only file mapping at any alignment. Its pages may be
 * given back to the system once a plan has packed them. */
GgoTensor *ggo_tensor_new_mapped (GgoDataType type,
                                  const gint64 *shape,
                                  gsize rank,
                                  GBytes *bytes,
                                  GError **error);

/* Where a lazy constant lies. Both functions are called on any thread, @read also concurrently. */
typedef struct
{
  gboolean (*read) (gpointer file, guint64 offset, gsize size, gpointer to, GError **error);
  GDestroyNotify destroy;
  gpointer file;
  guint64 offset;
} GgoTensorSource;

/* A constant that holds no memory: whoever needs its bytes reads them from @source, whose file
 * the tensor takes over. */
GgoTensor *ggo_tensor_new_lazy (GgoDataType type,
                                const gint64 *shape,
                                gsize rank,
                                const GgoTensorSource *source,
                                GError **error);

/* @parts are one or more constant matrices of one shape and type. */
GgoTensor *ggo_tensor_stack_lazily (GPtrArray *parts, GError **error);

/* Copies some bytes of a constant or result, and reads no others if it is lazy. */
gboolean
ggo_tensor_copy_part (GgoTensor *self, gsize offset, gsize size, gpointer to, GError **error);

/* Another object for the same node, which outlives a release() of @self. A result becomes a
 * constant. */
GgoTensor *ggo_tensor_share (GgoTensor *self, GError **error);

/* For values that a model hands to its user. Returns @constant, which is new or NULL. */
GgoTensor *ggo_tensor_mark_as_result (GgoTensor *constant);
