/* What the tokens of a reply say: its reasoning, its answer and its calls. */
#pragma once

#include "ggml-gobject/models/generation/ggo-prompt-private.h"
#include "ggml-gobject/models/generation/ggo-text-stream-private.h"
#include "ggml-gobject/text/tools/ggo-reply-guide-private.h"

typedef struct
{
  GgoReplyRules rules;
  GgoReplyGuide *guide; /* takes the tokens, and fills the streams */
  GgoTextStream reasoning, answer;
  GPtrArray *calls; /* of GgoToolCall; none until the model has ended the reply */

  gboolean starts_in_reasoning;
  /* In a reply that is continued, the bytes that the caller had before. */
  gsize n_known_reasoning, n_known_answer;

  /*< private >*/
  GPtrArray *callable;
  char *variables;
} GgoReplyText;

void ggo_reply_text_init (GgoReplyText *self);
void ggo_reply_text_clear (GgoReplyText *self);

/* Works out what the reply is held to, and gives @prompt its template and variables. */
gboolean ggo_reply_text_prepare (GgoReplyText *self,
                                 GgoPrompt *prompt,
                                 GCancellable *cancellable,
                                 GError **error);

/* Starts the reply that follows @tokens, and appends those of its beginning, if it has one. Only
 * the text after that can meet one of @stops, which are borrowed. */
gboolean ggo_reply_text_start (GgoReplyText *self,
                               const GgoPrompt *prompt,
                               GArray *tokens,
                               const char *const *stops,
                               GCancellable *cancellable,
                               GError **error);

/* For a reply that the model has ended. */
gboolean ggo_reply_text_finish (GgoReplyText *self,
                                const GgoPrompt *prompt,
                                GCancellable *cancellable,
                                GError **error);

/* @reply as a message, in which the control tokens of its answer stay tokens. */
GgoChatMessage *ggo_reply_text_make_message (GgoReplyText *self, GgoReply *reply);
