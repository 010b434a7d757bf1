/* Writes JSON. It is all ASCII, so it means the same in any locale and is safe on a terminal. */
#include "ggml-gobject/cli/cli.h"

#include <math.h>

gboolean cli_wants_json;

static int depth;
static gboolean needs_comma;

static void
write_string (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autofree gunichar2 *units = g_utf8_to_utf16 (valid, -1, NULL, NULL, NULL);
  g_autoptr (GString) out = g_string_new ("\"");

  for (const gunichar2 *unit = units; *unit != 0; unit++)
    if (*unit == '"' || *unit == '\\' || *unit == '\n')
      g_string_append_printf (out, "\\%c", *unit == '\n' ? 'n' : *unit);
    else if (*unit < ' ' || *unit > '~')
      g_string_append_printf (out, "\\u%04x", *unit);
    else
      g_string_append_c (out, (char) *unit);
  cli_write (g_string_append_c (out, '"')->str);
}

static void
begin_value (const char *key)
{
  if (needs_comma)
    cli_write (", ");
  if (key != NULL)
    {
      write_string (key);
      cli_write (": ");
    }
  needs_comma = TRUE;
}

static void
write_literal (const char *key, const char *literal)
{
  begin_value (key);
  cli_write (literal);
}

void
cli_json_open (const char *key, char bracket)
{
  write_literal (key, bracket == '{' ? "{" : "[");
  needs_comma = FALSE;
  depth++;
}

void
cli_json_close (char bracket)
{
  cli_write (bracket == '}' ? "}" : "]");
  needs_comma = --depth > 0;
  if (depth == 0)
    cli_end_line ();
}

void
cli_json_null (const char *key)
{
  write_literal (key, "null");
}

void
cli_json_boolean (const char *key, gboolean value)
{
  write_literal (key, value ? "true" : "false");
}

void
cli_json_string (const char *key, const char *value)
{
  begin_value (key);
  if (value != NULL)
    write_string (value);
  else
    cli_write ("null");
}

void
cli_json_strings (const char *key, const char *const *values)
{
  cli_json_open (key, '[');
  for (gsize i = 0; values != NULL && values[i] != NULL; i++)
    cli_json_string (NULL, values[i]);
  cli_json_close (']');
}

void
cli_json_int (const char *key, gint64 value)
{
  begin_value (key);
  cli_print ("%" G_GINT64_FORMAT, value);
}

void
cli_json_shape (const char *key, const gint64 *shape, gsize rank)
{
  cli_json_open (key, '[');
  for (gsize i = 0; i < rank; i++)
    cli_json_int (NULL, shape[i]);
  cli_json_close (']');
}

const char *
cli_format_double (char buffer[G_ASCII_DTOSTR_BUF_SIZE], double value)
{
  static const char *const formats[] = { "%.7g", "%.8g", "%.9g", "%.15g", "%.16g", "%.17g" };
  /* Large whole numbers are often sums or counts, whose last digits matter. */
  gboolean is_single = fabs (value) < 1e7 && (float) value == value;

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      double read = g_ascii_strtod (
          g_ascii_formatd (buffer, G_ASCII_DTOSTR_BUF_SIZE, formats[i], value), NULL);

      if ((is_single ? (float) read : read) == value)
        break;
    }
  return buffer;
}

void
cli_json_double (const char *key, double value)
{
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];

  if (isfinite (value))
    write_literal (key, cli_format_double (buffer, value));
  else
    cli_json_string (key, isnan (value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
}

/* The library limits how deep arrays nest. */
void
cli_json_variant (const char *key, GVariant *value) /* NOLINT(misc-no-recursion) */
{
  g_autoptr (GVariant) inner = NULL;
  g_autofree char *text = NULL;

  switch (g_variant_classify (value))
    {
    case G_VARIANT_CLASS_STRING:
      cli_json_string (key, g_variant_get_string (value, NULL));
      break;
    case G_VARIANT_CLASS_DOUBLE:
      cli_json_double (key, g_variant_get_double (value));
      break;
    case G_VARIANT_CLASS_BYTE:
      cli_json_int (key, g_variant_get_byte (value));
      break;
    case G_VARIANT_CLASS_VARIANT:
      inner = g_variant_get_variant (value);
      cli_json_variant (key, inner);
      break;
    case G_VARIANT_CLASS_ARRAY:
      cli_json_open (key, '[');
      for (gsize i = 0, n = g_variant_n_children (value);
           i < n && !g_cancellable_is_cancelled (cli_cancellable); i++)
        {
          g_autoptr (GVariant) child = g_variant_get_child_value (value, i);

          cli_json_variant (NULL, child);
        }
      cli_json_close (']');
      break;
    default:
      text = g_variant_print (value, FALSE);
      write_literal (key, text);
    }
}
