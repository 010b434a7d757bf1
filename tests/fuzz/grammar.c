#include "fuzz.h"

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/text/grammar/ggo-matcher-private.h"

#define MAX_LENGTH 200

/* Adds a random byte that the grammar allows. There must be one: no text is a dead end. */
static gboolean
add_byte (GgoMatcher *matcher, GString *text, GRand *random, GCancellable *cancellable)
{
  /* Often what closes a JSON value, so that texts come to an end. */
  int first = g_rand_boolean (random) ? "\"]}"[g_rand_int_range (random, 0, 3)]
                                      : g_rand_int_range (random, 0, 256);

  for (int i = 0; i < 256; i++)
    {
      GError *error = NULL;
      char byte = (char) (first + i);
      gboolean accepted = ggo_matcher_accept_text (matcher, &byte, 1, cancellable, &error);
      gboolean is_misfit = g_error_matches (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT);

      if (fuzz_check (accepted, &error))
        g_string_append_c (text, byte);
      if (!is_misfit)
        return accepted;
    }
  g_error ("The grammar has a dead end after “%s”", g_strescape (text->str, NULL));
}

static gboolean
run (GgoGrammarFormat format, const char *data, gsize size, GCancellable *cancellable)
{
  g_autofree char *source = g_strndup (data, size);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint32) size);
  g_autoptr (GString) text = g_string_new (NULL);
  GError *error = NULL;
  g_autoptr (GgoGrammar) grammar = ggo_grammar_compile (format, source, cancellable, &error);
  g_autoptr (GgoMatcher) matcher = NULL;
  g_autoptr (GgoJsonDocument) value = NULL;

  if (!fuzz_check (grammar != NULL, &error))
    return FALSE;
  matcher = ggo_matcher_new (grammar, NULL, GGO_MATCHER_NONE, cancellable, &error);
  if (!fuzz_check (matcher != NULL, &error))
    return FALSE;

  while (text->len < MAX_LENGTH && !ggo_matcher_must_end (matcher))
    if (!add_byte (matcher, text, random, cancellable))
      return FALSE;
  if (!ggo_matcher_may_end (matcher))
    return TRUE;

  if (!g_utf8_validate_len (text->str, text->len, NULL) ||
      (ggo_grammar_is_json (grammar) &&
       !(value = ggo_json_parse (text->str, text->len, NULL, NULL))))
    g_error ("The grammar allows “%s”", g_strescape (text->str, NULL));
  return TRUE;
}

gboolean
fuzz_run_schema (const char *data, gsize size, GCancellable *cancellable)
{
  return run (GGO_GRAMMAR_FORMAT_JSON_SCHEMA, data, size, cancellable);
}

gboolean
fuzz_run_regex (const char *data, gsize size, GCancellable *cancellable)
{
  return run (GGO_GRAMMAR_FORMAT_REGEX, data, size, cancellable);
}

gboolean
fuzz_run_gbnf (const char *data, gsize size, GCancellable *cancellable)
{
  return run (GGO_GRAMMAR_FORMAT_GBNF, data, size, cancellable);
}
