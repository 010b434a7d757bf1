#pragma once

#include "ggml-gobject/text/template/ggo-chat-message.h"
#include "ggml-gobject/text/template/ggo-template-options.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer.h"

G_BEGIN_DECLS

#define GGO_TYPE_CHAT_TEMPLATE (ggo_chat_template_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoChatTemplate, ggo_chat_template, GGO, CHAT_TEMPLATE, GObject)

GGO_AVAILABLE_IN_ALL
GgoChatTemplate *
ggo_chat_template_new (const char *source, GgoTokenizer *tokenizer, GError **error);

GGO_AVAILABLE_IN_ALL
GgoChatTemplate *ggo_chat_template_new_for_tokenizer (GgoTokenizer *tokenizer, GError **error);

GGO_AVAILABLE_IN_ALL
const char *ggo_chat_template_get_source (GgoChatTemplate *self);

GGO_AVAILABLE_IN_ALL
char *ggo_chat_template_render (GgoChatTemplate *self,
                                GgoChatMessage **messages,
                                gsize n_messages,
                                GgoTemplateOptions *options,
                                GCancellable *cancellable,
                                GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_chat_template_render_async (GgoChatTemplate *self,
                                     GgoChatMessage **messages,
                                     gsize n_messages,
                                     GgoTemplateOptions *options,
                                     GCancellable *cancellable,
                                     GAsyncReadyCallback callback,
                                     gpointer user_data);

GGO_AVAILABLE_IN_ALL
char *ggo_chat_template_render_finish (GgoChatTemplate *self, GAsyncResult *result, GError **error);

GGO_AVAILABLE_IN_ALL
GArray *ggo_chat_template_encode (GgoChatTemplate *self,
                                  GgoChatMessage **messages,
                                  gsize n_messages,
                                  GgoTemplateOptions *options,
                                  GCancellable *cancellable,
                                  GError **error);

GGO_AVAILABLE_IN_ALL
void ggo_chat_template_encode_async (GgoChatTemplate *self,
                                     GgoChatMessage **messages,
                                     gsize n_messages,
                                     GgoTemplateOptions *options,
                                     GCancellable *cancellable,
                                     GAsyncReadyCallback callback,
                                     gpointer user_data);

GGO_AVAILABLE_IN_ALL
GArray *
ggo_chat_template_encode_finish (GgoChatTemplate *self, GAsyncResult *result, GError **error);

G_END_DECLS
