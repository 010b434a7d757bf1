/* How an ONNX operator is declared, and how a node is checked against that when a model loads. */
#pragma once

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/formats/onnx/ggo-onnx-file-private.h"

#define GGO_ONNX_NEWEST_OPSET 29

/* The most elements of a value that decides a shape. */
#define GGO_ONNX_MAX_LIST_LENGTH 65536

typedef struct GgoOnnxCall GgoOnnxCall;

/* Returns the first output. */
typedef GgoTensor *(*GgoOnnxLowerFunc) (GgoOnnxCall *call);

/* What is known of values before any call, by name. */
typedef struct
{
  GHashTable *constants; /* tensors; where one number decides a shape, it has been computed */
  GHashTable *inputs;    /* the GgoOnnxPorts of the graph */
} GgoOnnxFacts;

/* Words that follow the operator's name in the list of unsupported features, or NULL. It names only
 * what no call could run. */
typedef const char *(*GgoOnnxUnsupportedFunc) (const GgoOnnxNode *node, const GgoOnnxFacts *facts);

typedef GgoTensor *(*GgoOnnxUnaryFunc) (GgoTensor *x, GError **error);
typedef GgoTensor *(*GgoOnnxBinaryFunc) (GgoTensor *a, GgoTensor *b, GError **error);

#define GGO_ONNX_MANY G_MAXUINT

typedef struct
{
  const char *name; /* after its domain and a dot, unless that is ONNX's own */
  GgoOnnxLowerFunc lower;
  guint min_inputs;
  guint max_inputs;

  /* All that are accepted, between spaces. "name:k" has a kind: i, f, s or t for an integer,
   * float, string or tensor, I or F for a list, T for an element type, and then ! if it is
   * required. "name=a|b" is one of these strings or integers, and by default the first. */
  const char *attributes;

  guint extra_outputs;
  guint shaping;  /* a bit for each input whose elements the lowering reads */
  guint unread;   /* a bit for each input of which only shape and type matter */
  guint unstored; /* a bit for each input that the lowering stores itself, if it needs it */
  guint8 since;   /* older opsets mean something else */
  gboolean view;  /* moves no data */
  GgoOnnxUnsupportedFunc find_unsupported; /* for what the fields above cannot say */
  GgoOnnxUnaryFunc unary;
  GgoOnnxBinaryFunc binary;
} GgoOnnxOperator;

/* The families. Each ends with a NULL name. */
extern const GgoOnnxOperator ggo_onnx_attention_operators[];
extern const GgoOnnxOperator ggo_onnx_block_product_operators[];
extern const GgoOnnxOperator ggo_onnx_elementwise_operators[];
extern const GgoOnnxOperator ggo_onnx_generating_operators[];
extern const GgoOnnxOperator ggo_onnx_indexing_operators[];
extern const GgoOnnxOperator ggo_onnx_integer_product_operators[];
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
void ggo_onnx_operator_find_unsupported (const GgoOnnxOperator *op,
                                         const GgoOnnxNode *node,
                                         const GgoOnnxFacts *facts,
                                         GgoOnnxFile *file);

/* The place of the value of @attribute among those that @op declares for it, or -1. */
int ggo_onnx_operator_find_choice (const GgoOnnxOperator *op, const GgoOnnxAttribute *attribute);

const GgoOnnxAttribute *ggo_onnx_find_attribute (const GgoOnnxNode *node, const char *name);

/* For a GgoOnnxUnsupportedFunc: input @index, or NULL if it is left out or no constant. */
GgoTensor *ggo_onnx_find_constant (const GgoOnnxNode *node, guint index, const GgoOnnxFacts *facts);

/* The type and rank of input @index, as far as they are known. */
GgoOnnxPort ggo_onnx_find_port (const GgoOnnxNode *node, guint index, const GgoOnnxFacts *facts);

/* The length of a list of integers among the attributes, or 0. */
guint ggo_onnx_count_integers (const GgoOnnxNode *node, const char *name);

/* A GgoOnnxUnsupportedFunc for operators whose last input has a number for each axis of the result. */
const char *ggo_onnx_find_long_shape (const GgoOnnxNode *node, const GgoOnnxFacts *facts);
