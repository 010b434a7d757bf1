#include "fuzz.h"

#include "ggml-gobject/formats/json/ggo-json-private.h"

#define SAMPLE " ab  Ab's é\xcc\x81 12ﬁ,中<s>b</s>\r\n🙂[CLS] "

static gboolean
use_tokenizer_at (GFile *file, const char *text, GCancellable *cancellable)
{
  GError *error = NULL;
  g_autoptr (GgoTokenizer) tokenizer = ggo_tokenizer_load (file, cancellable, &error);
  g_autoptr (GgoChatTemplate) template = NULL;

  if (!fuzz_check (tokenizer != NULL, &error))
    return FALSE;
  template = ggo_chat_template_new_for_tokenizer (tokenizer, &error);
  if (fuzz_check (template != NULL, &error))
    fuzz_use_template (template, cancellable);
  return fuzz_use_tokenizer (tokenizer, text, cancellable);
}

static gboolean
run_gguf (const char *data, gsize size, GCancellable *cancellable)
{
  const char *name = memmem (data, size, "\n@@ ", 4) ? "model-00001-of-00002.gguf" : "model.gguf";
  g_autoptr (GFile) file = g_file_get_child (fuzz_write_folder (name, data, size), name);

  return fuzz_use_weights (file, cancellable) && use_tokenizer_at (file, SAMPLE, cancellable) &&
         fuzz_use_model (file, GGO_DATA_TYPE_INVALID, cancellable);
}

static gboolean
run_safetensors (const char *data, gsize size, GCancellable *cancellable)
{
  GFile *folder = fuzz_write_folder ("model.safetensors", data, size);

  return fuzz_use_weights (folder, cancellable) &&
         fuzz_use_model (folder, size % 2 ? GGO_DATA_TYPE_F16 : GGO_DATA_TYPE_INVALID, cancellable);
}

static gboolean
run_config (const char *data, gsize size, GCancellable *cancellable)
{
  return fuzz_use_model (fuzz_write_folder ("config.json", data, size), GGO_DATA_TYPE_INVALID,
                         cancellable);
}

static gboolean
run_onnx (const char *data, gsize size, GCancellable *cancellable)
{
  g_autoptr (GFile) file =
      g_file_get_child (fuzz_write_folder ("model.onnx", data, size), "model.onnx");

  return fuzz_use_onnx (file, cancellable);
}

/* The text to encode follows the line “@@ text”, which names no file. */
static gboolean
run_tokenizer (const char *data, gsize size, GCancellable *cancellable)
{
  static const char mark[] = "\n@@ text\n";
  g_autofree char *input = g_strndup (data, size);
  const char *text = strstr (input, mark);

  return use_tokenizer_at (fuzz_write_folder ("tokenizer.json", data, size),
                           text != NULL ? text + strlen (mark) : SAMPLE, cancellable);
}

static gboolean
run_template (const char *data, gsize size, GCancellable *cancellable)
{
  static GgoTokenizer *tokenizer;
  g_autofree char *source = g_strndup (data, size);
  g_autoptr (GgoChatTemplate) template = NULL;
  GError *error = NULL;

  if (tokenizer == NULL)
    tokenizer = ggo_tokenizer_load (fuzz_write_folder ("model.gguf", "", 0), NULL, &error);
  g_assert_no_error (error);

  template = ggo_chat_template_new (source, tokenizer, &error);
  return fuzz_check (template != NULL, &error) && fuzz_use_template (template, cancellable);
}

/* Every string must come back from its quoted form. */
static void
walk_json (const GgoJson *value)
{
  const char *text = ggo_json_to_string (value, NULL);
  gsize length = ggo_json_length (value);

  g_assert_true (ggo_json_to_int (value, 0) == 0 ||
                 (double) ggo_json_to_int (value, 0) == ggo_json_to_double (value, 0));
  if (text != NULL)
    {
      g_autoptr (GString) quoted = g_string_new (NULL);
      g_autoptr (GgoJsonDocument) again = NULL;
      const GgoJson *copy;

      g_assert_true (g_utf8_validate (text, -1, NULL));
      ggo_json_append_string (quoted, text, (gssize) length);
      again = ggo_json_parse (quoted->str, quoted->len, NULL, NULL);
      copy = ggo_json_document_get_root (again);
      g_assert_cmpmem (text, length, ggo_json_to_string (copy, NULL), ggo_json_length (copy));
      return;
    }

  for (gsize i = 0; i < length; i++)
    {
      walk_json (ggo_json_key_at (value, i));
      walk_json (ggo_json_at (value, i));
    }
}

static gboolean
run_json (const char *data, gsize size, GCancellable *cancellable)
{
  GError *error = NULL;
  g_autoptr (GgoJsonDocument) document = ggo_json_parse (data, size, cancellable, &error);

  walk_json (ggo_json_document_get_root (document));
  return fuzz_check (document != NULL, &error);
}

const FuzzTarget *
fuzz_get_target (void)
{
  static const FuzzTarget targets[] = {
    { "adapter", FUZZ_SYNTAX_TEXT, fuzz_run_adapter },
    { "audio", FUZZ_SYNTAX_BINARY, fuzz_run_audio },
    { "config", FUZZ_SYNTAX_TEXT, run_config },
    { "gbnf", FUZZ_SYNTAX_TEXT, fuzz_run_gbnf },
    { "gguf", FUZZ_SYNTAX_BINARY, run_gguf },
    { "json", FUZZ_SYNTAX_TEXT, run_json },
    { "onnx", FUZZ_SYNTAX_PROTOBUF, run_onnx },
    { "regex", FUZZ_SYNTAX_TEXT, fuzz_run_regex },
    { "reply", FUZZ_SYNTAX_TEXT, fuzz_run_reply },
    { "safetensors", FUZZ_SYNTAX_TEXT, run_safetensors },
    { "schema", FUZZ_SYNTAX_TEXT, fuzz_run_schema },
    { "session", FUZZ_SYNTAX_BINARY, fuzz_run_session },
    { "template", FUZZ_SYNTAX_TEXT, run_template },
    { "tokenizer", FUZZ_SYNTAX_TEXT, run_tokenizer },
    { "sentencepiece", FUZZ_SYNTAX_PROTOBUF, fuzz_run_sentencepiece },
    { "vocabulary", FUZZ_SYNTAX_TEXT, fuzz_run_vocabulary },
    { "whisper", FUZZ_SYNTAX_BINARY, fuzz_run_whisper },
  };

  g_log_set_always_fatal (G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
  for (gsize i = 0; i < G_N_ELEMENTS (targets); i++)
    if (g_strcmp0 (targets[i].name, g_getenv ("GGML_FUZZ_TARGET")) == 0)
      return &targets[i];
  g_error ("GGML_FUZZ_TARGET names no target");
}
