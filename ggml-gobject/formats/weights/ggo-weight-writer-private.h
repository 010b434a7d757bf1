#pragma once

#include "ggml-gobject/formats/weights/ggo-weight-writer.h"

/* Only their owner may read the files that it saves. */
void ggo_weight_writer_make_private (GgoWeightWriter *self);
