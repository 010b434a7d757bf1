/* What a download must know of the loaders. These are the functions of a GgoHubDelegate. */
#pragma once

#include <gio/gio.h>

gboolean ggo_download_check_model (GFile *folder, GCancellable *cancellable, GError **error);
GStrv ggo_download_list_settings (GFile *folder, GCancellable *cancellable);
