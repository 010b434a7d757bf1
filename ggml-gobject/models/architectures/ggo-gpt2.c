/* GPT-2: learned positions, and layer norm before each block. */
#include "ggml-gobject/models/architectures/ggo-architecture-private.h"

static void
configure (GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  *d = (GgoDimensions){
    .n_layers = 12, .width = 768, .n_heads = 12, .max_context = 1024, .epsilon = 1e-5, .tied = TRUE
  };
  ggo_dimensions_read (d, checkpoint);

  d->activation = ggo_activation_read (checkpoint, "activation_function", "gelu_new");
  d->scales_by_layer =
      ggo_checkpoint_get_boolean (checkpoint, "scale_attn_by_inverse_layer_idx", NULL, FALSE);
  if (!ggo_checkpoint_get_boolean (checkpoint, "scale_attn_weights", NULL, TRUE))
    d->attention_scale = 1;
}

static GgoTensor *
embed (GgoPass *pass)
{
  const GgoDimensions *d = pass->dimensions;
  GgoLayers *layers = &pass->layers;
  GgoTensor *x = ggo_pass_embed (pass, "wte");
  GgoTensor *places = ggo_layers_table (layers, "wpe", "position_embd", d->max_context, d->width);

  layers->transposed = TRUE;
  return OP (add, x, ggo_layers_look_up (layers, places, pass->positions));
}

static GgoTensor *
layer (GgoPass *pass, GgoTensor *x)
{
  GgoLayers *layers = &pass->layers;
  GgoTensor *y = ggo_layers_layer_norm (layers, x, "ln_1", "attn_norm");

  y = ggo_pass_attend (pass, ggo_pass_project (pass, y, "attn.c_attn"), "attn.c_proj");
  x = OP (add, ggo_pass_trim (pass, x), y);

  y = ggo_layers_layer_norm (layers, x, "ln_2", "ffn_norm");
  return OP (add, x, ggo_pass_feed_forward (pass, y, "mlp.c_fc", "mlp.c_proj"));
}

static GgoTensor *
normalize (GgoPass *pass, GgoTensor *x)
{
  return ggo_layers_layer_norm (&pass->layers, x, "ln_f", "output_norm");
}

const GgoArchitecture ggo_architecture_gpt2 = {
  .names = "gpt2",
  .layer_prefix = "h",
  .configure = configure,
  .embed = embed,
  .layer = layer,
  .normalize = normalize,
};
