/* The input is a chat template, and after a line “@@ reply”, what a model says. So this covers
 * learning a format, the parser of replies, and the reader of calls. */
#include "fuzz.h"

#include "ggml-gobject/text/tools/ggo-reply-guide-private.h"

#define MARK "\n@@ reply\n"
#define MAX_REPLY_SIZE 2048

#define PARAMETERS                                                                                 \
  "{\"properties\":{\"a\":{\"type\":\"string\"},\"b\":{\"type\":\"integer\"},\"c\":{}}}"

static GgoTokenizer *
load_tokenizer (void)
{
  const char *const controls[] = { "</s>",        "<think>",  "</think>",  "<call>",
                                   "<|q|>",       "<|end|>",  "<|start|>", "<|channel|>",
                                   "<|message|>", "<|call|>", "<|return|>" };
  g_autoptr (GString) json = g_string_new ("{\"added_tokens\":[");
  GgoTokenizer *tokenizer;
  GError *error = NULL;

  for (int i = 0; i < (int) G_N_ELEMENTS (controls); i++)
    g_string_append_printf (json, "%s{\"id\":%d,\"content\":\"%s\",\"special\":true}",
                            i > 0 ? "," : "", 256 + i, controls[i]);
  g_string_append (json, "],\"decoder\":{\"type\":\"ByteFallback\"},\"model\":{\"type\":\"BPE\","
                         "\"byte_fallback\":true,\"merges\":[],\"vocab\":{");
  for (int byte = 0; byte < 256; byte++)
    g_string_append_printf (json, "%s\"<0x%02X>\":%d", byte > 0 ? "," : "", byte, byte);
  g_string_append (json, "}}}\n@@ tokenizer_config.json\n{\"eos_token\":\"</s>\"}");

  tokenizer =
      ggo_tokenizer_load (fuzz_write_folder ("tokenizer.json", json->str, json->len), NULL, &error);
  g_assert_no_error (error);
  return tokenizer;
}

/* Each byte is a token, but where a control token is spelled. */
static GArray *
spell (GgoTokenizer *tokenizer, const char *data, gsize size)
{
  GArray *tokens = g_array_new (FALSE, FALSE, sizeof (gint32));

  for (gsize i = 0; i < size;)
    {
      const char *end = data[i] == '<' ? memchr (data + i, '>', size - i) : NULL;
      g_autofree char *tag = g_strndup (data + i, end != NULL ? (gsize) (end - data) + 1 - i : 0);
      gint32 id = ggo_tokenizer_token_to_id (tokenizer, tag);
      gint32 token = id >= 256 ? id : (guchar) data[i];

      g_array_append_val (tokens, token);
      i += id >= 256 ? strlen (tag) : 1;
    }
  return tokens;
}

static void
collect (GgoPart part, gint32 token, const char *bytes, gsize length, gpointer data)
{
  g_assert_true (part == GGO_PART_REASONING || part == GGO_PART_ANSWER);
  for (gsize i = 0; i < length; i++)
    g_string_append_printf (data, "%d%c", part, bytes[i]);
}

/* The parser must make the same of @text at once as it did token by token. */
static void
compare_with_whole (const GgoReplyRules *rules, const char *text, const GString *streamed)
{
  g_autoptr (GArray) markers =
      ggo_markers_new (rules->reasoning, rules->calls, rules->tools, FALSE);
  g_autoptr (GString) whole = g_string_new (NULL);
  GgoReplyParser parser = { .markers = markers };
  GgoPiece piece;

  while (ggo_reply_parser_next (&parser, text, TRUE, &piece))
    collect (piece.part, -1, text + piece.start, piece.length, whole);
  g_assert_cmpstr (whole->str, ==, streamed->str);
}

static gboolean
follow (const GgoReplyRules *rules, const GArray *tokens, GCancellable *cancellable)
{
  g_autoptr (GString) streamed = g_string_new (NULL), text = g_string_new (NULL);
  g_autoptr (GArray) prompt = g_array_new (FALSE, FALSE, sizeof (gint32));
  g_autoptr (GPtrArray) calls = NULL, unguided = NULL;
  GError *error = NULL;
  g_autoptr (GgoReplyGuide) guide =
      ggo_reply_guide_new (rules, prompt, collect, streamed, cancellable, &error);
  gboolean is_good = fuzz_check (guide != NULL, &error);

  for (guint i = 0; i < tokens->len; i++)
    {
      gint32 token = g_array_index (tokens, gint32, i);

      ggo_marked_append_token (text, rules->tokenizer, token);
      is_good = is_good &&
                fuzz_check (ggo_reply_guide_accept (guide, token, cancellable, &error), &error);
    }

  /* The reader only ever gets what the grammar allowed, but must survive anything. */
  unguided = ggo_read_calls (rules->calls, rules->tools, text->str, cancellable, &error);
  fuzz_check (unguided != NULL, &error);
  if (!is_good || !ggo_reply_guide_may_end (guide))
    return FALSE;

  calls = ggo_reply_guide_finish (guide, cancellable, &error);
  compare_with_whole (rules, text->str, streamed);
  return fuzz_check (calls != NULL, &error) && calls->len > 0;
}

gboolean
fuzz_run_reply (const char *data, gsize size, GCancellable *cancellable)
{
  static GgoTokenizer *tokenizer;
  static GPtrArray *tools;
  const char *mark = memmem (data, size, MARK, strlen (MARK));
  gsize start = mark != NULL ? (gsize) (mark - data) + strlen (MARK) : size;
  g_autofree char *source = g_strndup (data, mark != NULL ? (gsize) (mark - data) : size);
  g_autoptr (GgoChatTemplate) template = NULL;
  g_autoptr (GArray) tokens = NULL;
  GgoReplyRules rules = { .max_reasoning_tokens = -1 };
  GError *error = NULL;

  if (tokenizer == NULL)
    {
      tokenizer = load_tokenizer ();
      tools = g_ptr_array_new ();
      g_ptr_array_add (tools, ggo_tool_new ("f", NULL, PARAMETERS, NULL));
      g_ptr_array_add (tools, ggo_tool_new ("f_g", NULL, NULL, NULL));
    }

  template = ggo_chat_template_new (source, tokenizer, &error);
  if (template != NULL)
    rules.reasoning = ggo_reasoning_format_get (template, cancellable, &error);
  if (rules.reasoning != NULL)
    rules.calls = ggo_call_format_get (template, cancellable, &error);
  if (!fuzz_check (rules.calls != NULL, &error) || rules.calls->template == NULL)
    return FALSE;

  rules.tokenizer = tokenizer;
  rules.tools = tools;
  tokens = spell (tokenizer, data + start, MIN (size - start, MAX_REPLY_SIZE));
  return follow (&rules, tokens, cancellable);
}
