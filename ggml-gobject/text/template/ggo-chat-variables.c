#include "ggml-gobject/text/template/ggo-chat-variables-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/text/template/ggo-chat-message-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer-private.h"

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
                _ ("a message or variable has a NUL, or is not UTF-8"));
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
    jinja_fail (run, GGO_ERROR_INVALID_ARGUMENT, _ ("%s are not JSON: %s"), what, error->message);
  else if (error)
    run->error = g_steal_pointer (&error);

  object = convert_json (run, ggo_json_document_get_root (document));
  if (object.kind != JINJA_DICT)
    jinja_fail (run, GGO_ERROR_INVALID_ARGUMENT, _ ("%s are not a JSON object"), _ (what));
  return run->error ? (JinjaList){ 0 } : object.list;
}

static JinjaValue
get (JinjaRun *run, JinjaValue dict, const char *name)
{
  const JinjaValue *found = dict.kind == JINJA_DICT
                                ? jinja_dict_find (run, dict.list, jinja_string (jinja_text (name)))
                                : NULL;

  return found ? *found : jinja_none ();
}

static gboolean
is_control_token (GgoTokenizer *tokenizer, JinjaText text)
{
  g_autofree char *spelling = g_strndup (text.data, text.length);

  return tokenizer &&
         ggo_tokenizer_is_control (tokenizer, ggo_tokenizer_token_to_id (tokenizer, spelling));
}

/* @content with the control tokens of @output marked as such. Content that the app has edited
 * since stays text, and so does a token that only another model has. */
static JinjaValue
restore_tokens (JinjaRun *run, JinjaValue content, JinjaValue output, GgoTokenizer *tokenizer)
{
  JinjaText shown = JINJA_EMPTY_TEXT, whole = JINJA_EMPTY_TEXT;
  gboolean valid = output.kind == JINJA_LIST;

  for (gsize i = 0; valid && i < output.list.length && !run->error; i++)
    {
      JinjaValue item = output.list.items[i];
      JinjaValue piece = item.kind == JINJA_DICT ? get (run, item, "token") : item;
      gboolean hidden = jinja_is_true (get (run, item, "hidden"));
      gboolean is_token;

      valid = piece.kind == JINJA_STRING;
      if (!valid)
        break;
      is_token = item.kind == JINJA_DICT && is_control_token (tokenizer, piece.text);
      if (!hidden)
        jinja_text_append (run, &shown, piece.text);
      if (is_token)
        jinja_text_write_token (run, &whole, piece.text);
      else if (!hidden)
        jinja_text_append (run, &whole, piece.text);
    }
  if (!valid)
    jinja_fail (run, GGO_ERROR_INVALID_ARGUMENT,
                _ ("a message's model_output is not a list of texts and tokens"));
  return jinja_equal (run, jinja_string (shown), content) ? jinja_string (whole) : content;
}

/* As in transformers, a field that is none looks like one that was left out. */
static JinjaValue
drop_none (JinjaRun *run, JinjaList members)
{
  JinjaValue dict = JINJA_VALUE (DICT, .list = { 0 });

  for (gsize i = 0; i + 1 < members.length; i += 2)
    if (jinja_is_given (members.items[i + 1]))
      {
        jinja_list_append (run, &dict.list, members.items[i]);
        jinja_list_append (run, &dict.list, members.items[i + 1]);
      }
  return run->error ? JINJA_VALUE (DICT, .list = { 0 }) : dict;
}

static void
append_part (JinjaRun *run, JinjaList *parts, const char *type, const JinjaValue *text)
{
  JinjaValue part = JINJA_VALUE (DICT, .list = { 0 });

  set (run, &part.list, "type", jinja_string (jinja_text (type)));
  if (text != NULL)
    set (run, &part.list, "text", *text);
  jinja_list_append (run, parts, part);
}

static JinjaValue
add_images (JinjaRun *run,
            JinjaValue content,
            guint n_images,
            GgoContentForms forms,
            const char *image)
{
  JinjaText text = JINJA_EMPTY_TEXT;
  JinjaList parts = { 0 };

  if (content.kind != JINJA_STRING || (n_images == 0 && (forms.takes_text || !forms.takes_parts)))
    return content;

  if (forms.takes_parts)
    {
      for (guint i = 0; i < n_images; i++)
        append_part (run, &parts, "image", NULL);
      if (n_images == 0 || content.text.length > 0)
        append_part (run, &parts, "text", &content);
      return JINJA_VALUE (LIST, .list = parts);
    }

  if (image == NULL)
    jinja_fail (run, GGO_ERROR_UNSUPPORTED, _ ("it has no place for images"));
  for (guint i = 0; i < n_images && image != NULL; i++)
    jinja_text_append (run, &text, jinja_text (image));
  jinja_text_append (run, &text, content.text);
  return jinja_string (text);
}

static JinjaValue
convert_message (JinjaRun *run,
                 GgoChatMessage *message,
                 GgoTokenizer *tokenizer,
                 GgoContentForms forms,
                 const char *image)
{
  const char *role = ggo_chat_message_get_role (message);
  const char *content = ggo_chat_message_get_content (message);
  JinjaList fields =
      parse_members (run, ggo_chat_message_get_fields (message), N_ ("a message's fields"));
  JinjaValue dict = JINJA_VALUE (DICT, .list = { 0 }), output = jinja_none ();
  guint n_images;

  set (run, &dict.list, "role",
       copy_string (run, role, strlen (role), !g_strv_contains (known_roles, role)));
  set (run, &dict.list, "content", copy_string (run, content, strlen (content), TRUE));
  for (gsize i = 0; i < fields.length; i += 2)
    if (jinja_text_is (fields.items[i].text, GGO_MODEL_OUTPUT_FIELD))
      output = fields.items[i + 1];
    else
      jinja_dict_set (run, &dict.list, fields.items[i], fields.items[i + 1]);

  /* A reply that is passed on as a user's or a tool's message is text like any other. */
  if (jinja_is_given (output) && g_str_equal (role, "assistant"))
    set (run, &dict.list, "content",
         restore_tokens (run, get (run, dict, "content"), output, tokenizer));

  ggo_chat_message_peek_images (message, &n_images);
  if (!run->error)
    set (run, &dict.list, "content",
         add_images (run, get (run, dict, "content"), n_images, forms, image));
  return fields.length > 0 ? drop_none (run, dict.list) : dict;
}

static void
set_named_tokens (JinjaRun *run, JinjaList *variables, GgoTokenizer *tokenizer)
{
  g_autoptr (GHashTable) tokens = ggo_tokenizer_dup_named_tokens (tokenizer);
  GHashTableIter iter;
  gpointer name, token;

  if (!tokens)
    {
      jinja_fail (run, GGO_ERROR_INVALID_OBJECT, _ ("the tokenizer was released, or never loaded"));
      return;
    }
  g_hash_table_iter_init (&iter, tokens);
  while (g_hash_table_iter_next (&iter, &name, &token))
    jinja_dict_set (run, variables, copy_string (run, name, strlen (name), FALSE),
                    copy_string (run, token, strlen (token), FALSE));
}

static void
set_extra_variables (JinjaRun *run, JinjaList *variables, const char *source)
{
  JinjaList extra = parse_members (run, source, N_ ("the variables"));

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
                            GgoTemplateOptions *options,
                            GgoContentForms forms,
                            const char *image)
{
  JinjaList variables = { 0 }, list = { 0 };

  for (guint i = 0; i < messages->len && !run->error; i++)
    if (messages->pdata[i])
      jinja_list_append (run, &list,
                         convert_message (run, messages->pdata[i], tokenizer, forms, image));
    else
      jinja_fail (run, GGO_ERROR_INVALID_ARGUMENT, _ ("element %u is not a message"), i);

  if (tokenizer)
    set_named_tokens (run, &variables, tokenizer);
  set (run, &variables, "messages", JINJA_VALUE (LIST, .list = list));
  set (run, &variables, "add_generation_prompt",
       jinja_boolean (!options || ggo_template_options_get_add_generation_prompt (options)));
  set (run, &variables, "tools", jinja_none ());
  set (run, &variables, "documents", jinja_none ());
  if (options)
    set_extra_variables (run, &variables, ggo_template_options_get_variables (options));
  return variables;
}
