#include "ggml-gobject/text/grammar/schema/ggo-constants-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/grammar/schema/ggo-numbers-private.h"

#include <float.h>
#include <math.h>

/* From here on, doubles are whole numbers. */
#define FIRST_COARSE 0x1p52
/* From here on, a double may stand for an integer that the JSON reader had to round. */
#define FIRST_INEXACT 0x1p63

static guint32
add_double (GgoTerms *self, double number)
{
  g_autofree char *text = NULL;

  if (!isfinite (number))
    ggo_work_fail (self->work, GGO_ERROR_MALFORMED, _ ("a number is not finite"));
  text = ggo_work_step (self->work, 256) ? ggo_number_spell (number) : g_strdup ("1");
  return ggo_terms_add_text (self, text, -1);
}

static guint32
add_integer (GgoTerms *self, gint64 number)
{
  char text[24];

  return ggo_terms_add_text (self, text,
                             g_snprintf (text, sizeof text, "%" G_GINT64_FORMAT, number));
}

static gboolean
is_exact (const GgoJson *number)
{
  return ggo_json_type (number) == GGO_JSON_INTEGER ||
         fabs (ggo_json_to_double (number, 0)) < FIRST_INEXACT;
}

guint32
ggo_terms_add_value (GgoTerms *self, const GgoJson *value)
{
  if (ggo_json_type (value) == GGO_JSON_STRING)
    return ggo_terms_add_text (self, ggo_json_to_string (value, ""),
                               (gssize) ggo_json_length (value));

  if (!is_exact (value) && isfinite (ggo_json_to_double (value, 0)))
    ggo_work_fail (self->work, GGO_ERROR_UNSUPPORTED,
                   _ ("a number from 2⁶³ on cannot be matched exactly"));
  if (ggo_json_type (value) == GGO_JSON_INTEGER ||
      fabs (ggo_json_to_double (value, 0)) >= FIRST_COARSE)
    if (!self->work->failed && is_exact (value))
      return add_integer (self, ggo_json_to_int (value, 0));
  return add_double (self, ggo_json_to_double (value, 0));
}

/* The nearest number above @number, or below, that a program can tell from it. */
static guint32
add_neighbour (GgoTerms *self, const GgoJson *number, int direction)
{
  double value = ggo_json_to_double (number, 0),
         next = nextafter (value, direction * (double) INFINITY);

  if (fabs (value) > FIRST_COARSE && fabs (value) < FIRST_INEXACT)
    return add_integer (self, ggo_json_to_int (number, 0) + direction);
  return add_double (self, isfinite (value) ? CLAMP (next, -DBL_MAX, DBL_MAX) : value);
}

GgoTerm
ggo_term_new_bound (GgoTerms *self, const GgoJson *number, gboolean is_upper, gboolean is_exclusive)
{
  int inward = is_upper ? -1 : 1;
  guint32 inside = is_exclusive || !is_exact (number) ? add_neighbour (self, number, inward)
                                                      : ggo_terms_add_value (self, number);
  guint32 outside = !is_exclusive || !is_exact (number) ? add_neighbour (self, number, -inward)
                                                        : ggo_terms_add_value (self, number);

  return ggo_term_new (self, is_upper ? GGO_TERM_AT_MOST : GGO_TERM_AT_LEAST, GGO_VALUE_NUMBER,
                       inside, outside);
}

void
ggo_terms_add_property (GgoTerms *self,
                        GArray *properties,
                        const GgoJson *name,
                        GgoTerm value,
                        gboolean required)
{
  GgoProperty property = { ggo_terms_add_value (self, name), properties->len, value, required };

  ggo_work_step (self->work, 64);
  g_array_append_val (properties, property);
}

GgoTerm
ggo_term_new_members (GgoTerms *self, GArray *properties, const GArray *patterns, GgoTerm others)
{
  g_autoptr (GArray) list = ggo_words_new ();
  guint n_patterns = patterns != NULL ? patterns->len : 0;
  GgoProperty *sorted = (gpointer) properties->data;

  if (self->work->failed || (properties->len == 0 && n_patterns == 0 && others == GGO_NONE))
    return GGO_TERM_TRUE;

  if (n_patterns > 0)
    g_array_append_vals (list, patterns->data, n_patterns * GGO_N_WORDS (GgoPatternProperty));
  ggo_sort_rows (sorted, properties->len, GGO_N_WORDS (GgoProperty), self->work);
  for (guint i = 0; i < properties->len;)
    {
      GgoProperty property = sorted[i];

      /* Of equal keys, the last wins. */
      for (i++; i < properties->len && sorted[i].name == property.name; i++)
        {
          property.required |= sorted[i].required;
          if (sorted[i].value != GGO_NONE)
            property.value = sorted[i].value;
        }
      g_array_append_vals (list, &property, GGO_N_WORDS (GgoProperty));
    }
  return ggo_term_new_with_list (
      self, &(GgoTermNode){ GGO_TERM_MEMBERS, GGO_VALUE_OBJECT, others, n_patterns, list->len },
      ggo_words_data (list));
}

static GgoTerm
equal_array (GgoTerms *self, const GgoJson *array)
{
  guint32 length = (guint32) ggo_json_length (array);
  g_autofree GgoTerm *items = g_new0 (GgoTerm, length + 1);

  for (guint32 i = 0; i < length && !self->work->failed; i++)
    items[i] = ggo_term_new_enum (self, ggo_json_at (array, i), 1);
  return GGO_ALL (self, ggo_term_is (self, GGO_VALUE_ARRAY),
                  ggo_term_new_with_list (
                      self,
                      &(GgoTermNode){ GGO_TERM_ITEMS, GGO_VALUE_ARRAY, GGO_TERM_FALSE, 0, length },
                      items),
                  length > 0 ? ggo_term_new (self, GGO_TERM_MIN_SIZE, GGO_VALUE_ARRAY, length, 0)
                             : GGO_TERM_TRUE);
}

static GgoTerm
equal_object (GgoTerms *self, const GgoJson *object)
{
  g_autoptr (GArray) properties = g_array_new (FALSE, FALSE, sizeof (GgoProperty));

  for (gsize i = 0; i < ggo_json_length (object) && !self->work->failed; i++)
    ggo_terms_add_property (self, properties, ggo_json_key_at (object, i),
                            ggo_term_new_enum (self, ggo_json_at (object, i), 1), TRUE);
  return GGO_ALL (self, ggo_term_is (self, GGO_VALUE_OBJECT),
                  ggo_term_new_members (self, properties, NULL, GGO_TERM_FALSE));
}

static void
add_constants (GgoTerms *self, GArray *choices, GgoValueType type, const GArray *list)
{
  const GgoTermNode head = { GGO_TERM_CONSTANTS, type, .length = list->len };

  if (list->len > 0)
    ggo_words_add (choices, GGO_ALL (self, ggo_term_is (self, type),
                                     ggo_term_new_with_list (self, &head, ggo_words_data (list))));
}

GgoTerm
ggo_term_new_enum (GgoTerms *self, const GgoJson *values, gsize n_values)
{
  g_autoptr (GArray) choices = ggo_words_new ();
  g_autoptr (GArray) strings = ggo_words_new (), numbers = ggo_words_new ();

  for (gsize i = 0; i < n_values && ggo_work_step (self->work, 8); i++)
    switch (ggo_json_type (&values[i]))
      {
      case GGO_JSON_NULL:
        ggo_words_add (choices, ggo_term_is (self, GGO_VALUE_NULL));
        break;
      case GGO_JSON_BOOLEAN:
        ggo_words_add (choices, ggo_term_is (self, ggo_json_to_boolean (&values[i], FALSE)
                                                       ? GGO_VALUE_TRUE
                                                       : GGO_VALUE_FALSE));
        break;
      case GGO_JSON_STRING:
        ggo_words_add (strings, 2 * ggo_terms_add_value (self, &values[i]));
        break;
      case GGO_JSON_ARRAY:
        ggo_words_add (choices, equal_array (self, &values[i]));
        break;
      case GGO_JSON_OBJECT:
        ggo_words_add (choices, equal_object (self, &values[i]));
        break;
      default:
        ggo_words_add (numbers, 2 * ggo_terms_add_value (self, &values[i]) +
                                    (ggo_json_type (&values[i]) == GGO_JSON_DOUBLE));
      }

  add_constants (self, choices, GGO_VALUE_STRING, strings);
  add_constants (self, choices, GGO_VALUE_NUMBER, numbers);
  return ggo_term_any (self, ggo_words_data (choices), choices->len);
}
