#define _GNU_SOURCE /* for O_TMPFILE */

#include "ggml-gobject/formats/io/ggo-atomic-file-private.h"

#include "ggml-gobject/formats/io/ggo-model-file-private.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define FD_FOLDER "/proc/self/fd"

struct _GgoAtomicFile
{
  char *path;
  char *temporary;
  gboolean temporary_exists;
  int fd;
  guint64 size;
};

static gboolean
fail (const char *path, int code, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), "Could not write %s: %s", name,
               g_strerror (code));
  return FALSE;
}

/* A file without a name leaves nothing behind even if the process is killed. */
static int
open_nameless (const char *folder)
{
#ifdef O_TMPFILE
  if (g_access (FD_FOLDER, X_OK) == 0)
    return g_open (folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
#endif
  return -1;
}

GgoAtomicFile *
ggo_atomic_file_new (GFile *file, GError **error)
{
  const char *path = g_file_peek_path (file);
  g_autoptr (GgoAtomicFile) self = NULL;
  g_autofree char *folder = NULL;
  GStatBuf old;
  gboolean replaces;

  if (!ggo_model_file_check_name (file, error))
    return NULL;
  if (path == NULL)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                           "Only local files can be written");
      return NULL;
    }

  replaces = g_stat (path, &old) == 0;
  if (replaces && !S_ISREG (old.st_mode))
    {
      g_autofree char *name = g_filename_display_name (path);

      g_set_error (error, G_IO_ERROR,
                   S_ISDIR (old.st_mode) ? G_IO_ERROR_IS_DIRECTORY : G_IO_ERROR_NOT_REGULAR_FILE,
                   "Could not write %s: It is not a regular file", name);
      return NULL;
    }

  folder = g_path_get_dirname (path);
  self = g_new0 (GgoAtomicFile, 1);
  self->path = g_strdup (path);
  self->temporary =
      g_strdup_printf ("%s/.ggo-%d-%08x.tmp", folder, (int) getpid (), g_random_int ());
  self->fd = open_nameless (folder);
  if (self->fd < 0)
    {
      self->fd = g_open (self->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
      if (self->fd < 0)
        {
          fail (path, errno, error);
          return NULL;
        }
      self->temporary_exists = TRUE;
    }

  /* It fails where the file system has no modes, and then there is none to keep. */
  if (replaces)
    (void) fchmod (self->fd, old.st_mode & 0777);
  return g_steal_pointer (&self);
}

gboolean
ggo_atomic_file_write (GgoAtomicFile *self, const void *data, gsize size, GError **error)
{
  for (gsize done = 0; done < size;)
    {
      gssize n = write (self->fd, (const char *) data + done, size - done);

      if (n < 0 && errno != EINTR)
        return fail (self->path, errno, error);
      done += MAX (n, 0);
    }

  self->size += size;
  return TRUE;
}

gboolean
ggo_atomic_file_pad (GgoAtomicFile *self, gsize alignment, GError **error)
{
  gsize size = (alignment - self->size % alignment) % alignment;
  g_autofree char *zeros = g_malloc0 (size);

  return ggo_atomic_file_write (self, zeros, size, error);
}

gboolean
ggo_atomic_file_close (GgoAtomicFile *self, GError **error)
{
  int fd = self->fd;

  if (g_fsync (fd) != 0 && errno != EINVAL)
    return fail (self->path, errno, error);

  if (!self->temporary_exists)
    {
      g_autofree char *nameless = g_strdup_printf (FD_FOLDER "/%d", fd);

      if (linkat (AT_FDCWD, nameless, AT_FDCWD, self->temporary, AT_SYMLINK_FOLLOW) != 0)
        return fail (self->path, errno, error);
      self->temporary_exists = TRUE;
    }

  self->fd = -1;
  return close (fd) == 0 || fail (self->path, errno, error);
}

gboolean
ggo_atomic_file_commit (GgoAtomicFile *self, GError **error)
{
  if (g_rename (self->temporary, self->path) != 0)
    return fail (self->path, errno, error);

  self->temporary_exists = FALSE;
  return TRUE;
}

void
ggo_atomic_file_free (GgoAtomicFile *self)
{
  if (self->fd >= 0)
    close (self->fd);
  if (self->temporary_exists)
    g_unlink (self->temporary);
  g_free (self->temporary);
  g_free (self->path);
  g_free (self);
}
