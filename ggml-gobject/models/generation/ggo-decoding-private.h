/* Gets a reply its logits, token after token, in the cheapest way: in one batch with other replies of
 * the model, or together with those of guessed tokens, or by a step of their own. The bits are the
 * same in each case. */
#pragma once

#include "ggml-gobject/models/decoder/ggo-sequence-private.h"

typedef struct GgoDecoding GgoDecoding;

/* For the call on this thread. It borrows @sequence, which nobody else may touch until it is freed,
 * and @tokens, to which the caller adds once it has the logits that follow them. */
GgoDecoding *ggo_decoding_new (GgoSequence *sequence, GArray *tokens, GCancellable *cancellable);

/* Not after a step that has only begun. */
void ggo_decoding_free (GgoDecoding *self);

/* Gives the logits that follow the tokens. Without them and without @error, the step has only begun,
 * and the call must yield and then try again. At most @n_wanted tokens will be added. */
GgoTensor *ggo_decoding_step (GgoDecoding *self, int n_wanted, GError **error);

/* How many rows the next step computes. */
guint ggo_decoding_measure_step (GgoDecoding *self);

/* Leaves the sequence as if nothing had been guessed. If that fails, it only holds fewer tokens. */
void ggo_decoding_finish (GgoDecoding *self);

/* How many tokens have needed no step, because they had been guessed. */
int ggo_decoding_count_guessed (GgoDecoding *self);
