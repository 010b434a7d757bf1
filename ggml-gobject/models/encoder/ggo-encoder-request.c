/* One call on an embedding model or a classifier. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/models/encoder/ggo-encoder-host-private.h"
#include "ggml-gobject/text/tokenizer/ggo-splitter-private.h"

/* A call with no more text than this is a query, which does not wait for longer calls. */
#define SHORT_CALL_BYTES 1024

static void
request_free (gpointer data)
{
  g_autofree GgoEncoderRequest *self = data;

  if (self->run.lane != NULL)
    ggo_lanes_leave (&self->run.encoder->lanes, self->run.lane);
  ggo_preprocessor_clear (&self->preprocessor);
  g_clear_pointer (&self->run.encoder, ggo_encoder_unref);
  g_object_unref (self->options);
  g_strfreev (self->texts);
  g_strfreev (self->firsts);
  g_free (self->query);
}

static gsize
count_texts (const char *const *texts)
{
  return texts != NULL ? g_strv_length ((char **) texts) : 0;
}

static char **
copy_texts (const char *const *texts, guint64 *n_bytes, gboolean *no_memory)
{
  gsize count = count_texts (texts);
  char **copy = g_try_new0 (char *, count + 1);

  *no_memory |= copy == NULL;
  for (gsize i = 0; copy != NULL && i < count && !*no_memory; i++)
    {
      copy[i] = ggo_call_copy_text (texts[i], no_memory);
      *n_bytes += strlen (texts[i]) + 1;
    }
  return copy;
}

/* The mutex is held. */
static GgoTextOptions *
merge_options (const GgoEncoderHost *host, const GgoTextOptions *given)
{
  static const GgoTextOptions unset;
  GgoTextOptions *options = ggo_text_options_new ();

  if (given == NULL)
    given = &unset;
  options->prompt_name = g_strdup (given->prompt_name);
  options->prompt = g_strdup (given->prompt);
  options->embedding_length = given->embedding_length;
  options->truncate = given->has_truncate ? given->truncate : host->truncate;
  options->parse_special = given->has_parse_special ? given->parse_special : host->parse_special;
  options->priority = given->has_priority ? given->priority : host->priority;
  return options;
}

static const char *
choose_prompt (const GgoEncoderRequest *self, GError **error)
{
  const GgoEncoderConfig *config = &self->run.encoder->config;
  const GgoTextOptions *options = self->options;
  g_autofree char *name = NULL, *known = NULL;
  const char *prompt;

  if (options->prompt != NULL &&
      (options->prompt_name != NULL || !g_utf8_validate (options->prompt, -1, NULL)))
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                           options->prompt_name != NULL
                               ? _ ("Give either a prompt or the name of one, not both")
                               : _ ("The prompt is not valid UTF-8"));
      return NULL;
    }
  if (options->prompt_name == NULL)
    return options->prompt != NULL ? options->prompt : self->preprocessor.prompt;

  prompt = ggo_encoder_config_find_prompt (config, options->prompt_name);
  if (prompt != NULL)
    return prompt;

  name = g_utf8_make_valid (options->prompt_name, (gssize) strnlen (options->prompt_name, 200));
  known = config->prompt_names != NULL ? g_strjoinv (", ", config->prompt_names) : g_strdup ("");
  if (known[0] != '\0')
    g_set_error (error, GGO_ERROR, GGO_ERROR_NOT_FOUND,
                 _ ("The model has no prompt “%s”. It has: %s"), name, known);
  else
    g_set_error (error, GGO_ERROR, GGO_ERROR_NOT_FOUND,
                 _ ("The model has no prompt “%s”, nor any other"), name);
  return NULL;
}

static gboolean
check_request (const GgoEncoderRequest *self, GError **error)
{
  const GgoEncoder *encoder = self->run.encoder;
  gsize n_firsts = count_texts ((const char *const *) self->firsts);

  if (encoder == NULL)
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                         _ ("The model was released, or never loaded"));
  else if (self->firsts != NULL && n_firsts != self->n_texts)
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                 _ ("Pairs cannot be made of %zu texts and %zu"), n_firsts, self->n_texts);
  else if (self->options->embedding_length != 0 && encoder->config.head != GGO_HEAD_NONE)
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                         _ ("A classifier takes no “embedding-length”"));
  else if (self->options->embedding_length < 0 ||
           self->options->embedding_length > encoder->output_length)
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                 _ ("An “embedding-length” of %d is not between 1 and the model's %" PRId64),
                 self->options->embedding_length, encoder->output_length);
  else
    return TRUE;
  return FALSE;
}

static gpointer
serve (gpointer data, GCancellable *cancellable, GError **error)
{
  GgoEncoderRequest *self = data;
  GgoPreprocessor *preprocessor = &self->preprocessor;

  if (!check_request (self, error))
    return NULL;

  *preprocessor = ggo_encoder_make_preprocessor (self->run.encoder);
  preprocessor->takes_pairs = self->firsts != NULL || self->query != NULL;
  preprocessor->truncate = self->options->truncate;
  preprocessor->parse_special = self->options->parse_special;
  preprocessor->prompt = choose_prompt (self, error);
  return preprocessor->prompt != NULL ? self->func (self, cancellable, error) : NULL;
}

static gpointer split (GgoEncoderRequest *self, GCancellable *cancellable, GError **error);

GgoCallSpec
ggo_encoder_request_spec (GgoEncoderHost *host, const GgoEncoderArguments *arguments)
{
  GgoEncoderRequest *self = g_new (GgoEncoderRequest, 1);
  g_autoptr (GgoMutexLocker) locker = NULL;
  gboolean no_memory = FALSE;
  guint64 n_bytes = 0;
  GgoLaneKind kind;

  *self = (GgoEncoderRequest){
    .run.instance = host->instance,
    .n_texts = count_texts (arguments->texts),
    .max_tokens = arguments->max_tokens,
    .overlap = arguments->overlap,
    .unit = arguments->unit,
    .func = arguments->func,
  };
  self->texts = copy_texts (arguments->texts, &n_bytes, &no_memory);
  self->query = ggo_call_copy_text (arguments->query, &no_memory);
  if (arguments->firsts != NULL)
    self->firsts = copy_texts (arguments->firsts, &n_bytes, &no_memory);
  if (arguments->query != NULL)
    n_bytes += self->n_texts * strlen (arguments->query);

  locker = ggo_mutex_locker_new (&host->mutex);
  host->exposed |= arguments->exposes_plan;
  kind = host->exposed && self->n_texts == 1 ? GGO_LANE_EXPOSED
         : n_bytes <= SHORT_CALL_BYTES       ? GGO_LANE_SHORT
                                             : GGO_LANE_LONG;
  self->options = merge_options (host, arguments->options);
  self->run.priority = self->options->priority;
  self->run.encoder = host->encoder != NULL ? ggo_encoder_ref (host->encoder) : NULL;
  if (host->encoder != NULL && self->func != split)
    self->run.lane = ggo_lanes_enter (&host->encoder->lanes, kind, &self->run.priority);

  return (GgoCallSpec){
    .source = host->instance,
    .source_tag = arguments->source_tag,
    .func = serve,
    .data = self,
    .data_free = request_free,
    .result_free = arguments->result_free,
    .no_memory = no_memory,
    .priority = self->run.priority,
    .size = n_bytes / 64,
    .resources = (gconstpointer const *) &self->run.lane,
    .n_resources = self->run.lane != NULL,
    .invokes = self->run.lane != NULL && kind == GGO_LANE_EXPOSED,
  };
}

static gboolean
encode_all (GgoEncoderRequest *self,
            GPtrArray *encoded,
            GgoEncoderInput *inputs,
            float *results,
            GCancellable *cancellable,
            GError **error)
{
  const GgoPreprocessor *preprocessor = &self->preprocessor;
  gboolean has_types = preprocessor->takes_pairs && self->run.encoder->takes_types;

  for (gsize i = 0; i < self->n_texts; i++)
    {
      const char *first = self->firsts != NULL ? self->firsts[i] : self->query;
      GgoTokens *tokens =
          ggo_preprocessor_encode (preprocessor, first != NULL ? first : self->texts[i],
                                   self->texts[i], i, cancellable, error);

      if (tokens == NULL)
        return FALSE;

      g_ptr_array_add (encoded, tokens);
      inputs[i] = (GgoEncoderInput){
        .ids = (gconstpointer) tokens->ids->data,
        .types = has_types ? (gconstpointer) tokens->type_ids->data : NULL,
        .length = tokens->ids->len,
        .result = results + i * (gsize) self->run.encoder->output_length,
      };
    }
  return TRUE;
}

float *
ggo_encoder_request_compute (GgoEncoderRequest *self, GCancellable *cancellable, GError **error)
{
  gsize size = self->n_texts * (gsize) self->run.encoder->output_length * sizeof (float);
  g_autoptr (GPtrArray) encoded = g_ptr_array_new_with_free_func ((GDestroyNotify) ggo_tokens_free);
  g_autofree float *results = ggo_memory_allocate (size + 1, N_ ("the results"), error);
  g_autofree GgoEncoderInput *inputs =
      results != NULL
          ? ggo_memory_allocate (self->n_texts * sizeof *inputs + 1, N_ ("the texts"), error)
          : NULL;

  if (inputs == NULL ||
      (self->n_texts > 0 && !ggo_preprocessor_start (&self->preprocessor, cancellable, error)))
    return NULL;

  self->run.n_skipped = self->preprocessor.n_skipped;
  if (!encode_all (self, encoded, inputs, results, cancellable, error) ||
      !ggo_encoder_run (&self->run, inputs, self->n_texts, cancellable, error))
    return NULL;
  return g_steal_pointer (&results);
}

GgoTensor *
ggo_encoder_wrap_result (float *values, const gint64 *shape, gsize rank, GError **error)
{
  g_autoptr (GBytes) bytes = NULL;
  gsize size = sizeof *values;

  for (gsize i = 0; i < rank; i++)
    size *= (gsize) shape[i];
  bytes = ggo_memory_bytes_new_take (values, size);
  return ggo_tensor_mark_as_result (
      ggo_tensor_new_borrowing_bytes (GGO_DATA_TYPE_F32, shape, rank, bytes, error));
}

static gpointer
split (GgoEncoderRequest *self, GCancellable *cancellable, GError **error)
{
  const GgoEncoder *encoder = self->run.encoder;
  const char *text = self->texts[0];
  const GgoSplitRequest request = {
    .max_tokens = self->max_tokens != 0 ? self->max_tokens : encoder->max_tokens,
    .overlap = self->overlap,
    .unit = self->unit,
    .max_length = ggo_text_measure_for_context (text, encoder->max_tokens),
    .count = ggo_preprocessor_count,
    .count_data = &self->preprocessor,
  };

  if (request.max_tokens > encoder->max_tokens)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                   _ ("Pieces of %d tokens would not fit the model, which takes %d"),
                   request.max_tokens, encoder->max_tokens);
      return NULL;
    }

  self->preprocessor.takes_pairs = encoder->config.head == GGO_HEAD_ANSWERS;
  if (!ggo_preprocessor_start (&self->preprocessor, cancellable, error))
    return NULL;
  return ggo_tokenizer_split_with (encoder->tokenizer, text, strlen (text), &request, cancellable,
                                   error);
}

GgoCallSpec
ggo_encoder_split_spec (GgoEncoderHost *host,
                        const char *text,
                        int max_tokens,
                        int overlap,
                        GgoTextOptions *options,
                        GgoTextUnit unit,
                        gpointer source_tag)
{
  const GgoEncoderArguments arguments = {
    .func = split,
    .source_tag = source_tag,
    .result_free = (GDestroyNotify) g_ptr_array_unref,
    .texts = (const char *const[]){ text, NULL },
    .options = options,
    .max_tokens = max_tokens,
    .overlap = overlap,
    .unit = unit,
  };

  return ggo_encoder_request_spec (host, &arguments);
}
