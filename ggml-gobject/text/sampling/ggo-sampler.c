#include "ggml-gobject/text/sampling/ggo-sampler-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/call/ggo-call-private.h"

/* The longest context that a model can have. */
#define MAX_TOKENS (1 << 24)

/**
 * GgoSampler:
 *
 * Picks a language model's next token.
 *
 * Use [class@GGML.StandardSampler], or derive a class that implements
 * [vfunc@GGML.Sampler.choose].
 */

/**
 * GgoSamplerClass::choose:
 * @self: a sampler
 * @logits: an F32 score for each token of the vocabulary
 * @tokens: (element-type gint32): the tokens so far, the prompt included
 * @cancellable: (nullable): tells a slow sampler to give up
 * @token: (out): the choice
 * @error: return location for an error
 *
 * Picks the next token.
 *
 * It is called on the thread of a blocking call, or on the main context of an asynchronous one.
 * In Python return `(True, token)`, and in JavaScript `[true, token]`: an exception reaches C as
 * zeros, which the boolean tells from a choice of token 0.
 *
 * Returns: whether a token was chosen
 */

G_DEFINE_TYPE (GgoSampler, ggo_sampler, G_TYPE_OBJECT)

typedef struct
{
  GgoSampler *sampler;
  GgoTensor *logits;
  GArray *tokens;
  GCancellable *cancellable;
  gboolean chosen;
  gint32 token;
  GError *error;
} Choice;

static void
ggo_sampler_class_init (GgoSamplerClass *klass)
{
}

static void
ggo_sampler_init (GgoSampler *self)
{
}

gint32
ggo_sampler_check (GgoTensor *logits, const gint32 *tokens, gsize n_tokens, GError **error)
{
  gsize rank = 0;
  const gint64 *shape = GGO_IS_TENSOR (logits) ? ggo_tensor_get_shape (logits, &rank) : NULL;
  gint64 size = rank > 0 ? shape[rank - 1] : 0;

  if (!GGO_IS_TENSOR (logits) || ggo_tensor_get_data_type (logits) == GGO_DATA_TYPE_INVALID)
    {
      g_set_error_literal (
          error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
          "sample: the logits are missing, released, or made without a constructor");
      return 0;
    }
  if (ggo_tensor_get_data_type (logits) != GGO_DATA_TYPE_F32 || size <= 0 || size > G_MAXINT32 ||
      size != ggo_tensor_get_n_elements (logits))
    {
      g_autofree char *description = ggo_tensor_to_string (logits);

      g_set_error (error, GGO_ERROR,
                   ggo_tensor_get_data_type (logits) != GGO_DATA_TYPE_F32 ? GGO_ERROR_TYPE
                                                                          : GGO_ERROR_SHAPE,
                   "sample: the logits must be one row of F32, not %s", description);
      return 0;
    }
  if (n_tokens > MAX_TOKENS)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT,
                   "sample: the tokens so far are more than the limit of %d", MAX_TOKENS);
      return 0;
    }

  for (gsize i = 0; i < n_tokens; i++)
    if (tokens[i] < 0 || tokens[i] >= size)
      {
        g_set_error (error, GGO_ERROR, GGO_ERROR_OUT_OF_RANGE,
                     "sample: token %d is outside a vocabulary of %d", tokens[i], (gint32) size);
        return 0;
      }
  return (gint32) size;
}

static void
choose (gpointer data)
{
  Choice *choice = data;
  GgoSamplerClass *klass = GGO_SAMPLER_GET_CLASS (choice->sampler);

  if (klass->choose)
    choice->chosen = klass->choose (choice->sampler, choice->logits, choice->tokens,
                                    choice->cancellable, &choice->token, &choice->error);
}

/**
 * ggo_sampler_sample:
 * @self: a sampler
 * @logits: one row of F32, with a score for each token of the vocabulary
 * @tokens: (array length=n_tokens) (nullable): the tokens so far
 * @n_tokens: their number
 * @cancellable: (nullable): handed to [vfunc@GGML.Sampler.choose]
 * @error: return location for an error
 *
 * Picks the next token. The logits stay as they are.
 *
 * Returns: the token, or -1 on failure
 */
gint32
ggo_sampler_sample (GgoSampler *self,
                    GgoTensor *logits,
                    const gint32 *tokens,
                    gsize n_tokens,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (GArray) history = NULL;
  Choice choice = { .sampler = self, .logits = logits, .cancellable = cancellable, .token = -1 };
  gint32 size;

  g_return_val_if_fail (GGO_IS_SAMPLER (self), -1);
  g_return_val_if_fail (tokens != NULL || n_tokens == 0, -1);

  size = ggo_sampler_check (logits, tokens, n_tokens, error);
  if (size == 0)
    return -1;

  /* With room for one, since bindings dislike an array whose data is NULL. */
  history = g_array_sized_new (FALSE, FALSE, sizeof (gint32), 1);
  choice.tokens = g_array_append_vals (history, tokens, n_tokens);
  if (!ggo_sampler_invokes (self))
    choose (&choice);
  else if (!ggo_call_invoke (choose, &choice))
    g_set_error_literal (&choice.error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "Sampling was cancelled");

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    g_clear_error (&choice.error);
  else if (choice.error)
    g_propagate_error (error, choice.error);
  else if (!choice.chosen)
    g_set_error (error, GGO_ERROR, GGO_ERROR_OPERATOR,
                 "The sampler %s chose no token: its choose() must return true and the token",
                 G_OBJECT_TYPE_NAME (self));
  else if (choice.token < 0 || choice.token >= size)
    g_set_error (error, GGO_ERROR, GGO_ERROR_OPERATOR,
                 "The sampler %s chose token %d, outside a vocabulary of %d",
                 G_OBJECT_TYPE_NAME (self), choice.token, size);
  else
    return choice.token;
  return -1;
}
