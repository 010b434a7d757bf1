#pragma once

#include "ggml-gobject/onnx/ggo-onnx-model.h"

G_BEGIN_DECLS

GGO_AVAILABLE_IN_ALL
GPtrArray *ggo_onnx_model_get_weights (GgoOnnxModel *self, GError **error);

G_END_DECLS
