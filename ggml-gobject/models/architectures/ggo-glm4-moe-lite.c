/* GLM-4.7-Flash: latent attention, and after the first layers, experts beside a shared block. GGUF
 * counts it as DeepSeek's family, whose other members are refused for their settings. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/models/architectures/ggo-llama-private.h"
#include "ggml-gobject/models/layers/ggo-experts-private.h"
#include "ggml-gobject/models/layers/ggo-latent-attention-private.h"

#define GGUF_GATING "expert_gating_func"
#define GGUF_SOFTMAX 1
#define GGUF_SIGMOID 2

typedef struct
{
  GgoLatentAttention attention;
  GgoActivation activation;
  guint8 has_experts[GGO_MAX_LAYERS];
  GgoExperts experts;
  GgoSigmoidRouter router;
  gint64 n_shared_experts;
} Glm;

/* The published files do not name their routing, and llama.cpp knows them by their sizes. */
static void
exchange_gating (GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  gint64 gating = GGUF_SIGMOID;

  if (checkpoint->is_gguf && ((d->n_layers != 47 && d->n_layers != 48) ||
                              ggo_checkpoint_get_int (checkpoint, NULL, "vocab_size", 0) != 154880))
    gating = GGUF_SOFTMAX;
  if (ggo_checkpoint_get_int (checkpoint, NULL, GGUF_GATING, gating) != GGUF_SIGMOID)
    ggo_checkpoint_reject (
        checkpoint, GGO_ERROR_UNSUPPORTED, NULL, GGUF_GATING,
        _ ("does not ask for a sigmoid; of this family, only GLM-4.7-Flash is supported"));
}

static void
read_layer_types (Glm *self, GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  static const char *const names[] = { "dense", "sparse", NULL };
  const char *key = "mlp_layer_types";
  gint64 n_dense = checkpoint->is_gguf ? 0 : 1;
  gboolean has_list = ggo_layer_types_read (self->has_experts, checkpoint, d, key, names);

  if (has_list)
    for (n_dense = 0; n_dense < d->n_layers && !self->has_experts[n_dense];)
      n_dense++;
  n_dense = ggo_checkpoint_get_count (checkpoint, NULL, "leading_dense_block_count", n_dense);

  for (int i = 0; i < d->n_layers; i++)
    if (!has_list)
      self->has_experts[i] = i >= n_dense;
    else if (self->has_experts[i] != (i >= n_dense))
      ggo_checkpoint_lose_setting (checkpoint, key);
}

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  GgoDimensionKeys keys = ggo_usual_dimension_keys;
  Glm *self = settings;

  *d = (GgoDimensions){
    .inner_width = 10240, .n_kv_heads = 1, .head_size = 64, .max_context = 202752, .epsilon = 1e-5
  };
  keys.has_latent_heads = TRUE;
  ggo_dimensions_read (d, checkpoint, &keys);
  exchange_gating (checkpoint, d);

  /* transformers leaves the published model's one out whatever its settings say. */
  if (!checkpoint->is_gguf)
    d->n_draft_layers = (int) MIN (ggo_checkpoint_get_count (checkpoint, "num_nextn_predict_layers",
                                                             GGO_KEPT, d->n_layers == 47),
                                   GGO_MAX_LAYERS - d->n_layers);

  self->attention = (GgoLatentAttention){
    .query_rank = 768, .latent_size = 512, .plain_size = 192, .value_size = 256
  };
  ggo_latent_attention_read (&self->attention, checkpoint, d);
  self->activation = ggo_activation_read (checkpoint, "hidden_act", "silu");
  read_layer_types (self, checkpoint, d);

  self->experts = (GgoExperts){ .count = 64, .n_used = 4, .inner_width = 1536 };
  ggo_experts_read (&self->experts, checkpoint, "num_local_experts|n_routed_experts",
                    "moe_intermediate_size");
  ggo_sigmoid_router_read (&self->router, checkpoint, 1.8);
  self->n_shared_experts =
      ggo_checkpoint_get_int (checkpoint, "n_shared_experts", "expert_shared_count", 1);
}

static GgoTensor *
mix_experts (GgoForward *forward, GgoTensor *x)
{
  const Glm *self = forward->settings;
  GgoLayers *layers = forward->layers;
  GgoRouting routing = ggo_experts_route_by_sigmoid (
      &self->experts, &self->router, layers, x, "mlp.gate", "mlp.gate.e_score_correction_bias");
  GgoTensor *shared = ggo_layers_gated_mlp (layers, x, "mlp.shared_experts", "_shexp",
                                            self->n_shared_experts * self->experts.inner_width,
                                            self->activation, GGO_LINEAR_PLAIN);

  return OP (
      add, shared,
      ggo_experts_apply (&self->experts, layers, x, routing, "mlp.experts", self->activation));
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  const Glm *self = forward->settings;
  GgoLayers *layers = forward->layers;
  GgoTensor *y = ggo_layers_rms_norm (layers, x, "input_layernorm", "attn_norm", 0);

  y = ggo_latent_attention_apply (&self->attention, forward, y);
  x = OP (add, ggo_forward_trim (forward, x), y);

  y = ggo_layers_rms_norm (layers, x, "post_attention_layernorm", "ffn_norm", 0);
  y = self->has_experts[layers->layer]
          ? mix_experts (forward, y)
          : ggo_forward_gated_mlp (forward, y, self->activation, GGO_LINEAR_PLAIN);
  return OP (add, x, y);
}

const GgoArchitecture ggo_architecture_glm4_moe_lite = {
  GGO_LLAMA_PARTS (Glm), .model_types = "glm4_moe_lite", .gguf_name = "deepseek2",
  .has_experts = TRUE,   .configure = configure,         .layer = layer,
};
