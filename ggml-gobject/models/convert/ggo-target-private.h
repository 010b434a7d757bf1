/* Keeps a conversion from replacing what it was made from. */
#pragma once

#include "ggml-gobject/formats/weights/ggo-weight-file.h"

/* Fails if @target, under any name, is a file of the model at @location, which has @weights. */
gboolean ggo_target_check (GFile *target,
                           GFile *location,
                           GgoWeightFile *weights,
                           GCancellable *cancellable,
                           GError **error);
