/* What it learns, timings included, decides only how fast a reply comes and never what it says. */
#include "ggml-gobject/models/generation/ggo-guesser-private.h"

#include "ggml-gobject/models/decoder/ggo-step-private.h"

/* Steps with guesses have 2, 4, 8 or 16 rows, since each size needs a plan. */
#define N_SIZES 5
G_STATIC_ASSERT (1 << (N_SIZES - 1) == GGO_MAX_EXACT_SPAN);

/* Until they are measured: the cost of a further row and of a draft's token, in steps of one row. */
#define ROW_COST 0.25
#define DRAFT_COST 0.15

/* The expected speed-up must also pay for the plans, and for estimates that are too bold. */
#define MIN_GAIN 1.15

/* How much each outcome moves a chance. A draft that is not asked regains its first one slowly. */
#define LEARNING_RATE 0.12
#define RECOVERY_RATE 0.004
#define DRAFT_CHANCE 0.8

/* A longer match says no more. */
#define MAX_MATCH 8

/* That the token after a match of each length comes again, before any has been seen. */
static const double first_chances[MAX_MATCH + 1] = { 0, 0.1, 0.2, 0.35, 0.5, 0.6, 0.7, 0.75, 0.85 };

typedef struct
{
  guint source; /* where the tokens start that would follow */
  int length;
} Match;

typedef struct
{
  gint64 shortest;
  int count;
  guint n_tokens; /* when it was last taken */
} Timing;

struct GgoGuesser
{
  GgoSequence *draft;
  int vocabulary_size;
  gboolean is_recurrent;

  double chances[MAX_MATCH + 1];
  double draft_chance;
  Timing steps[N_SIZES];
  Timing draft_steps;

  /* What was expected to follow the first @n_tokens. */
  guint n_tokens;
  Match match;
  gint32 drafted[GGO_MAX_EXACT_SPAN];
  int n_drafted;

  guint cursor; /* how far the last long match came */
};

GgoGuesser *
ggo_guesser_new (GgoSequence *draft, int vocabulary_size, gboolean is_recurrent)
{
  GgoGuesser *self = g_new0 (GgoGuesser, 1);

  self->draft = draft;
  self->vocabulary_size = vocabulary_size;
  self->is_recurrent = is_recurrent;
  self->draft_chance = DRAFT_CHANCE;
  memcpy (self->chances, first_chances, sizeof first_chances);
  return self;
}

void
ggo_guesser_free (GgoGuesser *self)
{
  g_free (self);
}

static void
add_time (const GgoGuesser *self, Timing *timing, gint64 microseconds)
{
  timing->shortest = timing->count++ > 0 ? MIN (timing->shortest, microseconds) : microseconds;
  timing->n_tokens = self->n_tokens;
}

void
ggo_guesser_note_step (GgoGuesser *self, int n_rows, gint64 microseconds)
{
  for (int size = 0; size < N_SIZES; size++)
    if (n_rows == 1 << size)
      add_time (self, &self->steps[size], MAX (microseconds, 1));
}

/* The first time has the making of a plan in it, so it counts only together with the second. What
 * seems slow is avoided and so not timed again, though another program may just have had the core.
 * Hence it gets further chances, at intervals that double. */
static double
estimate_cost (const GgoGuesser *self, const Timing *timing, double otherwise)
{
  gboolean is_stale = self->n_tokens - timing->n_tokens > 2u << MIN (timing->count, 20);
  double measured;

  if (timing->count < 2 || self->steps[0].count < 2)
    return otherwise;

  measured = (double) timing->shortest / (double) self->steps[0].shortest;
  return is_stale ? MIN (measured, otherwise) : measured;
}

static gboolean
learn_chance (double *chance, gboolean was_right)
{
  *chance += LEARNING_RATE * (was_right - *chance);
  return was_right;
}

/* A match is scored whether or not it was used, so finding out that guesses fail costs nothing. */
static void
learn (GgoGuesser *self, const gint32 *ids, guint n_tokens)
{
  const gint32 *added = ids + self->n_tokens;
  int n_added = n_tokens > self->n_tokens ? (int) (n_tokens - self->n_tokens) : 0;

  for (int i = 0; i < n_added && self->match.length > 0; i++)
    {
      int length = MIN (self->match.length + i, MAX_MATCH);

      if (!learn_chance (&self->chances[length], added[i] == ids[self->match.source + (guint) i]))
        break;
      if (length > MAX_MATCH / 2)
        self->cursor = self->match.source + (guint) i;
    }

  for (int i = 0; i < MIN (n_added, self->n_drafted); i++)
    if (!learn_chance (&self->draft_chance, added[i] == self->drafted[i]))
      break;
  if (self->n_drafted == 0)
    self->draft_chance += RECOVERY_RATE * (DRAFT_CHANCE - self->draft_chance);

  self->n_tokens = n_tokens;
  self->n_drafted = 0;
}

/* Of matches that are equally long, the first after the cursor wins: there a quotation goes on after
 * a correction. Otherwise the latest does. */
static Match
find_match (const GgoGuesser *self, const gint32 *ids, guint n_tokens)
{
  Match best = { 0 };

  for (guint source = n_tokens - 1; source > 0; source--)
    {
      int length = 0, longest = (int) MIN (source, 2 * MAX_MATCH);

      while (length < longest &&
             ids[source - 1 - (guint) length] == ids[n_tokens - 1 - (guint) length])
        length++;
      if (length > best.length ||
          (length == best.length && self->cursor > 0 && source > self->cursor))
        best = (Match){ source, length };
      if (best.length == 2 * MAX_MATCH && source <= self->cursor + 1)
        break;
    }
  return best;
}

/* Gives the number of guesses with the highest speed-up, if that exceeds @gain, and sets that. */
static int
choose_count (const GgoGuesser *self,
              gboolean by_draft,
              int n_unread,
              int max_guesses,
              double *gain)
{
  double draft_cost = by_draft ? estimate_cost (self, &self->draft_steps, DRAFT_COST) : 0;
  double all_right = 1, n_expected = 1, cost = 1, row_cost = ROW_COST;
  int n_guesses = 0, best = 0;

  for (int size = 1; size < N_SIZES && (1 << size) - n_unread <= max_guesses; size++)
    {
      int n_rows = 1 << size;
      double total;

      for (; n_guesses < n_rows - n_unread; n_guesses++)
        {
          all_right *= by_draft ? self->draft_chance
                                : self->chances[MIN (self->match.length + n_guesses, MAX_MATCH)];
          n_expected += all_right;
        }

      /* Rows were cheap in a smaller step if it waited for memory, so that says only half. */
      cost += (row_cost + ROW_COST) / 2 * n_rows / 2;
      cost = estimate_cost (self, &self->steps[size], cost);
      row_cost = MAX (cost - 1, 0) / (n_rows - 1);

      /* After a wrong guess, recurrent layers read the right ones again. */
      total = 1 + n_guesses * (row_cost + draft_cost) +
              (self->is_recurrent ? (1 - all_right) * n_expected * row_cost : 0);
      if (n_expected / total > *gain)
        {
          *gain = n_expected / total;
          best = n_guesses;
        }
    }
  return best;
}

static gint32
find_likeliest (GgoTensor *logits, int n_candidates)
{
  g_autoptr (GBytes) bytes = ggo_tensor_peek_bytes (logits, NULL, NULL);
  const float *scores = bytes != NULL ? g_bytes_get_data (bytes, NULL) : NULL;
  gint32 best = 0;

  for (gint32 i = 1; scores != NULL && i < n_candidates; i++)
    if (scores[i] > scores[best])
      best = i;
  return best;
}

/* Gives the logits after @tokens, or NULL. A draft that is far behind reads one batch each time,
 * so that the reply is not held up. One that fails is of no more use. */
static GgoTensor *
step_draft (GgoGuesser *self, const GArray *tokens, GCancellable *cancellable)
{
  GgoSequence *draft = self->draft;
  guint end = draft->tokens->len + GGO_MAX_BATCH;
  GgoTensor *logits = NULL;

  while (draft->tokens->len < MIN (tokens->len, end))
    {
      g_clear_object (&logits);
      logits =
          ggo_sequence_step (draft, (const gint32 *) tokens->data, tokens->len, cancellable, NULL);
      if (logits == NULL)
        {
          self->draft = NULL;
          return NULL;
        }
    }

  if (draft->tokens->len < tokens->len)
    g_clear_object (&logits);
  return logits;
}

static int
ask_draft (GgoGuesser *self, GArray *tokens, int n_guesses, GCancellable *cancellable)
{
  if (!ggo_sequence_seek (self->draft, (const gint32 *) tokens->data, tokens->len, NULL,
                          cancellable, NULL))
    self->draft = NULL;

  while (self->draft != NULL && self->n_drafted < n_guesses &&
         tokens->len <= (guint) self->draft->length)
    {
      gint64 started = g_get_monotonic_time ();
      g_autoptr (GgoTensor) logits = step_draft (self, tokens, cancellable);

      if (logits == NULL)
        break;
      self->drafted[self->n_drafted] = find_likeliest (
          logits, MIN (self->draft->decoder->vocabulary_size, self->vocabulary_size));
      g_array_append_vals (tokens, &self->drafted[self->n_drafted++], 1);
      add_time (self, &self->draft_steps, g_get_monotonic_time () - started);
    }

  g_array_set_size (tokens, self->n_tokens);
  return self->n_drafted;
}

int
ggo_guesser_guess (GgoGuesser *self,
                   GArray *tokens,
                   int n_unread,
                   int max_guesses,
                   gint32 *guesses,
                   GCancellable *cancellable)
{
  const gint32 *ids = (const gint32 *) tokens->data;
  double gain = MIN_GAIN;
  int n_quoted, n_drafted;

  learn (self, ids, tokens->len);
  self->match = find_match (self, ids, tokens->len);
  n_quoted = choose_count (self, FALSE, n_unread, max_guesses, &gain);

  /* A draft may well cost more than it saves, which shows only beside steps without it. */
  n_drafted = self->draft != NULL && self->steps[0].count >= 2
                  ? choose_count (self, TRUE, n_unread, max_guesses, &gain)
                  : 0;

  if (n_drafted > 0)
    {
      n_drafted = ask_draft (self, tokens, n_drafted, cancellable);
      memcpy (guesses, self->drafted, (gsize) n_drafted * sizeof *guesses);
      return n_drafted;
    }

  /* A passage that runs into the present repeats. */
  for (guint i = 0, at = self->match.source; i < (guint) n_quoted; i++, at++)
    guesses[i] = at < tokens->len ? ids[at] : guesses[at - tokens->len];
  return n_quoted;
}
