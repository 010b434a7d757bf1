/* nomic-bert: BERT with RoPE in place of learned positions, a gated feed-forward block, and no
 * biases. Its config.json has the keys of transformers, those of Nomic's own code, or both. */
#include "ggml-gobject/models/architectures/encoders/ggo-bert-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#define TRAINED_CONTEXT 2048

typedef struct
{
  GgoActivation activation;
  GgoRotary rotary;
} Nomic;

static void
refuse_variants (GgoCheckpoint *checkpoint)
{
  static const char *const switches[] = {
    "causal",
    "moe_every_n_layers",
    "parallel_block",
    "prenorm",
    "use_rms_norm",
    "rotary_emb_interleaved",
    "rotary_emb_scale_base",
    "qkv_proj_bias",
    "mlp_fc1_bias",
    "mlp_fc2_bias",
    "scale_attn_by_inverse_layer_idx",
  };
  g_autofree char *block =
      ggo_checkpoint_dup_string (checkpoint, "activation_function", NULL, "swiglu");

  for (gsize i = 0; i < G_N_ELEMENTS (switches); i++)
    ggo_checkpoint_require (checkpoint, switches[i], NULL, FALSE);
  ggo_checkpoint_require (checkpoint, "rotary_emb_fraction", NULL, 1);
  ggo_checkpoint_require (checkpoint, "scale_attn_weights", NULL, TRUE);
  if (!g_str_equal (block, "swiglu"))
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, "activation_function", NULL,
                           _ ("is “%s”, which is not supported"), block);
}

/* The context is the one that it was trained on. Its scaling of RoPE only starts past that. */
static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  static const GgoDimensionKeys keys = {
    .n_layers = "num_hidden_layers|n_layer",
    .width = "hidden_size|n_embd",
    .inner_width = "intermediate_size|n_inner",
    .n_heads = "num_attention_heads|n_head",
    .head_size = "head_dim",
    .max_context = "max_position_embeddings|max_trained_positions",
    .epsilon = "layer_norm_eps|layer_norm_epsilon",
  };
  const GgoRotarySource source = {
    .base = ggo_checkpoint_get_double (checkpoint, "rotary_emb_base", GGO_KEPT, 1000),
  };
  Nomic *self = settings;

  *d = ggo_bert_dimensions;
  d->max_context = TRAINED_CONTEXT;
  ggo_dimensions_read (d, checkpoint, &keys);
  ggo_rotary_read (&self->rotary, checkpoint, &source, d);
  self->activation = ggo_activation_read (checkpoint, "hidden_act", "silu");

  refuse_variants (checkpoint);
  ggo_checkpoint_require (checkpoint, NULL, "attention.head_count_kv", (double) d->n_heads);
}

static GgoTensor *
embed (GgoForward *forward)
{
  GgoTensor *x = ggo_forward_embed (forward, "embeddings.word_embeddings");

  return ggo_layers_layer_norm (forward->layers, ggo_bert_add_types (forward, x), "emb_ln",
                                "token_embd_norm");
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  const Nomic *self = forward->settings;
  const GgoDimensions *d = forward->dimensions;
  const GgoAttention attention = { .rotary = &self->rotary };
  GgoLayers *layers = forward->layers;
  GgoHeads heads = ggo_attention_project (forward, x, "attn.Wqkv", GGO_LINEAR_PLAIN);
  GgoTensor *y =
      ggo_attention_apply (&attention, forward, heads, "attn.out_proj", GGO_LINEAR_PLAIN);
  GgoTensor *gate;

  x = ggo_layers_layer_norm (layers, OP (add, y, x), "norm1", "attn_output_norm");
  y = ggo_layers_linear_full (layers, x, "mlp.fc11", "ffn_up", d->inner_width, GGO_LINEAR_PLAIN);
  gate =
      ggo_layers_linear_full (layers, x, "mlp.fc12", "ffn_gate", d->inner_width, GGO_LINEAR_PLAIN);
  y = OP (multiply, ggo_layers_activate (layers, gate, self->activation), y);
  y = ggo_layers_linear_full (layers, y, "mlp.fc2", "ffn_down", d->width, GGO_LINEAR_PLAIN);
  return ggo_layers_layer_norm (layers, OP (add, y, x), "norm2", "layer_output_norm");
}

const GgoArchitecture ggo_architecture_nomic_bert = {
  .kind = GGO_ARCHITECTURE_ENCODER,
  .model_types = "nomic_bert",
  .gguf_name = "nomic-bert",
  .prefixes = "nomic_bert. bert.",
  .layer_prefix = "encoder.layers",
  .harmless = "*pooler.* cls.*",
  .heads = GGO_BERT_HEADS,
  .settings_size = sizeof (Nomic),
  .configure = configure,
  .embed = embed,
  .layer = layer,
  .export = ggo_bert_export,
  .encoder = &ggo_bert_heads,
};
