/* Tells speech from pauses, in mono at 16 kHz, frame by frame. Whatever lasts for two seconds is
 * background, be it hiss, hum or a tone. What stands out from that for longer than a click may be
 * speech. No level is fixed, so a quiet recording is judged like a loud one. */
#pragma once

#include <glib.h>

#define GGO_VOICE_FRAME 160 /* samples */

typedef struct _GgoVoiceDetector GgoVoiceDetector;

typedef struct
{
  float energy;
  gboolean is_sound;
  gboolean glides; /* it has a pitch, and that is near the last frame's but not the same */
} GgoVoiceFrame;

GgoVoiceDetector *ggo_voice_detector_new (void);
GgoVoiceDetector *ggo_voice_detector_copy (GgoVoiceDetector *self);
void ggo_voice_detector_free (GgoVoiceDetector *self);

/* Adds the frames that @samples complete, and judges those of the last two seconds anew. */
void ggo_voice_detector_push (GgoVoiceDetector *self, const float *samples, gsize n_samples);

gint64 ggo_voice_detector_count_frames (GgoVoiceDetector *self);
const GgoVoiceFrame *ggo_voice_detector_get_frame (GgoVoiceDetector *self, gint64 index);

/* The frames before @index will not be asked for again. */
void ggo_voice_detector_drop (GgoVoiceDetector *self, gint64 index);
