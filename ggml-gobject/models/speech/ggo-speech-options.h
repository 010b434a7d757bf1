#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

G_BEGIN_DECLS

#define GGO_TYPE_SPEECH_OPTIONS (ggo_speech_options_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoSpeechOptions, ggo_speech_options, GGO, SPEECH_OPTIONS, GObject)

GGO_AVAILABLE_IN_0_2
GgoSpeechOptions *ggo_speech_options_new (void);

G_END_DECLS
