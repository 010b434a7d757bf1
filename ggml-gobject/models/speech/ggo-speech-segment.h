#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

G_BEGIN_DECLS

#define GGO_TYPE_SPEECH_SEGMENT (ggo_speech_segment_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoSpeechSegment, ggo_speech_segment, GGO, SPEECH_SEGMENT, GObject)

GGO_AVAILABLE_IN_0_2
const char *ggo_speech_segment_get_text (GgoSpeechSegment *self);
GGO_AVAILABLE_IN_0_2
double ggo_speech_segment_get_start (GgoSpeechSegment *self);
GGO_AVAILABLE_IN_0_2
double ggo_speech_segment_get_end (GgoSpeechSegment *self);
GGO_AVAILABLE_IN_0_2
double ggo_speech_segment_get_probability (GgoSpeechSegment *self);
GGO_AVAILABLE_IN_0_2
const gint32 *ggo_speech_segment_get_tokens (GgoSpeechSegment *self, gsize *n_tokens);
GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_speech_segment_get_words (GgoSpeechSegment *self);

G_END_DECLS
