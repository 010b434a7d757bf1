/* Qwen3: Qwen2 with a norm on each query and key head, and usually no biases. */
#include "ggml-gobject/models/architectures/ggo-llama-private.h"

void
ggo_qwen3_read_biases (GgoLlama *self, GgoCheckpoint *checkpoint)
{
  if (ggo_checkpoint_get_switch (checkpoint, "attention_bias", "*.self_attn.*.bias"))
    {
      self->projections = self->output = GGO_LINEAR_BIAS;
      ggo_checkpoint_lose_setting (checkpoint, "attention_bias");
    }
}

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  d->head_size = 128;
  ggo_qwen2_configure (settings, d, checkpoint);
  ggo_qwen3_read_biases (settings, checkpoint);
}

GgoHeads
ggo_qwen3_project (GgoForward *forward, GgoTensor *x)
{
  GgoLayers *layers = forward->layers;
  GgoHeads heads = ggo_llama_project (forward, x);

  heads.query = ggo_layers_rms_norm (layers, heads.query, "self_attn.q_norm", "attn_q_norm", 0);
  heads.key = ggo_layers_rms_norm (layers, heads.key, "self_attn.k_norm", "attn_k_norm", 0);
  return heads;
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  return ggo_llama_finish_layer (forward, x, ggo_qwen3_project (forward, x));
}

const GgoArchitecture ggo_architecture_qwen3 = {
  GGO_LLAMA_PARTS (GgoLlama), .model_types = "qwen3", .gguf_name = "qwen3",
  .configure = configure,     .layer = layer,         .export = ggo_llama_export,
};
