#pragma once

#include "ggml-gobject/formats/onnx/ggo-onnx-file-private.h"
#include "ggml-gobject/formats/onnx/ggo-protobuf-private.h"

typedef struct
{
  GgoProtoReader proto;
  GgoOnnxFile *result;
  GFile *file;
  GgoWeightFileFlags flags;
  GHashTable *opened;   /* GFile → GgoDataFile, which it owns; NULL until needed */
  GHashTable *external; /* location → GgoDataFile; NULL until needed */
  guint n_attributes, n_links, n_numbers, n_tensors;
} GgoOnnxReader;

/* Reads a TensorProto. Gives NULL after an error, and if it needs something that is unsupported. */
GgoTensor *ggo_onnx_read_tensor (GgoOnnxReader *reader, GgoProtoSpan message, const char **name);
