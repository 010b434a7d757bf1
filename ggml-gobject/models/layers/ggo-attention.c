#include "ggml-gobject/models/layers/ggo-attention-private.h"

#include <float.h>
#include <math.h>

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
ggo_windows_read_layer_types (GgoWindows *self, GgoCheckpoint *checkpoint, int n_layers)
{
  const GgoJson *types = ggo_checkpoint_get_json (checkpoint, "layer_types");

  for (int i = 0; types != NULL && i < n_layers; i++)
    {
      const char *type = ggo_json_to_string (ggo_json_at (types, (gsize) i), "");

      self->slides[i] = g_str_equal (type, "sliding_attention");
      if (!self->slides[i] && !g_str_equal (type, "full_attention") &&
          !g_str_equal (type, "attention"))
        ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, "layer_types", NULL,
                               "gives layer %d the unknown type “%s”", i, type);
    }
  return types != NULL;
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
  gint64 q_width = d->n_heads * d->head_size;
  gint64 kv_width = d->n_kv_heads * d->head_size;
  GgoHeads heads;

  if (ggo_layers_has (layers, fused, "attn_qkv"))
    {
      x = ggo_layers_linear_full (layers, x, fused != NULL ? fused : "self_attn.qkv_proj",
                                  "attn_qkv", q_width + 2 * kv_width, flags);
      heads.query = OP (slice, x, -1, 0, q_width, 1);
      heads.key = OP (slice, x, -1, q_width, q_width + kv_width, 1);
      heads.value = OP (slice, x, -1, q_width + kv_width, G_MAXINT64, 1);
    }
  else
    {
      heads.query =
          ggo_layers_linear_full (layers, x, "self_attn.q_proj", "attn_q", q_width, flags);
      heads.key = ggo_layers_linear_full (layers, x, "self_attn.k_proj", "attn_k", kv_width, flags);
      heads.value =
          ggo_layers_linear_full (layers, x, "self_attn.v_proj", "attn_v", kv_width, flags);
    }

  heads.query = ggo_layers_split_heads (layers, heads.query, d->head_size);
  heads.key = ggo_layers_split_heads (layers, heads.key, d->head_size);
  heads.value = ggo_layers_split_heads (layers, heads.value, d->head_size);
  return heads;
}

/* An infinite key may score minus infinity, which softmax takes for a mask, so the logits would be
 * finite and wrong. This makes NaN of each element that F16 cannot hold, and that always reaches
 * the logits: only those elements overflow when scaled, and infinity times zero is NaN. */
static GgoTensor *
expose_overflow (GgoLayers *layers, GgoTensor *key)
{
  return OP (add, key, OP (multiply_scalar, OP (multiply_scalar, key, FLT_MAX / F16_MAX), 0));
}

GgoTensor *
ggo_attention_apply (const GgoAttention *self,
                     GgoForward *forward,
                     GgoHeads heads,
                     const char *output,
                     GgoLinearFlags flags)
{
  g_autoptr (GgoAttentionOptions) options = ggo_attention_options_new ();
  const GgoDimensions *d = forward->dimensions;
  GgoLayers *layers = forward->layers;
  GgoTensor *keys = g_ptr_array_index (forward->cache, 2 * (gsize) layers->layer);
  GgoTensor *values = g_ptr_array_index (forward->cache, 2 * (gsize) layers->layer + 1);
  GgoTensor *x;

  if (self->rotary != NULL)
    {
      heads.query = ggo_rotary_apply (self->rotary, forward, heads.query);
      heads.key = ggo_rotary_apply (self->rotary, forward, heads.key);
    }
  if (ggo_tensor_get_data_type (keys) == GGO_DATA_TYPE_F16)
    heads.key = expose_overflow (layers, heads.key);
  keys = OP (write, keys, heads.key, forward->start, 1);
  values = OP (write, values, heads.value, forward->start, 1);

  ggo_attention_options_set_causal (options, TRUE);
  ggo_attention_options_set_length (options, forward->end);
  ggo_attention_options_set_scale (options, self->scale > 0 ? self->scale
                                                            : 1 / sqrt ((double) d->head_size));
  ggo_attention_options_set_window (options, self->window);

  x = OP (attention, ggo_forward_trim (forward, heads.query), keys, values, options);
  return ggo_layers_linear_full (layers, ggo_layers_join_heads (layers, x), output, "attn_output",
                                 d->width, flags);
}

GPtrArray *
ggo_attention_new_cache (const GgoDimensions *d, GgoDataType type, int length, GError **error)
{
  g_autoptr (GPtrArray) cache = g_ptr_array_new_with_free_func (g_object_unref);

  for (int i = 0; i < 2 * d->n_layers; i++)
    {
      GgoTensor *state =
          ggo_tensor_new_state (type, GGO_DIMS (d->n_kv_heads, length, d->head_size), error);

      if (state == NULL)
        return NULL;
      g_ptr_array_add (cache, state);
    }
  return g_steal_pointer (&cache);
}

guint64
ggo_attention_get_cache_size (const GgoDimensions *d, GgoDataType type, int length)
{
  return (guint64) (d->n_kv_heads * d->head_size) * 2 * (guint64) d->n_layers * (guint64) length *
         (guint64) ggo_data_type_get_block_byte_size (type);
}
