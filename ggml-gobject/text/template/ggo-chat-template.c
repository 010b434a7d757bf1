#include "ggml-gobject/text/template/ggo-chat-template-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/text/template/ggo-chat-variables-private.h"
#include "ggml-gobject/text/template/jinja/ggo-jinja-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer-private.h"

#include <string.h>

#define SAMPLE "Sphinx of black quartz"

/**
 * GgoChatTemplate:
 *
 * Turns a conversation into the prompt that a chat model was trained on.
 *
 * A template is written in a subset of Jinja, and runs as it does in transformers, within limits
 * on its time and memory. It is immutable, so threads may share it.
 */

/* Without a source, the model has none of this kind. */
typedef struct
{
  char *source;
  JinjaRun parsing; /* holds the statements' memory, or the error */
  const JinjaNode *statements;
} Variant;

struct _GgoChatTemplate
{
  GObject parent_instance;

  GgoTokenizer *tokenizer;
  Variant variants[GGO_N_TEMPLATES];
  GgoContentForms forms;
  gsize byte_size;
};

G_DEFINE_FINAL_TYPE (GgoChatTemplate, ggo_chat_template, G_TYPE_OBJECT)

typedef struct
{
  GgoChatTemplate *template;
  GPtrArray *messages;
  GgoTemplateOptions *options;
  const GgoImageFormat *format;
} Job;

static void
ggo_chat_template_finalize (GObject *object)
{
  GgoChatTemplate *self = GGO_CHAT_TEMPLATE (object);

  g_clear_object (&self->tokenizer);
  for (int kind = 0; kind < GGO_N_TEMPLATES; kind++)
    {
      g_free (self->variants[kind].source);
      jinja_run_clear (&self->variants[kind].parsing);
    }
  ggo_memory_remove (self->byte_size);

  G_OBJECT_CLASS (ggo_chat_template_parent_class)->finalize (object);
}

static void
ggo_chat_template_class_init (GgoChatTemplateClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ggo_chat_template_finalize;
}

static void
ggo_chat_template_init (GgoChatTemplate *self)
{
}

/* Returns the bytes that @self now holds. */
static gsize
parse_variant (Variant *self, const char *source)
{
  /* Editors put a byte order mark before a template that they save. */
  if (g_str_has_prefix (source, "\xef\xbb\xbf"))
    source += 3;

  if (g_utf8_validate (source, -1, NULL))
    self->statements = jinja_parse (&self->parsing, source);
  else
    jinja_fail (&self->parsing, GGO_ERROR_TEMPLATE, _ ("the source is not UTF-8"));
  self->source = g_strdup (source);
  return self->parsing.allocated + strlen (source);
}

/* Whether the text of a message comes out, once, when its content has only that form. A template
 * that takes no parts prints the list, or fails. */
static gboolean
takes_form (const Variant *variant, GgoTokenizer *tokenizer, GgoContentForms form)
{
  g_autoptr (GPtrArray) messages = g_ptr_array_new_with_free_func (g_object_unref);
  g_auto (JinjaRun) run = { .cancellable = ggo_call_get_cancellable () };
  JinjaText text;

  g_ptr_array_add (messages, ggo_chat_message_new ("user", SAMPLE));
  text = jinja_render (&run, variant->statements,
                       ggo_chat_variables_collect (&run, messages, tokenizer, NULL, form, NULL));
  return !run.error && g_strstr_len (text.data, (gssize) text.length, SAMPLE) &&
         !g_strstr_len (text.data, (gssize) text.length, SAMPLE "'") &&
         !g_strstr_len (text.data, (gssize) text.length, SAMPLE "\"");
}

static GgoContentForms
find_forms (const Variant *variant, GgoTokenizer *tokenizer)
{
  GgoContentForms forms = { .takes_text = TRUE };

  if (variant->source == NULL || strstr (variant->source, "image") == NULL)
    return forms;

  forms.takes_text = takes_form (variant, tokenizer, forms);
  forms.takes_parts = takes_form (variant, tokenizer, (GgoContentForms){ .takes_parts = TRUE });
  return forms;
}

/* A fault in the template for tools shows only once it is needed. */
static GgoChatTemplate *
create (const char *source, const char *for_tools, GgoTokenizer *tokenizer, GError **error)
{
  g_autoptr (GgoChatTemplate) self = g_object_new (GGO_TYPE_CHAT_TEMPLATE, NULL);
  Variant *usual = &self->variants[GGO_TEMPLATE_DEFAULT];

  if (source)
    self->byte_size += parse_variant (usual, source);
  if (for_tools)
    self->byte_size += parse_variant (&self->variants[GGO_TEMPLATE_TOOL_USE], for_tools);
  ggo_memory_add (self->byte_size);
  if (usual->parsing.error)
    {
      g_propagate_error (error, g_steal_pointer (&usual->parsing.error));
      return NULL;
    }

  g_set_object (&self->tokenizer, tokenizer);
  self->forms = find_forms (usual, tokenizer);
  return g_steal_pointer (&self);
}

/**
 * ggo_chat_template_new:
 * @source: the template
 * @tokenizer: (nullable): what encodes the prompt, and spells `bos_token` and `eos_token`
 * @error: return location for an error
 *
 * Parses a template.
 *
 * Bad syntax is %GGO_ERROR_TEMPLATE, and Jinja beyond the subset is %GGO_ERROR_UNSUPPORTED. The
 * message gives the line.
 *
 * Returns: (transfer full): the template
 */
GgoChatTemplate *
ggo_chat_template_new (const char *source, GgoTokenizer *tokenizer, GError **error)
{
  g_return_val_if_fail (source != NULL, NULL);
  g_return_val_if_fail (tokenizer == NULL || GGO_IS_TOKENIZER (tokenizer), NULL);

  return create (source, NULL, tokenizer, error);
}

/**
 * ggo_chat_template_new_for_tokenizer:
 * @tokenizer: a model's tokenizer
 * @error: return location for an error
 *
 * Parses the template that came with a model. If none did, the error is %GGO_ERROR_NOT_FOUND.
 *
 * If the model also has a template named `tool_use`, that one renders the conversations whose
 * variables have `tools`.
 *
 * Returns: (transfer full): the template
 */
GgoChatTemplate *
ggo_chat_template_new_for_tokenizer (GgoTokenizer *tokenizer, GError **error)
{
  g_autofree char *source = NULL;
  g_autofree char *for_tools = NULL;

  g_return_val_if_fail (GGO_IS_TOKENIZER (tokenizer), NULL);

  source = ggo_tokenizer_dup_chat_template (tokenizer);
  for_tools = ggo_tokenizer_dup_template (tokenizer, GGO_TEMPLATE_TOOL_USE);
  if (!source && !for_tools)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_NOT_FOUND,
                           _ ("The model has no chat template"));
      return NULL;
    }
  return create (source, for_tools, tokenizer, error);
}

/**
 * ggo_chat_template_get_source:
 * @self: a template
 *
 * Gets the text of the template for conversations without tools.
 *
 * Returns: (nullable): the text, if there is such a template
 */
const char *
ggo_chat_template_get_source (GgoChatTemplate *self)
{
  g_return_val_if_fail (GGO_IS_CHAT_TEMPLATE (self), NULL);

  return self->variants[GGO_TEMPLATE_DEFAULT].source;
}

GgoTokenizer *
ggo_chat_template_get_tokenizer (GgoChatTemplate *self)
{
  return self->tokenizer;
}

GgoChatTemplate *
ggo_chat_template_prepend (GgoChatTemplate *self, const char *source, GError **error)
{
  const char *usual = self->variants[GGO_TEMPLATE_DEFAULT].source;
  const char *for_tools = self->variants[GGO_TEMPLATE_TOOL_USE].source;
  g_autofree char *first = usual ? g_strconcat (source, usual, NULL) : NULL;
  g_autofree char *second = for_tools ? g_strconcat (source, for_tools, NULL) : NULL;

  return create (first, second, self->tokenizer, error);
}

static const JinjaNode *
choose_statements (GgoChatTemplate *self, JinjaRun *run, JinjaList variables)
{
  const JinjaValue *tools = jinja_dict_find (run, variables, jinja_string (jinja_text ("tools")));
  const Variant *variant = &self->variants[GGO_TEMPLATE_TOOL_USE];
  gboolean has_any = variant->source != NULL;

  if (!variant->source || !tools || !jinja_is_given (*tools))
    variant = &self->variants[GGO_TEMPLATE_DEFAULT];
  if (!variant->source && has_any)
    jinja_fail (run, GGO_ERROR_NOT_FOUND,
                _ ("the model has one for tools, but none named “default”"));
  else if (!variant->source)
    jinja_fail (run, GGO_ERROR_INVALID_OBJECT, _ ("it was made without a constructor"));
  else if (variant->parsing.error && !run->error)
    run->error = g_error_copy (variant->parsing.error);
  return run->error ? NULL : variant->statements;
}

/* Adds the text around each placeholder that the template wrote. One that the model has produced
 * stands for no image, and is dropped. */
static JinjaText
frame_images (JinjaRun *run, JinjaText text, const GgoImageFormat *format)
{
  JinjaText placeholder = jinja_text (format->placeholder), result = JINJA_EMPTY_TEXT;
  gsize done = 0;
  gssize found;

  while (!run->error && (found = jinja_text_find (run, text, done, placeholder)) >= 0)
    {
      JinjaMark mark = text.marks != NULL ? text.marks[found] : JINJA_MARK_TEMPLATE;
      gsize start = (gsize) found, end = start + placeholder.length;

      jinja_text_append (run, &result, jinja_text_cut (text, done, start));
      if (mark == JINJA_MARK_TEMPLATE && format->before != NULL)
        jinja_text_append (run, &result, jinja_text (format->before));
      if (mark != JINJA_MARK_TOKEN_START)
        jinja_text_append (run, &result, jinja_text_cut (text, start, end));
      if (mark == JINJA_MARK_TEMPLATE && format->after != NULL)
        jinja_text_append (run, &result, jinja_text (format->after));
      done = end;
    }
  jinja_text_append (run, &result, jinja_text_cut (text, done, text.length));
  return result;
}

static gboolean
render (const Job *job, JinjaRun *run, JinjaText *text, GError **error)
{
  GgoChatTemplate *self = job->template;
  JinjaList variables =
      ggo_chat_variables_collect (run, job->messages, self->tokenizer, job->options, self->forms,
                                  job->format != NULL ? job->format->spelling : NULL);

  *text = jinja_render (run, choose_statements (self, run, variables), variables);
  if (job->format != NULL)
    *text = frame_images (run, *text, job->format);
  if (memchr (text->data, '\0', text->length))
    jinja_fail (run, GGO_ERROR_TEMPLATE, _ ("the output has a NUL"));

  if (!run->error)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&run->error));
  return FALSE;
}

static gpointer
render_job (gpointer data, GCancellable *cancellable, GError **error)
{
  g_auto (JinjaRun) run = { .cancellable = cancellable };
  JinjaText text;

  return render (data, &run, &text, error) ? g_strndup (text.data, text.length) : NULL;
}

static GArray *
find_marked_ranges (JinjaText text)
{
  GArray *ranges = g_array_new (FALSE, FALSE, sizeof (GgoTextRange));

  for (gsize start = 0, end; text.marks && start < text.length; start = end)
    {
      gboolean produced = text.marks[start] == JINJA_MARK_TOKEN_START;
      guint8 rest = produced ? JINJA_MARK_TOKEN_REST : text.marks[start];

      for (end = start + 1; end < text.length && text.marks[end] == rest;)
        end++;
      if (rest != JINJA_MARK_TEMPLATE)
        g_array_append_vals (ranges, &(GgoTextRange){ start, end, produced }, 1);
    }
  return ranges;
}

static void
keep_one_bos (GArray *ids, GgoTokenizer *tokenizer)
{
  gint32 bos = ggo_tokenizer_get_bos_id (tokenizer);
  guint count = 0;

  while (count < ids->len && g_array_index (ids, gint32, count) == bos)
    count++;
  if (count > 1)
    g_array_remove_range (ids, 1, count - 1);
  else if (count == 0 && bos >= 0 && ggo_tokenizer_get_add_bos (tokenizer))
    g_array_prepend_val (ids, bos);
}

static gpointer
encode_job (gpointer data, GCancellable *cancellable, GError **error)
{
  const Job *job = data;
  GgoTokenizer *tokenizer = job->template->tokenizer;
  g_auto (JinjaRun) run = { .cancellable = cancellable };
  g_autoptr (GArray) guarded = NULL;
  JinjaText text;
  GArray *ids;

  if (!tokenizer)
    jinja_fail (&run, GGO_ERROR_INVALID_OBJECT, _ ("it has no tokenizer to encode with"));
  if (!render (job, &run, &text, error))
    return NULL;

  guarded = find_marked_ranges (text);
  ids = ggo_tokenizer_encode_guarded (tokenizer, text.data, text.length,
                                      (gconstpointer) guarded->data, guarded->len,
                                      GGO_ENCODE_PARSE_SPECIAL, cancellable, error);
  if (ids)
    keep_one_bos (ids, tokenizer);
  return ids;
}

GArray *
ggo_chat_template_encode_full (GgoChatTemplate *self,
                               const GPtrArray *messages,
                               GgoTemplateOptions *options,
                               const GgoImageFormat *format,
                               GCancellable *cancellable,
                               GError **error)
{
  return encode_job (&(Job){ self, (GPtrArray *) messages, options, format }, cancellable, error);
}

static void
job_free (gpointer data)
{
  g_autofree Job *job = data;

  for (guint i = 0; i < job->messages->len; i++)
    g_clear_object (&job->messages->pdata[i]);
  g_ptr_array_unref (job->messages);
  g_clear_object (&job->options);
  g_object_unref (job->template);
}

static GgoCallSpec
describe_call (GgoCallFunc func,
               GgoChatTemplate *self,
               GgoChatMessage **messages,
               gsize n_messages,
               GgoTemplateOptions *options)
{
  Job *job = g_new0 (Job, 1);
  gsize length = 0;

  job->template = g_object_ref (self);
  job->messages = g_ptr_array_new ();
  for (gsize i = 0; i < n_messages; i++)
    if (GGO_IS_CHAT_MESSAGE (messages[i]))
      {
        g_ptr_array_add (job->messages, g_object_ref (messages[i]));
        length += strlen (ggo_chat_message_get_content (messages[i]));
      }
    else
      g_ptr_array_add (job->messages, NULL);
  if (options != NULL)
    job->options = g_object_new (GGO_TYPE_TEMPLATE_OPTIONS, "add-generation-prompt",
                                 ggo_template_options_get_add_generation_prompt (options),
                                 "variables", ggo_template_options_get_variables (options), NULL);

  return (GgoCallSpec){
    .source = self,
    .source_tag = func,
    .func = func,
    .size = length / 1024,
    .data = job,
    .data_free = job_free,
    .result_free = func == render_job ? g_free : (GDestroyNotify) g_array_unref,
  };
}

/**
 * ggo_chat_template_render:
 * @self: a template
 * @messages: (array length=n_messages): the conversation
 * @n_messages: the number of messages
 * @options: (nullable): options; without them, the prompt ends by opening the assistant's turn
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Renders a conversation as text.
 *
 * In the text, a control token that a user typed looks like one that the template wrote. So show
 * it or log it, but feed a model from [method@GGML.ChatTemplate.encode].
 *
 * Returns: (transfer full): the prompt
 */
char *
ggo_chat_template_render (GgoChatTemplate *self,
                          GgoChatMessage **messages,
                          gsize n_messages,
                          GgoTemplateOptions *options,
                          GCancellable *cancellable,
                          GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_CHAT_TEMPLATE (self), NULL);
  g_return_val_if_fail (options == NULL || GGO_IS_TEMPLATE_OPTIONS (options), NULL);

  spec = describe_call (render_job, self, messages, n_messages, options);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_chat_template_render_async:
 * @self: a template
 * @messages: (array length=n_messages): the conversation
 * @n_messages: the number of messages
 * @options: (nullable): options; without them, the prompt ends by opening the assistant's turn
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called when done
 * @user_data: data for @callback
 *
 * Does [method@GGML.ChatTemplate.render] on another thread.
 */
void
ggo_chat_template_render_async (GgoChatTemplate *self,
                                GgoChatMessage **messages,
                                gsize n_messages,
                                GgoTemplateOptions *options,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_CHAT_TEMPLATE (self));
  g_return_if_fail (options == NULL || GGO_IS_TEMPLATE_OPTIONS (options));

  spec = describe_call (render_job, self, messages, n_messages, options);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_chat_template_render_finish:
 * @self: a template
 * @result: what the callback got
 * @error: return location for an error
 *
 * Finishes [method@GGML.ChatTemplate.render_async].
 *
 * Returns: (transfer full): the prompt
 */
char *
ggo_chat_template_render_finish (GgoChatTemplate *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, render_job, result, error);
}

/**
 * ggo_chat_template_encode:
 * @self: a template
 * @messages: (array length=n_messages): the conversation
 * @n_messages: the number of messages
 * @options: (nullable): options; without them, the prompt ends by opening the assistant's turn
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Renders a conversation as token ids.
 *
 * No text of a message becomes part of a control token, but the control tokens that a model
 * produced stay tokens. The ids start with one BOS if the template writes any or the tokenizer asks
 * for one.
 *
 * Returns: (element-type gint32) (transfer full): the prompt
 */
GArray *
ggo_chat_template_encode (GgoChatTemplate *self,
                          GgoChatMessage **messages,
                          gsize n_messages,
                          GgoTemplateOptions *options,
                          GCancellable *cancellable,
                          GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_CHAT_TEMPLATE (self), NULL);
  g_return_val_if_fail (options == NULL || GGO_IS_TEMPLATE_OPTIONS (options), NULL);

  spec = describe_call (encode_job, self, messages, n_messages, options);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_chat_template_encode_async:
 * @self: a template
 * @messages: (array length=n_messages): the conversation
 * @n_messages: the number of messages
 * @options: (nullable): options; without them, the prompt ends by opening the assistant's turn
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called when done
 * @user_data: data for @callback
 *
 * Does [method@GGML.ChatTemplate.encode] on another thread.
 */
void
ggo_chat_template_encode_async (GgoChatTemplate *self,
                                GgoChatMessage **messages,
                                gsize n_messages,
                                GgoTemplateOptions *options,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_CHAT_TEMPLATE (self));
  g_return_if_fail (options == NULL || GGO_IS_TEMPLATE_OPTIONS (options));

  spec = describe_call (encode_job, self, messages, n_messages, options);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_chat_template_encode_finish:
 * @self: a template
 * @result: what the callback got
 * @error: return location for an error
 *
 * Finishes [method@GGML.ChatTemplate.encode_async].
 *
 * Returns: (element-type gint32) (transfer full): the prompt
 */
GArray *
ggo_chat_template_encode_finish (GgoChatTemplate *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, encode_job, result, error);
}
