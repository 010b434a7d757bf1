/* Guesses how a reply goes on, from an earlier passage that it seems to repeat or with a draft
 * model, and only as far as checking the guesses is likely to pay. */
#pragma once

#include "ggml-gobject/models/decoder/ggo-sequence-private.h"

typedef struct GgoGuesser GgoGuesser;

/* It borrows @draft, which may be NULL. The rest is about the model that checks the guesses. */
GgoGuesser *ggo_guesser_new (GgoSequence *draft, int vocabulary_size, gboolean is_recurrent);
void ggo_guesser_free (GgoGuesser *self);

/* Fills @guesses with at most @max_guesses tokens to follow @tokens, and returns how many. They go into
 * one step with the @n_unread last of @tokens. @tokens end up as they were. */
int ggo_guesser_guess (GgoGuesser *self,
                       GArray *tokens,
                       int n_unread,
                       int max_guesses,
                       gint32 *guesses,
                       GCancellable *cancellable);

/* Tells it how long the model took for a step. */
void ggo_guesser_note_step (GgoGuesser *self, int n_rows, gint64 microseconds);
