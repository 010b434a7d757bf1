/* Gemma 3's text model: norms on both sides of each block, and mostly sliding windows.
 * EmbeddingGemma is the same, but attends both ways. */
#include "ggml-gobject/models/architectures/ggo-architecture-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <math.h>

/* GGUF does not store the attention's scale, which differs only in the 27B model. */
#define LAYERS_OF_27B 62

/* One layer in this many sees the whole context. */
#define USUAL_PERIOD 6
#define BOTH_WAYS "use_bidirectional_attention"
#define GGUF_WINDOW "attention.sliding_window"
#define GGUF_PATTERN "attention.sliding_window_pattern"

typedef struct
{
  GgoActivation activation;
  GgoLinearFlags projections;
  double attention_scale;
  double logit_cap; /* 0 for none */
  GgoWindows windows;
  GgoRotary rotary;
  GgoRotary sliding_rotary;
} Gemma3;

static gboolean
slides (int layer, gint64 period)
{
  return period == 0 || (layer + 1) % period != 0;
}

static void
read_windows (GgoWindows *windows, GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  gint64 period = USUAL_PERIOD;
  g_autoptr (GVariant) stored = ggo_checkpoint_get_variant (checkpoint, GGUF_PATTERN);

  windows->size = ggo_checkpoint_get_int (checkpoint, "sliding_window", GGUF_WINDOW,
                                          checkpoint->is_gguf ? 0 : 4096);
  ggo_checkpoint_require (checkpoint, NULL, "attention.key_length_swa", (double) d->head_size);
  ggo_checkpoint_require (checkpoint, NULL, "attention.value_length_swa", (double) d->head_size);
  if (windows->size == 0 ||
      ggo_layer_flags_read (windows->slides, checkpoint, d, "sliding_attention", GGUF_PATTERN))
    return;

  if (stored != NULL)
    period = ggo_checkpoint_get_int (checkpoint, NULL, GGUF_PATTERN, 0);
  period = ggo_checkpoint_get_int (checkpoint, "sliding_window_pattern", GGO_KEPT, period);
  for (int i = 0; i < d->n_layers; i++)
    windows->slides[i] = slides (i, period);
}

static double
read_attention_scale (GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  const char *key = "query_pre_attn_scalar";
  gint64 implied = d->n_layers == LAYERS_OF_27B ? MAX (d->width / d->n_heads, 1) : d->head_size;
  gint64 scalar =
      ggo_checkpoint_get_int (checkpoint, key, GGO_KEPT, checkpoint->is_gguf ? implied : 256);

  if (scalar != implied)
    ggo_checkpoint_lose_setting (checkpoint, key);
  return 1 / sqrt ((double) scalar);
}

static void
read_settings (Gemma3 *self, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  const GgoRotarySource source = { .section = "rope_parameters.full_attention", .base = 1e6 };

  /* The larger checkpoints leave out what equals these. */
  *d = (GgoDimensions){ .n_layers = 26,
                        .width = 2304,
                        .inner_width = 9216,
                        .n_heads = 8,
                        .n_kv_heads = 4,
                        .head_size = 256,
                        .max_context = 131072,
                        .epsilon = 1e-6 };
  ggo_dimensions_read (d, checkpoint, &ggo_usual_dimension_keys);
  ggo_rotary_read (&self->rotary, checkpoint, &source, d);
  ggo_rotary_read_sliding (&self->sliding_rotary, checkpoint, &self->rotary, "rope_local_base_freq",
                           10000, d);
  read_windows (&self->windows, checkpoint, d);

  self->activation = ggo_activation_read (checkpoint, "hidden_activation", "gelu_pytorch_tanh");
  self->attention_scale = read_attention_scale (checkpoint, d);
  self->logit_cap = ggo_checkpoint_get_double (checkpoint, "final_logit_softcapping",
                                               "final_logit_softcapping", 0);

  if (ggo_checkpoint_get_switch (checkpoint, "attention_bias",
                                 "*model.layers.*.self_attn.*.bias layers.*.bias"))
    {
      self->projections = GGO_LINEAR_BIAS;
      ggo_checkpoint_lose_setting (checkpoint, "attention_bias");
    }
}

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  read_settings (settings, d, checkpoint);
  if (ggo_checkpoint_get_boolean (checkpoint, BOTH_WAYS, NULL, FALSE))
    ggo_checkpoint_reject (
        checkpoint, GGO_ERROR_UNSUPPORTED, BOTH_WAYS, NULL,
        _ ("is true, so this is no language model; load it as an embedding model"));
}

static void
configure_encoder (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  Gemma3 *self = settings;

  read_settings (self, d, checkpoint);
  d->is_bidirectional =
      ggo_checkpoint_get_boolean (checkpoint, BOTH_WAYS, GGO_KEPT, checkpoint->is_gguf);

  /* The files give the whole span, of which a token then sees half on each side. */
  if (d->is_bidirectional && self->windows.size > 0)
    self->windows.size = self->windows.size / 2 + 1;
  if (!d->is_bidirectional)
    ggo_checkpoint_lose_setting (checkpoint, BOTH_WAYS);
}

static GgoTensor *
embed (GgoForward *forward)
{
  return ggo_forward_embed_scaled (forward, "embed_tokens",
                                   sqrt ((double) forward->dimensions->width));
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  const Gemma3 *self = forward->settings;
  gint64 window = ggo_windows_get_size (&self->windows, forward);
  const GgoAttention attention = { .rotary = window > 0 ? &self->sliding_rotary : &self->rotary,
                                   .scale = self->attention_scale,
                                   .window = window,
                                   .sees_whole_pictures = TRUE };
  GgoLayers *layers = forward->layers;
  GgoTensor *y = ggo_layers_centered_norm (layers, x, "input_layernorm", "attn_norm");
  GgoHeads heads = ggo_attention_project (forward, y, NULL, self->projections);

  heads.query = ggo_layers_centered_norm (layers, heads.query, "self_attn.q_norm", "attn_q_norm");
  heads.key = ggo_layers_centered_norm (layers, heads.key, "self_attn.k_norm", "attn_k_norm");
  y = ggo_attention_apply (&attention, forward, heads, "self_attn.o_proj", self->projections);
  y = ggo_layers_centered_norm (layers, y, "post_attention_layernorm", "post_attention_norm");
  x = OP (add, ggo_forward_trim (forward, x), y);

  y = ggo_layers_centered_norm (layers, x, "pre_feedforward_layernorm", "ffn_norm");
  y = ggo_forward_gated_mlp (forward, y, self->activation, GGO_LINEAR_PLAIN);
  return OP (add, x,
             ggo_layers_centered_norm (layers, y, "post_feedforward_layernorm", "post_ffw_norm"));
}

static GgoTensor *
finish (GgoForward *forward, GgoTensor *x)
{
  return ggo_layers_centered_norm (forward->layers, x, "norm", "output_norm");
}

static GgoTensor *
predict (GgoForward *forward, GgoTensor *x)
{
  const Gemma3 *self = forward->settings;
  GgoLayers *layers = forward->layers;

  x = ggo_forward_predict (forward, finish (forward, x), FALSE);
  return ggo_layers_cap (layers, x, self->logit_cap);
}

static void export(GgoForward *forward)
{
  const Gemma3 *self = forward->settings;
  int n_layers = forward->dimensions->n_layers;
  GgoCheckpoint *checkpoint = forward->layers->checkpoint;
  gboolean is_usual = TRUE, any_slides = FALSE;

  for (int i = 0; i < n_layers; i++)
    {
      is_usual = is_usual && self->windows.slides[i] == slides (i, USUAL_PERIOD);
      any_slides = any_slides || self->windows.slides[i];
    }

  /* llama.cpp ends the process over a window that no layer has. */
  if (!any_slides)
    ggo_checkpoint_keep_setting (checkpoint, GGUF_WINDOW, g_variant_new_uint32 (0));
  else if (!is_usual)
    ggo_checkpoint_keep_setting (
        checkpoint, GGUF_PATTERN,
        g_variant_new_fixed_array (G_VARIANT_TYPE_BOOLEAN, self->windows.slides, n_layers, 1));
}

const GgoArchitecture ggo_architecture_gemma3 = {
  .kind = GGO_ARCHITECTURE_DECODER,
  .model_types = "gemma3 gemma3_text",
  .gguf_name = "gemma3",
  .prefixes = "model. language_model. language_model.model. model.language_model.",
  .layer_prefix = "layers",
  .harmless = "v.* mm.* *vision_tower.* *multi_modal_projector.*",
  .embeddings = "embed_tokens",
  .is_tied = TRUE,
  .settings_size = sizeof (Gemma3),
  .configure = configure,
  .embed = embed,
  .layer = layer,
  .predict = predict,
  .export = export,
};

static const GgoEncoderParts encoder_parts = { .finish = finish };

const GgoArchitecture ggo_architecture_embedding_gemma = {
  .kind = GGO_ARCHITECTURE_ENCODER,
  .model_types = "gemma3_text",
  .gguf_name = "gemma-embedding",
  .prefixes = "model.",
  .layer_prefix = "layers",
  .harmless = "lm_head.weight output.weight",
  .heads = "score.*",
  .settings_size = sizeof (Gemma3),
  .configure = configure_encoder,
  .embed = embed,
  .layer = layer,
  .export = export,
  .encoder = &encoder_parts,
};
