/* What the owners of plans need to know about devices. */
#pragma once

#include "ggml-gobject/core/plan/ggo-compute-plan.h"

/* Whether one of @backends, which may be NULL, has a memory of its own. */
gboolean ggo_backends_have_device (const char *const *backends);

/* How many more bytes of weights and state their device takes. G_MAXUINT64 if there is none, or if
 * it does not open, which preparing a plan will report. */
guint64 ggo_backends_measure_room (const char *const *backends);

/* For a new plan that will never run. Preparing it puts each weight where it would otherwise, so it
 * leaves a device the room for its state, but takes none of that. */
void ggo_compute_plan_hold_only_weights (GgoComputePlan *self);

/* The plans of one owner all leave a device once it has failed one of them. */
gboolean ggo_compute_plan_avoids_device (GgoComputePlan *self);
void ggo_compute_plan_avoid_device (GgoComputePlan *self);

/* Prepares a plan again that has been prepared, if it has to leave its device. */
gboolean
ggo_compute_plan_follow_device (GgoComputePlan *self, GCancellable *cancellable, GError **error);

/* Whether @self is state whose contents went with a lost device, now or at any earlier time. */
gboolean ggo_tensor_was_lost (GgoTensor *self);
