/* Finds the “mmproj” file in which a GGUF model has its tower. */
#pragma once

#include "ggml-gobject/models/vision/ggo-tower-private.h"

/* The name that a conversion gives to the projector of the file named @model. */
char *ggo_projector_file_name (const char *model);

/* The tower in the file that the load settings name, or else in the best one beside the model that
 * fits it. */
GgoTower *ggo_projector_file_read (GgoNetwork *network, GError **error);
