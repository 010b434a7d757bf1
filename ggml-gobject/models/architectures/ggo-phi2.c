/* Phi-2: attention and the feed-forward block side by side, and RoPE on a part of each head. */
#include "ggml-gobject/models/architectures/ggo-architecture-private.h"

typedef struct
{
  GgoActivation activation;
  GgoRotary rotary;
} Phi2;

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  const GgoRotarySource source = { .base = 10000, .share = 0.5 };
  GgoDimensionKeys keys = ggo_usual_dimension_keys;
  Phi2 *self = settings;

  keys.epsilon = "layer_norm_eps";
  keys.has_rms_norm = FALSE;
  *d = (GgoDimensions){ .max_context = 2048, .epsilon = 1e-5 };
  ggo_dimensions_read (d, checkpoint, &keys);
  ggo_rotary_read (&self->rotary, checkpoint, &source, d);

  self->activation = ggo_activation_read (checkpoint, "hidden_act", "gelu_new");
  ggo_checkpoint_require (checkpoint, "qk_layernorm", NULL, FALSE);
  if (d->n_heads * d->head_size != d->width)
    ggo_checkpoint_lose_setting (checkpoint, "head_dim");
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  const Phi2 *self = forward->settings;
  const GgoAttention attention = { .rotary = &self->rotary };
  GgoLayers *layers = forward->layers;
  GgoTensor *y = ggo_layers_layer_norm (layers, x, "input_layernorm", "attn_norm");
  GgoHeads heads = ggo_attention_project (forward, y, NULL, GGO_LINEAR_BIAS);
  GgoTensor *attended =
      ggo_attention_apply (&attention, forward, heads, "self_attn.dense", GGO_LINEAR_BIAS);

  y = ggo_forward_mlp (forward, ggo_forward_trim (forward, y), "mlp.fc1", "mlp.fc2",
                       self->activation, GGO_LINEAR_BIAS);
  return OP (add, OP (add, attended, y), ggo_forward_trim (forward, x));
}

static GgoTensor *
predict (GgoForward *forward, GgoTensor *x)
{
  x = ggo_layers_layer_norm (forward->layers, x, "final_layernorm", "output_norm");
  return ggo_forward_predict (forward, x, TRUE);
}

/* llama.cpp never ties this family. */
static void export(GgoForward *forward)
{
  GgoLayers *layers = forward->layers;

  if (layers->is_tied)
    ggo_layers_export (layers, "output.weight",
                       g_hash_table_lookup (layers->exported, "token_embd.weight"));
}

const GgoArchitecture ggo_architecture_phi2 = {
  .kind = GGO_ARCHITECTURE_DECODER,
  .model_types = "phi",
  .gguf_name = "phi2",
  .prefixes = "model.",
  .layer_prefix = "layers",
  .embeddings = "embed_tokens",
  .settings_size = sizeof (Phi2),
  .configure = configure,
  .layer = layer,
  .predict = predict,
  .export = export,
};
