#pragma once

#include "ggml-gobject/core/ops/options/ggo-resize-options.h"

/* Options that pick onnxruntime's nearest elements also in the modes that PyTorch has. The two
 * round positions differently, and so disagree for some lengths. */
GgoResizeOptions *ggo_resize_options_new_for_onnx (void);
