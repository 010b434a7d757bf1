/* Qwen3: Qwen2 with a norm on each query and key head, and usually no biases. Qwen3-VL's
 * text model differs only in how it takes pictures. */
#include "ggml-gobject/models/architectures/ggo-llama-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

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

void
ggo_qwen3_vl_configure (GgoLlama *self, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  const GgoRotarySource source = { .base = 500000 };
  const char *key = "/vision_config.deepstack_visual_indexes", *gguf = "n_deepstack_layers";
  const GgoJson *list = ggo_checkpoint_get_json (checkpoint, key);
  gint64 n_deep = checkpoint->is_gguf ? 0 : list != NULL ? (gint64) ggo_json_length (list) : 3;

  d->max_context = 128000;
  d->epsilon = 1e-6;
  ggo_llama_configure_full (self, d, checkpoint, &source);
  ggo_rotary_read_sections (&self->rotary, checkpoint, 24, 20, 20);
  ggo_qwen3_read_biases (self, checkpoint);

  n_deep = ggo_checkpoint_get_count (checkpoint, NULL, gguf, n_deep);
  if (n_deep > GGO_MAX_LAYERS)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_LIMIT, key, gguf,
                           _ ("is past the limit of %d layers"), GGO_MAX_LAYERS);
  else
    d->n_deep_layers = (int) n_deep;
}

static void
configure_vl (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  d->n_kv_heads = 32;
  d->head_size = 128;
  ggo_qwen3_vl_configure (settings, d, checkpoint);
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

const GgoArchitecture ggo_architecture_qwen3_vl = {
  GGO_QWEN3_VL_PARTS (GgoLlama),
  .model_types = "qwen3_vl",
  .gguf_name = "qwen3vl",
  .configure = configure_vl,
  .layer = layer,
};
