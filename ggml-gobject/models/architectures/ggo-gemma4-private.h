/* Gemma 4's parts, of which EmbeddingGemma 2 is made too. */
#pragma once

#include "ggml-gobject/models/architectures/ggo-architecture-private.h"
#include "ggml-gobject/models/layers/ggo-experts-private.h"

/* What differs by whether a layer's window slides. */
typedef struct
{
  gint64 head_size;
  GgoRotary rotary;
} GgoGemma4LayerType;

typedef struct
{
  GgoActivation activation;
  GgoWindows windows;
  GgoGemma4LayerType types[2];
  gint64 n_kv_heads[GGO_MAX_LAYERS];
  gint64 inner_widths[GGO_MAX_LAYERS];
  gboolean keys_are_values;       /* in the layers without a window */
  gint64 layer_input_width;       /* 0 if layers have no embeddings */
  const char *layer_input_module; /* what comes before the names of the weights for those */
  gint64 pad_token;               /* whose embeddings for the layers a picture's rows get */
  GgoExperts experts;             /* none in a dense model */
  double logit_cap;
} GgoGemma4;

typedef struct
{
  GgoTensor *layer_inputs; /* [..., layers, tokens, width] */
  GgoStored latest[2];     /* the caches of each type of layer */
} GgoGemma4Scratch;

/* The head size of the layers without a window. */
gint64 ggo_gemma4_find_full_head_size (GgoCheckpoint *checkpoint);

/* Unless the files have a list, one layer in @period has no window. */
void ggo_gemma4_read_layer_types (GgoWindows *windows,
                                  GgoCheckpoint *checkpoint,
                                  const GgoDimensions *d,
                                  gint64 period);

/* Unless the files say so for each, the layers without a window have @n_full_heads key heads. */
void ggo_gemma4_read_heads (GgoGemma4 *self,
                            GgoCheckpoint *checkpoint,
                            const GgoDimensions *d,
                            gint64 n_full_heads);

/* After the heads, and the RoPE of the layers without a window. */
void ggo_gemma4_read_sliding_rotary (GgoGemma4 *self,
                                     GgoCheckpoint *checkpoint,
                                     const GgoDimensions *d,
                                     double base);

/* Projects the embeddings @x to an input for each layer, with the modules of these names. */
GgoTensor *ggo_gemma4_project_for_layers (GgoForward *forward,
                                          GgoTensor *x,
                                          const char *projection,
                                          const char *projection_norm);

GgoTensor *ggo_gemma4_layer (GgoForward *forward, GgoTensor *x);
