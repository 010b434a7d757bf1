/* How a model sets its reasoning apart from its answer. All strings are marked text. */
#pragma once

#include "ggml-gobject/text/template/ggo-chat-template.h"

typedef struct
{
  /* Both NULL if the model does not reason. */
  char *open, *close;
  /* The white space that it writes on both sides of @close. */
  char *before_close, *after_close;

  /* What may stand before an answer, the usual one first, and after it. Both lists may be empty. */
  char **answer_opens, **answer_closes;

  /* Harmony's and ATEM's replies are several messages. Each must start with a header, which is @open, one of
   * @answer_opens or a call's opening. @bridge comes before all but the first. Otherwise NULL. */
  char *bridge;

  /* Mistral's template refuses a reply with no content, as one is that was stopped in its
   * reasoning. This is what to show it instead, or NULL if there is no need. */
  GgoChatMessage *empty_reply;
} GgoReasoningFormat;

/* It belongs to @template. */
const GgoReasoningFormat *
ggo_reasoning_format_get (GgoChatTemplate *template, GCancellable *cancellable, GError **error);

/* Adds the variables by which templates turn thinking on or off to an open JSON object. */
void ggo_append_thinking_variables (GString *variables, gboolean think);
