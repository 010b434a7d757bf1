#include "ggml-gobject/core/ops/ggo-tensor-neural.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-layout.h"
#include "ggml-gobject/core/ops/options/ggo-attention-options-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"
#include "ops/attention/attention.h"
#include "ops/attention/rope.h"
#include "ops/normalize.h"
#include "ops/registry.h"

G_STATIC_ASSERT ((int) GGO_ROPE_PAIRING_HALVES == (int) GGE_ROPE_HALVES);
G_STATIC_ASSERT ((int) GGO_ROPE_PAIRING_ADJACENT == (int) GGE_ROPE_ADJACENT);

/**
 * ggo_tensor_softmax:
 * @self: a tensor of floats
 * @axis: the axis along which the results add up to 1
 * @error: return location for an error
 *
 * Computes `exp(x) / sum(exp(x))` without overflow.
 *
 * An element of minus infinity gives 0. A row that has nothing else gives NaN.
 *
 * Returns: (transfer full): the probabilities, or %NULL on error
 */
GgoTensor *
ggo_tensor_softmax (GgoTensor *self, int axis, GError **error)
{
  return ggo_tensor_apply (&gge_op_softmax, &self, 1, &(GgeNormalizeParams){ .axis = axis }, error);
}

/**
 * ggo_tensor_log_softmax:
 * @self: a tensor of floats
 * @axis: the axis along which the probabilities add up to 1
 * @error: return location for an error
 *
 * Computes the logarithm of [method@GGML.Tensor.softmax], which stays accurate where the
 * probabilities themselves would underflow.
 *
 * Returns: (transfer full): the log-probabilities, or %NULL on error
 */
GgoTensor *
ggo_tensor_log_softmax (GgoTensor *self, int axis, GError **error)
{
  GgeNormalizeParams params = { .axis = axis };

  return ggo_tensor_apply (&gge_op_log_softmax, &self, 1, &params, error);
}

/* Replaces *@x with @fn of it and @operand, if there is one. */
static gboolean
apply_learned (GgoTensor **x, GgeFn fn, GgoTensor *operand, GError **error)
{
  g_autoptr (GgoTensor) result = NULL;

  if (operand == NULL)
    return TRUE;

  result =
      ggo_tensor_apply (&gge_ops_elementwise[fn], (GgoTensor *[]){ *x, operand }, 2, NULL, error);
  if (result == NULL)
    return FALSE;
  if (ggo_tensor_get_n_elements (result) != ggo_tensor_get_n_elements (*x) ||
      ggo_tensor_get_rank (result) != ggo_tensor_get_rank (*x))
    {
      g_autofree char *from = ggo_tensor_to_string (operand);
      g_autofree char *to = ggo_tensor_to_string (*x);

      g_set_error (error, GGO_ERROR, GGO_ERROR_SHAPE, _ ("%s does not broadcast to %s"), from, to);
      return FALSE;
    }

  g_set_object (x, result);
  return TRUE;
}

static GgoTensor *
normalize (GgoTensor *self,
           const GgeOp *op,
           GgoTensor *weight,
           GgoTensor *bias,
           double epsilon,
           GError **error)
{
  GgeNormalizeParams params = { .epsilon = (float) epsilon };
  g_autoptr (GgoTensor) result = ggo_tensor_apply (op, &self, 1, &params, error);

  if (result == NULL)
    return NULL;

  if (!apply_learned (&result, GGE_FN_MULTIPLY, weight, error))
    g_prefix_error (error, _ ("%s, weight: "), op->name);
  else if (!apply_learned (&result, GGE_FN_ADD, bias, error))
    g_prefix_error (error, _ ("%s, bias: "), op->name);
  else
    return g_steal_pointer (&result);
  return NULL;
}

/**
 * ggo_tensor_layer_norm:
 * @self: a tensor of floats
 * @weight: (nullable): factors that broadcast to @self
 * @bias: (nullable): terms that broadcast to @self
 * @epsilon: what is added to the variance
 * @error: return location for an error
 *
 * Computes `(x - mean) / sqrt(variance + epsilon) * weight + bias` over the last axis.
 *
 * The weight and the bias become nodes of their own, which a plan fuses into one step.
 *
 * Returns: (transfer full): the normalised tensor, or %NULL on error
 */
GgoTensor *
ggo_tensor_layer_norm (GgoTensor *self,
                       GgoTensor *weight,
                       GgoTensor *bias,
                       double epsilon,
                       GError **error)
{
  return normalize (self, &gge_op_layer_norm, weight, bias, epsilon, error);
}

/**
 * ggo_tensor_rms_norm:
 * @self: a tensor of floats
 * @weight: (nullable): factors that broadcast to @self
 * @epsilon: what is added to the mean square
 * @error: return location for an error
 *
 * Computes `x / sqrt(mean(x²) + epsilon) * weight` over the last axis.
 *
 * Returns: (transfer full): the normalised tensor, or %NULL on error
 */
GgoTensor *
ggo_tensor_rms_norm (GgoTensor *self, GgoTensor *weight, double epsilon, GError **error)
{
  return normalize (self, &gge_op_rms_norm, weight, NULL, epsilon, error);
}

/**
 * ggo_tensor_rope:
 * @self: floats of shape `[..., tokens, size]`, where the size is at most 4096
 * @positions: I32 or I64 of shape `[tokens]`
 * @frequencies: floats of shape `[n]`, in radians per position
 * @pairing: which elements form a pair
 * @error: return location for an error
 *
 * Applies the rotary position embedding: turns pair `i` of each row by the angle
 * `position * frequencies[i]`.
 *
 * The first `2n` elements of a row are turned, and the rest pass through. The usual frequencies
 * are `base ** (-i / n)`; scaling for a longer context is a matter of passing others. Angles are
 * formed in double precision, so they stay exact at large positions.
 *
 * Returns: (transfer full): the rotated tensor, or %NULL on error
 */
GgoTensor *
ggo_tensor_rope (GgoTensor *self,
                 GgoTensor *positions,
                 GgoTensor *frequencies,
                 GgoRopePairing pairing,
                 GError **error)
{
  GgoTensor *inputs[] = { self, positions, frequencies };
  GgeRopePairing params = (GgeRopePairing) pairing;

  return ggo_tensor_apply (&gge_op_rope, inputs, G_N_ELEMENTS (inputs), &params, error);
}

/**
 * ggo_tensor_attention:
 * @self: the queries, of shape `[..., heads, tokens, size]`
 * @key: of shape `[..., key_heads, capacity, size]`
 * @value: of shape `[..., key_heads, capacity, value_size]`
 * @options: (nullable): what each query may see, and the scale; they are read during this call
 * @error: return location for an error
 *
 * Computes `softmax(query @ key.T * scale + mask) @ value` without storing the scores.
 *
 * Each run of `heads / key_heads` query heads shares one key head. The batch axes broadcast. All
 * three operands may be F32, F16 or BF16, each on its own, and keys and values also Q8_0. They
 * are read where they lie, also through a slice or a permutation. Sizes are at most 4096.
 *
 * A query that sees no key gives zeros. Values within the valid length must be finite, even where
 * they are masked; nothing past that length is read.
 *
 * Returns: (transfer full): a tensor of shape `[..., heads, tokens, value_size]` in the type of
 *   @self, or %NULL on error
 */
GgoTensor *
ggo_tensor_attention (GgoTensor *self,
                      GgoTensor *key,
                      GgoTensor *value,
                      GgoAttentionOptions *options,
                      GError **error)
{
  GgoTensor *inputs[6] = { self, key, value };
  gsize n_inputs = 3;
  GgeAttentionParams params = { 0 };

  g_return_val_if_fail (options == NULL || GGO_IS_ATTENTION_OPTIONS (options), NULL);

  if (options != NULL)
    {
      params.window = ggo_attention_options_get_window (options);
      params.scale = (float) ggo_attention_options_get_scale (options);
      /* To the engine, 0 means the usual scale. */
      if (params.scale == 0 && ggo_attention_options_get_scale (options) != 0)
        {
          g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                               _ ("attention: the scale is too small for F32"));
          return NULL;
        }
      params.fill_limit = ggo_attention_options_get_fill_limit (options);
      if (ggo_attention_options_get_causal (options))
        params.flags |= GGE_ATTENTION_CAUSAL;
      if (ggo_attention_options_get_ring (options))
        params.flags |= GGE_ATTENTION_RING;
      if (ggo_attention_options_get_length (options) != NULL)
        {
          params.flags |= GGE_ATTENTION_HAS_LENGTH;
          inputs[n_inputs++] = ggo_attention_options_get_length (options);
        }
      if (ggo_attention_options_get_sinks (options) != NULL)
        {
          params.flags |= GGE_ATTENTION_HAS_SINKS;
          inputs[n_inputs++] = ggo_attention_options_get_sinks (options);
        }
      if (ggo_attention_options_get_mask (options) != NULL)
        {
          params.flags |= GGE_ATTENTION_HAS_MASK;
          inputs[n_inputs++] = ggo_attention_options_get_mask (options);
        }
    }
  return ggo_tensor_apply (&gge_op_attention, inputs, n_inputs, &params, error);
}

/**
 * ggo_tensor_linear_attention:
 * @self: the queries, of shape `[..., key_heads, tokens, size]`
 * @key: of the same shape
 * @value: of shape `[..., heads, tokens, value_size]`
 * @state: the state before the first token, of shape `[..., heads, size, value_size]`
 * @log_decay: of shape `[..., heads, tokens]`
 * @beta: (nullable): of the same shape, for the delta rule
 * @error: return location for an error
 *
 * Runs the recurrence of Mamba2 or, with @beta, that of a gated delta net. For each head, and for
 * each token in turn:
 *
 * ```
 * state = state * exp(log_decay)
 * update = value                          # without beta
 * update = beta * (value - key @ state)   # with it
 * state = state + outer(key, update)
 * output = query @ state
 * ```
 *
 * Each run of `heads / key_heads` heads shares one query and key. Operands may be of any float
 * type, and `size` is at most 4096. The results have the same bits however a sequence is cut into
 * calls.
 *
 * Returns: (transfer container) (element-type GgoTensor): the outputs, with the shape of @value,
 *   and the state after the last token, both F32; or %NULL on error
 *
 * Since: 0.2
 */
GPtrArray *
ggo_tensor_linear_attention (GgoTensor *self,
                             GgoTensor *key,
                             GgoTensor *value,
                             GgoTensor *state,
                             GgoTensor *log_decay,
                             GgoTensor *beta,
                             GError **error)
{
  GgoTensor *inputs[] = { self, key, value, state, log_decay, beta };
  g_autoptr (GgoTensor) both = ggo_tensor_apply (
      &gge_op_linear_attention, inputs, G_N_ELEMENTS (inputs) - (beta == NULL), NULL, error);
  g_autoptr (GPtrArray) results = g_ptr_array_new_with_free_func (g_object_unref);
  gint64 cuts[] = { 0, 0, G_MAXINT64 };
  const gint64 *shape;
  gsize rank;

  if (both == NULL)
    return NULL;

  shape = ggo_tensor_get_shape (value, &rank);
  cuts[1] = rank >= 2 ? shape[rank - 2] : 0;
  for (int i = 0; i < 2; i++)
    {
      GgoTensor *part = ggo_tensor_slice (both, -2, cuts[i], cuts[i + 1], 1, error);

      if (part == NULL)
        return NULL;
      g_ptr_array_add (results, part);
    }
  return g_steal_pointer (&results);
}
