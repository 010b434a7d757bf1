/* Our half of constraints.py, since the matcher is private.
 *
 * Its argument is a tokenizer. For each two lines of input, a schema and the ids of an instance, it
 * prints the nanoseconds that each token took to mask and accept; or an empty line, if it refuses. */
#include "ggml-gobject/text/grammar/ggo-matcher-private.h"

#include <stdio.h>
#include <time.h>

static gint64
get_nanoseconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec * G_GINT64_CONSTANT (1000000000) + now.tv_nsec;
}

static char *
time_tokens (GgoTokenizer *tokenizer, const char *schema, const char *line)
{
  g_autoptr (GgoGrammar) grammar = ggo_grammar_new_from_json_schema (schema, NULL);
  g_autoptr (GgoMatcher) matcher =
      grammar != NULL ? ggo_matcher_new (grammar, tokenizer, GGO_MATCHER_NONE, NULL, NULL) : NULL;
  g_autoptr (GString) times = g_string_new (NULL);
  g_auto (GStrv) ids = g_strsplit (line, " ", -1);

  for (char **id = ids; *id != NULL && matcher != NULL; id++)
    {
      gint32 token = (gint32) g_ascii_strtoll (*id, NULL, 10);
      gint64 start = get_nanoseconds ();
      const GgoTokenMask *mask = ggo_matcher_get_mask (matcher, NULL, NULL);

      if (mask == NULL || !ggo_token_mask_allows (mask, token) ||
          !ggo_matcher_accept (matcher, token, NULL, NULL))
        return g_strdup ("");
      g_string_append_printf (times, "%" G_GINT64_FORMAT " ", get_nanoseconds () - start);
    }
  return g_string_free (g_steal_pointer (&times), FALSE);
}

int
main (int argc, char **argv)
{
  g_autoptr (GFile) file = g_file_new_for_path (argc > 1 ? argv[1] : "");
  g_autoptr (GError) error = NULL;
  g_autoptr (GgoTokenizer) tokenizer = ggo_tokenizer_load (file, NULL, &error);
  g_autofree char *schema = NULL, *ids = NULL;
  size_t schema_size = 0, ids_size = 0;

  if (tokenizer == NULL)
    {
      g_printerr ("%s\n", error->message);
      return 1;
    }

  while (getline (&schema, &schema_size, stdin) > 0 && getline (&ids, &ids_size, stdin) > 0)
    {
      g_autofree char *times = time_tokens (tokenizer, schema, ids);

      g_print ("%s\n", times);
    }
  return 0;
}
