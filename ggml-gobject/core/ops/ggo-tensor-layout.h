#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_cast (GgoTensor *self, GgoDataType type, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_contiguous (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_reshape (GgoTensor *self, const gint64 *shape, gsize rank, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_permute (GgoTensor *self, const int *axes, gsize n_axes, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_transpose (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_swapaxes (GgoTensor *self, int axis1, int axis2, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_slice (GgoTensor *self,
                             int axis,
                             gint64 start,
                             gint64 stop,
                             gint64 step,
                             GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *
ggo_tensor_broadcast_to (GgoTensor *self, const gint64 *shape, gsize rank, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_squeeze (GgoTensor *self, int axis, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_expand_dims (GgoTensor *self, int axis, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_take (GgoTensor *self, GgoTensor *indices, int axis, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_concat (GgoTensor **tensors, gsize n_tensors, int axis, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *
ggo_tensor_write (GgoTensor *self, GgoTensor *value, GgoTensor *position, int axis, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *
ggo_tensor_select (GgoTensor *index, GgoTensor **branches, gsize n_branches, GError **error);
GGO_AVAILABLE_IN_0_2
GgoTensor *ggo_tensor_write_ring (GgoTensor *self,
                                  GgoTensor *value,
                                  GgoTensor *position,
                                  int axis,
                                  GError **error);
GGO_AVAILABLE_IN_0_2
GgoTensor *ggo_tensor_flatten (GgoTensor *self, GError **error);

G_END_DECLS
