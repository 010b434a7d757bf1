/* Qwen2: Llama with biases on the query, key and value, and a window in the upper layers. */
#include "ggml-gobject/models/architectures/ggo-architecture-private.h"

void
ggo_qwen2_configure (GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  gint64 n_full_layers = 28;

  d->max_context = 32768;
  ggo_llama_configure (d, checkpoint);
  if (!ggo_checkpoint_get_boolean (checkpoint, "use_sliding_window", NULL, FALSE))
    return;

  if (ggo_checkpoint_get_json (checkpoint, "max_window_layers") != NULL)
    n_full_layers = ggo_checkpoint_get_int (checkpoint, "max_window_layers", NULL, 0);
  d->window = ggo_dimensions_read_window (checkpoint);
  if (!ggo_dimensions_read_layer_types (d, checkpoint))
    for (int i = 0; i < d->n_layers; i++)
      d->slides[i] = i >= n_full_layers;
}

const GgoArchitecture ggo_architecture_qwen2 = {
  .names = "qwen2",
  .layer_prefix = "layers",
  .configure = ggo_qwen2_configure,
  .embed = ggo_llama_embed,
  .layer = ggo_llama_layer,
  .normalize = ggo_llama_normalize,
};
