#pragma once

#include "ggml-gobject/models/generation/ggo-reply.h"

/* Written by the call that generates it, and immutable once anyone else has it. */
struct _GgoReply
{
  GObject parent_instance;

  char *text;
  char *reasoning;
  GPtrArray *tool_calls;
  gboolean is_json;          /* it was held to a schema */
  GArray *tokens;            /* of gint32 */
  GArray *log_probabilities; /* of GgoLogProbabilities, for each token if for any */
  GgoFinishReason finish_reason;
  int n_prompt_tokens;
  int n_reused_tokens;
  int n_guessed_tokens;
  int n_dropped_turns;
  double prompt_seconds;
  double generate_seconds;

  /* For going on with it: the message that it became, and the tokens from its given beginning on.
   * The tokens are NULL if they say more than the message, as after a stop string. */
  GgoChatMessage *message;
  GArray *all_tokens;
  gboolean starts_in_reasoning;
};
