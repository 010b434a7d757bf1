#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

#include <glib-object.h>

G_BEGIN_DECLS

#define GGO_TYPE_TOKENIZATION (ggo_tokenization_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoTokenization, ggo_tokenization, GGO, TOKENIZATION, GObject)

GGO_AVAILABLE_IN_0_2
const gint32 *ggo_tokenization_get_ids (GgoTokenization *self, gsize *n_ids);
GGO_AVAILABLE_IN_0_2
const gint32 *ggo_tokenization_get_type_ids (GgoTokenization *self, gsize *n_ids);
GGO_AVAILABLE_IN_0_2
const gint32 *ggo_tokenization_get_sequence_ids (GgoTokenization *self, gsize *n_ids);
GGO_AVAILABLE_IN_0_2
const gint32 *ggo_tokenization_get_word_ids (GgoTokenization *self, gsize *n_ids);
GGO_AVAILABLE_IN_0_2
const gint32 *ggo_tokenization_get_offsets (GgoTokenization *self, gsize *n_offsets);
GGO_AVAILABLE_IN_0_2
int ggo_tokenization_get_n_truncated (GgoTokenization *self);

G_END_DECLS
