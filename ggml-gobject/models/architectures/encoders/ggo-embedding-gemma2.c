/* EmbeddingGemma 2's text model: Gemma 4's layers, attending both ways. Each layer's own input is
 * only a projection of the embeddings, and the last states are projected to another width. */
#include "ggml-gobject/models/architectures/ggo-gemma4-private.h"

#include <math.h>

#define GGUF_WINDOW "attention.sliding_window"

typedef struct
{
  GgoGemma4 gemma;
  gint64 output_width;
} EmbeddingGemma2;

/* A folder says how far a token sees on each side, and GGUF gives the whole span. */
static void
read_windows (GgoWindows *windows, GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  gint64 size = ggo_checkpoint_get_int (checkpoint, "sliding_window", GGUF_WINDOW,
                                        checkpoint->is_gguf ? GGO_REQUIRED : 512);
  gint64 radius = checkpoint->is_gguf ? size / 2 : size;

  windows->size = radius + 1;
  ggo_checkpoint_keep_setting (checkpoint, GGUF_WINDOW,
                               g_variant_new_uint32 ((guint32) (2 * radius)));
  ggo_gemma4_read_layer_types (
      windows, checkpoint, d,
      ggo_checkpoint_get_int (checkpoint, "sliding_window_pattern", GGO_KEPT, 6));
}

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  const GgoRotarySource source = { .section = "rope_parameters.full_attention", .base = 1e6 };
  EmbeddingGemma2 *self = settings;
  GgoGemma4 *gemma = &self->gemma;
  GgoDimensionKeys keys = ggo_usual_dimension_keys;

  *d = (GgoDimensions){ .n_layers = 24,
                        .width = 512,
                        .inner_width = 2048,
                        .n_heads = 4,
                        .n_kv_heads = 2,
                        .head_size = ggo_gemma4_find_full_head_size (checkpoint),
                        .max_context = 262144,
                        .epsilon = 1e-6,
                        .is_bidirectional = TRUE };
  keys.head_size = NULL;
  keys.vary_by_layer = keys.has_output_width = TRUE;
  ggo_dimensions_read (d, checkpoint, &keys);
  read_windows (&gemma->windows, checkpoint, d);
  ggo_gemma4_read_heads (
      gemma, checkpoint, d,
      ggo_checkpoint_get_int (checkpoint, "num_global_key_value_heads", GGO_KEPT, 1));

  for (int i = 0; i < d->n_layers; i++)
    gemma->inner_widths[i] = d->inner_width;
  ggo_layer_sizes_exchange (gemma->inner_widths, checkpoint, d, "feed_forward_length");

  /* transformers reads only “rope_parameters”. */
  ggo_checkpoint_require (checkpoint, "rope_theta|rope_scaling", NULL, 0);
  ggo_rotary_read (&gemma->types[FALSE].rotary, checkpoint, &source, d);
  ggo_gemma4_read_sliding_rotary (gemma, checkpoint, d, 10000);

  gemma->activation = ggo_activation_read (checkpoint, "hidden_activation", "gelu_pytorch_tanh");
  gemma->layer_input_module = "ple_block.";
  gemma->layer_input_width = ggo_checkpoint_get_int (checkpoint, "hidden_size_per_layer_input",
                                                     "embedding_length_per_layer_input", 512);
  self->output_width =
      ggo_checkpoint_get_int (checkpoint, "embedding_dim", "embedding_length_out", 768);
  ggo_checkpoint_require (checkpoint, "attention_bias", "attention.shared_kv_layers", 0);
  ggo_checkpoint_keep_setting (checkpoint, "attention.causal", g_variant_new_boolean (FALSE));
}

static GgoTensor *
embed (GgoForward *forward)
{
  GgoTensor *x = ggo_forward_embed_scaled (forward, "embed_tokens",
                                           sqrt ((double) forward->dimensions->width));

  ((GgoGemma4Scratch *) forward->scratch)->layer_inputs = ggo_gemma4_project_for_layers (
      forward, x, "ple.per_layer_model_projection", "ple.per_layer_projection_norm");
  return x;
}

static GgoTensor *
finish (GgoForward *forward, GgoTensor *x)
{
  const EmbeddingGemma2 *self = forward->settings;

  x = ggo_layers_rms_norm (forward->layers, x, "norm", "output_norm", 0);
  return ggo_layers_linear_full (forward->layers, x, "embedding_projection", "output",
                                 self->output_width, GGO_LINEAR_PLAIN);
}

static const GgoEncoderParts parts = { .finish = finish };

const GgoArchitecture ggo_architecture_embedding_gemma2 = {
  .kind = GGO_ARCHITECTURE_ENCODER,
  .model_types = "embedding_gemma2 embedding_gemma2_text",
  .gguf_name = "gemma-embedding2",
  .prefixes = "language_model. model. model.language_model.",
  .layer_prefix = "layers",
  .harmless = "*vision_tower.* *audio_tower.* *embed_vision.* *embed_audio.*",
  .has_layer_config = TRUE,
  .settings_size = sizeof (EmbeddingGemma2),
  .scratch_size = sizeof (GgoGemma4Scratch),
  .configure = configure,
  .embed = embed,
  .layer = ggo_gemma4_layer,
  .encoder = &parts,
};
