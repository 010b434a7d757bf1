/* State lives where it was last written: in its buffer, or in a copy on a device. Reading it
 * anywhere else copies it, and that copy stays good until the next write.
 *
 * Plans are prepared at any time, but the runs that share state come one after another. */
#pragma once

#include "backends/space.h"

/* Preparing. Attach comes before all other calls on @state. */
bool gge_residence_attach (GgeBuffer *state, GgeError *error);
bool gge_residence_has_copy (GgeBuffer *state, const GgeDevice *device);

/* A reference to the one copy that the plans on @device share. */
GgeBuffer *
gge_residence_dup_copy (GgeBuffer *state, GgeType type, GgeDevice *device, GgeError *error);

/* Frees a copy that neither a plan nor the state needs any more. */
void gge_residence_trim (GgeBuffer *state);

/* Running. These bring the state's own buffer up to date, and @copy. */
bool gge_residence_fetch (GgeBuffer *state, GgeJob *job);
bool gge_residence_is_in (const GgeBuffer *state, const GgeBuffer *copy);
bool gge_residence_send (GgeBuffer *state, GgeBuffer *copy, GgeJob *job); /* after a fetch */

/* Comes before a write to @copy, or with NULL to the state's own buffer. */
void gge_residence_begin_write (GgeBuffer *state, const GgeBuffer *copy);

/* If the contents were only on a device that is lost, makes them zeros and returns true. */
bool gge_residence_reset_if_lost (GgeBuffer *state);

/* Whether that is due, or has ever happened. It may be called at any time, and on any state. */
bool gge_residence_was_lost (const GgeBuffer *state);
