#include "ggml-gobject/debug/ggo-debug-text-private.h"

#include <math.h>

void
ggo_text_append_name (GString *text, const char *name)
{
  g_autofree char *valid = g_utf8_make_valid (name, -1);

  for (const char *c = valid; *c != '\0'; c++)
    if (g_ascii_iscntrl (*c))
      g_string_append_printf (text, "\\x%02x", *c);
    else
      g_string_append_c (text, *c);
}

void
ggo_text_append_number (GString *text, double number)
{
  gboolean is_whole = fabs (number) < 0x1p53 && number == trunc (number);
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (isnan (number))
    g_string_append (text, "nan");
  else
    g_string_append (text,
                     g_ascii_formatd (digits, sizeof digits, is_whole ? "%.0f" : "%.6g", number));
}

void
ggo_text_append_signature (GString *text, GgoTensor *tensor)
{
  gsize rank;
  const gint64 *shape = ggo_tensor_get_shape (tensor, &rank);

  g_string_append_printf (text, "%s [", ggo_data_type_get_name (ggo_tensor_get_data_type (tensor)));
  for (gsize i = 0; i < rank; i++)
    g_string_append_printf (text, "%s%" G_GINT64_FORMAT, i > 0 ? ", " : "", shape[i]);
  g_string_append_c (text, ']');
}
