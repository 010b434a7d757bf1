/* Llama, and what differs from it only in settings: SmolLM2 and Mistral. */
#include "ggml-gobject/models/architectures/ggo-architecture-private.h"

void
ggo_llama_configure (GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  d->epsilon = 1e-6;
  d->pairing = GGO_ROPE_PAIRING_HALVES;
  ggo_dimensions_read (d, checkpoint);
  ggo_rotary_read (&d->rotary, checkpoint, "rope_parameters", d->head_size, 10000, 1);
  d->activation = ggo_activation_read (checkpoint, "hidden_act", "silu");
}

static void
configure (GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  gboolean is_mistral = g_str_equal (checkpoint->architecture, "mistral");

  d->max_context = is_mistral ? 131072 : 2048;
  d->n_kv_heads = is_mistral ? 8 : 0;
  ggo_llama_configure (d, checkpoint);

  /* llama.cpp's converter reorders the rows of the query and key matrices. */
  if (checkpoint->is_gguf)
    d->pairing = GGO_ROPE_PAIRING_ADJACENT;

  if (is_mistral)
    {
      d->window = ggo_dimensions_read_window (checkpoint);
      memset (d->slides, d->window > 0, sizeof d->slides);
    }
}

GgoTensor *
ggo_llama_embed (GgoPass *pass)
{
  return ggo_pass_embed (pass, "embed_tokens");
}

GgoTensor *
ggo_llama_finish_layer (GgoPass *pass, GgoTensor *x, GgoHeads heads)
{
  GgoLayers *layers = &pass->layers;
  GgoTensor *y = ggo_pass_attend (pass, heads, "self_attn.o_proj");

  x = OP (add, ggo_pass_trim (pass, x), y);
  y = ggo_layers_rms_norm (layers, x, "post_attention_layernorm", "ffn_norm", 0);
  return OP (add, x, ggo_pass_gated_feed_forward (pass, y));
}

GgoTensor *
ggo_llama_layer (GgoPass *pass, GgoTensor *x)
{
  GgoTensor *y = ggo_layers_rms_norm (&pass->layers, x, "input_layernorm", "attn_norm", 0);

  return ggo_llama_finish_layer (pass, x, ggo_pass_project (pass, y, NULL));
}

GgoTensor *
ggo_llama_normalize (GgoPass *pass, GgoTensor *x)
{
  return ggo_layers_rms_norm (&pass->layers, x, "norm", "output_norm", 0);
}

const GgoArchitecture ggo_architecture_llama = {
  .names = "llama mistral",
  .layer_prefix = "layers",
  .configure = configure,
  .embed = ggo_llama_embed,
  .layer = ggo_llama_layer,
  .normalize = ggo_llama_normalize,
};
