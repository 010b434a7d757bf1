/* Messages as plain data. */
#include "ggml-gobject/text/template/ggo-chat-message-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/template/ggo-json-writer-private.h"

#include <string.h>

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

  g_return_val_if_fail (json != NULL, NULL);

  document = ggo_json_parse_object (json, N_ ("A message"), error);
  if (document == NULL)
    return NULL;
  return ggo_chat_message_new_from_value (ggo_json_document_get_root (document), error);
}

GgoChatMessage *
ggo_chat_message_new_from_value (const GgoJson *root, GError **error)
{
  const GgoJson *role = ggo_json_get (root, "role"), *content = ggo_json_get (root, "content");
  g_autoptr (GString) fields = NULL;

  /* Content of another type, such as a list of parts, reaches the template as a field. */
  if (ggo_json_type (content) != GGO_JSON_STRING)
    content = NULL;
  if (ggo_json_type (role) != GGO_JSON_STRING || has_nul (role) || has_nul (content))
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                           ggo_json_type (role) != GGO_JSON_STRING
                               ? _ ("A message needs a “role” that is a string")
                               : _ ("A message cannot have a NUL character"));
      return NULL;
    }

  fields = g_string_new ("{");
  ggo_json_append_members (fields, root, role, content);
  g_string_append_c (fields, '}');
  return g_object_new (GGO_TYPE_CHAT_MESSAGE, "role", role->string, "content",
                       ggo_json_to_string (content, ""), "fields",
                       fields->len > strlen ("{}") ? fields->str : NULL, NULL);
}

char *
ggo_chat_message_dup_json (GgoChatMessage *self, GError **error)
{
  static const char *const names[] = { "role", "content" };
  g_autoptr (GgoJsonDocument) document = NULL;
  const char *fields, *values[G_N_ELEMENTS (names)];
  GString *out;

  fields = ggo_chat_message_get_fields (self);
  document =
      ggo_json_parse_object (fields != NULL ? fields : "{}", N_ ("A message's fields"), error);
  if (document == NULL)
    return NULL;

  values[0] = ggo_chat_message_get_role (self);
  values[1] = ggo_chat_message_get_content (self);
  out = g_string_new ("{");
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (ggo_json_get (ggo_json_document_get_root (document), names[i]) == NULL)
      ggo_json_append_text_member (out, names[i], values[i]);
  ggo_json_append_members (out, ggo_json_document_get_root (document), NULL, NULL);
  return g_string_free (g_string_append_c (out, '}'), FALSE);
}

/**
 * ggo_chat_message_to_json:
 * @self: a message
 * @error: return location for an error
 *
 * Turns a message into plain data, for [ctor@GGML.ChatMessage.new_from_json] to read back. This
 * fails if [property@GGML.ChatMessage:fields] is not a JSON object, or if the message has
 * images.
 *
 * Returns: (transfer full): a JSON object with the role, the content and the further fields
 *
 * Since: 0.2
 */
char *
ggo_chat_message_to_json (GgoChatMessage *self, GError **error)
{
  guint n_images;

  g_return_val_if_fail (GGO_IS_CHAT_MESSAGE (self), NULL);

  if (ggo_chat_message_peek_images (self, &n_images) == NULL)
    return ggo_chat_message_dup_json (self, error);

  g_set_error_literal (
      error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
      _ ("JSON has no place for a message's images. Save the session to keep them"));
  return NULL;
}

static void
append_text (GString *output, const char *text, gsize length)
{
  if (length == 0)
    return;
  ggo_json_separate (output);
  ggo_json_append_string (output, text, (gssize) length);
}

void
ggo_append_model_output (GString *fields,
                         GgoTokenizer *tokenizer,
                         const char *text,
                         const GArray *tokens)
{
  gsize length = strlen (text), written = 0, before = fields->len;
  gboolean any = FALSE;

  ggo_json_append_key (fields, GGO_MODEL_OUTPUT_FIELD, -1);
  g_string_append_c (fields, '[');
  for (guint i = 0; i < tokens->len; i++)
    {
      const GgoControlToken *token = &g_array_index (tokens, GgoControlToken, i);
      g_autofree char *spelling = ggo_tokenizer_id_to_token (tokenizer, token->id, NULL);
      gboolean hidden = ggo_tokenizer_is_special (tokenizer, token->id);

      if (spelling == NULL || token->offset < written || token->offset > length ||
          (!hidden && strncmp (text + token->offset, spelling, strlen (spelling)) != 0))
        continue;
      append_text (fields, text + written, token->offset - written);
      ggo_json_separate (fields);
      g_string_append (fields, "{\"token\":");
      ggo_json_append_string (fields, spelling, -1);
      g_string_append (fields, hidden ? ",\"hidden\":true}" : "}");
      written = token->offset + (hidden ? 0 : strlen (spelling));
      any = TRUE;
    }
  append_text (fields, text + written, length - written);
  g_string_append_c (fields, ']');
  if (!any)
    g_string_truncate (fields, before);
}

const char *const ggo_reasoning_fields[] = { "reasoning_content", "thinking", "reasoning", NULL };

GgoJsonDocument *
ggo_chat_message_parse_fields (GgoChatMessage *self)
{
  const char *fields = ggo_chat_message_get_fields (self);

  return fields != NULL ? ggo_json_parse (fields, strlen (fields), NULL, NULL) : NULL;
}

/**
 * ggo_chat_message_dup_reasoning:
 * @self: a message
 *
 * Gets what the model thought before it answered. That is the field `reasoning_content`, or else
 * `thinking` or `reasoning`.
 *
 * Returns: (transfer full): the reasoning, which is empty if there was none
 *
 * Since: 0.2
 */
char *
ggo_chat_message_dup_reasoning (GgoChatMessage *self)
{
  g_autoptr (GgoJsonDocument) document = NULL;
  const char *found = NULL;

  g_return_val_if_fail (GGO_IS_CHAT_MESSAGE (self), NULL);

  document = ggo_chat_message_parse_fields (self);
  for (const char *const *key = ggo_reasoning_fields; *key != NULL && found == NULL; key++)
    found = ggo_json_get_string (ggo_json_document_get_root (document), *key, NULL);
  return g_strdup (found != NULL ? found : "");
}
