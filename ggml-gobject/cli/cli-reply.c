/* What generate and chat share: their options, and how a reply is printed. */
#include "ggml-gobject/cli/cli.h"

#define UNSET G_MININT

static int max_tokens = UNSET;
static double temperature = UNSET;
static int top_k = UNSET;
static double top_p = UNSET;
static double min_p = UNSET;
static double repetition_penalty = UNSET;
static gint64 seed = -1;
static char **stop;
static char *system_prompt;
static char *template_variables;
static char *json_schema;
static char *format;
static int max_reasoning_tokens = -1;
static gboolean parse_special;
static gboolean allow_repetition;
static gboolean ignore_model_settings;
static gboolean wants_stats;

static gboolean is_reasoning; /* its last line on standard error is still open */

/* No -t or -s, which users of llama.cpp would take for the threads and the seed. */
const GOptionEntry cli_reply_options[] = {
  { "max-tokens", 'n', 0, G_OPTION_ARG_INT, &max_tokens, "Stop after N tokens; -1 for no limit",
    "N" },
  { "temperature", 0, 0, G_OPTION_ARG_DOUBLE, &temperature, "Randomness; 0 is greedy", "T" },
  { "top-k", 0, 0, G_OPTION_ARG_INT, &top_k, "Keep the K likeliest; 0 for all", "K" },
  { "top-p", 0, 0, G_OPTION_ARG_DOUBLE, &top_p, "Keep this much probability", "P" },
  { "min-p", 0, 0, G_OPTION_ARG_DOUBLE, &min_p, "Drop what is below P times the likeliest", "P" },
  { "repetition-penalty", 0, 0, G_OPTION_ARG_DOUBLE, &repetition_penalty,
    "Discourage repeats, if above 1", "R" },
  { "seed", 0, 0, G_OPTION_ARG_INT64, &seed, "Make the random choices repeatable", "N" },
  { "stop", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &stop, "End before this text (repeatable)", "TEXT" },
  { "allow-repetition", 0, 0, G_OPTION_ARG_NONE, &allow_repetition,
    "Go on when a reply repeats itself", NULL },
  { "ignore-model-settings", 0, 0, G_OPTION_ARG_NONE, &ignore_model_settings,
    "Do not take defaults from the model", NULL },
  { "system", 0, 0, G_OPTION_ARG_FILENAME, &system_prompt, "The system prompt of a chat", "TEXT" },
  { "template-variables", 0, 0, G_OPTION_ARG_FILENAME, &template_variables,
    "An object for the chat template", "JSON" },
  { "json-schema", 0, 0, G_OPTION_ARG_FILENAME, &json_schema,
    "Hold the answer to this schema or schema file", "JSON" },
  { "format", 0, 0, G_OPTION_ARG_FILENAME, &format, "Answer with any JSON object", "json" },
  { "max-reasoning-tokens", 0, 0, G_OPTION_ARG_INT, &max_reasoning_tokens,
    "Limit thinking; 0 turns it off", "N" },
  { "stats", 0, 0, G_OPTION_ARG_NONE, &wants_stats, "Report the speed on standard error", NULL },
  /* As Ollama spells it. */
  { "verbose", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &wants_stats, NULL, NULL },
  G_OPTION_ENTRY_NULL,
};

const GOptionEntry cli_completion_options[] = {
  { "parse-special", 0, 0, G_OPTION_ARG_NONE, &parse_special,
    "Read spellings like <|endoftext|> as tokens", NULL },
  G_OPTION_ENTRY_NULL,
};

/* A schema is an object or a boolean, so any other text is the name of a file. */
static gboolean
read_schema (GError **error)
{
  g_autofree char *given = NULL;

  if (format != NULL && json_schema != NULL)
    return cli_fail (error, CLI_USAGE, "--format does not go with --json-schema");
  if (format != NULL && !g_str_equal (format, "json") && format[0] != '{')
    return cli_fail (error, CLI_USAGE, "--format takes “json” or a schema");
  if (format != NULL)
    json_schema = g_strdup (format[0] == '{' ? format : "{\"type\": \"object\"}");

  if (json_schema == NULL ||
      g_regex_match_simple ("^\\s*([{[]|(true|false)?\\s*$)", json_schema, G_REGEX_RAW, 0))
    return cli_decode (&json_schema, error);

  given = json_schema;
  json_schema = cli_read_file (given + (given[0] == '@'), error);
  return json_schema != NULL && (g_utf8_validate (json_schema, -1, NULL) ||
                                 cli_fail (error, CLI_USAGE, "The schema is not in UTF-8"));
}

static gboolean
check_options (gboolean is_chat, GError **error)
{
  if (!is_chat && (system_prompt != NULL || template_variables != NULL))
    return cli_fail (error, CLI_USAGE, "--system and --template-variables need --chat");
  if (!is_chat && max_reasoning_tokens >= 0)
    return cli_fail (error, CLI_USAGE, "--max-reasoning-tokens needs --chat");
  if (is_chat && parse_special)
    return cli_fail (error, CLI_USAGE, "--parse-special does not go with --chat");

  return cli_check_range ("--max-tokens", max_tokens, -1, G_MAXINT, error) &&
         (top_k == UNSET || cli_check_range ("--top-k", top_k, 0, G_MAXINT, error)) &&
         cli_decode_all (stop, error) && cli_decode (&system_prompt, error) &&
         cli_decode (&template_variables, error) && read_schema (error) &&
         cli_check_range ("--max-reasoning-tokens", max_reasoning_tokens, -1, G_MAXINT, error);
}

/* What is not given stays unset, so that the sampler takes it from the model. */
static gboolean
set_if_given (GgoStandardSampler *sampler,
              const char *flag,
              double value,
              double minimum,
              double maximum,
              GError **error)
{
  if (value == UNSET)
    return TRUE;
  if (!cli_check_range (flag, value, minimum, maximum, error))
    return FALSE;

  g_object_set (sampler, flag + strlen ("--"), value, NULL);
  return TRUE;
}

static GgoStandardSampler *
make_sampler (GError **error)
{
  g_autoptr (GgoStandardSampler) sampler =
      g_object_new (GGO_TYPE_STANDARD_SAMPLER, "seed", seed, NULL);

  if (!set_if_given (sampler, "--temperature", temperature, 0, G_MAXINT, error) ||
      !set_if_given (sampler, "--top-p", top_p, 0, 1, error) ||
      !set_if_given (sampler, "--min-p", min_p, 0, 1, error) ||
      !set_if_given (sampler, "--repetition-penalty", repetition_penalty, 0.001, G_MAXINT, error))
    return NULL;

  if (top_k != UNSET)
    g_object_set (sampler, "top-k", top_k, NULL);
  return g_steal_pointer (&sampler);
}

GgoGenerateOptions *
cli_generate_options_new (gboolean is_chat, GError **error)
{
  g_autoptr (GgoStandardSampler) sampler = NULL;

  /* A model that only continues text rarely ends it. */
  if (max_tokens == UNSET)
    max_tokens = is_chat ? -1 : 256;
  else if (max_tokens == -1)
    max_tokens = G_MAXINT;
  if (!check_options (is_chat, error) || (sampler = make_sampler (error)) == NULL)
    return NULL;

  return g_object_new (GGO_TYPE_GENERATE_OPTIONS, "max-tokens", max_tokens, "sampler", sampler,
                       "stop", stop, "template-variables", template_variables, "parse-special",
                       parse_special, "allow-repetition", allow_repetition, "ignore-model-settings",
                       ignore_model_settings, "json-schema", json_schema, "max-reasoning-tokens",
                       max_reasoning_tokens, NULL);
}

gboolean
cli_check_template (GgoLanguageModel *model, GError **error)
{
  g_autofree char *source =
      ggo_tokenizer_dup_chat_template (ggo_language_model_get_tokenizer (model));

  return source != NULL ||
         cli_fail (error, CLI_UNUSABLE,
                   "The model has no chat template. “generate” without --chat continues text");
}

static void
print_reasoning (GgoSession *session, const char *text, gpointer data)
{
  cli_note ("%s", text);
  is_reasoning = TRUE;
}

static void
end_reasoning (void)
{
  if (is_reasoning)
    cli_note ("\n\n");
  is_reasoning = FALSE;
}

static void
print_chunk (GgoSession *session, const char *text, gpointer data)
{
  end_reasoning ();
  cli_write (text);
  cli_flush ();
}

void
cli_follow_session (GgoSession *session)
{
  if (system_prompt != NULL)
    g_object_set (session, "system-prompt", system_prompt, NULL);
  cli_progress_follow (session, "Reading");
  if (!cli_wants_json)
    g_signal_connect (session, "chunk", G_CALLBACK (print_chunk), NULL);
  if (!cli_wants_json && !cli_is_quiet)
    g_signal_connect (session, "reasoning-chunk", G_CALLBACK (print_reasoning), NULL);
}

void
cli_end_reply (GgoReply *reply)
{
  g_autoptr (GEnumClass) reasons = g_type_class_ref (GGO_TYPE_FINISH_REASON);
  GgoFinishReason reason = GGO_FINISH_REASON_CANCELLED;
  double prompt_seconds = 0, generate_seconds = 0;
  int n_prompt = 0, n_reused = 0, n_generated = 0, n_dropped = 0, n_guessed = 0;
  gsize n_tokens = 0;
  const gint32 *tokens = reply != NULL ? ggo_reply_get_tokens (reply, &n_tokens) : NULL;

  if (reply != NULL)
    g_object_get (reply, "finish-reason", &reason, "n-prompt-tokens", &n_prompt, "n-reused-tokens",
                  &n_reused, "n-generated-tokens", &n_generated, "prompt-seconds", &prompt_seconds,
                  "generate-seconds", &generate_seconds, "n-dropped-turns", &n_dropped,
                  "n-guessed-tokens", &n_guessed, NULL);

  end_reasoning ();
  if (cli_wants_json)
    {
      cli_json_open (NULL, '{');
      cli_json_string ("text", reply != NULL ? ggo_reply_get_text (reply) : "");
      cli_json_string ("reasoning", reply != NULL ? ggo_reply_get_reasoning (reply) : "");
      cli_json_string ("finish_reason", g_enum_get_value (reasons, (int) reason)->value_nick);
      cli_json_open ("tokens", '[');
      for (gsize i = 0; i < n_tokens; i++)
        cli_json_int (NULL, tokens[i]);
      cli_json_close (']');
      cli_json_int ("n_prompt_tokens", n_prompt);
      cli_json_int ("n_reused_tokens", n_reused);
      cli_json_int ("n_generated_tokens", n_generated);
      cli_json_int ("n_guessed_tokens", n_guessed);
      cli_json_int ("n_dropped_turns", n_dropped);
      cli_json_double ("prompt_seconds", prompt_seconds);
      cli_json_double ("generate_seconds", generate_seconds);
      cli_json_close ('}');
    }
  else
    {
      cli_write ("\n");
      cli_flush ();
    }

  if (reason == GGO_FINISH_REASON_CONTEXT_FULL && !cli_is_quiet)
    cli_note ("The reply ends here because the context is full; see --context-length.\n");
  if (reason == GGO_FINISH_REASON_REPETITION && !cli_is_quiet)
    cli_note ("The reply ends here because it was repeating itself; see --allow-repetition.\n");
  if (reason == GGO_FINISH_REASON_MAX_TOKENS && json_schema != NULL && !cli_is_quiet)
    cli_note ("The JSON is not whole, because the reply reached its limit; see --max-tokens.\n");
  if (wants_stats)
    cli_note ("Read %d tokens in %.3f s, and wrote %d at %.1f tokens/s.\n", n_prompt - n_reused,
              prompt_seconds, n_generated,
              generate_seconds > 0 ? n_generated / generate_seconds : 0);
}
