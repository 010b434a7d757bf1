#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

GGO_AVAILABLE_IN_0_2
GgoTensor *
ggo_tensor_resample (GgoTensor *self, int from_rate, int to_rate, int axis, GError **error);
GGO_AVAILABLE_IN_0_2
GgoTensor *ggo_tensor_resample_piece (GgoTensor *self,
                                      int from_rate,
                                      int to_rate,
                                      int axis,
                                      gint64 position,
                                      gint64 start,
                                      gint64 stop,
                                      GError **error);
GGO_AVAILABLE_IN_0_2
GgoTensor *ggo_tensor_log_mel_spectrogram (GgoTensor *self,
                                           int sample_rate,
                                           int window,
                                           int hop,
                                           int n_mels,
                                           GError **error);

G_END_DECLS
