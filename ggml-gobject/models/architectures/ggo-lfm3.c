/* LFM3: LFM2 with a window in some layers, a gate for each head, and a norm after each block. */
#include "ggml-gobject/models/architectures/ggo-lfm2-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#define USUAL_PERIOD 4

typedef struct
{
  GgoLfmConvolutions convolutions;
  GgoWindows windows;
  GgoRotary rotaries[2]; /* by whether the layer has a window */
  GgoLinearFlags projections;
  gboolean has_gate;
  gboolean has_post_norms;
} Lfm3;

static void
read_layer_types (Lfm3 *self, GgoCheckpoint *checkpoint, GgoDimensions *d)
{
  enum
  {
    FULL,
    SLIDING,
    CONVOLUTION
  };
  static const char *const names[] = { GGO_FULL_ATTENTION, "sliding_attention", "conv", NULL };
  guint8 types[GGO_MAX_LAYERS];

  for (int i = 0; i < d->n_layers; i++)
    types[i] = i % USUAL_PERIOD == 2            ? FULL
               : i % USUAL_PERIOD == 0 && i > 0 ? SLIDING
                                                : CONVOLUTION;
  ggo_layer_types_read (types, checkpoint, d, "layer_types", names);

  for (int i = 0; i < d->n_layers; i++)
    {
      self->windows.slides[i] = types[i] == SLIDING;
      self->convolutions.convolves[i] = types[i] == CONVOLUTION && !checkpoint->is_gguf;
    }
  self->windows.size = 256;
  self->convolutions.n_taps = 7;
  ggo_windows_exchange (&self->windows, checkpoint, d, USUAL_PERIOD);
  ggo_lfm_read_convolutions (&self->convolutions, checkpoint, d);
}

static void
read_rotaries (Lfm3 *self, GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  const GgoRotarySource source = { .section = "rope_parameters.full_attention",
                                   .base = 1e6,
                                   .has_divisors = TRUE };
  GgoRotary *full = &self->rotaries[FALSE];

  if (!checkpoint->is_gguf && ggo_checkpoint_get_json (checkpoint, source.section) == NULL)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, source.section, NULL, _ ("is missing"));

  ggo_rotary_read (full, checkpoint, &source, d);
  ggo_rotary_read_sliding (&self->rotaries[TRUE], checkpoint, full, "rope_theta", source.base, d);

  /* llama.cpp always wants divisors. */
  if (full->scaling == GGO_SCALING_LINEAR && full->factor == 1)
    ggo_rotary_make_proportional (full, 1);
  if (full->scaling != GGO_SCALING_PROPORTIONAL)
    ggo_checkpoint_lose_setting (checkpoint, "rope_scaling|rope_parameters");
}

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  Lfm3 *self = settings;

  *d = (GgoDimensions){ .inner_width = 7680, .n_kv_heads = 4, .head_size = 128 };
  ggo_lfm_read_dimensions (d, checkpoint, "intermediate_size");
  read_layer_types (self, checkpoint, d);
  read_rotaries (self, checkpoint, d);

  self->has_gate = ggo_checkpoint_get_boolean (checkpoint, "use_attention_gate", NULL, TRUE);
  self->has_post_norms =
      checkpoint->is_gguf
          ? ggo_checkpoint_has (checkpoint, "blk.0.post_ffw_norm.weight")
          : ggo_checkpoint_get_boolean (checkpoint, "use_sandwich_norm", GGO_KEPT, TRUE);
  if (ggo_checkpoint_get_boolean (checkpoint, "attention_bias", NULL, FALSE))
    self->projections = GGO_LINEAR_BIAS;
}

static GgoTensor *
attend (GgoForward *forward, GgoTensor *x)
{
  const Lfm3 *self = forward->settings;
  const GgoDimensions *d = forward->dimensions;
  GgoLayers *layers = forward->layers;
  gint64 window = ggo_windows_get_size (&self->windows, forward);
  const GgoAttention attention = { .rotary = &self->rotaries[window > 0], .window = window };
  GgoHeads heads = ggo_attention_project (forward, x, NULL, self->projections);
  GgoTensor *y;

  heads.query = ggo_layers_rms_norm (layers, heads.query, "self_attn.q_norm", "attn_q_norm", 0);
  heads.key = ggo_layers_rms_norm (layers, heads.key, "self_attn.k_norm", "attn_k_norm", 0);
  y = ggo_attention_attend (&attention, forward, heads.query,
                            ggo_attention_store (&attention, forward, heads));

  if (self->has_gate)
    {
      x = ggo_layers_linear_either (layers, ggo_forward_trim (forward, x), "self_attn.gate_proj",
                                    "self_attn.g_proj", "attn_gate", d->n_heads, GGO_LINEAR_PLAIN);
      y = OP (multiply, y, ggo_layers_split_heads (layers, OP (sigmoid, x), 1));
    }
  return ggo_layers_linear_full (layers, ggo_layers_join_heads (layers, y), "self_attn.o_proj",
                                 "attn_output", d->width, self->projections);
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  const Lfm3 *self = forward->settings;
  GgoLayers *layers = forward->layers;
  GgoTensor *y = ggo_layers_rms_norm (layers, x, "operator_norm", "attn_norm", 0);

  y = self->convolutions.convolves[layers->layer]
          ? ggo_lfm_convolve (&self->convolutions, forward, y)
          : attend (forward, y);
  if (self->has_post_norms)
    y = ggo_layers_rms_norm (layers, y, "post_operator_norm", "post_attention_norm", 0);
  x = OP (add, ggo_forward_trim (forward, x), y);

  y = ggo_lfm_feed_forward (forward, ggo_layers_rms_norm (layers, x, "ffn_norm", "ffn_norm", 0));
  if (self->has_post_norms)
    y = ggo_layers_rms_norm (layers, y, "post_ffn_norm", "post_ffw_norm", 0);
  return OP (add, x, y);
}

static GgoTensor *
predict (GgoForward *forward, GgoTensor *x)
{
  x = ggo_layers_rms_norm (forward->layers, x, "embedding_norm", "output_norm", 0);
  return ggo_forward_predict (forward, x, FALSE);
}

const GgoArchitecture ggo_architecture_lfm3 = {
  GGO_LFM_PARTS (Lfm3), .model_types = "lfm3 lfm3_vl",
  .gguf_name = "lfm3",  .configure = configure,
  .layer = layer,       .predict = predict,
};
