#include "ggml-gobject/cli/cli.h"

static int n_tokens = 1;
static gboolean wants_dot;

static const GOptionEntry options[] = {
  { "prompt-tokens", 'p', 0, G_OPTION_ARG_INT, &n_tokens, "Plan for N tokens at once (default: 1)",
    "N" },
  { "dot", 0, 0, G_OPTION_ARG_NONE, &wants_dot, "Write the graph for Graphviz", NULL },
  G_OPTION_ENTRY_NULL,
};

static GgoComputePlan *
prepare (CliSubject *subject, GError **error)
{
  g_autofree char *text = NULL;

  if (subject->onnx != NULL)
    return ggo_onnx_model_prepare_plan (subject->onnx, subject->inputs, cli_cancellable, error);
  if (subject->session != NULL)
    return ggo_session_prepare_plan (subject->session, n_tokens, cli_cancellable, error);

  text = cli_subject_make_text (subject, n_tokens, error);
  return text != NULL
             ? ggo_embedding_model_prepare_plan (subject->embedder, text, cli_cancellable, error)
             : NULL;
}

static void
write_step (GgoPlanStep *step)
{
  cli_json_open (NULL, '{');
  cli_json_string ("operation", ggo_plan_step_get_operation (step));
  cli_json_strings ("node_names", ggo_plan_step_get_node_names (step));
  cli_json_strings ("node_operations", ggo_plan_step_get_node_operations (step));
  cli_json_string ("backend", ggo_plan_step_get_backend (step));
  cli_json_string ("reason", ggo_plan_step_get_reason (step));
  cli_json_string ("packing", ggo_plan_step_get_packing (step));
  cli_json_int ("packed_bytes", (gint64) ggo_plan_step_get_packed_size (step));
  cli_json_int ("result_bytes", (gint64) ggo_plan_step_get_result_size (step));
  cli_json_int ("n_tiles", ggo_plan_step_get_n_tiles (step));
  cli_json_close ('}');
}

static gboolean
write_json (GgoComputePlan *plan, GError **error)
{
  g_autoptr (GPtrArray) steps = ggo_compute_plan_list_steps (plan, cli_cancellable, error);

  if (steps == NULL)
    return FALSE;

  cli_json_open (NULL, '{');
  cli_json_int ("arena_bytes", (gint64) ggo_compute_plan_get_arena_size (plan));
  cli_json_open ("steps", '[');
  for (guint i = 0; i < steps->len; i++)
    write_step (steps->pdata[i]);
  cli_json_close (']');
  cli_json_close ('}');
  return TRUE;
}

static gboolean
run (char **arguments, GError **error)
{
  g_auto (CliSubject) subject = { 0 };
  g_autoptr (GgoComputePlan) plan = NULL;
  g_autofree char *text = NULL;

  if (wants_dot && cli_wants_json)
    return cli_fail (error, CLI_USAGE, "--dot does not go with --json");
  if (!cli_check_range ("--prompt-tokens", n_tokens, 1, CLI_MAX_TOKENS, error) ||
      !cli_subject_load (&subject, arguments[0], error))
    return FALSE;

  plan = prepare (&subject, error);
  if (plan == NULL)
    return FALSE;
  if (cli_wants_json)
    return write_json (plan, error);

  text = wants_dot
             ? ggo_compute_graph_to_dot (ggo_compute_plan_get_graph (plan), cli_cancellable, error)
             : ggo_compute_plan_explain_full (plan, cli_cancellable, error);
  if (text != NULL)
    cli_write (text);
  return text != NULL;
}

const CliCommand cli_explain = {
  .name = "explain",
  .arguments = "MODEL",
  .summary = "Show how a model is computed: steps, fusion, back ends and memory",
  .details = "  " CLI_NAME " explain model.gguf --prompt-tokens 256\n"
             "  " CLI_NAME " explain model.onnx --dot | dot -Tsvg > model.svg",
  .min_arguments = 1,
  .max_arguments = 1,
  .options = { options, cli_onnx_options, cli_model_options },
  .run = run,
};
