/* Messages as plain data. */
#include "ggml-gobject/text/template/ggo-chat-message-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/formats/json/ggo-json-private.h"

#include <math.h>
#include <string.h>

/* Writes a comma unless @out has just opened a list or an object. */
static void
separate (GString *out)
{
  if (strchr ("[{", out->str[out->len - 1]) == NULL)
    g_string_append_c (out, ',');
}

static void
append_key (GString *out, const char *key, gssize length)
{
  separate (out);
  ggo_json_append_string (out, key, length);
  g_string_append_c (out, ':');
}

/* A whole number keeps its point, or a template would print it as an integer. */
static void
append_double (GString *out, double number)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (!isfinite (number))
    g_string_append (out, isnan (number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity");
  else
    {
      g_string_append (out, g_ascii_dtostr (digits, sizeof digits, number));
      g_string_append (out, strpbrk (digits, ".e") == NULL ? ".0" : "");
    }
}

/* The JSON reader limits the depth. */
static void
append_value (GString *out, const GgoJson *json) /* NOLINT(misc-no-recursion) */
{
  gboolean is_object = ggo_json_type (json) == GGO_JSON_OBJECT;

  switch (ggo_json_type (json))
    {
    case GGO_JSON_NULL:
      g_string_append (out, "null");
      break;
    case GGO_JSON_BOOLEAN:
      g_string_append (out, ggo_json_to_boolean (json, FALSE) ? "true" : "false");
      break;
    case GGO_JSON_INTEGER:
      g_string_append_printf (out, "%" G_GINT64_FORMAT, ggo_json_to_int (json, 0));
      break;
    case GGO_JSON_DOUBLE:
      append_double (out, ggo_json_to_double (json, 0));
      break;
    case GGO_JSON_STRING:
      ggo_json_append_string (out, json->string, json->length);
      break;
    default:
      g_string_append_c (out, is_object ? '{' : '[');
      for (gsize i = 0; i < ggo_json_length (json); i++)
        {
          if (is_object)
            append_key (out, ggo_json_key_at (json, i)->string, ggo_json_key_at (json, i)->length);
          else
            separate (out);
          append_value (out, ggo_json_at (json, i));
        }
      g_string_append_c (out, is_object ? '}' : ']');
    }
}

/* Appends the members of @object, but for those whose value is @skipped or @also_skipped. */
static void
append_members (GString *out,
                const GgoJson *object,
                const GgoJson *skipped,
                const GgoJson *also_skipped)
{
  for (gsize i = 0; i < ggo_json_length (object); i++)
    {
      const GgoJson *key = ggo_json_key_at (object, i), *value = ggo_json_at (object, i);

      if (value == skipped || value == also_skipped)
        continue;
      append_key (out, key->string, key->length);
      append_value (out, value);
    }
}

static GgoJsonDocument *
parse_object (const char *json, const char *what, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (GgoJsonDocument) document = ggo_json_parse (json, strlen (json), NULL, &failure);

  if (ggo_json_type (ggo_json_document_get_root (document)) == GGO_JSON_OBJECT)
    return g_steal_pointer (&document);
  if (failure == NULL || g_error_matches (failure, GGO_ERROR, GGO_ERROR_MALFORMED))
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, "%s must be a JSON object%s%s", what,
                 failure != NULL ? ": " : "", failure != NULL ? failure->message : "");
  else
    g_propagate_error (error, g_steal_pointer (&failure));
  return NULL;
}

static gboolean
has_nul (const GgoJson *string)
{
  return strlen (ggo_json_to_string (string, "")) < ggo_json_length (string);
}

/**
 * ggo_chat_message_new_from_json:
 * @json: an object with a `role`, usually a `content`, and any further fields
 * @error: return location for an error
 *
 * Makes a message from what [method@GGML.ChatMessage.to_json] gave, or from a message as
 * transformers takes it.
 *
 * Returns: (transfer full): the message
 *
 * Since: 0.2
 */
GgoChatMessage *
ggo_chat_message_new_from_json (const char *json, GError **error)
{
  g_autoptr (GgoJsonDocument) document = NULL;
  g_autoptr (GString) fields = NULL;
  const GgoJson *root, *role, *content;

  g_return_val_if_fail (json != NULL, NULL);

  document = parse_object (json, "A message", error);
  if (document == NULL)
    return NULL;

  root = ggo_json_document_get_root (document);
  role = ggo_json_get (root, "role");
  content = ggo_json_get (root, "content");
  /* Content of another type, such as a list of parts, reaches the template as a field. */
  if (ggo_json_type (content) != GGO_JSON_STRING)
    content = NULL;
  if (ggo_json_type (role) != GGO_JSON_STRING || has_nul (role) || has_nul (content))
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                           ggo_json_type (role) != GGO_JSON_STRING
                               ? "A message needs a “role” that is a string"
                               : "A message cannot have a NUL character");
      return NULL;
    }

  fields = g_string_new ("{");
  append_members (fields, root, role, content);
  g_string_append_c (fields, '}');
  return g_object_new (GGO_TYPE_CHAT_MESSAGE, "role", role->string, "content",
                       ggo_json_to_string (content, ""), "fields",
                       fields->len > strlen ("{}") ? fields->str : NULL, NULL);
}

/**
 * ggo_chat_message_to_json:
 * @self: a message
 * @error: return location for an error
 *
 * Turns a message into plain data, for [ctor@GGML.ChatMessage.new_from_json] to read back. This
 * fails if [property@GGML.ChatMessage:fields] is not a JSON object.
 *
 * Returns: (transfer full): a JSON object with the role, the content and the further fields
 *
 * Since: 0.2
 */
char *
ggo_chat_message_to_json (GgoChatMessage *self, GError **error)
{
  static const char *const names[] = { "role", "content" };
  g_autoptr (GgoJsonDocument) document = NULL;
  const char *fields, *values[G_N_ELEMENTS (names)];
  GString *out;

  g_return_val_if_fail (GGO_IS_CHAT_MESSAGE (self), NULL);

  fields = ggo_chat_message_get_fields (self);
  document = parse_object (fields != NULL ? fields : "{}", "A message's fields", error);
  if (document == NULL)
    return NULL;

  values[0] = ggo_chat_message_get_role (self);
  values[1] = ggo_chat_message_get_content (self);
  out = g_string_new ("{");
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (ggo_json_get (ggo_json_document_get_root (document), names[i]) == NULL)
      {
        append_key (out, names[i], -1);
        ggo_json_append_string (out, values[i], -1);
      }
  append_members (out, ggo_json_document_get_root (document), NULL, NULL);
  return g_string_free (g_string_append_c (out, '}'), FALSE);
}

static void
append_text (GString *output, const char *text, gsize length)
{
  if (length == 0)
    return;
  separate (output);
  ggo_json_append_string (output, text, (gssize) length);
}

GgoChatMessage *
ggo_chat_message_new_reply (GgoTokenizer *tokenizer,
                            const char *text,
                            const GgoControlToken *tokens,
                            gsize n_tokens)
{
  g_autoptr (GString) fields = g_string_new ("{\"" GGO_MODEL_OUTPUT_FIELD "\":[");
  gsize length = strlen (text), written = 0;
  gboolean any = FALSE;

  for (const GgoControlToken *token = tokens; n_tokens > 0; n_tokens--, token++)
    {
      g_autofree char *spelling = ggo_tokenizer_id_to_token (tokenizer, token->id, NULL);
      gboolean hidden = ggo_tokenizer_is_special (tokenizer, token->id);

      if (spelling == NULL || token->offset < written || token->offset > length ||
          (!hidden && strncmp (text + token->offset, spelling, strlen (spelling)) != 0))
        continue;
      append_text (fields, text + written, token->offset - written);
      separate (fields);
      g_string_append (fields, "{\"token\":");
      ggo_json_append_string (fields, spelling, -1);
      g_string_append (fields, hidden ? ",\"hidden\":true}" : "}");
      written = token->offset + (hidden ? 0 : strlen (spelling));
      any = TRUE;
    }
  append_text (fields, text + written, length - written);
  g_string_append (fields, "]}");
  return g_object_new (GGO_TYPE_CHAT_MESSAGE, "role", "assistant", "content", text, "fields",
                       any ? fields->str : NULL, NULL);
}
