#define _GNU_SOURCE /* for O_TMPFILE */

#include "ggml-gobject/formats/io/ggo-atomic-file-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-disk-private.h"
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

  /* Of one among several that are being committed. */
  gboolean replaces;
  gboolean is_changed; /* @path no longer names what it did */
};

static gboolean
fail (const char *path, int code, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), _ ("Could not write %s: %s"), name,
               g_strerror (code));
  return FALSE;
}

/* A file without a name leaves nothing behind even if the process is killed. */
static int
open_nameless (const char *folder, int mode)
{
#ifdef O_TMPFILE
  if (g_access (FD_FOLDER, X_OK) == 0)
    return g_open (folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
#endif
  return -1;
}

GgoAtomicFile *
ggo_atomic_file_new (GFile *file, gboolean is_private, GError **error)
{
  const char *path = g_file_peek_path (file);
  g_autoptr (GgoAtomicFile) self = NULL;
  g_autofree char *folder = NULL;
  int mode = is_private ? 0600 : 0666;
  GStatBuf old;
  gboolean replaces;

  if (!ggo_model_file_check_name (file, error))
    return NULL;
  if (path == NULL)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                           _ ("Only local files can be written"));
      return NULL;
    }

  replaces = g_stat (path, &old) == 0;
  if (!replaces && errno == ENAMETOOLONG)
    {
      fail (path, errno, error);
      return NULL;
    }
  if (replaces && !S_ISREG (old.st_mode))
    {
      g_autofree char *name = g_filename_display_name (path);

      g_set_error (error, G_IO_ERROR,
                   S_ISDIR (old.st_mode) ? G_IO_ERROR_IS_DIRECTORY : G_IO_ERROR_NOT_REGULAR_FILE,
                   _ ("Could not write %s: It is not a regular file"), name);
      return NULL;
    }

  folder = g_path_get_dirname (path);
  self = g_new0 (GgoAtomicFile, 1);
  self->path = g_strdup (path);
  self->temporary =
      g_strdup_printf ("%s/.ggo-%d-%08x.tmp", folder, (int) getpid (), g_random_int ());
  self->fd = open_nameless (folder, mode);
  if (self->fd < 0)
    {
      self->fd = g_open (self->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
      if (self->fd < 0)
        {
          fail (path, errno, error);
          return NULL;
        }
      self->temporary_exists = TRUE;
    }

  /* It fails where the file system has no modes, and then there is none to keep. */
  if (replaces && !is_private)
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
ggo_atomic_file_finish (GgoAtomicFile *self, GCancellable *cancellable, GError **error)
{
  int code = ggo_disk_sync (self->fd, self->size, cancellable);

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  return code == 0 || fail (self->path, code, error);
}

gboolean
ggo_atomic_file_close (GgoAtomicFile *self, GError **error)
{
  int fd = self->fd;

  if (fd < 0)
    return TRUE;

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
  int old;
  gboolean ok;

  if (!ggo_atomic_file_close (self, error))
    return FALSE;

  old = ggo_disk_hold (self->path);
  ok = g_rename (self->temporary, self->path) == 0 || fail (self->path, errno, error);

  ggo_disk_close (old);
  self->temporary_exists = !ok;
  self->is_changed |= ok;
  return ok;
}

/* Several names cannot be renamed at once, but one link can. So each name first becomes a link to
 * STAGE/current/N, and “current” is then turned from a folder with the old files to one with the
 * new. Committing replaces the links by the very files that they lead to. */
static const char *const versions[] = { "old", "new" };

static char *
name_staged (const char *stage, gsize version, guint index)
{
  return g_strdup_printf ("%s/%s/%u", stage, versions[version], index);
}

static gboolean
make_stage (const char *stage, gsize version)
{
  g_autofree char *folder = g_build_filename (stage, versions[version], NULL);

  return g_mkdir_with_parents (folder, 0777) == 0;
}

static gboolean
replace_by_link (const char *stage, const char *path, const char *target)
{
  g_autofree char *next = g_build_filename (stage, "next", NULL);

  return symlink (target, next) == 0 && g_rename (next, path) == 0;
}

/* Fails where there are no links. */
static gboolean
fill_stage (const char *stage, GgoAtomicFile *const *files, guint n_files)
{
  g_autofree char *current = g_build_filename (stage, "current", NULL);

  if (!make_stage (stage, 0) || !make_stage (stage, 1))
    return FALSE;
  for (guint i = 0; i < n_files; i++)
    {
      g_autofree char *old = name_staged (stage, 0, i), *new = name_staged (stage, 1, i);

      if ((files[i]->replaces &&
           linkat (AT_FDCWD, files[i]->path, AT_FDCWD, old, AT_SYMLINK_FOLLOW) != 0) ||
          linkat (AT_FDCWD, files[i]->temporary, AT_FDCWD, new, 0) != 0)
        return FALSE;
    }
  return replace_by_link (stage, current, versions[0]);
}

static gboolean
switch_by_links (const char *stage, GgoAtomicFile *const *files, guint n_files, GError **error)
{
  g_autofree char *current = g_build_filename (stage, "current", NULL);
  g_autofree char *name = g_path_get_basename (stage);

  for (guint i = 0; i < n_files; i++)
    {
      g_autofree char *target = g_strdup_printf ("%s/current/%u", name, i);

      if (!replace_by_link (stage, files[i]->path, target))
        return fail (files[i]->path, errno, error);
      files[i]->is_changed = TRUE;
    }
  return replace_by_link (stage, current, versions[1]) || fail (files[0]->path, errno, error);
}

static void
remove_stage (const char *stage, guint n_files)
{
  g_autofree char *current = g_build_filename (stage, "current", NULL);
  g_autofree char *next = g_build_filename (stage, "next", NULL);

  for (gsize version = 0; version < G_N_ELEMENTS (versions); version++)
    {
      g_autofree char *folder = g_build_filename (stage, versions[version], NULL);

      for (guint i = 0; i < n_files; i++)
        {
          g_autofree char *staged = name_staged (stage, version, i);

          ggo_disk_remove (staged);
        }
      g_rmdir (folder);
    }
  g_unlink (current);
  g_unlink (next);
  g_rmdir (stage);
}

static gboolean
move_to_stage (const char *stage, GgoAtomicFile *const *files, guint n_files, GError **error)
{
  /* Renaming a file onto a link to it would do nothing. */
  remove_stage (stage, n_files);

  for (guint i = 0; i < n_files; i++)
    {
      g_autofree char *old = name_staged (stage, 0, i);

      if (files[i]->replaces && (!make_stage (stage, 0) || g_rename (files[i]->path, old) != 0))
        return fail (files[i]->path, errno, error);
      files[i]->is_changed = files[i]->replaces;
    }
  return TRUE;
}

static gboolean
roll_back (const char *stage, GgoAtomicFile *const *files, guint n_files)
{
  for (guint i = n_files; i-- > 0;)
    {
      g_autofree char *old = name_staged (stage, 0, i);

      if (files[i]->is_changed &&
          (files[i]->replaces ? g_rename (old, files[i]->path) : g_unlink (files[i]->path)) != 0)
        return FALSE;
    }
  return TRUE;
}

gboolean
ggo_atomic_file_commit_all (GgoAtomicFile *const *files, guint n_files, GError **error)
{
  g_autofree char *stage = g_strconcat (files[0]->temporary, ".d", NULL);
  gboolean replaces = FALSE, ok = TRUE;

  if (n_files == 1)
    return ggo_atomic_file_commit (files[0], error);

  for (guint i = 0; i < n_files; i++)
    {
      if (!ggo_atomic_file_close (files[i], error))
        return FALSE;
      files[i]->replaces = g_file_test (files[i]->path, G_FILE_TEST_IS_REGULAR);
      replaces |= files[i]->replaces;
    }

  if (replaces)
    ok = fill_stage (stage, files, n_files) ? switch_by_links (stage, files, n_files, error)
                                            : move_to_stage (stage, files, n_files, error);
  for (guint i = n_files; ok && i-- > 0;)
    ok = ggo_atomic_file_commit (files[i], error);

  /* Otherwise the stage has the old files, and names may lead into it. */
  if (ok || roll_back (stage, files, n_files))
    remove_stage (stage, n_files);
  return ok;
}

void
ggo_atomic_file_free (GgoAtomicFile *self)
{
  if (self->temporary_exists)
    ggo_disk_remove (self->temporary);
  ggo_disk_close (self->fd);
  g_free (self->temporary);
  g_free (self->path);
  g_free (self);
}
