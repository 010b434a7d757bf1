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

  /* Set by ggo_hub_settings_read_environment(). */
  char *token_path;
  guint revision_timeout;
  guint timeout;
} GgoHubSettings;

gboolean ggo_hub_is_offline_by_default (void);

/* Fills in what is unset. It reads no file, so the calling thread can do it. */
void ggo_hub_settings_read_environment (GgoHubSettings *self);
/* Reads the token file, and refuses names that are unsafe. */
gboolean ggo_hub_settings_complete (GgoHubSettings *self, GError **error);
void ggo_hub_settings_clear (GgoHubSettings *self);

/* Whether @name is a relative path that stays below the folder that it is joined to. */
gboolean ggo_hub_is_safe_path (const char *name);
/* Whether @text, which may be NULL, is @length lower-case hexadecimal digits. */
gboolean ggo_hub_is_hash (const char *text, gsize length);

#define GGO_HUB_SHA1_LENGTH 40
#define GGO_HUB_SHA256_LENGTH 64
