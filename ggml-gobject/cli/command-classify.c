#include "ggml-gobject/cli/cli.h"

typedef struct
{
  GgoTextClassifier *model;
  GgoTextOptions *options;
  gsize n_texts; /* so far */
} Classifying;

static gboolean takes_pairs;

static const GOptionEntry options[] = {
  { "pairs", 0, 0, G_OPTION_ARG_NONE, &takes_pairs,
    "Each text is a pair, with a tab between its halves", NULL },
  G_OPTION_ENTRY_NULL,
};

static void
print_result (const char *text, GgoClassification *result)
{
  g_autofree char *label = cli_escape (ggo_classification_get_label (result));
  const char *const *labels = ggo_classification_get_labels (result);
  gsize n_labels;
  const float *scores = ggo_classification_get_scores (result, &n_labels);

  if (!cli_wants_json)
    {
      cli_print ("%s\t%.4f\n", label, ggo_classification_get_score (result));
      return;
    }

  cli_json_open (NULL, '{');
  cli_json_string ("text", text);
  cli_json_string ("label", ggo_classification_get_label (result));
  cli_json_double ("score", ggo_classification_get_score (result));
  cli_json_open ("scores", '{');
  for (gsize i = 0; i < n_labels; i++)
    cli_json_double (labels[i], scores[i]);
  cli_json_close ('}');
  cli_json_close ('}');
}

static GPtrArray *
classify_pairs (const Classifying *self, const char *const *texts, GError **error)
{
  g_autoptr (GPtrArray) firsts = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  g_autoptr (GPtrArray) seconds = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (gsize i = 0; texts[i] != NULL; i++)
    {
      const char *tab = strchr (texts[i], '\t');

      if (tab == NULL)
        {
          cli_fail (error, CLI_USAGE, "Pair %" G_GSIZE_FORMAT " has no tab between its halves",
                    self->n_texts + i + 1);
          return NULL;
        }
      g_ptr_array_add (firsts, g_strndup (texts[i], (gsize) (tab - texts[i])));
      g_ptr_array_add (seconds, (char *) tab + 1);
    }
  return ggo_text_classifier_classify_pairs (self->model, (const char *const *) firsts->pdata,
                                             (const char *const *) seconds->pdata, self->options,
                                             cli_cancellable, error);
}

static gboolean
classify (const char *const *texts, gpointer data, GError **error)
{
  Classifying *self = data;
  g_autoptr (GPtrArray) results =
      takes_pairs ? classify_pairs (self, texts, error)
                  : ggo_text_classifier_classify (self->model, texts, self->options,
                                                  cli_cancellable, error);

  for (guint i = 0; results != NULL && i < results->len; i++, self->n_texts++)
    print_result (texts[i], results->pdata[i]);
  return results != NULL;
}

static void
print_span (gsize number, GgoLabeledSpan *labeled)
{
  GgoTextSpan *span = GGO_TEXT_SPAN (labeled);
  g_autofree char *label = cli_escape (ggo_labeled_span_get_label (labeled));
  g_autofree char *words = cli_escape (ggo_text_span_get_text (span));

  if (!cli_wants_json)
    {
      cli_print ("%" G_GSIZE_FORMAT "\t%d\t%d\t%s\t%.4f\t%s\n", number,
                 ggo_text_span_get_start (span), ggo_text_span_get_end (span), label,
                 ggo_labeled_span_get_score (labeled), words);
      return;
    }

  cli_json_open (NULL, '{');
  cli_json_int ("start", ggo_text_span_get_start (span));
  cli_json_int ("end", ggo_text_span_get_end (span));
  cli_json_string ("label", ggo_labeled_span_get_label (labeled));
  cli_json_double ("score", ggo_labeled_span_get_score (labeled));
  cli_json_string ("text", ggo_text_span_get_text (span));
  cli_json_close ('}');
}

static gboolean
find_spans (const char *const *texts, gpointer data, GError **error)
{
  Classifying *self = data;

  for (; *texts != NULL; texts++)
    {
      g_autoptr (GPtrArray) spans = ggo_text_classifier_find_spans (
          self->model, *texts, self->options, GGO_TEXT_UNIT_CHARACTER, cli_cancellable, error);

      if (spans == NULL)
        return FALSE;

      self->n_texts++;
      if (cli_wants_json)
        {
          cli_json_open (NULL, '{');
          cli_json_string ("text", *texts);
          cli_json_open ("spans", '[');
        }
      for (guint i = 0; i < spans->len; i++)
        print_span (self->n_texts, spans->pdata[i]);
      if (cli_wants_json)
        {
          cli_json_close (']');
          cli_json_close ('}');
        }
    }
  return TRUE;
}

static gboolean
run (char **arguments, GError **error)
{
  g_autoptr (GgoTextOptions) text_options = cli_text_options_new (error);
  g_autoptr (GgoTextClassifier) model = NULL;
  gboolean from_input, finds_spans;

  if (text_options == NULL || !cli_choose_input (arguments + 1, &from_input, error) ||
      (model = cli_load_classifier (arguments[0], error)) == NULL)
    return FALSE;

  finds_spans = ggo_text_classifier_get_finds_spans (model);
  if (finds_spans && takes_pairs)
    return cli_fail (error, CLI_USAGE, "--pairs does not apply to a model that labels tokens");

  cli_progress_follow (model, "Classifying");
  return cli_for_each_batch (
      arguments + 1, from_input ? CLI_TEXT_SOURCE_LINES : CLI_TEXT_SOURCE_WORDS,
      finds_spans ? find_spans : classify, &(Classifying){ model, text_options, 0 }, error);
}

const CliCommand cli_classify = {
  .name = "classify",
  .arguments = "MODEL [TEXT…]",
  .summary = "Label texts, or find the names in them",
  .details = "Each argument is a text; without any, each line of standard input is. It prints\n"
             "the best label and its score for each, in order. A model that labels tokens\n"
             "prints the number of the text, the offsets, label, score and words of each span.\n\n"
             "  " CLI_NAME " classify hf:dslim/bert-base-NER 'Ada lives in London.'",
  .min_arguments = 1,
  .max_arguments = G_MAXUINT,
  .options = { options, cli_text_options, cli_model_options },
  .run = run,
};
