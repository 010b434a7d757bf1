#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

/**
 * GgoScatterMode:
 * @GGO_SCATTER_MODE_INVALID: no mode; using it is an error
 * @GGO_SCATTER_MODE_REPLACE: the last update of an element replaces it
 * @GGO_SCATTER_MODE_ADD: updates are added to the element
 * @GGO_SCATTER_MODE_MULTIPLY: the element is multiplied by its updates
 * @GGO_SCATTER_MODE_MAX: the greatest of the element and its updates
 * @GGO_SCATTER_MODE_MIN: the least of the element and its updates
 *
 * How a scatter combines an element with its updates, which it takes in row-major order.
 */
typedef enum
{
  GGO_SCATTER_MODE_INVALID,
  GGO_SCATTER_MODE_REPLACE,
  GGO_SCATTER_MODE_ADD,
  GGO_SCATTER_MODE_MULTIPLY,
  GGO_SCATTER_MODE_MAX,
  GGO_SCATTER_MODE_MIN,
} GgoScatterMode;

/**
 * GgoCumsumFlags:
 * @GGO_CUMSUM_NONE: each sum runs from the start up to and including its own element
 * @GGO_CUMSUM_EXCLUSIVE: each sum leaves out its own element
 * @GGO_CUMSUM_REVERSE: sums run from the end
 *
 * What [method@GGML.Tensor.cumsum] adds up.
 */
typedef enum /*< flags >*/
{
  GGO_CUMSUM_NONE = 0,
  GGO_CUMSUM_EXCLUSIVE = 1 << 0,
  GGO_CUMSUM_REVERSE = 1 << 1,
} GgoCumsumFlags;

GGO_AVAILABLE_IN_ALL
GgoTensor *
ggo_tensor_take_along_axis (GgoTensor *self, GgoTensor *indices, int axis, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_scatter (GgoTensor *self,
                               GgoTensor *indices,
                               GgoTensor *updates,
                               int axis,
                               GgoScatterMode mode,
                               GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *
ggo_tensor_gather_nd (GgoTensor *self, GgoTensor *indices, int n_batch_axes, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_scatter_nd (GgoTensor *self,
                                  GgoTensor *indices,
                                  GgoTensor *updates,
                                  GgoScatterMode mode,
                                  GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *
ggo_tensor_top_k_indices (GgoTensor *self, gint64 k, int axis, gboolean largest, GError **error);
GGO_AVAILABLE_IN_ALL
GPtrArray *ggo_tensor_top_k (GgoTensor *self, gint64 k, int axis, gboolean largest, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_cumsum (GgoTensor *self, int axis, GgoCumsumFlags flags, GError **error);
GGO_AVAILABLE_IN_0_2
GgoTensor *ggo_tensor_argsort (GgoTensor *self, int axis, gboolean descending, GError **error);
GGO_AVAILABLE_IN_0_2
GgoTensor *ggo_tensor_sort (GgoTensor *self, int axis, gboolean descending, GError **error);

G_END_DECLS
