/* The text model of SmolVLM and Idefics3: a Llama, under other names. */
#include "ggml-gobject/models/architectures/ggo-llama-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  g_autofree char *type =
      ggo_checkpoint_dup_string (checkpoint, "/text_config.model_type", NULL, "llama");

  if (!g_str_equal (type, "llama"))
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, "/text_config.model_type", NULL,
                           _ ("is “%s”, which is not supported"), type);

  /* Some checkpoints leave out what equals these. */
  *d = (GgoDimensions){ .n_layers = 32, .width = 4096, .inner_width = 11008, .n_heads = 32 };
  ggo_architecture_llama.configure (settings, d, checkpoint);
}

const GgoArchitecture ggo_architecture_smolvlm = {
  GGO_LLAMA_PARTS_FULL (GgoLlama, "model.text_model. text_model.", "*vision_model.* *connector.*"),
  .model_types = "idefics3 smolvlm",
  .gguf_name = "llama",
  .configure = configure,
  .layer = ggo_llama_layer,
};
