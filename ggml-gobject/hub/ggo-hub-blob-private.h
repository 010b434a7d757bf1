#pragma once

#include "ggml-gobject/hub/ggo-hub-listing-private.h"

/* @n_done counts the bytes of this file, and falls if the transfer starts over. */
typedef void (*GgoHubBlobProgress) (guint64 n_done, gpointer data);

/* Downloads @url into PATH.incomplete, from where that ends, and renames it to @path once it has
 * the entry's checksum. The caller holds the blob's lock. */
gboolean ggo_hub_blob_download (GgoHubClient *client,
                                const char *url,
                                const GgoHubEntry *entry,
                                const char *path,
                                GgoHubBlobProgress progress,
                                gpointer progress_data,
                                GError **error);
