#pragma once

#include "ggml-gobject/formats/onnx/ggo-onnx-file-private.h"
#include "ggml-gobject/formats/onnx/ggo-protobuf-private.h"

/* A file that holds tensors. */
typedef struct
{
  GBytes *bytes;
  gboolean mapped;
} GgoOnnxStore;

typedef struct
{
  GgoProtoReader proto;
  GgoOnnxFile *result;
  GFile *file;
  gboolean unmapped;
  GgoOnnxStore store;
  GHashTable *stores;   /* GFile → GgoOnnxStore, which it owns; NULL until needed */
  GHashTable *external; /* location → GgoOnnxStore; NULL until needed */
  guint n_attributes, n_links, n_numbers, n_tensors;
} GgoOnnxReader;

/* Maps or reads @file, as @reader says. */
gboolean
ggo_onnx_store_open (GgoOnnxStore *store, const GgoOnnxReader *reader, GFile *file, GError **error);

/* Reads a TensorProto. Gives NULL after an error, and if it needs something that is lacking. */
GgoTensor *ggo_onnx_read_tensor (GgoOnnxReader *reader, GgoProtoSpan message, const char **name);
