/* The table of the oneDNN module, which hides how versions 2 and 3 differ. Calls use no other
 * thread. */
#pragma once

#include "backends/module.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum
{
  GGE_DNNL_MATMUL,          /* result [m, n] = source [m, k] weights [k, n] */
  GGE_DNNL_REORDER,         /* source [k, n] becomes packed weights */
  GGE_DNNL_SOFTMAX,         /* of each row of a dense [m, n] */
  GGE_DNNL_LAYER_NORM,      /* likewise */
  GGE_DNNL_CONV,            /* from [y][x][channel] to [y][x][filter], without padding */
  GGE_DNNL_REORDER_FILTERS, /* source [filter][channel][y][x] becomes packed weights */
} GgeDnnlKind;

typedef enum
{
  GGE_DNNL_NO_ACTIVATION,
  GGE_DNNL_GELU,
  GGE_DNNL_GELU_TANH,
  GGE_DNNL_SILU,
  GGE_DNNL_SIGMOID,
  GGE_DNNL_TANH,
} GgeDnnlActivation;

/* The operands of a product, or of the reordering of its weights. All other data is F32. */
typedef enum
{
  GGE_DNNL_F32,
  GGE_DNNL_BF16,
  GGE_DNNL_BYTES, /* an unsigned source and signed weights, which give I32 */
} GgeDnnlOperands;

/* Pairs are for y and x. */
typedef struct
{
  int64_t groups;
  int64_t n_filters;  /* of one group */
  int64_t n_channels; /* of one group */
  int64_t size[2];
  int64_t stride[2];
  int64_t dilation[2];
  int64_t patch[2]; /* the pixels of the result */
} GgeDnnlConv;

/* The length of the source along @axis. */
static inline int64_t
gge_dnnl_conv_get_span (const GgeDnnlConv *conv, int axis)
{
  return (conv->patch[axis] - 1) * conv->stride[axis] +
         (conv->size[axis] - 1) * conv->dilation[axis] + 1;
}

/* The weights in one filter. */
static inline int64_t
gge_dnnl_conv_get_depth (const GgeDnnlConv *conv)
{
  return conv->n_channels * conv->size[0] * conv->size[1];
}

typedef struct
{
  GgeDnnlKind kind;
  GgeDnnlOperands operands;
  int64_t m;
  int64_t n;
  int64_t k;
  int64_t source_strides[2];
  int64_t weight_strides[2];
  int64_t result_stride;
  bool packed; /* the weights have the layout that oneDNN likes for k by n */

  /* What follows a product, in this order. */
  bool accumulate;
  bool bias;
  GgeDnnlActivation activation;

  float epsilon;

  GgeDnnlConv conv;
  int64_t typical_patch[2]; /* packed filters have the layout that oneDNN likes for this one */
} GgeDnnlSpec;

/* The module's own data follows these members. */
typedef struct
{
  size_t scratch_size;
  size_t result_size;
} GgeDnnlPrimitive;

typedef struct
{
  const void *source;
  const void *weights;
  const void *bias;
  void *result;
  void *scratch;
} GgeDnnlArguments;

/* Functions that can fail return NULL, or what went wrong. */
typedef struct
{
  GgeModule module;

  /* oneDNN caches the code of primitives, so an equal one is quick to make. */
  const char *(*create) (const GgeDnnlSpec *spec, GgeDnnlPrimitive **primitive);
  /* Several threads may run one primitive at once, each with its own scratch. */
  const char *(*run) (const GgeDnnlPrimitive *primitive, const GgeDnnlArguments *arguments);
  void (*destroy) (GgeDnnlPrimitive *primitive);
} GgeDnnlModule;
