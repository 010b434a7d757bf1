/* Turns stretches of speech into segments, one after the other. It has its own plans and caches,
 * and shares only the weights. One call at a time may use it, on any thread. */
#pragma once

#include "ggml-gobject/models/speech/ggo-speech-buffer-private.h"
#include "ggml-gobject/models/speech/ggo-speech-model.h"

#define GGO_SPEECH_MAX_SAMPLES ((gint64) 30 * GGO_SPEECH_RATE)

typedef struct _GgoRecognizer GgoRecognizer;

/* Is quick, and copies @options, which may be NULL. Fails for a model without weights and for
 * options that it cannot obey. The weights last as long as the recognizer. */
GgoRecognizer *
ggo_recognizer_new (GgoSpeechModel *model, GgoSpeechOptions *options, GError **error);
void ggo_recognizer_free (GgoRecognizer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoRecognizer, ggo_recognizer_free)

typedef struct
{
  GgoSpeechBuffer *buffer;
  gint64 start;
  gint64 end; /* at most GGO_SPEECH_MAX_SAMPLES later */

  /* More of the same speech will come, so this is heard once, in a quick way and without words. */
  gboolean is_provisional;

  /* If not NULL, an unfinished sentence at the end is left for the next utterance, and this is set
   * to where that should start. */
  gint64 *rest;
} GgoUtterance;

/* The GgoSpeechSegments of all of @utterance; none if there is no speech in it. This leaves no
 * trace, unless it is then accepted. */
GPtrArray *ggo_recognizer_hear (GgoRecognizer *self,
                                const GgoUtterance *utterance,
                                GCancellable *cancellable,
                                GError **error);

/* Lets what was heard last tell the language, and be the context of what follows. */
void ggo_recognizer_accept (GgoRecognizer *self);

/* The code that was given or detected, which is interned; NULL before speech was accepted. */
const char *ggo_recognizer_get_language (GgoRecognizer *self);
