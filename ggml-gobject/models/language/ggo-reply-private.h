#pragma once

#include "ggml-gobject/models/language/ggo-reply.h"

/* Written by the call that generates it, and immutable once anyone else has it. */
struct _GgoReply
{
  GObject parent_instance;

  char *text;
  GArray *tokens; /* of gint32 */
  GgoFinishReason finish_reason;
  int n_prompt_tokens;
  int n_reused_tokens;
  int n_dropped_turns;
  double prompt_seconds;
  double generate_seconds;
};
