#pragma once

#include "ggml-gobject/models/checkpoint/ggo-load-settings-private.h"
#include "ggml-gobject/models/loader/ggo-model-loader.h"

struct _GgoModelLoader
{
  GObject parent_instance;

  GgoLoadSettings settings;
};

/* GgoCallFuncs whose data is a loader. The kind is the pointer itself, and so is 1 more than
 * whether there is vision. The size is a guint64. */
gpointer ggo_loading_open_language_model (gpointer data, GCancellable *cancellable, GError **error);
gpointer
ggo_loading_open_embedding_model (gpointer data, GCancellable *cancellable, GError **error);
gpointer
ggo_loading_open_text_classifier (gpointer data, GCancellable *cancellable, GError **error);
gpointer ggo_loading_open_speech_model (gpointer data, GCancellable *cancellable, GError **error);
gpointer ggo_loading_open_onnx_model (gpointer data, GCancellable *cancellable, GError **error);
gpointer ggo_loading_detect_kind (gpointer data, GCancellable *cancellable, GError **error);
gpointer ggo_loading_detect_vision (gpointer data, GCancellable *cancellable, GError **error);
gpointer ggo_loading_estimate_memory (gpointer data, GCancellable *cancellable, GError **error);
