#pragma once

#include "ggml-gobject/models/speech/ggo-speech-segment.h"

G_BEGIN_DECLS

#define GGO_TYPE_TRANSCRIPT (ggo_transcript_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoTranscript, ggo_transcript, GGO, TRANSCRIPT, GObject)

GGO_AVAILABLE_IN_0_2
const char *ggo_transcript_get_text (GgoTranscript *self);
GGO_AVAILABLE_IN_0_2
const char *ggo_transcript_get_language (GgoTranscript *self);
GGO_AVAILABLE_IN_0_2
double ggo_transcript_get_duration (GgoTranscript *self);
GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_transcript_get_segments (GgoTranscript *self);

G_END_DECLS
