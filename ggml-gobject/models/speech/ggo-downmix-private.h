/* Averages the channels of a recording. Miswired microphones give channels of opposite phase, whose
 * plain average is silence. So a channel that cancels those before it is turned round. */
#pragma once

#include <glib.h>

typedef struct _GgoDownmix GgoDownmix;

GgoDownmix *ggo_downmix_new (int sample_rate, int n_channels);
void ggo_downmix_free (GgoDownmix *self);

/* Takes the next interleaved frames. What is not a finite number repeats the sample before it. */
void ggo_downmix_run (GgoDownmix *self, const float *frames, gsize n_frames, float *mono);
