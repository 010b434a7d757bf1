#include "ggml-gobject/core/ops/options/ggo-attention-options-private.h"

#include <math.h>

/**
 * GgoAttentionOptions:
 *
 * What each query of [method@GGML.Tensor.attention] may see, and how its scores are scaled.
 *
 * The queries stand at the last positions of the valid keys: of `tokens` queries, query `i` is at
 * position `length - tokens + i`. A key is seen only if every option allows it. Values that make
 * no sense are reported by the call that uses them.
 */
struct _GgoAttentionOptions
{
  GObject parent_instance;

  gboolean causal;
  gboolean ring;
  double scale;
  gint64 window;
  GgoTensor *length;
  GgoTensor *mask;
  GgoTensor *sinks;
  double fill_limit;
};

enum
{
  PROP_0,
  PROP_CAUSAL,
  PROP_SCALE,
  PROP_WINDOW,
  PROP_LENGTH,
  PROP_MASK,
  PROP_SINKS,
  PROP_RING,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (GgoAttentionOptions, ggo_attention_options, G_TYPE_OBJECT)

static void
ggo_attention_options_dispose (GObject *object)
{
  GgoAttentionOptions *self = GGO_ATTENTION_OPTIONS (object);

  g_clear_object (&self->length);
  g_clear_object (&self->mask);
  g_clear_object (&self->sinks);

  G_OBJECT_CLASS (ggo_attention_options_parent_class)->dispose (object);
}

static void
ggo_attention_options_get_property (GObject *object,
                                    guint prop_id,
                                    GValue *value,
                                    GParamSpec *pspec)
{
  GgoAttentionOptions *self = GGO_ATTENTION_OPTIONS (object);

  switch (prop_id)
    {
    case PROP_CAUSAL:
      g_value_set_boolean (value, self->causal);
      break;
    case PROP_SCALE:
      g_value_set_double (value, self->scale);
      break;
    case PROP_WINDOW:
      g_value_set_int64 (value, self->window);
      break;
    case PROP_LENGTH:
      g_value_set_object (value, self->length);
      break;
    case PROP_MASK:
      g_value_set_object (value, self->mask);
      break;
    case PROP_SINKS:
      g_value_set_object (value, self->sinks);
      break;
    case PROP_RING:
      g_value_set_boolean (value, self->ring);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, prop_id, pspec);
    }
}

static void
ggo_attention_options_set_property (GObject *object,
                                    guint prop_id,
                                    const GValue *value,
                                    GParamSpec *pspec)
{
  GgoAttentionOptions *self = GGO_ATTENTION_OPTIONS (object);

  switch (prop_id)
    {
    case PROP_CAUSAL:
      ggo_attention_options_set_causal (self, g_value_get_boolean (value));
      break;
    case PROP_SCALE:
      ggo_attention_options_set_scale (self, g_value_get_double (value));
      break;
    case PROP_WINDOW:
      ggo_attention_options_set_window (self, g_value_get_int64 (value));
      break;
    case PROP_LENGTH:
      ggo_attention_options_set_length (self, g_value_get_object (value));
      break;
    case PROP_MASK:
      ggo_attention_options_set_mask (self, g_value_get_object (value));
      break;
    case PROP_SINKS:
      ggo_attention_options_set_sinks (self, g_value_get_object (value));
      break;
    case PROP_RING:
      ggo_attention_options_set_ring (self, g_value_get_boolean (value));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, prop_id, pspec);
    }
}

static void
ggo_attention_options_class_init (GgoAttentionOptionsClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS;

  object_class->dispose = ggo_attention_options_dispose;
  object_class->get_property = ggo_attention_options_get_property;
  object_class->set_property = ggo_attention_options_set_property;

  /**
   * GgoAttentionOptions:causal:
   *
   * Whether a query is kept from seeing keys at later positions than its own.
   */
  properties[PROP_CAUSAL] = g_param_spec_boolean ("causal", NULL, NULL, FALSE, flags);

  /**
   * GgoAttentionOptions:scale:
   *
   * The factor of the scores. 0 stands for `1 / sqrt(size)`.
   */
  properties[PROP_SCALE] = g_param_spec_double ("scale", NULL, NULL, -INFINITY, INFINITY, 0, flags);

  /**
   * GgoAttentionOptions:window:
   *
   * If not 0, a query sees only the keys that are fewer than this many positions away. With
   * [property@GGML.AttentionOptions:causal] that is its own key and the `window - 1` before it.
   */
  properties[PROP_WINDOW] =
      g_param_spec_int64 ("window", NULL, NULL, G_MININT64, G_MAXINT64, 0, flags);

  /**
   * GgoAttentionOptions:length:
   *
   * How many keys are valid: a single I32 or I64, usually an input, so that one plan serves a
   * cache as it fills. Without it all keys are valid.
   *
   * A length that is negative or exceeds the capacity fails the run with
   * %GGO_ERROR_OUT_OF_RANGE.
   */
  properties[PROP_LENGTH] = g_param_spec_object ("length", NULL, NULL, GGO_TYPE_TENSOR, flags);

  /**
   * GgoAttentionOptions:mask:
   *
   * A tensor that broadcasts to `[..., heads, tokens, capacity]`: either booleans, true where a
   * query may see a key, or floats that are added to the scores.
   *
   * Keys that are hidden by false or by minus infinity, like padding, can be skipped. Those with a
   * large finite term cannot.
   */
  properties[PROP_MASK] = g_param_spec_object ("mask", NULL, NULL, GGO_TYPE_TENSOR, flags);

  /**
   * GgoAttentionOptions:sinks:
   *
   * Floats of shape `[heads]`. Each joins the softmax of its head as the score of one more key,
   * whose value is zero, so that the weights of the real keys add up to less than 1.
   *
   * Since: 0.2
   */
  properties[PROP_SINKS] = g_param_spec_object ("sinks", NULL, NULL, GGO_TYPE_TENSOR, flags);

  /**
   * GgoAttentionOptions:ring:
   *
   * Whether keys and values are a ring, as [method@GGML.Tensor.write_ring] fills it. The length may
   * then exceed their capacity, which need only be `window + tokens - 1`. The attention must be
   * causal, with a window and a length but no mask.
   *
   * Since: 0.2
   */
  properties[PROP_RING] = g_param_spec_boolean ("ring", NULL, NULL, FALSE, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_attention_options_init (GgoAttentionOptions *self)
{
}

/**
 * ggo_attention_options_new:
 *
 * Makes options under which every query sees every key.
 *
 * Returns: (transfer full): the new options
 */
GgoAttentionOptions *
ggo_attention_options_new (void)
{
  return g_object_new (GGO_TYPE_ATTENTION_OPTIONS, NULL);
}

/**
 * ggo_attention_options_get_causal:
 * @self: attention options
 *
 * Gets [property@GGML.AttentionOptions:causal].
 *
 * Returns: whether later keys are hidden
 */
gboolean
ggo_attention_options_get_causal (GgoAttentionOptions *self)
{
  g_return_val_if_fail (GGO_IS_ATTENTION_OPTIONS (self), FALSE);

  return self->causal;
}

/**
 * ggo_attention_options_set_causal:
 * @self: attention options
 * @causal: whether later keys are hidden
 *
 * Sets [property@GGML.AttentionOptions:causal].
 */
void
ggo_attention_options_set_causal (GgoAttentionOptions *self, gboolean causal)
{
  g_return_if_fail (GGO_IS_ATTENTION_OPTIONS (self));

  if (self->causal == !!causal)
    return;

  self->causal = !!causal;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_CAUSAL]);
}

/**
 * ggo_attention_options_get_scale:
 * @self: attention options
 *
 * Gets [property@GGML.AttentionOptions:scale].
 *
 * Returns: the factor of the scores, or 0
 */
double
ggo_attention_options_get_scale (GgoAttentionOptions *self)
{
  g_return_val_if_fail (GGO_IS_ATTENTION_OPTIONS (self), 0);

  return self->scale;
}

/**
 * ggo_attention_options_set_scale:
 * @self: attention options
 * @scale: the factor of the scores, or 0
 *
 * Sets [property@GGML.AttentionOptions:scale].
 */
void
ggo_attention_options_set_scale (GgoAttentionOptions *self, double scale)
{
  g_return_if_fail (GGO_IS_ATTENTION_OPTIONS (self));

  if (self->scale == scale)
    return;

  self->scale = scale;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_SCALE]);
}

/**
 * ggo_attention_options_get_window:
 * @self: attention options
 *
 * Gets [property@GGML.AttentionOptions:window].
 *
 * Returns: the sliding window, or 0
 */
gint64
ggo_attention_options_get_window (GgoAttentionOptions *self)
{
  g_return_val_if_fail (GGO_IS_ATTENTION_OPTIONS (self), 0);

  return self->window;
}

/**
 * ggo_attention_options_set_window:
 * @self: attention options
 * @window: the sliding window, or 0
 *
 * Sets [property@GGML.AttentionOptions:window].
 */
void
ggo_attention_options_set_window (GgoAttentionOptions *self, gint64 window)
{
  g_return_if_fail (GGO_IS_ATTENTION_OPTIONS (self));

  if (self->window == window)
    return;

  self->window = window;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_WINDOW]);
}

/**
 * ggo_attention_options_get_length:
 * @self: attention options
 *
 * Gets [property@GGML.AttentionOptions:length].
 *
 * Returns: (transfer none) (nullable): the number of valid keys
 */
GgoTensor *
ggo_attention_options_get_length (GgoAttentionOptions *self)
{
  g_return_val_if_fail (GGO_IS_ATTENTION_OPTIONS (self), NULL);

  return self->length;
}

/**
 * ggo_attention_options_set_length:
 * @self: attention options
 * @length: (nullable): the number of valid keys
 *
 * Sets [property@GGML.AttentionOptions:length].
 */
void
ggo_attention_options_set_length (GgoAttentionOptions *self, GgoTensor *length)
{
  g_return_if_fail (GGO_IS_ATTENTION_OPTIONS (self));
  g_return_if_fail (length == NULL || GGO_IS_TENSOR (length));

  if (g_set_object (&self->length, length))
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_LENGTH]);
}

/**
 * ggo_attention_options_get_mask:
 * @self: attention options
 *
 * Gets [property@GGML.AttentionOptions:mask].
 *
 * Returns: (transfer none) (nullable): the mask
 */
GgoTensor *
ggo_attention_options_get_mask (GgoAttentionOptions *self)
{
  g_return_val_if_fail (GGO_IS_ATTENTION_OPTIONS (self), NULL);

  return self->mask;
}

/**
 * ggo_attention_options_set_mask:
 * @self: attention options
 * @mask: (nullable): the mask
 *
 * Sets [property@GGML.AttentionOptions:mask].
 */
void
ggo_attention_options_set_mask (GgoAttentionOptions *self, GgoTensor *mask)
{
  g_return_if_fail (GGO_IS_ATTENTION_OPTIONS (self));
  g_return_if_fail (mask == NULL || GGO_IS_TENSOR (mask));

  if (g_set_object (&self->mask, mask))
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_MASK]);
}

/**
 * ggo_attention_options_get_sinks:
 * @self: attention options
 *
 * Gets [property@GGML.AttentionOptions:sinks].
 *
 * Returns: (transfer none) (nullable): the sinks
 *
 * Since: 0.2
 */
GgoTensor *
ggo_attention_options_get_sinks (GgoAttentionOptions *self)
{
  g_return_val_if_fail (GGO_IS_ATTENTION_OPTIONS (self), NULL);

  return self->sinks;
}

/**
 * ggo_attention_options_set_sinks:
 * @self: attention options
 * @sinks: (nullable): the sinks
 *
 * Sets [property@GGML.AttentionOptions:sinks].
 *
 * Since: 0.2
 */
void
ggo_attention_options_set_sinks (GgoAttentionOptions *self, GgoTensor *sinks)
{
  g_return_if_fail (GGO_IS_ATTENTION_OPTIONS (self));
  g_return_if_fail (sinks == NULL || GGO_IS_TENSOR (sinks));

  if (g_set_object (&self->sinks, sinks))
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_SINKS]);
}

/**
 * ggo_attention_options_get_ring:
 * @self: attention options
 *
 * Gets [property@GGML.AttentionOptions:ring].
 *
 * Returns: whether keys and values are a ring
 *
 * Since: 0.2
 */
gboolean
ggo_attention_options_get_ring (GgoAttentionOptions *self)
{
  g_return_val_if_fail (GGO_IS_ATTENTION_OPTIONS (self), FALSE);

  return self->ring;
}

/**
 * ggo_attention_options_set_ring:
 * @self: attention options
 * @ring: whether keys and values are a ring
 *
 * Sets [property@GGML.AttentionOptions:ring].
 *
 * Since: 0.2
 */
void
ggo_attention_options_set_ring (GgoAttentionOptions *self, gboolean ring)
{
  g_return_if_fail (GGO_IS_ATTENTION_OPTIONS (self));

  if (self->ring == !!ring)
    return;

  self->ring = !!ring;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_RING]);
}

double
ggo_attention_options_get_fill_limit (GgoAttentionOptions *self)
{
  return self->fill_limit;
}

void
ggo_attention_options_set_fill_limit (GgoAttentionOptions *self, double limit)
{
  self->fill_limit = limit;
}
