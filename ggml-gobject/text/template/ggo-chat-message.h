#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

#define GGO_TYPE_CHAT_MESSAGE (ggo_chat_message_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoChatMessage, ggo_chat_message, GGO, CHAT_MESSAGE, GObject)

GGO_AVAILABLE_IN_ALL
GgoChatMessage *ggo_chat_message_new (const char *role, const char *content);

GGO_AVAILABLE_IN_0_2
GgoChatMessage *ggo_chat_message_new_with_images (const char *role,
                                                  const char *content,
                                                  GgoTensor **images,
                                                  gsize n_images,
                                                  GError **error);

GGO_AVAILABLE_IN_0_2
GgoChatMessage *ggo_chat_message_new_from_json (const char *json, GError **error);

GGO_AVAILABLE_IN_0_2
char *ggo_chat_message_to_json (GgoChatMessage *self, GError **error);

GGO_AVAILABLE_IN_ALL
const char *ggo_chat_message_get_role (GgoChatMessage *self);

GGO_AVAILABLE_IN_ALL
const char *ggo_chat_message_get_content (GgoChatMessage *self);

GGO_AVAILABLE_IN_ALL
const char *ggo_chat_message_get_fields (GgoChatMessage *self);

GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_chat_message_get_images (GgoChatMessage *self);

GGO_AVAILABLE_IN_0_2
char *ggo_chat_message_dup_reasoning (GgoChatMessage *self);

G_END_DECLS
