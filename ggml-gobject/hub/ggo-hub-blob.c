#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "ggml-gobject/hub/ggo-hub-blob-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/hub/ggo-hub-cache-private.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

/* Hashing this much takes under a millisecond. */
#define CHUNK_SIZE ((gsize) 128 << 10)
#define FLUSH_SIZE ((guint64) 4 << 20)

typedef struct
{
  GgoHubClient *client;
  const char *url;
  const GgoHubEntry *entry;
  GgoHubBlobProgress progress;
  gpointer progress_data;

  char *path;
  int fd;
  guint8 *buffer;
  GChecksum *checksum; /* of the first n_done bytes */
  guint64 n_done;
  gboolean resumed;
} Transfer;

static void
reset_checksum (Transfer *self)
{
  g_autofree char *header = g_strdup_printf ("blob %" G_GUINT64_FORMAT, self->entry->size);

  g_checksum_reset (self->checksum);
  /* git hashes the size and a NUL before the contents. */
  if (self->entry->sha256 == NULL)
    g_checksum_update (self->checksum, (const guchar *) header, (gssize) strlen (header) + 1);
  self->n_done = 0;
  self->resumed = FALSE;
}

static gboolean
start_over (Transfer *self, GError **error)
{
  reset_checksum (self);
  return ftruncate (self->fd, 0) == 0 || ggo_hub_fail_to_write (self->path, error);
}

static void
advance (Transfer *self, gssize count)
{
  g_checksum_update (self->checksum, self->buffer, count);
  self->n_done += (guint64) count;
  self->progress (MIN (self->n_done, self->entry->size), self->progress_data);
}

static gboolean
hash_existing (Transfer *self, GError **error)
{
  gssize count;

  reset_checksum (self);
  while ((count = read (self->fd, self->buffer, CHUNK_SIZE)) != 0)
    {
      if (g_cancellable_set_error_if_cancelled (ggo_call_get_cancellable (), error))
        return FALSE;
      if (count > 0)
        advance (self, count);
      if ((count < 0 && errno != EINTR) || self->n_done > self->entry->size)
        return start_over (self, error);
    }
  self->resumed = self->n_done > 0;
  return TRUE;
}

static gboolean
append (Transfer *self, gssize count, GError **error)
{
  for (gssize done = 0, written; done < count; done += MAX (written, 0))
    if ((written = write (self->fd, self->buffer + done, (gsize) (count - done))) < 0 &&
        errno != EINTR)
      return ggo_hub_fail_to_write (self->path, error);

#ifdef SYNC_FILE_RANGE_WRITE
  /* Leaves little for the final fdatasync(), which cannot be cancelled. */
  if (self->n_done % FLUSH_SIZE + (guint64) count >= FLUSH_SIZE)
    sync_file_range (self->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
#endif
  advance (self, count);
  return TRUE;
}

static gboolean
receive (Transfer *self, GError **error)
{
  guint64 offset = self->n_done;
  gssize count;

  if (!ggo_hub_client_get (self->client, self->url, &offset, error) ||
      (offset != self->n_done && !start_over (self, error)))
    return FALSE;

  while ((count = ggo_hub_client_read (self->client, self->buffer, CHUNK_SIZE, error)) > 0)
    {
      if ((guint64) count > self->entry->size - self->n_done)
        {
          start_over (self, NULL);
          g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
                       _ ("The server sends more bytes than it lists"));
          return FALSE;
        }
      if (!append (self, count, error))
        return FALSE;
    }
  return count == 0 &&
         (self->n_done == self->entry->size || ggo_hub_client_fail_early_end (self->client, error));
}

static gboolean
receive_all (Transfer *self, GError **error)
{
  g_autoptr (GError) failure = NULL;
  guint64 furthest = self->n_done;
  guint n_failures = 0;

  while (self->n_done < self->entry->size && !receive (self, &failure))
    {
      /* Only attempts that get no further count. */
      if (self->n_done > furthest)
        n_failures = 0;
      furthest = MAX (furthest, self->n_done);
      if (!ggo_hub_client_retry (self->client, &n_failures, &failure))
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
    }
  return TRUE;
}

static gboolean
receive_verified (Transfer *self, GError **error)
{
  const char *expected = self->entry->sha256 != NULL ? self->entry->sha256 : self->entry->sha1;

  while (ggo_hub_check_space (self->path, self->entry->size - self->n_done, error) &&
         receive_all (self, error))
    {
      /* What an earlier run left may be the damaged part. */
      gboolean again = self->resumed;

      if (g_str_equal (g_checksum_get_string (self->checksum), expected))
        return fdatasync (self->fd) == 0 || errno == EINVAL ||
               ggo_hub_fail_to_write (self->path, error);
      if (!start_over (self, error))
        return FALSE;
      if (!again)
        {
          g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
                       _ ("The checksum is not the one that the server lists"));
          return FALSE;
        }
    }
  return FALSE;
}

/* The checksum is that of what we wrote. If the cache was cleared meanwhile, the name may now be
 * that of another process's partial file, also between our look at it and the rename. */
static gboolean
publish (Transfer *self, const char *path, GError **error)
{
  if (!ggo_hub_is_still_at (self->fd, self->path) || !ggo_hub_is_whole (self->path, self->entry))
    return ggo_hub_fail_as_cleared (error);
  if (g_rename (self->path, path) != 0)
    return ggo_hub_fail_to_write (path, error);
  if (ggo_hub_is_whole (path, self->entry))
    return TRUE;

  g_unlink (path);
  return ggo_hub_fail_as_cleared (error);
}

gboolean
ggo_hub_blob_download (GgoHubClient *client,
                       const char *url,
                       const GgoHubEntry *entry,
                       const char *path,
                       GgoHubBlobProgress progress,
                       gpointer progress_data,
                       GError **error)
{
  g_autofree char *partial = g_strconcat (path, GGO_HUB_PARTIAL_SUFFIX, NULL);
  g_autofree guint8 *buffer = g_malloc (CHUNK_SIZE);
  g_autoptr (GChecksum) checksum =
      g_checksum_new (entry->sha256 != NULL ? G_CHECKSUM_SHA256 : G_CHECKSUM_SHA1);
  Transfer self = {
    .client = client,
    .url = url,
    .entry = entry,
    .progress = progress,
    .progress_data = progress_data,
    .path = partial,
    /* The blob's lock no longer keeps others out once somebody has deleted its file. */
    .fd = ggo_hub_lock_file (partial, O_APPEND, ggo_call_get_cancellable (), error),
    .buffer = buffer,
    .checksum = checksum,
  };
  gboolean done;

  if (self.fd < 0)
    return FALSE;

  done = hash_existing (&self, error) && receive_verified (&self, error) &&
         publish (&self, path, error);
  if (!done && lseek (self.fd, 0, SEEK_END) == 0 && ggo_hub_is_still_at (self.fd, partial))
    g_unlink (partial);
  ggo_hub_unlock_file (self.fd);
  return done;
}
