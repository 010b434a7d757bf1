/* Gemma 4's text model. Layers with a window and those without differ in their heads. Some sizes
 * give each layer an embedding of its own, let the upper layers attend to the caches of lower ones,
 * or have experts beside the feed-forward block. */
#include "ggml-gobject/models/architectures/ggo-gemma4-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <math.h>

#define USUAL_PERIOD 6
#define USUAL_BASE 1e6
#define GGUF_PATTERN "attention.sliding_window_pattern"
#define SHARED_KEY "num_kv_shared_layers"
#define GGUF_SHARED "attention.shared_kv_layers"

/* The first head size that “per_layer_config” gives, which is that of the layers without a window. */
gint64
ggo_gemma4_find_full_head_size (GgoCheckpoint *checkpoint)
{
  const GgoJson *overrides = ggo_checkpoint_get_json (checkpoint, "per_layer_config");

  for (gsize i = 0; i < ggo_json_length (overrides); i++)
    {
      g_autofree char *key = g_strdup_printf (
          "per_layer_config.%s.head_dim", ggo_json_to_string (ggo_json_key_at (overrides, i), ""));

      if (ggo_checkpoint_get_json (checkpoint, key) != NULL)
        return ggo_checkpoint_get_int (checkpoint, key, GGO_KEPT, GGO_REQUIRED);
    }
  return ggo_json_get (checkpoint->config, "per_layer_config") != NULL
             ? ggo_checkpoint_get_int (checkpoint, "head_dim", GGO_KEPT, 256)
             : ggo_checkpoint_get_int (checkpoint, "global_head_dim", GGO_KEPT, 512);
}

static void
read_overrides (GgoGemma4 *self, GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  const GgoJson *overrides = ggo_checkpoint_get_json (checkpoint, "per_layer_config");
  gint64 head_sizes[GGO_MAX_LAYERS];
  gboolean fits = TRUE;

  for (int i = 0; i < d->n_layers; i++)
    head_sizes[i] = self->types[TRUE].head_size;

  for (gsize i = 0; fits && i < ggo_json_length (overrides); i++)
    {
      const GgoJson *entry = ggo_json_at (overrides, i);
      const char *name = ggo_json_to_string (ggo_json_key_at (overrides, i), "");
      g_autofree char *size = g_strdup_printf ("per_layer_config.%s.head_dim", name);
      g_autofree char *heads = g_strdup_printf ("per_layer_config.%s.num_key_value_heads", name);
      gsize n_known = (ggo_checkpoint_get_json (checkpoint, size) != NULL) +
                      (ggo_checkpoint_get_json (checkpoint, heads) != NULL);
      guint64 layer;

      fits = g_ascii_string_to_unsigned (name, 10, 0, (guint64) d->n_layers - 1, &layer, NULL) &&
             ggo_json_length (entry) == n_known;
      if (fits)
        {
          head_sizes[layer] =
              ggo_checkpoint_get_int (checkpoint, size, GGO_KEPT, head_sizes[layer]);
          self->n_kv_heads[layer] =
              ggo_checkpoint_get_int (checkpoint, heads, GGO_KEPT, self->n_kv_heads[layer]);
        }
    }

  for (int i = 0; i < d->n_layers; i++)
    fits = fits && head_sizes[i] == self->types[self->windows.slides[i]].head_size;
  if (!fits)
    ggo_checkpoint_reject (
        checkpoint, GGO_ERROR_UNSUPPORTED, "per_layer_config", NULL,
        _ ("may only set the key heads, and one head size for all layers without a window"));
}

void
ggo_gemma4_read_heads (GgoGemma4 *self,
                       GgoCheckpoint *checkpoint,
                       const GgoDimensions *d,
                       gint64 n_full_heads)
{
  gint64 size = ggo_checkpoint_get_int (checkpoint, "head_dim", "attention.key_length_swa", 256);

  if (size % 2 != 0 || size > GGO_MAX_HEAD_SIZE)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, "head_dim", "attention.key_length_swa",
                           _ ("is not an even number up to %d"), GGO_MAX_HEAD_SIZE);
  ggo_checkpoint_require (checkpoint, NULL, "attention.value_length_swa", (double) size);
  ggo_checkpoint_keep_setting (checkpoint, "attention.value_length_swa",
                               g_variant_new_uint32 ((guint32) size));
  ggo_checkpoint_keep_setting (checkpoint, "rope.dimension_count_swa",
                               g_variant_new_uint32 ((guint32) size));
  self->types[FALSE].head_size = d->head_size;
  self->types[TRUE].head_size = size;

  for (int i = 0; i < d->n_layers; i++)
    self->n_kv_heads[i] = d->n_kv_heads;
  if (ggo_json_get (checkpoint->config, "per_layer_config") != NULL)
    read_overrides (self, checkpoint, d);
  else
    for (int i = 0; i < d->n_layers; i++)
      self->n_kv_heads[i] = self->windows.slides[i] ? d->n_kv_heads : n_full_heads;
  ggo_layer_sizes_exchange (self->n_kv_heads, checkpoint, d, "attention.head_count_kv");
}

void
ggo_gemma4_read_layer_types (GgoWindows *windows,
                             GgoCheckpoint *checkpoint,
                             const GgoDimensions *d,
                             gint64 period)
{
  if (!ggo_layer_flags_read (windows->slides, checkpoint, d, "sliding_attention", GGUF_PATTERN))
    for (int i = 0; i < d->n_layers; i++)
      windows->slides[i] = (i + 1) % period != 0;

  /* transformers overrules a list that says otherwise. */
  if (!checkpoint->is_gguf)
    windows->slides[d->n_layers - 1] = FALSE;
  ggo_layer_flags_keep (windows->slides, checkpoint, d, GGUF_PATTERN);
}

static void
read_sharing (GgoGemma4 *self, GgoCheckpoint *checkpoint, GgoDimensions *d)
{
  const guint8 *slides = self->windows.slides;
  gint64 n_shared = ggo_checkpoint_get_int (checkpoint, SHARED_KEY, GGUF_SHARED, 0);
  gint64 n_own = d->n_layers - n_shared;
  gboolean is_wider =
      ggo_checkpoint_get_boolean (checkpoint, "use_double_wide_mlp", GGO_KEPT, FALSE);

  /* That is where llama.cpp looks for the two caches, and where the published sizes have them. */
  if (n_shared > 0 && (n_own < 2 || !slides[n_own - 2] || slides[n_own - 1]))
    ggo_checkpoint_reject (
        checkpoint, GGO_ERROR_UNSUPPORTED, SHARED_KEY, GGUF_SHARED,
        _ ("must leave a layer with a window, and then one without, as the last with caches"));
  else
    d->n_shared_layers = (int) n_shared;

  for (int i = 0; i < d->n_layers; i++)
    self->inner_widths[i] = d->inner_width * (is_wider && i >= n_own ? 2 : 1);
  ggo_layer_sizes_exchange (self->inner_widths, checkpoint, d, "feed_forward_length");
}

void
ggo_gemma4_read_sliding_rotary (GgoGemma4 *self,
                                GgoCheckpoint *checkpoint,
                                const GgoDimensions *d,
                                double base)
{
  GgoRotary pattern = self->types[FALSE].rotary;

  pattern.n_pairs = self->types[TRUE].head_size / 2;
  ggo_rotary_read_sliding (&self->types[TRUE].rotary, checkpoint, &pattern, NULL, base, d);
}

static void
read_rotaries (GgoGemma4 *self, GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  gboolean is_stated = ggo_checkpoint_get_json (checkpoint, "rope_parameters") != NULL;
  const GgoRotarySource source = { .section = "rope_parameters.full_attention",
                                   .base = is_stated ? GGO_REQUIRED : USUAL_BASE,
                                   .has_divisors = TRUE };
  GgoRotary *full = &self->types[FALSE].rotary;

  ggo_rotary_read (full, checkpoint, &source, d);
  if (!checkpoint->is_gguf && !is_stated)
    {
      full->base = USUAL_BASE; /* whatever “rope_theta” says */
      ggo_checkpoint_keep_setting (checkpoint, "rope.freq_base", g_variant_new_double (USUAL_BASE));
      ggo_rotary_make_proportional (full, 0.25);
    }
  if (full->scaling != GGO_SCALING_PROPORTIONAL)
    ggo_checkpoint_lose_setting (checkpoint, "rope_parameters");

  ggo_gemma4_read_sliding_rotary (self, checkpoint, d, is_stated ? GGO_REQUIRED : 10000);
}

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  GgoGemma4 *self = settings;
  gboolean is_unified = strstr (checkpoint->architecture, "unified") != NULL;
  g_autofree char *both_ways =
      ggo_checkpoint_dup_string (checkpoint, "use_bidirectional_attention", NULL, "");
  GgoDimensionKeys keys = ggo_usual_dimension_keys;
  gint64 n_full_heads;

  *d = (GgoDimensions){ .n_layers = 30,
                        .width = 2304,
                        .inner_width = 9216,
                        .n_heads = 8,
                        .n_kv_heads = 4,
                        .head_size = ggo_gemma4_find_full_head_size (checkpoint),
                        .max_context = is_unified ? 262144 : 131072,
                        .epsilon = 1e-6 };
  keys.head_size = NULL;
  keys.vary_by_layer = TRUE;
  ggo_dimensions_read (d, checkpoint, &keys);
  self->windows.size = ggo_checkpoint_get_int (checkpoint, "sliding_window",
                                               "attention.sliding_window", is_unified ? 1024 : 512);
  ggo_gemma4_read_layer_types (&self->windows, checkpoint, d, USUAL_PERIOD);

  self->keys_are_values =
      ggo_checkpoint_get_boolean (checkpoint, "attention_k_eq_v", GGO_KEPT, FALSE);
  n_full_heads =
      ggo_checkpoint_get_int (checkpoint, "num_global_key_value_heads", GGO_KEPT, d->n_kv_heads);
  ggo_gemma4_read_heads (self, checkpoint, d, self->keys_are_values ? n_full_heads : d->n_kv_heads);
  read_sharing (self, checkpoint, d);
  read_rotaries (self, checkpoint, d);

  self->activation = ggo_activation_read (checkpoint, "hidden_activation", "gelu_pytorch_tanh");
  self->logit_cap = ggo_checkpoint_get_double (checkpoint, "final_logit_softcapping",
                                               "final_logit_softcapping", 0);
  self->pad_token =
      CLAMP (ggo_json_get_int (checkpoint->config, "pad_token_id", 0), 0, GGO_MAX_SETTING);
  self->layer_input_module = "";
  self->layer_input_width = ggo_checkpoint_get_count (
      checkpoint, is_unified ? NULL : "hidden_size_per_layer_input",
      "embedding_length_per_layer_input", is_unified || checkpoint->is_gguf ? 0 : 256);
  ggo_checkpoint_require (checkpoint, "attention_bias", NULL, FALSE);
  if (g_str_equal (both_ways, "all"))
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, "use_bidirectional_attention", NULL,
                           _ ("is “all”, which is not supported"));

  if (ggo_checkpoint_get_boolean (checkpoint, is_unified ? NULL : "enable_moe_block", GGO_KEPT,
                                  ggo_checkpoint_has (checkpoint, "blk.0.ffn_gate_inp.weight")))
    {
      self->experts = (GgoExperts){ .count = GGO_REQUIRED,
                                    .n_used = GGO_REQUIRED,
                                    .inner_width = GGO_REQUIRED };
      ggo_experts_read (&self->experts, checkpoint, "num_experts",
                        "moe_intermediate_size|expert_intermediate_size");
    }
}

static GgoTensor *
norm (GgoLayers *layers, GgoTensor *x, const char *name, const char *gguf)
{
  return ggo_layers_rms_norm (layers, x, name, gguf, 0);
}

GgoTensor *
ggo_gemma4_project_for_layers (GgoForward *forward,
                               GgoTensor *x,
                               const char *projection,
                               const char *projection_norm)
{
  const GgoDimensions *d = forward->dimensions;
  GgoLayers *layers = forward->layers;
  gint64 width = ((const GgoGemma4 *) forward->settings)->layer_input_width;

  x = ggo_layers_linear_full (layers, x, projection, "per_layer_model_proj", d->n_layers * width,
                              GGO_LINEAR_PLAIN);
  x = ggo_layers_split_heads (layers, OP (divide_scalar, x, sqrt ((double) d->width)), width);
  return norm (layers, x, projection_norm, "per_layer_proj_norm");
}

/* Each layer's input is the mean of a projection of @x and a row of a table, scaled to length. */
static GgoTensor *
embed_for_layers (GgoForward *forward, GgoTensor *x)
{
  const GgoGemma4 *self = forward->settings;
  const GgoDimensions *d = forward->dimensions;
  GgoLayers *layers = forward->layers;
  gint64 width = self->layer_input_width;
  GgoTensor *table = ggo_layers_table (layers, "embed_tokens_per_layer", "per_layer_token_embd",
                                       GGO_ANY_LENGTH, d->n_layers * width);
  GgoTensor *tokens = ggo_forward_pad_tokens (forward, self->pad_token);
  GgoTensor *rows =
      OP (multiply_scalar, ggo_layers_look_up (layers, table, tokens), sqrt ((double) width));

  x = ggo_gemma4_project_for_layers (forward, x, "per_layer_model_projection",
                                     "per_layer_projection_norm");
  return OP (multiply_scalar, OP (add, x, ggo_layers_split_heads (layers, rows, width)),
             sqrt (0.5));
}

static GgoTensor *
embed (GgoForward *forward)
{
  const GgoGemma4 *self = forward->settings;
  GgoTensor *x = ggo_forward_embed_scaled (forward, "embed_tokens",
                                           sqrt ((double) forward->dimensions->width));

  if (self->layer_input_width > 0)
    ((GgoGemma4Scratch *) forward->scratch)->layer_inputs = embed_for_layers (forward, x);
  return x;
}

static GgoTensor *
attend (GgoForward *forward, GgoTensor *x)
{
  const GgoGemma4 *self = forward->settings;
  const GgoDimensions *d = forward->dimensions;
  GgoLayers *layers = forward->layers;
  gint64 window = ggo_windows_get_size (&self->windows, forward);
  const GgoGemma4LayerType *type = &self->types[window > 0];
  const GgoAttention attention = {
    .rotary = &type->rotary, .scale = 1, .window = window, .sees_whole_pictures = window > 0
  };
  GgoStored *stored = &((GgoGemma4Scratch *) forward->scratch)->latest[window > 0];
  gint64 kv_width = self->n_kv_heads[layers->layer] * type->head_size;
  GgoProjection parts[] = {
    { "self_attn.q_proj", "attn_q", .width = d->n_heads * type->head_size },
    { "self_attn.k_proj", "attn_k", .width = kv_width },
    { "self_attn.v_proj", "attn_v", .width = kv_width },
  };
  gboolean is_shared = layers->layer >= d->n_layers - d->n_shared_layers;
  gboolean has_values = layers->checkpoint->is_gguf ? ggo_layers_has (layers, NULL, "attn_v")
                                                    : window > 0 || !self->keys_are_values;
  gsize n_parts = ggo_layers_has (layers, NULL, "attn_qkv") ? 3 : is_shared ? 1 : 2 + has_values;
  GgoHeads heads;

  ggo_layers_project (layers, x, NULL, "attn_qkv", parts, n_parts, GGO_LINEAR_PLAIN);
  heads.query = ggo_layers_split_heads (layers, parts[0].result, type->head_size);
  heads.query = norm (layers, heads.query, "self_attn.q_norm", "attn_q_norm");
  if (is_shared)
    {
      ggo_layers_skip (layers, parts[1].name, parts[1].gguf);
      ggo_layers_skip (layers, parts[2].name, parts[2].gguf);
      ggo_layers_skip (layers, "self_attn.k_norm", "attn_k_norm");
    }
  else
    {
      heads.key = ggo_layers_split_heads (layers, parts[1].result, type->head_size);
      heads.key = norm (layers, heads.key, "self_attn.k_norm", "attn_k_norm");
      heads.value = ggo_layers_split_heads (layers, parts[n_parts - 1].result, type->head_size);
      heads.value = OP (rms_norm, heads.value, NULL, d->epsilon);
      *stored = ggo_attention_store (&attention, forward, heads);
    }

  x = ggo_layers_join_heads (layers,
                             ggo_attention_attend (&attention, forward, heads.query, *stored));
  return ggo_layers_linear_full (layers, x, "self_attn.o_proj", "attn_output", d->width,
                                 GGO_LINEAR_PLAIN);
}

static GgoTensor *
mix_experts (GgoForward *forward, GgoTensor *x)
{
  const GgoGemma4 *self = forward->settings;
  const GgoDimensions *d = forward->dimensions;
  GgoLayers *layers = forward->layers;
  GgoTensor *input_scales =
      ggo_layers_get (layers, "router.scale", "ffn_gate_inp.scale", GGO_DIMS (d->width));
  GgoTensor *expert_scales = ggo_layers_get (layers, "router.per_expert_scale",
                                             "ffn_down_exps.scale", GGO_DIMS (self->experts.count));
  GgoTensor *y =
      OP (divide_scalar, OP (rms_norm, x, input_scales, d->epsilon), sqrt ((double) d->width));
  GgoRouting routing;

  y = ggo_layers_linear_full (layers, y, "router.proj", "ffn_gate_inp", self->experts.count,
                              GGO_LINEAR_PLAIN);
  y = OP (softmax, y, -1);
  routing = ggo_experts_route (&self->experts, layers, y, y, TRUE);
  routing.weights = OP (multiply, routing.weights, OP (take, expert_scales, routing.indices, 0));

  y = norm (layers, x, "pre_feedforward_layernorm_2", "pre_ffw_norm_2");
  y = ggo_experts_apply (&self->experts, layers, y, routing, "experts", self->activation);
  return norm (layers, y, "post_feedforward_layernorm_2", "post_ffw_norm_2");
}

static GgoTensor *
add_layer_input (GgoForward *forward, GgoTensor *x)
{
  const GgoGemma4 *self = forward->settings;
  GgoLayers *layers = forward->layers;
  GgoTensor *input = ((GgoGemma4Scratch *) forward->scratch)->layer_inputs;
  g_autofree char *gate = g_strconcat (self->layer_input_module, "per_layer_input_gate", NULL);
  g_autofree char *projection =
      g_strconcat (self->layer_input_module, "per_layer_projection", NULL);
  g_autofree char *last_norm =
      g_strconcat (self->layer_input_module, "post_per_layer_input_norm", NULL);
  GgoTensor *y = ggo_layers_linear_full (layers, x, gate, "inp_gate", self->layer_input_width,
                                         GGO_LINEAR_PLAIN);

  input = OP (squeeze, OP (slice, input, -3, layers->layer, layers->layer + 1, 1), -3);
  y = OP (multiply, ggo_layers_activate (layers, y, self->activation),
          ggo_forward_trim (forward, input));
  y = ggo_layers_linear_full (layers, y, projection, "proj", forward->dimensions->width,
                              GGO_LINEAR_PLAIN);
  return OP (add, x, norm (layers, y, last_norm, "post_norm"));
}

GgoTensor *
ggo_gemma4_layer (GgoForward *forward, GgoTensor *x)
{
  const GgoGemma4 *self = forward->settings;
  GgoLayers *layers = forward->layers;
  GgoTensor *y = attend (forward, norm (layers, x, "input_layernorm", "attn_norm"));

  y = norm (layers, y, "post_attention_layernorm", "post_attention_norm");
  x = OP (add, ggo_forward_trim (forward, x), y);

  y = norm (layers, x, "pre_feedforward_layernorm", "ffn_norm");
  y = ggo_layers_gated_mlp (layers, y, "mlp", "", self->inner_widths[layers->layer],
                            self->activation, GGO_LINEAR_PLAIN);
  if (self->experts.count > 0)
    {
      y = norm (layers, y, "post_feedforward_layernorm_1", "post_ffw_norm_1");
      y = OP (add, y, mix_experts (forward, x));
    }
  x = OP (add, x, norm (layers, y, "post_feedforward_layernorm", "post_ffw_norm"));

  if (self->layer_input_width > 0)
    x = add_layer_input (forward, x);
  if (!ggo_layers_holds (layers, "layer_scalar", "layer_output_scale.weight"))
    return x;
  return OP (multiply, x,
             ggo_layers_get (layers, "layer_scalar", "layer_output_scale.weight", GGO_DIMS (1)));
}

static GgoTensor *
predict (GgoForward *forward, GgoTensor *x)
{
  const GgoGemma4 *self = forward->settings;

  x = ggo_forward_predict (forward, norm (forward->layers, x, "norm", "output_norm"), FALSE);
  return ggo_layers_cap (forward->layers, x, self->logit_cap);
}

const GgoArchitecture ggo_architecture_gemma4 = {
  .kind = GGO_ARCHITECTURE_DECODER,
  .model_types = "gemma4 gemma4_text gemma4_unified gemma4_unified_text",
  .gguf_name = "gemma4",
  .prefixes = "model. model.language_model.",
  .layer_prefix = "layers",
  .harmless = "v.* a.* mm.* *vision_tower.* *audio_tower.* *embed_vision.* *embed_audio.* "
              "*vision_embedder.*",
  .embeddings = "embed_tokens",
  .is_tied = TRUE,
  .has_experts = TRUE,
  .has_layer_config = TRUE,
  .settings_size = sizeof (GgoGemma4),
  .scratch_size = sizeof (GgoGemma4Scratch),
  .configure = configure,
  .embed = embed,
  .layer = ggo_gemma4_layer,
  .predict = predict,
};
