/* Gemma 3's text model: norms on both sides of each block, and mostly sliding windows. */
#include "ggml-gobject/models/architectures/ggo-architecture-private.h"

#include <math.h>

/* GGUF does not store the attention's scale, which differs in the 27B model alone. */
#define LAYERS_OF_27B 62

static void
configure (GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  gint64 period, scalar;

  /* The larger checkpoints leave out what equals these. */
  *d = (GgoDimensions){ .n_layers = 26,
                        .width = 2304,
                        .inner_width = 9216,
                        .n_heads = 8,
                        .n_kv_heads = 4,
                        .head_size = 256,
                        .max_context = 131072,
                        .epsilon = 1e-6,
                        .tied = TRUE,
                        .pairing = GGO_ROPE_PAIRING_HALVES };
  ggo_dimensions_read (d, checkpoint);
  d->activation = ggo_activation_read (checkpoint, "hidden_activation", "gelu_pytorch_tanh");
  d->logit_cap = ggo_checkpoint_get_double (checkpoint, "final_logit_softcapping",
                                            "final_logit_softcapping", 0);

  scalar = d->n_layers == LAYERS_OF_27B ? MAX (d->width / d->n_heads, 1) : d->head_size;
  scalar = ggo_checkpoint_get_int (checkpoint, "query_pre_attn_scalar", NULL,
                                   checkpoint->is_gguf ? scalar : 256);
  d->attention_scale = 1 / sqrt ((double) scalar);

  ggo_rotary_read (&d->rotary, checkpoint, "rope_parameters.full_attention", d->head_size, 1e6, 1);
  d->sliding_rotary = (GgoRotary){ .n_pairs = d->rotary.n_pairs, .factor = 1 };
  d->sliding_rotary.base = ggo_checkpoint_get_double (
      checkpoint, "rope_parameters.sliding_attention.rope_theta|rope_local_base_freq",
      "rope.freq_base_swa", 10000);

  d->window = ggo_checkpoint_get_int (checkpoint, "sliding_window", "attention.sliding_window",
                                      checkpoint->is_gguf ? 0 : 4096);
  period = ggo_checkpoint_get_int (checkpoint, "sliding_window_pattern|_sliding_window_pattern",
                                   NULL, 6);
  if (!ggo_dimensions_read_layer_types (d, checkpoint))
    for (int i = 0; i < d->n_layers; i++)
      d->slides[i] = d->window > 0 && (i + 1) % period != 0;

  if (ggo_checkpoint_get_boolean (checkpoint, "use_bidirectional_attention", NULL, FALSE))
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_UNSUPPORTED,
                         "“use_bidirectional_attention” is not supported");
}

/* The weights scale by one more than they say; llama.cpp's converter adds that one. */
static GgoTensor *
norm (GgoPass *pass, GgoTensor *x, const char *name, const char *gguf)
{
  return ggo_layers_rms_norm (&pass->layers, x, name, gguf,
                              pass->layers.checkpoint->is_gguf ? 0 : 1);
}

static GgoTensor *
embed (GgoPass *pass)
{
  GgoLayers *layers = &pass->layers;
  GgoTensor *x = ggo_layers_name (layers, ggo_llama_embed (pass), NULL);

  x = OP (multiply_scalar, x, sqrt ((double) pass->dimensions->width));
  return ggo_layers_name (layers, x, "embed_tokens");
}

static GgoTensor *
layer (GgoPass *pass, GgoTensor *x)
{
  GgoLayers *layers = &pass->layers;
  GgoHeads heads = ggo_pass_project (pass, norm (pass, x, "input_layernorm", "attn_norm"), NULL);
  GgoTensor *y;

  heads.query = norm (pass, heads.query, "self_attn.q_norm", "attn_q_norm");
  heads.key = norm (pass, heads.key, "self_attn.k_norm", "attn_k_norm");
  y = ggo_pass_attend (pass, heads, "self_attn.o_proj");
  y = norm (pass, y, "post_attention_layernorm", "post_attention_norm");
  x = OP (add, ggo_pass_trim (pass, x), y);

  y = ggo_pass_gated_feed_forward (pass, norm (pass, x, "pre_feedforward_layernorm", "ffn_norm"));
  return OP (add, x, norm (pass, y, "post_feedforward_layernorm", "post_ffw_norm"));
}

static GgoTensor *
normalize (GgoPass *pass, GgoTensor *x)
{
  return norm (pass, x, "norm", "output_norm");
}

const GgoArchitecture ggo_architecture_gemma3 = {
  .names = "gemma3 gemma3_text",
  .layer_prefix = "layers",
  .configure = configure,
  .embed = embed,
  .layer = layer,
  .normalize = normalize,
};
