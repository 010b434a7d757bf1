#include "ggml-gobject/models/generation/ggo-reply-text-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/template/ggo-json-writer-private.h"
#include "ggml-gobject/text/tools/ggo-tool-call-private.h"

#define MAX_QUOTED_TOKENS 16

void
ggo_reply_text_init (GgoReplyText *self)
{
  *self = (GgoReplyText){ .calls = g_ptr_array_new_with_free_func (g_object_unref),
                          .callable = g_ptr_array_new () };
  ggo_text_stream_init (&self->reasoning);
  ggo_text_stream_init (&self->answer);
}

void
ggo_reply_text_clear (GgoReplyText *self)
{
  g_clear_pointer (&self->guide, ggo_reply_guide_free);
  g_clear_object (&self->rules.grammar);
  ggo_text_stream_clear (&self->reasoning);
  ggo_text_stream_clear (&self->answer);
  g_ptr_array_unref (self->calls);
  g_ptr_array_unref (self->callable);
  g_free (self->variables);
}

static gboolean
refuse (const char *message, GError **error)
{
  g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, message);
  return FALSE;
}

static gboolean
check_options (const GgoPrompt *prompt, GError **error)
{
  const GgoGenerateOptions *options = prompt->options;
  gboolean must_call = options->require_call || options->required_tool != NULL;

  if (options->json_schema != NULL && options->grammar != NULL)
    return refuse (_ ("Set either “json-schema” or “grammar”, not both"), error);
  if (prompt->messages == NULL &&
      (must_call || options->prefix != NULL || options->max_reasoning_tokens >= 0))
    return refuse (
        _ ("“prefix”, “max-reasoning-tokens”, “require-call” and “required-tool” are for "
           "a chat, not for a completion"),
        error);
  if (must_call && options->forbid_call)
    return refuse (_ ("A call cannot be both required and forbidden"), error);
  if (must_call && prompt->tools->len == 0)
    return refuse (_ ("A call is required, but the session has no tools"), error);
  if (options->prefix != NULL && (must_call || prompt->continued != NULL))
    return refuse (_ ("A reply that is continued, or that must be a call, can have no “prefix”"),
                   error);

  if (options->required_tool != NULL && !ggo_tool_find (prompt->tools, options->required_tool))
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_NOT_FOUND, _ ("The session has no tool named “%s”"),
                   options->required_tool);
      return FALSE;
    }
  return TRUE;
}

/* Of equal keys the last counts. So the caller can overrule those for thinking, but not the tools. */
static gboolean
collect_variables (GgoReplyText *self, GgoPrompt *prompt, GError **error)
{
  const GgoGenerateOptions *options = prompt->options;
  g_autoptr (GgoJsonDocument) given = NULL;
  GString *out;

  prompt->variables = options->template_variables;
  if (options->max_reasoning_tokens < 0 && prompt->tools->len == 0)
    return TRUE;

  given = ggo_json_parse_object (prompt->variables != NULL ? prompt->variables : "{}",
                                 N_ ("The template's variables"), error);
  if (given == NULL)
    return FALSE;

  out = g_string_new ("{");
  if (options->max_reasoning_tokens >= 0)
    ggo_append_thinking_variables (out, options->max_reasoning_tokens > 0);
  ggo_json_append_members (out, ggo_json_document_get_root (given), NULL, NULL);
  for (guint i = 0; i < prompt->tools->len; i++)
    {
      g_autofree char *tool = ggo_tool_to_json (prompt->tools->pdata[i]);

      ggo_json_separate (out);
      g_string_append_printf (out, "%s%s%s", i == 0 ? "\"tools\":[" : "", tool,
                              i + 1 == prompt->tools->len ? "]" : "");
    }
  prompt->variables = self->variables = g_string_free (g_string_append_c (out, '}'), FALSE);
  return TRUE;
}

static gboolean
has_calls (const GPtrArray *messages)
{
  for (guint i = 0; i < messages->len; i++)
    {
      const char *fields = ggo_chat_message_get_fields (messages->pdata[i]);

      if (fields != NULL && strstr (fields, "\"tool_calls\"") != NULL)
        return TRUE;
    }
  return FALSE;
}

static gboolean
prepare_tools (GgoReplyText *self, GgoPrompt *prompt, GCancellable *cancellable, GError **error)
{
  const char *required = prompt->options->required_tool;
  const GgoCallFormat *format = ggo_call_format_get (prompt->template, cancellable, error);

  if (format == NULL)
    return FALSE;
  if (format->template != NULL)
    prompt->template = format->template;
  if (prompt->tools->len == 0)
    return TRUE;

  if (format->template == NULL)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                           _ ("The model's chat template can render neither tools nor instructions "
                              "for them"));
      return FALSE;
    }

  for (guint i = 0; i < prompt->tools->len; i++)
    if (required == NULL || g_str_equal (ggo_tool_get_name (prompt->tools->pdata[i]), required))
      g_ptr_array_add (self->callable, prompt->tools->pdata[i]);
  self->rules.calls = format;
  self->rules.tools = self->callable;
  self->rules.must_call = required != NULL || prompt->options->require_call;
  self->rules.must_not_call = prompt->options->forbid_call;
  return TRUE;
}

gboolean
ggo_reply_text_prepare (GgoReplyText *self,
                        GgoPrompt *prompt,
                        GCancellable *cancellable,
                        GError **error)
{
  const GgoGenerateOptions *options = prompt->options;

  if (!check_options (prompt, error))
    return FALSE;

  self->rules.tokenizer = prompt->decoder->tokenizer;
  self->rules.max_reasoning_tokens = options->max_reasoning_tokens;
  g_set_object (&self->rules.grammar, options->grammar);
  if (options->json_schema != NULL &&
      (self->rules.grammar = ggo_grammar_compile (
           GGO_GRAMMAR_FORMAT_JSON_SCHEMA, options->json_schema, cancellable, error)) == NULL)
    return FALSE;
  if (prompt->messages == NULL)
    return TRUE;

  prompt->template = prompt->decoder->template;
  if (prompt->template == NULL)
    {
      g_propagate_error (error, g_error_copy (prompt->decoder->template_error));
      return FALSE;
    }

  self->rules.reasoning = ggo_reasoning_format_get (prompt->template, cancellable, error);
  if (self->rules.reasoning == NULL)
    return FALSE;

  prompt->empty_reply = self->rules.reasoning->empty_reply;
  return collect_variables (self, prompt, error) &&
         ((prompt->tools->len == 0 && !has_calls (prompt->messages)) ||
          prepare_tools (self, prompt, cancellable, error));
}

static void
add_piece (GgoPart part, gint32 token, const char *bytes, gsize length, gpointer data)
{
  GgoReplyText *self = data;
  GgoTextStream *stream = part == GGO_PART_REASONING ? &self->reasoning : &self->answer;
  GgoTokenizer *tokenizer = self->rules.tokenizer;
  g_autoptr (GBytes) spelling =
      token >= 0 ? ggo_tokenizer_get_token_bytes (tokenizer, token, NULL) : NULL;

  if (token < 0)
    ggo_text_stream_add_bytes (stream, bytes, length);
  else if (spelling != NULL)
    ggo_text_stream_add_control (stream, token, g_bytes_get_data (spelling, NULL),
                                 g_bytes_get_size (spelling),
                                 ggo_tokenizer_is_special (tokenizer, token));
}

/* How much of @stream the caller has, who was given @text. */
static gsize
measure_known (const GgoTextStream *stream, const char *text)
{
  return g_str_has_prefix (stream->text->str, text) ? strlen (text) : stream->text->len;
}

static gboolean
accept_beginning (GgoReplyText *self, const GArray *ids, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autofree char *misfit = NULL;
  guint i = 0;

  while (
      i < ids->len && !g_cancellable_set_error_if_cancelled (cancellable, &failure) &&
      ggo_reply_guide_accept (self->guide, g_array_index (ids, gint32, i), cancellable, &failure))
    i++;
  if (failure == NULL)
    return TRUE;

  if (g_error_matches (failure, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT))
    misfit = ggo_tokenizer_decode (self->rules.tokenizer, &g_array_index (ids, gint32, i),
                                   MIN (ids->len - i, MAX_QUOTED_TOKENS), NULL);
  if (misfit != NULL)
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                 _ ("The beginning of the reply does not fit its grammar or tools, from “%s” on"),
                 misfit);
  else
    g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

gboolean
ggo_reply_text_start (GgoReplyText *self,
                      const GgoPrompt *prompt,
                      GArray *tokens,
                      const char *const *stops,
                      GCancellable *cancellable,
                      GError **error)
{
  GgoChatMessage *continued = prompt->continued;
  const GgoReply *earlier = prompt->continued_reply;
  const char *prefix = prompt->options->prefix != NULL ? prompt->options->prefix : "";
  const char *answer = continued != NULL ? ggo_chat_message_get_content (continued) : prefix;
  g_autofree char *reasoning =
      continued != NULL ? ggo_chat_message_dup_reasoning (continued) : g_strdup ("");
  g_autoptr (GArray) ids = NULL;

  self->guide = ggo_reply_guide_new (&self->rules, tokens, add_piece, self, cancellable, error);
  if (self->guide == NULL)
    return FALSE;

  /* The model's own tokens are in the cache, and also hold half a marker or an unfinished call. */
  self->starts_in_reasoning = ggo_reply_guide_get_part (self->guide) == GGO_PART_REASONING;
  if (earlier != NULL && earlier->starts_in_reasoning == self->starts_in_reasoning)
    ids = g_array_ref (earlier->all_tokens);
  else
    ids = ggo_reply_guide_spell_start (self->guide, reasoning, answer, cancellable, error);
  if (ids == NULL || !accept_beginning (self, ids, cancellable, error))
    return FALSE;
  g_array_append_vals (tokens, ids->data, ids->len);

  /* Reasoning that this model is not shown stays in the message. */
  if (self->reasoning.text->len == 0)
    ggo_text_stream_add_bytes (&self->reasoning, reasoning, strlen (reasoning));
  if (continued != NULL)
    {
      self->n_known_reasoning = measure_known (&self->reasoning, reasoning);
      self->n_known_answer = measure_known (&self->answer, answer);
    }
  ggo_text_stream_skip (&self->reasoning, self->n_known_reasoning);
  ggo_text_stream_skip (&self->answer, self->n_known_answer);
  ggo_text_stream_set_stops (&self->answer, stops, measure_known (&self->answer, answer),
                             self->rules.grammar);
  return TRUE;
}

gboolean
ggo_reply_text_finish (GgoReplyText *self,
                       const GgoPrompt *prompt,
                       GCancellable *cancellable,
                       GError **error)
{
  GPtrArray *calls = ggo_reply_guide_finish (self->guide, cancellable, error);

  if (calls == NULL)
    return FALSE;
  ggo_tool_calls_assign_ids (calls, prompt->messages);
  g_ptr_array_extend_and_steal (self->calls, calls);
  return TRUE;
}

GgoChatMessage *
ggo_reply_text_make_message (GgoReplyText *self, GgoReply *reply)
{
  g_autoptr (GString) fields = g_string_new ("{");

  if (*reply->reasoning != '\0')
    ggo_json_append_text_member (fields, ggo_reasoning_fields[0], reply->reasoning);
  ggo_append_tool_calls (fields, reply->tool_calls);
  ggo_append_model_output (fields, self->rules.tokenizer, reply->text, self->answer.controls);
  g_string_append_c (fields, '}');
  return g_object_new (GGO_TYPE_CHAT_MESSAGE, "role", "assistant", "content", reply->text, "fields",
                       fields->len > strlen ("{}") ? fields->str : NULL, NULL);
}
