/* Finds what a “$ref” points to, within its document. */
#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-work-private.h"

typedef struct _GgoReferences GgoReferences;

/* Before draft 2019-09, @is_old, the siblings of a “$ref” do not count. */
GgoReferences *ggo_references_new (const GgoJson *root, gboolean is_old, GgoWork *work);
void ggo_references_free (GgoReferences *self);

/* The target of @reference, which is a string value of the document; or NULL once @work has failed. */
const GgoJson *ggo_references_follow (GgoReferences *self, const GgoJson *reference, GgoWork *work);
