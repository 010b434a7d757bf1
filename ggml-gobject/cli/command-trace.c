#include "ggml-gobject/cli/cli.h"

/* The most tokens that a session computes at once. */
#define MAX_BATCH 256

static char **globs;
static gboolean stops_on_non_finite;
static char *save_path;
static char *compare_path;
static double relative = 1e-3;
static double absolute = 1e-3;

static const GOptionEntry options[] = {
  { "node", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &globs, "Trace only these nodes (repeatable)",
    "GLOB" },
  { "stop-on-non-finite", 0, 0, G_OPTION_ARG_NONE, &stops_on_non_finite,
    "Fail at the first NaN or infinity", NULL },
  { "save", 0, 0, G_OPTION_ARG_FILENAME, &save_path, "Write the whole values as safetensors",
    "FILE" },
  { "compare", 0, 0, G_OPTION_ARG_FILENAME, &compare_path,
    "Find the first node that differs from FILE", "FILE" },
  { "rtol", 0, 0, G_OPTION_ARG_DOUBLE, &relative, "The relative tolerance (default: 0.001)", "X" },
  { "atol", 0, 0, G_OPTION_ARG_DOUBLE, &absolute, "The absolute tolerance (default: 0.001)", "X" },
  G_OPTION_ENTRY_NULL,
};

/* Takes over @plan, which may be NULL. */
static GgoTracer *
start_tracing (GgoComputePlan *plan)
{
  static const char *const all[] = { "*", NULL };
  g_autoptr (GgoComputePlan) own = plan;
  const char *const *kept = globs != NULL ? (const char *const *) globs : all;

  if (own == NULL)
    return NULL;
  return g_object_new (GGO_TYPE_TRACER, "plan", own, "globs", globs, "keep",
                       save_path != NULL || compare_path != NULL ? kept : NULL,
                       "stop-on-non-finite", stops_on_non_finite, NULL);
}

/* These three give the tracer also when the run fails, since it tells why. */
static GgoTracer *
trace_session (CliSubject *subject, const char *text, GError **error)
{
  g_autoptr (GgoTensor) earlier = NULL;
  g_autoptr (GgoTensor) logits = NULL;
  gsize n_tokens, n_traced;
  g_autofree gint32 *tokens = cli_subject_encode (subject, text, &n_tokens, error);
  GgoTracer *tracer;

  if (tokens == NULL)
    return NULL;

  n_traced = MIN (n_tokens, MAX_BATCH);
  if (n_traced < n_tokens)
    {
      earlier = ggo_session_evaluate (subject->session, tokens, n_tokens - n_traced,
                                      cli_cancellable, error);
      if (earlier == NULL)
        return NULL;
      if (!cli_is_quiet)
        cli_note ("Tracing the last %d of %" G_GSIZE_FORMAT " tokens.\n", MAX_BATCH, n_tokens);
    }

  tracer = start_tracing (
      ggo_session_prepare_plan (subject->session, (int) n_traced, cli_cancellable, error));
  if (tracer != NULL)
    logits = ggo_session_evaluate (subject->session, tokens, n_tokens, cli_cancellable, error);
  return tracer;
}

static GgoTracer *
trace_embedder (CliSubject *subject, const char *text, GError **error)
{
  const char *const texts[] = { text, NULL };
  g_autoptr (GgoTensor) vectors = NULL;
  GgoTracer *tracer = start_tracing (
      ggo_embedding_model_prepare_plan (subject->embedder, text, cli_cancellable, error));

  if (tracer != NULL)
    vectors = ggo_embedding_model_embed (subject->embedder, texts, cli_cancellable, error);
  return tracer;
}

static GgoTracer *
trace_onnx (CliSubject *subject, GError **error)
{
  g_autoptr (GPtrArray) outputs = NULL;
  GgoTracer *tracer = start_tracing (
      ggo_onnx_model_prepare_plan (subject->onnx, subject->inputs, cli_cancellable, error));

  if (tracer != NULL)
    outputs = ggo_onnx_model_compute (subject->onnx, subject->inputs, cli_cancellable, error);
  return tracer;
}

static GgoTracer *
trace (CliSubject *subject, char **words, GError **error)
{
  g_autofree char *text = NULL;

  if (subject->onnx != NULL && words[0] != NULL)
    cli_fail (error, CLI_USAGE, "An ONNX model takes no text; see --inputs");
  else if (subject->onnx != NULL)
    return trace_onnx (subject, error);
  else
    text = cli_read_prompt (words, error);

  if (text == NULL)
    return NULL;
  return subject->session != NULL ? trace_session (subject, text, error)
                                  : trace_embedder (subject, text, error);
}

static void
write_node (GgoTracedNode *node)
{
  gsize rank;
  const gint64 *shape = ggo_traced_node_get_shape (node, &rank);

  cli_json_open (NULL, '{');
  cli_json_string ("name", ggo_traced_node_get_name (node));
  cli_json_string ("operation", ggo_traced_node_get_operation (node));
  cli_json_string ("type", ggo_data_type_get_name (ggo_traced_node_get_data_type (node)));
  cli_json_shape ("shape", shape, rank);
  cli_json_strings ("inputs", ggo_traced_node_get_input_names (node));
  cli_json_string ("elided_values", ggo_traced_node_get_elided_values (node));
  cli_json_double ("sum", ggo_traced_node_get_sum (node));
  cli_json_double ("minimum", ggo_traced_node_get_minimum (node));
  cli_json_double ("maximum", ggo_traced_node_get_maximum (node));
  cli_json_int ("n_non_finite", ggo_traced_node_get_n_non_finite (node));
  cli_json_close ('}');
}

static void
write_json (GPtrArray *nodes, GgoComparison *comparison)
{
  cli_json_open (NULL, '{');
  cli_json_open ("nodes", '[');
  for (guint i = 0; i < nodes->len; i++)
    write_node (nodes->pdata[i]);
  cli_json_close (']');

  if (comparison != NULL)
    {
      GgoTracedNode *node = ggo_comparison_get_first_divergent (comparison);

      cli_json_open ("comparison", '{');
      cli_json_string ("first_divergent", node != NULL ? ggo_traced_node_get_name (node) : NULL);
      cli_json_double ("difference", ggo_comparison_get_difference (comparison));
      cli_json_strings ("compared", ggo_comparison_get_compared (comparison));
      cli_json_strings ("missing", ggo_comparison_get_missing (comparison));
      cli_json_close ('}');
    }
  cli_json_close ('}');
}

static gboolean
print_trace (GgoTracer *tracer, GPtrArray *nodes, GgoComparison *comparison, GError **error)
{
  g_autofree char *text = NULL;

  if (cli_wants_json)
    write_json (nodes, comparison);
  else
    {
      text = comparison != NULL ? ggo_comparison_to_string (comparison)
                                : ggo_tracer_to_string (tracer);
      cli_write (text);
    }

  if (comparison != NULL && ggo_comparison_get_first_divergent (comparison) != NULL)
    return cli_fail (error, CLI_CHECK_FAILED, "The node “%s” differs",
                     ggo_traced_node_get_name (ggo_comparison_get_first_divergent (comparison)));
  return TRUE;
}

static gboolean
report (GgoTracer *tracer, GError **error)
{
  g_autoptr (GFile) reference = compare_path != NULL ? g_file_new_for_path (compare_path) : NULL;
  g_autoptr (GFile) output = save_path != NULL ? g_file_new_for_path (save_path) : NULL;
  g_autoptr (GgoComparison) comparison = NULL;
  g_autoptr (GPtrArray) nodes = ggo_tracer_get_nodes (tracer, error);

  if (nodes == NULL)
    return FALSE;
  if (nodes->len == 0)
    return cli_fail (error, CLI_NOT_FOUND, "No node matches --node");

  /* First, since the two files may be one. */
  if (reference != NULL)
    comparison = ggo_tracer_compare (tracer, reference, relative, absolute, cli_cancellable, error);
  return *error == NULL &&
         (output == NULL || ggo_tracer_save (tracer, output, cli_cancellable, error)) &&
         print_trace (tracer, nodes, comparison, error);
}

static gboolean
run (char **arguments, GError **error)
{
  g_auto (CliSubject) subject = { 0 };
  g_autoptr (GgoTracer) tracer = NULL;
  g_autoptr (GError) outcome = NULL;

  if (!cli_decode_all (globs, error) || !cli_check_range ("--rtol", relative, 0, G_MAXINT, error) ||
      !cli_check_range ("--atol", absolute, 0, G_MAXINT, error) ||
      !cli_subject_load (&subject, arguments[0], error))
    return FALSE;

  tracer = trace (&subject, arguments + 1, &outcome);
  if ((outcome == NULL || g_error_matches (outcome, GGO_ERROR, GGO_ERROR_STOPPED)) &&
      !report (tracer, error))
    return FALSE;

  *error = g_steal_pointer (&outcome);
  return *error == NULL;
}

const CliCommand cli_trace = {
  .name = "trace",
  .arguments = "MODEL [TEXT…]",
  .summary = "Run a model once, and show the values of each node",
  .details = "Without a text it reads standard input; an ONNX model takes --inputs instead.\n"
             "Nodes are named after the modules in transformers, or the values in an ONNX file.\n\n"
             "  " CLI_NAME " trace model.gguf 'Hello' --node 'layers.0.*' --node logits",
  .min_arguments = 1,
  .max_arguments = G_MAXUINT,
  .options = { options, cli_onnx_options, cli_model_options },
  .run = run,
};
