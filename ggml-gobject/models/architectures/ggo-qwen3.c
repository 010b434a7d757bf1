/* Qwen3: Qwen2 with a norm on each query and key head. */
#include "ggml-gobject/models/architectures/ggo-architecture-private.h"

static void
configure (GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  d->head_size = 128;
  ggo_qwen2_configure (d, checkpoint);
}

static GgoTensor *
layer (GgoPass *pass, GgoTensor *x)
{
  GgoLayers *layers = &pass->layers;
  GgoTensor *y = ggo_layers_rms_norm (layers, x, "input_layernorm", "attn_norm", 0);
  GgoHeads heads = ggo_pass_project (pass, y, NULL);

  heads.query = ggo_layers_rms_norm (layers, heads.query, "self_attn.q_norm", "attn_q_norm", 0);
  heads.key = ggo_layers_rms_norm (layers, heads.key, "self_attn.k_norm", "attn_k_norm", 0);
  return ggo_llama_finish_layer (pass, x, heads);
}

const GgoArchitecture ggo_architecture_qwen3 = {
  .names = "qwen3",
  .layer_prefix = "layers",
  .configure = configure,
  .embed = ggo_llama_embed,
  .layer = layer,
  .normalize = ggo_llama_normalize,
};
