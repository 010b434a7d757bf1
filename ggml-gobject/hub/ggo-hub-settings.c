#include "ggml-gobject/hub/ggo-hub-settings-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-text-file-private.h"

#define MAX_PATH_LENGTH 1024
#define MAX_TOKEN_LENGTH 8192
#define MAX_TIMEOUT (24 * 60 * 60)

/* The first of two variables that is set and not empty. */
static const char *
get_variable (const char *name, const char *older_name)
{
  const char *value = g_getenv (name);

  if (value != NULL && value[0] != '\0')
    return value;
  return older_name != NULL ? get_variable (older_name, NULL) : NULL;
}

static gboolean
is_true (const char *value)
{
  g_autofree char *word = g_ascii_strdown (value != NULL ? value : "", -1);

  return g_strv_contains ((const char *const[]){ "1", "on", "yes", "true", NULL }, word);
}

static gboolean
append_variable (const GMatchInfo *match, GString *out, gpointer data)
{
  g_autofree char *whole = g_match_info_fetch (match, 0);
  g_autofree char *name = g_match_info_fetch (match, 1);
  const char *value = g_getenv (name);

  g_string_append (out, value != NULL ? value : whole);
  return FALSE;
}

/* Expands ~ and $NAME as huggingface_hub does, since no shell reads a unit's or an .env file. */
static char *
get_path (const char *name, const char *older_name, const char *parent, const char *child)
{
  const char *value = get_variable (name, older_name);
  g_autoptr (GRegex) variable = NULL;
  g_autofree char *path = NULL;

  if (value == NULL)
    return g_build_filename (parent, child, NULL);

  if (value[0] == '~' && (value[1] == '/' || value[1] == '\0'))
    path = g_strconcat (g_get_home_dir (), value + 1, NULL);
  else
    path = g_strdup (value);
  variable = g_regex_new ("\\$(?|(\\w+)|\\{(\\w+)\\})", G_REGEX_RAW, 0, NULL);
  return g_regex_replace_eval (variable, path, -1, 0, 0, append_variable, NULL, NULL);
}

static guint
get_timeout (const char *name, guint fallback)
{
  const char *value = get_variable (name, NULL);
  guint64 seconds = value != NULL ? g_ascii_strtoull (value, NULL, 10) : 0;

  return seconds > 0 ? (guint) MIN (seconds, MAX_TIMEOUT) : fallback;
}

gboolean
ggo_hub_is_offline_by_default (void)
{
  return is_true (get_variable ("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"));
}

static char *
get_home (void)
{
  g_autofree char *caches = get_path ("XDG_CACHE_HOME", NULL, g_get_home_dir (), ".cache");

  return get_path ("HF_HOME", NULL, caches, "huggingface");
}

GFile *
ggo_hub_get_default_cache (void)
{
  g_autofree char *home = get_home ();
  g_autofree char *cache = get_path ("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", home, "hub");

  return g_file_new_for_path (cache);
}

void
ggo_hub_settings_read_environment (GgoHubSettings *self)
{
  g_autofree char *home = get_home ();
  const char *endpoint = get_variable ("HF_ENDPOINT", NULL);

  if (self->endpoint == NULL)
    self->endpoint = g_strdup (endpoint != NULL ? endpoint : "https://huggingface.co");
  if (self->cache_dir == NULL)
    self->cache_dir = ggo_hub_get_default_cache ();
  if (self->token == NULL && !is_true (g_getenv ("HF_HUB_DISABLE_IMPLICIT_TOKEN")))
    {
      self->token = g_strdup (get_variable ("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"));
      self->token_path = get_path ("HF_TOKEN_PATH", NULL, home, "token");
    }
  self->revision_timeout = get_timeout ("HF_HUB_ETAG_TIMEOUT", 10);
  self->timeout = get_timeout ("HF_HUB_DOWNLOAD_TIMEOUT", 30);
}

gboolean
ggo_hub_is_safe_path (const char *name)
{
  g_auto (GStrv) parts = NULL;

  if (name[0] == '\0' || strlen (name) > MAX_PATH_LENGTH || !g_utf8_validate (name, -1, NULL))
    return FALSE;
  parts = g_strsplit_set (name, "/\\", -1);
  for (char **part = parts; *part != NULL; part++)
    if (g_strv_contains ((const char *const[]){ "", ".", "..", NULL }, *part))
      return FALSE;
  return TRUE;
}

gboolean
ggo_hub_is_hash (const char *text, gsize length)
{
  return text != NULL && strspn (text, "0123456789abcdef") == length && text[length] == '\0';
}

/* The hub's own rule. Without "--", no two repositories share a folder of the cache. */
gboolean
ggo_hub_is_repository (const char *name)
{
  return g_regex_match_simple ("^(\\w([\\w.-]{0,94}\\w)?)(/(?1))?\\z", name, G_REGEX_RAW, 0) &&
         strstr (name, "--") == NULL && strstr (name, "..") == NULL;
}

static char *
read_token (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GBytes) text = ggo_text_file_read (file, MAX_TOKEN_LENGTH, NULL, NULL);

  return text != NULL ? g_strndup (g_bytes_get_data (text, NULL), g_bytes_get_size (text)) : NULL;
}

/* Takes over @part, which is empty if the name lacks it. */
static gboolean
take_part (char **field, char *part)
{
  g_autofree char *own = part;

  if (own == NULL || own[0] == '\0')
    return TRUE;
  if (*field == NULL)
    *field = g_steal_pointer (&own);
  return own == NULL || g_str_equal (*field, own);
}

gboolean
ggo_hub_settings_split_name (GgoHubSettings *self, GError **error)
{
  /* Hugging Face's own tools write hf://ORG/NAME. */
  g_autoptr (GRegex) syntax =
      g_regex_new ("^(?:hf:(?://)?)?([^/@:]+(?:/[^/@:]+)?+)(?:@([^/:]+))?(?:/(.+)|:([^/]+))?\\z",
                   G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  g_autofree char *name = g_steal_pointer (&self->repository);
  g_autoptr (GMatchInfo) match = NULL;

  if (g_regex_match (syntax, name, 0, &match))
    self->repository = g_match_info_fetch (match, 1);
  if (self->repository == NULL || !ggo_hub_is_repository (self->repository))
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                   _ ("“%.200s” is not a repository's name, such as “distilbert/distilgpt2”"),
                   name);
      return FALSE;
    }

  take_part (&self->tag, g_match_info_fetch (match, 4));
  /* Ollama's name for the default. */
  if (g_strcmp0 (self->tag, "latest") == 0)
    g_clear_pointer (&self->tag, g_free);

  if (take_part (&self->revision, g_match_info_fetch (match, 2)) &&
      take_part (&self->file_name, g_match_info_fetch (match, 3)) &&
      (self->tag == NULL || self->file_name == NULL))
    return TRUE;
  g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
               _ ("“%.200s” names a revision or a file, and another is given beside it"), name);
  return FALSE;
}

gboolean
ggo_hub_settings_complete (GgoHubSettings *self, GError **error)
{
  if (self->repository == NULL)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                   _ ("The download has no repository"));
      return FALSE;
    }
  if (!ggo_hub_settings_split_name (self, error))
    return FALSE;

  if (self->revision == NULL)
    self->revision = g_strdup (GGO_HUB_DEFAULT_REVISION);
  if (self->token == NULL && self->token_path != NULL)
    self->token = read_token (self->token_path);
  if (self->token != NULL && g_strstrip (self->token)[0] == '\0')
    g_clear_pointer (&self->token, g_free);
  if (self->patterns != NULL && self->patterns[0] == NULL)
    g_clear_pointer (&self->patterns, g_strfreev);
  for (gsize end = strlen (self->endpoint); end > 0 && self->endpoint[end - 1] == '/'; end--)
    self->endpoint[end - 1] = '\0';

  if (!ggo_hub_is_safe_path (self->revision))
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                 _ ("“%.200s” is not a branch, tag or commit"), self->revision);
  else if (self->file_name != NULL && !ggo_hub_is_safe_path (self->file_name))
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                 _ ("“%.200s” is not the name of a file in a repository"), self->file_name);
  else if (g_file_peek_path (self->cache_dir) == NULL)
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                 _ ("The cache must be a local folder"));
  else
    return TRUE;
  return FALSE;
}

void
ggo_hub_settings_clear (GgoHubSettings *self)
{
  g_free (self->repository);
  g_free (self->revision);
  g_free (self->file_name);
  g_free (self->tag);
  g_strfreev (self->patterns);
  g_free (self->endpoint);
  g_free (self->token);
  g_clear_object (&self->cache_dir);
  g_free (self->token_path);
}
