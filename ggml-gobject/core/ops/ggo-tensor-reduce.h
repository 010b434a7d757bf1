#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

GGO_AVAILABLE_IN_ALL
GgoTensor *
ggo_tensor_sum (GgoTensor *self, const int *axes, gsize n_axes, gboolean keep_dims, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_mean (GgoTensor *self,
                            const int *axes,
                            gsize n_axes,
                            gboolean keep_dims,
                            GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_prod (GgoTensor *self,
                            const int *axes,
                            gsize n_axes,
                            gboolean keep_dims,
                            GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *
ggo_tensor_max (GgoTensor *self, const int *axes, gsize n_axes, gboolean keep_dims, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *
ggo_tensor_min (GgoTensor *self, const int *axes, gsize n_axes, gboolean keep_dims, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_argmax (GgoTensor *self, int axis, gboolean keep_dims, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_argmin (GgoTensor *self, int axis, gboolean keep_dims, GError **error);
GGO_AVAILABLE_IN_0_2
GgoTensor *ggo_tensor_var (GgoTensor *self,
                           const int *axes,
                           gsize n_axes,
                           gboolean keep_dims,
                           double ddof,
                           GError **error);
GGO_AVAILABLE_IN_0_2
GgoTensor *ggo_tensor_std (GgoTensor *self,
                           const int *axes,
                           gsize n_axes,
                           gboolean keep_dims,
                           double ddof,
                           GError **error);
GGO_AVAILABLE_IN_0_2
GgoTensor *
ggo_tensor_any (GgoTensor *self, const int *axes, gsize n_axes, gboolean keep_dims, GError **error);
GGO_AVAILABLE_IN_0_2
GgoTensor *
ggo_tensor_all (GgoTensor *self, const int *axes, gsize n_axes, gboolean keep_dims, GError **error);

G_END_DECLS
