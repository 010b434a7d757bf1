#include "ggml-gobject/models/language/ggo-conversation-file-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/template/ggo-chat-message-private.h"
#include "ggml-gobject/text/tools/ggo-tool.h"

#define VERSION 1
#define N_CHECKSUM_DIGITS 16
#define KEY_VERSION "conversation.version"
#define KEY_DIGEST "conversation.sha256"

enum
{
  SYSTEM_PROMPT,
  MESSAGES,
  TOOLS,
  CONTEXT_LENGTH,
  DROP_OLD_TURNS,
  N_DROPPED_TURNS,
  MAX_IMAGE_TOKENS,
  IMAGES,
  N_FIELDS
};

/* In the order of the digest. */
static const struct
{
  const char *key;
  const char *type;
} fields[N_FIELDS] = {
  { "conversation.system_prompt", "as" },   { "conversation.messages", "as" },
  { "conversation.tools", "as" },           { "conversation.context_length", "u" },
  { "conversation.drop_old_turns", "b" },   { "conversation.dropped_turn_count", "u" },
  { "conversation.max_image_tokens", "u" }, { "conversation.images", "as" },
};

void
ggo_conversation_clear (GgoConversation *self)
{
  g_clear_pointer (&self->system_prompt, g_free);
  g_clear_pointer (&self->messages, g_ptr_array_unref);
  g_clear_pointer (&self->tools, g_ptr_array_unref);
}

/* With its terminator. */
static gboolean
digest_text (GChecksum *digest, const char *text, GCancellable *cancellable)
{
  const gsize piece = 256 << 10;
  gsize size = strlen (text) + 1;

  for (gsize done = 0; done < size && !g_cancellable_is_cancelled (cancellable); done += piece)
    g_checksum_update (digest, (const guint8 *) text + done, (gssize) MIN (size - done, piece));
  return !g_cancellable_is_cancelled (cancellable);
}

/* A number counts in decimal, and a list as its length followed by its strings. */
static char *
compute_digest (GVariant *const *values, GCancellable *cancellable, GError **error)
{
  g_autoptr (GChecksum) digest = g_checksum_new (G_CHECKSUM_SHA256);

  for (int i = 0; i < N_FIELDS; i++)
    {
      gboolean is_list = g_variant_is_container (values[i]);
      gsize number = is_list               ? g_variant_n_children (values[i])
                     : i == DROP_OLD_TURNS ? (gsize) g_variant_get_boolean (values[i])
                                           : g_variant_get_uint32 (values[i]);
      g_autofree char *decimal = g_strdup_printf ("%" G_GSIZE_FORMAT, number);
      const char *text = decimal;

      for (gsize j = 0; digest_text (digest, text, cancellable) && is_list && j < number; j++)
        g_variant_get_child (values[i], j, "&s", &text);
    }
  return g_cancellable_set_error_if_cancelled (cancellable, error)
             ? NULL
             : g_strdup (g_checksum_get_string (digest));
}

/* Of messages or tools. */
static GVariant *
list_as_json (const GPtrArray *items, GCancellable *cancellable, GError **error)
{
  g_auto (GVariantBuilder) builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_STRING_ARRAY);

  for (guint i = 0; i < items->len; i++)
    {
      gpointer item = items->pdata[i];
      char *json = NULL;

      if (!g_cancellable_set_error_if_cancelled (cancellable, error))
        json =
            GGO_IS_TOOL (item) ? ggo_tool_to_json (item) : ggo_chat_message_dup_json (item, error);
      if (json == NULL)
        return NULL;
      g_variant_builder_add_value (&builder, g_variant_new_take_string (json));
    }
  return g_variant_ref_sink (g_variant_builder_end (&builder));
}

static char *
name_image (guint message, guint index)
{
  return g_strdup_printf ("image.%u.%u", message, index);
}

/* Adds the tensors, and gives for each message the checksums of its images. */
static GVariant *
write_images (const GPtrArray *messages,
              GgoWeightWriter *writer,
              GCancellable *cancellable,
              GError **error)
{
  g_auto (GVariantBuilder) builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_STRING_ARRAY);

  for (guint i = 0; i < messages->len; i++)
    {
      g_autoptr (GString) checksums = g_string_new (NULL);
      guint n_images;
      GgoImage *const *images = ggo_chat_message_peek_images (messages->pdata[i], &n_images);

      for (guint j = 0; j < n_images; j++)
        {
          g_autofree char *name = name_image (i, j);
          g_autoptr (GgoTensor) pixels = NULL;
          g_autoptr (GBytes) bytes = NULL;
          const gint64 *shape;
          guint64 checksum;

          /* GGUF has no unsigned bytes. */
          if (!ggo_image_get_checksum (images[j], &checksum, cancellable, error) ||
              (bytes = ggo_image_peek_bytes (images[j], &shape, error)) == NULL ||
              (pixels = ggo_tensor_new_borrowing_bytes (GGO_DATA_TYPE_I8, shape, 3, bytes,
                                                        error)) == NULL ||
              !ggo_weight_writer_add_tensor (writer, name, pixels, error))
            return NULL;
          g_string_append_printf (checksums, "%016" G_GINT64_MODIFIER "x", checksum);
        }
      g_variant_builder_add (&builder, "s", checksums->str);
    }
  return g_variant_ref_sink (g_variant_builder_end (&builder));
}

gboolean
ggo_conversation_write (const GgoConversation *self,
                        GgoWeightWriter *writer,
                        GCancellable *cancellable,
                        GError **error)
{
  g_autoptr (GVariant) messages = list_as_json (self->messages, cancellable, error);
  g_autoptr (GVariant) tools =
      messages != NULL ? list_as_json (self->tools, cancellable, error) : NULL;
  g_autoptr (GVariant) images =
      tools != NULL ? write_images (self->messages, writer, cancellable, error) : NULL;
  g_autoptr (GPtrArray) values = g_ptr_array_new_with_free_func ((GDestroyNotify) g_variant_unref);
  g_autofree char *digest = NULL;

  if (images == NULL)
    return FALSE;
  if (self->system_prompt != NULL && !g_utf8_validate (self->system_prompt, -1, NULL))
    return ggo_weight_fail (error, GGO_ERROR_INVALID_ARGUMENT,
                            _ ("The system prompt is no valid UTF-8"));

  g_ptr_array_add (
      values, g_variant_ref_sink (g_variant_new_strv ((const char *const *) &self->system_prompt,
                                                      self->system_prompt != NULL)));
  g_ptr_array_add (values, g_variant_ref (messages));
  g_ptr_array_add (values, g_variant_ref (tools));
  g_ptr_array_add (values, g_variant_ref_sink (g_variant_new_uint32 (self->context_length)));
  g_ptr_array_add (values, g_variant_ref_sink (g_variant_new_boolean (self->drop_old_turns)));
  g_ptr_array_add (values, g_variant_ref_sink (g_variant_new_uint32 (self->n_dropped_turns)));
  g_ptr_array_add (values, g_variant_ref_sink (g_variant_new_uint32 (self->max_image_tokens)));
  g_ptr_array_add (values, g_variant_ref (images));

  digest = compute_digest ((GVariant **) values->pdata, cancellable, error);
  if (digest == NULL ||
      !ggo_weight_writer_set_metadata (writer, KEY_VERSION, g_variant_new_uint32 (VERSION), error))
    return FALSE;
  for (int i = 0; i < N_FIELDS; i++)
    if (!ggo_weight_writer_set_metadata (writer, fields[i].key, values->pdata[i], error))
      return FALSE;
  return ggo_weight_writer_set_metadata (writer, KEY_DIGEST, g_variant_new_string (digest), error);
}

static GVariant *
find_value (GgoWeightTable *table, const char *key, const char *type, GError **error)
{
  const GgoMetadata *metadata = ggo_weight_table_find_metadata (table, key);

  if (metadata != NULL && metadata->value != NULL &&
      g_variant_is_of_type (metadata->value, G_VARIANT_TYPE (type)))
    return metadata->value;
  g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
               _ ("This is no saved session, or a damaged one: it lacks “%s”"), key);
  return NULL;
}

static GPtrArray *
parse_list (GVariant *list, gboolean are_tools, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) items = g_ptr_array_new_with_free_func (g_object_unref);
  GVariantIter iter;
  const char *json;

  g_variant_iter_init (&iter, list);
  while (g_variant_iter_next (&iter, "&s", &json))
    {
      gpointer item = NULL;

      if (!g_cancellable_set_error_if_cancelled (cancellable, error))
        item = are_tools ? (gpointer) ggo_tool_new_from_json (json, error)
                         : ggo_chat_message_new_from_json (json, error);
      if (item == NULL)
        return NULL;
      g_ptr_array_add (items, item);
    }
  return g_steal_pointer (&items);
}

static GgoImage *
read_image (GgoWeightTable *table,
            const char *name,
            const char *digits,
            GCancellable *cancellable,
            GError **error)
{
  const GgoWeight *weight = ggo_weight_table_find_weight (table, name);
  g_autofree char *expected = g_strndup (digits, N_CHECKSUM_DIGITS);
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (GgoTensor) pixels = NULL;
  g_autoptr (GgoImage) image = NULL;
  guint64 checksum = 0;

  if (weight != NULL && weight->file != NULL &&
      ((bytes = ggo_data_file_read (weight->file, weight->file_offset, weight->size, cancellable,
                                    error)) == NULL ||
       (pixels = ggo_tensor_new_borrowing_bytes (GGO_DATA_TYPE_U8, weight->shape, weight->rank,
                                                 bytes, error)) == NULL ||
       (image = ggo_image_new (pixels, error)) == NULL ||
       !ggo_image_get_checksum (image, &checksum, cancellable, error)))
    return NULL;
  if (image != NULL && checksum == g_ascii_strtoull (expected, NULL, 16))
    return g_steal_pointer (&image);

  g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED, _ ("The image “%s” is damaged or missing"),
               name);
  return NULL;
}

static gboolean
read_images (GPtrArray *messages,
             GVariant *list,
             GgoWeightTable *table,
             GCancellable *cancellable,
             GError **error)
{
  for (guint i = 0; i < MIN (messages->len, g_variant_n_children (list)); i++)
    {
      const char *checksums;
      gsize n_images;

      g_variant_get_child (list, i, "&s", &checksums);
      n_images = strlen (checksums) / N_CHECKSUM_DIGITS;
      for (guint j = 0; j < n_images; j++, checksums += N_CHECKSUM_DIGITS)
        {
          g_autofree char *name = name_image (i, j);
          GgoImage *image = read_image (table, name, checksums, cancellable, error);

          if (image == NULL)
            return FALSE;
          ggo_chat_message_take_image (messages->pdata[i], image);
        }
    }
  return TRUE;
}

gboolean
ggo_conversation_read (GgoConversation *self,
                       GgoWeightTable *table,
                       GCancellable *cancellable,
                       GError **error)
{
  GVariant *version = find_value (table, KEY_VERSION, "u", error);
  GVariant *values[N_FIELDS], *expected;
  g_autofree char *digest = NULL;

  if (version == NULL)
    return FALSE;
  if (g_variant_get_uint32 (version) != VERSION)
    return ggo_weight_fail (
        error, GGO_ERROR_UNSUPPORTED,
        _ ("The session was saved in version %u of the format, but this library reads version %d"),
        g_variant_get_uint32 (version), VERSION);

  for (int i = 0; i < N_FIELDS; i++)
    if ((values[i] = find_value (table, fields[i].key, fields[i].type, error)) == NULL)
      return FALSE;
  if ((expected = find_value (table, KEY_DIGEST, "s", error)) == NULL ||
      (digest = compute_digest (values, cancellable, error)) == NULL)
    return FALSE;
  if (!g_str_equal (digest, g_variant_get_string (expected, NULL)))
    return ggo_weight_fail (
        error, GGO_ERROR_MALFORMED,
        _ ("The messages are damaged: they do not match “conversation.sha256”"));

  if (g_variant_n_children (values[SYSTEM_PROMPT]) > 0)
    g_variant_get_child (values[SYSTEM_PROMPT], 0, "s", &self->system_prompt);
  self->context_length = g_variant_get_uint32 (values[CONTEXT_LENGTH]);
  self->drop_old_turns = g_variant_get_boolean (values[DROP_OLD_TURNS]);
  self->n_dropped_turns = g_variant_get_uint32 (values[N_DROPPED_TURNS]);
  self->max_image_tokens = g_variant_get_uint32 (values[MAX_IMAGE_TOKENS]);
  return (self->messages = parse_list (values[MESSAGES], FALSE, cancellable, error)) != NULL &&
         (self->tools = parse_list (values[TOOLS], TRUE, cancellable, error)) != NULL &&
         read_images (self->messages, values[IMAGES], table, cancellable, error);
}
