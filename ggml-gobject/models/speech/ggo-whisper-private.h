/* A loaded Whisper, reference-counted. Any number of calls may use it. */
#pragma once

#include "ggml-gobject/models/layers/ggo-layers-private.h"
#include "ggml-gobject/models/speech/ggo-speech-model.h"
#include "ggml-gobject/models/speech/ggo-whisper-config-private.h"

/* The encoder gives a row for each 20 ms of a window of 30 s. Timestamps count those rows. */
#define GGO_WHISPER_N_POSITIONS 1500
#define GGO_WHISPER_POSITION_SAMPLES 320

typedef struct _GgoWhisperCache GgoWhisperCache;

/* The sizes of the encoder or the decoder. */
typedef struct
{
  int n_layers;
  gint64 n_heads;
  gint64 inner_width;
} GgoWhisperStack;

typedef struct
{
  GgoCheckpoint *checkpoint;
  GgoTokenizer *tokenizer;
  GgoWhisperConfig config;

  GgoWhisperStack encoder;
  GgoWhisperStack decoder;
  gint64 width;
  gint64 n_mels;
  gint64 vocabulary_size;
  int context_length;
  GgoActivation activation;
  gboolean is_tied;

  GgoDataType cache_type;
  int n_threads;
  char **backends;
  GgoComputePlan *first_plan; /* keeps the packed weights alive */
  GgoWhisperCache *spare;     /* atomic; see ggo_whisper_cache_acquire() */
} GgoWhisper;

gboolean ggo_whisper_matches (GgoCheckpoint *checkpoint);

/* With @dry, it only tells its sizes. */
GgoWhisper *ggo_whisper_load (const GgoLoadSettings *settings,
                              gboolean dry,
                              GCancellable *cancellable,
                              GError **error);
GgoWhisper *ggo_whisper_ref (GgoWhisper *self);
void ggo_whisper_unref (GgoWhisper *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoWhisper, ggo_whisper_unref)

guint64 ggo_whisper_estimate_memory (GgoWhisper *self);

/* Reads a folder's settings, and takes over @checkpoint, which then has all that GGUF needs. Sets
 * @weights to the tensors by their names there. */
GgoWhisper *ggo_whisper_export (GgoCheckpoint *checkpoint, GHashTable **weights, GError **error);

/* The graphs, in ggo-whisper-network.c. */

/* A layer's keys and values, as [heads, rows, head size]. */
typedef struct
{
  GgoTensor *keys;
  GgoTensor *values;
} GgoKeysAndValues;

/* Takes a whole number of positions' @samples, and sets what each layer of the decoder attends to. */
void ggo_whisper_encode (GgoWhisper *self,
                         GgoLayers *layers,
                         GgoTensor *samples,
                         GgoKeysAndValues *audio);

typedef struct
{
  GgoTensor *tokens;
  GgoTensor *positions;
  const GgoKeysAndValues *audio;

  /* These are NULL if the tokens are the whole text and all of @audio counts. */
  const GgoKeysAndValues *text; /* states, which get the rows from @start up to @end */
  GgoTensor *start;
  GgoTensor *end;
  GgoTensor *audio_length;

  GgoTensor **queries; /* if not NULL, is set to each layer's [tokens, width] for the audio */
} GgoWhisperStep;

/* Gives [tokens, width], of which the second makes logits. */
GgoTensor *ggo_whisper_decode (GgoWhisper *self, GgoLayers *layers, const GgoWhisperStep *step);
GgoTensor *ggo_whisper_predict (GgoWhisper *self, GgoLayers *layers, GgoTensor *x);

/* All three, without caches. */
GgoTensor *ggo_whisper_build_logits (GgoWhisper *self,
                                     GgoLayers *layers,
                                     GgoTensor *samples,
                                     GgoTensor *tokens);

/* In ggo-speech-model.c. The first is a GgoCallFunc whose data is GgoLoadSettings. */
gpointer ggo_speech_model_open (gpointer settings, GCancellable *cancellable, GError **error);
GgoWhisper *ggo_speech_model_acquire (GgoSpeechModel *self, GError **error);
