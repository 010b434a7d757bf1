#include "ggml-gobject/models/generation/ggo-prompt-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/models/decoder/ggo-placed-images-private.h"
#include "ggml-gobject/text/template/ggo-chat-message-private.h"
#include "ggml-gobject/text/template/ggo-chat-template-private.h"

/* When turns are dropped, this part of the context is cleared for the reply and later turns,
 * since each drop means reading all the others again. */
#define HEADROOM_DIVISOR 4

static GArray *
encode_text (const GgoPrompt *self, GCancellable *cancellable, GError **error)
{
  GgoTokenizer *tokenizer = self->decoder->tokenizer;
  GgoEncodeFlags flags = self->options->parse_special ? GGO_ENCODE_PARSE_SPECIAL : GGO_ENCODE_NONE;
  GArray *ids = ggo_tokenizer_encode_full (tokenizer, self->text, flags, cancellable, error);
  gint32 bos = ggo_tokenizer_get_bos_id (tokenizer);

  if (ids != NULL && bos >= 0 &&
      (ids->len == 0 ||
       (ggo_tokenizer_get_add_bos (tokenizer) && g_array_index (ids, gint32, 0) != bos)))
    g_array_prepend_val (ids, bos);
  return ids;
}

static gboolean
has_role (const GPtrArray *messages, guint index, const char *role)
{
  return g_strcmp0 (ggo_chat_message_get_role (g_ptr_array_index (messages, index)), role) == 0;
}

static guint
find_next_turn (const GPtrArray *messages, guint start)
{
  do
    start++;
  while (start < messages->len && !has_role (messages, start, "user"));
  return MIN (start, messages->len);
}

guint
ggo_prompt_find_turn (const GPtrArray *messages, guint n_dropped_turns)
{
  guint start = 0;

  while (start < messages->len && has_role (messages, start, "system"))
    start++;
  for (guint i = 0; i < n_dropped_turns; i++)
    start = find_next_turn (messages, start);
  return start;
}

static guint
count_turns (const GPtrArray *messages)
{
  guint n_turns = 0;

  for (guint i = ggo_prompt_find_turn (messages, 0); i < messages->len; n_turns++)
    i = find_next_turn (messages, i);
  return n_turns;
}

gboolean
ggo_prompt_can_shrink (const GgoPrompt *self)
{
  return self->drop_old_turns && self->n_dropped_turns + 1 < count_turns (self->messages);
}

static GgoChatMessage *
get_shown_message (const GgoPrompt *self, guint index)
{
  GgoChatMessage *message = g_ptr_array_index (self->messages, index);
  g_autoptr (GgoJsonDocument) fields = NULL;
  const GgoJson *root;

  if (self->empty_reply == NULL || *ggo_chat_message_get_content (message) != '\0' ||
      !has_role (self->messages, index, "assistant"))
    return message;

  fields = ggo_chat_message_parse_fields (message);
  root = ggo_json_document_get_root (fields);
  return ggo_json_get (root, "tool_calls") != NULL || ggo_json_get (root, "content") != NULL
             ? message
             : self->empty_reply;
}

/* Other libraries take an image as a part of the content, which many templates skip in silence. */
static gboolean
check_parts (GgoChatMessage *message, GError **error)
{
  static const char *const types[] = { "image", "image_url", "input_image", NULL };
  g_autoptr (GgoJsonDocument) fields = ggo_chat_message_parse_fields (message);
  const GgoJson *parts = ggo_json_get (ggo_json_document_get_root (fields), "content");

  for (gsize i = 0; i < ggo_json_length (parts); i++)
    {
      const char *type = ggo_json_get_string (ggo_json_at (parts, i), "type", "");

      if (g_strv_contains (types, type))
        {
          g_set_error (
              error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
              _ ("A message's content has a part of the type “%s”, which no model can see. "
                 "Give the pixels as the message's “images”"),
              type);
          return FALSE;
        }
    }
  return TRUE;
}

static GArray *
encode_with_images (GgoPrompt *self,
                    const GPtrArray *messages,
                    GgoTemplateOptions *options,
                    guint room,
                    GCancellable *cancellable,
                    GError **error)
{
  const GgoPicturePrompt *pictures = self->decoder->pictures;
  g_autoptr (GPtrArray) images = g_ptr_array_new ();
  g_autoptr (GArray) ids = NULL;

  for (guint i = 0; i < messages->len; i++)
    {
      guint n_images;
      GgoImage *const *own = ggo_chat_message_peek_images (messages->pdata[i], &n_images);

      if (!check_parts (messages->pdata[i], error))
        return NULL;
      for (guint j = 0; j < n_images; j++)
        g_ptr_array_add (images, own[j]);
    }

  if (images->len > 0 && ggo_vision_get_prompt (self->decoder->vision, error) == NULL)
    return NULL;
  if (pictures == NULL)
    return ggo_chat_template_encode_full (self->template, messages, options, NULL, cancellable,
                                          error);

  ids = ggo_chat_template_encode_full (self->template, messages, options,
                                       &(GgoImageFormat){ pictures->placeholder, pictures->spelling,
                                                          pictures->before, pictures->after },
                                       cancellable, error);
  if (ids == NULL)
    return NULL;

  g_clear_pointer (&self->images, g_ptr_array_unref);
  self->images = ggo_placed_images_new (self->decoder, images, ids, self->max_image_tokens,
                                        (int) room, cancellable, error);
  return self->images != NULL ? g_steal_pointer (&ids) : NULL;
}

static GArray *
encode_messages (GgoPrompt *self,
                 guint room,
                 guint n_dropped_turns,
                 GCancellable *cancellable,
                 GError **error)
{
  guint n_system = ggo_prompt_find_turn (self->messages, 0);
  guint first = ggo_prompt_find_turn (self->messages, n_dropped_turns);
  g_autoptr (GPtrArray) seen = g_ptr_array_new ();
  g_autoptr (GgoTemplateOptions) options =
      g_object_new (GGO_TYPE_TEMPLATE_OPTIONS, "variables", self->variables, NULL);

  for (guint i = 0; i < self->messages->len; i++)
    if (i < n_system || i >= first)
      g_ptr_array_add (seen, get_shown_message (self, i));
  return encode_with_images (self, seen, options, room, cancellable, error);
}

/* Drops as few more turns as give the headroom, or else all but the last. The search works back
 * from the end, since few turns of a long, restored conversation will stay. */
static GArray *
shrink (GgoPrompt *self, guint room, guint n_generated, GCancellable *cancellable, GError **error)
{
  guint wanted = room - MAX (room / HEADROOM_DIVISOR, 1);
  guint low = self->n_dropped_turns + 1, high = count_turns (self->messages) - 1;

  for (guint stride = 1; low < high; stride = MIN (2 * stride, high))
    {
      guint middle = MAX ((low + high) / 2, high - MIN (stride, high));
      g_autoptr (GArray) ids = encode_messages (self, room, middle, cancellable, error);

      if (ids == NULL)
        return NULL;
      if (ids->len + n_generated <= wanted)
        high = middle;
      else
        low = middle + 1;
    }

  self->n_dropped_turns = low;
  return encode_messages (self, room, low, cancellable, error);
}

static GArray *
encode_conversation (GgoPrompt *self,
                     guint room,
                     guint n_generated,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (GArray) ids = NULL;
  gboolean is_too_long;

  /* Each turn takes a token at least. */
  if (self->drop_old_turns && count_turns (self->messages) > self->n_dropped_turns + room)
    self->n_dropped_turns = count_turns (self->messages) - MAX (room, 1);

  ids = encode_messages (self, room, self->n_dropped_turns, cancellable, &failure);
  is_too_long = ids != NULL ? ids->len + n_generated >= room
                            : g_error_matches (failure, GGO_ERROR, GGO_ERROR_LIMIT);
  if (is_too_long && ggo_prompt_can_shrink (self))
    return shrink (self, room, n_generated, cancellable, error);

  if (ids == NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  return g_steal_pointer (&ids);
}

/* @excess says what is too long, as in “The text has 270 tokens”. */
static void
fail_full (GgoTokenLimit room, const char *excess, const char *remedy, GError **error)
{
  g_set_error (
      error, GGO_ERROR, GGO_ERROR_CONTEXT_FULL,
      room.is_max_length
          /* Translators: the first %s is like “The text has 9 tokens”, the other like “Shorten it”. */
          ? _ ("%s, but the model's “max_length” has room for %u tokens. %s, or set “max-tokens”")
          : _ ("%s, but the context has room for %u tokens. %s, or use a larger “context-length”"),
      excess, room.n_tokens, remedy);
}

static const char *
choose_remedy (const GgoPrompt *self)
{
  if (self->messages == NULL)
    return _ ("Shorten it");
  if (self->images != NULL && self->images->len > 0)
    return _ ("Show fewer images, lower “max-image-tokens”");
  if (self->drop_old_turns || count_turns (self->messages) == 1)
    return _ ("Shorten the message or the system prompt");
  return _ ("Set “drop-old-turns”, remove old messages with set_messages()");
}

GArray *
ggo_prompt_encode (GgoPrompt *self,
                   GgoTokenLimit room,
                   guint n_generated,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (GArray) ids = NULL;
  g_autofree char *excess = NULL;

  /* Tokenizing a text that cannot possibly fit would take long. */
  if (self->text != NULL && !ggo_text_check_for_context (self->text, (int) room.n_tokens, NULL))
    {
      excess = g_strdup_printf (self->messages != NULL ? _ ("The message has %zu bytes")
                                                       : _ ("The text has %zu bytes"),
                                strlen (self->text));
      fail_full (room, excess, _ ("Shorten it"), error);
      return NULL;
    }

  if (self->messages != NULL)
    ids = encode_conversation (self, room.n_tokens, n_generated, cancellable, error);
  else if (self->text != NULL)
    ids = encode_text (self, cancellable, error);
  else
    ids = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (gint32)), self->tokens,
                               self->n_tokens);
  if (ids == NULL || ids->len <= room.n_tokens)
    return g_steal_pointer (&ids);

  excess = g_strdup_printf (self->messages != NULL ? _ ("The conversation has %u tokens")
                                                   : _ ("The text has %u tokens"),
                            ids->len);
  fail_full (room, excess, choose_remedy (self), error);
  return NULL;
}
