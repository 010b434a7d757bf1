/* SmolLM3: Llama, with some layers that do without RoPE. */
#include "ggml-gobject/models/architectures/ggo-llama-private.h"

/* llama.cpp knows no other, though its converter writes the list. */
#define USUAL_PERIOD 4

typedef struct
{
  GgoLlama llama;
  guint8 rotates[GGO_MAX_LAYERS];
} SmolLm3;

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  const GgoRotarySource source = { .base = checkpoint->is_gguf ? 10000 : 2e6 };
  const char *list_key = "no_rope_layers", *period_key = "no_rope_layer_interval";
  gint64 period = ggo_checkpoint_get_int (checkpoint, period_key, GGO_KEPT, USUAL_PERIOD);
  SmolLm3 *self = settings;
  GgoWindows *windows = &self->llama.windows;
  double flags[GGO_MAX_LAYERS];
  gboolean has_list;

  *d = (GgoDimensions){ .n_kv_heads = 4, .max_context = 32768, .epsilon = 1e-6 };
  ggo_llama_configure_full (&self->llama, d, checkpoint, &source);
  ggo_llama_read_layout (&self->llama, d, checkpoint);
  if (self->llama.mlp != GGO_LINEAR_PLAIN)
    ggo_checkpoint_lose_setting (checkpoint, "mlp_bias");
  if (self->llama.output != GGO_LINEAR_PLAIN)
    ggo_checkpoint_lose_setting (checkpoint, "attention_bias");

  /* Despite its name, the list has 1 for the layers that rotate. */
  has_list =
      ggo_checkpoint_get_list (checkpoint, list_key, "attention.rope_pattern", flags, d->n_layers);
  for (int i = 0; i < d->n_layers; i++)
    {
      self->rotates[i] = has_list ? flags[i] != 0 : (i + 1) % period != 0;
      if (self->rotates[i] != ((i + 1) % USUAL_PERIOD != 0))
        ggo_checkpoint_lose_setting (checkpoint, has_list ? list_key : period_key);
    }

  windows->size = ggo_checkpoint_get_int (checkpoint, "sliding_window", GGO_KEPT, 0);
  if (!ggo_windows_read_layer_types (windows, checkpoint, d) &&
      ggo_checkpoint_get_boolean (checkpoint, "use_sliding_window", GGO_KEPT, FALSE))
    for (int i = 0; i < d->n_layers; i++)
      windows->slides[i] = !self->rotates[i];
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  const SmolLm3 *self = forward->settings;
  const GgoLlama *llama = &self->llama;
  GgoLayers *layers = forward->layers;
  const GgoAttention attention = { .rotary = self->rotates[layers->layer] ? &llama->rotary : NULL,
                                   .window = ggo_windows_get_size (&llama->windows, forward) };
  GgoTensor *y = ggo_attention_apply (&attention, forward, ggo_llama_project (forward, x),
                                      "self_attn.o_proj", llama->output);

  x = OP (add, ggo_forward_trim (forward, x), y);
  return OP (add, x, ggo_llama_feed_forward (forward, x));
}

const GgoArchitecture ggo_architecture_smollm3 = {
  GGO_LLAMA_PARTS (SmolLm3), .model_types = "smollm3", .gguf_name = "smollm3",     .is_tied = TRUE,
  .configure = configure,    .layer = layer,           .export = ggo_llama_export,
};
