/* The JSON reader, which the library does not export. */
#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/formats/json/ggo-json-private.h"

#include <locale.h>
#include <math.h>
#include <string.h>

static const char sample[] =
    "\xef\xbb\xbf {\"a\": [1, -2.5e1, true, null, {}], \"b\": 1,\r\n"
    "\"s\": \"\\\"\\n\\u00e9\xc3\xa9\\ud83d\\ude00\\ud800\\u0000z\", \"b\": 2.0}";

/* From a copy of the exact size, so that a sanitizer sees any read past the end. */
static GgoJsonDocument *
parse (const char *text, gsize length, GError **error)
{
  g_autofree char *copy = g_memdup2 (text, length);

  return ggo_json_parse (copy, length, NULL, error);
}

static void
test_values (void)
{
  static const char unescaped[] = "\"\n\xc3\xa9\xc3\xa9\xf0\x9f\x98\x80\xef\xbf\xbd\0z";
  g_autoptr (GgoJsonDocument) document = parse (sample, strlen (sample), NULL);
  const GgoJson *root = ggo_json_document_get_root (document);
  const GgoJson *array = ggo_json_get (root, "a"), *string = ggo_json_get (root, "s");

  g_assert_cmpuint (ggo_json_length (array), ==, 5);
  g_assert_cmpint (ggo_json_to_int (ggo_json_at (array, 0), 0), ==, 1);
  g_assert_cmpfloat (ggo_json_to_double (ggo_json_at (array, 1), 0), ==, -25);
  g_assert_true (ggo_json_to_boolean (ggo_json_at (array, 2), FALSE));
  g_assert_cmpint (ggo_json_type (ggo_json_at (array, 3)), ==, GGO_JSON_NULL);
  g_assert_cmpint (ggo_json_type (ggo_json_at (array, 4)), ==, GGO_JSON_OBJECT);
  g_assert_null (ggo_json_at (array, 5));
  g_assert_cmpmem (ggo_json_to_string (string, NULL), ggo_json_length (string) + 1, unescaped,
                   sizeof unescaped);
  g_assert_cmpstr (ggo_json_to_string (ggo_json_key_at (root, 2), NULL), ==, "s");
  g_assert_cmpint (ggo_json_get_int (root, "b", 0), ==, 2);

  g_assert_cmpint (ggo_json_get_int (root, "s", 7), ==, 7);
  g_assert_cmpstr (ggo_json_get_string (ggo_json_get (root, "none"), "a", "x"), ==, "x");
  g_assert_null (ggo_json_at (string, 0));
  g_assert_null (ggo_json_get (array, "a"));
}

static void
test_numbers (void)
{
  static const char text[] = "[9223372036854775807, -9223372036854775808, 9223372036854775808, 0.5,"
                             " NaN, -Infinity, 1e999]";
  g_autoptr (GgoJsonDocument) document = parse (text, strlen (text), NULL);
  const GgoJson *root = ggo_json_document_get_root (document);

  g_assert_cmpint (ggo_json_to_int (ggo_json_at (root, 0), 0), ==, G_MAXINT64);
  g_assert_cmpint (ggo_json_to_int (ggo_json_at (root, 1), 0), ==, G_MININT64);
  g_assert_cmpfloat (ggo_json_to_double (ggo_json_at (root, 2), 0), ==, 0x1p63);
  g_assert_cmpfloat (ggo_json_to_double (ggo_json_at (root, 3), 0), ==, 0.5);
  g_assert_true (isnan (ggo_json_to_double (ggo_json_at (root, 4), 0)));
  g_assert_cmpfloat (ggo_json_to_double (ggo_json_at (root, 5), 0), ==, -INFINITY);
  for (gsize i = 2; i < ggo_json_length (root); i++)
    g_assert_cmpint (ggo_json_to_int (ggo_json_at (root, i), 7), ==, 7);
}

static void
assert_fails (const char *text, gsize length, GgoError code, const char *message)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (parse (text, length, &error));
  g_assert_error (error, GGO_ERROR, (int) code);
  if (strstr (error->message, message) == NULL)
    g_test_fail_printf ("“%s” lacks “%s”", error->message, message);
}

static void
test_syntax_errors (void)
{
  static const char *const cases[][2] = {
    { "", "empty" },
    { "[1,]", "column 4: expected a value" },
    { "[01]", "expected a comma" },
    { "[1.]", "expected a digit" },
    { "{\n \"\xc3\xa9\" 1}", "line 2, column 6: expected a colon" },
    { "{a: 1}", "expected a key" },
    { "\"\\x\"", "invalid escape" },
    { "\"\\u12\"", "invalid escape" },
    { "\"\t\"", "control character" },
    { "\"\xc3\"", "not UTF-8" },
    { "\"\xed\xa0\x80\"", "not UTF-8" },
    { "{} {}", "more text" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_fails (cases[i][0], strlen (cases[i][0]), GGO_ERROR_MALFORMED, cases[i][1]);
  for (gsize length = 0; length < strlen (sample); length++)
    assert_fails (sample, length, GGO_ERROR_MALFORMED, "line");
}

static void
test_limits (void)
{
  g_autofree char *text = g_strnfill (100000, '[');
  g_autoptr (GgoJsonDocument) deepest = NULL;

  assert_fails (text, strlen (text), GGO_ERROR_LIMIT, "nested");
  memset (text + GGO_JSON_MAX_DEPTH, ']', GGO_JSON_MAX_DEPTH);
  deepest = parse (text, (gsize) 2 * GGO_JSON_MAX_DEPTH, NULL);
  g_assert_nonnull (deepest);
  memset (text, '1', 2000);
  assert_fails (text, 2000, GGO_ERROR_LIMIT, "number");
}

static void
test_many_blocks (void)
{
  const gsize count = 200000;
  g_autoptr (GString) text = g_string_new ("{");
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GgoJsonDocument) document = NULL;
  g_autoptr (GError) error = NULL;
  const GgoJson *root;

  for (gsize i = 0; i < count; i++)
    g_string_append_printf (text, "\"%zu\": [%zu]%c", i, i, i + 1 < count ? ',' : '}');
  document = ggo_json_parse (text->str, text->len, cancellable, NULL);
  root = ggo_json_document_get_root (document);
  for (gsize i = 0; i < count; i++)
    {
      g_assert_cmpuint (
          g_ascii_strtoull (ggo_json_to_string (ggo_json_key_at (root, i), ""), NULL, 10), ==, i);
      g_assert_cmpint (ggo_json_to_int (ggo_json_at (ggo_json_at (root, i), 0), -1), ==, i);
    }

  g_cancellable_cancel (cancellable);
  g_assert_null (ggo_json_parse (text->str, text->len, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_quoting (void)
{
  static const char text[] = "a\"\\\n\x01\0\xc3\xa9\xff/\xe2\x82";
  g_autoptr (GString) out = g_string_new (NULL);

  ggo_json_append_string (out, text, sizeof text - 1);
  g_assert_cmpstr (out->str, ==,
                   "\"a\\\"\\\\\\n\\u0001\\u0000\xc3\xa9\xef\xbf\xbd/\xef\xbf\xbd\xef\xbf\xbd\"");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  /* A decimal comma, where the system has it. */
  (void) setlocale (LC_NUMERIC, "de_DE.UTF-8");
  g_test_add_func ("/json/values", test_values);
  g_test_add_func ("/json/numbers", test_numbers);
  g_test_add_func ("/json/syntax-errors", test_syntax_errors);
  g_test_add_func ("/json/limits", test_limits);
  g_test_add_func ("/json/many-blocks", test_many_blocks);
  g_test_add_func ("/json/quoting", test_quoting);
  return g_test_run ();
}
