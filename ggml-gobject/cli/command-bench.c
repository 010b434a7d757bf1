#include "ggml-gobject/cli/cli.h"

#include <stdlib.h>

#define MAX_RUNS 1000
#define MAX_PHASES 2

static int n_prompt_tokens = 128;
static int n_new_tokens = 32;
static int n_runs = 5;

static const GOptionEntry options[] = {
  { "prompt-tokens", 'p', 0, G_OPTION_ARG_INT, &n_prompt_tokens, "Read N tokens (default: 128)",
    "N" },
  { "max-tokens", 'n', 0, G_OPTION_ARG_INT, &n_new_tokens, "Then decode N (default: 32)", "N" },
  { "runs", 'r', 0, G_OPTION_ARG_INT, &n_runs, "Time N runs, after one to warm up (default: 5)",
    "N" },
  G_OPTION_ENTRY_NULL,
};

/* A part of a run that is timed by itself. */
typedef struct
{
  const char *name; /* NULL if the model has no such phase */
  int n_tokens;
  double seconds[1 + MAX_RUNS]; /* the first is the warm-up */
} Phase;

static gboolean
evaluate (GgoSession *session, const gint32 *tokens, int n_tokens, GError **error)
{
  g_autoptr (GgoTensor) logits =
      ggo_session_evaluate (session, tokens, (gsize) n_tokens, cli_cancellable, error);

  return logits != NULL;
}

static gboolean
time_session (CliSubject *subject, Phase *phases, int run, GError **error)
{
  int n_tokens = n_prompt_tokens + n_new_tokens;
  int n_ids = MIN (ggo_tokenizer_get_vocabulary_size (subject->tokenizer), 256);
  g_autofree gint32 *tokens = g_new (gint32, n_tokens);
  g_autoptr (GTimer) timer = g_timer_new ();

  /* Each run starts with another token, so that the session can reuse nothing. */
  for (int i = 0; i < n_tokens; i++)
    tokens[i] = (run + i) % MAX (n_ids, 1);

  phases[0].name = "prompt";
  phases[0].n_tokens = n_prompt_tokens;
  phases[1].name = n_new_tokens > 0 ? "decode" : NULL;
  phases[1].n_tokens = n_new_tokens;

  g_timer_start (timer);
  if (!evaluate (subject->session, tokens, n_prompt_tokens, error))
    return FALSE;
  phases[0].seconds[run] = g_timer_elapsed (timer, NULL);

  g_timer_start (timer);
  for (int n = n_prompt_tokens + 1; n <= n_tokens; n++)
    if (!evaluate (subject->session, tokens, n, error))
      return FALSE;
  phases[1].seconds[run] = g_timer_elapsed (timer, NULL);
  return TRUE;
}

static gboolean
time_embedder (CliSubject *subject, Phase *phase, int run, GError **error)
{
  g_autofree char *text = cli_subject_make_text (subject, n_prompt_tokens, error);
  const char *const texts[] = { text, NULL };
  gsize n_tokens;
  g_autofree gint32 *tokens =
      text != NULL ? cli_subject_encode (subject, text, &n_tokens, error) : NULL;
  g_autoptr (GgoTensor) vectors = NULL;
  g_autoptr (GTimer) timer = g_timer_new ();

  if (tokens == NULL)
    return FALSE;

  vectors = ggo_embedding_model_embed (subject->embedder, texts, cli_cancellable, error);
  phase->seconds[run] = g_timer_elapsed (timer, NULL);
  phase->name = "embed";
  phase->n_tokens = (int) n_tokens;
  return vectors != NULL;
}

static gboolean
time_onnx (CliSubject *subject, Phase *phase, int run, GError **error)
{
  g_autoptr (GTimer) timer = g_timer_new ();
  g_autoptr (GPtrArray) outputs =
      ggo_onnx_model_compute (subject->onnx, subject->inputs, cli_cancellable, error);

  phase->seconds[run] = g_timer_elapsed (timer, NULL);
  phase->name = "compute";
  return outputs != NULL;
}

static int
compare_doubles (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static void
print_phase (const Phase *phase)
{
  g_autofree double *sorted = g_memdup2 (phase->seconds + 1, (gsize) n_runs * sizeof *sorted);
  double median;

  qsort (sorted, (gsize) n_runs, sizeof *sorted, compare_doubles);
  median = (sorted[(n_runs - 1) / 2] + sorted[n_runs / 2]) / 2;

  if (!cli_wants_json)
    {
      cli_print ("%-8s%10.2f ms  (%.2f to %.2f)", phase->name, 1e3 * median, 1e3 * sorted[0],
                 1e3 * sorted[n_runs - 1]);
      if (phase->n_tokens > 0)
        cli_print (", %d tokens, %.1f tokens/s", phase->n_tokens, phase->n_tokens / median);
      cli_write ("\n");
      return;
    }

  cli_json_open (phase->name, '{');
  cli_json_double ("median_seconds", median);
  cli_json_open ("seconds", '[');
  for (int run = 1; run <= n_runs; run++)
    cli_json_double (NULL, phase->seconds[run]);
  cli_json_close (']');
  if (phase->n_tokens > 0)
    {
      cli_json_int ("n_tokens", phase->n_tokens);
      cli_json_double ("tokens_per_second", phase->n_tokens / median);
    }
  cli_json_close ('}');
}

static gboolean
run (char **arguments, GError **error)
{
  g_auto (CliSubject) subject = { 0 };
  Phase phases[MAX_PHASES] = { 0 };

  if (!cli_check_range ("--prompt-tokens", n_prompt_tokens, 1, CLI_MAX_TOKENS, error) ||
      !cli_check_range ("--max-tokens", n_new_tokens, 0, CLI_MAX_TOKENS, error) ||
      !cli_check_range ("--runs", n_runs, 1, MAX_RUNS, error) ||
      !cli_subject_load (&subject, arguments[0], error))
    return FALSE;

  for (int i = 0; i <= n_runs; i++)
    {
      cli_progress_show ("Timing", (double) i / (n_runs + 1), "");
      if (!(subject.session != NULL ? time_session (&subject, phases, i, error)
            : subject.onnx != NULL  ? time_onnx (&subject, phases, i, error)
                                    : time_embedder (&subject, phases, i, error)))
        return FALSE;
    }

  if (cli_wants_json)
    cli_json_open (NULL, '{');
  for (int i = 0; i < MAX_PHASES && phases[i].name != NULL; i++)
    print_phase (&phases[i]);
  if (cli_wants_json)
    cli_json_close ('}');
  return TRUE;
}

const CliCommand cli_bench = {
  .name = "bench",
  .arguments = "MODEL",
  .summary = "Measure the speed of a model",
  .details = "It prints the median time of each phase, and the range. Sampling is left out.\n\n"
             "  " CLI_NAME " bench model.gguf --prompt-tokens 512 --max-tokens 128 --threads 4",
  .min_arguments = 1,
  .max_arguments = 1,
  .options = { options, cli_onnx_options, cli_model_options },
  .run = run,
};
