/* The cache of huggingface_hub. For a repository ORG/NAME it holds:
 *
 *   models--ORG--NAME/blobs/HASH              contents; HASH.incomplete while they arrive
 *   models--ORG--NAME/snapshots/COMMIT/FILE   relative links to blobs
 *   models--ORG--NAME/refs/REVISION           a commit
 *   models--ORG--NAME/trees/COMMIT.json       the listing
 *   models--ORG--NAME/.no_exist/COMMIT/FILE   empty; the hub has said that there is no such file
 *   .locks/models--ORG--NAME/HASH.lock        held with flock() by whoever writes the blob
 *   blobs/XX/XET_HASH                         contents that the blobs of several repositories link to
 *   blobs/XX/XET_HASH.refs, XET_HASH.lock     the paths of those links, and the lock for both
 *
 * This library also locks the folder .locks/models--ORG--NAME: a fetch shares it, and a removal
 * has it alone.
 */
#pragma once

#include "ggml-gobject/hub/ggo-hub-listing-private.h"

#define GGO_HUB_FOLDER_PREFIX "models--"
#define GGO_HUB_PARTIAL_SUFFIX ".incomplete"

typedef struct
{
  char *root;
  char *folder;
  char *locks;
} GgoHubCache;

void ggo_hub_cache_init (GgoHubCache *self, GFile *root, const char *repository);
void ggo_hub_cache_clear (GgoHubCache *self);

/* The snapshot's folder, if @entry is NULL. */
char *ggo_hub_cache_get_path (GgoHubCache *self, const char *commit, const GgoHubEntry *entry);
char *ggo_hub_cache_get_blob_path (GgoHubCache *self, const GgoHubEntry *entry);
/* The name of the entry's blob in the folder “blobs”. */
const char *ggo_hub_get_blob_name (const GgoHubEntry *entry);
/* Whether @path is a file of the entry's size. */
gboolean ggo_hub_is_whole (const char *path, const GgoHubEntry *entry);

/* Readers give NULL if the cache does not know. Writers do what they can, since a cache that is
 * read-only still serves what it has. */
char *ggo_hub_cache_read_commit (GgoHubCache *self, const char *revision);
void ggo_hub_cache_write_commit (GgoHubCache *self, const char *revision, const char *commit);
GgoHubListing *
ggo_hub_cache_read_listing (GgoHubCache *self, const char *commit, GCancellable *cancellable);
void ggo_hub_cache_write_listing (GgoHubCache *self, const char *commit, GgoHubListing *listing);

/* Whether huggingface_hub has noted that the commit has no file of this @name. */
gboolean ggo_hub_cache_is_absent (GgoHubCache *self, const char *commit, const char *name);

/* Opens or creates @path with @flags, and waits for its lock. Returns the descriptor, or -1. */
int ggo_hub_lock_file (const char *path, int flags, GCancellable *cancellable, GError **error);
void ggo_hub_unlock_file (int fd);
/* Whether @path still names the open file. A user may clear the cache at any time. */
gboolean ggo_hub_is_still_at (int fd, const char *path);

/* The descriptor of the repository's lock, which is not taken yet; or -1 if the cache is read-only. */
int ggo_hub_cache_open_lock (GgoHubCache *self);

/* Fails unless the disk of @path has room for @size more bytes. */
gboolean ggo_hub_check_space (const char *path, guint64 size, GError **error);

/* Makes the folders that writing a blob needs, and waits for its lock. Returns the descriptor to
 * unlock, or -1. */
int ggo_hub_cache_lock (GgoHubCache *self,
                        const GgoHubEntry *entry,
                        GCancellable *cancellable,
                        GError **error);
/* Puts a blob into a snapshot. The caller holds its lock. */
gboolean ggo_hub_cache_link (GgoHubCache *self,
                             const char *commit,
                             const GgoHubEntry *entry,
                             GError **error);

/* Reports that the cache was cleared under a download, and returns FALSE. */
gboolean ggo_hub_fail_as_cleared (GError **error);
/* Reports errno, and returns FALSE. */
gboolean ggo_hub_fail_to_write (const char *path, GError **error);
