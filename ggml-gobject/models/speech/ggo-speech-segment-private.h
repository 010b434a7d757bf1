#pragma once

#include "ggml-gobject/models/speech/ggo-speech-segment.h"

/* Whoever makes one fills it in before anyone else sees it. */
struct _GgoSpeechSegment
{
  GObject parent_instance;

  char *text;
  gboolean follows_space; /* if there is text before it */
  gint64 start;           /* in samples at GGO_SPEECH_RATE */
  gint64 end;
  double probability;
  gboolean is_made_up; /* so it only marks sound that need not be heard again */
  GArray *tokens;
  GPtrArray *words;
};
