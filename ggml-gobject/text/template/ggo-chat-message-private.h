#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/text/template/ggo-chat-message.h"
#include "ggml-gobject/text/template/ggo-image-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer.h"

/* The field that says which parts of a reply were control tokens. It is a list of strings of text
 * and of objects with a "token", which are "hidden" if the content does not spell them. */
#define GGO_MODEL_OUTPUT_FIELD "model_output"

/* A control token that a model produced when its reply had @offset bytes of text. A special token
 * adds nothing to the text, and any other is spelled there. */
typedef struct
{
  gsize offset;
  gint32 id;
} GgoControlToken;

/* Adds that field to an open JSON object, unless there are no @tokens. They are GgoControlTokens,
 * in order. Those that a stop string has cut from @text are left out. */
void ggo_append_model_output (GString *fields,
                              GgoTokenizer *tokenizer,
                              const char *text,
                              const GArray *tokens);

/* The fields in which templates look for reasoning. A reply uses the first. */
extern const char *const ggo_reasoning_fields[];

/* As ggo_chat_message_new_from_json(). */
GgoChatMessage *ggo_chat_message_new_from_value (const GgoJson *root, GError **error);

/* NULL if there are none, or if they are no JSON. */
GgoJsonDocument *ggo_chat_message_parse_fields (GgoChatMessage *self);

/* As ggo_chat_message_to_json(), but leaves out the images. */
char *ggo_chat_message_dup_json (GgoChatMessage *self, GError **error);

GgoImage *const *ggo_chat_message_peek_images (GgoChatMessage *self, guint *n_images);

/* Takes over @image. Nobody else may have @self yet. */
void ggo_chat_message_take_image (GgoChatMessage *self, GgoImage *image);

/* Images are compared only by their number, since their pixels may take long to compute. */
gboolean ggo_chat_message_is_like (GgoChatMessage *self, GgoChatMessage *other);
