/* What an architecture of language models provides, and the parts that it is built from. */
#pragma once

#include "ggml-gobject/models/layers/ggo-layers-private.h"
#include "ggml-gobject/models/layers/ggo-rotary-private.h"

typedef struct
{
  int n_layers;
  gint64 width;
  gint64 inner_width; /* of the feed-forward block */
  gint64 n_heads;
  gint64 n_kv_heads;
  gint64 head_size;
  gint64 max_context;
  double epsilon;
  GgoActivation activation;
  gboolean tied; /* the embeddings are also the output matrix */

  double attention_scale;   /* 0 for 1 / sqrt (head_size) */
  gboolean scales_by_layer; /* and divided by the layer's number, from 1 */
  double logit_cap;         /* 0 for none */

  GgoRopePairing pairing;
  GgoRotary rotary;
  GgoRotary sliding_rotary; /* in place of @rotary where the window slides, if it has pairs */
  gint64 window;
  guint8 slides[GGO_MAX_LAYERS];
} GgoDimensions;

/* One pass of a batch of tokens through a model. */
typedef struct
{
  GgoLayers layers;
  const GgoDimensions *dimensions;
  GgoTensor *const *cache; /* state: keys, then values, for each layer */

  GgoTensor *tokens;
  GgoTensor *start;     /* the position of the first token */
  GgoTensor *positions; /* of each */
  GgoTensor *end;       /* after the last */
  GgoTensor *embeddings;
  GgoTensor *frequencies[2]; /* by whether the window slides; made on first use */
} GgoPass;

typedef struct
{
  const char *names; /* model types and GGUF architectures, between spaces */
  const char *layer_prefix;

  /* Failures go to the checkpoint. */
  void (*configure) (GgoDimensions *dimensions, GgoCheckpoint *checkpoint);

  /* Each takes and gives [tokens, width], but the last layer gives the last token alone. */
  GgoTensor *(*embed) (GgoPass *pass);
  GgoTensor *(*layer) (GgoPass *pass, GgoTensor *x);
  GgoTensor *(*normalize) (GgoPass *pass, GgoTensor *x);
} GgoArchitecture;

extern const GgoArchitecture ggo_architecture_gemma3;
extern const GgoArchitecture ggo_architecture_gpt2;
extern const GgoArchitecture ggo_architecture_llama;
extern const GgoArchitecture ggo_architecture_phi2;
extern const GgoArchitecture ggo_architecture_qwen2;
extern const GgoArchitecture ggo_architecture_qwen3;

/* Reads the sizes that all have. Those already in @dimensions are the defaults. */
void ggo_dimensions_read (GgoDimensions *dimensions, GgoCheckpoint *checkpoint);

/* A window that config.json leaves out has the usual size; one that is null is none, or 0. */
gint64 ggo_dimensions_read_window (GgoCheckpoint *checkpoint);

/* Lets the window slide in the layers that config.json lists so. FALSE if it has no list. */
gboolean ggo_dimensions_read_layer_types (GgoDimensions *dimensions, GgoCheckpoint *checkpoint);

gboolean
ggo_dimensions_check_context_length (const GgoDimensions *dimensions, int length, GError **error);

/* How many bytes of @text are worth encoding for a context of @length tokens. More than these
 * cannot fit, unless the text is freakish, and to find that out could take many seconds. */
gsize ggo_text_measure_for_context (const char *text, int length);
/* Fails with GGO_ERROR_CONTEXT_FULL if @text has more than that. */
gboolean ggo_text_check_for_context (const char *text, int length, GError **error);

/* The logits that follow @n_tokens, from the inputs "tokens" and "start". */
GgoTensor *ggo_pass_build (GgoPass *pass, const GgoArchitecture *architecture, gint64 n_tokens);

GgoTensor *ggo_pass_embed (GgoPass *pass, const char *name);

/* The layer's query, key and value, as [heads, tokens, head size]. */
typedef struct
{
  GgoTensor *query;
  GgoTensor *key;
  GgoTensor *value;
} GgoHeads;

/* From three matrices; from one if @fused is given and the checkpoint has it. */
GgoHeads ggo_pass_project (GgoPass *pass, GgoTensor *x, const char *fused);

/* Rotates where the model does, adds to the cache, attends and projects with @output. */
GgoTensor *ggo_pass_attend (GgoPass *pass, GgoHeads heads, const char *output);

/* Drops the tokens of @x that the last layer no longer needs. */
GgoTensor *ggo_pass_trim (GgoPass *pass, GgoTensor *x);

GgoTensor *ggo_pass_feed_forward (GgoPass *pass, GgoTensor *x, const char *up, const char *down);
GgoTensor *ggo_pass_gated_feed_forward (GgoPass *pass, GgoTensor *x);

/* Llama's parts, which its relatives share. */
void ggo_llama_configure (GgoDimensions *dimensions, GgoCheckpoint *checkpoint);
GgoTensor *ggo_llama_embed (GgoPass *pass);
GgoTensor *ggo_llama_layer (GgoPass *pass, GgoTensor *x);
GgoTensor *ggo_llama_finish_layer (GgoPass *pass, GgoTensor *x, GgoHeads heads);
GgoTensor *ggo_llama_normalize (GgoPass *pass, GgoTensor *x);
void ggo_qwen2_configure (GgoDimensions *dimensions, GgoCheckpoint *checkpoint);
