/* How an encoder makes one vector of a text's hidden states. */
#pragma once

#include "ggml-gobject/models/layers/ggo-layers-private.h"

typedef enum
{
  GGO_POOLING_MEAN,
  GGO_POOLING_FIRST,
  GGO_POOLING_LAST,
  GGO_POOLING_MAX,
  GGO_POOLING_SUM_BY_ROOT,
  GGO_POOLING_WEIGHTED_MEAN, /* each token counts as much as its position, from 1 */
} GgoPoolingMode;

#define GGO_MAX_POOLING_MODES 6

#define GGO_MAX_MODULES 16

typedef enum
{
  GGO_MODULE_NORMALIZE,
  GGO_MODULE_LAYER_NORM,
  GGO_MODULE_DENSE,
} GgoPoolingModuleKind;

/* What follows a dense module. */
typedef struct
{
  const char *name; /* of its class in PyTorch */
  GgoTensor *(*apply) (GgoTensor *x, GError **error);
} GgoDenseActivation;

/* One of sentence-transformers' steps from a vector to a vector. It owns its tensors. */
typedef struct
{
  GgoPoolingModuleKind kind;
  const GgoDenseActivation *activation;
  gboolean has_residual;
  GgoTensor *weight;
  GgoTensor *bias;
  GgoTensor *residual_weight; /* where the lengths differ */
} GgoPoolingModule;

typedef struct
{
  /* The results of the modes are joined, go through the modules, and are cut to @max_length. */
  GgoPoolingMode modes[GGO_MAX_POOLING_MODES];
  int n_modes;
  GgoPoolingModule modules[GGO_MAX_MODULES];
  int n_modules;
  gint64 max_length; /* 0 for any */
} GgoPooling;

/* Leaves it without modes and modules. */
void ggo_pooling_clear (GgoPooling *self);

/* There must be room for another. */
GgoPoolingModule *ggo_pooling_add_module (GgoPooling *self, GgoPoolingModuleKind kind);

/* Whether the last module scales vectors to a length of 1. */
gboolean ggo_pooling_normalizes (const GgoPooling *self);

/* Where GGUF has the tensors of a module. Only a bare matrix gets a name that llama.cpp knows, so
 * that it refuses a file which it would get wrong. */
char *ggo_pooling_module_get_name (int index, gboolean is_bare);

/* NULL if it is not supported. */
const GgoDenseActivation *ggo_dense_activation_find (const char *name);

/* A constant with the values of the small @tensor, as F32, that needs its file no more. */
GgoTensor *ggo_weight_read_now (GgoTensor *tensor, GError **error);

/* Fills @weights [modes, @length] with what each token adds to the vector. Only those from @start
 * up to @end count, of which there must be one. */
void
ggo_pooling_weigh (const GgoPooling *self, gsize start, gsize end, gsize length, float *weights);

/* From @states [texts, tokens, width] and @weights [texts, modes, tokens] to [texts, length]. */
GgoTensor *ggo_pooling_build (const GgoPooling *self,
                              GgoLayers *layers,
                              GgoTensor *states,
                              GgoTensor *weights);
