#include "ggml-gobject/formats/io/ggo-data-file-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#define CHUNK_SIZE ((gsize) 1 << 20)

/* The host needs most of its 1024 descriptors for itself. Further files are opened for each read. */
#define MAX_OPEN_FILES 128

/* A file this small is not worth a descriptor. */
#define MAX_SMALL_FILE_SIZE ((guint64) 64 << 10)

/* Scalars and shapes are read at once: plans merge equal ones, and ONNX needs their values. */
#define MAX_EAGER_SIZE 256

#define N_SAMPLES 32
#define SAMPLE_SIZE 512

struct _GgoDataFile
{
  guint64 size;
  GBytes *contents; /* NULL if it is read as needed */
  gboolean is_mapped;

  char *path; /* NULL unless it is local */
  struct stat opened;
  char *fingerprint;
  _Atomic (gint64) checked_ctime; /* in nanoseconds: when it last had that fingerprint */
  int fd;                         /* -1 unless it is kept open */
};

static int n_open_files; /* atomic */

static gboolean
fail_errno (const GgoDataFile *self, GError **error)
{
  int code = errno;
  g_autofree char *name = g_filename_display_name (self->path);

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), "%s: %s", name, g_strerror (code));
  return FALSE;
}

static gboolean
fail_changed (const GgoDataFile *self, GError **error)
{
  g_autofree char *name = g_filename_display_name (self->path);

  g_set_error (error, GGO_ERROR, GGO_ERROR_FILE_CHANGED,
               _ ("%s: The file has changed since it was opened; load it again"), name);
  return FALSE;
}

static gboolean
is_same_time (const struct timespec *a, const struct timespec *b)
{
  return a->tv_sec == b->tv_sec && a->tv_nsec == b->tv_nsec;
}

static gboolean
is_same_file (const struct stat *a, const struct stat *b)
{
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

gboolean
ggo_data_file_is_at (const GgoDataFile *self, const char *path)
{
  struct stat named;

  return self->path != NULL && stat (path, &named) == 0 && is_same_file (&named, &self->opened);
}

static gint64
get_ctime (const struct stat *status)
{
  return status->st_ctim.tv_sec * G_GINT64_CONSTANT (1000000000) + status->st_ctim.tv_nsec;
}

/* A digest of samples from all over the file. */
static char *
take_fingerprint (int fd, guint64 size)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA1);
  guint64 stride = (size - MIN (size, SAMPLE_SIZE)) / (N_SAMPLES - 1);

  for (int i = 0; i < N_SAMPLES; i++)
    {
      guchar sample[SAMPLE_SIZE];
      gssize n = pread (fd, sample, sizeof sample, (off_t) (i * stride));

      g_checksum_update (checksum, sample, MAX (n, 0));
    }
  return g_strdup (g_checksum_get_string (checksum));
}

static gboolean
is_unchanged (GgoDataFile *self, int fd)
{
  g_autofree char *fingerprint = NULL;
  struct stat now;

  if (fstat (fd, &now) != 0 || !is_same_file (&now, &self->opened) ||
      now.st_size != self->opened.st_size || !is_same_time (&now.st_mtim, &self->opened.st_mtim))
    return FALSE;
  if (get_ctime (&now) == self->checked_ctime)
    return TRUE;

  /* `cp -p` sets the time of modification back, but nothing sets back that of the last status
   * change. That one also moves for links, rights, names and tags, so the contents must tell. */
  fingerprint = take_fingerprint (fd, self->size);
  if (g_strcmp0 (fingerprint, self->fingerprint) != 0)
    return FALSE;

  self->checked_ctime = get_ctime (&now);
  return TRUE;
}

/* Most kernels stamp files with a clock that ticks every few milliseconds, so a write in the same
 * tick as the last one would not show. */
static void
wait_for_next_tick (const struct timespec *changed)
{
#ifdef CLOCK_REALTIME_COARSE
  struct timespec now;

  for (int i = 0;
       i < 20 && clock_gettime (CLOCK_REALTIME_COARSE, &now) == 0 && is_same_time (&now, changed);
       i++)
    g_usleep (G_TIME_SPAN_MILLISECOND);
#endif
}

static int
open_path (const char *path)
{
  return g_open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK, 0);
}

static void
close_file (GgoDataFile *self)
{
  if (self->fd < 0)
    return;
  close (self->fd);
  self->fd = -1;
  g_atomic_int_add (&n_open_files, -1);
}

GgoDataFile *
ggo_data_file_open (const char *path, GError **error)
{
  g_autoptr (GgoDataFile) self = g_atomic_rc_box_new0 (GgoDataFile);
  gboolean may_stay_open;

  self->path = g_strdup (path);
  self->fd = open_path (path);
  may_stay_open = self->fd >= 0 && g_atomic_int_add (&n_open_files, 1) < MAX_OPEN_FILES;
  if (self->fd < 0 || fstat (self->fd, &self->opened) != 0)
    {
      fail_errno (self, error);
      return NULL;
    }

  self->size = self->opened.st_size;
  self->checked_ctime = get_ctime (&self->opened);
  self->fingerprint = take_fingerprint (self->fd, self->size);
  if (!may_stay_open)
    close_file (self);
  if (self->size > MAX_SMALL_FILE_SIZE)
    wait_for_next_tick (&self->opened.st_ctim);
  else if (!ggo_data_file_keep_in_memory (self, NULL, error))
    return NULL;
  return g_steal_pointer (&self);
}

GgoDataFile *
ggo_data_file_new_take (GBytes *contents)
{
  GgoDataFile *self = g_atomic_rc_box_new0 (GgoDataFile);

  self->size = g_bytes_get_size (contents);
  self->contents = contents;
  self->fd = -1;
  return self;
}

gboolean
ggo_data_file_keep_in_memory (GgoDataFile *self, GCancellable *cancellable, GError **error)
{
  if (self->contents == NULL)
    self->contents = ggo_data_file_read (self, 0, self->size, cancellable, error);
  close_file (self);
  return self->contents != NULL;
}

void
ggo_data_file_map (GgoDataFile *self)
{
  g_autoptr (GMappedFile) mapping = NULL;

  if (self->contents != NULL)
    return;

  mapping = self->fd >= 0 ? g_mapped_file_new_from_fd (self->fd, FALSE, NULL)
                          : g_mapped_file_new (self->path, FALSE, NULL);
  if (mapping == NULL || g_mapped_file_get_length (mapping) != self->size)
    return;

  self->contents = g_mapped_file_get_bytes (mapping);
  self->is_mapped = TRUE;
  close_file (self);
}

GgoDataFile *
ggo_data_file_ref (GgoDataFile *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  GgoDataFile *self = data;

  close_file (self);
  g_clear_pointer (&self->contents, g_bytes_unref);
  g_free (self->fingerprint);
  g_free (self->path);
}

void
ggo_data_file_unref (GgoDataFile *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

guint64
ggo_data_file_get_size (const GgoDataFile *self)
{
  return self->size;
}

gboolean
ggo_data_file_check_current (GgoDataFile *self, GError **error)
{
  int fd = self->path != NULL ? open_path (self->path) : -1;
  gboolean is_current = self->path == NULL || (fd >= 0 && is_unchanged (self, fd));

  if (fd >= 0)
    close (fd);
  return is_current || fail_changed (self, error);
}

/* A write stamps the file before it changes the data. So what was read is good if the stamp is
 * still the old one afterwards. */
static gboolean
read_checked (GgoDataFile *self, int fd, guint64 offset, gsize size, char *to, GError **error)
{
  for (gsize done = 0; done < size;)
    {
      gssize n = pread (fd, to + done, size - done, (off_t) (offset + done));

      if (n == 0)
        return fail_changed (self, error);
      if (n < 0 && errno != EINTR)
        return fail_errno (self, error);
      done += MAX (n, 0);
    }

  return is_unchanged (self, fd) || fail_changed (self, error);
}

static gboolean
read_into (gpointer data, guint64 offset, gsize size, gpointer to, GError **error)
{
  GgoDataFile *self = data;
  int fd = self->fd >= 0 ? self->fd : open_path (self->path);
  gboolean ok;

  if (fd < 0)
    return errno == ENOENT ? fail_changed (self, error) : fail_errno (self, error);

  ok = read_checked (self, fd, offset, size, to, error);
  if (fd != self->fd)
    close (fd);
  return ok;
}

GBytes *
ggo_data_file_read (GgoDataFile *self,
                    guint64 offset,
                    gsize size,
                    GCancellable *cancellable,
                    GError **error)
{
  char *data;

  if (self->contents != NULL)
    return g_bytes_new_from_bytes (self->contents, offset, size);

  data = ggo_memory_allocate (size, N_ ("the file’s contents"), error);
  if (data == NULL)
    return NULL;

  for (gsize done = 0; done < size; done += CHUNK_SIZE)
    if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
        !read_into (self, offset + done, MIN (size - done, CHUNK_SIZE), data + done, error))
      {
        ggo_discard (data, g_free, cancellable);
        return NULL;
      }
  return ggo_memory_bytes_new_take (data, size);
}

GgoTensor *
ggo_data_file_new_tensor (GgoDataFile *self,
                          guint64 offset,
                          gsize size,
                          GgoDataType type,
                          const gint64 *shape,
                          gsize rank,
                          GError **error)
{
  g_autoptr (GBytes) bytes = NULL;

  if (self->contents == NULL && size > MAX_EAGER_SIZE)
    {
      GgoTensorSource source = { read_into, (GDestroyNotify) ggo_data_file_unref,
                                 ggo_data_file_ref (self), offset };

      return ggo_tensor_new_lazy (type, shape, rank, &source, error);
    }

  bytes = ggo_data_file_read (self, offset, size, NULL, error);
  if (bytes == NULL)
    return NULL;
  return self->is_mapped && size > 0
             ? ggo_tensor_new_mapped (type, shape, rank, bytes, error)
             : ggo_tensor_new_borrowing_bytes (type, shape, rank, bytes, error);
}
