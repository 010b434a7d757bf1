#include "ggml-gobject/text/sampling/ggo-pick-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-vfunc-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/text/sampling/ggo-sampler-private.h"
#include "ggml-gobject/text/sampling/ggo-standard-sampler-private.h"

#include <string.h>

/* The turn of one of the app's samplers. */
typedef struct
{
  GgoSampler *sampler;
  const GgoPick *pick;
  GgoScores *scores;
  GCancellable *cancellable;
  gint32 token;
  GError *error;
} Turn;

static GgoTensor *
show_logits (Turn *turn)
{
  return turn->scores->copy != NULL ? ggo_scores_to_tensor (turn->scores, &turn->error)
                                    : g_object_ref (turn->pick->logits);
}

static GArray *
show_tokens (Turn *turn)
{
  const GArray *tokens = turn->pick->tokens;

  /* With room for one, since bindings dislike an array whose data is NULL. */
  return g_array_append_vals (g_array_sized_new (FALSE, FALSE, sizeof (gint32), 1), tokens->data,
                              tokens->len);
}

static void
end_vfunc (Turn *turn, GgoVfuncCall *call)
{
  g_prefix_error (&call->failure, _ ("The sampler %s: "), G_OBJECT_TYPE_NAME (turn->sampler));
  ggo_vfunc_end (call, &turn->error);
}

static void
adjust (gpointer data)
{
  Turn *turn = data;
  const char *name = G_OBJECT_TYPE_NAME (turn->sampler);
  g_autoptr (GgoTensor) logits = show_logits (turn);
  g_autoptr (GArray) tokens = show_tokens (turn);
  g_autoptr (GgoTensor) result = NULL;
  g_auto (GgoScores) adjusted = { 0 };
  GgoVfuncCall call;
  float *values;

  ggo_vfunc_begin (&call);
  if (logits != NULL)
    result = GGO_SAMPLER_GET_CLASS (turn->sampler)
                 ->adjust (turn->sampler, logits, tokens, turn->cancellable, &turn->error);
  end_vfunc (turn, &call);
  if (turn->error != NULL)
    return;

  if (result == NULL)
    g_set_error (&turn->error, GGO_ERROR, GGO_ERROR_OPERATOR,
                 _ ("The sampler %s gave no logits: its adjust() must return a tensor"), name);
  else if (!ggo_scores_init (&adjusted, result, &turn->error))
    g_prefix_error (&turn->error, _ ("The sampler %s: "), name);
  else if (adjusted.length != turn->scores->length)
    g_set_error (&turn->error, GGO_ERROR, GGO_ERROR_SHAPE,
                 _ ("The sampler %s gave %d logits for a vocabulary of %d"), name,
                 (int) adjusted.length, (int) turn->scores->length);
  else if ((values = ggo_scores_edit (turn->scores, &turn->error)))
    memcpy (values, adjusted.values, adjusted.length * sizeof *values);
}

static void
choose (gpointer data)
{
  Turn *turn = data;
  GgoSamplerClass *klass = GGO_SAMPLER_GET_CLASS (turn->sampler);
  const char *name = G_OBJECT_TYPE_NAME (turn->sampler);
  g_autoptr (GgoTensor) logits = show_logits (turn);
  g_autoptr (GArray) tokens = show_tokens (turn);
  GgoVfuncCall call;
  gboolean chosen;

  ggo_vfunc_begin (&call);
  chosen =
      logits != NULL && klass->choose != NULL &&
      klass->choose (turn->sampler, logits, tokens, turn->cancellable, &turn->token, &turn->error);
  end_vfunc (turn, &call);
  if (turn->error != NULL)
    return;

  if (!chosen)
    g_set_error (&turn->error, GGO_ERROR, GGO_ERROR_OPERATOR,
                 _ ("The sampler %s chose no token: its choose() must return true and the token"),
                 name);
  else if (turn->token < 0 || (gsize) turn->token >= turn->scores->length)
    g_set_error (&turn->error, GGO_ERROR, GGO_ERROR_OPERATOR,
                 _ ("The sampler %s chose token %d, outside a vocabulary of %d"), name, turn->token,
                 (int) turn->scores->length);
  else if (turn->pick->allowed != NULL && !ggo_token_mask_allows (turn->pick->allowed, turn->token))
    g_set_error (&turn->error, GGO_ERROR, GGO_ERROR_OPERATOR,
                 _ ("The sampler %s chose token %d, which the grammar rules out here"), name,
                 turn->token);
}

static gboolean
take_turn (void (*func) (gpointer data), Turn *turn, GError **error)
{
  if (ggo_sampler_is_thread_safe (turn->sampler))
    func (turn);
  else if (!ggo_call_invoke (func, turn))
    g_set_error_literal (&turn->error, G_IO_ERROR, G_IO_ERROR_CANCELLED,
                         _ ("Sampling was cancelled"));

  if (g_cancellable_set_error_if_cancelled (turn->cancellable, error))
    g_clear_error (&turn->error);
  else if (turn->error != NULL)
    g_propagate_error (error, g_steal_pointer (&turn->error));
  else
    return TRUE;
  return FALSE;
}

/* What a standard sampler among the @n_earlier stages has set holds for the draw too. */
static gint32
draw (GgoStandardSampler *last,
      GgoSampler *const *earlier,
      guint n_earlier,
      GgoScores *scores,
      GgoPick pick,
      GError **error)
{
  GgoStandardSampler *seeded = NULL;
  GgoSampling defaults = { 0 };

  if (pick.defaults != NULL)
    {
      defaults = *pick.defaults;
      pick.defaults = &defaults;
    }
  for (guint i = 0; i < n_earlier; i++)
    if (GGO_IS_STANDARD_SAMPLER (earlier[i]))
      {
        GgoStandardSampler *stage = GGO_STANDARD_SAMPLER (earlier[i]);

        ggo_standard_sampler_strike_out (stage, &defaults);
        if (ggo_standard_sampler_has_seed (stage) && !ggo_standard_sampler_has_seed (last))
          seeded = stage;
      }
  return ggo_standard_sampler_draw (last, seeded, scores, &pick, error);
}

gint32
ggo_sampler_pick (GgoSampler *self, const GgoPick *pick, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoStandardSampler) standard = NULL;
  g_auto (GgoScores) scores = { 0 };
  Turn turn = { .pick = pick, .scores = &scores, .cancellable = cancellable, .token = -1 };
  guint n_stages;
  GgoSampler *const *stages = ggo_sampler_list_stages (&self, &n_stages);

  if (!ggo_scores_init (&scores, pick->logits, error) ||
      !ggo_scores_check_tokens (&scores, (gconstpointer) pick->tokens->data, pick->tokens->len,
                                error) ||
      !ggo_scores_mask (&scores, pick->allowed, error))
    return -1;

  for (guint i = 0; i < n_stages; i++)
    {
      turn.sampler = stages[i];
      if (GGO_IS_STANDARD_SAMPLER (stages[i]))
        {
          if (i + 1 == n_stages)
            return draw (GGO_STANDARD_SAMPLER (stages[i]), stages, i, &scores, *pick, error);
          if (!ggo_standard_sampler_adjust (GGO_STANDARD_SAMPLER (stages[i]), &scores, pick, error))
            return -1;
        }
      else if (GGO_SAMPLER_GET_CLASS (stages[i])->adjust != NULL &&
               (!take_turn (adjust, &turn, error) ||
                !ggo_scores_mask (&scores, pick->allowed, error)))
        return -1;
    }

  if (ggo_sampler_chooses_itself (self))
    return take_turn (choose, &turn, error) ? turn.token : -1;
  standard = ggo_standard_sampler_new ();
  return draw (standard, stages, n_stages, &scores, *pick, error);
}

gboolean
ggo_sampler_chooses_itself (GgoSampler *self)
{
  guint n_stages;
  GgoSampler *const *stages = ggo_sampler_list_stages (&self, &n_stages);
  GgoSampler *last = stages[n_stages - 1];
  GgoSamplerClass *klass = GGO_SAMPLER_GET_CLASS (last);

  return !GGO_IS_STANDARD_SAMPLER (last) && (klass->choose != NULL || klass->adjust == NULL);
}

gboolean
ggo_sampler_invokes (GgoSampler *self)
{
  guint n_stages;
  GgoSampler *const *stages = ggo_sampler_list_stages (&self, &n_stages);

  for (guint i = 0; i < n_stages; i++)
    if (!ggo_sampler_is_thread_safe (stages[i]))
      return TRUE;
  return FALSE;
}
