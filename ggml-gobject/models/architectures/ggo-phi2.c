/* Phi-2: attention and the feed-forward block side by side, and RoPE on a part of each head. */
#include "ggml-gobject/models/architectures/ggo-architecture-private.h"

static void
configure (GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  *d = (GgoDimensions){ .max_context = 2048, .epsilon = 1e-5, .pairing = GGO_ROPE_PAIRING_HALVES };
  ggo_dimensions_read (d, checkpoint);
  ggo_rotary_read (&d->rotary, checkpoint, "rope_parameters", d->head_size, 10000, 0.5);

  d->activation = ggo_activation_read (checkpoint, "hidden_act", "gelu_new");
  if (ggo_checkpoint_get_boolean (checkpoint, "qk_layernorm", NULL, FALSE))
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_UNSUPPORTED, "“qk_layernorm” is not supported");
}

static GgoTensor *
layer (GgoPass *pass, GgoTensor *x)
{
  GgoLayers *layers = &pass->layers;
  GgoTensor *y = ggo_layers_layer_norm (layers, x, "input_layernorm", "attn_norm");
  GgoHeads heads = ggo_pass_project (pass, y, "self_attn.qkv_proj");
  GgoTensor *attended = ggo_pass_attend (pass, heads, "self_attn.dense");

  y = ggo_pass_feed_forward (pass, ggo_pass_trim (pass, y), "mlp.fc1", "mlp.fc2");
  return OP (add, OP (add, attended, y), ggo_pass_trim (pass, x));
}

static GgoTensor *
normalize (GgoPass *pass, GgoTensor *x)
{
  return ggo_layers_layer_norm (&pass->layers, x, "final_layernorm", "output_norm");
}

const GgoArchitecture ggo_architecture_phi2 = {
  .names = "phi phi2",
  .layer_prefix = "layers",
  .configure = configure,
  .embed = ggo_llama_embed,
  .layer = layer,
  .normalize = normalize,
};
