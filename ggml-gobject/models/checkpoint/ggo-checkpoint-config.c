/* A checkpoint's settings. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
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
      gboolean is_outer = (*spelling)[0] == '/';
      g_auto (GStrv) path = g_strsplit (*spelling + is_outer, ".", 0);
      const GgoJson *value = is_outer ? ggo_json_document_get_root (self->document) : self->config;

      for (char **part = path; *part != NULL; part++)
        value = ggo_json_get (value, *part);
      if (ggo_json_type (value) != GGO_JSON_NULL)
        return value;
    }
  return NULL;
}

gboolean
ggo_checkpoint_is_null (GgoCheckpoint *self, const char *key)
{
  const GgoJson *value = key != NULL ? ggo_json_get (self->config, key) : NULL;

  return value != NULL && ggo_json_type (value) == GGO_JSON_NULL;
}

GVariant *
ggo_checkpoint_get_metadata (GgoCheckpoint *self, const char *key)
{
  return self->is_gguf ? ggo_weight_file_get_metadata (self->file, key, NULL) : NULL;
}

GVariant *
ggo_checkpoint_get_variant (GgoCheckpoint *self, const char *gguf)
{
  g_auto (GStrv) spellings = g_strsplit (gguf != NULL && self->is_gguf ? gguf : "", "|", 0);
  GVariant *value = NULL;

  for (char **spelling = spellings; value == NULL && *spelling != NULL; spelling++)
    {
      g_autofree char *full = g_strconcat (self->architecture, ".", *spelling, NULL);

      value = ggo_checkpoint_get_metadata (self, full);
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

/* The spelling that the file has, or else the first. */
static char *
choose_spelling (GgoCheckpoint *self, const char *names)
{
  g_auto (GStrv) spellings = g_strsplit (names != NULL && names[0] != '\0' ? names : "?", "|", 0);
  const char *name = spellings[0];

  for (guint i = g_strv_length (spellings); i-- > 0;)
    {
      g_autoptr (GVariant) variant = ggo_checkpoint_get_variant (self, spellings[i]);

      if (variant != NULL || ggo_checkpoint_get_json (self, spellings[i]) != NULL)
        name = spellings[i];
    }
  return g_strdup (name + (name[0] == '/'));
}

void
ggo_checkpoint_reject (GgoCheckpoint *self,
                       GgoError code,
                       const char *key,
                       const char *gguf,
                       const char *format,
                       ...)
{
  g_autofree char *name = choose_spelling (self, self->is_gguf ? gguf : key);
  g_autofree char *problem = NULL;
  va_list args;

  va_start (args, format);
  problem = g_strdup_vprintf (format, args);
  va_end (args);

  if (self->is_gguf)
    ggo_checkpoint_fail (self, code, _ ("The metadata key “%s.%s” %s"), self->architecture, name,
                         problem);
  else
    ggo_checkpoint_fail (self, code, _ ("“%s” in %s %s"), name, self->config_name, problem);
}

void
ggo_checkpoint_keep_setting (GgoCheckpoint *self, const char *gguf, GVariant *value)
{
  g_hash_table_insert (self->gguf_settings, g_strndup (gguf, strcspn (gguf, "|")),
                       g_variant_ref_sink (value));
}

void
ggo_checkpoint_lose_setting (GgoCheckpoint *self, const char *key)
{
  if (self->lost_setting == NULL && !self->is_gguf)
    self->lost_setting = choose_spelling (self, key);
}

/* Consumes the floating @value. */
static void
note (GgoCheckpoint *self, const char *key, const char *gguf, GVariant *value, gboolean is_fallback)
{
  g_autoptr (GVariant) own = g_variant_ref_sink (value);

  if (gguf == NULL && !is_fallback)
    ggo_checkpoint_lose_setting (self, key);
  else if (gguf != NULL && !g_str_equal (gguf, GGO_KEPT))
    ggo_checkpoint_keep_setting (self, gguf, own);
}

/* FALSE if the setting is absent. @number is NaN if it is no number. */
static gboolean
find_number (GgoCheckpoint *self, const char *key, const char *gguf, double *number)
{
  g_autoptr (GVariant) variant = ggo_checkpoint_get_variant (self, gguf);
  const GgoJson *json = ggo_checkpoint_get_json (self, key);

  if (variant != NULL)
    *number = variant_to_number (variant);
  else
    *number = ggo_json_to_double (json, NAN);
  return variant != NULL || json != NULL;
}

/* As find_number(), but true and false are numbers too. */
static gboolean
find_flag (GgoCheckpoint *self, const char *key, const char *gguf, double *number)
{
  const GgoJson *json = ggo_checkpoint_get_json (self, key);

  *number = ggo_json_to_boolean (json, FALSE);
  return ggo_json_type (json) == GGO_JSON_BOOLEAN || find_number (self, key, gguf, number);
}

static double
get_number (GgoCheckpoint *self, const char *key, const char *gguf, double fallback, gboolean whole)
{
  const char *problem = NULL;
  double number;

  if (!find_number (self, key, gguf, &number))
    {
      if (fallback != GGO_REQUIRED)
        return fallback;
      problem = _ ("is missing");
    }
  else if (whole && !(number >= (fallback == 0 ? 0 : 1) && number <= GGO_MAX_SETTING &&
                      number == floor (number)))
    problem = _ ("is not one whole number between 1 and 16777216");
  else if (!isfinite (number) || number < 0)
    problem = _ ("is not a finite number of at least 0");
  else
    return number;

  ggo_checkpoint_reject (self, GGO_ERROR_MALFORMED, key, gguf, "%s", problem);
  return 1;
}

gint64
ggo_checkpoint_get_int (GgoCheckpoint *self, const char *key, const char *gguf, gint64 fallback)
{
  gint64 value = (gint64) get_number (self, key, gguf, (double) fallback, TRUE);

  note (self, key, gguf, g_variant_new_uint32 ((guint32) value), value == fallback);
  return value;
}

gint64
ggo_checkpoint_get_count (GgoCheckpoint *self, const char *key, const char *gguf, gint64 fallback)
{
  double number;
  gint64 value = find_number (self, key, gguf, &number)
                     ? (gint64) get_number (self, key, gguf, 0, TRUE)
                     : fallback;

  note (self, key, gguf, g_variant_new_uint32 ((guint32) value), value == fallback);
  return value;
}

double
ggo_checkpoint_get_double (GgoCheckpoint *self, const char *key, const char *gguf, double fallback)
{
  double value = get_number (self, key, gguf, fallback, FALSE);

  note (self, key, gguf, g_variant_new_double (value), value == fallback);
  return value;
}

gboolean
ggo_checkpoint_get_boolean (GgoCheckpoint *self,
                            const char *key,
                            const char *gguf,
                            gboolean fallback)
{
  double number;

  if (!find_flag (self, key, gguf, &number))
    number = fallback;
  if (number != 0 && number != 1)
    ggo_checkpoint_reject (self, GGO_ERROR_MALFORMED, key, gguf, _ ("is neither true nor false"));

  note (self, key, gguf, g_variant_new_boolean (number == 1), number == fallback);
  return number == 1;
}

gboolean
ggo_checkpoint_get_list (GgoCheckpoint *self,
                         const char *key,
                         const char *gguf,
                         double *values,
                         gint64 length)
{
  g_autoptr (GVariant) variant = ggo_checkpoint_get_variant (self, gguf);
  const GgoJson *json = ggo_checkpoint_get_json (self, key);
  gboolean fits;

  if (variant != NULL ? !g_variant_is_container (variant) : ggo_json_type (json) != GGO_JSON_ARRAY)
    return FALSE;

  fits =
      (variant != NULL ? g_variant_n_children (variant) : ggo_json_length (json)) == (gsize) length;
  for (gsize i = 0; fits && i < (gsize) length; i++)
    {
      g_autoptr (GVariant) child = variant != NULL ? g_variant_get_child_value (variant, i) : NULL;

      values[i] = child != NULL ? scalar_to_number (child)
                                : ggo_json_to_double (ggo_json_at (json, i), NAN);
      fits = values[i] >= 0 && values[i] <= GGO_MAX_SETTING;
    }

  if (!fits)
    {
      memset (values, 0, (gsize) length * sizeof *values);
      ggo_checkpoint_reject (self, GGO_ERROR_MALFORMED, key, gguf,
                             _ ("is not a list of %" PRId64 " numbers of at least 0"), length);
    }
  return TRUE;
}

char *
ggo_checkpoint_dup_string (GgoCheckpoint *self,
                           const char *key,
                           const char *gguf,
                           const char *fallback)
{
  g_autoptr (GVariant) variant = ggo_checkpoint_get_variant (self, gguf);
  const GgoJson *json = ggo_checkpoint_get_json (self, key);

  if (variant != NULL && g_variant_is_of_type (variant, G_VARIANT_TYPE_STRING))
    return g_variant_dup_string (variant, NULL);
  if (variant != NULL || (json != NULL && ggo_json_type (json) != GGO_JSON_STRING))
    ggo_checkpoint_reject (self, GGO_ERROR_MALFORMED, key, gguf, _ ("is not a string"));
  return g_strdup (ggo_json_to_string (json, fallback));
}

void
ggo_checkpoint_require (GgoCheckpoint *self, const char *key, const char *gguf, double value)
{
  double number;

  if (find_flag (self, key, gguf, &number) && number != value)
    ggo_checkpoint_reject (self, GGO_ERROR_UNSUPPORTED, key, gguf,
                           _ ("has a value that is not supported for this kind of model"));
}

gboolean
ggo_checkpoint_get_switch (GgoCheckpoint *self, const char *key, const char *pattern)
{
  const char *name;

  if (self->is_gguf || ggo_checkpoint_get_boolean (self, key, GGO_KEPT, FALSE))
    return TRUE;

  name = ggo_checkpoint_find (self, pattern);
  if (name != NULL)
    ggo_checkpoint_reject (self, GGO_ERROR_MALFORMED, key, NULL,
                           _ ("is not true, but the model has the tensor “%s”"), name);
  return FALSE;
}
