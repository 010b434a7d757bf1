#include "ggml-gobject/models/speech/ggo-speech-model.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-arrange.h"
#include "ggml-gobject/models/speech/ggo-recognizer-private.h"
#include "ggml-gobject/models/speech/ggo-transcription-private.h"
#include "ggml-gobject/models/speech/ggo-whisper-private.h"

/**
 * GgoSpeechModel:
 *
 * A model that turns speech into text: Whisper, of any size. Its calls are served one after the
 * other, in the order in which they were made.
 *
 * Since: 0.2
 */

struct _GgoSpeechModel
{
  GObject parent_instance;

  GgoMutex mutex;
  GgoWhisper *whisper; /* NULL if bare or released */
  GStrv languages;
};

G_DEFINE_FINAL_TYPE (GgoSpeechModel, ggo_speech_model, G_TYPE_OBJECT)

enum
{
  PROP_LANGUAGES = 1,
  N_PROPS
};

static void
ggo_speech_model_finalize (GObject *object)
{
  GgoSpeechModel *self = GGO_SPEECH_MODEL (object);

  g_clear_pointer (&self->whisper, ggo_whisper_unref);
  g_strfreev (self->languages);
  ggo_mutex_clear (&self->mutex);

  G_OBJECT_CLASS (ggo_speech_model_parent_class)->finalize (object);
}

static void
ggo_speech_model_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoSpeechModel *self = GGO_SPEECH_MODEL (object);

  switch (id)
    {
    case PROP_LANGUAGES:
      g_value_set_boxed (value, self->languages);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_speech_model_class_init (GgoSpeechModelClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  static GParamSpec *properties[N_PROPS];

  object_class->finalize = ggo_speech_model_finalize;
  object_class->get_property = ggo_speech_model_get_property;

  /**
   * GgoSpeechModel:languages:
   *
   * The codes of the languages that the model knows, such as `en`.
   *
   * Since: 0.2
   */
  properties[PROP_LANGUAGES] = g_param_spec_boxed ("languages", NULL, NULL, G_TYPE_STRV, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);

  /**
   * GgoSpeechModel::segment:
   * @self: the model
   * @segment: what was said
   *
   * Emitted for each segment of a transcript once it is final, on the caller's thread or main
   * context.
   *
   * Since: 0.2
   */
  g_signal_new ("segment", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, GGO_TYPE_SPEECH_SEGMENT);

  /**
   * GgoSpeechModel::progress:
   * @self: the model
   * @fraction: the share of the recording that is done
   *
   * Emitted after each stretch of a recording, on the caller's thread or main context. For a file
   * that does not tell its length, it is emitted only at the end.
   *
   * Since: 0.2
   */
  g_signal_new ("progress", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_DOUBLE);
}

static void
ggo_speech_model_init (GgoSpeechModel *self)
{
  ggo_mutex_init (&self->mutex);
  self->languages = g_new0 (char *, 1);
}

gpointer
ggo_speech_model_open (gpointer settings, GCancellable *cancellable, GError **error)
{
  GgoWhisper *whisper = ggo_whisper_load (settings, FALSE, cancellable, error);
  GgoSpeechModel *self;

  if (whisper == NULL)
    return NULL;

  self = g_object_new (GGO_TYPE_SPEECH_MODEL, NULL);
  g_strfreev (self->languages);
  self->languages = g_strdupv ((char **) whisper->config.languages);
  self->whisper = whisper;
  return self;
}

GgoWhisper *
ggo_speech_model_acquire (GgoSpeechModel *self, GError **error)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);

  if (self->whisper != NULL)
    return ggo_whisper_ref (self->whisper);

  g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                       _ ("The model was released, or never loaded"));
  return NULL;
}

/**
 * ggo_speech_model_load:
 * @file: a Hugging Face model folder, one of whisper.cpp's model files, or a GGUF file from
 *   [class@GGML.ModelConverter]
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Loads a model. A setting that cannot be obeyed, or a model of another kind, fails with
 * %GGO_ERROR_UNSUPPORTED. [class@GGML.ModelLoader] has options and progress.
 *
 * Returns: (transfer full): the model
 *
 * Since: 0.2
 */
GgoSpeechModel *
ggo_speech_model_load (GFile *file, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (G_IS_FILE (file), NULL);

  spec = ggo_model_load_spec (file, ggo_speech_model_open, ggo_speech_model_load_async);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_speech_model_load_async:
 * @file: a Hugging Face model folder, one of whisper.cpp's model files, or a GGUF file from
 *   [class@GGML.ModelConverter]
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [func@GGML.SpeechModel.load] on another thread.
 *
 * Since: 0.2
 */
void
ggo_speech_model_load_async (GFile *file,
                             GCancellable *cancellable,
                             GAsyncReadyCallback callback,
                             gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (G_IS_FILE (file));

  spec = ggo_model_load_spec (file, ggo_speech_model_open, ggo_speech_model_load_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_speech_model_load_finish:
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [func@GGML.SpeechModel.load_async].
 *
 * Returns: (transfer full): the model
 *
 * Since: 0.2
 */
GgoSpeechModel *
ggo_speech_model_load_finish (GAsyncResult *result, GError **error)
{
  return ggo_call_finish (NULL, ggo_speech_model_load_async, result, error);
}

/**
 * ggo_speech_model_get_languages: (get-property languages)
 * @self: a model
 *
 * Gets [property@GGML.SpeechModel:languages].
 *
 * Returns: (transfer none) (array zero-terminated=1): the codes
 *
 * Since: 0.2
 */
const char *const *
ggo_speech_model_get_languages (GgoSpeechModel *self)
{
  g_return_val_if_fail (GGO_IS_SPEECH_MODEL (self), NULL);

  return (const char *const *) self->languages;
}

/**
 * ggo_speech_model_release:
 * @self: a model
 *
 * Frees the weights, as soon as no call or dictation uses them.
 *
 * Since: 0.2
 */
void
ggo_speech_model_release (GgoSpeechModel *self)
{
  g_autoptr (GgoWhisper) whisper = NULL;

  g_return_if_fail (GGO_IS_SPEECH_MODEL (self));

  ggo_mutex_lock (&self->mutex);
  whisper = g_steal_pointer (&self->whisper);
  ggo_mutex_unlock (&self->mutex);
}

/**
 * ggo_speech_model_transcribe:
 * @self: a model
 * @samples: floats from -1 to 1, or I16, of shape `[n]` or `[n, channels]`
 * @sample_rate: how many of them a channel has in a second
 * @options: (nullable): the language, a prompt and so on
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Transcribes a recording of any length, and emits [signal@GGML.SpeechModel::segment] as it goes.
 * Silence and noise give no text.
 *
 * Returns: (transfer full): the transcript
 *
 * Since: 0.2
 */
GgoTranscript *
ggo_speech_model_transcribe (GgoSpeechModel *self,
                             GgoTensor *samples,
                             int sample_rate,
                             GgoSpeechOptions *options,
                             GCancellable *cancellable,
                             GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_SPEECH_MODEL (self) && GGO_IS_TENSOR (samples), NULL);

  spec = ggo_transcription_spec (self,
                                 &(GgoRecording){ .samples = samples, .sample_rate = sample_rate },
                                 options, ggo_speech_model_transcribe_async);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_speech_model_transcribe_async:
 * @self: a model
 * @samples: floats from -1 to 1, or I16, of shape `[n]` or `[n, channels]`
 * @sample_rate: how many of them a channel has in a second
 * @options: (nullable): the language, a prompt and so on
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.SpeechModel.transcribe] on another thread.
 *
 * Since: 0.2
 */
void
ggo_speech_model_transcribe_async (GgoSpeechModel *self,
                                   GgoTensor *samples,
                                   int sample_rate,
                                   GgoSpeechOptions *options,
                                   GCancellable *cancellable,
                                   GAsyncReadyCallback callback,
                                   gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_SPEECH_MODEL (self) && GGO_IS_TENSOR (samples));

  spec = ggo_transcription_spec (self,
                                 &(GgoRecording){ .samples = samples, .sample_rate = sample_rate },
                                 options, ggo_speech_model_transcribe_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_speech_model_transcribe_finish:
 * @self: a model
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.SpeechModel.transcribe_async].
 *
 * Returns: (transfer full): the transcript
 *
 * Since: 0.2
 */
GgoTranscript *
ggo_speech_model_transcribe_finish (GgoSpeechModel *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_speech_model_transcribe_async, result, error);
}

/**
 * ggo_speech_model_transcribe_file:
 * @self: a model
 * @file: a file that [class@GGML.AudioFile] can read
 * @options: (nullable): the language, a prompt and so on
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * As [method@GGML.SpeechModel.transcribe], for a file. It is decoded piece by piece, so a long one
 * takes no more memory than a short one.
 *
 * Returns: (transfer full): the transcript
 *
 * Since: 0.2
 */
GgoTranscript *
ggo_speech_model_transcribe_file (GgoSpeechModel *self,
                                  GFile *file,
                                  GgoSpeechOptions *options,
                                  GCancellable *cancellable,
                                  GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_SPEECH_MODEL (self) && G_IS_FILE (file), NULL);

  spec = ggo_transcription_spec (self, &(GgoRecording){ .file = file }, options,
                                 ggo_speech_model_transcribe_file_async);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_speech_model_transcribe_file_async:
 * @self: a model
 * @file: a file that [class@GGML.AudioFile] can read
 * @options: (nullable): the language, a prompt and so on
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.SpeechModel.transcribe_file] on another thread.
 *
 * Since: 0.2
 */
void
ggo_speech_model_transcribe_file_async (GgoSpeechModel *self,
                                        GFile *file,
                                        GgoSpeechOptions *options,
                                        GCancellable *cancellable,
                                        GAsyncReadyCallback callback,
                                        gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_SPEECH_MODEL (self) && G_IS_FILE (file));

  spec = ggo_transcription_spec (self, &(GgoRecording){ .file = file }, options,
                                 ggo_speech_model_transcribe_file_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_speech_model_transcribe_file_finish:
 * @self: a model
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.SpeechModel.transcribe_file_async].
 *
 * Returns: (transfer full): the transcript
 *
 * Since: 0.2
 */
GgoTranscript *
ggo_speech_model_transcribe_file_finish (GgoSpeechModel *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_speech_model_transcribe_file_async, result, error);
}

static gboolean
is_vector (GgoTensor *tensor, gint64 max_length)
{
  return ggo_tensor_get_rank (tensor) == 1 && ggo_tensor_get_n_elements (tensor) > 0 &&
         ggo_tensor_get_n_elements (tensor) <= max_length;
}

/**
 * ggo_speech_model_build_logits:
 * @self: a model
 * @samples: F32 of shape `[n]`: at most 30 s at 16 kHz, which are padded with silence
 * @tokens: integers of shape `[length]`, with the special tokens at their start
 * @error: return location for an error
 *
 * Builds the graph of the whole network, from the spectrogram on, to compute or trace like any
 * other. Its nodes are named as the modules are in `transformers`, with `input_features` for the
 * features.
 *
 * Returns: (transfer full): the logits after each token, of shape `[length, vocabulary]`
 *
 * Since: 0.2
 */
GgoTensor *
ggo_speech_model_build_logits (GgoSpeechModel *self,
                               GgoTensor *samples,
                               GgoTensor *tokens,
                               GError **error)
{
  g_autoptr (GgoWhisper) whisper = NULL;
  g_auto (GgoLayers) layers = { 0 };
  GgoTensor *x;

  g_return_val_if_fail (GGO_IS_SPEECH_MODEL (self), NULL);
  g_return_val_if_fail (GGO_IS_TENSOR (samples) && GGO_IS_TENSOR (tokens), NULL);

  if ((whisper = ggo_speech_model_acquire (self, error)) == NULL)
    return NULL;
  if (!is_vector (samples, GGO_SPEECH_MAX_SAMPLES) || !is_vector (tokens, whisper->context_length))
    {
      g_set_error (
          error, GGO_ERROR, GGO_ERROR_SHAPE,
          _ ("The network takes a row of at most 30 s of samples, and one of at most %d tokens"),
          whisper->context_length);
      return NULL;
    }

  x = GGO_BUILD (&layers.builder, pad, samples, GGO_DIMS (0),
                 GGO_DIMS (GGO_SPEECH_MAX_SAMPLES - ggo_tensor_get_n_elements (samples)),
                 GGO_PAD_MODE_CONSTANT, NULL);
  x = ggo_whisper_build_logits (whisper, &layers, x, tokens);
  return ggo_builder_check (&layers.builder, error) ? g_object_ref (x) : NULL;
}
