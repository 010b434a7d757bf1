/* Turns stretches of speech into segments, one after the other. It has its own plans and caches,
 * and shares only the weights. One call at a time may use it, on any thread. */
#pragma once

#include "ggml-gobject/models/speech/ggo-speech-model.h"

#define GGO_SPEECH_RATE 16000
#define GGO_SPEECH_MAX_SAMPLES (30 * GGO_SPEECH_RATE)

typedef struct _GgoRecognizer GgoRecognizer;

/* Is quick, and copies @options, which may be NULL. Fails for a model without weights and for
 * options that it cannot obey. The weights last as long as the recognizer. */
GgoRecognizer *
ggo_recognizer_new (GgoSpeechModel *model, GgoSpeechOptions *options, GError **error);
void ggo_recognizer_free (GgoRecognizer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoRecognizer, ggo_recognizer_free)

typedef struct
{
  const float *samples; /* one channel at GGO_SPEECH_RATE */
  gsize n_samples;      /* at most GGO_SPEECH_MAX_SAMPLES */
  double start;         /* of the first sample, in seconds */

  /* More of the same speech will come, so this is heard in a quick way and leaves no trace. */
  gboolean is_provisional;
} GgoUtterance;

/* The GgoSpeechSegments of all of @utterance; none if the model hears no speech in it. */
GPtrArray *ggo_recognizer_hear (GgoRecognizer *self,
                                const GgoUtterance *utterance,
                                GCancellable *cancellable,
                                GError **error);

/* The code that was given or detected, which is interned; NULL before the first speech. */
const char *ggo_recognizer_get_language (GgoRecognizer *self);

/* The text of @segments, with a space between them where the language has one. */
char *ggo_speech_segments_join (GPtrArray *segments);
