/* The table of the oneDNN module, which hides how versions 2 and 3 differ. All data is F32, and
 * calls use no other thread. */
#pragma once

#include "backends/module.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum
{
  GGE_DNNL_MATMUL,     /* result [m, n] = source [m, k] weights [k, n] */
  GGE_DNNL_REORDER,    /* source [k, n] becomes packed weights */
  GGE_DNNL_SOFTMAX,    /* of each row of a dense [m, n] */
  GGE_DNNL_LAYER_NORM, /* likewise */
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

typedef struct
{
  GgeDnnlKind kind;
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
