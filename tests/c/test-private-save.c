/* Saving, with the system calls that matter replaced: a kill or an error at each rename, a file
 * system without links, and a disk that does not answer. */
#define _GNU_SOURCE

#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define N_PARTS 3
#define MISSING (-1)

static char *root;
static int n_renames_left = -1;
static int n_good_renames = -1;
static gboolean has_links = TRUE;
static GCancellable *cancel_in_sync;
static GAsyncQueue *disk_answers;

int
rename (const char *old, const char *new)
{
  if (n_renames_left-- == 0)
    raise (SIGKILL);
  errno = ENOSPC;
  return n_good_renames-- != 0 ? renameat (AT_FDCWD, old, AT_FDCWD, new) : -1;
}

int
symlink (const char *from, const char *to)
{
  errno = EPERM;
  return has_links ? symlinkat (from, AT_FDCWD, to) : -1;
}

int
fsync (int fd)
{
  g_autoptr (GCancellable) cancellable = g_steal_pointer (&cancel_in_sync);

  if (cancellable != NULL)
    {
      g_cancellable_cancel (cancellable);
      g_async_queue_pop (disk_answers);
    }
  return 0;
}

/* Each part holds one tensor, whose value is @version. */
static gboolean
save (const char *folder, int version, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoWeightWriter) writer = ggo_weight_writer_new (GGO_WEIGHT_FORMAT_GGUF);
  g_autoptr (GFile) file = g_file_new_build_filename (folder, "model.gguf", NULL);
  g_autoptr (GgoTensor) tensor = ggo_tensor_new_from_doubles (GGO_DATA_TYPE_F32, (gint64[]){ 1 }, 1,
                                                              (double[]){ version }, 1, NULL);

  g_object_set (writer, "split-size", (guint64) 1, NULL);
  for (int i = 0; i < N_PARTS; i++)
    g_assert_true (ggo_weight_writer_add_tensor (writer, &"abc"[i], tensor, NULL));
  return ggo_weight_writer_save (writer, file, cancellable, error);
}

/* The version that all parts have, or MISSING if the model does not load. */
static int
load (const char *folder)
{
  g_autoptr (GFile) file = g_file_new_build_filename (folder, "model-00001-of-00003.gguf", NULL);
  g_autoptr (GgoWeightFile) weights = ggo_weight_file_load (file, NULL, NULL);
  int version = MISSING;

  for (int i = 0; weights != NULL && i < N_PARTS; i++)
    {
      g_autoptr (GgoTensor) tensor = ggo_weight_file_get_tensor (weights, &"abc"[i], NULL);
      g_autofree double *value = ggo_tensor_to_doubles (tensor, &(gsize){ 0 }, NULL);

      g_assert_true (i == 0 || version == (int) *value);
      version = (int) *value;
    }
  return version;
}

static int
count_files (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  int count = 0;

  while (g_dir_read_name (dir) != NULL)
    count++;
  return count;
}

static char *
save_first_version (void)
{
  static int serial;
  char *folder = g_strdup_printf ("%s/%d", root, serial++);

  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  g_assert_true (save (folder, 1, NULL, NULL));
  return folder;
}

static void
test_kill (gconstpointer with_links)
{
  gboolean killed = TRUE;
  int n_kills;

  has_links = GPOINTER_TO_INT (with_links);
  for (n_kills = 0; killed; n_kills++)
    {
      g_autofree char *folder = save_first_version ();
      pid_t child = fork ();
      int status;

      if (child == 0)
        {
          n_renames_left = n_kills;
          _exit (save (folder, 2, NULL, NULL) ? 0 : 1);
        }
      g_assert_cmpint (waitpid (child, &status, 0), ==, child);
      killed = WIFSIGNALED (status);

      g_assert_true (load (folder) != MISSING || (killed && !has_links));
      if (!killed)
        {
          g_assert_cmpint (load (folder), ==, 2);
          g_assert_cmpint (count_files (folder), ==, N_PARTS);
        }
      g_assert_true (save (folder, 3, NULL, NULL));
      g_assert_cmpint (load (folder), ==, 3);
    }
  g_assert_cmpint (n_kills, >, N_PARTS);
}

static void
test_error (gconstpointer with_links)
{
  has_links = GPOINTER_TO_INT (with_links);
  for (int n = 0; n_good_renames < 0; n++)
    {
      g_autofree char *folder = save_first_version ();
      gboolean ok;

      n_good_renames = n;
      ok = save (folder, 2, NULL, NULL);
      g_assert_cmpint (load (folder), ==, ok ? 2 : 1);
      g_assert_cmpint (count_files (folder), ==, N_PARTS);
    }
  n_good_renames = -1;
}

/* It hangs if the cancel waits for the disk. */
static void
test_cancel_in_sync (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autofree char *folder = save_first_version ();
  g_autoptr (GError) error = NULL;

  disk_answers = g_async_queue_new ();
  cancel_in_sync = g_object_ref (cancellable);
  g_assert_false (save (folder, 2, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpint (load (folder), ==, 1);
  g_assert_cmpint (count_files (folder), ==, N_PARTS);
  g_async_queue_push (disk_answers, "done");
}

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *place)
{
  return remove (path);
}

int
main (int argc, char **argv)
{
  int status;

  g_test_init (&argc, &argv, NULL);
  root = g_dir_make_tmp ("ggo-save-XXXXXX", NULL);
  g_test_add_data_func ("/save/kill", GINT_TO_POINTER (TRUE), test_kill);
  g_test_add_data_func ("/save/kill-without-links", GINT_TO_POINTER (FALSE), test_kill);
  g_test_add_data_func ("/save/error", GINT_TO_POINTER (TRUE), test_error);
  g_test_add_data_func ("/save/error-without-links", GINT_TO_POINTER (FALSE), test_error);
  g_test_add_func ("/save/cancel-in-sync", test_cancel_in_sync);
  status = g_test_run ();
  nftw (root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  return status;
}
