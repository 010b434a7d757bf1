#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

G_BEGIN_DECLS

#define GGO_TYPE_DOWNLOAD (ggo_download_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoDownload, ggo_download, GGO, DOWNLOAD, GObject)

GGO_AVAILABLE_IN_ALL
gboolean ggo_download_is_supported (void);

GGO_AVAILABLE_IN_ALL
GgoDownload *ggo_download_new (const char *repository);

GGO_AVAILABLE_IN_ALL
GFile *ggo_download_fetch (GgoDownload *self, GCancellable *cancellable, GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_download_fetch_async (GgoDownload *self,
                               GCancellable *cancellable,
                               GAsyncReadyCallback callback,
                               gpointer user_data);

GGO_AVAILABLE_IN_ALL
GFile *ggo_download_fetch_finish (GgoDownload *self, GAsyncResult *result, GError **error);

G_END_DECLS
