#include "ggml-gobject/text/template/ggo-chat-message-private.h"

#include "ggml-gobject/core/base/ggo-memory-private.h"

#include <string.h>

/* Shorter strings weigh little more than the wrapper that a collector sees. */
#define MIN_COUNTED_SIZE 4096

/**
 * GgoChatMessage:
 *
 * One turn of a conversation. It is immutable, so threads may share it.
 */

typedef enum
{
  PROP_ROLE = 1,
  PROP_CONTENT,
  PROP_FIELDS,
  N_PROPERTIES,
} Property;

struct _GgoChatMessage
{
  GObject parent_instance;

  char *values[N_PROPERTIES];
  GPtrArray *images; /* of GgoImage, or NULL */
  gsize byte_size;
};

G_DEFINE_FINAL_TYPE (GgoChatMessage, ggo_chat_message, G_TYPE_OBJECT)

static void
ggo_chat_message_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_string (value, GGO_CHAT_MESSAGE (object)->values[id]);
}

static void
ggo_chat_message_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GgoChatMessage *self = GGO_CHAT_MESSAGE (object);
  const char *string = g_value_get_string (value);
  gsize size = string ? strlen (string) : 0;

  self->values[id] = g_strdup (string ? string : G_PARAM_SPEC_STRING (pspec)->default_value);
  if (size < MIN_COUNTED_SIZE)
    return;
  self->byte_size += size;
  ggo_memory_add (size);
}

static void
ggo_chat_message_finalize (GObject *object)
{
  for (int id = 0; id < N_PROPERTIES; id++)
    g_free (GGO_CHAT_MESSAGE (object)->values[id]);
  g_clear_pointer (&GGO_CHAT_MESSAGE (object)->images, g_ptr_array_unref);
  ggo_memory_remove (GGO_CHAT_MESSAGE (object)->byte_size);

  G_OBJECT_CLASS (ggo_chat_message_parent_class)->finalize (object);
}

static void
ggo_chat_message_class_init (GgoChatMessageClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = ggo_chat_message_get_property;
  object_class->set_property = ggo_chat_message_set_property;
  object_class->finalize = ggo_chat_message_finalize;

  /**
   * GgoChatMessage:role:
   *
   * Who speaks: usually `system`, `user`, `assistant` or `tool`.
   */
  g_object_class_install_property (object_class, PROP_ROLE,
                                   g_param_spec_string ("role", NULL, NULL, "user", flags));

  /**
   * GgoChatMessage:content:
   *
   * What is said. It is plain text. No part of it becomes a control token, except those that were
   * such tokens when a model produced the message.
   */
  g_object_class_install_property (object_class, PROP_CONTENT,
                                   g_param_spec_string ("content", NULL, NULL, "", flags));

  /**
   * GgoChatMessage:fields:
   *
   * A JSON object with further members for the template to see, such as `tool_calls`.
   *
   * In a reply that had control tokens, the member `model_output` says where they were.
   */
  g_object_class_install_property (object_class, PROP_FIELDS,
                                   g_param_spec_string ("fields", NULL, NULL, NULL, flags));
}

static void
ggo_chat_message_init (GgoChatMessage *self)
{
}

/**
 * ggo_chat_message_new:
 * @role: who speaks
 * @content: what is said
 *
 * Makes a message.
 *
 * Returns: (transfer full): the message
 */
GgoChatMessage *
ggo_chat_message_new (const char *role, const char *content)
{
  return g_object_new (GGO_TYPE_CHAT_MESSAGE, "role", role, "content", content, NULL);
}

void
ggo_chat_message_take_image (GgoChatMessage *self, GgoImage *image)
{
  if (self->images == NULL)
    self->images = g_ptr_array_new_with_free_func ((GDestroyNotify) ggo_image_free);
  g_ptr_array_add (self->images, image);
}

/**
 * ggo_chat_message_new_with_images:
 * @role: who speaks
 * @content: what is said
 * @images: (array length=n_images) (nullable): the pictures, each U8 of shape
 *   `[height, width, 1, 3 or 4]`, or F32 as [ctor@GGML.Tensor.new_from_pixels] gives it
 * @n_images: how many there are
 * @error: return location for an error
 *
 * Makes a message that shows pictures before its text. A fourth channel is alpha, by which the
 * colours are not premultiplied. The message builds on the tensors as an expression does, so memory
 * that one of them borrows must not change any more.
 *
 * Returns: (transfer full): the message
 *
 * Since: 0.2
 */
GgoChatMessage *
ggo_chat_message_new_with_images (const char *role,
                                  const char *content,
                                  GgoTensor **images,
                                  gsize n_images,
                                  GError **error)
{
  g_autoptr (GgoChatMessage) self = ggo_chat_message_new (role, content);

  for (gsize i = 0; i < n_images; i++)
    {
      GgoImage *image = ggo_image_new (images[i], error);

      if (image == NULL)
        return NULL;
      ggo_chat_message_take_image (self, image);
    }
  return g_steal_pointer (&self);
}

/**
 * ggo_chat_message_get_role:
 * @self: a message
 *
 * Gets [property@GGML.ChatMessage:role].
 *
 * Returns: who speaks
 */
const char *
ggo_chat_message_get_role (GgoChatMessage *self)
{
  g_return_val_if_fail (GGO_IS_CHAT_MESSAGE (self), NULL);

  return self->values[PROP_ROLE];
}

/**
 * ggo_chat_message_get_content:
 * @self: a message
 *
 * Gets [property@GGML.ChatMessage:content].
 *
 * Returns: what is said
 */
const char *
ggo_chat_message_get_content (GgoChatMessage *self)
{
  g_return_val_if_fail (GGO_IS_CHAT_MESSAGE (self), NULL);

  return self->values[PROP_CONTENT];
}

/**
 * ggo_chat_message_get_fields:
 * @self: a message
 *
 * Gets [property@GGML.ChatMessage:fields].
 *
 * Returns: (nullable): a JSON object
 */
const char *
ggo_chat_message_get_fields (GgoChatMessage *self)
{
  g_return_val_if_fail (GGO_IS_CHAT_MESSAGE (self), NULL);

  return self->values[PROP_FIELDS];
}

GgoImage *const *
ggo_chat_message_peek_images (GgoChatMessage *self, guint *n_images)
{
  *n_images = self->images != NULL ? self->images->len : 0;
  return self->images != NULL ? (GgoImage *const *) self->images->pdata : NULL;
}

/**
 * ggo_chat_message_get_images:
 * @self: a message
 *
 * Gets the pictures that the message shows.
 *
 * Returns: (transfer container) (element-type GgoTensor): U8 tensors of shape
 *   `[height, width, 1, 3 or 4]`
 *
 * Since: 0.2
 */
GPtrArray *
ggo_chat_message_get_images (GgoChatMessage *self)
{
  GPtrArray *tensors;

  g_return_val_if_fail (GGO_IS_CHAT_MESSAGE (self), NULL);

  tensors = g_ptr_array_new_with_free_func (g_object_unref);
  for (guint i = 0; self->images != NULL && i < self->images->len; i++)
    g_ptr_array_add (tensors, ggo_image_dup_pixels (self->images->pdata[i]));
  return tensors;
}

gboolean
ggo_chat_message_is_like (GgoChatMessage *self, GgoChatMessage *other)
{
  guint n_images, n_other_images;

  for (int id = PROP_ROLE; self != other && id < N_PROPERTIES; id++)
    if (g_strcmp0 (self->values[id], other->values[id]) != 0)
      return FALSE;

  ggo_chat_message_peek_images (self, &n_images);
  ggo_chat_message_peek_images (other, &n_other_images);
  return n_images == n_other_images;
}
