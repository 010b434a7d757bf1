#pragma once

#include "ggml-gobject/models/speech/ggo-speech-options.h"

struct _GgoSpeechOptions
{
  GObject parent_instance;

  char *language;
  char *prompt;
  gboolean translate;
  gboolean has_translate; /* whether it was set */
  gboolean word_times;
  int priority;
};
