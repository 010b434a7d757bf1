/* How an ONNX operator is declared, and what its lowering works with. */
#pragma once

#include "ggml-gobject/core/ops/ggo-tensor-arrange.h"
#include "ggml-gobject/core/ops/ggo-tensor-logic.h"
#include "ggml-gobject/models/checkpoint/ggo-builder-private.h"
#include "ggml-gobject/onnx/ggo-onnx-graph-private.h"

#define GGO_ONNX_NEWEST_OPSET 29

/* The most elements of a value that decides a shape. */
#define GGO_ONNX_MAX_LIST_LENGTH 65536

/* The lowering of one step. As with its builder, nothing needs checking after a failure: the
 * functions below then give bare tensors, empty lists and axis 0. */
typedef struct
{
  GgoBuilder *builder;
  GgoOnnxStep *step;
  gint64 opset;
  GCancellable *cancellable;
  GPtrArray *scratch; /* what to g_free() afterwards */
  gboolean loading;   /* then a computation that is not tiny fails with G_IO_ERROR_WOULD_BLOCK */
} GgoOnnxCall;

/* Returns the first output. */
typedef GgoTensor *(*GgoOnnxLowerFunc) (GgoOnnxCall *call);

/* What is known of values before any call, by name. */
typedef struct
{
  GHashTable *constants; /* tensors; where one number decides a shape, it has been computed */
  GHashTable *inputs;    /* the GgoOnnxPorts of the graph */
} GgoOnnxFacts;

/* Words that follow the operator's name in the list of what a model lacks, or NULL. It names only
 * what no call could run. */
typedef const char *(*GgoOnnxLackFunc) (const GgoOnnxNode *node, const GgoOnnxFacts *facts);

typedef GgoTensor *(*GgoOnnxUnaryFunc) (GgoTensor *x, GError **error);
typedef GgoTensor *(*GgoOnnxBinaryFunc) (GgoTensor *a, GgoTensor *b, GError **error);

#define GGO_ONNX_MANY G_MAXUINT

struct GgoOnnxOperator
{
  const char *name;
  GgoOnnxLowerFunc lower;
  guint min_inputs;
  guint max_inputs;

  /* All that are accepted, between spaces. "name:k" has a kind: i, f, s or t for an integer,
   * float, string or tensor, I or F for a list, T for an element type, and then ! if it is
   * required. "name=a|b" is one of these strings or integers, and by default the first. */
  const char *attributes;

  guint extra_outputs;
  guint shaping;             /* a bit for each input whose elements the lowering reads */
  guint unread;              /* a bit for each input of which only shape and type matter */
  guint8 since;              /* older opsets mean something else */
  gboolean view;             /* moves no data */
  GgoOnnxLackFunc find_lack; /* for what the fields above cannot say */
  GgoOnnxUnaryFunc unary;
  GgoOnnxBinaryFunc binary;
};

/* The families. Each ends with a NULL name. */
extern const GgoOnnxOperator ggo_onnx_attention_operators[];
extern const GgoOnnxOperator ggo_onnx_elementwise_operators[];
extern const GgoOnnxOperator ggo_onnx_generating_operators[];
extern const GgoOnnxOperator ggo_onnx_indexing_operators[];
extern const GgoOnnxOperator ggo_onnx_layout_operators[];
extern const GgoOnnxOperator ggo_onnx_neural_operators[];
extern const GgoOnnxOperator ggo_onnx_quantizing_operators[];
extern const GgoOnnxOperator ggo_onnx_reducing_operators[];
extern const GgoOnnxOperator ggo_onnx_resizing_operators[];
extern const GgoOnnxOperator ggo_onnx_vision_operators[];

/* Name → GgoOnnxOperator. */
GHashTable *ggo_onnx_get_operators (void);

/* Notes in @file what @op does not implement of @node, and fails if the node makes no sense. */
gboolean ggo_onnx_operator_check (const GgoOnnxOperator *op,
                                  const GgoOnnxNode *node,
                                  const GgoOnnxFacts *facts,
                                  GgoOnnxFile *file,
                                  GError **error);

/* The part of that check which depends on @facts. */
void ggo_onnx_operator_find_lack (const GgoOnnxOperator *op,
                                  const GgoOnnxNode *node,
                                  const GgoOnnxFacts *facts,
                                  GgoOnnxFile *file);

/* For a GgoOnnxLackFunc: input @index, or NULL if it is left out or no constant. */
GgoTensor *ggo_onnx_find_constant (const GgoOnnxNode *node, guint index, const GgoOnnxFacts *facts);

/* The type and rank of input @index, as far as they are known. */
GgoOnnxPort ggo_onnx_find_port (const GgoOnnxNode *node, guint index, const GgoOnnxFacts *facts);

/* The length of a list of integers among the attributes, or 0. */
guint ggo_onnx_count_integers (const GgoOnnxNode *node, const char *name);

/* A GgoOnnxLackFunc for operators whose last input has a number for each axis of the result. */
const char *ggo_onnx_find_long_shape (const GgoOnnxNode *node, const GgoOnnxFacts *facts);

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

typedef struct
{
  gint64 dims[GGO_ONNX_MAX_RANK];
  int rank;
} GgoOnnxShape;

/* Returns a bare tensor. */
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

/* @tensor, which follows from the weights, as a constant that is computed once for all plans. */
GgoTensor *ggo_onnx_keep (GgoOnnxCall *call, guint slot, GgoTensor *tensor);

/* The one number in @value, if it follows from weights and shapes; or else NaN. */
double ggo_onnx_number (GgoOnnxCall *call, GgoOnnxValue *value);

const GgoOnnxAttribute *ggo_onnx_find_attribute (const GgoOnnxNode *node, const char *name);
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

GgoOnnxShape ggo_onnx_shape (GgoTensor *tensor);
gboolean ggo_onnx_same_shape (GgoTensor *a, GgoTensor *b);
gboolean ggo_onnx_type_is_real (GgoDataType type);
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
