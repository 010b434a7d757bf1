#include "ggml-gobject/models/layers/ggo-attention-private.h"

#include "ggml-gobject/core/ops/ggo-tensor-logic.h"

#include <float.h>

#define USUAL_WINDOW 4096
#define F16_MAX 65504.0

void
ggo_windows_read_size (GgoWindows *self, GgoCheckpoint *checkpoint)
{
  if (ggo_json_get (checkpoint->config, "sliding_window") == NULL)
    self->size = USUAL_WINDOW;
  else
    self->size = ggo_checkpoint_get_int (checkpoint, "sliding_window", GGO_KEPT, 0);
}

gboolean
ggo_windows_read_layer_types (GgoWindows *self, GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  return ggo_layer_flags_read (self->slides, checkpoint, d, "sliding_attention", NULL);
}

void
ggo_windows_exchange (GgoWindows *self,
                      GgoCheckpoint *checkpoint,
                      const GgoDimensions *d,
                      gint64 period)
{
  const char *pattern = "attention.sliding_window_pattern";

  self->size = ggo_checkpoint_get_int (checkpoint, "sliding_window", "attention.sliding_window",
                                       checkpoint->is_gguf ? GGO_REQUIRED : self->size);
  if (checkpoint->is_gguf && !ggo_layer_flags_read (self->slides, checkpoint, d, NULL, pattern))
    {
      period = ggo_checkpoint_get_count (checkpoint, NULL, pattern, period);
      for (int i = 0; i < d->n_layers; i++)
        self->slides[i] = period == 0 || (i + 1) % period != 0;
    }

  ggo_layer_flags_keep (self->slides, checkpoint, d, pattern);
  if (memchr (self->slides, TRUE, (gsize) d->n_layers) == NULL)
    ggo_checkpoint_lose_setting (checkpoint, "layer_types");
}

gint64
ggo_windows_get_size (const GgoWindows *self, GgoForward *forward)
{
  return self->slides[forward->layers->layer] ? self->size : 0;
}

GgoHeads
ggo_attention_project (GgoForward *forward, GgoTensor *x, const char *fused, GgoLinearFlags flags)
{
  return ggo_attention_project_full (forward, x, "self_attn", fused, flags);
}

GgoHeads
ggo_attention_project_full (GgoForward *forward,
                            GgoTensor *x,
                            const char *module,
                            const char *fused,
                            GgoLinearFlags flags)
{
  g_autofree char *query = g_strconcat (module, ".q_proj", NULL);
  g_autofree char *key = g_strconcat (module, ".k_proj", NULL);
  g_autofree char *value = g_strconcat (module, ".v_proj", NULL);
  const GgoDimensions *d = forward->dimensions;
  GgoLayers *layers = forward->layers;
  GgoProjection parts[] = {
    { query, "attn_q", .width = d->n_heads * d->head_size },
    { key, "attn_k", .width = d->n_kv_heads * d->head_size },
    { value, "attn_v", .width = d->n_kv_heads * d->head_size },
  };

  ggo_layers_project (layers, x, fused, "attn_qkv", parts, G_N_ELEMENTS (parts), flags);
  if (d->is_interleaved)
    {
      ggo_layers_reorder (layers, "attn_q",
                          (GgoReordering){ 0, 0, d->n_heads, 2, d->head_size / 2 });
      ggo_layers_reorder (layers, "attn_k",
                          (GgoReordering){ 0, 0, d->n_kv_heads, 2, d->head_size / 2 });
    }
  return (GgoHeads){
    .query = ggo_layers_split_heads (layers, parts[0].result, d->head_size),
    .key = ggo_layers_split_heads (layers, parts[1].result, d->head_size),
    .value = ggo_layers_split_heads (layers, parts[2].result, d->head_size),
  };
}

/* An infinite key may score minus infinity, which softmax takes for a mask, so the logits would be
 * finite and wrong. This makes NaN of each element that F16 cannot hold, and that always reaches
 * the logits: only those elements overflow when scaled, and infinity times zero is NaN. */
static GgoTensor *
expose_overflow (GgoLayers *layers, GgoTensor *key)
{
  return OP (add, key, OP (multiply_scalar, OP (multiply_scalar, key, FLT_MAX / F16_MAX), 0));
}

static gboolean
is_ring (GgoForward *forward, guint span, GgoTensor *state)
{
  return ggo_layers_get_length (state, -2) < forward->batch->spans[span].cache->settings.length;
}

static guint
store (const GgoAttention *self, GgoForward *forward, GgoTensor *x)
{
  const GgoCacheShape shape = { &ggo_kv_cache_class, ggo_layers_get_length (x, -3),
                                ggo_layers_get_length (x, -1), self->window };
  GgoLayers *layers = forward->layers;
  guint cache;

  if (forward->batch == NULL)
    {
      g_ptr_array_add (forward->states, x);
      return forward->states->len - 1;
    }

  cache = ggo_forward_add_cache (forward, &shape);
  for (guint i = 0; i < forward->batch->n_spans; i++)
    {
      GgoTensor **state = ggo_forward_find_state (forward, cache, i);
      GgoTensor *start = ggo_forward_get_place (forward, i, GGO_PLACE_START);
      GgoTensor *rows = ggo_forward_split (forward, x, -2, i);

      *state = is_ring (forward, i, *state) ? OP (write_ring, *state, rows, start, 1)
                                            : OP (write, *state, rows, start, 1);
      if (forward->batch->spans[i].n_logits == 0)
        ggo_forward_keep_write (forward, *state);
    }
  return cache;
}

GgoStored
ggo_attention_store (const GgoAttention *self, GgoForward *forward, GgoHeads heads)
{
  GgoStored stored;

  if (self->rotary != NULL)
    heads.key = ggo_rotary_apply (self->rotary, forward, heads.key);
  if (forward->batch != NULL && forward->batch->spans[0].cache->settings.type == GGO_DATA_TYPE_F16)
    heads.key = expose_overflow (forward->layers, heads.key);

  stored.keys = store (self, forward, heads.key);
  stored.values = self->latent_size > 0 ? stored.keys : store (self, forward, heads.value);
  return stored;
}

/* A picture's rows see all that follow them, while their window still limits how far they look
 * back. Attention has no option for that, so this masks by the age of each row of the cache, which
 * may be a ring. */
static void
mask_for_picture (const GgoAttention *self,
                  GgoLayers *layers,
                  GgoAttentionOptions *options,
                  GgoTensor *end,
                  gint64 n_queries,
                  gint64 n_keys)
{
  GgoTensor *capacity = OP (scalar_like, end, (double) n_keys);
  GgoTensor *ages =
      OP (subtract, OP (subtract_scalar, end, 1), ggo_builder_range (&layers->builder, n_keys));
  GgoTensor *limits = OP (subtract, OP (scalar_like, end, (double) (self->window + n_queries - 1)),
                          ggo_builder_range (&layers->builder, n_queries));

  ggo_attention_options_set_mask (
      options, OP (less, OP (remainder, ages, capacity), OP (expand_dims, limits, -1)));
  ggo_attention_options_set_length (options, OP (minimum, end, capacity));
  ggo_attention_options_set_window (options, 0);
  ggo_attention_options_set_ring (options, FALSE);
}

static GgoTensor *
attend_span (const GgoAttention *self,
             GgoForward *forward,
             GgoTensor *query,
             GgoStored stored,
             guint span)
{
  g_autoptr (GgoAttentionOptions) options = ggo_attention_options_new ();
  GgoLayers *layers = forward->layers;
  GgoTensor *keys = *ggo_forward_find_state (forward, stored.keys, span);
  GgoTensor *values = *ggo_forward_find_state (forward, stored.values, span);
  gboolean is_picture = self->sees_whole_pictures && forward->batch != NULL &&
                        forward->batch->spans[span].is_bidirectional;

  if (self->latent_size > 0)
    values = OP (slice, values, -1, 0, self->latent_size, 1);

  ggo_attention_options_set_causal (options, !forward->dimensions->is_bidirectional && !is_picture);
  ggo_attention_options_set_scale (options, self->scale);
  ggo_attention_options_set_window (options, self->window);
  ggo_attention_options_set_sinks (options, self->sinks);
  if (forward->batch != NULL)
    {
      GgoTensor *end = ggo_forward_get_place (forward, span, GGO_PLACE_END);

      ggo_attention_options_set_length (options, end);
      ggo_attention_options_set_ring (options, is_ring (forward, span, keys));
      if (is_picture && self->window > 0)
        mask_for_picture (self, layers, options, end, ggo_layers_get_length (query, -2),
                          ggo_layers_get_length (keys, -2));
    }
  else if (forward->mask != NULL)
    ggo_attention_options_set_mask (options,
                                    OP (expand_dims, OP (expand_dims, forward->mask, 1), 1));
  return OP (attention, query, keys, values, options);
}

GgoTensor *
ggo_attention_attend (const GgoAttention *self,
                      GgoForward *forward,
                      GgoTensor *query,
                      GgoStored stored)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();

  query = ggo_forward_trim (forward, query);
  if (self->rotary != NULL)
    query = ggo_rotary_apply (self->rotary, forward, query);
  if (forward->batch == NULL)
    return attend_span (self, forward, query, stored, 0);

  for (guint i = 0; i < forward->batch->n_spans; i++)
    {
      GgoTensor *part = ggo_forward_split (forward, query, -2, i);

      if (ggo_layers_get_length (part, -2) > 0)
        g_ptr_array_add (parts, attend_span (self, forward, part, stored, i));
    }
  return ggo_forward_join (forward, parts, -2);
}

GgoTensor *
ggo_attention_apply (const GgoAttention *self,
                     GgoForward *forward,
                     GgoHeads heads,
                     const char *output,
                     GgoLinearFlags flags)
{
  GgoLayers *layers = forward->layers;
  GgoTensor *x =
      ggo_attention_attend (self, forward, heads.query, ggo_attention_store (self, forward, heads));

  return ggo_layers_linear_full (layers, ggo_layers_join_heads (layers, x), output, "attn_output",
                                 forward->dimensions->width, flags);
}
