#pragma once

#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/models/dictation/ggo-dictation.h"
#include "ggml-gobject/models/dictation/ggo-listener-private.h"
#include "ggml-gobject/models/dictation/ggo-sample-queue-private.h"

struct _GgoDictation
{
  GObject parent_instance;

  GgoSpeechModel *model;
  GgoSpeechOptions *options;

  GgoMutex lock;
  GgoSampleQueue queue;
  GError *error; /* why it cannot be used: it was made wrongly, or released */
  gboolean is_closed;
  double pause;
  double max_backlog;
  gboolean is_speaking;
  GString *text;

  /* A call that listens takes the listener, and leaves the source that wakes it. */
  GgoListener *listener;
  GSource *wakeup;
};

/* These two with the lock held. */
void ggo_dictation_wake (GgoDictation *self);
gboolean ggo_dictation_check_usable (GgoDictation *self, GError **error);

gboolean ggo_dictation_wants_provisional (GgoDictation *self);

/* Updates the properties and emits the signals. Hold no lock. */
void
ggo_dictation_announce (GgoDictation *self, const GgoListenerNews *news, GCancellable *cancellable);
