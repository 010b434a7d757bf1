/* A checkpoint's settings. */
#include "ggml-gobject/formats/gguf/ggo-gguf-private.h"
#include "ggml-gobject/models/checkpoint/ggo-checkpoint-private.h"

#include <math.h>

void
ggo_checkpoint_fail (GgoCheckpoint *self, GgoError code, const char *format, ...)
{
  va_list args;

  if (self->error != NULL)
    return;

  va_start (args, format);
  self->error = g_error_new_valist (GGO_ERROR, (int) code, format, args);
  va_end (args);
}

gboolean
ggo_checkpoint_check (GgoCheckpoint *self, GError **error)
{
  if (self->error == NULL)
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&self->error));
  return FALSE;
}

const GgoJson *
ggo_checkpoint_get_json (GgoCheckpoint *self, const char *key)
{
  g_auto (GStrv) spellings = g_strsplit (key != NULL ? key : "", "|", 0);

  for (char **spelling = spellings; *spelling != NULL; spelling++)
    {
      g_auto (GStrv) path = g_strsplit (*spelling, ".", 0);
      const GgoJson *value = self->config;

      for (char **part = path; *part != NULL; part++)
        value = ggo_json_get (value, *part);
      if (ggo_json_type (value) != GGO_JSON_NULL)
        return value;
    }
  return NULL;
}

static GVariant *
get_metadata (GgoCheckpoint *self, const char *key)
{
  g_auto (GStrv) spellings = g_strsplit (key != NULL ? key : "", "|", 0);
  GVariant *value = NULL;

  for (char **spelling = spellings; value == NULL && *spelling != NULL; spelling++)
    {
      g_autofree char *full = g_strconcat (self->architecture, ".", *spelling, NULL);

      value = ggo_weight_file_get_metadata (self->file, full, NULL);
    }
  return value;
}

static double
scalar_to_number (GVariant *value)
{
  gint64 integer = ggo_gguf_variant_to_integer (value);

  if (g_variant_is_of_type (value, G_VARIANT_TYPE_BOOLEAN))
    return g_variant_get_boolean (value);
  if (g_variant_is_of_type (value, G_VARIANT_TYPE_DOUBLE))
    return g_variant_get_double (value);
  return integer >= 0 ? (double) integer : NAN;
}

/* Some files repeat a setting for each layer. */
static double
variant_to_number (GVariant *value)
{
  double number = NAN;

  if (!g_variant_is_container (value))
    return scalar_to_number (value);

  for (gsize i = 0; i < MIN (g_variant_n_children (value), GGO_MAX_LAYERS); i++)
    {
      g_autoptr (GVariant) child = g_variant_get_child_value (value, i);

      if (i > 0 && scalar_to_number (child) != number)
        return NAN;
      number = scalar_to_number (child);
    }
  return number;
}

static void
complain (GgoCheckpoint *self, const char *key, const char *gguf, const char *problem)
{
  g_auto (GStrv) spellings = g_strsplit (self->is_gguf ? gguf : key, "|", 0);
  const char *name = spellings[0];

  /* The spelling that the file has, or else the first. */
  for (guint i = g_strv_length (spellings); i-- > 0;)
    if (ggo_checkpoint_get_json (self, spellings[i]) != NULL)
      name = spellings[i];

  if (self->is_gguf)
    ggo_checkpoint_fail (self, GGO_ERROR_MALFORMED, "The metadata key “%s.%s” %s",
                         self->architecture, name, problem);
  else
    ggo_checkpoint_fail (self, GGO_ERROR_MALFORMED, "“%s” in config.json %s", name, problem);
}

/* FALSE if the setting is absent. @number is NaN if it is no number. */
static gboolean
find_number (GgoCheckpoint *self, const char *key, const char *gguf, double *number)
{
  g_autoptr (GVariant) variant = self->is_gguf ? get_metadata (self, gguf) : NULL;
  const GgoJson *json = ggo_checkpoint_get_json (self, key);

  if (variant != NULL)
    *number = variant_to_number (variant);
  else
    *number = ggo_json_to_double (json, NAN);
  return variant != NULL || json != NULL;
}

gint64
ggo_checkpoint_get_int (GgoCheckpoint *self, const char *key, const char *gguf, gint64 fallback)
{
  double number;

  if (!find_number (self, key, gguf, &number))
    {
      if (fallback != GGO_REQUIRED)
        return fallback;
      complain (self, key, gguf, "is missing");
    }
  else if (number >= (fallback == 0 ? 0 : 1) && number <= GGO_MAX_SETTING &&
           number == floor (number))
    return (gint64) number;
  else
    complain (self, key, gguf, "is not one whole number between 1 and 16777216");
  return 1;
}

double
ggo_checkpoint_get_double (GgoCheckpoint *self, const char *key, const char *gguf, double fallback)
{
  double number;

  if (!find_number (self, key, gguf, &number))
    {
      if (fallback != GGO_REQUIRED)
        return fallback;
      complain (self, key, gguf, "is missing");
    }
  else if (isfinite (number) && number >= 0)
    return number;
  else
    complain (self, key, gguf, "is not a finite number of at least 0");
  return 1;
}

gboolean
ggo_checkpoint_get_boolean (GgoCheckpoint *self,
                            const char *key,
                            const char *gguf,
                            gboolean fallback)
{
  const GgoJson *json = ggo_checkpoint_get_json (self, key);
  double number;

  if (ggo_json_type (json) == GGO_JSON_BOOLEAN)
    return ggo_json_to_boolean (json, fallback);
  if (!find_number (self, key, gguf, &number))
    return fallback;
  if (number != 0 && number != 1)
    complain (self, key, gguf, "is neither true nor false");
  return number == 1;
}

char *
ggo_checkpoint_dup_string (GgoCheckpoint *self,
                           const char *key,
                           const char *gguf,
                           const char *fallback)
{
  g_autoptr (GVariant) variant = self->is_gguf ? get_metadata (self, gguf) : NULL;
  const GgoJson *json = ggo_checkpoint_get_json (self, key);

  if (variant != NULL && g_variant_is_of_type (variant, G_VARIANT_TYPE_STRING))
    return g_variant_dup_string (variant, NULL);
  if (variant != NULL || (json != NULL && ggo_json_type (json) != GGO_JSON_STRING))
    complain (self, key, gguf, "is not a string");
  return g_strdup (ggo_json_to_string (json, fallback));
}
