#pragma once

#include "ggml-gobject/models/language/ggo-session.h"

G_BEGIN_DECLS

GGO_AVAILABLE_IN_0_2
gboolean
ggo_session_save (GgoSession *self, GFile *file, GCancellable *cancellable, GError **error);
GGO_AVAILABLE_IN_0_2
void ggo_session_save_async (GgoSession *self,
                             GFile *file,
                             GCancellable *cancellable,
                             GAsyncReadyCallback callback,
                             gpointer user_data);
GGO_AVAILABLE_IN_0_2
gboolean ggo_session_save_finish (GgoSession *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
GgoSession *
ggo_session_load (GgoLanguageModel *model, GFile *file, GCancellable *cancellable, GError **error);
GGO_AVAILABLE_IN_0_2
void ggo_session_load_async (GgoLanguageModel *model,
                             GFile *file,
                             GCancellable *cancellable,
                             GAsyncReadyCallback callback,
                             gpointer user_data);
GGO_AVAILABLE_IN_0_2
GgoSession *ggo_session_load_finish (GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_0_2
GgoSession *ggo_session_copy (GgoSession *self, GCancellable *cancellable, GError **error);
GGO_AVAILABLE_IN_0_2
void ggo_session_copy_async (GgoSession *self,
                             GCancellable *cancellable,
                             GAsyncReadyCallback callback,
                             gpointer user_data);
GGO_AVAILABLE_IN_0_2
GgoSession *ggo_session_copy_finish (GgoSession *self, GAsyncResult *result, GError **error);

G_END_DECLS
