/* How far a reply guesses, with a made-up clock. */
#include "ggml-gobject/models/decoder/ggo-step-private.h"
#include "ggml-gobject/models/generation/ggo-guesser-private.h"

#define N_PROMPT_TOKENS 100
#define N_REPLY_TOKENS 1000

typedef gint32 (*Text) (guint position);
typedef gint64 (*Clock) (int n_rows, int step);

typedef struct
{
  int n_steps;
  int n_guessing_steps;
  gint64 time;
} Outcome;

static Outcome
reply (Text text, Clock time_step)
{
  g_autoptr (GArray) tokens = g_array_new (FALSE, FALSE, sizeof (gint32));
  GgoGuesser *guesser = ggo_guesser_new (NULL, G_MAXINT, FALSE);
  gint32 guesses[GGO_MAX_EXACT_SPAN];
  Outcome outcome = { 0 };

  while (tokens->len < N_PROMPT_TOKENS)
    g_array_append_vals (tokens, &(gint32){ text (tokens->len) }, 1);

  for (; tokens->len < N_PROMPT_TOKENS + N_REPLY_TOKENS; outcome.n_steps++)
    {
      /* A reply that joins a group for a moment has steps without guesses. */
      int max_guesses = outcome.n_steps < 2 ? 0 : GGO_MAX_EXACT_SPAN - 1;
      int n_guesses = ggo_guesser_guess (guesser, tokens, 1, max_guesses, guesses, NULL);
      gint64 time = time_step (1 + n_guesses, outcome.n_steps);

      ggo_guesser_note_step (guesser, 1 + n_guesses, time);
      outcome.time += time;
      outcome.n_guessing_steps += n_guesses > 0;

      for (int i = 0; i <= n_guesses; i++)
        {
          gint32 token = text (tokens->len);

          g_array_append_val (tokens, token);
          if (i < n_guesses && guesses[i] != token)
            break;
        }
    }

  ggo_guesser_free (guesser);
  return outcome;
}

static gint32
repeat (guint position)
{
  return (gint32) (position % 70);
}

/* Three tokens come again and again, but never with the same successor. */
static gint32
mislead (guint position)
{
  return (gint32) (position % 4 < 3 ? position % 4 : position);
}

static gint64
time_cheap_rows (int n_rows, int step)
{
  return 1000 + 50 * n_rows;
}

static gint64
time_dear_rows (int n_rows, int step)
{
  return 2000 * n_rows - 1000;
}

static gint64
time_busy_start (int n_rows, int step)
{
  return n_rows > 1 && step < 12 ? 100000 : time_cheap_rows (n_rows, step);
}

static void
test_repeated_text (void)
{
  g_assert_cmpint (reply (repeat, time_cheap_rows).n_steps, <, N_REPLY_TOKENS / 10);
}

static void
test_misleading_text (void)
{
  g_assert_cmpint (reply (mislead, time_cheap_rows).time, <,
                   N_REPLY_TOKENS * time_cheap_rows (1, 0));
}

static void
test_slow_batches (void)
{
  g_assert_cmpint (reply (repeat, time_dear_rows).n_guessing_steps, <, N_REPLY_TOKENS / 25);
}

static void
test_busy_start (void)
{
  g_assert_cmpint (reply (repeat, time_busy_start).n_steps, <, N_REPLY_TOKENS / 5);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/guesser/repeated-text", test_repeated_text);
  g_test_add_func ("/guesser/misleading-text", test_misleading_text);
  g_test_add_func ("/guesser/slow-batches", test_slow_batches);
  g_test_add_func ("/guesser/busy-start", test_busy_start);
  return g_test_run ();
}
