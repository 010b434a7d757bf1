#include "ggml-gobject/cli/cli.h"

typedef struct
{
  gsize index;
  double score;
  char *text;
} Entry;

typedef struct
{
  GgoTextClassifier *model;
  GgoTextOptions *options;
  const char *query;
  GArray *entries; /* the best first */
  gsize n_texts;
} Ranking;

static int top = G_MAXINT;

static const GOptionEntry options[] = {
  { "top", 0, 0, G_OPTION_ARG_INT, &top, "Print only the best N texts", "N" },
  G_OPTION_ENTRY_NULL,
};

static void
entry_clear (gpointer data)
{
  g_free (((Entry *) data)->text);
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  const Entry *first = a, *second = b;

  return (first->score < second->score) - (first->score > second->score);
}

/* The sort is stable, so equal scores stay in the order of the input. */
static void
keep_best (GArray *entries)
{
  g_array_sort (entries, compare_entries);
  g_array_set_size (entries, MIN (entries->len, (guint) top));
}

static gboolean
rank (const char *const *texts, gpointer data, GError **error)
{
  Ranking *self = data;
  g_autoptr (GgoTensor) tensor = ggo_text_classifier_rank (self->model, self->query, texts,
                                                           self->options, cli_cancellable, error);
  gsize n_scores = 0;
  g_autofree double *scores =
      tensor != NULL ? ggo_tensor_to_doubles (tensor, &n_scores, error) : NULL;

  for (gsize i = 0; scores != NULL && i < n_scores; i++)
    g_array_append_vals (self->entries, &(Entry){ self->n_texts++, scores[i], g_strdup (texts[i]) },
                         1);
  if (self->entries->len / 2 > (guint) top)
    keep_best (self->entries);
  return scores != NULL;
}

static void
print_entry (const Entry *entry)
{
  g_autofree char *text = cli_escape (entry->text);

  if (!cli_wants_json)
    {
      cli_print ("%.4f\t%s\n", entry->score, text);
      return;
    }

  cli_json_open (NULL, '{');
  cli_json_int ("index", (gint64) entry->index);
  cli_json_double ("score", entry->score);
  cli_json_string ("text", entry->text);
  cli_json_close ('}');
}

static gboolean
run (char **arguments, GError **error)
{
  g_autoptr (GgoTextOptions) text_options = cli_text_options_new (error);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_autoptr (GgoTextClassifier) model = NULL;
  gboolean from_input;

  g_array_set_clear_func (entries, entry_clear);
  if (text_options == NULL || !cli_check_range ("--top", top, 1, G_MAXINT, error) ||
      !cli_decode (&arguments[1], error) || !cli_choose_input (arguments + 2, &from_input, error) ||
      (model = cli_load_classifier (arguments[0], error)) == NULL)
    return FALSE;

  cli_progress_follow (model, "Ranking");
  if (!cli_for_each_batch (arguments + 2,
                           from_input ? CLI_TEXT_SOURCE_LINES : CLI_TEXT_SOURCE_WORDS, rank,
                           &(Ranking){ model, text_options, arguments[1], entries, 0 }, error))
    return FALSE;

  keep_best (entries);
  for (guint i = 0;
       i < entries->len && !g_cancellable_set_error_if_cancelled (cli_cancellable, error); i++)
    print_entry (&g_array_index (entries, Entry, i));
  return *error == NULL;
}

const CliCommand cli_rank = {
  .name = "rank",
  .arguments = "MODEL QUERY [TEXT…]",
  .summary = "Sort texts by how well they answer a query",
  .details = "Each argument after the query is a text; without any, each line of standard input\n"
             "is. It prints the score and the text of each, the best first.\n\n"
             "  " CLI_NAME " rank hf:cross-encoder/ms-marco-MiniLM-L6-v2 'Who won?' < notes.txt",
  .min_arguments = 2,
  .max_arguments = G_MAXUINT,
  .options = { options, cli_text_options, cli_model_options },
  .run = run,
};
