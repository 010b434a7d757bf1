/* Granite: Llama with factors on the embeddings, the scores, each block's output and the logits. */
#include "ggml-gobject/models/architectures/ggo-llama-private.h"

typedef struct
{
  GgoLlama llama;
  gboolean rotates;
  double embedding_scale;
  double attention_scale;
  double residual_scale;
  double logit_divisor;
} Granite;

/* To llama.cpp, 0 means that there is no such factor. */
static double
read_scale (GgoCheckpoint *checkpoint, const char *key, const char *gguf, double none)
{
  double scale = ggo_checkpoint_get_double (checkpoint, key, gguf, checkpoint->is_gguf ? 0 : 1);

  if (scale == 0 && !checkpoint->is_gguf)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, key, gguf, "is 0");
  return scale != 0 ? scale : none;
}

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  Granite *self = settings;

  d->max_context = 2048;
  ggo_llama_configure (&self->llama, d, checkpoint, TRUE);
  ggo_llama_read_layout (&self->llama, checkpoint);

  self->rotates = ggo_checkpoint_get_boolean (checkpoint, NULL, "rope.scaling.finetuned", TRUE);
  self->embedding_scale = read_scale (checkpoint, "embedding_multiplier", "embedding_scale", 1);
  self->attention_scale = read_scale (checkpoint, "attention_multiplier", "attention.scale", 0);
  self->residual_scale = read_scale (checkpoint, "residual_multiplier", "residual_scale", 1);
  self->logit_divisor = read_scale (checkpoint, "logits_scaling", "logit_scale", 1);
}

static GgoTensor *
embed (GgoForward *forward)
{
  const Granite *self = forward->settings;

  return ggo_forward_embed_scaled (forward, "embed_tokens", self->embedding_scale);
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  const Granite *self = forward->settings;
  const GgoAttention attention = { .rotary = self->rotates ? &self->llama.rotary : NULL,
                                   .scale = self->attention_scale };
  GgoLayers *layers = forward->layers;
  GgoTensor *y = ggo_attention_apply (&attention, forward, ggo_llama_project (forward, x),
                                      "self_attn.o_proj", self->llama.output);

  x = OP (add, ggo_forward_trim (forward, x), OP (multiply_scalar, y, self->residual_scale));
  return OP (add, x,
             OP (multiply_scalar, ggo_llama_feed_forward (forward, x), self->residual_scale));
}

static GgoTensor *
predict (GgoForward *forward, GgoTensor *x)
{
  const Granite *self = forward->settings;
  GgoLayers *layers = forward->layers;

  return OP (divide_scalar, ggo_llama_predict (forward, x), self->logit_divisor);
}

const GgoArchitecture ggo_architecture_granite = {
  .kind = GGO_ARCHITECTURE_DECODER,
  .model_types = "granite",
  .gguf_name = "granite",
  .prefixes = "model.",
  .layer_prefix = "layers",
  .embeddings = "embed_tokens",
  .settings_size = sizeof (Granite),
  .configure = configure,
  .embed = embed,
  .layer = layer,
  .predict = predict,
  .export = ggo_llama_export,
};
