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
