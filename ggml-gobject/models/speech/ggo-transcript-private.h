#pragma once

#include "ggml-gobject/models/speech/ggo-transcript.h"

/* Copies the array of GgoSpeechSegments. @language is interned, or NULL. */
GgoTranscript *ggo_transcript_new (GPtrArray *segments, const char *language, double duration);

/* The text of @segments, with a space between them where the language has one. More segments only
 * add to its end. */
char *ggo_speech_segments_join (GPtrArray *segments);
