/* A node whose operator is known, and the values that it reads and writes. */
#pragma once

#include "ggml-gobject/onnx/operators/ggo-onnx-operator-private.h"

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

/* NULL if it is left out. */
GgoTensor *ggo_onnx_step_get_input (const GgoOnnxStep *step, guint index);

typedef struct
{
  gint64 dims[GGO_ONNX_MAX_RANK];
  int rank;
} GgoOnnxShape;

GgoOnnxShape ggo_onnx_shape (GgoTensor *tensor);
