/* LFM2, in which most layers mix tokens by a short, gated convolution in place of attention. */
#include "ggml-gobject/models/architectures/ggo-lfm2-private.h"

#include "ggml-gobject/models/layers/ggo-experts-private.h"
#include "ggml-gobject/models/layers/ggo-recurrent-private.h"

#include <math.h>

#define GGUF_SIGMOID 2

typedef struct
{
  GgoLfmConvolutions convolutions;
  GgoRotary rotary;

  gint64 n_dense_layers; /* the others have experts */
  GgoExperts experts;
  gboolean has_expert_bias;
  GgoSigmoidRouter router;
} Lfm2;

static void
read_layer_types (GgoLfmConvolutions *self, GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  const GgoJson *attending = ggo_checkpoint_get_json (checkpoint, "full_attn_idxs");

  if (ggo_layer_flags_read (self->convolves, checkpoint, d, "conv", NULL) || attending == NULL)
    return;

  memset (self->convolves, TRUE, sizeof self->convolves);
  for (gsize i = 0; i < ggo_json_length (attending); i++)
    {
      gint64 layer = ggo_json_to_int (ggo_json_at (attending, i), -1);

      if (layer >= 0 && layer < d->n_layers)
        self->convolves[layer] = FALSE;
    }
}

void
ggo_lfm_read_dimensions (GgoDimensions *d, GgoCheckpoint *checkpoint, const char *inner_key)
{
  GgoDimensionKeys keys = ggo_usual_dimension_keys;

  keys.inner_width = inner_key;
  keys.epsilon = "norm_eps";
  keys.vary_by_layer = TRUE;
  d->max_context = 128000;
  d->epsilon = 1e-5;
  ggo_dimensions_read (d, checkpoint, &keys);
  d->inner_width = ggo_checkpoint_get_int (checkpoint, NULL, "feed_forward_length", d->inner_width);
}

void
ggo_lfm_read_convolutions (GgoLfmConvolutions *self, GgoCheckpoint *checkpoint, GgoDimensions *d)
{
  ggo_key_heads_exchange (self->convolves, checkpoint, d);
  self->n_taps = ggo_taps_read (checkpoint, "conv_L_cache", "shortconv.l_cache", self->n_taps);
  if (!checkpoint->is_gguf && ggo_checkpoint_get_switch (checkpoint, "conv_bias", "*.conv.*.bias"))
    {
      self->flags = GGO_LINEAR_BIAS;
      ggo_checkpoint_lose_setting (checkpoint, "conv_bias");
    }
}

static void
configure_mixers (Lfm2 *self, GgoDimensions *d, GgoCheckpoint *checkpoint, const char *inner_key)
{
  const GgoRotarySource source = { .base = 1e6 };

  d->n_kv_heads = 8;
  ggo_lfm_read_dimensions (d, checkpoint, inner_key);
  ggo_rotary_read (&self->rotary, checkpoint, &source, d);
  ggo_checkpoint_require (checkpoint, NULL, "attention.sliding_window", 0);

  self->convolutions.n_taps = 3;
  read_layer_types (&self->convolutions, checkpoint, d);
  ggo_lfm_read_convolutions (&self->convolutions, checkpoint, d);
}

/* A folder may state the width that a block of two matrices would have. */
static void
adjust_inner_width (GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  const char *factor_key = "block_ffn_dim_multiplier";
  double factor = ggo_checkpoint_get_double (checkpoint, factor_key, GGO_KEPT, 1);
  double step = (double) ggo_checkpoint_get_int (checkpoint, "block_multiple_of", GGO_KEPT, 256);
  double width = floor (2 * (double) d->inner_width / 3);

  if (!ggo_checkpoint_is_null (checkpoint, factor_key))
    width = step * ceil (floor (factor * width) / step);
  d->inner_width = (gint64) CLAMP (width, 1, GGO_MAX_SETTING);
  ggo_checkpoint_keep_setting (checkpoint, "feed_forward_length",
                               g_variant_new_uint32 ((guint32) d->inner_width));
}

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  Lfm2 *self = settings;

  d->inner_width = 12288;
  configure_mixers (self, d, checkpoint, "block_ff_dim|intermediate_size");
  self->n_dense_layers = d->n_layers;
  if (!checkpoint->is_gguf &&
      ggo_checkpoint_get_boolean (checkpoint, "block_auto_adjust_ff_dim", GGO_KEPT, TRUE))
    adjust_inner_width (d, checkpoint);
}

static void
configure_experts (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  Lfm2 *self = settings;

  d->inner_width = 7168;
  configure_mixers (self, d, checkpoint, "intermediate_size");
  self->experts = (GgoExperts){ .count = 32, .n_used = 4, .inner_width = 1792 };
  ggo_experts_read (&self->experts, checkpoint, "num_experts", "moe_intermediate_size");
  self->n_dense_layers = ggo_checkpoint_get_count (
      checkpoint, "num_dense_layers", "leading_dense_block_count", checkpoint->is_gguf ? 0 : 2);
  self->has_expert_bias = ggo_checkpoint_get_boolean (checkpoint, "use_expert_bias", NULL, TRUE);
  self->router.epsilon = 1e-6;
  self->router.normalizes = ggo_checkpoint_get_boolean (checkpoint, "norm_topk_prob", NULL, TRUE);
  self->router.scale = ggo_checkpoint_get_double (checkpoint, "routed_scaling_factor", NULL, 1);
  ggo_checkpoint_require (checkpoint, NULL, "expert_gating_func", GGUF_SIGMOID);
  ggo_checkpoint_keep_setting (checkpoint, "expert_gating_func",
                               g_variant_new_uint32 (GGUF_SIGMOID));
}

/* One projection gives the signal, and a gate for before the convolution and one for after it. */
GgoTensor *
ggo_lfm_convolve (const GgoLfmConvolutions *self, GgoForward *forward, GgoTensor *x)
{
  GgoLayers *layers = forward->layers;
  gint64 width = forward->dimensions->width;
  GgoTensor *filter = ggo_recurrent_get_filter (layers, "conv.conv.weight", "shortconv.conv.weight",
                                                width, self->n_taps);
  GgoTensor *parts = ggo_layers_linear_full (layers, x, "conv.in_proj", "shortconv.in_proj",
                                             3 * width, self->flags);

  x = OP (multiply, OP (slice, parts, -1, 0, width, 1),
          OP (slice, parts, -1, 2 * width, 3 * width, 1));
  x = ggo_recurrent_convolve (forward, x, filter);
  if (self->flags & GGO_LINEAR_BIAS)
    x = ggo_layers_add_bias (layers, x, "conv.conv", "shortconv.conv");
  x = ggo_forward_trim (forward, OP (multiply, x, OP (slice, parts, -1, width, 2 * width, 1)));
  return ggo_layers_linear_full (layers, x, "conv.out_proj", "shortconv.out_proj", width,
                                 self->flags);
}

static GgoTensor *
attend (GgoForward *forward, GgoTensor *x)
{
  const Lfm2 *self = forward->settings;
  const GgoAttention attention = { .rotary = &self->rotary };
  GgoLayers *layers = forward->layers;
  GgoHeads heads = ggo_attention_project (forward, x, NULL, GGO_LINEAR_PLAIN);

  heads.query =
      ggo_layers_rms_norm (layers, heads.query, "self_attn.q_layernorm", "attn_q_norm", 0);
  heads.key = ggo_layers_rms_norm (layers, heads.key, "self_attn.k_layernorm", "attn_k_norm", 0);
  return ggo_attention_apply (&attention, forward, heads, "self_attn.out_proj", GGO_LINEAR_PLAIN);
}

GgoTensor *
ggo_lfm_feed_forward (GgoForward *forward, GgoTensor *x)
{
  const GgoDimensions *d = forward->dimensions;
  GgoLayers *layers = forward->layers;
  GgoProjection parts[] = {
    { "feed_forward.w1", "ffn_gate", .width = d->inner_width },
    { "feed_forward.w3", "ffn_up", .width = d->inner_width },
  };

  ggo_layers_project (layers, x, NULL, NULL, parts, G_N_ELEMENTS (parts), GGO_LINEAR_PLAIN);
  x = OP (multiply, OP (silu, parts[0].result), parts[1].result);
  return ggo_layers_linear_full (layers, x, "feed_forward.w2", "ffn_down", d->width,
                                 GGO_LINEAR_PLAIN);
}

static GgoTensor *
mix_experts (GgoForward *forward, GgoTensor *x)
{
  const Lfm2 *self = forward->settings;
  GgoLayers *layers = forward->layers;
  GgoRouting routing =
      ggo_experts_route_by_sigmoid (&self->experts, &self->router, layers, x, "feed_forward.gate",
                                    self->has_expert_bias ? "feed_forward.expert_bias" : NULL);

  return ggo_experts_apply (&self->experts, layers, x, routing, "feed_forward.experts",
                            GGO_ACTIVATION_SILU);
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  const Lfm2 *self = forward->settings;
  GgoLayers *layers = forward->layers;
  GgoTensor *y = ggo_layers_rms_norm (layers, x, "operator_norm", "attn_norm", 0);

  y = self->convolutions.convolves[layers->layer]
          ? ggo_lfm_convolve (&self->convolutions, forward, y)
          : attend (forward, y);
  x = OP (add, ggo_forward_trim (forward, x), y);

  y = ggo_layers_rms_norm (layers, x, "ffn_norm", "ffn_norm", 0);
  y = layers->layer < self->n_dense_layers ? ggo_lfm_feed_forward (forward, y)
                                           : mix_experts (forward, y);
  return OP (add, x, y);
}

static GgoTensor *
predict (GgoForward *forward, GgoTensor *x)
{
  x = ggo_layers_rms_norm (forward->layers, x, "embedding_norm", "token_embd_norm", 0);
  return ggo_forward_predict (forward, x, FALSE);
}

#define PARTS GGO_LFM_PARTS (Lfm2), .layer = layer, .predict = predict

const GgoArchitecture ggo_architecture_lfm2 = {
  PARTS,
  .model_types = "lfm2 lfm2_vl",
  .gguf_name = "lfm2",
  .configure = configure,
};

const GgoArchitecture ggo_architecture_lfm2_moe = {
  PARTS,
  .model_types = "lfm2_moe",
  .gguf_name = "lfm2moe",
  .has_experts = TRUE,
  .configure = configure_experts,
};
