#pragma once

#include "ggml-gobject/hub/ggo-hub-settings-private.h"

typedef void (*GgoHubProgress) (guint64 n_done, guint64 n_total, gpointer data);

/* The whole of a fetch, to be run as a call. No message holds the token or a control character
 * other than a newline. */
GFile *ggo_hub_fetch (GgoHubSettings *settings,
                      GgoHubProgress progress,
                      gpointer progress_data,
                      GCancellable *cancellable,
                      GError **error);
