/* Parses a command's options and arguments. */
#include "ggml-gobject/cli/cli.h"

#define MAX_WORD_LENGTH 32

static gboolean wants_help;
static gboolean wants_version;
static char **arguments;
static char *model;

/* GLib's own --help would print and exit, past the checks on standard output. */
static const GOptionEntry common_options[] = {
  { "json", 0, 0, G_OPTION_ARG_NONE, &cli_wants_json, "Write the result as JSON", NULL },
  { "quiet", 'q', 0, G_OPTION_ARG_NONE, &cli_is_quiet, "Show no progress and no remarks", NULL },
  { "help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, "Show this help", NULL },
  { "version", 0, 0, G_OPTION_ARG_NONE, &wants_version, "Show the version", NULL },
  { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments, NULL, NULL },
  G_OPTION_ENTRY_NULL,
};

static const GOptionEntry model_option[] = {
  { "model", 'm', 0, G_OPTION_ARG_FILENAME, &model, "In place of the first argument", "MODEL" },
  G_OPTION_ENTRY_NULL,
};

void
cli_print_version (void)
{
  cli_write (CLI_NAME " " CLI_VERSION "\n");
}

/* How many letters must be added, dropped, changed or swapped with their neighbour. */
static gsize
count_edits (const char *a, const char *b)
{
  gsize edits[MAX_WORD_LENGTH + 1][MAX_WORD_LENGTH + 1] = { { 0 } };
  gsize n = strnlen (a, MAX_WORD_LENGTH), m = strnlen (b, MAX_WORD_LENGTH);

  for (gsize i = 0; i <= n; i++)
    for (gsize j = 0; j <= m; j++)
      {
        gsize best = i + j;

        if (i > 0 && j > 0)
          best = MIN (MIN (edits[i - 1][j], edits[i][j - 1]) + 1,
                      edits[i - 1][j - 1] + (g_ascii_tolower (a[i - 1]) != b[j - 1]));
        if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
          best = MIN (best, edits[i - 2][j - 2] + 1);
        edits[i][j] = best;
      }
  return edits[n][m];
}

char *
cli_suggest (const char *word, GPtrArray *names)
{
  gsize n_letters = strlen (word + strspn (word, "-"));
  gsize fewest = n_letters < 5 ? 2 : 3;
  const char *best = NULL;

  for (guint i = 0; i < names->len; i++)
    {
      const char *name = names->pdata[i];
      gsize edits = n_letters > 2 && strstr (name, word) != NULL ? 1 : count_edits (word, name);

      if (edits < fewest)
        {
          fewest = edits;
          best = name;
        }
    }
  return best != NULL ? g_strdup_printf (" Did you mean “%s”?", best) : g_strdup ("");
}

static void
add_options (GOptionContext *context, const GOptionEntry *entries, GPtrArray *flags)
{
  g_option_context_add_main_entries (context, entries, NULL);
  for (const GOptionEntry *entry = entries; entry->long_name != NULL; entry++)
    if (entry->long_name[0] != '\0' && (entry->flags & G_OPTION_FLAG_HIDDEN) == 0)
      g_ptr_array_add (flags, g_strconcat ("--", entry->long_name, NULL));
}

/* GLib's message ends with the option. */
static void
suggest_option (GError *error, GPtrArray *flags)
{
  const char *start = strstr (error->message, " --");
  g_autofree char *flag = start != NULL ? g_strndup (start + 1, strcspn (start + 1, "=")) : NULL;
  g_autofree char *suggestion = flag != NULL ? cli_suggest (flag, flags) : NULL;
  g_autofree char *message = error->message;

  error->message = g_strconcat (message, ".", suggestion, NULL);
}

gboolean
cli_command_run (const CliCommand *command, char **argv, GError **error)
{
  g_autofree char *program = g_strconcat (command->name, " ", command->arguments, NULL);
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autoptr (GPtrArray) flags = g_ptr_array_new_with_free_func (g_free);
  g_auto (GStrv) words = g_strdupv (argv);
  guint n_arguments;

  g_option_context_set_help_enabled (context, FALSE);
  g_option_context_set_summary (context, command->summary);
  g_option_context_set_description (context, command->details);
  for (gsize i = 0; i < CLI_MAX_TABLES && command->options[i] != NULL; i++)
    add_options (context, command->options[i], flags);
  if (g_str_has_prefix (command->arguments, "MODEL"))
    add_options (context, model_option, flags);
  add_options (context, common_options, flags);

  if (!g_option_context_parse_strv (context, &words, error))
    {
      if (g_error_matches (*error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
        suggest_option (*error, flags);
      return FALSE;
    }

  n_arguments = arguments != NULL ? g_strv_length (arguments) : 0;
  if (model != NULL)
    {
      arguments = g_renew (char *, arguments, n_arguments + 2);
      memmove (arguments + 1, arguments, n_arguments * sizeof *arguments);
      arguments[0] = model;
      arguments[++n_arguments] = NULL;
    }

  if (wants_help)
    {
      g_autofree char *help = g_option_context_get_help (context, TRUE, NULL);

      /* GLib's usage line has no place for a command before the options. */
      cli_print ("Usage:\n  " CLI_NAME " %s [OPTION…] %s%s", command->name, command->arguments,
                 strstr (help, "\n\n"));
    }
  else if (wants_version)
    cli_print_version ();
  else if (n_arguments < command->min_arguments || n_arguments > command->max_arguments)
    return cli_fail (error, CLI_USAGE, "Too %s arguments for “%s”",
                     n_arguments < command->min_arguments ? "few" : "many", program);
  else
    return command->run (arguments, error);
  return TRUE;
}

gboolean
cli_parse_type (const char *flag,
                const char *name,
                const char *choices,
                GgoDataType *type,
                GError **error)
{
  g_autoptr (GEnumClass) types = g_type_class_ref (GGO_TYPE_DATA_TYPE);
  g_auto (GStrv) names = g_strsplit (choices, ", ", 0);

  *type = GGO_DATA_TYPE_INVALID;
  if (name == NULL)
    return TRUE;

  for (guint i = 1; i < types->n_values; i++)
    {
      const char *spelling = ggo_data_type_get_name ((GgoDataType) types->values[i].value);

      if (g_ascii_strcasecmp (name, spelling) == 0 &&
          g_strv_contains ((const char *const *) names, spelling))
        {
          *type = (GgoDataType) types->values[i].value;
          return TRUE;
        }
    }
  return cli_fail (error, CLI_USAGE, "%s takes one of %s, not “%s”", flag, choices, name);
}

gboolean
cli_parse_weights (const char *flag,
                   const char *name,
                   GgoDataType *type,
                   GgoWeightMix *mix,
                   GError **error)
{
  *mix = GGO_WEIGHT_MIX_NONE;
  if (name != NULL && g_ascii_strcasecmp (name, "Q4_K_M") == 0)
    *mix = GGO_WEIGHT_MIX_Q4_K_M;
  else if (name != NULL && g_ascii_strcasecmp (name, "Q5_K_M") == 0)
    *mix = GGO_WEIGHT_MIX_Q5_K_M;
  return cli_parse_type (flag, *mix == GGO_WEIGHT_MIX_NONE ? name : NULL, CLI_WEIGHT_TYPES, type,
                         error);
}

gboolean
cli_check_range (const char *flag, double value, double min, double max, GError **error)
{
  if (value >= min && value <= max)
    return TRUE;
  if (max >= G_MAXINT && value <= max)
    return cli_fail (error, CLI_USAGE, "%s must be at least %g, not %g", flag, min, value);
  return cli_fail (error, CLI_USAGE, "%s must be between %.10g and %.10g, not %.10g", flag, min,
                   max, value);
}
