/* Turns a text, or as much of a conversation as fits, into the tokens that a reply follows. */
#pragma once

#include "ggml-gobject/models/decoder/ggo-decoder-private.h"
#include "ggml-gobject/models/generation/ggo-generate-options-private.h"
#include "ggml-gobject/models/generation/ggo-reply-private.h"

/* It borrows all that it points to, except for @images. */
typedef struct
{
  const GgoDecoder *decoder;
  const GgoGenerateOptions *options;

  /* The text to continue, or the content of the last message. */
  const char *text;
  /* With no text: the tokens to continue, as they are. */
  const gint32 *tokens;
  guint n_tokens;

  /* NULL for a completion. A turn is a user's message and what follows it; system messages at the
   * start belong to none. */
  const GPtrArray *messages;
  gboolean drop_old_turns;
  guint n_dropped_turns; /* the oldest, which the model does not see */
  const GPtrArray *tools;
  GgoChatTemplate *template;
  const char *variables;
  int max_image_tokens;
  GPtrArray *images; /* those of the messages, as ggo_prompt_encode() has placed them; or NULL */
  GgoChatMessage *empty_reply; /* see GgoReasoningFormat */

  /* The reply to go on with, which is not among @messages, or NULL. And where it came from, if the
   * tokens of that still spell it. */
  GgoChatMessage *continued;
  const GgoReply *continued_reply;
} GgoPrompt;

/* The most tokens that the model can be given, and the setting that says so. */
typedef struct
{
  guint n_tokens;
  gboolean is_max_length; /* and not the context's length */
} GgoTokenLimit;

/* Gives an array of gint32, or fails if that does not fit. If it may, it first drops turns until
 * there is room for the @n_generated tokens that the reply has so far, and for more. */
GArray *ggo_prompt_encode (GgoPrompt *self,
                           GgoTokenLimit room,
                           guint n_generated,
                           GCancellable *cancellable,
                           GError **error);

/* Whether ggo_prompt_encode() could drop another turn. */
gboolean ggo_prompt_can_shrink (const GgoPrompt *self);

/* How many of @messages come before the first turn that the model sees. */
guint ggo_prompt_find_turn (const GPtrArray *messages, guint n_dropped_turns);
