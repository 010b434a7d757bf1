/* Lays out a model of a Hugging Face folder as llama.cpp does in GGUF. */
#pragma once

#include "ggml-gobject/formats/weights/ggo-weight-writer.h"
#include "ggml-gobject/models/checkpoint/ggo-load-settings-private.h"

/* Sets the metadata of @writer. Returns the weights, lazy and in their stored types, by their
 * GGUF names. A model with a setting that GGUF cannot hold is GGO_ERROR_UNSUPPORTED. */
GHashTable *ggo_export_folder (const GgoLoadSettings *settings,
                               GgoWeightWriter *writer,
                               GCancellable *cancellable,
                               GError **error);

/* Writes the architecture, and a checkpoint's @settings for GGUF. */
gboolean ggo_export_settings (GHashTable *settings,
                              const char *architecture,
                              GgoWeightWriter *writer,
                              GError **error);
