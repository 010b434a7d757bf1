#include "ggml-gobject/models/generation/ggo-decoding-private.h"

#include "ggml-gobject/core/call/ggo-call-group-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/models/decoder/ggo-step-private.h"
#include "ggml-gobject/models/generation/ggo-guesser-private.h"

/* One for each size of a step with guesses. */
#define N_PLANS 4

struct GgoDecoding
{
  GgoSequence *sequence;
  GArray *tokens;
  GCancellable *cancellable;

  gboolean may_share;
  GgoGroupMember *member; /* NULL while it shares no batch */
  gboolean is_pending;    /* its group has the step, and so the sequence */

  GgoGuesser *guesser; /* NULL if it does not guess */
  GgoPlanCache *plans;
  int n_guessed;

  /* While a step with guesses has its logits, it is open: the sequence lacks its rows. */
  GgoStep step;
  gint32 rows[GGO_MAX_EXACT_SPAN];

  /* How many tokens the latest logits followed. Without guesses, the sequence has as many. */
  guint n_read;
};

static gboolean
run_together (gpointer *steps, guint n_steps, gpointer *plans, GCancellable *cancellable)
{
  if (*plans == NULL)
    *plans = ggo_plan_cache_new (1);
  return ggo_steps_compute ((GgoStep **) steps, n_steps, *plans, cancellable, NULL);
}

static const GgoGroupClass group_class = { run_together, (GDestroyNotify) ggo_plan_cache_free };

GgoDecoding *
ggo_decoding_new (GgoSequence *sequence, GArray *tokens, GCancellable *cancellable)
{
  gboolean is_invariant = ggo_decoder_is_batch_invariant (sequence->decoder);
  GgoDecoding *self = g_new0 (GgoDecoding, 1);

  self->sequence = sequence;
  self->tokens = tokens;
  self->cancellable = cancellable;
  self->plans = ggo_plan_cache_new (N_PLANS);
  self->may_share = is_invariant;
  if (sequence->speculates && (is_invariant || sequence->draft != NULL))
    self->guesser = ggo_guesser_new (sequence->draft, sequence->decoder->vocabulary_size,
                                     ggo_cache_is_recurrent (sequence->cache));
  return self;
}

static void
close_step (GgoDecoding *self)
{
  if (self->step.logits != NULL)
    ggo_step_commit (&self->step, (int) (self->n_read - self->sequence->tokens->len));
  ggo_step_clear (&self->step);
}

void
ggo_decoding_free (GgoDecoding *self)
{
  close_step (self);
  g_clear_pointer (&self->member, ggo_group_member_free);
  g_clear_pointer (&self->guesser, ggo_guesser_free);
  ggo_discard (self->plans, (GDestroyNotify) ggo_plan_cache_free, self->cancellable);
  g_free (self);
}

static const gint32 *
get_ids (GgoDecoding *self)
{
  return (gconstpointer) self->tokens->data;
}

static int
count_unread (GgoDecoding *self)
{
  return (int) (self->tokens->len - self->sequence->tokens->len);
}

/* Whether the open step has a row for the one token that was added. */
static gboolean
was_guessed (GgoDecoding *self)
{
  int row = count_unread (self) - 1;

  return self->step.logits != NULL && self->tokens->len == self->n_read + 1 &&
         row < self->step.n_rows && self->rows[row] == get_ids (self)[self->n_read];
}

/* Every row gives logits, so that one plan serves however many of them are guesses. */
static void
open_step (GgoDecoding *self, int n_guesses)
{
  int n_rows = count_unread (self) + n_guesses;

  memcpy (self->rows, get_ids (self) + self->sequence->tokens->len,
          (gsize) count_unread (self) * sizeof *self->rows);
  self->step =
      (GgoStep){ self->sequence, self->rows, n_rows, n_rows, self->sequence->priority, NULL, 0 };
}

static GgoTensor *
take_logits (GgoDecoding *self, GError **error)
{
  GgoTensor *logits = ggo_step_dup_logits (&self->step, count_unread (self) - 1, error);

  if (logits != NULL)
    self->n_read = self->tokens->len;
  else
    ggo_step_clear (&self->step);
  return logits;
}

/* Whatever goes wrong with guesses, such as a lack of memory or an overflow that only a wrong token
 * causes, the reply goes on without them. */
static GgoTensor *
give_up_guessing (GgoDecoding *self, GgoTensor *logits)
{
  if (logits == NULL)
    g_clear_pointer (&self->guesser, ggo_guesser_free);
  return logits;
}

static GgoTensor *
speculate (GgoDecoding *self, int max_guesses)
{
  int n_guesses = ggo_guesser_guess (self->guesser, self->tokens, count_unread (self), max_guesses,
                                     self->rows + count_unread (self), self->cancellable);
  gint64 started = g_get_monotonic_time ();

  if (n_guesses == 0)
    return NULL;

  open_step (self, n_guesses);
  if (!ggo_steps_compute (&(GgoStep *){ &self->step }, 1, self->plans, self->cancellable, NULL))
    return give_up_guessing (self, NULL);

  ggo_guesser_note_step (self->guesser, self->step.n_rows, g_get_monotonic_time () - started);
  return give_up_guessing (self, take_logits (self, NULL));
}

/* A recurrent cache falls behind when a guess is wrong, and the next step makes up for that. But it
 * must not make a long span of those rows, which would give them other bits. */
static guint
find_step_end (GgoDecoding *self)
{
  gboolean is_behind = self->sequence->tokens->len < self->n_read;

  return is_behind && count_unread (self) > GGO_MAX_EXACT_SPAN &&
                 self->n_read - self->sequence->tokens->len <= GGO_MAX_EXACT_SPAN
             ? self->n_read
             : self->tokens->len;
}

static GgoTensor *
step_alone (GgoDecoding *self, int n_wanted, GError **error)
{
  int n_spare = ggo_sequence_count_spare_rows (self->sequence, self->tokens->len);
  GgoTensor *logits = NULL;
  gint64 started;
  int n_rows;

  if (self->guesser != NULL && n_spare >= 0 &&
      (logits = speculate (self, MIN (n_spare, n_wanted - 1))) != NULL)
    return logits;

  started = g_get_monotonic_time ();
  n_rows = count_unread (self);
  logits = ggo_sequence_step (self->sequence, get_ids (self), find_step_end (self),
                              self->cancellable, error);
  self->n_read = self->sequence->tokens->len;
  if (logits != NULL && self->guesser != NULL && n_rows == 1)
    ggo_guesser_note_step (self->guesser, 1, g_get_monotonic_time () - started);
  if (count_unread (self) > 0)
    g_clear_object (&logits);
  return logits;
}

/* Others wait for a member, so one that must read much, as after dropping turns, is none meanwhile. */
static GgoOfferStatus
offer_step (GgoDecoding *self)
{
  gboolean is_shareable = count_unread (self) == 1;

  if (!self->may_share || ggo_sequence_count_spare_rows (self->sequence, self->tokens->len) < 0)
    {
      g_clear_pointer (&self->member, ggo_group_member_free);
      return GGO_OFFER_DECLINED;
    }

  if (self->member == NULL)
    self->member = ggo_group_member_new (&group_class, &self->step, self->cancellable);
  self->step.sequence = self->sequence;
  if (is_shareable)
    open_step (self, 0);
  return ggo_group_member_offer (self->member, ggo_step_make_key (&self->step),
                                 self->sequence->priority, is_shareable);
}

GgoTensor *
ggo_decoding_step (GgoDecoding *self, int n_wanted, GError **error)
{
  GgoOfferStatus status;
  GgoTensor *logits;

  if (self->is_pending)
    status = ggo_group_member_collect (self->member);
  else if (was_guessed (self) &&
           (logits = give_up_guessing (self, take_logits (self, NULL))) != NULL)
    {
      self->n_guessed++;
      return logits;
    }
  else
    {
      close_step (self);
      status = offer_step (self);
    }

  self->is_pending = status == GGO_OFFER_PENDING;
  if (status != GGO_OFFER_DECLINED)
    return self->is_pending ? NULL : take_logits (self, error);

  logits = step_alone (self, n_wanted, error);
  if (self->member != NULL)
    ggo_group_member_end_step (self->member);
  return logits;
}

guint
ggo_decoding_measure_step (GgoDecoding *self)
{
  if (self->is_pending)
    return 1;
  return self->step.logits != NULL ? self->tokens->len - self->n_read
                                   : ggo_sequence_measure_step (self->sequence, self->tokens->len);
}

void
ggo_decoding_finish (GgoDecoding *self)
{
  g_autoptr (GgoTensor) logits = NULL;

  close_step (self);
  g_clear_pointer (&self->member, ggo_group_member_free);
  if (self->sequence->tokens->len < self->n_read)
    logits =
        ggo_sequence_step (self->sequence, get_ids (self), self->n_read, self->cancellable, NULL);
}

int
ggo_decoding_count_guessed (GgoDecoding *self)
{
  return self->n_guessed;
}
