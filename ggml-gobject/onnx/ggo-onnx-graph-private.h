/* An ONNX graph whose names are resolved and whose operators are known. Lowering changes its
 * values, so it serves one call at a time. */
#pragma once

#include "ggml-gobject/core/plan/ggo-compute-graph.h"
#include "ggml-gobject/formats/table/ggo-weight-types.h"
#include "ggml-gobject/onnx/operators/ggo-onnx-step-private.h"

typedef struct
{
  GgoOnnxFile *file;
  GHashTable *values; /* name → GgoOnnxValue */
  GgoOnnxStep *steps; /* one for each node */
} GgoOnnxGraph;

/* Fails with one GGO_ERROR_UNSUPPORTED that lists all that is not supported. */
GgoOnnxGraph *ggo_onnx_graph_load (GFile *file,
                                   GgoWeightFileFlags flags,
                                   GCancellable *cancellable,
                                   GError **error);
void ggo_onnx_graph_free (GgoOnnxGraph *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoOnnxGraph, ggo_onnx_graph_free)

/* @inputs has a tensor for each input: a constant where that decides a shape. */
GgoComputeGraph *ggo_onnx_graph_lower (GgoOnnxGraph *self,
                                       GgoTensor *const *inputs,
                                       GCancellable *cancellable,
                                       GError **error);
