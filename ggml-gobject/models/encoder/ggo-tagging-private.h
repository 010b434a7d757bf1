/* Finds the labelled spans of a text, by a model that labels each token. */
#pragma once

#include "ggml-gobject/models/encoder/ggo-encoder-host-private.h"

/* A GgoEncoderFunc, which gives an array that owns a GgoLabeledSpan for each. */
gpointer
ggo_tagging_find_spans (GgoEncoderRequest *request, GCancellable *cancellable, GError **error);
