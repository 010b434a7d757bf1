#pragma once

#include "ggml-gobject/core/base/ggo-data-type.h"

G_BEGIN_DECLS

#define GGO_TYPE_MODEL_CONVERTER (ggo_model_converter_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoModelConverter, ggo_model_converter, GGO, MODEL_CONVERTER, GObject)

GGO_AVAILABLE_IN_ALL
GgoModelConverter *ggo_model_converter_new (GFile *file);

GGO_AVAILABLE_IN_ALL
gboolean ggo_model_converter_save (GgoModelConverter *self,
                                   GFile *file,
                                   GCancellable *cancellable,
                                   GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_model_converter_save_async (GgoModelConverter *self,
                                     GFile *file,
                                     GCancellable *cancellable,
                                     GAsyncReadyCallback callback,
                                     gpointer user_data);

GGO_AVAILABLE_IN_ALL
gboolean
ggo_model_converter_save_finish (GgoModelConverter *self, GAsyncResult *result, GError **error);

G_END_DECLS
