/* Granite: Llama with factors on the embeddings, the scores, each block's output and the logits.
 * The hybrids of Granite 4 have Mamba2 in most layers, and some have experts. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/models/architectures/ggo-llama-private.h"
#include "ggml-gobject/models/layers/ggo-experts-private.h"
#include "ggml-gobject/models/layers/ggo-mamba-private.h"

#define TYPES_KEY "layers_block_type|layer_types"
#define EXPERTS_KEY "num_local_experts"
#define USUAL_EXPERTS 8

/* llama.cpp's switch for RoPE in this family. */
#define GGUF_ROTATES "rope.scaling.finetuned"

typedef struct
{
  GgoLlama llama;
  gboolean rotates;
  double embedding_scale;
  double attention_scale;
  double residual_scale;
  double logit_divisor;

  guint8 is_recurrent[GGO_MAX_LAYERS];
  GgoMamba mamba;
  GgoExperts experts;  /* none in a dense model */
  gint64 shared_width; /* of the block that serves every token */
} Granite;

/* There is no such factor if a folder says null, or GGUF 0. */
static double
read_scale (GgoCheckpoint *checkpoint, const char *key, const char *gguf, double none)
{
  gboolean may_lack = checkpoint->is_gguf || ggo_checkpoint_is_null (checkpoint, key);
  double scale = ggo_checkpoint_get_double (checkpoint, key, gguf, may_lack ? 0 : 1);

  if (scale == 0 && !may_lack)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, key, gguf, _ ("is 0"));
  return scale != 0 ? scale : none;
}

static void
read_scales (Granite *self, GgoCheckpoint *checkpoint)
{
  self->embedding_scale = read_scale (checkpoint, "embedding_multiplier", "embedding_scale", 1);
  self->attention_scale = read_scale (checkpoint, "attention_multiplier", "attention.scale", 0);
  self->residual_scale = read_scale (checkpoint, "residual_multiplier", "residual_scale", 1);
  self->logit_divisor = read_scale (checkpoint, "logits_scaling", "logit_scale", 1);
}

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  Granite *self = settings;

  d->max_context = 2048;
  ggo_llama_configure (&self->llama, d, checkpoint, TRUE);
  ggo_llama_read_layout (&self->llama, d, checkpoint);
  self->shared_width = d->inner_width;
  read_scales (self, checkpoint);
  self->rotates = ggo_checkpoint_get_boolean (checkpoint, NULL, GGUF_ROTATES, TRUE);
}

static void
read_mamba (GgoMamba *self, GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  static const GgoMambaKeys keys = {
    .n_heads = "mamba_n_heads",
    .n_groups = "mamba_n_groups",
    .state_size = "mamba_d_state",
    .n_taps = "mamba_d_conv",
    .activation = "hidden_act",
    .projection_bias = "mamba_proj_bias",
    .conv_bias = "mamba_conv_bias",
  };
  const char *factor_key = "mamba_expand";

  *self = (GgoMamba){ .n_heads = 128, .n_groups = 1, .state_size = 256 };
  ggo_mamba_read (self, checkpoint, &keys);
  ggo_mamba_read_width (self, checkpoint, factor_key,
                        d->width * ggo_checkpoint_get_int (checkpoint, factor_key, NULL, 2));
}

static void
read_mixers (Granite *self, GgoCheckpoint *checkpoint, GgoDimensions *d)
{
  static const char *const names[] = { GGO_FULL_ATTENTION, GGO_LINEAR_ATTENTION, NULL };
  g_autofree char *positions =
      ggo_checkpoint_dup_string (checkpoint, "position_embedding_type", NULL, "");

  self->rotates = ggo_checkpoint_get_boolean (
      checkpoint, NULL, GGUF_ROTATES, checkpoint->is_gguf || g_str_equal (positions, "rope"));
  if (!ggo_layer_types_read (self->is_recurrent, checkpoint, d, TYPES_KEY, names))
    memset (self->is_recurrent, !checkpoint->is_gguf, sizeof self->is_recurrent);
  ggo_key_heads_exchange (self->is_recurrent, checkpoint, d);

  /* llama.cpp has another family for experts without Mamba2. */
  if (memchr (self->is_recurrent, TRUE, (gsize) d->n_layers) != NULL)
    read_mamba (&self->mamba, checkpoint, d);
  else if (self->experts.count > 0)
    ggo_checkpoint_lose_setting (checkpoint, TYPES_KEY);
}

/* GGUF takes the shared block of a model without experts for the usual one. */
static void
read_experts (Granite *self, GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  const char *shared_key = "shared_intermediate_size", *gguf_width = "feed_forward_length";
  gboolean is_gguf = checkpoint->is_gguf;

  if (ggo_checkpoint_get_count (checkpoint, EXPERTS_KEY, "expert_count",
                                is_gguf ? 0 : USUAL_EXPERTS) == 0)
    {
      self->shared_width = ggo_checkpoint_get_int (checkpoint, shared_key, gguf_width, 1024);
      return;
    }

  self->experts = (GgoExperts){ .count = USUAL_EXPERTS,
                                .n_used = 2,
                                .inner_width = ggo_checkpoint_get_int (checkpoint, NULL, gguf_width,
                                                                       d->inner_width) };
  ggo_experts_read (&self->experts, checkpoint, EXPERTS_KEY, NULL);
  self->shared_width = ggo_checkpoint_get_int (
      checkpoint, shared_key, "expert_shared_feed_forward_length", is_gguf ? GGO_REQUIRED : 1024);
}

static void
configure_hybrid (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  const GgoRotarySource source = { .base = 10000, .has_divisors = TRUE };
  GgoDimensionKeys keys = ggo_usual_dimension_keys;
  Granite *self = settings;

  *d = (GgoDimensions){ .inner_width = 11008, .max_context = 2048, .epsilon = 1e-6 };
  keys.vary_by_layer = TRUE;
  ggo_dimensions_read (d, checkpoint, &keys);
  ggo_rotary_read (&self->llama.rotary, checkpoint, &source, d);
  self->llama.activation = ggo_activation_read (checkpoint, "hidden_act", "silu");
  ggo_llama_read_layout (&self->llama, d, checkpoint);
  read_scales (self, checkpoint);
  read_experts (self, checkpoint, d);
  read_mixers (self, checkpoint, d);
}

/* Some sizes of Granite 4 have the hybrids' folders, but are the plain Granite in GGUF. */
static gboolean
is_unmixed (GgoCheckpoint *checkpoint)
{
  const GgoJson *types = ggo_checkpoint_get_json (checkpoint, TYPES_KEY);

  for (gsize i = 0; i < ggo_json_length (types); i++)
    {
      const char *name = ggo_json_to_string (ggo_json_at (types, i), "");

      if (!g_str_equal (name, "attention") && !g_str_equal (name, "full_attention"))
        return FALSE;
    }
  return types != NULL;
}

static GgoTensor *
embed (GgoForward *forward)
{
  const Granite *self = forward->settings;

  return ggo_forward_embed_scaled (forward, "embed_tokens", self->embedding_scale);
}

/* @x plus what the layer's attention or Mamba2 makes of it. */
static GgoTensor *
mix_tokens (GgoForward *forward, GgoTensor *x)
{
  const Granite *self = forward->settings;
  const GgoAttention attention = { .rotary = self->rotates ? &self->llama.rotary : NULL,
                                   .scale = self->attention_scale };
  GgoLayers *layers = forward->layers;
  GgoTensor *y;

  if (self->is_recurrent[layers->layer])
    y = ggo_mamba_apply (&self->mamba, forward,
                         ggo_layers_rms_norm (layers, x, "input_layernorm", "attn_norm", 0),
                         "mamba");
  else
    y = ggo_attention_apply (&attention, forward, ggo_llama_project (forward, x),
                             "self_attn.o_proj", self->llama.output);
  return OP (add, ggo_forward_trim (forward, x), OP (multiply_scalar, y, self->residual_scale));
}

static GgoTensor *
apply_shared (GgoForward *forward, GgoTensor *x)
{
  const Granite *self = forward->settings;
  GgoLayers *layers = forward->layers;
  gboolean has_experts = self->experts.count > 0;
  GgoProjection parts[] = {
    { "mlp.gate_proj", has_experts ? "ffn_gate_shexp" : "ffn_gate", .width = self->shared_width },
    { "mlp.up_proj", has_experts ? "ffn_up_shexp" : "ffn_up", .width = self->shared_width },
  };

  ggo_layers_project (layers, x, "shared_mlp.input_linear", NULL, parts, G_N_ELEMENTS (parts),
                      self->llama.mlp);
  x = OP (multiply, ggo_layers_activate (layers, parts[0].result, self->llama.activation),
          parts[1].result);
  return ggo_layers_linear_either (layers, x, "mlp.down_proj", "shared_mlp.output_linear",
                                   has_experts ? "ffn_down_shexp" : "ffn_down",
                                   forward->dimensions->width, self->llama.mlp);
}

/* The published folders have other names for these modules than transformers. */
static GgoTensor *
mix_experts (GgoForward *forward, GgoTensor *x)
{
  const Granite *self = forward->settings;
  GgoLayers *layers = forward->layers;
  GgoTensor *logits = ggo_layers_linear_either (layers, x, "block_sparse_moe.router",
                                                "block_sparse_moe.router.layer", "ffn_gate_inp",
                                                self->experts.count, GGO_LINEAR_PLAIN);
  GgoRouting routing = ggo_experts_route (&self->experts, layers, logits, logits, FALSE);

  routing.weights = OP (softmax, routing.weights, -1);
  return ggo_experts_apply (&self->experts, layers, x, routing, "block_sparse_moe.experts",
                            self->llama.activation);
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  const Granite *self = forward->settings;
  GgoLayers *layers = forward->layers;
  GgoTensor *normed, *y;

  x = mix_tokens (forward, x);
  normed = ggo_layers_rms_norm (layers, x, "post_attention_layernorm", "ffn_norm", 0);
  y = apply_shared (forward, normed);
  if (self->experts.count > 0)
    y = OP (add, y, mix_experts (forward, normed));
  return OP (add, x, OP (multiply_scalar, y, self->residual_scale));
}

static GgoTensor *
predict (GgoForward *forward, GgoTensor *x)
{
  const Granite *self = forward->settings;
  GgoLayers *layers = forward->layers;

  return OP (divide_scalar, ggo_llama_predict (forward, x), self->logit_divisor);
}

#define PARTS                                                                                      \
  .kind = GGO_ARCHITECTURE_DECODER, .prefixes = "model.", .layer_prefix = "layers",                \
  .embeddings = "embed_tokens", .settings_size = sizeof (Granite), .embed = embed,                 \
  .predict = predict

#define HYBRID_PARTS                                                                               \
  PARTS, .model_types = "granitemoehybrid", .has_experts = TRUE, .configure = configure_hybrid,    \
         .layer = layer

const GgoArchitecture ggo_architecture_granite = {
  PARTS, .model_types = "granite", .gguf_name = "granite", .configure = configure, .layer = layer,
};

const GgoArchitecture ggo_architecture_granite_hybrid = {
  HYBRID_PARTS,
  .gguf_name = "granitehybrid",
};

const GgoArchitecture ggo_architecture_granite_unmixed = {
  HYBRID_PARTS,
  .gguf_name = "granite",
  .fits = is_unmixed,
};
