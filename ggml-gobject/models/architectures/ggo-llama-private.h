/* Llama's parts, for the families that differ from it in little. */
#pragma once

#include "ggml-gobject/models/architectures/ggo-architecture-private.h"

typedef struct
{
  GgoActivation activation;
  GgoRotary rotary;
  GgoWindows windows;
  GgoLinearFlags projections; /* of the query, key and value */
  GgoLinearFlags output;      /* of the attention */
  GgoLinearFlags mlp;
} GgoLlama;

/* What they fill a GgoArchitecture with. Their settings start with a GgoLlama. */
#define GGO_LLAMA_PARTS(Settings) GGO_LLAMA_PARTS_FULL (Settings, "model.", "v_head.*")
#define GGO_LLAMA_PARTS_FULL(Settings, own_prefixes, own_harmless)                                 \
  .kind = GGO_ARCHITECTURE_DECODER, .prefixes = (own_prefixes), .layer_prefix = "layers",          \
  .harmless = (own_harmless), .embeddings = "embed_tokens", .settings_size = sizeof (Settings),    \
  .predict = ggo_llama_predict

/* Reads the sizes, the activation and RoPE. @is_llama_in_gguf is for those that are named so. */
void ggo_llama_configure (GgoLlama *self,
                          GgoDimensions *dimensions,
                          GgoCheckpoint *checkpoint,
                          gboolean is_llama_in_gguf);

/* The same, for a family that has filled in @dimensions with its own defaults. */
void ggo_llama_configure_full (GgoLlama *self,
                               GgoDimensions *dimensions,
                               GgoCheckpoint *checkpoint,
                               const GgoRotarySource *source);

/* For the families whose RoPE works on neighbours in GGUF. The second also reads the switches for
 * biases. */
void ggo_llama_interleave (GgoLlama *self, GgoDimensions *dimensions, GgoCheckpoint *checkpoint);
void ggo_llama_read_layout (GgoLlama *self, GgoDimensions *dimensions, GgoCheckpoint *checkpoint);

/* GGUF has no window for these families. Within a context of its size, a window hides nothing, so
 * a conversion gets no longer context than that. */
void ggo_llama_export (GgoForward *forward);

/* A layer is these two halves. */
GgoHeads ggo_llama_project (GgoForward *forward, GgoTensor *x);
GgoTensor *ggo_llama_finish_layer (GgoForward *forward, GgoTensor *x, GgoHeads heads);

/* The second half's parts: @x plus the attention's output, and the feed-forward block's output. */
GgoTensor *ggo_llama_attend (GgoForward *forward, GgoTensor *x, GgoHeads heads);
GgoTensor *ggo_llama_feed_forward (GgoForward *forward, GgoTensor *x);

GgoTensor *ggo_llama_layer (GgoForward *forward, GgoTensor *x);
GgoTensor *ggo_llama_predict (GgoForward *forward, GgoTensor *x);

/* What Qwen3 shares with Qwen2: Llama's settings, and a window in the upper layers. */
void ggo_qwen2_configure (GgoLlama *self, GgoDimensions *dimensions, GgoCheckpoint *checkpoint);

/* What Qwen3 shares with its form that has experts. */
void ggo_qwen3_read_biases (GgoLlama *self, GgoCheckpoint *checkpoint);
GgoHeads ggo_qwen3_project (GgoForward *forward, GgoTensor *x);

/* What Qwen3-VL adds to both: positions with three axes, and deep layers. */
#define GGO_QWEN3_VL_PARTS(Settings)                                                               \
  GGO_LLAMA_PARTS_FULL (Settings, "model.language_model. language_model.", "v.* mm.* *visual.*")
void ggo_qwen3_vl_configure (GgoLlama *self, GgoDimensions *dimensions, GgoCheckpoint *checkpoint);
