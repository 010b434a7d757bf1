/* Mistral: Llama with a sliding window. GGUF calls it Llama, and leaves the window out. */
#include "ggml-gobject/models/architectures/ggo-llama-private.h"

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  GgoLlama *self = settings;

  *d = (GgoDimensions){ .n_kv_heads = 8, .max_context = 131072 };
  ggo_llama_configure (self, d, checkpoint, TRUE);
  ggo_llama_interleave (self, d, checkpoint);

  /* With a list of types it is Ministral, as which transformers then loads it. */
  ggo_windows_read_size (&self->windows, checkpoint);
  if (!ggo_windows_read_layer_types (&self->windows, checkpoint, d))
    memset (self->windows.slides, TRUE, sizeof self->windows.slides);
}

const GgoArchitecture ggo_architecture_mistral = {
  GGO_LLAMA_PARTS (GgoLlama), .model_types = "mistral", .gguf_name = "llama",
  .configure = configure,     .layer = ggo_llama_layer, .export = ggo_llama_export,
};
