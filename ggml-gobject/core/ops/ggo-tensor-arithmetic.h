#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_negative (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_abs (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_sign (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_square (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_floor (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_ceil (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_round (GgoTensor *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_add (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_subtract (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_multiply (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_divide (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_floor_divide (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_remainder (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_fmod (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_power (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_maximum (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_minimum (GgoTensor *self, GgoTensor *other, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_add_scalar (GgoTensor *self, double value, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_subtract_scalar (GgoTensor *self, double value, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_multiply_scalar (GgoTensor *self, double value, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_divide_scalar (GgoTensor *self, double value, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_power_scalar (GgoTensor *self, double value, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_clip (GgoTensor *self, double min, double max, GError **error);

G_END_DECLS
