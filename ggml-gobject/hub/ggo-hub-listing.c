#include "ggml-gobject/hub/ggo-hub-listing-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <glib/gstdio.h>

/* With these, the sum of all sizes fits 63 bits. */
#define MAX_FILES 100000
#define MAX_FILE_SIZE ((gint64) 1 << 46)
#define MAX_ANSWER_SIZE ((gsize) 32 << 20)
#define MAX_PAGES 1000

static void
entry_free (gpointer data)
{
  GgoHubEntry *entry = data;

  g_free (entry->name);
  g_free (entry->sha1);
  g_free (entry->sha256);
  g_free (entry->xet_hash);
  g_free (entry);
}

static int
compare_names (gconstpointer a, gconstpointer b, gpointer data)
{
  return strcmp (a, b);
}

static GgoHubListing *
listing_new (void)
{
  return g_tree_new_full (compare_names, NULL, NULL, entry_free);
}

GgoHubEntry *
ggo_hub_listing_add (GgoHubListing *self, const char *name, guint64 size)
{
  GgoHubEntry *entry = g_new0 (GgoHubEntry, 1);

  entry->name = g_strdup (name);
  entry->size = size;
  g_tree_replace (self, entry->name, entry);
  return entry;
}

static gboolean
add_checked (GgoHubListing *self,
             const GgoJson *path,
             gint64 size,
             const char *sha1,
             const char *sha256,
             const char *xet_hash,
             GError **error)
{
  const char *name = ggo_json_to_string (path, "");
  GgoHubEntry *entry;

  if (g_tree_nnodes (self) >= MAX_FILES)
    g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT,
                 n_ ("There is more than %d file", "There are more than %d files", MAX_FILES),
                 MAX_FILES);
  else if (strlen (name) != ggo_json_length (path) || !ggo_hub_is_safe_path (name))
    g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED, _ ("The server lists an unsafe file name"));
  else if (sha256 != NULL && sha256[0] == '*')
    g_set_error (
        error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
        _ ("The server hides the checksums: if the repository is gated, accept its terms on "
           "the hub, and set HF_TOKEN"));
  else if (size < 0 || size > MAX_FILE_SIZE || !ggo_hub_is_hash (sha1, GGO_HUB_SHA1_LENGTH) ||
           (sha256 != NULL && !ggo_hub_is_hash (sha256, GGO_HUB_SHA256_LENGTH)))
    g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
                 _ ("The server lists no valid size or checksum for “%s”"), name);
  else
    {
      entry = ggo_hub_listing_add (self, name, (guint64) size);
      entry->sha1 = g_strdup (sha1);
      entry->sha256 = g_strdup (sha256);
      if (ggo_hub_is_hash (xet_hash, GGO_HUB_SHA256_LENGTH))
        entry->xet_hash = g_strdup (xet_hash);
      return TRUE;
    }
  return FALSE;
}

char *
ggo_hub_request_commit (GgoHubClient *client, const GgoHubSettings *settings, GError **error)
{
  g_autofree char *revision = g_uri_escape_string (settings->revision, NULL, FALSE);
  g_autofree char *url = g_strdup_printf ("%s/api/models/%s/revision/%s", settings->endpoint,
                                          settings->repository, revision);
  gsize budget = MAX_ANSWER_SIZE;
  g_autoptr (GgoJsonDocument) info = ggo_hub_client_get_json (client, url, &budget, NULL, error);
  const char *commit = ggo_json_get_string (ggo_json_document_get_root (info), "sha", NULL);

  if (ggo_hub_is_hash (commit, GGO_HUB_SHA1_LENGTH))
    return g_strdup (commit);
  if (info != NULL)
    g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED, _ ("The server names no valid commit"));
  return NULL;
}

static gboolean
add_page (GgoHubListing *self, const GgoJson *page, GError **error)
{
  if (ggo_json_type (page) != GGO_JSON_ARRAY)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED, _ ("The server gives no list of files"));
      return FALSE;
    }

  for (gsize i = 0; i < ggo_json_length (page); i++)
    {
      const GgoJson *file = ggo_json_at (page, i);
      const GgoJson *lfs = ggo_json_get (file, "lfs");
      gboolean large = ggo_json_type (lfs) != GGO_JSON_NULL;

      if (!g_str_equal (ggo_json_get_string (file, "type", ""), "directory") &&
          !add_checked (self, ggo_json_get (file, "path"),
                        ggo_json_get_int (large ? lfs : file, "size", -1),
                        ggo_json_get_string (file, "oid", NULL),
                        large ? ggo_json_get_string (lfs, "oid", "") : NULL,
                        ggo_json_get_string (file, "xetHash", NULL), error))
        return FALSE;
    }
  return TRUE;
}

GgoHubListing *
ggo_hub_listing_request (GgoHubClient *client,
                         const GgoHubSettings *settings,
                         const char *commit,
                         GError **error)
{
  g_autoptr (GgoHubListing) self = listing_new ();
  g_autofree char *next = g_strdup_printf ("%s/api/models/%s/tree/%s?recursive=true&expand=false",
                                           settings->endpoint, settings->repository, commit);
  gsize budget = MAX_ANSWER_SIZE;

  for (guint i = 0; i < MAX_PAGES; i++)
    {
      g_autofree char *url = g_steal_pointer (&next);
      g_autoptr (GgoJsonDocument) page =
          ggo_hub_client_get_json (client, url, &budget, &next, error);

      if (page == NULL || !add_page (self, ggo_json_document_get_root (page), error))
        return NULL;
      if (next == NULL)
        return g_steal_pointer (&self);
    }
  g_set_error (
      error, GGO_ERROR, GGO_ERROR_LIMIT,
      n_ ("The list of files has over %d page", "The list of files has over %d pages", MAX_PAGES),
      MAX_PAGES);
  return NULL;
}

GgoHubListing *
ggo_hub_listing_load (const char *path, GCancellable *cancellable)
{
  g_autoptr (GFile) source = g_file_new_for_path (path);
  g_autoptr (GgoJsonDocument) document = ggo_json_load (source, cancellable, NULL);
  const GgoJson *root = ggo_json_document_get_root (document);
  const GgoJson *files = ggo_json_get (root, "files");
  g_autoptr (GgoHubListing) self = listing_new ();

  if (ggo_json_get_int (root, "format_version", 0) != 1 || ggo_json_type (files) != GGO_JSON_OBJECT)
    return NULL;
  for (gsize i = 0; i < ggo_json_length (files); i++)
    {
      const GgoJson *file = ggo_json_at (files, i);

      if (!add_checked (self, ggo_json_key_at (files, i), ggo_json_get_int (file, "size", -1),
                        ggo_json_get_string (file, "blob_id", NULL),
                        ggo_json_get_string (file, "lfs_sha256", NULL),
                        ggo_json_get_string (file, "xet_hash", NULL), NULL))
        return NULL;
    }
  return g_steal_pointer (&self);
}

char *
ggo_hub_listing_to_json (GgoHubListing *self)
{
  GString *out = g_string_new ("{\"format_version\": 1, \"files\": {");
  const char *separator = "\n";

  for (GTreeNode *node = g_tree_node_first (self); node; node = g_tree_node_next (node))
    {
      const GgoHubEntry *entry = g_tree_node_value (node);

      g_string_append (out, separator);
      ggo_json_append_string (out, entry->name, -1);
      g_string_append_printf (out, ": {\"size\": %" G_GUINT64_FORMAT ", \"blob_id\": \"%s\"",
                              entry->size, entry->sha1);
      if (entry->sha256 != NULL)
        g_string_append_printf (out, ", \"lfs_sha256\": \"%s\", \"lfs_size\": %" G_GUINT64_FORMAT,
                                entry->sha256, entry->size);
      if (entry->xet_hash != NULL)
        g_string_append_printf (out, ", \"xet_hash\": \"%s\"", entry->xet_hash);
      g_string_append_c (out, '}');
      separator = ",\n";
    }
  return g_string_free (g_string_append (out, "\n}}\n"), FALSE);
}

static void
scan (GgoHubListing *self, const char *root, const char *prefix, GCancellable *cancellable)
{
  g_autofree char *folder = g_build_filename (root, prefix, NULL);
  g_autoptr (GDir) children = g_dir_open (folder, 0, NULL);
  const char *child;

  while (children != NULL && !g_cancellable_is_cancelled (cancellable) &&
         (child = g_dir_read_name (children)) != NULL)
    {
      g_autofree char *name = g_build_filename (prefix, child, NULL);
      g_autofree char *path = g_build_filename (root, name, NULL);
      GStatBuf status;

      if (!ggo_hub_is_safe_path (name) || g_stat (path, &status) != 0)
        continue;
      if (S_ISREG (status.st_mode))
        ggo_hub_listing_add (self, name, (guint64) status.st_size);
      else if (S_ISDIR (status.st_mode) && !g_file_test (path, G_FILE_TEST_IS_SYMLINK))
        scan (self, root, name, cancellable);
    }
}

GgoHubListing *
ggo_hub_listing_scan (const char *folder, GCancellable *cancellable)
{
  GgoHubListing *self = listing_new ();

  scan (self, folder, "", cancellable);
  return self;
}
