#include "ggml-gobject/text/template/jinja/ggo-jinja-print-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Formatting a number takes about as long as this many steps. */
#define STEPS_PER_NUMBER 16

typedef struct
{
  JinjaRun *run;
  const JinjaJsonStyle *style;
  gboolean json; /* or Python's repr() */
  guint level;
  JinjaText out;
} Printer;

static void print_value (Printer *printer, JinjaValue value);

static void
print (Printer *printer, const char *string)
{
  jinja_text_append (printer->run, &printer->out, jinja_text (string));
}

/* The fewest digits that read back as @number, laid out as Python does it. */
static void
print_float (Printer *printer, double number)
{
  char format[16], digits[G_ASCII_DTOSTR_BUF_SIZE];
  int precision = -1, exponent;

  if (!isfinite (number))
    {
      print (printer, number < 0 ? "-" : "");
      if (printer->json)
        print (printer, isnan (number) ? "NaN" : "Infinity");
      else
        print (printer, isnan (number) ? "nan" : "inf");
      return;
    }

  do
    {
      g_snprintf (format, sizeof format, "%%.%de", ++precision);
      g_ascii_formatd (digits, sizeof digits, format, number);
      jinja_spend (printer->run, STEPS_PER_NUMBER);
    }
  while (precision < 16 && g_ascii_strtod (digits, NULL) != number);

  exponent = (int) g_ascii_strtoll (strchr (digits, 'e') + 1, NULL, 10);
  if (exponent >= -4 && exponent < 16)
    {
      g_snprintf (format, sizeof format, "%%.%df", MAX (precision - exponent, 1));
      g_ascii_formatd (digits, sizeof digits, format, number);
    }
  print (printer, digits);
}

static gboolean
needs_escape (const Printer *printer, gunichar c, char quote)
{
  if (c < ' ' || c == '\\' || c == (gunichar) quote)
    return TRUE;
  if (c < 0x7f)
    return FALSE;
  if (printer->json)
    return printer->style->ensure_ascii;
  return !g_unichar_isprint (c) || g_unichar_isspace (c) ||
         g_unichar_type (c) == G_UNICODE_PRIVATE_USE;
}

static void
print_escape (Printer *printer, gunichar c, gboolean mark)
{
  const char *named = printer->json ? "\\\"\n\r\t\b\f" : "\\'\n\r\t";
  const char *names = printer->json ? "\\\"nrtbf" : "\\'nrt";
  const char *found = c > 0 && c < 0x80 ? strchr (named, (int) c) : NULL;
  char escape[16];

  if (found)
    g_snprintf (escape, sizeof escape, "\\%c", names[found - named]);
  else if (c < 0x100 && !printer->json)
    g_snprintf (escape, sizeof escape, "\\x%02x", c);
  else if (c < 0x10000)
    g_snprintf (escape, sizeof escape, "\\u%04x", c);
  else if (printer->json)
    g_snprintf (escape, sizeof escape, "\\u%04x\\u%04x", 0xd7c0 + (c >> 10), 0xdc00 + (c & 0x3ff));
  else
    g_snprintf (escape, sizeof escape, "\\U%08x", c);
  jinja_text_write (printer->run, &printer->out, escape, strlen (escape), mark);
}

static void
print_quoted (Printer *printer, JinjaText text)
{
  JinjaRun *run = printer->run;
  gboolean double_quotes = printer->json || (memchr (text.data, '\'', text.length) &&
                                             !memchr (text.data, '"', text.length));
  const char *quote = double_quotes ? "\"" : "'";
  gsize printed = 0;

  print (printer, quote);
  for (gsize i = 0, next; i < text.length && jinja_spend (run, i % 4 == 0); i = next)
    {
      gunichar c = g_utf8_get_char (text.data + i);

      next = g_utf8_next_char (text.data + i) - text.data;
      if (!needs_escape (printer, c, *quote))
        continue;
      jinja_text_append (run, &printer->out, jinja_text_cut (text, printed, i));
      print_escape (printer, c, text.marks && text.marks[i]);
      printed = next;
    }
  jinja_text_append (run, &printer->out, jinja_text_cut (text, printed, text.length));
  print (printer, quote);
}

static void
break_line (Printer *printer)
{
  if (!printer->style->multiline)
    return;
  print (printer, "\n");
  for (guint i = 0; i < printer->level; i++)
    jinja_text_append (printer->run, &printer->out, printer->style->indent);
}

static void
print_member (Printer *printer, JinjaValue key, JinjaValue value)
{
  const char *quote = printer->json && key.kind != JINJA_STRING ? "\"" : "";

  print (printer, quote);
  print_value (printer, key);
  print (printer, quote);
  jinja_text_append (printer->run, &printer->out, printer->style->key_separator);
  print_value (printer, value);
}

static void
print_container (Printer *printer, JinjaValue container)
{
  JinjaRun *run = printer->run;
  gboolean is_dict = container.kind == JINJA_DICT;
  gboolean is_tuple = container.kind == JINJA_TUPLE && !printer->json;
  JinjaList list = is_dict ? jinja_dict_items (run, container) : container.list;

  if (is_dict && printer->style->sort_keys)
    list = jinja_sort (run, list, jinja_iterate (run, container), FALSE);

  print (printer, is_dict ? "{" : is_tuple ? "(" : "[");
  printer->level++;
  for (gsize i = 0; i < list.length && !run->error; i++)
    {
      if (i > 0)
        jinja_text_append (run, &printer->out, printer->style->item_separator);
      break_line (printer);
      if (is_dict)
        print_member (printer, list.items[i].list.items[0], list.items[i].list.items[1]);
      else
        print_value (printer, list.items[i]);
    }
  printer->level--;
  if (list.length > 0)
    break_line (printer);
  print (printer, is_tuple && list.length == 1 ? "," : "");
  print (printer, is_dict ? "}" : is_tuple ? ")" : "]");
}

static void
print_value (Printer *printer, JinjaValue value)
{
  char digits[24];

  if (!jinja_enter (printer->run))
    return;

  if (jinja_is_markup (value) && !printer->json)
    {
      print (printer, "Markup(");
      print_quoted (printer, value.text);
      print (printer, ")");
    }
  else if (value.kind == JINJA_STRING)
    print_quoted (printer, value.text);
  else if (value.kind == JINJA_NONE)
    print (printer, printer->json ? "null" : "None");
  else if (value.kind == JINJA_BOOLEAN && printer->json)
    print (printer, value.integer ? "true" : "false");
  else if (value.kind == JINJA_BOOLEAN)
    print (printer, value.integer ? "True" : "False");
  else if (value.kind == JINJA_INTEGER)
    {
      g_snprintf (digits, sizeof digits, "%" G_GINT64_FORMAT, value.integer);
      print (printer, digits);
    }
  else if (value.kind == JINJA_FLOAT)
    print_float (printer, value.number);
  else if (jinja_is_list (value) || value.kind == JINJA_DICT)
    print_container (printer, value);
  else if (value.kind == JINJA_UNDEFINED && !printer->json)
    print (printer, "Undefined");
  else
    jinja_refuse (printer->run, value, _ ("data to print"));

  jinja_leave (printer->run);
}

JinjaText
jinja_to_text (JinjaRun *run, JinjaValue value)
{
  static const JinjaJsonStyle style = {
    .item_separator = { .data = ", ", .length = 2 },
    .key_separator = { .data = ": ", .length = 2 },
  };
  Printer printer = { .run = run, .style = &style, .out = JINJA_EMPTY_TEXT };

  if (value.kind == JINJA_STRING)
    return value.text;
  if (value.kind != JINJA_UNDEFINED && value.kind != JINJA_ABSENT)
    print_value (&printer, value);
  return printer.out;
}

JinjaText
jinja_to_markup (JinjaRun *run, JinjaValue value)
{
  static const char signs[] = { '&', '<', '>', '\'', '"' };
  static const char *const escapes[] = { "&amp;", "&lt;", "&gt;", "&#39;", "&#34;" };
  JinjaText text = jinja_to_text (run, value), out = JINJA_EMPTY_TEXT;
  gsize copied = 0;

  if (jinja_is_markup (value))
    return text;
  for (gsize i = 0; i < text.length && jinja_spend (run, i % 4 == 0); i++)
    {
      const char *sign = memchr (signs, text.data[i], sizeof signs);

      if (!sign)
        continue;
      jinja_text_append (run, &out, jinja_text_cut (text, copied, i));
      jinja_text_write (run, &out, escapes[sign - signs], strlen (escapes[sign - signs]),
                        text.marks && text.marks[i]);
      copied = i + 1;
    }
  jinja_text_append (run, &out, jinja_text_cut (text, copied, text.length));
  return out;
}

JinjaText
jinja_to_json (JinjaRun *run, JinjaValue value, const JinjaJsonStyle *style)
{
  Printer printer = { .run = run, .style = style, .json = TRUE, .out = JINJA_EMPTY_TEXT };

  print_value (&printer, value);
  return printer.out;
}
