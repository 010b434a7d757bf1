/* The files of one commit. Every name and hash in a listing is safe to use in a path. */
#pragma once

#include "ggml-gobject/hub/ggo-hub-client-private.h"

typedef struct
{
  char *name;
  guint64 size;
  char *sha1;   /* git's; NULL if only a snapshot's folder tells of the file */
  char *sha256; /* for a file in LFS, else NULL */
  char *xet_hash;
} GgoHubEntry;

/* Names to entries, in the order of the names. */
typedef GTree GgoHubListing;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoHubListing, g_tree_unref)

/* Adds an entry without hashes. */
GgoHubEntry *ggo_hub_listing_add (GgoHubListing *self, const char *name, guint64 size);

/* Returns the commit that the settings' revision stands for. */
char *ggo_hub_request_commit (GgoHubClient *client, const GgoHubSettings *settings, GError **error);
GgoHubListing *ggo_hub_listing_request (GgoHubClient *client,
                                        const GgoHubSettings *settings,
                                        const char *commit,
                                        GError **error);

/* The format of the cache's trees/COMMIT.json. Loading gives NULL for a missing or damaged one. */
GgoHubListing *ggo_hub_listing_load (const char *path, GCancellable *cancellable);
char *ggo_hub_listing_to_json (GgoHubListing *self);

/* What a snapshot's folder holds. */
GgoHubListing *ggo_hub_listing_scan (const char *folder, GCancellable *cancellable);
