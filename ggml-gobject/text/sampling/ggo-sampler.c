#include "ggml-gobject/text/sampling/ggo-sampler-private.h"

#include "ggml-gobject/core/base/ggo-vfunc-private.h"
#include "ggml-gobject/text/sampling/ggo-pick-private.h"
#include "ggml-gobject/text/sampling/ggo-scores-private.h"

/**
 * GgoSampler:
 *
 * Picks a language model's next token.
 *
 * Use [class@GGML.StandardSampler], or derive a class that implements
 * [vfunc@GGML.Sampler.adjust], [vfunc@GGML.Sampler.choose] or both. [class@GGML.SamplerChain] joins
 * several.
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
 * Picks the next token. Those that a grammar rules out have a logit of minus infinity, and to choose
 * one is an error.
 *
 * It is called on the thread of a blocking call, or on the main context of an asynchronous one.
 * In Python return `(True, token)`, and in JavaScript `[true, token]`: an exception reaches C as
 * zeros, which the boolean tells from a choice of token 0.
 *
 * Returns: whether a token was chosen
 */

/**
 * GgoSamplerClass::adjust:
 * @self: a sampler
 * @logits: an F32 score for each token of the vocabulary
 * @tokens: (element-type gint32): the tokens so far, the prompt included
 * @cancellable: (nullable): tells a slow sampler to give up
 * @error: return location for an error
 *
 * Changes the logits for whatever picks the token: [vfunc@GGML.Sampler.choose], the next sampler of
 * a chain, or else a [class@GGML.StandardSampler] with none of its properties set. It cannot bring
 * back a token that a grammar rules out. It is called where `choose` is.
 *
 * Returns: (transfer full): as many logits, as F32
 *
 * Since: 0.2
 */

G_DEFINE_TYPE (GgoSampler, ggo_sampler, G_TYPE_OBJECT)

static void
ggo_sampler_class_init (GgoSamplerClass *klass)
{
}

static void
ggo_sampler_init (GgoSampler *self)
{
}

/**
 * ggo_sampler_class_set_thread_safe: (skip)
 * @klass: the class of a sampler written in C
 *
 * Lets a reply call the sampler on the thread that computes it, and so without waiting for the main
 * context. Replies that share a sampler may then call it at the same time.
 *
 * Call this in `class_init`. Subclasses do not inherit it, since a binding may define them.
 *
 * Since: 0.2
 */
void
ggo_sampler_class_set_thread_safe (GgoSamplerClass *klass)
{
  g_return_if_fail (GGO_IS_SAMPLER_CLASS (klass));

  klass->thread_safe_type = G_TYPE_FROM_CLASS (klass);
}

gboolean
ggo_sampler_is_thread_safe (GgoSampler *self)
{
  return GGO_SAMPLER_GET_CLASS (self)->thread_safe_type == G_OBJECT_TYPE (self);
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
  g_auto (GgoScores) scores = { 0 };

  g_return_val_if_fail (GGO_IS_SAMPLER (self), -1);
  g_return_val_if_fail (tokens != NULL || n_tokens == 0, -1);

  /* Before the tokens are copied, since they may be too many. */
  if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
      !ggo_scores_init (&scores, logits, error) ||
      !ggo_scores_check_tokens (&scores, tokens, n_tokens, error))
    return -1;

  history = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (gint32)), tokens, n_tokens);
  return ggo_sampler_pick (self, &(GgoPick){ .logits = logits, .tokens = history }, cancellable,
                           error);
}

/**
 * ggo_sampler_fail:
 * @self: a sampler
 * @message: what went wrong
 *
 * Makes the [vfunc@GGML.Sampler.choose] or [vfunc@GGML.Sampler.adjust] that calls this fail with
 * %GGO_ERROR_OPERATOR, whatever it returns.
 *
 * This is for bindings that cannot hand a `GError` back from a virtual function.
 *
 * Since: 0.2
 */
void
ggo_sampler_fail (GgoSampler *self, const char *message)
{
  g_return_if_fail (GGO_IS_SAMPLER (self));
  g_return_if_fail (message != NULL);

  ggo_vfunc_fail (message);
}
