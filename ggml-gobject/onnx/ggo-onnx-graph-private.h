/* An ONNX graph whose names are resolved and whose operators are known. Lowering changes its
 * values, so it serves one call at a time. */
#pragma once

#include "ggml-gobject/core/plan/ggo-compute-graph.h"
#include "ggml-gobject/formats/onnx/ggo-onnx-file-private.h"

typedef struct GgoOnnxOperator GgoOnnxOperator;
typedef struct GgoOnnxStep GgoOnnxStep;

typedef struct
{
  const char *name;
  GgoOnnxStep *producer; /* NULL for an input or weight */
  guint n_readers;
  gboolean fixed;         /* follows from the weights alone, so all plans share its tensor */
  gboolean known;         /* follows from the weights and the shapes of the inputs */
  gboolean stored;        /* a constant, or a view of one */
  gboolean decides_shape; /* lowering needs its elements */
  gboolean is_output;
  double work; /* if fixed: the elements of its expression's tensors, summed */
  GgoTensor *tensor;
} GgoOnnxValue;

struct GgoOnnxStep
{
  const GgoOnnxNode *node;
  const GgoOnnxOperator *op;
  GgoOnnxValue **inputs; /* NULL for one that is left out; so for outputs */
  GgoOnnxValue **outputs;
  guint n_inputs;
  guint n_outputs;
  gboolean fixed;
  gboolean done;      /* if fixed: its outputs are there */
  GgoTensor *kept[2]; /* constants that its first lowering made for all plans */
};

typedef struct
{
  GgoOnnxFile *file;
  GHashTable *values; /* name → GgoOnnxValue */
  GgoOnnxStep *steps; /* one for each node */
} GgoOnnxGraph;

/* Fails with one GGO_ERROR_UNSUPPORTED that lists all that is lacking. */
GgoOnnxGraph *
ggo_onnx_graph_load (GFile *file, gboolean unmapped, GCancellable *cancellable, GError **error);
void ggo_onnx_graph_free (GgoOnnxGraph *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoOnnxGraph, ggo_onnx_graph_free)

/* @inputs has a tensor for each input: a constant where that decides a shape. */
GgoComputeGraph *ggo_onnx_graph_lower (GgoOnnxGraph *self,
                                       GgoTensor *const *inputs,
                                       GCancellable *cancellable,
                                       GError **error);
