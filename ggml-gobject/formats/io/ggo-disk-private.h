/* Work of the disk that can take seconds, which a cancel must not wait for. */
#pragma once

#include <gio/gio.h>

/* fsync() for a file of @size bytes. Returns 0 or an errno, which is ECANCELED after a cancel. */
int ggo_disk_sync (int fd, guint64 size, GCancellable *cancellable);

/* The system frees a removed file's blocks when the last descriptor of it is closed. The first
 * function gives such a descriptor, or -1. The second closes any, on another thread if the file
 * is large, and accepts -1. */
int ggo_disk_hold (const char *path);
void ggo_disk_close (int fd);

/* unlink() by way of those two. */
void ggo_disk_remove (const char *path);
