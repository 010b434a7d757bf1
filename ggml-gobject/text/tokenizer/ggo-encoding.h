#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

#include <glib-object.h>

G_BEGIN_DECLS

#define GGO_TYPE_ENCODING (ggo_encoding_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoEncoding, ggo_encoding, GGO, ENCODING, GObject)

GGO_AVAILABLE_IN_0_2
const gint32 *ggo_encoding_get_ids (GgoEncoding *self, gsize *n_ids);
GGO_AVAILABLE_IN_0_2
const gint32 *ggo_encoding_get_type_ids (GgoEncoding *self, gsize *n_ids);
GGO_AVAILABLE_IN_0_2
const gint32 *ggo_encoding_get_sequence_ids (GgoEncoding *self, gsize *n_ids);
GGO_AVAILABLE_IN_0_2
const gint32 *ggo_encoding_get_word_ids (GgoEncoding *self, gsize *n_ids);
GGO_AVAILABLE_IN_0_2
const gint32 *ggo_encoding_get_offsets (GgoEncoding *self, gsize *n_offsets);
GGO_AVAILABLE_IN_0_2
int ggo_encoding_get_n_truncated (GgoEncoding *self);

G_END_DECLS
