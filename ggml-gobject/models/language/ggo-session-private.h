#pragma once

#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/models/language/ggo-sequence-private.h"
#include "ggml-gobject/models/language/ggo-session.h"

/* What the calls of a session share with it. A release leaves it to those in flight. */
typedef struct
{
  GgoDecoder *decoder;
  GgoSequence *sequence; /* made by the first call */
} GgoSessionCore;

struct _GgoSession
{
  GObject parent_instance;

  /* Set at construction. */
  GgoLanguageModel *model;
  int context_length;

  /* Under the mutex. */
  GgoMutex mutex;
  GgoSessionCore *core;
  GPtrArray *messages;   /* replaced, never changed */
  guint n_dropped_turns; /* of those: the oldest, which the model no longer sees */
  GPtrArray *tools;      /* of GgoTool; replaced, never changed */
  GgoReply *last_reply;
  char *system_prompt;
  gboolean drop_old_turns;
  int priority;
  int n_cached_tokens;
};

void ggo_session_core_unref (GgoSessionCore *core);

/* Fails if @messages end with calls of which some have no result. */
gboolean ggo_session_check_results (const GPtrArray *messages, GError **error);
