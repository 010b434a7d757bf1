/* One call that transcribes a recording. It holds a window and a little more of it at a time. */
#pragma once

#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/models/speech/ggo-speech-model.h"

/* Either @samples with their @sample_rate, or @file. */
typedef struct
{
  GgoTensor *samples;
  int sample_rate;
  GFile *file;
} GgoRecording;

/* The call's result is a GgoTranscript. It emits "segment" and "progress" on @model. */
GgoCallSpec ggo_transcription_spec (GgoSpeechModel *model,
                                    const GgoRecording *recording,
                                    GgoSpeechOptions *options,
                                    gpointer source_tag);
