#pragma once

#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/models/decoder/ggo-sequence-private.h"
#include "ggml-gobject/models/language/ggo-session.h"

/* What the calls of a session share with it. A release leaves it to those in flight. */
typedef struct
{
  GgoDecoder *decoder;
  GgoSequence *sequence; /* made by the first call */

  /* Under the session's mutex: GgoScaledLoras, replaced and never changed; or NULL. */
  GArray *loras;
} GgoSessionCore;

struct _GgoSession
{
  GObject parent_instance;

  /* Set at construction. */
  GgoLanguageModel *model;
  int context_length;
  gboolean has_own_length; /* and not the model's */

  /* Under the mutex. */
  GgoMutex mutex;
  GgoSessionCore *core;
  GPtrArray *messages;   /* replaced, never changed */
  guint n_dropped_turns; /* of those: the oldest, which the model no longer sees */
  GPtrArray *tools;      /* of GgoTool; replaced, never changed */
  GgoReply *last_reply;
  char *system_prompt;
  gboolean drop_old_turns;
  int max_image_tokens;
  gboolean speculate;
  GgoLanguageModel *draft_model;
  int priority;
  int n_cached_tokens;
};

/* Takes over @decoder. */
GgoSessionCore *ggo_session_core_new (GgoDecoder *decoder);
void ggo_session_core_unref (GgoSessionCore *core);

/* Fails for NULL. */
gboolean ggo_session_core_check (const GgoSessionCore *core, GError **error);

/* The first thing in a call that runs the model: makes the sequence, and gives it the adapters and
 * the draft model. */
gboolean ggo_session_core_begin (GgoSessionCore *core, GgoSession *session, GError **error);

/* Fails if @messages end with calls of which some have no result. With @may_skip, all may have none.
 * Results for only some would pass for those of the first calls. */
gboolean ggo_session_check_results (const GPtrArray *messages, gboolean may_skip, GError **error);
