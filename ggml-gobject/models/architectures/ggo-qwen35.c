/* Qwen3.5 and its successors, dense or with experts: mostly gated delta nets, and gated attention
 * in every few layers. */
#include "ggml-gobject/models/architectures/ggo-architecture-private.h"
#include "ggml-gobject/models/layers/ggo-delta-net-private.h"
#include "ggml-gobject/models/layers/ggo-experts-private.h"

#define GGUF_RECURRENT "attention.recurrent_layers"

typedef struct
{
  guint8 is_recurrent[GGO_MAX_LAYERS];
  GgoDeltaNet delta_net;
  GgoRotary rotary;
  GgoLinearFlags projections;
  GgoExperts experts; /* none in a dense model */
  gint64 shared_width;
} Qwen35;

static void
read_layer_types (Qwen35 *self, GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  if (!ggo_layer_flags_read (self->is_recurrent, checkpoint, d, "linear_attention", GGUF_RECURRENT))
    {
      gint64 period = ggo_checkpoint_get_int (checkpoint, "full_attention_interval",
                                              "full_attention_interval", 4);

      for (int i = 0; i < d->n_layers; i++)
        self->is_recurrent[i] = (i + 1) % period != 0;
    }
  ggo_layer_flags_keep (self->is_recurrent, checkpoint, d, GGUF_RECURRENT);
}

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  const GgoRotarySource source = { .base = 10000, .share = 0.25 };
  Qwen35 *self = settings;

  d->n_kv_heads = self->experts.count > 0 ? 2 : 4;
  d->head_size = 256;
  d->max_context = 32768;
  d->epsilon = 1e-6;
  ggo_dimensions_read (d, checkpoint, &ggo_usual_dimension_keys);
  ggo_rotary_read (&self->rotary, checkpoint, &source, d);
  ggo_rotary_read_sections (&self->rotary, checkpoint, 11, 11, 10);
  ggo_delta_net_read (&self->delta_net, checkpoint, d);
  read_layer_types (self, checkpoint, d);

  if (ggo_checkpoint_get_switch (checkpoint, "attention_bias", "*.self_attn.*.bias"))
    {
      self->projections = GGO_LINEAR_BIAS;
      ggo_checkpoint_lose_setting (checkpoint, "attention_bias");
    }
}

static void
configure_experts (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  Qwen35 *self = settings;

  self->experts = (GgoExperts){ .count = 256, .n_used = 8, .inner_width = 512 };
  configure (self, d, checkpoint);
  ggo_experts_read (&self->experts, checkpoint, "num_experts", "moe_intermediate_size");
  self->shared_width = ggo_checkpoint_get_int (checkpoint, "shared_expert_intermediate_size",
                                               "expert_shared_feed_forward_length",
                                               checkpoint->is_gguf ? d->inner_width : 512);
}

/* Each head of the query's projection is followed by that head's gate. */
static GgoTensor *
attend (GgoForward *forward, GgoTensor *x)
{
  const Qwen35 *self = forward->settings;
  const GgoDimensions *d = forward->dimensions;
  const GgoAttention attention = { .rotary = &self->rotary };
  GgoLayers *layers = forward->layers;
  GgoProjection parts[] = {
    { "self_attn.q_proj", "attn_q", .width = 2 * d->n_heads * d->head_size },
    { "self_attn.k_proj", "attn_k", .width = d->n_kv_heads * d->head_size },
    { "self_attn.v_proj", "attn_v", .width = d->n_kv_heads * d->head_size },
  };
  GgoTensor *gate;
  GgoHeads heads;

  ggo_layers_project (layers, x, NULL, "attn_qkv", parts, 3, self->projections);
  x = ggo_layers_split_heads (layers, parts[0].result, 2 * d->head_size);
  gate = ggo_forward_trim (forward, OP (slice, x, -1, d->head_size, G_MAXINT64, 1));

  heads.query = OP (slice, x, -1, 0, d->head_size, 1);
  heads.query = ggo_layers_centered_norm (layers, heads.query, "self_attn.q_norm", "attn_q_norm");
  heads.key = ggo_layers_split_heads (layers, parts[1].result, d->head_size);
  heads.key = ggo_layers_centered_norm (layers, heads.key, "self_attn.k_norm", "attn_k_norm");
  heads.value = ggo_layers_split_heads (layers, parts[2].result, d->head_size);

  x = ggo_attention_attend (&attention, forward, heads.query,
                            ggo_attention_store (&attention, forward, heads));
  x = OP (multiply, x, OP (sigmoid, gate));
  return ggo_layers_linear_full (layers, ggo_layers_join_heads (layers, x), "self_attn.o_proj",
                                 "attn_output", d->width, self->projections);
}

/* One more expert serves every token, behind a gate of its own. */
static GgoTensor *
mix_experts (GgoForward *forward, GgoTensor *x)
{
  const Qwen35 *self = forward->settings;
  const char *gate_name = "mlp.shared_expert_gate.weight", *gate_gguf = "ffn_gate_inp_shexp.weight";
  GgoActivation activation = self->delta_net.activation;
  GgoLayers *layers = forward->layers;
  gint64 width = forward->dimensions->width;
  GgoTensor *logits = ggo_layers_linear_full (layers, x, "mlp.gate", "ffn_gate_inp",
                                              self->experts.count, GGO_LINEAR_PLAIN);
  GgoTensor *scores = OP (softmax, logits, -1);
  GgoRouting routing = ggo_experts_route (&self->experts, layers, scores, scores, TRUE);
  GgoTensor *gate = ggo_layers_get (layers, gate_name, gate_gguf, GGO_DIMS (width));
  GgoTensor *shared = ggo_layers_gated_mlp (layers, x, "mlp.shared_expert", "_shexp",
                                            self->shared_width, activation, GGO_LINEAR_PLAIN);

  gate = ggo_layers_adapt (layers, x, OP (expand_dims, OP (matmul, x, gate), -1),
                           "mlp.shared_expert_gate", "ffn_gate_inp_shexp",
                           (GgoModule){ .n_outputs = 1, .n_inputs = width });
  shared = OP (multiply, shared, OP (sigmoid, gate));
  return OP (add, shared,
             ggo_experts_apply (&self->experts, layers, x, routing, "mlp.experts", activation));
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  const Qwen35 *self = forward->settings;
  GgoLayers *layers = forward->layers;
  GgoTensor *y = ggo_layers_centered_norm (layers, x, "input_layernorm", "attn_norm");

  y = self->is_recurrent[layers->layer] ? ggo_delta_net_apply (&self->delta_net, forward, y)
                                        : attend (forward, y);
  x = OP (add, ggo_forward_trim (forward, x), y);

  y = ggo_layers_centered_norm (layers, x, "post_attention_layernorm", "post_attention_norm");
  y = self->experts.count > 0
          ? mix_experts (forward, y)
          : ggo_forward_gated_mlp (forward, y, self->delta_net.activation, GGO_LINEAR_PLAIN);
  return OP (add, x, y);
}

static GgoTensor *
predict (GgoForward *forward, GgoTensor *x)
{
  x = ggo_layers_centered_norm (forward->layers, x, "norm", "output_norm");
  return ggo_forward_predict (forward, x, FALSE);
}

#define PARTS                                                                                      \
  .kind = GGO_ARCHITECTURE_DECODER, .prefixes = "model. model.language_model.",                    \
  .layer_prefix = "layers", .harmless = "v.* mm.* mtp.* model.visual.*",                           \
  .embeddings = "embed_tokens", .settings_size = sizeof (Qwen35), .layer = layer,                  \
  .predict = predict

const GgoArchitecture ggo_architecture_qwen35 = {
  PARTS,
  .model_types = "qwen3_5 qwen3_5_text",
  .gguf_name = "qwen35",
  .configure = configure,
};

const GgoArchitecture ggo_architecture_qwen35_moe = {
  PARTS,
  .model_types = "qwen3_5_moe qwen3_5_moe_text",
  .gguf_name = "qwen35moe",
  .has_experts = TRUE,
  .configure = configure_experts,
};
