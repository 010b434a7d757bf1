/* Muse Glimmer's text model: gated attention, with a window and RoPE in most layers and with neither
 * in the others, and a norm on both sides of each block. */
#include "ggml-gobject/models/architectures/ggo-llama-private.h"

#define USUAL_PERIOD 4

typedef struct
{
  GgoWindows windows;
  guint8 rotates[GGO_MAX_LAYERS];
  GgoRotary rotary;
  GgoActivation activation;
  GgoLinearFlags projections;
  double query_scale;
  double post_epsilon;
  double logit_scale;
  double logit_cap;
} MuseGlimmer;

/* A folder counts its periods from the last layer. Of its list of bases, only the zeros count. */
static void
read_layer_types (MuseGlimmer *self, GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  const char *bases_key = "layer_rope_theta";
  double bases[GGO_MAX_LAYERS];
  gboolean has_bases = ggo_checkpoint_get_list (checkpoint, bases_key, NULL, bases, d->n_layers);

  for (int i = 0; i < d->n_layers; i++)
    {
      self->windows.slides[i] = (d->n_layers - 1 - i) % USUAL_PERIOD != 0;
      self->rotates[i] = has_bases ? bases[i] != 0 : self->windows.slides[i];
    }
  self->windows.size = 2048;
  ggo_windows_read_layer_types (&self->windows, checkpoint, d);
  ggo_windows_exchange (&self->windows, checkpoint, d, USUAL_PERIOD);

  if (checkpoint->is_gguf)
    memcpy (self->rotates, self->windows.slides, sizeof self->rotates);
  else if (memcmp (self->rotates, self->windows.slides, sizeof self->rotates) != 0)
    ggo_checkpoint_lose_setting (checkpoint, has_bases ? bases_key : "layer_types");
}

/* llama.cpp never scales the RoPE of layers with a window, and no others have any. */
static void
read_rotary (GgoRotary *self, GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  const GgoRotarySource source = { .base = 10000 };
  GgoRotary full;

  ggo_rotary_read (self, checkpoint, &source, d);
  if (self->factor != 1 || self->magnitude != 1)
    ggo_checkpoint_lose_setting (checkpoint, "rope_scaling|rope_parameters");
  if (!checkpoint->is_gguf)
    return;

  full = *self;
  full.pairing = GGO_ROPE_PAIRING_ADJACENT;
  ggo_rotary_read_sliding (self, checkpoint, &full, NULL, full.base, d);
}

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  MuseGlimmer *self = settings;

  *d = (GgoDimensions){ .n_layers = 52,
                        .width = 6656,
                        .inner_width = 19968,
                        .n_heads = 32,
                        .n_kv_heads = 2,
                        .head_size = 128,
                        .max_context = 131072,
                        .epsilon = 1e-5 };
  d->is_interleaved = TRUE;
  ggo_dimensions_read (d, checkpoint, &ggo_usual_dimension_keys);
  read_layer_types (self, checkpoint, d);
  read_rotary (&self->rotary, checkpoint, d);

  self->activation = ggo_activation_read (checkpoint, "hidden_activation", "silu");
  self->query_scale = ggo_checkpoint_get_double (checkpoint, "qk_scale_factor", GGO_KEPT, 3.87);
  self->post_epsilon = ggo_checkpoint_get_double (checkpoint, "post_norm_eps", NULL, 1e-8);
  self->logit_scale =
      ggo_checkpoint_get_double (checkpoint, "output_multiplier", "logit_scale",
                                 checkpoint->is_gguf ? GGO_REQUIRED : 0.19611613513818404);
  self->logit_cap =
      ggo_checkpoint_get_double (checkpoint, "final_logit_softcapping", "final_logit_softcapping",
                                 checkpoint->is_gguf ? GGO_REQUIRED : 20);
  if (ggo_checkpoint_get_boolean (checkpoint, "attention_bias", NULL, FALSE))
    self->projections = GGO_LINEAR_BIAS;
}

static GgoTensor *
embed (GgoForward *forward)
{
  return ggo_forward_embed_normalized (forward, "embed_tokens");
}

/* A folder has one @scale for all elements, and GGUF a vector. */
static GgoTensor *
normalize_heads (GgoLayers *layers, GgoTensor *x, const char *gguf, double scale)
{
  gint64 size = ggo_layers_get_length (x, -1);
  GgoTensor *scales =
      layers->checkpoint->is_gguf
          ? ggo_layers_get (layers, NULL, gguf, GGO_DIMS (size))
          : OP (contiguous,
                OP (broadcast_to, OP (new_scalar, GGO_DATA_TYPE_F32, scale), GGO_DIMS (size)));

  return OP (rms_norm, x, ggo_layers_export_as (layers, gguf, scales), layers->epsilon);
}

static GgoTensor *
attend (GgoForward *forward, GgoTensor *x)
{
  const MuseGlimmer *self = forward->settings;
  const GgoDimensions *d = forward->dimensions;
  GgoLayers *layers = forward->layers;
  const GgoAttention attention = { .rotary = self->rotates[layers->layer] ? &self->rotary : NULL,
                                   .window = ggo_windows_get_size (&self->windows, forward) };
  GgoHeads heads = ggo_attention_project (forward, x, NULL, self->projections);
  GgoTensor *gate =
      ggo_layers_linear_full (layers, ggo_forward_trim (forward, x), "self_attn.gate_proj",
                              "attn_gate", d->n_heads * d->head_size, GGO_LINEAR_PLAIN);

  heads.query = normalize_heads (layers, heads.query, "attn_q_norm.weight", self->query_scale);
  heads.key = normalize_heads (layers, heads.key, "attn_k_norm.weight", 1);
  x = ggo_attention_attend (&attention, forward, heads.query,
                            ggo_attention_store (&attention, forward, heads));
  x = OP (multiply, ggo_layers_join_heads (layers, x), OP (sigmoid, gate));
  return ggo_layers_linear_full (layers, x, "self_attn.o_proj", "attn_output", d->width,
                                 self->projections);
}

static GgoTensor *
post_norm (GgoForward *forward, GgoTensor *x, const char *name, const char *gguf)
{
  const MuseGlimmer *self = forward->settings;

  return ggo_layers_rms_norm_full (forward->layers, x, name, gguf,
                                   forward->layers->checkpoint->is_gguf ? 0 : 1,
                                   self->post_epsilon);
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  const MuseGlimmer *self = forward->settings;
  GgoLayers *layers = forward->layers;
  GgoTensor *y =
      attend (forward, ggo_layers_centered_norm (layers, x, "input_layernorm", "attn_norm"));

  y = post_norm (forward, y, "post_attention_layernorm", "post_attention_norm");
  x = OP (add, ggo_forward_trim (forward, x), y);

  y = ggo_layers_centered_norm (layers, x, "pre_feedforward_layernorm", "ffn_norm");
  y = ggo_forward_gated_mlp (forward, y, self->activation, GGO_LINEAR_PLAIN);
  return OP (add, x, post_norm (forward, y, "post_feedforward_layernorm", "post_ffw_norm"));
}

static GgoTensor *
predict (GgoForward *forward, GgoTensor *x)
{
  const MuseGlimmer *self = forward->settings;
  GgoLayers *layers = forward->layers;

  x = OP (multiply_scalar, ggo_llama_predict (forward, x), self->logit_scale);
  return ggo_layers_cap (layers, x, self->logit_cap);
}

static void
export_weights (GgoForward *forward)
{
  ggo_layers_export_untied (forward->layers);
}

const GgoArchitecture ggo_architecture_muse_glimmer = {
  .kind = GGO_ARCHITECTURE_DECODER,
  .model_types = "muse_glimmer",
  .gguf_name = "muse-glimmer",
  .prefixes = "model.language_model.",
  .layer_prefix = "layers",
  .harmless = "v.* mm.* model.vision_*",
  .embeddings = "embed_tokens",
  .settings_size = sizeof (MuseGlimmer),
  .configure = configure,
  .embed = embed,
  .layer = layer,
  .predict = predict,
  .export = export_weights,
};
