/* What a loader does with its file. */
#include "ggml-gobject/core/base/ggo-data-type-private.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-file-private.h"
#include "ggml-gobject/models/architectures/ggo-architecture-private.h"
#include "ggml-gobject/models/encoder/ggo-encoder-host-private.h"
#include "ggml-gobject/models/language/ggo-language-model-private.h"
#include "ggml-gobject/models/loader/ggo-model-loader-private.h"
#include "ggml-gobject/models/speech/ggo-whisper-private.h"
#include "ggml-gobject/models/vision/ggo-vision-private.h"
#include "ggml-gobject/onnx/ggo-onnx-model-private.h"

/* The engine's take leaves a larger table in its file. */
#define MAX_LOADED_TABLE_SIZE ((guint64) 64 << 20)

typedef struct
{
  guint64 in_use;  /* the weights as they will be, and all else that a model needs */
  guint64 weights; /* after any conversion */
  guint64 stored;  /* the weights in the files */
  guint64 tied;    /* embeddings that are in memory both as a table and packed */
} Sizes;

static gboolean
check_settings (const GgoLoadSettings *settings, GError **error)
{
  const char *problem = NULL;

  if (settings->file == NULL)
    problem = _ ("The loader has no file");
  else if (settings->cache_type != GGO_DATA_TYPE_INVALID &&
           !ggo_data_type_is_float (settings->cache_type) &&
           settings->cache_type != GGO_DATA_TYPE_Q8_0)
    problem = _ ("The cache type must be F32, F16, BF16 or Q8_0");
  else if (settings->weight_type != GGO_DATA_TYPE_INVALID &&
           !ggo_data_type_is_real (settings->weight_type))
    problem = _ ("The weight type must be a float or quantized type");

  if (problem != NULL)
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, problem);
  return problem == NULL;
}

static guint64
measure_tied_table (gint64 n_tokens, GgoWeightFile *file)
{
  g_autoptr (GgoWeightTable) table = ggo_weight_file_dup_table (file, NULL);

  for (guint i = 0; i < table->weights->len; i++)
    {
      const GgoWeight *weight = table->weights->pdata[i];

      if (weight->rank == 2 && weight->shape[0] == n_tokens)
        return weight->size <= MAX_LOADED_TABLE_SIZE ? weight->size : 0;
    }
  return 0;
}

static gboolean
measure_speech_model (const GgoLoadSettings *settings,
                      GgoWeightFile *file,
                      Sizes *sizes,
                      GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (GgoWhisper) whisper = ggo_whisper_load (settings, TRUE, cancellable, error);

  if (whisper == NULL)
    return FALSE;

  sizes->in_use = ggo_whisper_estimate_memory (whisper);
  sizes->weights = ggo_checkpoint_get_byte_size (whisper->checkpoint);
  sizes->tied = whisper->is_tied ? measure_tied_table (whisper->vocabulary_size, file) : 0;
  return TRUE;
}

/* By a dry load, which reads no matrix. */
static gboolean
measure (GgoLoadSettings settings, Sizes *sizes, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoCheckpoint) checkpoint = NULL;
  g_autoptr (GgoDecoder) decoder = NULL;
  g_autoptr (GgoEncoder) encoder = NULL;
  GgoEncoderUse use;

  settings.file_flags = GGO_WEIGHT_FILE_FLAGS_NONE;
  checkpoint = ggo_checkpoint_open (&settings, TRUE, cancellable, error);
  if (checkpoint == NULL)
    return FALSE;

  sizes->stored = ggo_weight_file_get_byte_size (checkpoint->file);
  if (ggo_whisper_matches (checkpoint))
    return measure_speech_model (&settings, checkpoint->file, sizes, cancellable, error);

  use = ggo_encoder_config_detect (checkpoint, settings.file, cancellable);
  if (use != GGO_ENCODER_USE_NONE)
    encoder = ggo_encoder_load (&settings, use, TRUE, cancellable, error);
  else
    decoder = ggo_decoder_load (&settings, TRUE, cancellable, error);
  if (encoder == NULL && decoder == NULL)
    return FALSE;

  sizes->in_use = encoder != NULL ? ggo_encoder_estimate_memory (encoder)
                                  : ggo_decoder_estimate_memory (decoder);
  sizes->weights =
      ggo_checkpoint_get_byte_size (encoder != NULL ? encoder->checkpoint : decoder->checkpoint);
  sizes->tied = decoder != NULL && decoder->network->is_tied
                    ? measure_tied_table (decoder->vocabulary_size, checkpoint->file)
                    : 0;
  return TRUE;
}

/* A plan checks that its weights fit before it packs them. But converting comes before that, takes
 * long, and gives weights that are held beside their packed copies. */
static gboolean
check_conversion (const GgoLoadSettings *settings, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoWeightFile) file = NULL;
  Sizes sizes;

  if (!ggo_load_settings_convert_weights (settings))
    return TRUE;

  file = ggo_weight_file_load (settings->file, cancellable, error);
  if (file == NULL)
    return FALSE;

  /* FP8 to F32 is the most that a weight grows. What fits even so needs no dry load. */
  return ggo_memory_check (4 * ggo_weight_file_get_byte_size (file), N_ ("the weights"), NULL) ||
         (measure (*settings, &sizes, cancellable, error) &&
          ggo_memory_check (sizes.weights, N_ ("the weights"), error));
}

gpointer
ggo_loading_open_language_model (gpointer data, GCancellable *cancellable, GError **error)
{
  GgoLoadSettings *settings = &GGO_MODEL_LOADER (data)->settings;

  if (!check_settings (settings, error) || !check_conversion (settings, cancellable, error))
    return NULL;
  return ggo_language_model_open (settings, cancellable, error);
}

gpointer
ggo_loading_open_embedding_model (gpointer data, GCancellable *cancellable, GError **error)
{
  GgoLoadSettings *settings = &GGO_MODEL_LOADER (data)->settings;

  if (!check_settings (settings, error) || !check_conversion (settings, cancellable, error))
    return NULL;
  return ggo_embedding_model_open (settings, cancellable, error);
}

gpointer
ggo_loading_open_text_classifier (gpointer data, GCancellable *cancellable, GError **error)
{
  GgoLoadSettings *settings = &GGO_MODEL_LOADER (data)->settings;

  if (!check_settings (settings, error) || !check_conversion (settings, cancellable, error))
    return NULL;
  return ggo_text_classifier_open (settings, cancellable, error);
}

gpointer
ggo_loading_open_speech_model (gpointer data, GCancellable *cancellable, GError **error)
{
  GgoLoadSettings *settings = &GGO_MODEL_LOADER (data)->settings;

  if (!check_settings (settings, error) || !check_conversion (settings, cancellable, error))
    return NULL;
  return ggo_speech_model_open (settings, cancellable, error);
}

/* Such a file has no magic number. */
static gboolean
is_onnx_file (GFile *file, GCancellable *cancellable)
{
  g_autofree char *name = g_file_get_basename (file);
  const char *suffix = name != NULL ? strrchr (name, '.') : NULL;

  return suffix != NULL && g_ascii_strcasecmp (suffix, ".onnx") == 0 &&
         g_file_query_file_type (file, G_FILE_QUERY_INFO_NONE, cancellable) == G_FILE_TYPE_REGULAR;
}

/* @has_vision may be NULL, which spares the search for a tower. */
static GgoModelKind
detect (GgoLoadSettings settings, gboolean *has_vision, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoCheckpoint) checkpoint = NULL;
  GgoEncoderUse use;

  settings.file_flags = GGO_WEIGHT_FILE_FLAGS_NONE;
  if (!check_settings (&settings, error))
    return GGO_MODEL_KIND_INVALID;
  if (is_onnx_file (settings.file, cancellable))
    return GGO_MODEL_KIND_ONNX_MODEL;
  if ((checkpoint = ggo_checkpoint_open (&settings, TRUE, cancellable, error)) == NULL)
    return GGO_MODEL_KIND_INVALID;
  if (ggo_whisper_matches (checkpoint))
    return GGO_MODEL_KIND_SPEECH_MODEL;

  use = ggo_encoder_config_detect (checkpoint, settings.file, cancellable);
  if (use == GGO_ENCODER_USE_NONE && has_vision != NULL)
    *has_vision = ggo_vision_detect (checkpoint);
  if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
      (use == GGO_ENCODER_USE_NONE &&
       ggo_architecture_require (checkpoint, GGO_ARCHITECTURE_DECODER, error) == NULL))
    return GGO_MODEL_KIND_INVALID;
  return use == GGO_ENCODER_USE_NONE    ? GGO_MODEL_KIND_LANGUAGE_MODEL
         : use == GGO_ENCODER_USE_EMBED ? GGO_MODEL_KIND_EMBEDDING_MODEL
                                        : GGO_MODEL_KIND_TEXT_CLASSIFIER;
}

gpointer
ggo_loading_detect_kind (gpointer data, GCancellable *cancellable, GError **error)
{
  return GINT_TO_POINTER (detect (GGO_MODEL_LOADER (data)->settings, NULL, cancellable, error));
}

gpointer
ggo_loading_detect_vision (gpointer data, GCancellable *cancellable, GError **error)
{
  gboolean sees = FALSE;
  GgoModelKind kind = detect (GGO_MODEL_LOADER (data)->settings, &sees, cancellable, error);

  return kind != GGO_MODEL_KIND_INVALID ? GINT_TO_POINTER (1 + sees) : NULL;
}

gpointer
ggo_loading_open_onnx_model (gpointer data, GCancellable *cancellable, GError **error)
{
  const GgoLoadSettings *settings = &GGO_MODEL_LOADER (data)->settings;
  GgoOnnxModel *model;

  if (!check_settings (settings, error))
    return NULL;
  if (settings->context_length != 0 || ggo_load_settings_convert_weights (settings) ||
      settings->cache_type != GGO_DATA_TYPE_INVALID)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                           _ ("An ONNX model takes no context length, weight type or cache type"));
      return NULL;
    }

  model = ggo_onnx_model_open (settings->file, settings->file_flags, cancellable, error);
  if (model == NULL)
    return NULL;

  g_object_set (model, "n-threads", settings->n_threads, "backends", settings->backends, NULL);
  settings->progress (settings->loader, 1);
  return model;
}

gpointer
ggo_loading_estimate_memory (gpointer data, GCancellable *cancellable, GError **error)
{
  const GgoLoadSettings *settings = &GGO_MODEL_LOADER (data)->settings;
  Sizes sizes;

  if (!check_settings (settings, error) || !measure (*settings, &sizes, cancellable, error))
    return NULL;

  /* What a packed copy was made from stays in memory, unless it can be read again. */
  if (ggo_load_settings_convert_weights (settings))
    sizes.in_use += sizes.weights;
  else if (settings->file_flags == GGO_WEIGHT_FILE_FLAGS_NONE)
    sizes.in_use += sizes.tied;
  if (settings->file_flags & GGO_WEIGHT_FILE_FLAGS_UNMAPPED)
    sizes.in_use += sizes.stored;
  return g_memdup2 (&sizes.in_use, sizeof sizes.in_use);
}
