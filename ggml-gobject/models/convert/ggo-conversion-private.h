/* Chooses the type of each weight of a GGUF file that is to be written. */
#pragma once

#include "ggml-gobject/formats/weights/ggo-weight-writer.h"

/* A writer that holds the model in @file, with its matrices as @type, or if that is invalid, as
 * they are stored. Nothing is computed until it is saved. */
GgoWeightWriter *
ggo_conversion_prepare (GFile *file, GgoDataType type, GCancellable *cancellable, GError **error);
