#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_sqrt (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_rsqrt (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_reciprocal (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_exp (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_log (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_sin (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_cos (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_tan (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_arcsin (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_arccos (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_arctan (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_sinh (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_cosh (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_tanh (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_arcsinh (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_arccosh (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_arctanh (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_erf (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_relu (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_sigmoid (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_softplus (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_silu (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_gelu (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_gelu_tanh (GgoTensor *self, GError **error);

G_END_DECLS
