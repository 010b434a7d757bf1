#pragma once

#include "ggml-gobject/text/template/ggo-chat-message.h"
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

/* An assistant's message whose @tokens, which are in order, are tokens again in later prompts.
 * Those that a stop string has cut from @text are left out. */
GgoChatMessage *ggo_chat_message_new_reply (GgoTokenizer *tokenizer,
                                            const char *text,
                                            const GgoControlToken *tokens,
                                            gsize n_tokens);
