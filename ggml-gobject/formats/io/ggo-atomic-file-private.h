/* A file that appears whole or not at all.
 *
 * g_file_replace() does not do that: it writes in place if the file is new or has other links,
 * which would also change a model that is open. */
#pragma once

#include <gio/gio.h>

typedef struct _GgoAtomicFile GgoAtomicFile;

/* @file must be local. If it is a symbolic link, the link is replaced and not its target. Unless
 * it @is_private to its owner, it keeps the permissions of the file that it replaces. */
GgoAtomicFile *ggo_atomic_file_new (GFile *file, gboolean is_private, GError **error);

gboolean ggo_atomic_file_write (GgoAtomicFile *self, const void *data, gsize size, GError **error);

/* Writes zeros up to the next multiple of @alignment. */
gboolean ggo_atomic_file_pad (GgoAtomicFile *self, gsize alignment, GError **error);

/* Ends the writing and waits for the disk. */
gboolean ggo_atomic_file_finish (GgoAtomicFile *self, GCancellable *cancellable, GError **error);

/* Gives up the descriptor of a finished file before it is committed. The file then needs a hidden
 * name, which a kill would leave behind. */
gboolean ggo_atomic_file_close (GgoAtomicFile *self, GError **error);

gboolean ggo_atomic_file_commit (GgoAtomicFile *self, GError **error);

/* Commits the parts of one whole, which lie in one folder. Whenever the process is killed, their
 * names lead to all the old files or to all the new ones. Where the file system has no links, the
 * first name is missing for a moment instead, so that a mix is never complete. After an error, the
 * old files are put back. */
gboolean ggo_atomic_file_commit_all (GgoAtomicFile *const *files, guint n_files, GError **error);

/* Discards what was not committed. */
void ggo_atomic_file_free (GgoAtomicFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoAtomicFile, ggo_atomic_file_free)
