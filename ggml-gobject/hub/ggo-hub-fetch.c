#include "ggml-gobject/hub/ggo-hub-fetch-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/hub/ggo-hub-blob-private.h"
#include "ggml-gobject/hub/ggo-hub-cache-private.h"
#include "ggml-gobject/hub/ggo-hub-choice-private.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#define LOCK_POLL_MS 10
#define PROGRESS_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  const GgoHubSettings *settings;
  const GgoHubDelegate *delegate;
  GCancellable *cancellable;
  GgoHubCache cache;
  GgoHubClient *client;

  guint64 n_total;    /* 0 until all files are known */
  guint64 n_finished; /* in the files before the current one */
  guint64 n_reported;
  gint64 report_time;
} Fetch;

/* The blobs whose locks this thread holds. A progress handler may start another fetch on it. */
static _Thread_local GSList *locked_blobs;

static GFile *
get_result (Fetch *self, const char *commit, const GgoHubChoice *choice)
{
  g_autofree char *path = ggo_hub_cache_get_path (&self->cache, commit, choice->result);

  return g_file_new_for_path (path);
}

static gboolean
is_cached (Fetch *self, const char *commit, const GgoHubEntry *entry)
{
  g_autofree char *path = ggo_hub_cache_get_path (&self->cache, commit, entry);

  return ggo_hub_is_whole (path, entry);
}

static gboolean
add_shards (Fetch *self, const char *commit, GgoHubChoice *choice, GError **error)
{
  g_autofree char *path = ggo_hub_cache_get_path (&self->cache, commit, choice->index);

  return ggo_hub_choice_add_shards (choice, path, self->cancellable, error);
}

static GFile *
get_model_folder (Fetch *self, const char *commit, const GgoHubChoice *choice)
{
  g_autofree char *snapshot = ggo_hub_cache_get_path (&self->cache, commit, NULL);

  return g_file_new_build_filename (snapshot, choice->folder, NULL);
}

/* Without a listing, a file that the snapshot lacks may still be part of the model. */
static gboolean
check_settings (Fetch *self, const char *commit, const GgoHubChoice *choice, GError **error)
{
  g_autoptr (GFile) folder = get_model_folder (self, commit, choice);
  g_auto (GStrv) names = self->delegate->list_settings (folder, self->cancellable);

  for (gsize i = 0; names[i] != NULL; i++)
    {
      g_autofree char *name = g_strconcat (choice->folder, names[i], NULL);

      if (g_tree_lookup (choice->listing, name) == NULL &&
          !ggo_hub_cache_is_absent (&self->cache, commit, name))
        {
          g_set_error (
              error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
              _ ("“%s” is not in “%s”, and if the model has one, it would give other results "
                 "without it; fetch the model once online"),
              name, self->cache.root);
          return FALSE;
        }
    }
  return TRUE;
}

/* Until it knew prompts, sentence-transformers wrote only three version numbers into this file,
 * which gives it such a size. Caches that version 0.1 of this library filled do not have it. */
static gboolean
holds_no_settings (const GgoHubEntry *entry)
{
  return g_str_equal (entry->name, "config_sentence_transformers.json") && entry->size >= 116 &&
         entry->size <= 130;
}

static GFile *
find_in_cache (Fetch *self, GError **error)
{
  g_autofree char *commit = ggo_hub_cache_read_commit (&self->cache, self->settings->revision);
  g_autofree char *snapshot = ggo_hub_cache_get_path (&self->cache, commit, NULL);
  g_autoptr (GgoHubListing) listing = NULL;
  g_autoptr (GgoHubChoice) choice = NULL;
  gboolean is_listed;

  if (commit == NULL || !g_file_test (snapshot, G_FILE_TEST_IS_DIR))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("The revision “%s” is not in “%s”"),
                   self->settings->revision, self->cache.root);
      return NULL;
    }

  /* Older versions of huggingface_hub, and its downloads of single files, keep no listing. */
  listing = ggo_hub_cache_read_listing (&self->cache, commit, self->cancellable);
  is_listed = listing != NULL;
  if (!is_listed)
    listing = ggo_hub_listing_scan (snapshot, self->cancellable);
  choice = ggo_hub_choice_new (listing, self->settings, error);
  if (choice == NULL || (choice->index != NULL && !add_shards (self, commit, choice, error)))
    return NULL;
  if (!is_listed && choice->folder != NULL && !check_settings (self, commit, choice, error))
    return NULL;

  for (guint i = 0; i < choice->needed->len; i++)
    {
      const GgoHubEntry *entry = choice->needed->pdata[i];

      if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
        return NULL;
      if (!is_cached (self, commit, entry) && !holds_no_settings (entry))
        {
          g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                       _ ("“%s” is not in “%s”; fetch the model once online"), entry->name,
                       self->cache.root);
          return NULL;
        }
    }
  return get_result (self, commit, choice);
}

static void
report (Fetch *self, guint64 n_done)
{
  self->n_reported = n_done;
  self->report_time = g_get_monotonic_time ();
  self->delegate->progress (n_done, self->n_total, self->delegate->data);
}

/* Never goes back, and leaves the last step until all is verified. */
static void
report_part (guint64 n_in_file, gpointer data)
{
  Fetch *self = data;
  guint64 n_done = self->n_finished + n_in_file;

  if (n_done > self->n_reported && n_done < self->n_total &&
      (self->n_reported == 0 || g_get_monotonic_time () - self->report_time >= PROGRESS_INTERVAL))
    report (self, n_done);
}

static gboolean
fetch_file (Fetch *self, const char *commit, const GgoHubEntry *entry, GError **error)
{
  g_autofree char *blob = ggo_hub_cache_get_blob_path (&self->cache, entry);
  g_autofree char *name = g_uri_escape_string (entry->name, "/", FALSE);
  g_autofree char *url = g_strdup_printf ("%s/%s/resolve/%s/%s", self->settings->endpoint,
                                          self->settings->repository, commit, name);
  gboolean done;
  int lock;

  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;
  if (is_cached (self, commit, entry))
    return TRUE;

  if (g_slist_find_custom (locked_blobs, blob, (GCompareFunc) g_strcmp0) != NULL)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_PENDING,
                   _ ("This thread is already fetching “%s”"), entry->name);
      return FALSE;
    }

  lock = ggo_hub_cache_lock (&self->cache, entry, self->cancellable, error);
  if (lock < 0)
    return FALSE;
  locked_blobs = g_slist_prepend (locked_blobs, blob);
  done = (is_cached (self, commit, entry) || ggo_hub_is_whole (blob, entry) ||
          ggo_hub_blob_download (self->client, url, entry, blob, report_part, self, error)) &&
         ggo_hub_cache_link (&self->cache, commit, entry, error);
  locked_blobs = g_slist_remove (locked_blobs, blob);
  ggo_hub_unlock_file (lock);

  if (!done)
    g_prefix_error (error, "“%s”: ", entry->name);
  return done;
}

/* One who names the files may want them for something else than our loaders. */
static gboolean
check_model (Fetch *self, const char *commit, const GgoHubChoice *choice, GError **error)
{
  g_autoptr (GFile) folder = get_model_folder (self, commit, choice);
  g_autoptr (GError) failure = NULL;

  if (choice->folder == NULL || self->settings->file_name != NULL ||
      self->delegate->check_model (folder, self->cancellable, &failure))
    return TRUE;

  g_set_error (error, failure->domain, failure->code,
               _ ("%s. The weights were not downloaded; to get them anyway, name their file"),
               failure->message);
  return FALSE;
}

/* The bytes of a missing blob that an earlier attempt has not brought yet. */
static guint64
measure_rest (const char *blob, const GgoHubEntry *entry)
{
  g_autofree char *partial = g_strconcat (blob, GGO_HUB_PARTIAL_SUFFIX, NULL);
  GStatBuf status;

  return entry->size -
         (g_stat (partial, &status) == 0 ? MIN ((guint64) status.st_size, entry->size) : 0);
}

static gboolean
check_space (Fetch *self, guint64 size, GError **error)
{
  g_autofree char *blobs = g_build_filename (self->cache.folder, "blobs", NULL);

  return ggo_hub_check_space (g_file_test (blobs, G_FILE_TEST_EXISTS) ? blobs : self->cache.folder,
                              size, error);
}

static gboolean
fetch_files (Fetch *self, const char *commit, const GgoHubChoice *choice, GError **error)
{
  g_autoptr (GPtrArray) entries = g_ptr_array_copy (choice->extras, NULL, NULL);
  guint n_before_weights = choice->extras->len + choice->n_before_weights;
  g_autofree guint64 *sizes = g_new0 (guint64, choice->extras->len + choice->needed->len);
  g_autoptr (GHashTable) missing = g_hash_table_new (g_str_hash, g_str_equal);
  gboolean is_checked = FALSE;
  guint64 n_to_write = 0;

  g_ptr_array_extend (entries, choice->needed, NULL, NULL);
  for (guint i = 0; i < entries->len; i++)
    {
      const GgoHubEntry *entry = entries->pdata[i];
      g_autofree char *blob = ggo_hub_cache_get_blob_path (&self->cache, entry);

      if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
        return FALSE;
      if (!is_cached (self, commit, entry) && !ggo_hub_is_whole (blob, entry))
        sizes[i] = entry->size;
      if (sizes[i] > 0 && g_hash_table_add (missing, (gpointer) ggo_hub_get_blob_name (entry)))
        n_to_write += measure_rest (blob, entry);
      self->n_total += sizes[i];
    }
  if (!check_space (self, n_to_write, error))
    return FALSE;

  if (self->n_total > 0)
    report (self, 0);
  for (guint i = 0; i < entries->len; i++)
    {
      if (i >= n_before_weights && sizes[i] > 0 && !is_checked &&
          !(is_checked = check_model (self, commit, choice, error)))
        return FALSE;
      if (!fetch_file (self, commit, entries->pdata[i], error))
        return FALSE;
      self->n_finished += sizes[i];
    }

  /* The cache may have been cleared between two files. */
  for (guint i = 0; i < entries->len; i++)
    if (!is_cached (self, commit, entries->pdata[i]))
      {
        ggo_hub_fail_as_cleared (error);
        g_prefix_error (error, "“%s”: ", ((const GgoHubEntry *) entries->pdata[i])->name);
        return FALSE;
      }

  if (self->n_total > 0)
    report (self, self->n_total);
  return TRUE;
}

static GFile *
fetch_commit (Fetch *self, const char *commit, GgoHubListing *listing, GError **error)
{
  g_autoptr (GgoHubChoice) choice = ggo_hub_choice_new (listing, self->settings, error);

  if (choice == NULL)
    return NULL;
  if (choice->index != NULL && !(fetch_file (self, commit, choice->index, error) &&
                                 add_shards (self, commit, choice, error)))
    return NULL;
  if (!fetch_files (self, commit, choice, error))
    return NULL;

  /* Last, so that an update that breaks off leaves the older snapshot in use. */
  ggo_hub_cache_write_commit (&self->cache, self->settings->revision, commit);
  return get_result (self, commit, choice);
}

/* Keeps a removal away, also between two files. */
static GFile *
fetch_locked (Fetch *self, const char *commit, GgoHubListing *listing, GError **error)
{
  int lock = ggo_hub_cache_open_lock (&self->cache);
  gboolean goes_on = TRUE;
  GFile *result;

  while (goes_on && lock >= 0 && flock (lock, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    goes_on = ggo_hub_sleep (LOCK_POLL_MS, self->cancellable, error);
  result = goes_on ? fetch_commit (self, commit, listing, error) : NULL;
  if (lock >= 0)
    ggo_hub_unlock_file (lock);
  return result;
}

static GgoHubListing *
get_listing (Fetch *self, GgoHubClient *client, char **commit, GError **error)
{
  const GgoHubSettings *settings = self->settings;
  GgoHubListing *listing;

  *commit = ggo_hub_is_hash (settings->revision, GGO_HUB_SHA1_LENGTH)
                ? g_strdup (settings->revision)
                : ggo_hub_request_commit (client, settings, error);
  if (*commit == NULL)
    return NULL;

  listing = ggo_hub_cache_read_listing (&self->cache, *commit, self->cancellable);
  if (listing == NULL && (listing = ggo_hub_listing_request (client, settings, *commit, error)))
    ggo_hub_cache_write_listing (&self->cache, *commit, listing);
  return listing;
}

static GFile *
fetch_online (Fetch *self, GError **error)
{
  g_autoptr (GFile) cached = find_in_cache (self, NULL);
  g_autoptr (GgoHubClient) patient = ggo_hub_client_new (self->settings, TRUE, self->cancellable);
  g_autoptr (GgoHubClient) hasty = ggo_hub_client_new (self->settings, FALSE, self->cancellable);
  g_autoptr (GError) failure = NULL;
  g_autofree char *commit = NULL;
  g_autoptr (GgoHubListing) listing =
      get_listing (self, cached != NULL ? hasty : patient, &commit, &failure);

  self->client = patient;
  if (listing != NULL)
    return fetch_locked (self, commit, listing, error);
  if (cached != NULL)
    return g_steal_pointer (&cached);
  g_propagate_error (error, g_steal_pointer (&failure));
  return NULL;
}

/* Messages quote what a server sent, and end up in logs and terminals. */
static void
propagate_cleaned (const GError *failure, const char *token, GError **error)
{
  g_autoptr (GString) text = g_string_new (failure->message);
  g_autofree char *message = NULL;

  if (token != NULL)
    g_string_replace (text, token, "***", 0);
  message = g_utf8_make_valid (text->str, -1);
  for (char *c = message; *c != '\0'; c++)
    if (g_ascii_iscntrl (*c) && *c != '\n')
      *c = '?';
  g_set_error_literal (error, failure->domain, failure->code, message);
}

GFile *
ggo_hub_find (const GgoHubSettings *settings,
              const GgoHubDelegate *delegate,
              GCancellable *cancellable,
              GError **error)
{
  Fetch self = { .settings = settings, .delegate = delegate, .cancellable = cancellable };
  GFile *result;

  ggo_hub_cache_init (&self.cache, settings->cache_dir, settings->repository);
  result = find_in_cache (&self, error);
  ggo_hub_cache_clear (&self.cache);
  return result;
}

GFile *
ggo_hub_fetch (GgoHubSettings *settings,
               const GgoHubDelegate *delegate,
               GCancellable *cancellable,
               GError **error)
{
  Fetch self = {
    .settings = settings,
    .delegate = delegate,
    .cancellable = cancellable,
  };
  g_autoptr (GError) failure = NULL;
  g_autoptr (GFile) result = NULL;

  if (ggo_hub_settings_complete (settings, &failure))
    {
      ggo_hub_cache_init (&self.cache, settings->cache_dir, settings->repository);
      result = settings->offline ? find_in_cache (&self, &failure) : fetch_online (&self, &failure);
      g_prefix_error (&failure,
                      settings->offline ? _ ("Cannot fetch %s offline: ") : _ ("Cannot fetch %s: "),
                      settings->repository);
      ggo_hub_cache_clear (&self.cache);
    }

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  if (failure != NULL)
    propagate_cleaned (failure, settings->token, error);
  return g_steal_pointer (&result);
}
