/* Llama, and what differs from it only in settings, such as SmolLM2. */
#include "ggml-gobject/models/architectures/ggo-llama-private.h"

/* A pattern for the layers' tensors that leaves out those of a vision tower. */
#define IN_LAYERS(name) "*model.layers.*." name " layers.*." name

void
ggo_llama_configure (GgoLlama *self,
                     GgoDimensions *d,
                     GgoCheckpoint *checkpoint,
                     gboolean is_llama_in_gguf)
{
  const GgoRotarySource source = { .base = 10000, .has_divisors = is_llama_in_gguf };

  d->epsilon = 1e-6;
  ggo_llama_configure_full (self, d, checkpoint, &source);
}

void
ggo_llama_configure_full (GgoLlama *self,
                          GgoDimensions *d,
                          GgoCheckpoint *checkpoint,
                          const GgoRotarySource *source)
{
  ggo_dimensions_read (d, checkpoint, &ggo_usual_dimension_keys);
  ggo_rotary_read (&self->rotary, checkpoint, source, d);
  self->activation = ggo_activation_read (checkpoint, "hidden_act", "silu");
}

void
ggo_llama_interleave (GgoLlama *self, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  d->is_interleaved = TRUE;
  if (checkpoint->is_gguf)
    self->rotary.pairing = GGO_ROPE_PAIRING_ADJACENT;
}

void
ggo_llama_read_layout (GgoLlama *self, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  ggo_llama_interleave (self, d, checkpoint);
  if (ggo_checkpoint_get_switch (checkpoint, "attention_bias", IN_LAYERS ("self_attn.*.bias")))
    self->projections = self->output = GGO_LINEAR_BIAS;
  if (ggo_checkpoint_get_switch (checkpoint, "mlp_bias", IN_LAYERS ("mlp.*.bias")))
    self->mlp = GGO_LINEAR_BIAS;
}

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  d->max_context = 2048;
  ggo_llama_configure (settings, d, checkpoint, TRUE);
  ggo_llama_read_layout (settings, d, checkpoint);
}

GgoHeads
ggo_llama_project (GgoForward *forward, GgoTensor *x)
{
  const GgoLlama *self = forward->settings;

  x = ggo_layers_rms_norm (forward->layers, x, "input_layernorm", "attn_norm", 0);
  return ggo_attention_project (forward, x, NULL, self->projections);
}

GgoTensor *
ggo_llama_attend (GgoForward *forward, GgoTensor *x, GgoHeads heads)
{
  const GgoLlama *self = forward->settings;
  const GgoAttention attention = { .rotary = &self->rotary,
                                   .window = ggo_windows_get_size (&self->windows, forward) };
  GgoLayers *layers = forward->layers;
  GgoTensor *y = ggo_attention_apply (&attention, forward, heads, "self_attn.o_proj", self->output);

  return OP (add, ggo_forward_trim (forward, x), y);
}

GgoTensor *
ggo_llama_feed_forward (GgoForward *forward, GgoTensor *x)
{
  const GgoLlama *self = forward->settings;

  x = ggo_layers_rms_norm (forward->layers, x, "post_attention_layernorm", "ffn_norm", 0);
  return ggo_forward_gated_mlp (forward, x, self->activation, self->mlp);
}

GgoTensor *
ggo_llama_finish_layer (GgoForward *forward, GgoTensor *x, GgoHeads heads)
{
  GgoLayers *layers = forward->layers;

  x = ggo_llama_attend (forward, x, heads);
  return OP (add, x, ggo_llama_feed_forward (forward, x));
}

GgoTensor *
ggo_llama_layer (GgoForward *forward, GgoTensor *x)
{
  return ggo_llama_finish_layer (forward, x, ggo_llama_project (forward, x));
}

GgoTensor *
ggo_llama_predict (GgoForward *forward, GgoTensor *x)
{
  x = ggo_layers_rms_norm (forward->layers, x, "norm", "output_norm", 0);
  return ggo_forward_predict (forward, x, FALSE);
}

void
ggo_llama_export (GgoForward *forward)
{
  const GgoWindows *windows = &((const GgoLlama *) forward->settings)->windows;
  const GgoDimensions *d = forward->dimensions;

  if (windows->size > 0 && memchr (windows->slides, TRUE, (gsize) d->n_layers) != NULL)
    ggo_checkpoint_keep_setting (
        forward->layers->checkpoint, "context_length",
        g_variant_new_uint32 ((guint32) MIN (d->max_context, windows->size)));
}

/* SmolVLM is this family in GGUF, where it still takes the adapters that were made for its folder. */
const GgoArchitecture ggo_architecture_llama = {
  GGO_LLAMA_PARTS_FULL (GgoLlama,
                        "model. model.text_model.",
                        "v_head.* model.vision_model.* model.connector.*"),
  .model_types = "llama",
  .gguf_name = "llama",
  .configure = configure,
  .layer = ggo_llama_layer,
  .export = ggo_llama_export,
};
