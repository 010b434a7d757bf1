#include "ggml-gobject/hub/ggo-hub-cache-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-text-file-private.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define LOCK_POLL_MS 50
#define MAX_REF_SIZE 256

/* Tells backup programs to skip the folder: https://bford.info/cachedir/ */
#define CACHEDIR_TAG "Signature: 8a477f597d28d172789f06886806bc55\n"

void
ggo_hub_cache_init (GgoHubCache *self, GFile *root, const char *repository)
{
  g_autoptr (GString) name = g_string_new (GGO_HUB_FOLDER_PREFIX);

  g_string_replace (g_string_append (name, repository), "/", "--", 0);
  self->root = g_file_get_path (root);
  self->folder = g_build_filename (self->root, name->str, NULL);
  self->locks = g_build_filename (self->root, ".locks", name->str, NULL);
}

void
ggo_hub_cache_clear (GgoHubCache *self)
{
  g_free (self->root);
  g_free (self->folder);
  g_free (self->locks);
}

const char *
ggo_hub_get_blob_name (const GgoHubEntry *entry)
{
  return entry->sha256 != NULL ? entry->sha256 : entry->sha1;
}

char *
ggo_hub_cache_get_path (GgoHubCache *self, const char *commit, const GgoHubEntry *entry)
{
  return g_build_filename (self->folder, "snapshots", commit, entry != NULL ? entry->name : NULL,
                           NULL);
}

char *
ggo_hub_cache_get_blob_path (GgoHubCache *self, const GgoHubEntry *entry)
{
  return g_build_filename (self->folder, "blobs", ggo_hub_get_blob_name (entry), NULL);
}

gboolean
ggo_hub_is_whole (const char *path, const GgoHubEntry *entry)
{
  GStatBuf status;

  return g_stat (path, &status) == 0 && S_ISREG (status.st_mode) &&
         (guint64) status.st_size == entry->size;
}

gboolean
ggo_hub_fail_to_write (const char *path, GError **error)
{
  int code = errno;

  g_set_error (error, G_IO_ERROR,
               code == EDQUOT || code == EFBIG ? G_IO_ERROR_NO_SPACE : g_io_error_from_errno (code),
               _ ("Cannot write “%s”: %s"), path, g_strerror (code));
  return FALSE;
}

gboolean
ggo_hub_fail_as_cleared (GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                       _ ("It was removed from the cache, or changed, during the download"));
  return FALSE;
}

static gboolean
make_parent (const char *path, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (path);

  return g_mkdir_with_parents (parent, 0777) == 0 || ggo_hub_fail_to_write (parent, error);
}

static void
write_text (const char *path, const char *text)
{
  if (make_parent (path, NULL))
    g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL);
}

char *
ggo_hub_cache_read_commit (GgoHubCache *self, const char *revision)
{
  g_autoptr (GFile) file = g_file_new_build_filename (self->folder, "refs", revision, NULL);
  g_autoptr (GBytes) text = NULL;
  g_autofree char *commit = NULL;

  if (ggo_hub_is_hash (revision, GGO_HUB_SHA1_LENGTH))
    return g_strdup (revision);

  text = ggo_text_file_read (file, MAX_REF_SIZE, NULL, NULL);
  if (text == NULL || g_bytes_get_size (text) == 0)
    return NULL;
  commit = g_strstrip (g_strndup (g_bytes_get_data (text, NULL), g_bytes_get_size (text)));
  return ggo_hub_is_hash (commit, GGO_HUB_SHA1_LENGTH) ? g_steal_pointer (&commit) : NULL;
}

void
ggo_hub_cache_write_commit (GgoHubCache *self, const char *revision, const char *commit)
{
  g_autofree char *path = g_build_filename (self->folder, "refs", revision, NULL);
  g_autofree char *known = ggo_hub_cache_read_commit (self, revision);

  if (g_strcmp0 (known, commit) != 0)
    write_text (path, commit);
}

static char *
get_listing_path (GgoHubCache *self, const char *commit)
{
  return g_strdup_printf ("%s/trees/%s.json", self->folder, commit);
}

GgoHubListing *
ggo_hub_cache_read_listing (GgoHubCache *self, const char *commit, GCancellable *cancellable)
{
  g_autofree char *path = get_listing_path (self, commit);

  return ggo_hub_listing_load (path, cancellable);
}

void
ggo_hub_cache_write_listing (GgoHubCache *self, const char *commit, GgoHubListing *listing)
{
  g_autofree char *path = get_listing_path (self, commit);
  g_autofree char *text = ggo_hub_listing_to_json (listing);
  g_autofree char *snapshot = ggo_hub_cache_get_path (self, commit, NULL);
  g_autofree char *tag = g_build_filename (self->root, "CACHEDIR.TAG", NULL);
  gboolean is_new = !g_file_test (self->root, G_FILE_TEST_EXISTS);

  /* huggingface_hub takes a repository without a snapshots folder for a damaged one. */
  make_parent (snapshot, NULL);
  write_text (path, text);
  /* A folder that was there before may hold things that are worth a backup. */
  if (is_new)
    write_text (tag, CACHEDIR_TAG);
}

gboolean
ggo_hub_cache_is_absent (GgoHubCache *self, const char *commit, const char *name)
{
  g_autofree char *path = g_build_filename (self->folder, ".no_exist", commit, name, NULL);

  return g_file_test (path, G_FILE_TEST_IS_REGULAR);
}

gboolean
ggo_hub_is_still_at (int fd, const char *path)
{
  struct stat held, named;

  return fstat (fd, &held) == 0 && stat (path, &named) == 0 && held.st_dev == named.st_dev &&
         held.st_ino == named.st_ino;
}

int
ggo_hub_lock_file (const char *path, int flags, GCancellable *cancellable, GError **error)
{
  do
    {
      int fd = open (path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW | flags, 0666);

      if (fd < 0)
        {
          ggo_hub_fail_to_write (path, error);
          return -1;
        }
      /* The last holder may have deleted or renamed the file. A file system without locks still
       * serves one writer. */
      if (flock (fd, LOCK_EX | LOCK_NB) == 0 ? ggo_hub_is_still_at (fd, path)
                                             : errno != EWOULDBLOCK && errno != EINTR)
        return fd;
      close (fd);
    }
  while (ggo_hub_sleep (LOCK_POLL_MS, cancellable, error));
  return -1;
}

void
ggo_hub_unlock_file (int fd)
{
  /* A child that the host forked meanwhile would keep the lock. */
  flock (fd, LOCK_UN);
  close (fd);
}

int
ggo_hub_cache_open_lock (GgoHubCache *self)
{
  g_mkdir_with_parents (self->locks, 0777);
  return open (self->locks, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

gboolean
ggo_hub_check_space (const char *path, guint64 size, GError **error)
{
  g_autofree char *needed = NULL;
  g_autofree char *available = NULL;
  struct statvfs disk;

  /* Some file systems tell no sizes. */
  if (statvfs (path, &disk) != 0 || disk.f_blocks == 0 || disk.f_frsize == 0 ||
      size / disk.f_frsize <= disk.f_bavail)
    return TRUE;

  needed = g_format_size (size);
  available = g_format_size ((guint64) disk.f_bavail * disk.f_frsize);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
               _ ("The cache's disk has no room for %s; only %s is free"), needed, available);
  return FALSE;
}

int
ggo_hub_cache_lock (GgoHubCache *self,
                    const GgoHubEntry *entry,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autofree char *path =
      g_strdup_printf ("%s/%s.lock", self->locks, ggo_hub_get_blob_name (entry));
  g_autofree char *blob = ggo_hub_cache_get_blob_path (self, entry);

  if (!make_parent (path, error) || !make_parent (blob, error))
    return -1;
  return ggo_hub_lock_file (path, 0, cancellable, error);
}

gboolean
ggo_hub_cache_link (GgoHubCache *self, const char *commit, const GgoHubEntry *entry, GError **error)
{
  g_autofree char *path = ggo_hub_cache_get_path (self, commit, entry);
  g_autofree char *blob = ggo_hub_cache_get_blob_path (self, entry);
  g_autoptr (GString) target = g_string_new ("../../");

  if (ggo_hub_is_whole (path, entry))
    return TRUE;
  if (!make_parent (path, error))
    return FALSE;

  for (const char *c = entry->name; *c != '\0'; c++)
    if (*c == '/')
      g_string_append (target, "../");
  g_string_append_printf (target, "blobs/%s", ggo_hub_get_blob_name (entry));

  g_unlink (path);
  if (symlink (target->str, path) == 0)
    return TRUE;
  /* On a file system without links, the snapshot holds the file itself. */
  if ((errno == EPERM || errno == EOPNOTSUPP || errno == ENOSYS) && g_rename (blob, path) == 0)
    return TRUE;
  return ggo_hub_fail_to_write (path, error);
}
