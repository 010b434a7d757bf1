/* Takes a model out of the cache, and nothing that another still needs. It follows no link. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-disk-private.h"
#include "ggml-gobject/hub/ggo-hub-inventory-private.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#define STORE_MARKER ".huggingface-shared-blobs"
#define STORE_VERSION "1\n"

typedef struct
{
  GgoHubInventory *inventory;
  GgoHubModel *model;
  char *snapshot;      /* its folder */
  gboolean is_last;    /* of the snapshot's models, so that all of the folder goes */
  GHashTable *doomed;  /* otherwise, the paths in it that go */
  GHashTable *unused;  /* the names of the blobs that lose a link */
  GHashTable *used;    /* and of those that keep one */
  gboolean keeps_some; /* whether a file stays in any snapshot */
} Removal;

static gboolean
fail_to_remove (const char *path, GError **error)
{
  int code = errno;

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), _ ("Cannot remove “%s”: %s"), path,
               g_strerror (code));
  return FALSE;
}

static gboolean
is_folder (const char *path)
{
  GStatBuf status;

  return g_lstat (path, &status) == 0 && S_ISDIR (status.st_mode);
}

/* The paths in @folder. None if it is missing. */
static GStrv
list_children (const char *folder, GError **error)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  g_autoptr (GError) failure = NULL;
  g_autoptr (GDir) children = g_dir_open (folder, 0, &failure);
  const char *name;

  if (children == NULL && !g_error_matches (failure, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    {
      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_file_error (failure->code),
                           failure->message);
      return NULL;
    }

  while (children != NULL && (name = g_dir_read_name (children)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);

      g_strv_builder_add (paths, path);
    }
  return g_strv_builder_end (paths);
}

static gboolean
remove_file (const char *path, GError **error)
{
  int held = ggo_disk_hold (path);
  gboolean done = g_unlink (path) == 0 || errno == ENOENT || fail_to_remove (path, error);

  ggo_disk_close (held);
  return done;
}

static gboolean
remove_tree (const char *path, GError **error)
{
  g_auto (GStrv) children = NULL;

  if (!is_folder (path))
    return remove_file (path, error);

  children = list_children (path, error);
  for (gsize i = 0; children != NULL && children[i] != NULL; i++)
    if (!remove_tree (children[i], error))
      return FALSE;
  return children != NULL && (g_rmdir (path) == 0 || fail_to_remove (path, error));
}

/* Also removes the folders below @top that this leaves empty. */
static gboolean
remove_below (const char *top, const char *path, GError **error)
{
  g_autofree char *parent = g_strdup (path);

  if (!remove_file (path, error))
    return FALSE;
  do
    *strrchr (parent, '/') = '\0';
  while (strlen (parent) > strlen (top) && g_rmdir (parent) == 0);
  return TRUE;
}

/* Whether a link that the store's manifest lists may still lead to @payload. */
static gboolean
is_shared (const char *root, const char *payload, const char *manifest)
{
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;
  GStatBuf own, other;

  if (g_lstat (payload, &own) != 0 || !g_file_test (manifest, G_FILE_TEST_IS_REGULAR) ||
      !g_file_get_contents (manifest, &text, NULL, NULL))
    return TRUE;

  lines = g_strsplit_set (text, "\r\n", -1);
  for (char **line = lines; *line != NULL; line++)
    {
      g_autofree char *path = g_build_filename (root, *line, NULL);

      if (g_stat (path, &other) == 0 ? other.st_dev == own.st_dev && other.st_ino == own.st_ino
                                     : errno != ENOENT)
        return TRUE;
    }
  return FALSE;
}

/* Removes @target, the absolute path that a blob was a link to, if it lies in huggingface_hub's
 * store for all repositories and has no other link. In doubt it stays. */
static void
sweep_store (const char *root, const char *target, GCancellable *cancellable)
{
  g_autofree char *hash = g_path_get_basename (target);
  g_autofree char *store = g_build_filename (root, "blobs", NULL);
  g_autofree char *folder = g_strdup_printf ("%s/%.2s", store, hash);
  g_autofree char *payload = g_build_filename (folder, hash, NULL);
  g_autofree char *marker = g_build_filename (store, STORE_MARKER, NULL);
  g_autofree char *manifest = g_strconcat (payload, ".refs", NULL);
  g_autofree char *lock_path = g_strconcat (payload, ".lock", NULL);
  g_autofree char *version = NULL;
  int lock;

  if (!g_str_equal (target, payload) || !ggo_hub_is_hash (hash, GGO_HUB_SHA256_LENGTH) ||
      !is_folder (store) || !is_folder (folder) || !g_file_test (marker, G_FILE_TEST_IS_REGULAR) ||
      !g_file_get_contents (marker, &version, NULL, NULL) || !g_str_equal (version, STORE_VERSION))
    return;

  lock = ggo_hub_lock_file (lock_path, 0, cancellable, NULL);
  if (lock < 0)
    return;
  if (!is_shared (root, payload, manifest) && remove_file (payload, NULL))
    remove_file (manifest, NULL);
  ggo_hub_unlock_file (lock);
}

static gboolean
remove_blobs (Removal *self, GCancellable *cancellable, GError **error)
{
  const GgoHubCache *cache = &self->inventory->cache;
  g_autofree char *folder = g_build_filename (cache->folder, "blobs", NULL);
  g_auto (GStrv) paths = list_children (folder, error);

  for (gsize i = 0; paths != NULL && paths[i] != NULL; i++)
    {
      const char *name = strrchr (paths[i], '/') + 1;
      g_autofree char *link = NULL;
      g_autofree char *target = NULL;

      if (self->keeps_some &&
          (!g_hash_table_contains (self->unused, name) || g_hash_table_contains (self->used, name)))
        continue;

      link = g_file_read_link (paths[i], NULL);
      if (!remove_tree (paths[i], error))
        return FALSE;
      if (link != NULL)
        sweep_store (cache->root, target = g_canonicalize_filename (link, folder), cancellable);
    }
  return paths != NULL;
}

/* Sorts the links below @path by whether they go. It sees every name, unlike a listing. */
static gboolean
survey (Removal *self, const char *path, gboolean goes, GCancellable *cancellable, GError **error)
{
  g_autofree char *target = g_file_read_link (path, NULL);
  g_auto (GStrv) children = NULL;

  goes |= self->is_last ? g_str_equal (path, self->snapshot)
                        : g_hash_table_contains (self->doomed, path);
  if (target != NULL)
    g_hash_table_add (goes ? self->unused : self->used, g_path_get_basename (target));
  if (!is_folder (path))
    {
      self->keeps_some |= !goes && !g_str_has_suffix (path, "/.DS_Store");
      return TRUE;
    }

  children = list_children (path, error);
  for (gsize i = 0; children != NULL && children[i] != NULL; i++)
    if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
        !survey (self, children[i], goes, cancellable, error))
      return FALSE;
  return children != NULL;
}

/* Dooms the model's files, and spares those of the other models. */
static void
choose_files (Removal *self, const GgoHubModel *model)
{
  for (guint i = 0; i < model->files->len; i++)
    {
      const GgoHubEntry *entry = model->files->pdata[i];
      GPtrArray *partials = ggo_hub_inventory_get_partials (self->inventory, entry);
      g_autofree char *path = g_build_filename (self->snapshot, entry->name, NULL);

      if (model == self->model)
        g_hash_table_add (self->doomed, g_steal_pointer (&path));
      else if (model->snapshot == self->model->snapshot)
        g_hash_table_remove (self->doomed, path);
      for (guint j = 0; partials != NULL && j < partials->len; j++)
        g_hash_table_add (model == self->model ? self->unused : self->used,
                          g_strdup (partials->pdata[j]));
    }
}

/* What a link leads to may serve another cache too, which cannot be known. */
static gboolean
check_no_links (Removal *self, GError **error)
{
  static const char *const names[] = { NULL, ".no_exist", "blobs", "refs", "snapshots", "trees" };

  for (gsize i = 0; i <= G_N_ELEMENTS (names); i++)
    {
      g_autofree char *path = i < G_N_ELEMENTS (names)
                                  ? g_build_filename (self->inventory->cache.folder, names[i], NULL)
                                  : g_strdup (self->snapshot);

      if (g_file_test (path, G_FILE_TEST_IS_SYMLINK))
        {
          g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                       _ ("“%s” is a link to a folder that others may use, so nothing was removed"),
                       path);
          return FALSE;
        }
    }
  return TRUE;
}

/* huggingface_hub takes a ref without its snapshot for damage, so the refs go first. */
static gboolean
remove_snapshot (Removal *self, GError **error)
{
  const char *folder = self->inventory->cache.folder;
  const GgoHubSnapshot *snapshot = self->model->snapshot;
  g_autofree char *refs = g_build_filename (folder, "refs", NULL);
  g_autofree char *listing = g_strdup_printf ("%s/trees/%s.json", folder, snapshot->commit);
  g_autofree char *absent = g_build_filename (folder, ".no_exist", snapshot->commit, NULL);

  for (guint i = 0; i < snapshot->refs->len; i++)
    {
      g_autofree char *path = g_build_filename (refs, snapshot->refs->pdata[i], NULL);

      if (!remove_below (refs, path, error))
        return FALSE;
    }
  return remove_tree (self->snapshot, error) && remove_file (listing, error) &&
         remove_tree (absent, error);
}

static gboolean
remove_doomed (Removal *self, GError **error)
{
  GHashTableIter iter;
  gpointer path;

  g_hash_table_iter_init (&iter, self->doomed);
  while (g_hash_table_iter_next (&iter, &path, NULL))
    if (!remove_below (self->snapshot, path, error))
      return FALSE;
  return TRUE;
}

static gboolean
remove_model (GgoHubInventory *inventory,
              GgoHubModel *model,
              GCancellable *cancellable,
              GError **error)
{
  g_autoptr (GHashTable) doomed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) unused = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) used = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *snapshots = g_build_filename (inventory->cache.folder, "snapshots", NULL);
  g_autofree char *snapshot = g_build_filename (snapshots, model->snapshot->commit, NULL);
  Removal self = { inventory, model, snapshot, TRUE, doomed, unused, used, FALSE };

  choose_files (&self, model);
  for (guint i = 0; i < inventory->models->len; i++)
    {
      const GgoHubModel *other = inventory->models->pdata[i];

      if (other == model)
        continue;
      choose_files (&self, other);
      self.is_last &= other->snapshot != model->snapshot;
      self.keeps_some = TRUE;
    }

  /* Links go before their blobs, so that a kill leaves none that is broken. */
  return check_no_links (&self, error) && survey (&self, snapshots, FALSE, cancellable, error) &&
         (self.is_last ? remove_snapshot (&self, error) : remove_doomed (&self, error)) &&
         remove_blobs (&self, cancellable, error) &&
         (self.keeps_some || remove_tree (inventory->cache.folder, error));
}

static gboolean
is_locked (const char *path)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  gboolean is_held = fd >= 0 && flock (fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;

  if (fd >= 0)
    ggo_hub_unlock_file (fd);
  return is_held;
}

/* Our fetches share @lock. Other programs lock only the blob that they are writing. */
static gboolean
take_lock (const GgoHubCache *cache, int lock, const char *repository, GError **error)
{
  gboolean is_busy = lock >= 0 && flock (lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  g_auto (GStrv) paths = list_children (cache->locks, NULL);

  for (gsize i = 0; !is_busy && paths != NULL && paths[i] != NULL; i++)
    is_busy = is_locked (paths[i]);
  if (is_busy)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_BUSY,
                 _ ("Files of “%s” are being downloaded or removed; try again when that has ended"),
                 repository);
  return !is_busy;
}

gboolean
ggo_hub_remove (GFile *root, const char *name, GCancellable *cancellable, GError **error)
{
  g_auto (GgoHubSettings) parts = { .repository = g_strdup (name) };
  g_autoptr (GgoHubInventory) inventory = NULL;
  GgoHubModel *model;
  GgoHubCache cache;
  gboolean done;
  int lock;

  if (!ggo_hub_settings_split_name (&parts, error))
    return FALSE;

  ggo_hub_cache_init (&cache, root, parts.repository);
  lock = g_file_test (cache.folder, G_FILE_TEST_EXISTS) ? ggo_hub_cache_open_lock (&cache) : -1;
  done = take_lock (&cache, lock, parts.repository, error) &&
         (inventory = ggo_hub_inventory_new (root, parts.repository, cancellable, error)) != NULL &&
         (model = ggo_hub_inventory_find (inventory, &parts, error)) != NULL &&
         remove_model (inventory, model, cancellable, error);
  if (lock >= 0)
    ggo_hub_unlock_file (lock);
  ggo_hub_cache_clear (&cache);
  return done;
}
