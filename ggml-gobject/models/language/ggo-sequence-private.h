/* The tokens that a model has seen, their keys and values, and the plans that add more.
 * One call at a time may use a context. */
#pragma once

#include "ggml-gobject/models/language/ggo-decoder-private.h"

typedef struct
{
  GgoDecoder *decoder;
  int length;
  int n_threads;
  int priority;
  GArray *tokens; /* of gint32: those whose keys and values are whole */

  /*< private >*/
  GPtrArray *cache;
  GgoComputePlan *plans[GGO_MAX_BATCH + 1]; /* by the number of tokens */
  guint8 pinned[GGO_MAX_BATCH + 1];
  GSList
      *retired; /* pinned plans that were released; a binding's objects must not end on a worker */
} GgoSequence;

/* Takes the share of the new tokens that are done. */
typedef void (*GgoSequenceProgress) (double fraction, gpointer data);

/* A @length of 0 is the decoder's. */
GgoSequence *ggo_sequence_new (GgoDecoder *decoder, int length, GError **error);
void ggo_sequence_free (GgoSequence *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoSequence, ggo_sequence_free)

/* The plan for batches of @n_tokens, prepared, which stays in use from now on. */
GgoComputePlan *
ggo_sequence_pin_plan (GgoSequence *self, int n_tokens, GCancellable *cancellable, GError **error);

/* How many of @tokens ggo_sequence_evaluate() would not compute again. */
gsize ggo_sequence_count_reusable (GgoSequence *self, const gint32 *tokens, gsize n_tokens);

/* Makes @tokens the context, and returns the logits that follow them. After a failure, the
 * batches that were finished stay. @progress may be NULL. */
GgoTensor *ggo_sequence_evaluate (GgoSequence *self,
                                  const gint32 *tokens,
                                  gsize n_tokens,
                                  GgoSequenceProgress progress,
                                  gpointer data,
                                  GCancellable *cancellable,
                                  GError **error);
