#pragma once

#include "ggml-gobject/core/base/ggo-error-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor.h"
#include "graph/op.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgeBuffer, gge_buffer_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgeNode, gge_node_unref)

/* Makes the tensor for one application of @op. An input that is NULL, released, or bare (made
 * by g_object_new(), without a constructor) is an error. */
GgoTensor *ggo_tensor_apply (const GgeOp *op,
                             GgoTensor *const *inputs,
                             gsize n_inputs,
                             const void *params,
                             GError **error);

/* Checks only the rank. */
gboolean ggo_shape_from_array (const gint64 *dims, gsize rank, GgeShape *shape, GError **error);

/* Takes over @node. */
GgoTensor *ggo_tensor_new_take (GgeNode *node);

/* Takes over what an engine constructor returned: a node, or NULL and @failure. */
GgoTensor *ggo_tensor_new_checked (GgeNode *node, const GgeError *failure, GError **error);

/* A new tensor for each of @nodes. */
GPtrArray *ggo_tensor_array_new (GgeNode *const *nodes, gsize n_nodes);

/* A constant with the shape and name of @model. */
GgeNode *ggo_node_new_constant_like (const GgeNode *model,
                                     GgeType type,
                                     GgeBuffer *value,
                                     GgeError *failure);

/* A result with the value of @source. With @observed it also tells how that was computed, and so
 * keeps @source alive. */
GgoTensor *ggo_tensor_new_result (const GgeNode *source,
                                  GgeType type,
                                  GgeBuffer *value,
                                  gboolean observed,
                                  GError **error);

/* These take a tensor that came from outside, which may be NULL. */

/* The node, to read from. The data of a result may still change. */
GgeNode *ggo_tensor_dup_node (GgoTensor *self, GError **error);

/* The nodes, to build on: results become constants. */
GPtrArray *ggo_tensor_dup_operands (GgoTensor *const *tensors,
                                    gsize n_tensors,
                                    const char *user,
                                    GError **error);

/* The node that get_operation() describes, or NULL. */
GgeNode *ggo_tensor_dup_source (GgoTensor *self);

/* The data of a constant or result. NULL, without an error, for any other valid tensor. */
GgeBuffer *ggo_tensor_dup_buffer (GgoTensor *self, gboolean *writable, GError **error);

/* memcpy(), and the same into a new buffer. Long copies can be cancelled. */
gboolean
ggo_copy_bytes (void *to, const void *from, gsize size, GCancellable *cancellable, GError **error);
GgeBuffer *
ggo_buffer_new_copy (const void *data, gsize size, GCancellable *cancellable, GError **error);
