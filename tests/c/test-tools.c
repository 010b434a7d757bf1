/* Tools, schemas and reasoning through the C API, on a model whose weights are all zero. */
#include "support.h"

#include <glib/gstdio.h>

#define WIDTH 8
#define N_TOKENS 257

#define TEMPLATE                                                                                   \
  "{% for m in messages %}{{ m.role }}: {{ m.content }}</s>{% endfor %}"                           \
  "{% if add_generation_prompt %}assistant: <think>{% endif %}"

static GgoLanguageModel *model;

static void
write_file (const char *folder, const char *name, const char *data, gssize size)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  g_assert_true (g_file_set_contents (path, data, size, NULL));
}

static void
write_weights (const char *folder)
{
  const char *const names[] = {
    "embed_tokens",
    "norm",
    "layers.0.input_layernorm",
    "layers.0.post_attention_layernorm",
    "layers.0.self_attn.q_proj",
    "layers.0.self_attn.k_proj",
    "layers.0.self_attn.v_proj",
    "layers.0.self_attn.o_proj",
    "layers.0.mlp.gate_proj",
    "layers.0.mlp.up_proj",
    "layers.0.mlp.down_proj",
  };
  g_autoptr (GString) file = g_string_new ("........");
  gsize size = 0;
  guint64 length;

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      int rows = i == 0 ? N_TOKENS : i < 4 ? 1 : WIDTH;

      g_string_append_printf (file, "%c\"model.%s.weight\":{\"dtype\":\"F32\",\"shape\":[",
                              i == 0 ? '{' : ',', names[i]);
      if (rows > 1)
        g_string_append_printf (file, "%d,", rows);
      g_string_append_printf (file, "%d],\"data_offsets\":[%zu,%zu]}", WIDTH, size,
                              size + sizeof (float) * WIDTH * rows);
      size += sizeof (float) * WIDTH * rows;
    }
  g_string_append_c (file, '}');
  length = GUINT64_TO_LE (file->len - sizeof length);
  memcpy (file->str, &length, sizeof length);
  while (size-- > 0)
    g_string_append_c (file, '\0');
  write_file (folder, "model.safetensors", file->str, (gssize) file->len);
}

/* A byte's token is its value. */
static void
write_model (const char *folder)
{
  g_autoptr (GString) tokenizer =
      g_string_new ("{\"added_tokens\":[{\"id\":256,\"content\":\"</s>\",\"special\":true}],"
                    "\"decoder\":{\"type\":\"ByteFallback\"},"
                    "\"model\":{\"type\":\"BPE\",\"byte_fallback\":true,\"merges\":[],\"vocab\":{");

  for (int byte = 0; byte < 256; byte++)
    g_string_append_printf (tokenizer, "\"<0x%02X>\":%d,", byte, byte);
  g_string_append (tokenizer, "\"</s>\":256}}}");
  write_file (folder, "tokenizer.json", tokenizer->str, -1);
  write_file (folder, "chat_template.jinja", TEMPLATE, -1);
  write_file (folder, "config.json",
              "{\"model_type\":\"llama\",\"hidden_size\":8,\"intermediate_size\":8,"
              "\"num_hidden_layers\":1,\"num_attention_heads\":1,\"eos_token_id\":256,"
              "\"tie_word_embeddings\":true}",
              -1);
  write_weights (folder);
}

/* Left to itself, the model says “aaa…”, and ends as soon as it cannot. */
static GgoGenerateOptions *
make_options (int max_reasoning_tokens)
{
  GgoStandardSampler *sampler = keep (ggo_standard_sampler_new ());
  GgoGenerateOptions *options = keep (ggo_generate_options_new ());

  ggo_standard_sampler_set_logit_bias (sampler, 'a', 100);
  ggo_standard_sampler_set_logit_bias (sampler, 256, 50);
  ggo_generate_options_set_sampler (options, GGO_SAMPLER (sampler));
  ggo_generate_options_set_max_reasoning_tokens (options, max_reasoning_tokens);
  return options;
}

static void
test_call_and_respond (void)
{
  GgoSession *session = keep (ggo_session_new (model));
  GgoTool *tool = keep (ggo_tool_new (
      "pick", "Picks", "{\"properties\":{\"x\":{\"enum\":[\"a\",\"b\"]}},\"required\":[\"x\"]}",
      &unexpected));
  GgoGenerateOptions *options = make_options (2);
  g_autoptr (GPtrArray) calls = NULL;
  GError *error = NULL;
  GgoReply *reply;

  g_assert_true (ggo_session_set_tools (session, &tool, 1, NULL));
  ggo_generate_options_set_required_tool (options, "pick");
  reply = keep (ggo_session_send (session, "Hi", options, NULL, &unexpected));
  calls = ggo_reply_get_tool_calls (reply);
  g_assert_cmpstr (ggo_reply_get_reasoning (reply), ==, "aa");
  g_assert_cmpuint (calls->len, ==, 1);
  g_assert_cmpstr (ggo_tool_call_get_name (calls->pdata[0]), ==, "pick");
  g_assert_cmpstr (ggo_tool_call_get_arguments_json (calls->pdata[0]), ==, "{\"x\":\"a\"}");

  g_assert_null (ggo_session_respond (session, NULL, NULL, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, "result");
  g_assert_true (ggo_session_add_tool_result (session, calls->pdata[0], "Done", NULL));

  options = make_options (0);
  ggo_generate_options_set_max_tokens (options, 3);
  reply = keep (ggo_session_respond (session, options, NULL, &unexpected));
  g_assert_cmpstr (ggo_reply_get_text (reply), ==, "aaa");
}

static void
test_schema_and_going_on (void)
{
  GgoSession *session = keep (ggo_session_new (model));
  GgoGenerateOptions *options = make_options (0);
  GError *error = NULL;
  GgoReply *reply;

  ggo_generate_options_set_json_schema (options, "{\"type\":\"string\",\"maxLength\":4}");
  ggo_generate_options_set_prefix (options, "\"b");
  ggo_generate_options_set_max_tokens (options, 2);
  reply = keep (ggo_session_send (session, "Hi", options, NULL, &unexpected));
  g_assert_null (ggo_reply_get_json (reply, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_LIMIT, "max-tokens");

  ggo_generate_options_set_prefix (options, NULL);
  reply = keep (ggo_session_respond (session, options, NULL, &unexpected));
  g_assert_cmpstr (ggo_reply_get_json (reply, NULL), ==, "\"baaa\"");
}

static void
load_model (void)
{
  g_autofree char *path = g_dir_make_tmp (NULL, NULL);
  g_autoptr (GFile) folder = g_file_new_for_path (path);
  g_autoptr (GDir) files = NULL;

  write_model (path);
  model = ggo_language_model_load (folder, NULL, &unexpected);
  g_assert_no_error (unexpected);

  files = g_dir_open (path, 0, NULL);
  for (const char *name; (name = g_dir_read_name (files)) != NULL;)
    {
      g_autofree char *file = g_build_filename (path, name, NULL);

      g_remove (file);
    }
  g_rmdir (path);
}

int
main (int argc, char **argv)
{
  int status;

  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/tools/call-and-respond", test_call_and_respond);
  g_test_add_func ("/tools/schema-and-going-on", test_schema_and_going_on);

  load_model ();
  status = g_test_run ();
  g_object_unref (model);
  return status;
}
