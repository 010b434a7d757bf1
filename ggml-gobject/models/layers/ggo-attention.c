#include "ggml-gobject/models/layers/ggo-attention-private.h"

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

gint64
ggo_windows_get_size (const GgoWindows *self, GgoForward *forward)
{
  return self->slides[forward->layers->layer] ? self->size : 0;
}

GgoHeads
ggo_attention_project (GgoForward *forward, GgoTensor *x, const char *fused, GgoLinearFlags flags)
{
  const GgoDimensions *d = forward->dimensions;
  GgoLayers *layers = forward->layers;
  GgoProjection parts[] = {
    { "self_attn.q_proj", "attn_q", .width = d->n_heads * d->head_size },
    { "self_attn.k_proj", "attn_k", .width = d->n_kv_heads * d->head_size },
    { "self_attn.v_proj", "attn_v", .width = d->n_kv_heads * d->head_size },
  };

  ggo_layers_project (layers, x, fused, "attn_qkv", parts, G_N_ELEMENTS (parts), flags);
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
is_ring (GgoForward *forward, GgoTensor *state)
{
  return ggo_layers_get_length (state, -2) < forward->cache->settings.length;
}

static GgoTensor *
store (const GgoAttention *self, GgoForward *forward, GgoTensor *rows)
{
  const GgoCacheShape shape = { &ggo_kv_cache_class, ggo_layers_get_length (rows, -3),
                                ggo_layers_get_length (rows, -1), self->window };
  GgoLayers *layers = forward->layers;
  GgoTensor *state = ggo_forward_next_cache (forward, &shape);

  return is_ring (forward, state) ? OP (write_ring, state, rows, forward->start, 1)
                                  : OP (write, state, rows, forward->start, 1);
}

GgoHeads
ggo_attention_store (const GgoAttention *self, GgoForward *forward, GgoHeads heads)
{
  if (self->rotary != NULL)
    heads.key = ggo_rotary_apply (self->rotary, forward, heads.key);
  if (forward->cache == NULL)
    return heads;

  if (forward->cache->settings.type == GGO_DATA_TYPE_F16)
    heads.key = expose_overflow (forward->layers, heads.key);

  heads.key = store (self, forward, heads.key);
  heads.value = store (self, forward, heads.value);
  return heads;
}

GgoTensor *
ggo_attention_attend (const GgoAttention *self, GgoForward *forward, GgoHeads stored)
{
  g_autoptr (GgoAttentionOptions) options = ggo_attention_options_new ();
  GgoLayers *layers = forward->layers;

  stored.query = ggo_forward_trim (forward, stored.query);
  if (self->rotary != NULL)
    stored.query = ggo_rotary_apply (self->rotary, forward, stored.query);

  ggo_attention_options_set_causal (options, !forward->dimensions->is_bidirectional);
  ggo_attention_options_set_scale (options, self->scale);
  ggo_attention_options_set_window (options, self->window);
  ggo_attention_options_set_sinks (options, self->sinks);
  if (forward->cache != NULL)
    {
      ggo_attention_options_set_length (options, forward->end);
      ggo_attention_options_set_ring (options, is_ring (forward, stored.key));
    }
  else if (forward->mask != NULL)
    ggo_attention_options_set_mask (options, OP (expand_dims, OP (expand_dims, forward->mask, 1), 1));
  return OP (attention, stored.query, stored.key, stored.value, options);
}

GgoTensor *
ggo_attention_apply (const GgoAttention *self,
                     GgoForward *forward,
                     GgoHeads heads,
                     const char *output,
                     GgoLinearFlags flags)
{
  GgoLayers *layers = forward->layers;
  GgoTensor *x = ggo_attention_attend (self, forward, ggo_attention_store (self, forward, heads));

  return ggo_layers_linear_full (layers, ggo_layers_join_heads (layers, x), output, "attn_output",
                                 forward->dimensions->width, flags);
}
