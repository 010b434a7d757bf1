/* One of the JSON files beside an encoder's weights. Failures go to the reader's checkpoint. */
#pragma once

#include "ggml-gobject/models/encoder/ggo-encoder-config-private.h"

#define GGO_NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

typedef struct
{
  GgoConfigReader *reader;
  char *name;
  GgoJsonDocument *document;
  const GgoJson *root; /* NULL if the folder has no such file */
} GgoSettingsFile;

GgoSettingsFile ggo_settings_file_load (GgoConfigReader *reader,
                                        const char *folder,
                                        const char *name,
                                        GgoJsonType type);
void ggo_settings_file_clear (GgoSettingsFile *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgoSettingsFile, ggo_settings_file_clear)

/* A value that is not supported, and one that is not the @expected kind of value. */
void ggo_settings_file_refuse (const GgoSettingsFile *self, const char *key);
void
ggo_settings_file_complain (const GgoSettingsFile *self, const char *key, const char *expected);

gboolean ggo_settings_file_is_set (const GgoSettingsFile *self, const char *key);
gboolean
ggo_settings_file_get_boolean (const GgoSettingsFile *self, const char *key, gboolean fallback);
/* 0 if it is not set. */
gint64 ggo_settings_file_get_limit (const GgoSettingsFile *self, const char *key);
void
ggo_settings_file_require (const GgoSettingsFile *self, const char *key, const char *only_value);
void ggo_settings_file_refuse_unknown_keys (const GgoSettingsFile *self, const char *const *known);

/* The first key of @object that is neither null nor one of @known, or NULL. */
const char *ggo_settings_find_unknown_key (const GgoJson *object, const char *const *known);

/* In ggo-encoder-modules.c: reads each module that @list, which is modules.json, names. */
void ggo_encoder_modules_read (const GgoSettingsFile *list);
