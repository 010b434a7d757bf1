/* What one fetch is asked to do, and the rules for names that become paths. */
#pragma once

#include <gio/gio.h>

typedef struct
{
  char *repository;
  char *revision;
  char *file_name;
  GStrv patterns;
  char *endpoint;
  char *token;
  GFile *cache_dir;
  gboolean offline;

  char *tag; /* from the name, by ggo_hub_settings_split_name() */

  /* Set by ggo_hub_settings_read_environment(). */
  char *token_path;
  guint revision_timeout;
  guint timeout;
} GgoHubSettings;

gboolean ggo_hub_is_offline_by_default (void);
GFile *ggo_hub_get_default_cache (void);

/* Fills in what is unset. It reads no file, so the calling thread can do it. */
void ggo_hub_settings_read_environment (GgoHubSettings *self);
/* Moves what follows the repository in “hf:ORG/NAME@REVISION:TAG” or “…/FILE” to its fields. */
gboolean ggo_hub_settings_split_name (GgoHubSettings *self, GError **error);
/* Does that too, reads the token file, and refuses names that are unsafe. */
gboolean ggo_hub_settings_complete (GgoHubSettings *self, GError **error);
void ggo_hub_settings_clear (GgoHubSettings *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgoHubSettings, ggo_hub_settings_clear)

gboolean ggo_hub_is_repository (const char *name);
/* Whether @name is a relative path that stays below the folder that it is joined to. */
gboolean ggo_hub_is_safe_path (const char *name);
/* Whether @text, which may be NULL, is @length lower-case hexadecimal digits. */
gboolean ggo_hub_is_hash (const char *text, gsize length);

#define GGO_HUB_DEFAULT_REVISION "main"
#define GGO_HUB_SHA1_LENGTH 40
#define GGO_HUB_SHA256_LENGTH 64
