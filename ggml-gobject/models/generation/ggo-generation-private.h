/* Generates one reply, for completion and for chat, a step at a time. A step encodes the prompt,
 * or runs the model on one batch. Between steps a generation holds no thread and no lock.
 * Its steps are those of a call, which must yield after each, and go on until the last. */
#pragma once

#include "ggml-gobject/models/decoder/ggo-sequence-private.h"
#include "ggml-gobject/models/generation/ggo-prompt-private.h"
#include "ggml-gobject/models/generation/ggo-reply-private.h"
#include "ggml-gobject/text/template/ggo-chat-message.h"

typedef struct _GgoGeneration GgoGeneration;

/* These are called within a step. */
typedef struct
{
  void (*progress) (double fraction, gpointer data);                /* of the prompt's new tokens */
  void (*chunk) (char *text, gboolean is_reasoning, gpointer data); /* takes over @text */
  gpointer data;
} GgoGenerationListener;

/* Borrows @sequence, and what @prompt points to. @listener may be NULL. */
GgoGeneration *ggo_generation_new (GgoSequence *sequence,
                                   const GgoPrompt *prompt,
                                   const GgoGenerationListener *listener);
void ggo_generation_free (GgoGeneration *self);

/* The size of the first step, which tokenizes @text, in the unit of the others. */
guint64 ggo_generation_measure_start (const char *text);

/* Takes a step, and returns how many tokens the next one computes. 0 means that the reply has
 * ended, or with @error set, that it has failed. */
guint ggo_generation_step (GgoGeneration *self, GCancellable *cancellable, GError **error);

/* How many bytes of chunks, of each kind. */
typedef struct
{
  gsize answer, reasoning;
} GgoChunkCounts;

/* Makes the reply, once no more steps follow. Unless @delivered is NULL, it has no more text than
 * that. @failure, which may be NULL, is what the call fails with. In a chat, the reply also has its
 * message. */
GgoReply *ggo_generation_make_reply (GgoGeneration *self,
                                     const GgoChunkCounts *delivered,
                                     const GError *failure);
