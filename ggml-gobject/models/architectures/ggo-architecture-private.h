/* What a family of models provides, and the registry of them all. */
#pragma once

#include "ggml-gobject/models/architectures/ggo-encoder-list-private.h"
#include "ggml-gobject/models/layers/ggo-attention-private.h"

/* The registry. Of the families that share a name in GGUF, the first reads such files. */
#define GGO_ARCHITECTURES(X)                                                                       \
  X (gemma3)                                                                                       \
  X (gemma4)                                                                                       \
  X (glm4_moe_lite)                                                                                \
  X (gpt2)                                                                                         \
  X (gpt_oss)                                                                                      \
  X (granite)                                                                                      \
  X (granite_unmixed)                                                                              \
  X (granite_hybrid)                                                                               \
  X (lfm2)                                                                                         \
  X (lfm2_moe)                                                                                     \
  X (lfm3)                                                                                         \
  X (llama)                                                                                        \
  X (ministral3)                                                                                   \
  X (mistral)                                                                                      \
  X (muse_glimmer)                                                                                 \
  X (nemotron_h_moe)                                                                               \
  X (nemotron_h)                                                                                   \
  X (phi2)                                                                                         \
  X (phi3)                                                                                         \
  X (qwen2)                                                                                        \
  X (qwen3)                                                                                        \
  X (qwen35)                                                                                       \
  X (qwen35_moe)                                                                                   \
  X (qwen3_moe)                                                                                    \
  X (qwen3_vl)                                                                                     \
  X (qwen3_vl_moe)                                                                                 \
  X (smollm3)                                                                                      \
  X (smolvlm)                                                                                      \
  GGO_ENCODER_ARCHITECTURES (X)

typedef enum
{
  GGO_ARCHITECTURE_DECODER, /* predicts the next token */
  GGO_ARCHITECTURE_ENCODER, /* gives a hidden state for each token of a whole text */
} GgoArchitectureKind;

/* Lists of names and of glob patterns have spaces between their items. */
typedef struct
{
  GgoArchitectureKind kind;
  const char *model_types; /* in config.json */
  const char *gguf_name;   /* NULL if GGUF has no such family */

  /* Where GGUF has two names for a model type: whether this one is for a folder's settings. The
   * registry lists it before the one for all others, which has no such function. */
  gboolean (*fits) (GgoCheckpoint *checkpoint);

  const char *prefixes;     /* that the classes of transformers put before the names of weights */
  const char *layer_prefix; /* and what comes before a layer's number */
  const char *harmless;     /* tensors that may be left unused, since they change no result */
  const char *heads;        /* those of them that show a model to be trained for another task */

  /* The module of a decoder's embeddings, and whether they usually are its output matrix too. */
  const char *embeddings;
  gboolean is_tied;

  /* Whether it reads these settings, which are refused otherwise. */
  gboolean has_experts;
  gboolean has_layer_config;

  /* Fills @dimensions and the family's own zeroed settings. Failures go to the checkpoint. */
  gsize settings_size;
  void (*configure) (gpointer settings, GgoDimensions *dimensions, GgoCheckpoint *checkpoint);

  gsize scratch_size; /* zeroed, for what it carries from layer to layer while a graph is built */

  /* Each gives [..., tokens, width], but a decoder's last layer is trimmed. The
   * default of @embed is to look the tokens up. A decoder's @predict gives the logits. */
  GgoTensor *(*embed) (GgoForward *forward);
  GgoTensor *(*layer) (GgoForward *forward, GgoTensor *x);
  GgoTensor *(*predict) (GgoForward *forward, GgoTensor *x);

  const struct GgoEncoderParts *encoder; /* an encoder's final norm and heads */

  /* Optional. Amends the exported weights and settings, where GGUF has more than other names. */
  void (*export) (GgoForward *forward);
} GgoArchitecture;

#define GGO_DECLARE_ARCHITECTURE(name) extern const GgoArchitecture ggo_architecture_##name;
GGO_ARCHITECTURES (GGO_DECLARE_ARCHITECTURE)

/* These two give NULL for a family that is unknown, and the decoder for one that has both kinds. */
const GgoArchitecture *ggo_architecture_find (GgoCheckpoint *checkpoint);
const GgoArchitecture *ggo_architecture_find_model_type (const char *model_type);

/* Fails, with the families that are supported, unless @checkpoint is of one of @kind. */
const GgoArchitecture *
ggo_architecture_require (GgoCheckpoint *checkpoint, GgoArchitectureKind kind, GError **error);
