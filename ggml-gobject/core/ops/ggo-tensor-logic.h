#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_equal (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_not_equal (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_less (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_less_equal (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_greater (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_greater_equal (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_isnan (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_isinf (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_logical_not (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_logical_and (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_logical_or (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_logical_xor (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_bitwise_not (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_bitwise_and (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_bitwise_or (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_bitwise_xor (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_left_shift (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_right_shift (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *
ggo_tensor_where (GgoTensor *self, GgoTensor *if_true, GgoTensor *if_false, GError **error);

G_END_DECLS
