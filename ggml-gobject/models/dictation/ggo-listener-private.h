/* Decides what of a live recording the model hears, and when. It belongs to the thread that
 * dispatches its wake-up source, and never blocks that: taking samples in and hearing them are two
 * asynchronous calls, so that a pause is noticed while the model works. */
#pragma once

#include "ggml-gobject/models/speech/ggo-recognizer-private.h"

typedef struct _GgoListener GgoListener;

typedef struct
{
  char *final;       /* text to append, or NULL */
  char *provisional; /* text that may follow that; NULL if unchanged, or gone with a final text */
  gboolean is_speaking;
} GgoListenerNews;

/* Takes over @recognizer. */
GgoListener *ggo_listener_new (GgoRecognizer *recognizer, int sample_rate, int n_channels);

/* It must not be busy. */
void ggo_listener_free (GgoListener *self);

/* Calls complete on the context of @wakeup, and then make that ready. It must not be busy. */
void ggo_listener_attach (GgoListener *self, GSource *wakeup);

/* FALSE while it takes samples in, has all that it can hold, or has had the last. */
gboolean ggo_listener_wants_samples (GgoListener *self);

/* Takes over interleaved floats, of which there should be under a second. NULL ends the recording. */
void ggo_listener_feed (GgoListener *self, GBytes *samples);

/* Acts on what has happened since the last time. @news keeps what does not change. After a failure of
 * the model it can be tried again. */
gboolean ggo_listener_advance (GgoListener *self,
                               double pause,
                               gboolean wants_provisional,
                               GgoListenerNews *news,
                               GError **error);

/* Cancels the hearing. Its samples stay. */
void ggo_listener_interrupt (GgoListener *self);
gboolean ggo_listener_is_busy (GgoListener *self);

/* NULL until the recording has ended and all of it is heard. */
GgoTranscript *ggo_listener_conclude (GgoListener *self);
