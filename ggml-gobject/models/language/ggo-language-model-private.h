#pragma once

#include "ggml-gobject/models/decoder/ggo-decoder-private.h"
#include "ggml-gobject/models/language/ggo-language-model.h"

/* A GgoCallFunc that loads a GgoLanguageModel with the GgoLoadSettings in @settings. */
gpointer ggo_language_model_open (gpointer settings, GCancellable *cancellable, GError **error);

/* Fails for a model that is NULL, bare or released. */
GgoDecoder *ggo_language_model_dup_decoder (GgoLanguageModel *self, GError **error);
