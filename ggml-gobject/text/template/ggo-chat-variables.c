#include "ggml-gobject/text/template/ggo-chat-variables-private.h"

#include "ggml-gobject/formats/json/ggo-json-private.h"

#include <string.h>

/* Some templates spell a control token with the role, as in '<|' + role + '|>'. Only these may. */
static const char *const known_roles[] = { "system",    "user",    "assistant",   "tool",
                                           "developer", "ipython", "observation", NULL };

static JinjaValue
copy_string (JinjaRun *run, const char *data, gsize length, gboolean mark)
{
  JinjaText text = JINJA_EMPTY_TEXT;

  jinja_text_write (run, &text, data, length, mark);
  if (!run->error && !g_utf8_validate_len (data, length, NULL))
    jinja_fail (run, GGO_ERROR_INVALID_ARGUMENT,
                "a message or variable has a NUL, or is not UTF-8");
  return jinja_string (run->error ? JINJA_EMPTY_TEXT : text);
}

static void
set (JinjaRun *run, JinjaList *dict, const char *name, JinjaValue value)
{
  jinja_dict_set (run, dict, jinja_string (jinja_text (name)), value);
}

/* The JSON reader limits the depth. */
static JinjaValue
convert_json (JinjaRun *run, const GgoJson *json)
{
  JinjaList list = { 0 };

  switch (ggo_json_type (json))
    {
    case GGO_JSON_BOOLEAN:
      return jinja_boolean (ggo_json_to_boolean (json, FALSE));
    case GGO_JSON_INTEGER:
      return jinja_integer (ggo_json_to_int (json, 0));
    case GGO_JSON_DOUBLE:
      return jinja_float (ggo_json_to_double (json, 0));
    case GGO_JSON_STRING:
      return copy_string (run, ggo_json_to_string (json, ""), ggo_json_length (json), TRUE);
    case GGO_JSON_ARRAY:
      for (gsize i = 0; i < ggo_json_length (json) && !run->error; i++)
        jinja_list_append (run, &list, convert_json (run, ggo_json_at (json, i)));
      return JINJA_VALUE (LIST, .list = list);
    case GGO_JSON_OBJECT:
      for (gsize i = 0; i < ggo_json_length (json) && !run->error; i++)
        jinja_dict_set (run, &list, convert_json (run, ggo_json_key_at (json, i)),
                        convert_json (run, ggo_json_at (json, i)));
      return JINJA_VALUE (DICT, .list = list);
    default:
      return jinja_none ();
    }
}

/* Returns the members of the JSON object @source, which may be NULL. */
static JinjaList
parse_members (JinjaRun *run, const char *source, const char *what)
{
  g_autoptr (GgoJsonDocument) document = NULL;
  g_autoptr (GError) error = NULL;
  JinjaValue object;

  if (!source || run->error)
    return (JinjaList){ 0 };

  document = ggo_json_parse (source, strlen (source), run->cancellable, &error);
  if (g_error_matches (error, GGO_ERROR, GGO_ERROR_MALFORMED))
    jinja_fail (run, GGO_ERROR_INVALID_ARGUMENT, "%s are not JSON: %s", what, error->message);
  else if (error)
    run->error = g_steal_pointer (&error);

  object = convert_json (run, ggo_json_document_get_root (document));
  if (object.kind != JINJA_DICT)
    jinja_fail (run, GGO_ERROR_INVALID_ARGUMENT, "%s are not a JSON object", what);
  return run->error ? (JinjaList){ 0 } : object.list;
}

static JinjaValue
convert_message (JinjaRun *run, GgoChatMessage *message)
{
  const char *role = ggo_chat_message_get_role (message);
  const char *content = ggo_chat_message_get_content (message);
  JinjaList fields =
      parse_members (run, ggo_chat_message_get_fields (message), "a message's fields");
  JinjaList dict = { 0 };

  set (run, &dict, "role",
       copy_string (run, role, strlen (role), !g_strv_contains (known_roles, role)));
  set (run, &dict, "content", copy_string (run, content, strlen (content), TRUE));
  for (gsize i = 0; i < fields.length; i += 2)
    jinja_dict_set (run, &dict, fields.items[i], fields.items[i + 1]);
  return JINJA_VALUE (DICT, .list = dict);
}

static void
set_token (JinjaRun *run,
           JinjaList *variables,
           const char *name,
           GgoTokenizer *tokenizer,
           gint32 id)
{
  g_autofree char *token = id >= 0 ? ggo_tokenizer_id_to_token (tokenizer, id, NULL) : NULL;

  if (token)
    set (run, variables, name, copy_string (run, token, strlen (token), FALSE));
}

static void
set_extra_variables (JinjaRun *run, JinjaList *variables, const char *source)
{
  JinjaList extra = parse_members (run, source, "the variables");

  for (gsize i = 0; i < extra.length; i += 2)
    {
      JinjaText name = extra.items[i].text;
      JinjaValue value = extra.items[i + 1];
      gsize suffix = name.length - MIN (name.length, strlen ("_token"));

      if (value.kind == JINJA_STRING &&
          jinja_text_is (jinja_text_cut (name, suffix, name.length), "_token"))
        value = copy_string (run, value.text.data, value.text.length, FALSE);
      jinja_dict_set (run, variables, extra.items[i], value);
    }
}

JinjaList
ggo_chat_variables_collect (JinjaRun *run,
                            const GPtrArray *messages,
                            GgoTokenizer *tokenizer,
                            GgoTemplateOptions *options)
{
  JinjaList variables = { 0 }, list = { 0 };

  for (guint i = 0; i < messages->len && !run->error; i++)
    if (messages->pdata[i])
      jinja_list_append (run, &list, convert_message (run, messages->pdata[i]));
    else
      jinja_fail (run, GGO_ERROR_INVALID_ARGUMENT, "element %u is not a message", i);

  set (run, &variables, "messages", JINJA_VALUE (LIST, .list = list));
  set (run, &variables, "add_generation_prompt",
       jinja_boolean (!options || ggo_template_options_get_add_generation_prompt (options)));
  set (run, &variables, "tools", jinja_none ());
  set (run, &variables, "documents", jinja_none ());
  if (tokenizer)
    {
      if (ggo_tokenizer_get_vocabulary_size (tokenizer) == 0)
        jinja_fail (run, GGO_ERROR_INVALID_OBJECT, "the tokenizer was released, or never loaded");
      set_token (run, &variables, "bos_token", tokenizer, ggo_tokenizer_get_bos_id (tokenizer));
      set_token (run, &variables, "eos_token", tokenizer, ggo_tokenizer_get_eos_id (tokenizer));
      set_token (run, &variables, "pad_token", tokenizer, ggo_tokenizer_get_pad_id (tokenizer));
      set_token (run, &variables, "unk_token", tokenizer, ggo_tokenizer_get_unknown_id (tokenizer));
    }
  if (options)
    set_extra_variables (run, &variables, ggo_template_options_get_variables (options));
  return variables;
}
