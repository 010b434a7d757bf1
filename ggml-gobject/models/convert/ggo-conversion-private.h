/* Chooses the type of each weight of a GGUF file that is to be written. */
#pragma once

#include "ggml-gobject/formats/weights/ggo-weight-writer.h"
#include "ggml-gobject/models/checkpoint/ggo-weight-mix.h"

/* A writer that holds the model in @file, with its matrices as @type or @mix, or with neither,
 * as they are stored. Nothing is computed until it is saved. Fails if saving it as @target would
 * replace one of the model's own files. */
GgoWeightWriter *ggo_conversion_prepare (GFile *file,
                                         GgoDataType type,
                                         GgoWeightMix mix,
                                         GFile *target,
                                         GCancellable *cancellable,
                                         GError **error);

/* The same for the model's vision tower, as the “mmproj” file @target. Sets @result to NULL if the
 * model has no tower, or if that is its file already. */
gboolean ggo_conversion_prepare_projector (GFile *file,
                                           GgoDataType type,
                                           GgoWeightMix mix,
                                           GFile *target,
                                           GgoWeightWriter **result,
                                           GCancellable *cancellable,
                                           GError **error);
