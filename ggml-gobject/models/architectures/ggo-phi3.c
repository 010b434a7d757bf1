/* Phi-3 and Phi-4: Llama with fused matrices, and LongRoPE in the sizes for long texts. */
#include "ggml-gobject/models/architectures/ggo-llama-private.h"

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  const GgoRotarySource source = { .base = 10000, .share = 1, .has_long_rope = TRUE };
  GgoLlama *self = settings;

  *d = (GgoDimensions){ .max_context = 4096, .epsilon = 1e-5 };
  ggo_llama_configure_full (self, d, checkpoint, &source);
  if (self->rotary.scaling == GGO_SCALING_LONG)
    d->short_context = (gint64) self->rotary.first_context;

  /* llama.cpp ignores the window that its converter writes, and works the heads' size out. */
  self->windows.size =
      ggo_checkpoint_get_int (checkpoint, "sliding_window", "attention.sliding_window", 0);
  memset (self->windows.slides, TRUE, sizeof self->windows.slides);
  if (d->n_heads * d->head_size != d->width)
    ggo_checkpoint_lose_setting (checkpoint, "head_dim");
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  const GgoLlama *self = forward->settings;
  const GgoDimensions *d = forward->dimensions;
  GgoLayers *layers = forward->layers;
  GgoTensor *y = ggo_layers_rms_norm (layers, x, "input_layernorm", "attn_norm", 0);
  GgoTensor *gate;

  x = ggo_llama_attend (forward, x,
                        ggo_attention_project (forward, y, "self_attn.qkv_proj", GGO_LINEAR_PLAIN));

  y = ggo_layers_rms_norm (layers, x, "post_attention_layernorm", "ffn_norm", 0);
  y = ggo_layers_linear_full (layers, y, "mlp.gate_up_proj", "ffn_up", 2 * d->inner_width,
                              GGO_LINEAR_PLAIN);
  gate = ggo_layers_activate (layers, OP (slice, y, -1, 0, d->inner_width, 1), self->activation);
  y = OP (multiply, gate, OP (slice, y, -1, d->inner_width, G_MAXINT64, 1));
  return OP (
      add, x,
      ggo_layers_linear_full (layers, y, "mlp.down_proj", "ffn_down", d->width, GGO_LINEAR_PLAIN));
}

const GgoArchitecture ggo_architecture_phi3 = {
  GGO_LLAMA_PARTS (GgoLlama), .model_types = "phi3", .gguf_name = "phi3",
  .configure = configure,     .layer = layer,        .export = ggo_llama_export,
};
