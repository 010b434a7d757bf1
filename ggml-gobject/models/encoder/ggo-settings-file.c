#include "ggml-gobject/models/encoder/ggo-settings-file-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"

#include <math.h>

void
ggo_settings_file_clear (GgoSettingsFile *self)
{
  g_free (self->name);
  g_clear_pointer (&self->document, ggo_json_document_free);
}

GgoSettingsFile
ggo_settings_file_load (GgoConfigReader *reader,
                        const char *folder,
                        const char *name,
                        GgoJsonType type)
{
  GgoSettingsFile self = { .reader = reader, .name = g_build_filename (folder, name, NULL) };
  GError **error = &reader->checkpoint->error;
  g_autoptr (GFile) file = ggo_model_file_find (reader->path, self.name, reader->cancellable);

  if (*error != NULL || g_cancellable_set_error_if_cancelled (reader->cancellable, error) ||
      file == NULL)
    return self;

  self.document = ggo_json_load (file, reader->cancellable, error);
  if (ggo_json_type (ggo_json_document_get_root (self.document)) == type)
    self.root = ggo_json_document_get_root (self.document);
  else
    ggo_checkpoint_fail (reader->checkpoint, GGO_ERROR_MALFORMED,
                         type == GGO_JSON_ARRAY ? _ ("%s holds no JSON array")
                                                : _ ("%s holds no JSON object"),
                         self.name);
  return self;
}

void
ggo_settings_file_refuse (const GgoSettingsFile *self, const char *key)
{
  ggo_checkpoint_fail (self->reader->checkpoint, GGO_ERROR_UNSUPPORTED,
                       _ ("This value of “%.200s” in %s is not supported"), key, self->name);
}

void
ggo_settings_file_complain (const GgoSettingsFile *self, const char *key, const char *expected)
{
  ggo_checkpoint_fail (self->reader->checkpoint, GGO_ERROR_MALFORMED, _ ("“%s” in %s is not %s"),
                       key, self->name, expected);
}

gboolean
ggo_settings_file_is_set (const GgoSettingsFile *self, const char *key)
{
  return ggo_json_type (ggo_json_get (self->root, key)) != GGO_JSON_NULL;
}

/* As in Python, null is false and a number is true unless it is 0. */
gboolean
ggo_settings_file_get_boolean (const GgoSettingsFile *self, const char *key, gboolean fallback)
{
  const GgoJson *value = ggo_json_get (self->root, key);

  if (value == NULL)
    return fallback;
  if (ggo_json_type (value) >= GGO_JSON_STRING)
    ggo_settings_file_complain (self, key, _ ("true or false"));
  return ggo_json_to_boolean (value, ggo_json_to_double (value, 0) != 0);
}

/* transformers writes 1e30 for a length without a limit. */
gint64
ggo_settings_file_get_limit (const GgoSettingsFile *self, const char *key)
{
  double number = ggo_json_get_double (self->root, key, NAN);

  if (number >= 1 && number == floor (number))
    return (gint64) MIN (number, GGO_MAX_SETTING);
  if (ggo_settings_file_is_set (self, key))
    ggo_settings_file_complain (self, key, _ ("a whole number above 0"));
  return 0;
}

void
ggo_settings_file_require (const GgoSettingsFile *self, const char *key, const char *only_value)
{
  if (ggo_settings_file_is_set (self, key) &&
      !g_str_equal (ggo_json_get_string (self->root, key, ""), only_value))
    ggo_settings_file_refuse (self, key);
}

const char *
ggo_settings_find_unknown_key (const GgoJson *object, const char *const *known)
{
  for (gsize i = 0; i < ggo_json_length (object); i++)
    {
      const char *key = ggo_json_to_string (ggo_json_key_at (object, i), "");

      if (ggo_json_type (ggo_json_at (object, i)) != GGO_JSON_NULL && !g_strv_contains (known, key))
        return key;
    }
  return NULL;
}

/* A module's keys are arguments of its class, so none is a mere remark. */
void
ggo_settings_file_refuse_unknown_keys (const GgoSettingsFile *self, const char *const *known)
{
  const char *key = ggo_settings_find_unknown_key (self->root, known);

  if (key != NULL)
    ggo_settings_file_refuse (self, key);
}
