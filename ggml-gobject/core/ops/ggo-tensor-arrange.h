#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

/**
 * GgoPadMode:
 * @GGO_PAD_MODE_INVALID: no mode; using it is an error
 * @GGO_PAD_MODE_CONSTANT: one value
 * @GGO_PAD_MODE_REFLECT: the mirror image, without repeating the edge
 * @GGO_PAD_MODE_EDGE: the first or last element
 * @GGO_PAD_MODE_WRAP: the elements of the other end
 *
 * What [method@GGML.Tensor.pad] adds.
 */
typedef enum
{
  GGO_PAD_MODE_INVALID,
  GGO_PAD_MODE_CONSTANT,
  GGO_PAD_MODE_REFLECT,
  GGO_PAD_MODE_EDGE,
  GGO_PAD_MODE_WRAP,
} GgoPadMode;

GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_pad (GgoTensor *self,
                           const gint64 *starts,
                           gsize n_starts,
                           const gint64 *ends,
                           gsize n_ends,
                           GgoPadMode mode,
                           GgoTensor *value,
                           GError **error);
GGO_AVAILABLE_IN_ALL
GPtrArray *ggo_tensor_split_sizes (GgoTensor *self,
                                   const gint64 *sizes,
                                   gsize n_sizes,
                                   int axis,
                                   GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *
ggo_tensor_tile (GgoTensor *self, const gint64 *repeats, gsize n_repeats, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_tril (GgoTensor *self, gint64 k, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_triu (GgoTensor *self, gint64 k, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_one_hot (GgoTensor *self, gint64 depth, int axis, GError **error);
GGO_AVAILABLE_IN_0_2
GgoTensor *
ggo_tensor_full (const gint64 *shape, gsize rank, double value, GgoDataType type, GError **error);
GGO_AVAILABLE_IN_0_2
GgoTensor *ggo_tensor_zeros (const gint64 *shape, gsize rank, GgoDataType type, GError **error);
GGO_AVAILABLE_IN_0_2
GgoTensor *ggo_tensor_ones (const gint64 *shape, gsize rank, GgoDataType type, GError **error);
GGO_AVAILABLE_IN_0_2
GgoTensor *
ggo_tensor_arange (double start, double stop, double step, GgoDataType type, GError **error);

G_END_DECLS
