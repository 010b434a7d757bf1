#include "ggml-gobject/hub/ggo-hub-fetch-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/hub/ggo-hub-blob-private.h"
#include "ggml-gobject/hub/ggo-hub-cache-private.h"
#include "ggml-gobject/hub/ggo-hub-choice-private.h"

#include <sys/file.h>
#include <unistd.h>

#define PROGRESS_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  const GgoHubSettings *settings;
  GCancellable *cancellable;
  GgoHubCache cache;
  GgoHubClient *client;

  GgoHubProgress progress;
  gpointer progress_data;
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
find_in_cache (Fetch *self, GError **error)
{
  g_autofree char *commit = ggo_hub_cache_read_commit (&self->cache, self->settings->revision);
  g_autofree char *snapshot = ggo_hub_cache_get_path (&self->cache, commit, NULL);
  g_autoptr (GgoHubListing) listing = NULL;
  g_autoptr (GgoHubChoice) choice = NULL;

  if (commit == NULL || !g_file_test (snapshot, G_FILE_TEST_IS_DIR))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "The revision “%s” is not in “%s”",
                   self->settings->revision, self->cache.root);
      return NULL;
    }

  /* Older versions of huggingface_hub, and its downloads of single files, keep no listing. */
  listing = ggo_hub_cache_read_listing (&self->cache, commit, self->cancellable);
  if (listing == NULL)
    listing = ggo_hub_listing_scan (snapshot, self->cancellable);
  choice = ggo_hub_choice_new (listing, self->settings, error);
  if (choice == NULL || (choice->index != NULL && !add_shards (self, commit, choice, error)))
    return NULL;

  for (guint i = 0; i < choice->needed->len; i++)
    {
      const GgoHubEntry *entry = choice->needed->pdata[i];

      if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
        return NULL;
      if (!is_cached (self, commit, entry))
        {
          g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "“%s” is not in “%s”", entry->name,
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
  self->progress (n_done, self->n_total, self->progress_data);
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
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_PENDING, "This thread is already fetching “%s”",
                   entry->name);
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
  /* A child that the host forked meanwhile would keep the lock. */
  flock (lock, LOCK_UN);
  close (lock);

  if (!done)
    g_prefix_error (error, "“%s”: ", entry->name);
  return done;
}

static gboolean
fetch_files (Fetch *self, const char *commit, GPtrArray *entries, GError **error)
{
  g_autofree guint64 *sizes = g_new0 (guint64, entries->len);

  for (guint i = 0; i < entries->len; i++)
    {
      const GgoHubEntry *entry = entries->pdata[i];
      g_autofree char *blob = ggo_hub_cache_get_blob_path (&self->cache, entry);

      if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
        return FALSE;
      if (!is_cached (self, commit, entry) && !ggo_hub_is_whole (blob, entry))
        sizes[i] = entry->size;
      self->n_total += sizes[i];
    }

  if (self->n_total > 0)
    report (self, 0);
  for (guint i = 0; i < entries->len; i++)
    {
      if (!fetch_file (self, commit, entries->pdata[i], error))
        return FALSE;
      self->n_finished += sizes[i];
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
  g_ptr_array_extend (choice->needed, choice->extras, NULL, NULL);
  if (!fetch_files (self, commit, choice->needed, error))
    return NULL;

  /* Last, so that an update that breaks off leaves the older snapshot in use. */
  ggo_hub_cache_write_commit (&self->cache, self->settings->revision, commit);
  return get_result (self, commit, choice);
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
    return fetch_commit (self, commit, listing, error);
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
ggo_hub_fetch (GgoHubSettings *settings,
               GgoHubProgress progress,
               gpointer progress_data,
               GCancellable *cancellable,
               GError **error)
{
  Fetch self = {
    .settings = settings,
    .cancellable = cancellable,
    .progress = progress,
    .progress_data = progress_data,
  };
  g_autoptr (GError) failure = NULL;
  g_autoptr (GFile) result = NULL;

  if (ggo_hub_settings_complete (settings, &failure))
    {
      ggo_hub_cache_init (&self.cache, settings);
      result = settings->offline ? find_in_cache (&self, &failure) : fetch_online (&self, &failure);
      g_prefix_error (&failure, "Cannot fetch %s%s: ", settings->repository,
                      settings->offline ? " offline" : "");
      ggo_hub_cache_clear (&self.cache);
    }

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  if (failure != NULL)
    propagate_cleaned (failure, settings->token, error);
  return g_steal_pointer (&result);
}
