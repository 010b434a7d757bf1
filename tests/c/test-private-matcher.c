/* The matcher as a reply drives it. Masks take short cuts, so each is compared with accepting every
 * token in turn. */
#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/text/grammar/ggo-grammar-builder-private.h"
#include "ggml-gobject/text/grammar/ggo-matcher-private.h"

#include <glib/gstdio.h>

enum
{
  UNKNOWN,
  END,
  QUOTE,
  FIRST_BYTE,
};

/* As SentencePiece has them. Single characters are also there as bytes. */
static const char *const pieces[] = {
  "▁",    "n",   "a",   "m",  "e",    "\"",   ":",     "{",     "}",      "na",       "me", "name",
  "\":",  "{\"", "▁{",  "▁a", "▁▁",   "\",",  "\"}",   "\":\"", "\",▁\"", "}}",       "[]", "],",
  "a\"",  "\\n", "\\u", "00", "d83d", "\\\\", "\\\"",  "12",    "-1",     ".5",       "e-", "true",
  "null", "é",   "éé",  "中", "中文", "🙂", "a🙂", "\n▁▁",  ",\n",    "aaaaaaaa",
};

static GgoTokenizer *tokenizer;
static gint32 n_tokens;

static GgoTokenizer *
make_tokenizer (void)
{
  g_autoptr (GString) json = g_string_new (
      "{\"added_tokens\": [{\"id\": 1, \"content\": \"</s>\", \"special\": true},"
      "                    {\"id\": 2, \"content\": \"<quote>\", \"special\": true}],"
      " \"pre_tokenizer\": {\"type\": \"Metaspace\", \"split\": false},"
      " \"decoder\": {\"type\": \"Sequence\", \"decoders\": ["
      "   {\"type\": \"Replace\", \"pattern\": {\"String\": \"▁\"}, \"content\": \" \"},"
      "   {\"type\": \"ByteFallback\"}, {\"type\": \"Fuse\"},"
      "   {\"type\": \"Strip\", \"content\": \" \", \"start\": 1, \"stop\": 0}]},"
      " \"model\": {\"type\": \"BPE\", \"byte_fallback\": true,"
      "   \"merges\": [\"n a\", \"m e\", \"na me\", \"\\\" :\", \"{ \\\"\"],"
      "   \"vocab\": {\"<unk>\": 0, \"</s>\": 1, \"<quote>\": 2");
  g_autoptr (GError) error = NULL;
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "tokenizer.json", NULL);
  g_autofree char *settings = g_build_filename (folder, "tokenizer_config.json", NULL);
  g_autoptr (GFile) file = g_file_new_for_path (folder);
  GgoTokenizer *result;

  for (n_tokens = FIRST_BYTE; n_tokens < FIRST_BYTE + 256; n_tokens++)
    g_string_append_printf (json, ", \"<0x%02X>\": %d", n_tokens - FIRST_BYTE, n_tokens);
  for (gsize i = 0; i < G_N_ELEMENTS (pieces); i++)
    {
      ggo_json_append_string (g_string_append (json, ", "), pieces[i], -1);
      g_string_append_printf (json, ": %d", n_tokens++);
    }
  g_file_set_contents (path, g_string_append (json, "}}}")->str, -1, NULL);
  g_file_set_contents (settings, "{\"eos_token\": \"</s>\"}", -1, NULL);

  result = ggo_tokenizer_load (file, NULL, &error);
  g_assert_no_error (error);
  g_unlink (path);
  g_unlink (settings);
  g_rmdir (folder);
  return result;
}

static gint32
find_piece (const char *piece)
{
  for (gsize i = 0; i < G_N_ELEMENTS (pieces); i++)
    if (g_str_equal (pieces[i], piece))
      return FIRST_BYTE + 256 + (gint32) i;
  g_assert_not_reached ();
}

/* Returns the allowed tokens, but for the end. */
static GArray *
check_mask (GgoMatcher *matcher)
{
  g_autoptr (GgoMatcher) twin = ggo_matcher_copy (matcher, NULL, NULL);
  const GgoTokenMask *mask = ggo_matcher_get_mask (matcher, NULL, NULL);
  GArray *allowed = g_array_new (FALSE, FALSE, sizeof (gint32));

  g_assert_nonnull (mask);
  for (gint32 token = 0; token < n_tokens; token++)
    {
      gboolean accepted = ggo_matcher_accept (twin, token, NULL, NULL);

      g_assert_cmpint (ggo_token_mask_allows (mask, token), ==,
                       token == END ? ggo_matcher_may_end (twin) : accepted);
      if (accepted)
        {
          ggo_matcher_roll_back (twin, 1);
          g_array_append_val (allowed, token);
        }
    }
  g_assert_true (allowed->len > 0 || ggo_matcher_must_end (matcher));
  return allowed;
}

static void
walk (GgoGrammar *grammar, GRand *random)
{
  g_autoptr (GgoMatcher) matcher =
      ggo_matcher_new (grammar, tokenizer, GGO_MATCHER_STARTS_TEXT, NULL, NULL);
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (gint32));
  g_autofree char *text = NULL;

  while (ids->len < 40 && !ggo_matcher_must_end (matcher))
    {
      g_autoptr (GArray) allowed = check_mask (matcher);
      g_autoptr (GArray) forced = ggo_matcher_find_forced (matcher, NULL, NULL);
      /* The pieces come last, and would be too rare among the bytes. */
      int first =
          g_rand_boolean (random) ? MAX (0, (int) allowed->len - (int) G_N_ELEMENTS (pieces)) : 0;

      if (forced->len == 0)
        g_array_append_val (
            forced,
            g_array_index (allowed, gint32, g_rand_int_range (random, first, (int) allowed->len)));
      for (guint i = 0; i < forced->len; i++)
        g_assert_true (ggo_matcher_accept (matcher, g_array_index (forced, gint32, i), NULL, NULL));
      g_array_append_vals (ids, forced->data, forced->len);
    }

  text = ggo_tokenizer_decode (tokenizer, (gconstpointer) ids->data, ids->len, NULL);
  if (ggo_matcher_may_end (matcher))
    g_assert_true (ggo_grammar_matches (grammar, text, NULL));
}

static void
test_masks (void)
{
  static const struct
  {
    GgoGrammarFormat format;
    const char *source;
  } cases[] = {
    { GGO_GRAMMAR_FORMAT_JSON_SCHEMA, "{}" },
    { GGO_GRAMMAR_FORMAT_JSON_SCHEMA,
      "{\"type\": \"string\", \"minLength\": 2, \"maxLength\": 9}" },
    { GGO_GRAMMAR_FORMAT_JSON_SCHEMA,
      "{\"type\": \"string\", \"pattern\": \"a\", \"maxLength\": 14}" },
    { GGO_GRAMMAR_FORMAT_JSON_SCHEMA, "{\"type\": \"string\", \"pattern\": \"^(é🙂|\\n)+$\"}" },
    { GGO_GRAMMAR_FORMAT_JSON_SCHEMA,
      "{\"type\": \"string\", \"anyOf\": [{\"maxLength\": 2}, {\"const\": \"aaaaaaaa\"}]}" },
    { GGO_GRAMMAR_FORMAT_JSON_SCHEMA,
      "{\"type\": \"object\", \"properties\": {\"name\": {\"$ref\": \"#\"}, \"na\": {\"type\": "
      "\"number\", \"minimum\": -1}}}" },
    { GGO_GRAMMAR_FORMAT_REGEX, " a[^a]{0,3}(name)?" },
    { GGO_GRAMMAR_FORMAT_REGEX,
      "[\\u07ff-\\u0801\\ud7ff-\\ue000\\u{ffff}-\\u{10001}\\u{10ffff}]{3}" },
    { GGO_GRAMMAR_FORMAT_GBNF, "root ::= root \"na\" | \"{\" root \"}\" | .{0,2} \"me\"" },
  };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GgoGrammar) grammar =
          ggo_grammar_compile (cases[i].format, cases[i].source, NULL, NULL);

      g_assert_nonnull (grammar);
      for (int round = 0; round < 20; round++)
        walk (grammar, random);
    }
}

static void
assert_forced (GgoMatcher *matcher, const gint32 *expected, gsize n_expected)
{
  g_autoptr (GArray) forced = ggo_matcher_find_forced (matcher, NULL, NULL);

  g_assert_cmpmem (forced->data, forced->len * sizeof (gint32), expected,
                   n_expected * sizeof (gint32));
}

static void
test_forced (void)
{
  g_autoptr (GgoGrammar) grammar =
      ggo_grammar_new_from_json_schema ("{\"type\": \"object\", \"required\": [\"name\"]}", NULL);
  g_autoptr (GgoMatcher) matcher =
      ggo_matcher_new (grammar, tokenizer, GGO_MATCHER_NONE, NULL, NULL);

  /* The brace could be part of {" and the colon part of ":" */
  assert_forced (matcher, NULL, 0);
  g_assert_true (ggo_matcher_accept (matcher, find_piece ("{\""), NULL, NULL));
  assert_forced (matcher, (gint32[]){ find_piece ("name") }, 1);
}

static void
test_control_tokens (void)
{
  const char *source = "{\"properties\": {\"name\": {\"type\": \"string\"}, \"a\": {\"const\": "
                       "true}}, \"required\": [\"name\", \"a\"], \"type\": \"object\"}";
  g_autoptr (GgoJsonDocument) schema = ggo_json_parse (source, strlen (source), NULL, NULL);
  g_autoptr (GgoGrammarBuilder) builder = ggo_grammar_builder_new (NULL);
  const GgoValueSyntax syntax = { .quote_token = QUOTE, .sort_keys = TRUE, .closed = TRUE };
  GgoRule root = ggo_rule_schema (builder, ggo_json_document_get_root (schema), &syntax);
  g_autoptr (GgoGrammar) grammar = ggo_grammar_builder_finish (builder, root, NULL);
  g_autoptr (GgoMatcher) matcher =
      ggo_matcher_new (grammar, tokenizer, GGO_MATCHER_NONE, NULL, NULL);

  g_assert_true (ggo_matcher_accept_text (matcher, "{a:true,", 8, NULL, NULL));
  assert_forced (matcher, (gint32[]){ find_piece ("name"), find_piece (":"), QUOTE }, 3);
  g_assert_true (ggo_matcher_accept_text (matcher, "name:", 5, NULL, NULL));
  g_assert_false (ggo_matcher_accept_text (matcher, "<quote>", 7, NULL, NULL));
  g_assert_true (ggo_matcher_accept (matcher, QUOTE, NULL, NULL));
  g_assert_true (ggo_matcher_accept_text (matcher, "\"}<quote>", 9, NULL, NULL));
  g_array_unref (check_mask (matcher));
  g_assert_true (ggo_matcher_accept (matcher, QUOTE, NULL, NULL));
  g_assert_true (ggo_matcher_accept_text (matcher, "}", 1, NULL, NULL));
  g_assert_true (ggo_matcher_must_end (matcher));
}

/* Counting makes a state for each character, so the chart is renewed on the way. */
static void
test_long_text (void)
{
  g_autoptr (GgoGrammar) grammar =
      ggo_grammar_new_from_json_schema ("{\"items\": {\"maxLength\": 30000}}", NULL);
  g_autoptr (GgoMatcher) matcher =
      ggo_matcher_new (grammar, tokenizer, GGO_MATCHER_NONE, NULL, NULL);
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();
  g_autofree char *text = g_strnfill (30000, 'a');
  g_autoptr (GError) error = NULL;

  g_assert_true (ggo_matcher_accept_text (matcher, "[\"", 2, NULL, NULL));
  g_assert_true (ggo_matcher_accept_text (matcher, text, 29999, NULL, NULL));
  g_assert_false (ggo_matcher_accept_text (matcher, text, 2, NULL, NULL));
  g_array_unref (check_mask (matcher));

  g_cancellable_cancel (cancelled);
  g_assert_false (ggo_matcher_accept_text (matcher, text, 1, cancelled, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  ggo_matcher_roll_back (matcher, 1);
  g_assert_true (ggo_matcher_accept_text (matcher, text, 30000, NULL, NULL));
  g_assert_true (ggo_matcher_accept_text (matcher, "\"]", 2, NULL, NULL));
  g_assert_true (ggo_matcher_must_end (matcher));
}

int
main (int argc, char **argv)
{
  int status;

  g_test_init (&argc, &argv, NULL);
  tokenizer = make_tokenizer ();
  g_test_add_func ("/matcher/masks", test_masks);
  g_test_add_func ("/matcher/forced", test_forced);
  g_test_add_func ("/matcher/control-tokens", test_control_tokens);
  g_test_add_func ("/matcher/long-text", test_long_text);
  status = g_test_run ();
  g_object_unref (tokenizer);
  return status;
}
