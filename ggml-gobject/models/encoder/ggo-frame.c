/* A template is rendered once for a call, around stand-ins for the texts. So no text passes through
 * it, and a long one can be cut without losing the words that follow it. */
#include "ggml-gobject/models/encoder/ggo-frame-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#define INSTRUCTION "<Instruct>: "

/* A template that escapes or changes its texts changes these too. */
#define EDGE "\v"
static const char *const stand_ins[] = { "\uE000Aa\"<\n\uE001", "\uE000Bb\"<\n\uE001" };

void
ggo_frame_clear (GgoFrame *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (self->parts); i++)
    g_clear_pointer (&self->parts[i], g_free);
}

/* FALSE unless @text has each of the @marks once, and in order. */
static gboolean
split (GgoFrame *self, const char *text, const char *const *marks, int n_texts)
{
  const char *rest = text;

  self->n_texts = n_texts;
  for (int i = 0; i < n_texts; i++)
    {
      const char *mark = strstr (text, marks[i]);

      if (mark == NULL || mark < rest || strstr (mark + 1, marks[i]) != NULL)
        return FALSE;
      self->parts[i] = g_strndup (rest, (gsize) (mark - rest));
      rest = mark + strlen (marks[i]);
    }
  self->parts[n_texts] = g_strdup (rest);
  return TRUE;
}

static GgoChatMessage *
make_message (const char *role, const char *text, GgoMessages messages, GError **error)
{
  g_autoptr (GString) json = g_string_new (NULL);

  if (messages == GGO_MESSAGES_TEXT)
    return ggo_chat_message_new (role, text);

  g_string_printf (json, "{\"role\": \"%s\", \"content\": [{\"type\": \"text\", \"text\": ", role);
  ggo_json_append_string (json, text, -1);
  g_string_append (json, "}]}");
  return ggo_chat_message_new_from_json (json->str, error);
}

/* The roles are those that sentence-transformers gives. */
static char *
render (GgoChatTemplate *template,
        GgoMessages messages,
        const char *const texts[3],
        int n_texts,
        GCancellable *cancellable,
        GError **error)
{
  const char *const roles[] = { "system", n_texts == 1 ? "user" : "query", "document" };
  g_autoptr (GPtrArray) list = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GgoTemplateOptions) options = ggo_template_options_new ();

  for (int i = texts[0][0] != '\0' ? 0 : 1; i <= n_texts; i++)
    {
      GgoChatMessage *message = make_message (roles[i], texts[i], messages, error);

      if (message == NULL)
        return NULL;
      g_ptr_array_add (list, message);
    }

  ggo_template_options_set_add_generation_prompt (options, FALSE);
  return ggo_chat_template_render (template, (GgoChatMessage **) list->pdata, list->len, options,
                                   cancellable, error);
}

gboolean
ggo_frame_init_from_template (GgoFrame *self,
                              GgoChatTemplate *template,
                              GgoMessages messages,
                              const char *prompt,
                              int n_texts,
                              GCancellable *cancellable,
                              GError **error)
{
  g_autofree char *first = g_strconcat (EDGE, stand_ins[0], EDGE, NULL);
  g_autofree char *second = g_strconcat (EDGE, stand_ins[1], EDGE, NULL);
  const char *const texts[] = { prompt, first, second };
  g_autofree char *text = render (template, messages, texts, n_texts, cancellable, error);

  if (text == NULL)
    return FALSE;

  self->trims = strstr (text, EDGE) == NULL;
  if (split (self, text, self->trims ? stand_ins : texts + 1, n_texts))
    return TRUE;

  g_set_error_literal (
      error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
      n_texts == 1 ? _ ("The model's chat template does not write a single text once and unchanged")
                   : _ ("The model's chat template does not write a query and then a document, "
                        "each once and unchanged"));
  return FALSE;
}

static gboolean
replace_instruction (GgoFrame *self, const char *prompt, GError **error)
{
  g_autofree char *old = self->parts[0];
  const char *start = strstr (old, INSTRUCTION);
  const char *end = start != NULL ? strchr (start, '\n') : NULL;

  if (end == NULL)
    {
      self->parts[0] = NULL;
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                           _ ("The model's template for reranking has no place for a prompt"));
      return FALSE;
    }

  self->parts[0] =
      g_strdup_printf ("%.*s" INSTRUCTION "%s%s", (int) (start - old), old, prompt, end);
  return TRUE;
}

gboolean
ggo_frame_init_from_format (GgoFrame *self, const char *format, const char *prompt, GError **error)
{
  if (split (self, format, (const char *const[]){ "{query}", "{document}" }, 2))
    return prompt[0] == '\0' || replace_instruction (self, prompt, error);

  g_set_error_literal (
      error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
      _ ("The model's template for reranking (“tokenizer.chat_template.rerank”) must "
         "have “{query}” and then “{document}”, each once"));
  return FALSE;
}
