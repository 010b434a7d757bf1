#pragma once

#include "ggml-gobject/text/template/ggo-chat-template.h"

GgoTokenizer *ggo_chat_template_get_tokenizer (GgoChatTemplate *self);

/* A template that runs @source, and then @self. */
GgoChatTemplate *
ggo_chat_template_prepend (GgoChatTemplate *self, const char *source, GError **error);

/* How a model writes an image. */
typedef struct
{
  const char *placeholder;    /* a control token, which stands once for each image */
  const char *spelling;       /* with the tokens around it, for a template that takes only text */
  const char *before, *after; /* text to add around the placeholder */
} GgoImageFormat;

/* As ggo_chat_template_encode(), within a call. @format may be NULL. */
GArray *ggo_chat_template_encode_full (GgoChatTemplate *self,
                                       const GPtrArray *messages,
                                       GgoTemplateOptions *options,
                                       const GgoImageFormat *format,
                                       GCancellable *cancellable,
                                       GError **error);
