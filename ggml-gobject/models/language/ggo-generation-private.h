/* The loop that generates one reply, for completion and for chat. */
#pragma once

#include "ggml-gobject/models/language/ggo-generate-options-private.h"
#include "ggml-gobject/models/language/ggo-reply-private.h"
#include "ggml-gobject/models/language/ggo-sequence-private.h"
#include "ggml-gobject/text/template/ggo-chat-message.h"

typedef struct
{
  GgoSequence *context;
  GgoGenerateOptions *options;

  /* One of these. The messages end with the user's, and lose their oldest turns if allowed. */
  const char *prompt;
  GPtrArray *messages;
  gboolean drop_old_turns;

  /* Both may be NULL. They are called on the generating thread; @chunk takes over its text. */
  GgoSequenceProgress progress;
  void (*chunk) (char *text, gpointer data);
  gpointer data;
} GgoGeneration;

/* Fills @reply as far as it gets, also on failure. */
gboolean ggo_generation_run (const GgoGeneration *self,
                             GgoReply *reply,
                             GCancellable *cancellable,
                             GError **error);
