/* Packed copies of constants, found through the buffer that they were made from. A copy lives
 * as long as some plan uses it. All calls are thread-safe. */
#pragma once

#include "graph/op.h"

typedef struct GgePacked GgePacked;

/* @step is a packing with a constant input. Returns a reference, or NULL if there is none. */
GgePacked *gge_packed_find (const GgeStep *step);

/* Offers @data as the result of @step. If another plan was faster, its copy is returned. */
GgePacked *gge_packed_publish (const GgeStep *step, GgeBuffer *data, GgeError *error);

GgeBuffer *gge_packed_get_data (const GgePacked *packed);
void gge_packed_unref (GgePacked *packed); /* accepts NULL */
