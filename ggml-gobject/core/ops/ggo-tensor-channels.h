#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_batch_norm (GgoTensor *self,
                                  GgoTensor *mean,
                                  GgoTensor *variance,
                                  GgoTensor *weight,
                                  GgoTensor *bias,
                                  double epsilon,
                                  GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_group_norm (GgoTensor *self,
                                  gint64 n_groups,
                                  GgoTensor *weight,
                                  GgoTensor *bias,
                                  double epsilon,
                                  GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_instance_norm (GgoTensor *self,
                                     GgoTensor *weight,
                                     GgoTensor *bias,
                                     double epsilon,
                                     GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_local_response_norm (GgoTensor *self,
                                           gint64 size,
                                           double alpha,
                                           double beta,
                                           double bias,
                                           GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *
ggo_tensor_depth_to_space (GgoTensor *self, gint64 block, gboolean channels_first, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *
ggo_tensor_space_to_depth (GgoTensor *self, gint64 block, gboolean channels_first, GError **error);

G_END_DECLS
