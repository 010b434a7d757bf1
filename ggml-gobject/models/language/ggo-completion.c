/* A model's own generate calls, each with a sequence that lasts just as long. */
#include "ggml-gobject/models/language/ggo-language-model-private.h"

#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/models/generation/ggo-generation-private.h"
#include "ggml-gobject/text/sampling/ggo-sampler-private.h"

typedef struct
{
  GgoDecoder *decoder;
  GError *error; /* why there is none */
  char *prompt;  /* or else the tokens */
  gint32 *tokens;
  guint n_tokens;
  GgoGenerateOptions *options;
  GgoSequence *sequence;
  GgoGeneration *generation;
} Completion;

static void
completion_free (gpointer data)
{
  Completion *completion = data;

  g_clear_pointer (&completion->generation, ggo_generation_free);
  g_clear_pointer (&completion->decoder, ggo_decoder_unref);
  g_clear_error (&completion->error);
  g_free (completion->prompt);
  g_free (completion->tokens);
  g_object_unref (completion->options);
  g_free (completion);
}

static gboolean
start_completion (Completion *completion, GError **error)
{
  GgoPrompt prompt = {
    .decoder = completion->decoder,
    .options = completion->options,
    .text = completion->prompt,
    .tokens = completion->tokens,
    .n_tokens = completion->n_tokens,
  };

  if (completion->decoder == NULL)
    {
      g_propagate_error (error, g_steal_pointer (&completion->error));
      return FALSE;
    }

  completion->sequence = ggo_sequence_new (completion->decoder, 0, error);
  if (completion->sequence != NULL)
    completion->generation = ggo_generation_new (completion->sequence, &prompt, NULL);
  return completion->sequence != NULL;
}

static gpointer
step_completion (gpointer data, GCancellable *cancellable, GError **error)
{
  Completion *completion = data;
  GError *failure = NULL;
  guint n_tokens;

  if (completion->generation == NULL && !start_completion (completion, error))
    return NULL;

  n_tokens = ggo_generation_step (completion->generation, cancellable, &failure);
  if (n_tokens > 0)
    return ggo_call_yield (n_tokens);

  /* The next call has a new sequence, and must not fail in the same way. */
  ggo_sequence_share_failure (completion->sequence);
  ggo_discard (g_steal_pointer (&completion->sequence), (GDestroyNotify) ggo_sequence_free,
               cancellable);
  if (failure == NULL)
    return ggo_generation_make_reply (completion->generation, NULL, NULL);
  g_propagate_error (error, failure);
  return NULL;
}

static GgoCallSpec
make_spec (GgoLanguageModel *self, Completion *completion, GgoGenerateOptions *options)
{
  completion->decoder = ggo_language_model_dup_decoder (self, &completion->error);
  completion->options = ggo_generate_options_copy (options);

  return (GgoCallSpec){
    .source = self,
    .func = step_completion,
    .size = 1,
    .data = completion,
    .data_free = completion_free,
    .result_free = g_object_unref,
    .invokes =
        completion->options->sampler != NULL && ggo_sampler_invokes (completion->options->sampler),
  };
}

static GgoCallSpec
completion_spec (GgoLanguageModel *self, const char *prompt, GgoGenerateOptions *options)
{
  Completion *completion = g_new0 (Completion, 1);
  GgoCallSpec spec = make_spec (self, completion, options);

  spec.source_tag = ggo_language_model_generate_async;
  spec.size = ggo_generation_measure_start (prompt);
  completion->prompt = ggo_call_copy_text (prompt, &spec.no_memory);
  return spec;
}

static GgoCallSpec
tokens_spec (GgoLanguageModel *self,
             const gint32 *tokens,
             gsize n_tokens,
             GgoGenerateOptions *options)
{
  Completion *completion = g_new0 (Completion, 1);
  GgoCallSpec spec = make_spec (self, completion, options);

  spec.source_tag = ggo_language_model_generate_from_tokens_async;
  completion->n_tokens = (guint) MIN (n_tokens, G_MAXINT);
  completion->tokens =
      ggo_call_copy (tokens, completion->n_tokens * sizeof *tokens, &spec.no_memory);
  return spec;
}

/**
 * ggo_language_model_generate:
 * @self: a model
 * @prompt: the text to continue
 * @options: (nullable): how to generate
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Continues @prompt, with no chat template. Each call has a cache of its own, so several
 * can run at once.
 *
 * Returns: (transfer full): the continuation
 */
GgoReply *
ggo_language_model_generate (GgoLanguageModel *self,
                             const char *prompt,
                             GgoGenerateOptions *options,
                             GCancellable *cancellable,
                             GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_LANGUAGE_MODEL (self) && prompt != NULL, NULL);

  spec = completion_spec (self, prompt, options);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_language_model_generate_async:
 * @self: a model
 * @prompt: the text to continue
 * @options: (nullable): how to generate
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.LanguageModel.generate] on another thread.
 */
void
ggo_language_model_generate_async (GgoLanguageModel *self,
                                   const char *prompt,
                                   GgoGenerateOptions *options,
                                   GCancellable *cancellable,
                                   GAsyncReadyCallback callback,
                                   gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_LANGUAGE_MODEL (self) && prompt != NULL);

  spec = completion_spec (self, prompt, options);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_language_model_generate_finish:
 * @self: a model
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.LanguageModel.generate_async].
 *
 * Returns: (transfer full): the continuation
 */
GgoReply *
ggo_language_model_generate_finish (GgoLanguageModel *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_language_model_generate_async, result, error);
}

/**
 * ggo_language_model_generate_from_tokens:
 * @self: a model
 * @tokens: (array length=n_tokens): the prompt
 * @n_tokens: how many there are
 * @options: (nullable): how to generate
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * As [method@GGML.LanguageModel.generate], for a prompt such as [method@GGML.ChatTemplate.encode]
 * gives. No token is added to it.
 *
 * Returns: (transfer full): the continuation
 *
 * Since: 0.2
 */
GgoReply *
ggo_language_model_generate_from_tokens (GgoLanguageModel *self,
                                         const gint32 *tokens,
                                         gsize n_tokens,
                                         GgoGenerateOptions *options,
                                         GCancellable *cancellable,
                                         GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_LANGUAGE_MODEL (self), NULL);

  spec = tokens_spec (self, tokens, n_tokens, options);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_language_model_generate_from_tokens_async:
 * @self: a model
 * @tokens: (array length=n_tokens): the prompt
 * @n_tokens: how many there are
 * @options: (nullable): how to generate
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.LanguageModel.generate_from_tokens] on another thread.
 *
 * Since: 0.2
 */
void
ggo_language_model_generate_from_tokens_async (GgoLanguageModel *self,
                                               const gint32 *tokens,
                                               gsize n_tokens,
                                               GgoGenerateOptions *options,
                                               GCancellable *cancellable,
                                               GAsyncReadyCallback callback,
                                               gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_LANGUAGE_MODEL (self));

  spec = tokens_spec (self, tokens, n_tokens, options);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_language_model_generate_from_tokens_finish:
 * @self: a model
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.LanguageModel.generate_from_tokens_async].
 *
 * Returns: (transfer full): the continuation
 *
 * Since: 0.2
 */
GgoReply *
ggo_language_model_generate_from_tokens_finish (GgoLanguageModel *self,
                                                GAsyncResult *result,
                                                GError **error)
{
  return ggo_call_finish (self, ggo_language_model_generate_from_tokens_async, result, error);
}
