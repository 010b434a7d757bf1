/* Qwen2: Llama with biases on the query, key and value, and a window in the upper layers. */
#include "ggml-gobject/models/architectures/ggo-llama-private.h"

void
ggo_qwen2_configure (GgoLlama *self, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  gint64 n_full_layers = 28;

  d->max_context = 32768;
  ggo_llama_configure (self, d, checkpoint, FALSE);
  if (!ggo_checkpoint_get_boolean (checkpoint, "use_sliding_window", GGO_KEPT, FALSE))
    return;

  if (ggo_checkpoint_get_json (checkpoint, "max_window_layers") != NULL)
    n_full_layers = ggo_checkpoint_get_int (checkpoint, "max_window_layers", GGO_KEPT, 0);
  ggo_windows_read_size (&self->windows, checkpoint);
  if (!ggo_windows_read_layer_types (&self->windows, checkpoint, d))
    for (int i = 0; i < d->n_layers; i++)
      self->windows.slides[i] = i >= n_full_layers;
}

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  GgoLlama *self = settings;

  ggo_qwen2_configure (self, d, checkpoint);
  self->projections = GGO_LINEAR_BIAS;

  /* llama.cpp works the heads' size out. */
  if (d->n_heads * d->head_size != d->width)
    ggo_checkpoint_lose_setting (checkpoint, "head_dim");
}

const GgoArchitecture ggo_architecture_qwen2 = {
  GGO_LLAMA_PARTS (GgoLlama), .model_types = "qwen2",   .gguf_name = "qwen2",
  .configure = configure,     .layer = ggo_llama_layer, .export = ggo_llama_export,
};
