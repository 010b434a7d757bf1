#include "ggml-gobject/text/tools/ggo-probe-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/text/template/ggo-chat-message-private.h"
#include "ggml-gobject/text/template/ggo-chat-template-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer-private.h"

#include <string.h>

/* Real templates make a few kilobytes of a probe. */
#define MAX_LENGTH 65536

static gboolean
is_refusal (const GError *error)
{
  return error->domain == GGO_ERROR &&
         (error->code == GGO_ERROR_TEMPLATE || error->code == GGO_ERROR_UNSUPPORTED ||
          error->code == GGO_ERROR_LIMIT || error->code == GGO_ERROR_NOT_FOUND);
}

char *
ggo_probe_render (GgoProbe *self, const char *messages, const char *variables)
{
  g_autofree char *json = g_strconcat ("[", messages, "]", NULL), *text = NULL;
  g_autoptr (GgoJsonDocument) document = ggo_json_parse (json, strlen (json), NULL, NULL);
  const GgoJson *root = ggo_json_document_get_root (document);
  g_autoptr (GPtrArray) list = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GgoTemplateOptions) options = g_object_new (
      GGO_TYPE_TEMPLATE_OPTIONS, "add-generation-prompt", FALSE, "variables", variables, NULL);
  g_autoptr (GError) failure = NULL;

  if (self->error != NULL)
    return NULL;

  for (gsize i = 0; i < ggo_json_length (root); i++)
    g_ptr_array_add (list, ggo_chat_message_new_from_value (ggo_json_at (root, i), NULL));
  text = ggo_chat_template_render (self->template, (GgoChatMessage **) list->pdata, list->len,
                                   options, self->cancellable, &failure);
  if (failure != NULL && !is_refusal (failure))
    self->error = g_steal_pointer (&failure);
  return text != NULL && strlen (text) <= MAX_LENGTH ? ggo_probe_mark (self, text) : NULL;
}

char *
ggo_probe_render_reply (GgoProbe *self, const char *messages, const char *variables)
{
  g_autofree char *all =
      g_strconcat ("{\"role\":\"user\",\"content\":\"" GGO_PROBE_QUESTION "\"},", messages, NULL);
  g_autofree char *text = ggo_probe_render (self, all, variables);
  const char *question = text != NULL ? g_strrstr (text, GGO_PROBE_QUESTION) : NULL;

  return question != NULL ? g_strdup (question + strlen (GGO_PROBE_QUESTION)) : NULL;
}

char *
ggo_probe_mark (GgoProbe *self, const char *text)
{
  g_autoptr (GError) failure = NULL;
  char *marked = ggo_marked_new (self->tokenizer, text, &failure);

  if (failure != NULL && self->error == NULL && !is_refusal (failure))
    self->error = g_steal_pointer (&failure);
  return marked != NULL ? marked : g_strdup (text);
}

char **
ggo_probe_mark_all (GgoProbe *self, const char *const *texts)
{
  char **marked = g_new0 (char *, g_strv_length ((char **) texts) + 1);

  for (gsize i = 0; texts[i] != NULL; i++)
    marked[i] = ggo_probe_mark (self, texts[i]);
  return marked;
}

gboolean
ggo_probe_mentions (GgoProbe *self, const char *text)
{
  const char *source = ggo_chat_template_get_source (self->template);

  return source != NULL && strstr (source, text) != NULL;
}

gboolean
ggo_probe_has_token (GgoProbe *self, const char *spelling)
{
  return ggo_tokenizer_is_control (self->tokenizer,
                                   ggo_tokenizer_token_to_id (self->tokenizer, spelling));
}

gboolean
ggo_probe_is_atem (GgoProbe *self)
{
  return ggo_probe_mentions (self, " to=self<|message|>");
}

gboolean
ggo_probe_is_harmony (GgoProbe *self)
{
  return ggo_probe_mentions (self, "<|channel|>") && ggo_probe_mentions (self, "<|message|>");
}

gconstpointer
ggo_probe_once (GgoChatTemplate *template,
                GQuark key,
                gpointer (*learn) (GgoProbe *probe),
                GDestroyNotify destroy,
                GCancellable *cancellable,
                GError **error)
{
  GgoProbe probe = { template, ggo_chat_template_get_tokenizer (template), cancellable, NULL };
  gpointer result = g_object_get_qdata (G_OBJECT (template), key);

  if (result != NULL)
    return result;

  result = learn (&probe);
  if (probe.error != NULL ||
      !g_object_replace_qdata (G_OBJECT (template), key, NULL, result, destroy, NULL))
    destroy (result);
  if (probe.error == NULL)
    return g_object_get_qdata (G_OBJECT (template), key);

  g_propagate_error (error, probe.error);
  return NULL;
}
