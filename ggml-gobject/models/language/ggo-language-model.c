#include "ggml-gobject/models/language/ggo-language-model-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"

/**
 * GgoLanguageModel:
 *
 * The weights and tokenizer of a model that continues text.
 *
 * [method@GGML.LanguageModel.generate] completes one prompt. For chat and streaming, make a
 * [class@GGML.Session]; any number of them share one copy of the weights. For progress and
 * options while loading, use a [class@GGML.ModelLoader].
 */

struct _GgoLanguageModel
{
  GObject parent_instance;

  GgoMutex mutex;
  GgoDecoder *decoder;

  /* Once handed out, the tokenizer must last. Until then, it goes with the weights. */
  GgoTokenizer *tokenizer;
  GWeakRef weak_tokenizer;

  /* These outlive a release. */
  char *architecture;
  int vocabulary_size;
  int context_length;
  int max_context_length;
  gboolean has_vision;
  GgoSampling sampling;
};

G_DEFINE_FINAL_TYPE (GgoLanguageModel, ggo_language_model, G_TYPE_OBJECT)

enum
{
  PROP_ARCHITECTURE = 1,
  PROP_TOKENIZER,
  PROP_VOCABULARY_SIZE,
  PROP_CONTEXT_LENGTH,
  PROP_MAX_CONTEXT_LENGTH,
  PROP_HAS_VISION,
  N_PROPS
};

static void
ggo_language_model_finalize (GObject *object)
{
  GgoLanguageModel *self = GGO_LANGUAGE_MODEL (object);

  g_clear_pointer (&self->decoder, ggo_decoder_unref);
  g_clear_object (&self->tokenizer);
  g_weak_ref_clear (&self->weak_tokenizer);
  g_free (self->architecture);
  ggo_mutex_clear (&self->mutex);

  G_OBJECT_CLASS (ggo_language_model_parent_class)->finalize (object);
}

static void
ggo_language_model_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoLanguageModel *self = GGO_LANGUAGE_MODEL (object);

  switch (id)
    {
    case PROP_ARCHITECTURE:
      g_value_set_string (value, self->architecture);
      break;
    case PROP_TOKENIZER:
      g_value_set_object (value, ggo_language_model_get_tokenizer (self));
      break;
    case PROP_VOCABULARY_SIZE:
      g_value_set_int (value, self->vocabulary_size);
      break;
    case PROP_CONTEXT_LENGTH:
      g_value_set_int (value, self->context_length);
      break;
    case PROP_MAX_CONTEXT_LENGTH:
      g_value_set_int (value, self->max_context_length);
      break;
    case PROP_HAS_VISION:
      g_value_set_boolean (value, self->has_vision);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_language_model_class_init (GgoLanguageModelClass *klass)
{
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  static GParamSpec *properties[N_PROPS];

  object_class->finalize = ggo_language_model_finalize;
  object_class->get_property = ggo_language_model_get_property;

  /**
   * GgoLanguageModel:architecture:
   *
   * The kind of model, as its files name it.
   */
  properties[PROP_ARCHITECTURE] = g_param_spec_string ("architecture", NULL, NULL, NULL, readable);

  /**
   * GgoLanguageModel:tokenizer:
   *
   * The model's tokenizer.
   */
  properties[PROP_TOKENIZER] =
      g_param_spec_object ("tokenizer", NULL, NULL, GGO_TYPE_TOKENIZER, readable);

  /**
   * GgoLanguageModel:vocabulary-size:
   *
   * How many logits the model gives.
   */
  properties[PROP_VOCABULARY_SIZE] =
      g_param_spec_int ("vocabulary-size", NULL, NULL, 0, G_MAXINT, 0, readable);

  /**
   * GgoLanguageModel:context-length:
   *
   * How many tokens a session holds, unless it chooses otherwise.
   */
  properties[PROP_CONTEXT_LENGTH] =
      g_param_spec_int ("context-length", NULL, NULL, 0, G_MAXINT, 0, readable);

  /**
   * GgoLanguageModel:max-context-length:
   *
   * The most tokens that the model was made for.
   */
  properties[PROP_MAX_CONTEXT_LENGTH] =
      g_param_spec_int ("max-context-length", NULL, NULL, 0, G_MAXINT, 0, readable);

  /**
   * GgoLanguageModel:has-vision:
   *
   * Whether its messages can have images.
   *
   * Since: 0.2
   */
  properties[PROP_HAS_VISION] = g_param_spec_boolean ("has-vision", NULL, NULL, FALSE, readable);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_language_model_init (GgoLanguageModel *self)
{
  ggo_mutex_init (&self->mutex);
  self->sampling = ggo_default_generation_config.sampling;
}

gpointer
ggo_language_model_open (gpointer settings, GCancellable *cancellable, GError **error)
{
  GgoDecoder *decoder = ggo_decoder_load (settings, FALSE, cancellable, error);
  GgoLanguageModel *self;

  if (decoder == NULL)
    return NULL;

  self = g_object_new (GGO_TYPE_LANGUAGE_MODEL, NULL);
  self->decoder = decoder;
  g_weak_ref_set (&self->weak_tokenizer, decoder->tokenizer);
  self->architecture = g_strdup (decoder->checkpoint->architecture);
  self->vocabulary_size = decoder->vocabulary_size;
  self->has_vision = decoder->pictures != NULL;
  self->sampling = decoder->generation->sampling;
  self->context_length = decoder->context_length;
  self->max_context_length = (int) decoder->dimensions.max_context;
  return self;
}

GgoDecoder *
ggo_language_model_dup_decoder (GgoLanguageModel *self, GError **error)
{
  g_autoptr (GgoMutexLocker) locker = self != NULL ? ggo_mutex_locker_new (&self->mutex) : NULL;

  if (self != NULL && self->decoder != NULL)
    return ggo_decoder_ref (self->decoder);

  g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                       _ ("The language model was released, or never loaded"));
  return NULL;
}

/**
 * ggo_language_model_load:
 * @file: a GGUF file, or a Hugging Face model folder
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Loads a model and packs its weights.
 *
 * Returns: (transfer full): the model
 */
GgoLanguageModel *
ggo_language_model_load (GFile *file, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (G_IS_FILE (file), NULL);

  spec = ggo_model_load_spec (file, ggo_language_model_open, ggo_language_model_load_async);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_language_model_load_async:
 * @file: a GGUF file, or a Hugging Face model folder
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [func@GGML.LanguageModel.load] on another thread.
 */
void
ggo_language_model_load_async (GFile *file,
                               GCancellable *cancellable,
                               GAsyncReadyCallback callback,
                               gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (G_IS_FILE (file));

  spec = ggo_model_load_spec (file, ggo_language_model_open, ggo_language_model_load_async);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_language_model_load_finish:
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [func@GGML.LanguageModel.load_async].
 *
 * Returns: (transfer full): the model
 */
GgoLanguageModel *
ggo_language_model_load_finish (GAsyncResult *result, GError **error)
{
  return ggo_call_finish (NULL, ggo_language_model_load_async, result, error);
}

/**
 * ggo_language_model_get_architecture: (get-property architecture)
 * @self: a model
 *
 * Gets the kind of model, such as “llama”.
 *
 * Returns: (nullable): its name
 */
const char *
ggo_language_model_get_architecture (GgoLanguageModel *self)
{
  g_return_val_if_fail (GGO_IS_LANGUAGE_MODEL (self), NULL);

  return self->architecture;
}

/**
 * ggo_language_model_get_tokenizer: (get-property tokenizer)
 * @self: a model
 *
 * Gets the model's tokenizer. One that nobody has asked for is freed with the weights.
 *
 * Returns: (transfer none) (nullable): the tokenizer
 */
GgoTokenizer *
ggo_language_model_get_tokenizer (GgoLanguageModel *self)
{
  g_autoptr (GgoMutexLocker) locker = NULL;

  g_return_val_if_fail (GGO_IS_LANGUAGE_MODEL (self), NULL);

  locker = ggo_mutex_locker_new (&self->mutex);
  if (self->tokenizer == NULL)
    self->tokenizer = g_weak_ref_get (&self->weak_tokenizer);
  return self->tokenizer;
}

/**
 * ggo_language_model_get_has_vision: (get-property has-vision)
 * @self: a model
 *
 * Gets [property@GGML.LanguageModel:has-vision].
 *
 * Returns: whether it can see
 *
 * Since: 0.2
 */
gboolean
ggo_language_model_get_has_vision (GgoLanguageModel *self)
{
  g_return_val_if_fail (GGO_IS_LANGUAGE_MODEL (self), FALSE);

  return self->has_vision;
}

/**
 * ggo_language_model_create_sampler:
 * @self: a model
 *
 * Makes a sampler whose properties start at the values that replies use by default: those that
 * the model's files recommend, or else a temperature of 0.7, a top-k of 40 and a top-p of 0.9.
 *
 * Use it to show the settings, or to sample from the logits of [method@GGML.Session.evaluate].
 *
 * Returns: (transfer full): the sampler
 *
 * Since: 0.2
 */
GgoStandardSampler *
ggo_language_model_create_sampler (GgoLanguageModel *self)
{
  g_return_val_if_fail (GGO_IS_LANGUAGE_MODEL (self), NULL);

  return ggo_standard_sampler_new_with_defaults (&self->sampling);
}

/**
 * ggo_language_model_release:
 * @self: a model
 *
 * Lets go of the weights. They are freed once no session and no call uses them.
 */
void
ggo_language_model_release (GgoLanguageModel *self)
{
  g_autoptr (GgoDecoder) decoder = NULL;

  g_return_if_fail (GGO_IS_LANGUAGE_MODEL (self));

  ggo_mutex_lock (&self->mutex);
  decoder = g_steal_pointer (&self->decoder);
  ggo_mutex_unlock (&self->mutex);
}
