/* What the lowering of an ONNX operator to Tensor operations works with. */
#pragma once

#include "ggml-gobject/core/ops/ggo-tensor-arithmetic.h"
#include "ggml-gobject/core/ops/ggo-tensor-arrange.h"
#include "ggml-gobject/core/ops/ggo-tensor-layout.h"
#include "ggml-gobject/core/ops/ggo-tensor-logic.h"
#include "ggml-gobject/core/ops/ggo-tensor-math.h"
#include "ggml-gobject/core/ops/ggo-tensor-matmul.h"
#include "ggml-gobject/core/ops/ggo-tensor-neural.h"
#include "ggml-gobject/core/ops/ggo-tensor-reduce.h"
#include "ggml-gobject/core/tensor/ggo-tensor-builder-private.h"
#include "ggml-gobject/onnx/operators/ggo-onnx-step-private.h"

/* The lowering of one step. As with its builder, nothing needs checking after a failure: the
 * functions below then give invalid tensors, empty lists and axis 0. */
struct GgoOnnxCall
{
  GgoBuilder *builder;
  GgoOnnxStep *step;
  gint64 opset;
  GCancellable *cancellable;
  GPtrArray *scratch; /* what to g_free() afterwards */
  gboolean loading;   /* then a computation that is not tiny fails with G_IO_ERROR_WOULD_BLOCK */
};

/* One operation in place of @result, if that ends a known run of steps; or else @result. */
GgoTensor *ggo_onnx_match (GgoOnnxCall *call, GgoTensor *result);

/* For lowerings, whose argument is named call. */
#define BUILD(...) GGO_BUILD (call->builder, __VA_ARGS__)
#define INPUT(index) ggo_onnx_input (call, index)
#define SCALAR(like, value) BUILD (scalar_like, like, value)

typedef struct
{
  const gint64 *values;
  gsize length;
  gboolean given;
} GgoOnnxInts;

typedef struct
{
  const double *values;
  gsize length;
} GgoOnnxReals;

typedef struct
{
  int values[GGO_ONNX_MAX_RANK];
  gsize length;
} GgoOnnxAxes;

/* Returns an invalid tensor. */
GgoTensor *ggo_onnx_fail (GgoOnnxCall *call, GgoError code, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* NULL if it is left out. */
GgoTensor *ggo_onnx_input (GgoOnnxCall *call, guint index);
gboolean ggo_onnx_wants_output (GgoOnnxCall *call, guint index);
void ggo_onnx_set_output (GgoOnnxCall *call, guint index, GgoTensor *tensor);

/* The elements that computing @value touches, at least 1. */
double ggo_onnx_get_work (const GgoOnnxValue *value);

/* Makes the tensor of @value a constant. */
void ggo_onnx_store (GgoOnnxCall *call, GgoOnnxValue *value);

/* Does that for the inputs of @step that follow from the weights, but for those with a bit in
 * @except. A plan would fold them too, but for itself, and could share neither them nor their
 * packing. */
void ggo_onnx_store_weights (GgoOnnxCall *call, const GgoOnnxStep *step, guint except);

/* @tensor, which follows from the weights, as a constant that is computed once for all plans. */
GgoTensor *ggo_onnx_keep (GgoOnnxCall *call, guint slot, GgoTensor *tensor);

/* The one number in @value, if it follows from weights and shapes; or else NaN. */
double ggo_onnx_number (GgoOnnxCall *call, GgoOnnxValue *value);

gint64 ggo_onnx_int (GgoOnnxCall *call, const char *name, gint64 fallback);
double ggo_onnx_real (GgoOnnxCall *call, const char *name, double fallback);
GgoDataType ggo_onnx_type (GgoOnnxCall *call, const char *name, GgoDataType fallback);

/* The place of an attribute's value among those that the operator declares. */
int ggo_onnx_choice (GgoOnnxCall *call, const char *name);

/* Later opsets made inputs of many attributes, so these take whichever the node has. @name may be
 * NULL, and @index GGO_ONNX_MANY. */
GgoOnnxInts ggo_onnx_ints (GgoOnnxCall *call, const char *name, guint index);
GgoOnnxReals ggo_onnx_reals (GgoOnnxCall *call, const char *name, guint index);
gint64 ggo_onnx_single_int (GgoOnnxCall *call, const char *name, guint index, gint64 fallback);

/* Checks axes, and counts them from the front. A list that is not given means all. */
int ggo_onnx_axis (GgoOnnxCall *call, gint64 axis, int rank);
GgoOnnxAxes ggo_onnx_axes (GgoOnnxCall *call, GgoOnnxInts list, int rank);

/* The attribute "axis", as an axis of the first input. */
int ggo_onnx_main_axis (GgoOnnxCall *call, gint64 fallback);

gboolean ggo_onnx_same_shape (GgoTensor *a, GgoTensor *b);
gboolean ggo_onnx_type_is_real (GgoDataType type);
gboolean ggo_onnx_type_is_byte (GgoDataType type);
gboolean ggo_onnx_is_real (GgoTensor *tensor);

/* These add no node if there is nothing to do. */
GgoTensor *ggo_onnx_cast (GgoOnnxCall *call, GgoTensor *tensor, GgoDataType type);
GgoTensor *ggo_onnx_cast_like (GgoOnnxCall *call, GgoTensor *tensor, GgoTensor *like);
GgoTensor *ggo_onnx_reshape_like (GgoOnnxCall *call, GgoTensor *tensor, GgoTensor *like);

/* A matrix, of the axes before @axis and the rest. */
GgoTensor *ggo_onnx_flatten (GgoOnnxCall *call, GgoTensor *tensor, int axis);

/* Turns @vector so that it broadcasts along @axis of a tensor of @rank. */
GgoTensor *ggo_onnx_align (GgoOnnxCall *call, GgoTensor *vector, int axis, int rank);

/* The I64 tensor [0, 1, ..., @length - 1]. */
GgoTensor *ggo_onnx_count (GgoOnnxCall *call, gint64 length);

/* If @step is a Pad that only adds zeros, gives its amounts: all starts, then all ends. */
gboolean ggo_onnx_get_zero_padding (GgoOnnxCall *call, GgoOnnxStep *step, gint64 *padding);

/* round (@x / @scale) + @zero, saturated to @type. The parameters are F32, and broadcast. */
GgoTensor *ggo_onnx_quantize (GgoOnnxCall *call,
                              GgoTensor *x,
                              GgoTensor *scale,
                              GgoTensor *zero,
                              GgoDataType type);

/* The result of @step, which is a MatMulInteger, as I32 or F32. */
GgoTensor *
ggo_onnx_multiply_integers (GgoOnnxCall *call, const GgoOnnxStep *step, GgoDataType type);

/* The product of the first two inputs, from the bytes that both were dequantized from; or NULL. */
GgoTensor *
ggo_onnx_multiply_dequantized (GgoOnnxCall *call, gboolean transpose_a, gboolean transpose_b);
