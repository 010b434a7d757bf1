#include "ggml-gobject/models/architectures/ggo-architecture-private.h"

#include <math.h>

/* Real text has about 4. */
#define MAX_BYTES_PER_TOKEN 16
#define MIN_TEXT_LIMIT ((gsize) 1 << 20)

static gint64
read_size (GgoCheckpoint *checkpoint, const char *key, const char *gguf, gint64 usual)
{
  return ggo_checkpoint_get_int (checkpoint, key, gguf, usual > 0 ? usual : GGO_REQUIRED);
}

void
ggo_dimensions_read (GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  gint64 n_layers = read_size (checkpoint, "num_hidden_layers|n_layer", "block_count", d->n_layers);

  d->n_layers = (int) MIN (n_layers, GGO_MAX_LAYERS);
  d->width = read_size (checkpoint, "hidden_size|n_embd", "embedding_length", d->width);
  d->inner_width = read_size (checkpoint, "intermediate_size|n_inner", "feed_forward_length",
                              d->inner_width > 0 ? d->inner_width : 4 * d->width);
  d->n_heads =
      read_size (checkpoint, "num_attention_heads|n_head", "attention.head_count", d->n_heads);
  d->n_kv_heads =
      read_size (checkpoint, "num_key_value_heads", "attention.head_count_kv",
                 d->n_kv_heads > 0 && !checkpoint->is_gguf ? d->n_kv_heads : d->n_heads);
  d->head_size = read_size (
      checkpoint, "head_dim", "attention.key_length",
      d->head_size > 0 && !checkpoint->is_gguf ? d->head_size : MAX (d->width / d->n_heads, 1));
  d->max_context = read_size (checkpoint, "max_position_embeddings|n_positions|n_ctx",
                              "context_length", d->max_context);
  d->epsilon = ggo_checkpoint_get_double (
      checkpoint, "rms_norm_eps|layer_norm_eps|layer_norm_epsilon",
      "attention.layer_norm_rms_epsilon|attention.layer_norm_epsilon", d->epsilon);

  /* A folder may hold a second copy of tied embeddings. A GGUF file ties by leaving it out. */
  if (checkpoint->is_gguf)
    d->tied = !ggo_checkpoint_has (checkpoint, "output.weight");
  else
    d->tied =
        ggo_checkpoint_get_boolean (checkpoint, "tie_word_embeddings", NULL,
                                    d->tied || !ggo_checkpoint_has (checkpoint, "lm_head.weight"));

  if (n_layers > GGO_MAX_LAYERS)
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_LIMIT,
                         "The model has %" G_GINT64_FORMAT " layers, more than the limit of %d",
                         n_layers, GGO_MAX_LAYERS);
  if (d->head_size > GGO_MAX_HEAD_SIZE)
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_LIMIT,
                         "The model's heads have %" G_GINT64_FORMAT
                         " elements, more than the limit of %d",
                         d->head_size, GGO_MAX_HEAD_SIZE);
  if (d->n_heads % d->n_kv_heads != 0)
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_MALFORMED,
                         "%" G_GINT64_FORMAT " heads cannot share %" G_GINT64_FORMAT
                         " key heads evenly",
                         d->n_heads, d->n_kv_heads);
  if (ggo_checkpoint_get_int (checkpoint, "num_local_experts|num_experts", "expert_count", 0) > 0)
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_UNSUPPORTED,
                         "Mixtures of experts are not supported");
}

gint64
ggo_dimensions_read_window (GgoCheckpoint *checkpoint)
{
  if (ggo_json_get (checkpoint->config, "sliding_window") == NULL)
    return 4096;
  return ggo_checkpoint_get_int (checkpoint, "sliding_window", NULL, 0);
}

gboolean
ggo_dimensions_read_layer_types (GgoDimensions *dimensions, GgoCheckpoint *checkpoint)
{
  const GgoJson *types = ggo_checkpoint_get_json (checkpoint, "layer_types");

  for (int i = 0; types != NULL && i < dimensions->n_layers; i++)
    {
      const char *type = ggo_json_to_string (ggo_json_at (types, (gsize) i), "");

      dimensions->slides[i] = g_str_equal (type, "sliding_attention");
      if (!dimensions->slides[i] && !g_str_equal (type, "full_attention"))
        ggo_checkpoint_fail (checkpoint, GGO_ERROR_UNSUPPORTED,
                             "“layer_types” in config.json gives layer %d the unknown type “%s”", i,
                             type);
    }
  return types != NULL;
}

gboolean
ggo_dimensions_check_context_length (const GgoDimensions *dimensions, int length, GError **error)
{
  if (length >= 1 && length <= dimensions->max_context)
    return TRUE;

  g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
               "A context of %d tokens is not between 1 and the model's %" G_GINT64_FORMAT, length,
               dimensions->max_context);
  return FALSE;
}

gsize
ggo_text_measure_for_context (const char *text, int length)
{
  gsize size = strnlen (text, MIN_TEXT_LIMIT + (gsize) length * MAX_BYTES_PER_TOKEN);

  /* Back to the start of a character. */
  for (int i = 0; i < 3 && size > 0 && (text[size] & 0xc0) == 0x80; i++)
    size--;
  return size;
}

gboolean
ggo_text_check_for_context (const char *text, int length, GError **error)
{
  if (text[ggo_text_measure_for_context (text, length)] == '\0')
    return TRUE;

  g_set_error (error, GGO_ERROR, GGO_ERROR_CONTEXT_FULL,
               "The text has %" G_GSIZE_FORMAT " bytes, but the context has room for %d tokens",
               strlen (text), length);
  return FALSE;
}

GgoTensor *
ggo_pass_embed (GgoPass *pass, const char *name)
{
  GgoLayers *layers = &pass->layers;

  pass->embeddings =
      ggo_layers_table (layers, name, "token_embd", GGO_ANY_LENGTH, pass->dimensions->width);
  return ggo_layers_name (layers, ggo_layers_look_up (layers, pass->embeddings, pass->tokens),
                          name);
}

GgoHeads
ggo_pass_project (GgoPass *pass, GgoTensor *x, const char *fused)
{
  const GgoDimensions *d = pass->dimensions;
  GgoLayers *layers = &pass->layers;
  gint64 q_width = d->n_heads * d->head_size;
  gint64 kv_width = d->n_kv_heads * d->head_size;
  GgoHeads heads;

  if (fused != NULL && ggo_layers_has (layers, fused, "attn_qkv"))
    {
      x = ggo_layers_linear (layers, x, fused, "attn_qkv", q_width + 2 * kv_width);
      heads.query = OP (slice, x, -1, 0, q_width, 1);
      heads.key = OP (slice, x, -1, q_width, q_width + kv_width, 1);
      heads.value = OP (slice, x, -1, q_width + kv_width, G_MAXINT64, 1);
    }
  else
    {
      heads.query = ggo_layers_linear (layers, x, "self_attn.q_proj", "attn_q", q_width);
      heads.key = ggo_layers_linear (layers, x, "self_attn.k_proj", "attn_k", kv_width);
      heads.value = ggo_layers_linear (layers, x, "self_attn.v_proj", "attn_v", kv_width);
    }

  heads.query = ggo_layers_split_heads (layers, heads.query, d->head_size);
  heads.key = ggo_layers_split_heads (layers, heads.key, d->head_size);
  heads.value = ggo_layers_split_heads (layers, heads.value, d->head_size);
  return heads;
}

GgoTensor *
ggo_pass_trim (GgoPass *pass, GgoTensor *x)
{
  GgoLayers *layers = &pass->layers;

  if (layers->layer + 1 < pass->dimensions->n_layers)
    return x;
  return OP (slice, x, -2, -1, G_MAXINT64, 1);
}

static GgoTensor *
rotate (GgoPass *pass, GgoTensor *x)
{
  const GgoDimensions *d = pass->dimensions;
  GgoLayers *layers = &pass->layers;
  gboolean own = d->slides[layers->layer] && d->sliding_rotary.n_pairs > 0;

  if (d->rotary.n_pairs == 0)
    return x;

  if (pass->frequencies[own] == NULL)
    pass->frequencies[own] = ggo_rotary_build (own ? &d->sliding_rotary : &d->rotary,
                                               layers->checkpoint, &layers->builder);
  return OP (rope, x, pass->positions, pass->frequencies[own], d->pairing);
}

GgoTensor *
ggo_pass_attend (GgoPass *pass, GgoHeads heads, const char *output)
{
  g_autoptr (GgoAttentionOptions) options = ggo_attention_options_new ();
  const GgoDimensions *d = pass->dimensions;
  GgoLayers *layers = &pass->layers;
  GgoTensor *const *cache = &pass->cache[2 * (gsize) layers->layer];
  double scale = d->attention_scale > 0 ? d->attention_scale : 1 / sqrt ((double) d->head_size);
  GgoTensor *query = ggo_pass_trim (pass, rotate (pass, heads.query));
  GgoTensor *keys = OP (write, cache[0], rotate (pass, heads.key), pass->start, 1);
  GgoTensor *values = OP (write, cache[1], heads.value, pass->start, 1);
  GgoTensor *x;

  ggo_attention_options_set_causal (options, TRUE);
  ggo_attention_options_set_length (options, pass->end);
  ggo_attention_options_set_scale (options,
                                   d->scales_by_layer ? scale / (layers->layer + 1) : scale);
  ggo_attention_options_set_window (options, d->slides[layers->layer] ? d->window : 0);

  x = ggo_layers_join_heads (layers, OP (attention, query, keys, values, options));
  return ggo_layers_linear (layers, x, output, "attn_output", d->width);
}

GgoTensor *
ggo_pass_feed_forward (GgoPass *pass, GgoTensor *x, const char *up, const char *down)
{
  const GgoDimensions *d = pass->dimensions;
  GgoLayers *layers = &pass->layers;

  x = ggo_layers_linear (layers, x, up, "ffn_up", d->inner_width);
  x = ggo_layers_activate (layers, x, d->activation);
  return ggo_layers_linear (layers, x, down, "ffn_down", d->width);
}

GgoTensor *
ggo_pass_gated_feed_forward (GgoPass *pass, GgoTensor *x)
{
  const GgoDimensions *d = pass->dimensions;
  GgoLayers *layers = &pass->layers;
  GgoTensor *gate = ggo_layers_linear (layers, x, "mlp.gate_proj", "ffn_gate", d->inner_width);
  GgoTensor *up = ggo_layers_linear (layers, x, "mlp.up_proj", "ffn_up", d->inner_width);

  x = OP (multiply, ggo_layers_activate (layers, gate, d->activation), up);
  return ggo_layers_linear (layers, x, "mlp.down_proj", "ffn_down", d->width);
}

static GgoTensor *
predict (GgoPass *pass, GgoTensor *x)
{
  const GgoDimensions *d = pass->dimensions;
  GgoLayers *layers = &pass->layers;

  if (d->tied)
    x = ggo_layers_name (layers, OP (matmul, x, OP (transpose, pass->embeddings)), "lm_head");
  else
    x = ggo_layers_linear (layers, x, "lm_head", "output",
                           ggo_layers_get_length (pass->embeddings, -2));

  if (d->logit_cap > 0)
    x = OP (multiply_scalar, OP (tanh, OP (divide_scalar, x, d->logit_cap)), d->logit_cap);
  return ggo_layers_name (layers, OP (squeeze, x, 0), "logits");
}

GgoTensor *
ggo_pass_build (GgoPass *pass, const GgoArchitecture *architecture, gint64 n_tokens)
{
  GgoLayers *layers = &pass->layers;
  GgoTensor *x;

  pass->tokens = OP (new_input, "tokens", GGO_DATA_TYPE_I32, GGO_DIMS (n_tokens));
  pass->start = OP (new_input, "start", GGO_DATA_TYPE_I32, NULL, 0);
  pass->positions = OP (add, ggo_builder_range (&layers->builder, n_tokens), pass->start);
  pass->end = OP (add_scalar, pass->start, (double) n_tokens);

  layers->layer_prefix = architecture->layer_prefix;
  x = architecture->embed (pass);
  for (int i = 0; i < pass->dimensions->n_layers && layers->builder.error == NULL; i++)
    {
      layers->layer = i;
      x = ggo_layers_name (layers, architecture->layer (pass, x), NULL);
    }
  layers->layer = -1;
  return predict (pass, architecture->normalize (pass, x));
}
