/* ModernBERT: norms before each block, RoPE, a gated feed-forward block in one matrix, and a window
 * in two of three layers. */
#include "ggml-gobject/models/architectures/encoders/ggo-bert-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#define USUAL_PERIOD 3
#define GGUF_WINDOW "attention.sliding_window"
#define GGUF_PATTERN "attention.sliding_window_pattern"
#define GGUF_POOLING "classifier.pooling_type"

/* As GGUF numbers them. */
#define POOLING_MEAN 1
#define POOLING_FIRST 2

typedef struct
{
  GgoActivation activation;
  GgoActivation head_activation;
  GgoWindows windows;
  GgoRotary rotary;
  GgoRotary sliding_rotary;
} ModernBert;

/* GGUF has keys for these, and llama.cpp knows the two that are published. */
static GgoActivation
read_activation (GgoCheckpoint *checkpoint, const char *key, const char *gguf)
{
  g_autofree char *name = ggo_checkpoint_dup_string (checkpoint, key, gguf, "gelu");

  if (g_str_equal (name, "silu") || g_str_equal (name, "swish"))
    {
      ggo_checkpoint_keep_setting (checkpoint, gguf, g_variant_new_string ("silu"));
      return GGO_ACTIVATION_SILU;
    }

  if (checkpoint->is_gguf && !g_str_equal (name, "gelu"))
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, key, gguf,
                           _ ("is “%s”, which is not supported"), name);
  return ggo_activation_read (checkpoint, key, "gelu");
}

/* The files give the whole span, of which a token sees half on each side. */
static void
read_windows (GgoWindows *windows, GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  gint64 span = ggo_checkpoint_get_int (checkpoint, "local_attention", GGUF_WINDOW,
                                        checkpoint->is_gguf ? 0 : 128);
  gint64 radius = span / 2;

  ggo_checkpoint_require (checkpoint, "sliding_window", NULL, (double) radius);
  windows->size = span > 0 ? radius + 1 : 0;
  if (!ggo_layer_flags_read (windows->slides, checkpoint, d, "sliding_attention", GGUF_PATTERN))
    {
      gint64 period = ggo_checkpoint_get_int (checkpoint, "global_attn_every_n_layers",
                                              GGUF_PATTERN, USUAL_PERIOD);

      for (int i = 0; i < d->n_layers; i++)
        windows->slides[i] = i % period != 0;
    }
  ggo_layer_flags_keep (windows->slides, checkpoint, d, GGUF_PATTERN);
}

static void
read_rotaries (ModernBert *self, GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  const GgoRotarySource source = {
    .section = "rope_parameters.full_attention",
    .base = ggo_checkpoint_get_double (checkpoint, "global_rope_theta", GGO_KEPT, 160000),
  };

  ggo_checkpoint_require (checkpoint, "rope_theta", NULL, source.base);
  ggo_checkpoint_require (checkpoint, "rope_scaling", NULL, 0);
  ggo_rotary_read (&self->rotary, checkpoint, &source, d);
  ggo_rotary_read_sliding (
      &self->sliding_rotary, checkpoint, &self->rotary, "local_rope_theta",
      ggo_checkpoint_is_null (checkpoint, "local_rope_theta") ? self->rotary.base : 10000, d);
}

/* A bias is used where there is one, so its switch must agree. GGUF has no place for these. */
static void
check_biases (GgoCheckpoint *checkpoint, const char *key, const char *pattern)
{
  if (ggo_checkpoint_get_switch (checkpoint, key, pattern) &&
      ggo_checkpoint_find (checkpoint, pattern) != NULL)
    ggo_checkpoint_lose_setting (checkpoint, key);
}

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  GgoDimensionKeys keys = ggo_bert_dimension_keys;
  ModernBert *self = settings;

  *d = (GgoDimensions){ .n_layers = 22,
                        .width = 768,
                        .inner_width = 1152,
                        .n_heads = 12,
                        .max_context = 8192,
                        .epsilon = 1e-5,
                        .is_bidirectional = TRUE };
  keys.epsilon = "norm_eps";
  ggo_dimensions_read (d, checkpoint, &keys);
  read_windows (&self->windows, checkpoint, d);
  read_rotaries (self, checkpoint, d);
  self->activation = read_activation (checkpoint, "hidden_activation", "hidden_activation");
  self->head_activation =
      read_activation (checkpoint, "classifier_activation", "classifier.activation");

  check_biases (checkpoint, "attention_bias", "*.attn.W*.bias");
  check_biases (checkpoint, "mlp_bias", "*.mlp.W*.bias");
  check_biases (checkpoint, "norm_bias", "*norm.bias");
  check_biases (checkpoint, "classifier_bias", "head.dense.bias");
  ggo_checkpoint_require (checkpoint, NULL, "attention.head_count_kv", (double) d->n_heads);
  ggo_checkpoint_require (checkpoint, NULL, "decision.block_count", 0);
}

static GgoTensor *
embed (GgoForward *forward)
{
  return ggo_layers_plain_layer_norm (forward->layers,
                                      ggo_forward_embed (forward, "embeddings.tok_embeddings"),
                                      "embeddings.norm", "token_embd_norm");
}

static GgoTensor *
feed_forward (GgoForward *forward, GgoTensor *x)
{
  const ModernBert *self = forward->settings;
  GgoLayers *layers = forward->layers;
  gint64 half = forward->dimensions->inner_width;
  GgoTensor *y = ggo_layers_linear (layers, x, "mlp.Wi", "ffn_up", 2 * half);
  GgoTensor *gate = ggo_layers_activate (layers, OP (slice, y, -1, 0, half, 1), self->activation);

  y = OP (multiply, gate, OP (slice, y, -1, half, 2 * half, 1));
  return ggo_layers_linear (layers, y, "mlp.Wo", "ffn_down", forward->dimensions->width);
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  const ModernBert *self = forward->settings;
  gint64 window = ggo_windows_get_size (&self->windows, forward);
  const GgoAttention attention = { .rotary = window > 0 ? &self->sliding_rotary : &self->rotary,
                                   .window = window };
  GgoLayers *layers = forward->layers;
  GgoTensor *y =
      layers->layer > 0 ? ggo_layers_plain_layer_norm (layers, x, "attn_norm", "attn_norm") : x;
  GgoHeads heads = ggo_attention_project (forward, y, "attn.Wqkv", GGO_LINEAR_BIAS);

  x = OP (add, x, ggo_attention_apply (&attention, forward, heads, "attn.Wo", GGO_LINEAR_BIAS));
  y = ggo_layers_plain_layer_norm (layers, x, "mlp_norm", "ffn_norm");
  return OP (add, x, feed_forward (forward, y));
}

static GgoTensor *
finish (GgoForward *forward, GgoTensor *x)
{
  return ggo_layers_plain_layer_norm (forward->layers, x, "final_norm", "output_norm");
}

static GgoTensor *
classify (GgoForward *forward, GgoTensor *x, gint64 n_labels)
{
  const ModernBert *self = forward->settings;
  GgoLayers *layers = forward->layers;

  x = ggo_layers_linear (layers, x, "head.dense", "cls", forward->dimensions->width);
  x = ggo_layers_activate (layers, x, self->head_activation);
  return ggo_bert_tag (forward, ggo_layers_plain_layer_norm (layers, x, "head.norm", "cls.norm"),
                       n_labels);
}

static GgoSummary
read_summary (GgoCheckpoint *checkpoint)
{
  const char *key = "classifier_pooling";
  g_autofree char *name = ggo_checkpoint_dup_string (checkpoint, key, NULL, "cls");
  gint64 type = g_str_equal (name, "cls")    ? POOLING_FIRST
                : g_str_equal (name, "mean") ? POOLING_MEAN
                                             : 0;

  if (checkpoint->is_gguf)
    type = ggo_checkpoint_get_int (checkpoint, NULL, GGUF_POOLING, POOLING_MEAN);
  if (type != POOLING_MEAN && type != POOLING_FIRST)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, key, GGUF_POOLING,
                           _ ("is neither the first token nor the mean"));

  ggo_checkpoint_keep_setting (checkpoint, GGUF_POOLING, g_variant_new_uint32 ((guint32) type));
  return type == POOLING_MEAN ? GGO_SUMMARY_MEAN : GGO_SUMMARY_FIRST;
}

static const GgoEncoderParts parts = { .finish = finish,
                                       .classify = classify,
                                       .tag = classify,
                                       .read_summary = read_summary };

const GgoArchitecture ggo_architecture_modernbert = {
  .kind = GGO_ARCHITECTURE_ENCODER,
  .model_types = "modernbert",
  .gguf_name = "modern-bert",
  .prefixes = "model.",
  .layer_prefix = "layers",
  /* What only pretraining used, which llama.cpp's converter takes for a classifier's. */
  .harmless = "head.* decoder.* cls.weight cls.norm.*",
  .heads = "classifier.* cls.output.*",
  .settings_size = sizeof (ModernBert),
  .configure = configure,
  .embed = embed,
  .layer = layer,
  .export = ggo_bert_export,
  .encoder = &parts,
};
