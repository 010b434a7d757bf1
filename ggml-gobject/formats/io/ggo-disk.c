#define _GNU_SOURCE /* for sync_file_range() */

#include "ggml-gobject/formats/io/ggo-disk-private.h"

#include "ggml-gobject/core/call/ggo-discard-private.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define PIECE_SIZE ((off_t) 8 << 20)

typedef struct
{
  int fd;
  off_t size;
  int abandoned;        /* atomic */
  GAsyncQueue *results; /* an errno plus 1, from the thread or from a cancel */
} Sync;

static void
sync_clear (gpointer data)
{
  Sync *sync = data;

  ggo_disk_close (sync->fd);
  g_async_queue_unref (sync->results);
}

static void
sync_unref (gpointer sync)
{
  g_atomic_rc_box_release_full (sync, sync_clear);
}

/* Piece by piece, since not even the exit of the process interrupts fsync(). */
static int
write_back (Sync *sync)
{
#ifdef SYNC_FILE_RANGE_WRITE
  const guint wait =
      SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;

  for (off_t offset = 0; offset < sync->size; offset += PIECE_SIZE)
    {
      if (g_atomic_int_get (&sync->abandoned))
        return ECANCELED;

      /* The next piece keeps the disk busy. An error is reported only once, so here. */
      sync_file_range (sync->fd, offset, 2 * PIECE_SIZE, SYNC_FILE_RANGE_WRITE);
      if (sync_file_range (sync->fd, offset, PIECE_SIZE, wait) != 0 && errno != ENOSYS &&
          errno != EINVAL && errno != EPERM)
        return errno;
    }
#endif
  return fsync (sync->fd) == 0 || errno == EINVAL ? 0 : errno;
}

static gpointer
run_sync (gpointer data)
{
  Sync *sync = data;

  g_async_queue_push (sync->results, GINT_TO_POINTER (write_back (sync) + 1));
  sync_unref (sync);
  return NULL;
}

static void
abandon (GCancellable *cancellable, gpointer data)
{
  Sync *sync = data;

  g_atomic_int_set (&sync->abandoned, TRUE);
  g_async_queue_push (sync->results, GINT_TO_POINTER (ECANCELED + 1));
}

int
ggo_disk_sync (int fd, guint64 size, GCancellable *cancellable)
{
  GThread *thread = NULL;
  gulong handler = 0;
  Sync *sync;
  int code;

  fd = fcntl (fd, F_DUPFD_CLOEXEC, 0);
  if (fd < 0)
    return errno;

  sync = g_atomic_rc_box_new (Sync);
  *sync = (Sync){ .fd = fd, .size = (off_t) size, .results = g_async_queue_new () };
  g_atomic_rc_box_acquire (sync);
  if (cancellable != NULL)
    {
      handler = g_cancellable_connect (cancellable, G_CALLBACK (abandon), sync, NULL);
      thread = g_thread_try_new ("ggo-sync", run_sync, sync, NULL);
    }
  if (thread != NULL)
    g_thread_unref (thread);
  else
    run_sync (sync);

  code = GPOINTER_TO_INT (g_async_queue_pop (sync->results)) - 1;
  g_cancellable_disconnect (cancellable, handler);
  sync_unref (sync);
  return code;
}

int
ggo_disk_hold (const char *path)
{
  return g_open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW, 0);
}

static void
close_pointer (gpointer fd)
{
  close (GPOINTER_TO_INT (fd));
}

void
ggo_disk_close (int fd)
{
  struct stat status;

  if (fd < 0)
    return;

  if (fstat (fd, &status) == 0 && status.st_nlink == 0 && status.st_size > PIECE_SIZE)
    ggo_discard_in_background (GINT_TO_POINTER (fd), close_pointer);
  else
    close (fd);
}

void
ggo_disk_remove (const char *path)
{
  int fd = ggo_disk_hold (path);

  g_unlink (path);
  ggo_disk_close (fd);
}
