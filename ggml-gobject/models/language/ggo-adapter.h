#pragma once

#include "ggml-gobject/models/language/ggo-session.h"

G_BEGIN_DECLS

#define GGO_TYPE_ADAPTER (ggo_adapter_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoAdapter, ggo_adapter, GGO, ADAPTER, GObject)

GGO_AVAILABLE_IN_0_2
GgoAdapter *
ggo_adapter_load (GgoLanguageModel *model, GFile *file, GCancellable *cancellable, GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_adapter_load_async (GgoLanguageModel *model,
                             GFile *file,
                             GCancellable *cancellable,
                             GAsyncReadyCallback callback,
                             gpointer user_data);

GGO_AVAILABLE_IN_0_2
GgoAdapter *ggo_adapter_load_finish (GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_adapter_release (GgoAdapter *self);

GGO_AVAILABLE_IN_0_2
gboolean
ggo_session_add_adapter (GgoSession *self, GgoAdapter *adapter, double scale, GError **error);

GGO_AVAILABLE_IN_0_2
void ggo_session_remove_adapter (GgoSession *self, GgoAdapter *adapter);

G_END_DECLS
