#pragma once

#include "ggml-gobject/text/template/ggo-chat-template.h"

GgoTokenizer *ggo_chat_template_get_tokenizer (GgoChatTemplate *self);

/* A template that runs @source, and then @self. */
GgoChatTemplate *
ggo_chat_template_prepend (GgoChatTemplate *self, const char *source, GError **error);
