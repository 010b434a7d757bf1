/* What the picture encoder and conversions need of a GgoVision. */
#pragma once

#include "ggml-gobject/models/vision/ggo-tower-private.h"

/* As ggo_vision_detect(), but gives the tower, or why there is none. */
GgoTower *ggo_vision_detect_tower (GgoCheckpoint *checkpoint, GError **error);

/* The type of a tower's matrices, if the language model's are converted like this. */
GgoDataType ggo_vision_choose_type (GgoDataType type, GgoWeightMix mix);

const GgoTower *ggo_vision_get_tower (GgoVision *self);

/* A plan for tiles of one size. It loads the tower if need be. */
GgoComputePlan *ggo_vision_new_plan (GgoVision *self,
                                     gint64 height,
                                     gint64 width,
                                     const GArray *loras,
                                     int n_threads,
                                     int priority,
                                     GCancellable *cancellable,
                                     GError **error);
