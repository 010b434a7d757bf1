/* GPT-2: learned positions, and layer norm before each block. */
#include "ggml-gobject/models/architectures/ggo-architecture-private.h"

#include <math.h>

/* What transformers calls Conv1D. */
#define LINEAR (GGO_LINEAR_BIAS | GGO_LINEAR_TRANSPOSED)

typedef struct
{
  GgoActivation activation;
  gboolean scales_by_size;
  gboolean scales_by_layer;
} Gpt2;

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  static const GgoDimensionKeys keys = {
    .n_layers = "num_hidden_layers|n_layer",
    .width = "hidden_size|n_embd",
    .inner_width = "n_inner",
    .n_heads = "num_attention_heads|n_head",
    .max_context = "max_position_embeddings|n_positions",
    .epsilon = "layer_norm_epsilon",
  };
  Gpt2 *self = settings;

  *d = (GgoDimensions){
    .n_layers = 12, .width = 768, .n_heads = 12, .max_context = 1024, .epsilon = 1e-5
  };
  ggo_dimensions_read (d, checkpoint, &keys);

  self->activation = ggo_activation_read (checkpoint, "activation_function", "gelu_new");
  self->scales_by_size = ggo_checkpoint_get_boolean (checkpoint, "scale_attn_weights", NULL, TRUE);
  self->scales_by_layer =
      ggo_checkpoint_get_boolean (checkpoint, "scale_attn_by_inverse_layer_idx", NULL, FALSE);
}

static GgoTensor *
embed (GgoForward *forward)
{
  const GgoDimensions *d = forward->dimensions;
  GgoLayers *layers = forward->layers;
  GgoTensor *x = ggo_forward_embed (forward, "wte");
  GgoTensor *places = ggo_layers_table (layers, "wpe", "position_embd", d->max_context, d->width);

  return OP (add, x, ggo_layers_look_up (layers, places, forward->positions));
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  const Gpt2 *self = forward->settings;
  GgoLayers *layers = forward->layers;
  GgoAttention attention = { .scale = 1 };
  GgoTensor *y = ggo_layers_layer_norm (layers, x, "ln_1", "attn_norm");
  GgoHeads heads = ggo_attention_project (forward, y, "attn.c_attn", LINEAR);

  if (self->scales_by_size)
    attention.scale /= sqrt ((double) forward->dimensions->head_size);
  if (self->scales_by_layer)
    attention.scale /= layers->layer + 1;
  y = ggo_attention_apply (&attention, forward, heads, "attn.c_proj", LINEAR);
  x = OP (add, ggo_forward_trim (forward, x), y);

  y = ggo_layers_layer_norm (layers, x, "ln_2", "ffn_norm");
  y = ggo_forward_mlp (forward, y, "mlp.c_fc", "mlp.c_proj", self->activation, LINEAR);
  return OP (add, x, y);
}

static GgoTensor *
predict (GgoForward *forward, GgoTensor *x)
{
  x = ggo_layers_layer_norm (forward->layers, x, "ln_f", "output_norm");
  return ggo_forward_predict (forward, x, FALSE);
}

const GgoArchitecture ggo_architecture_gpt2 = {
  .kind = GGO_ARCHITECTURE_DECODER,
  .model_types = "gpt2",
  .gguf_name = "gpt2",
  .prefixes = "transformer.",
  .layer_prefix = "h",
  /* The causal mask, and heads that are trained beside the one that predicts tokens. */
  .harmless = "*.attn.bias *.attn.masked_bias multiple_choice_head.* v_head.*",
  .embeddings = "wte",
  .is_tied = TRUE,
  .settings_size = sizeof (Gpt2),
  .configure = configure,
  .embed = embed,
  .layer = layer,
  .predict = predict,
};
