/* Resizes a picture as torchvision and Pillow do, which processors call. */
#pragma once

#include "ggml-gobject/core/ops/options/ggo-resize-options.h"
#include "ggml-gobject/core/tensor/ggo-tensor.h"

typedef struct
{
  GgoResizeFilter filter;
  int n_threads;
  int priority;
  GCancellable *cancellable;
} GgoResizing;

/* From U8 [rows, columns, 1, 3 or 4] to the U8 constant [@height, @width, 3]. What is transparent is
 * laid over white. It needs little memory beside the result of each axis. */
GgoTensor *ggo_pixels_resize (GgoTensor *pixels,
                              gint64 height,
                              gint64 width,
                              const GgoResizing *resizing,
                              GError **error);
