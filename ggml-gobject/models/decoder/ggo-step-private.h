/* Takes sequences through the model, one batch at a time. */
#pragma once

#include "ggml-gobject/models/decoder/ggo-sequence-private.h"

/* The next rows of a sequence. */
typedef struct
{
  GgoSequence *sequence;
  const gint32 *tokens; /* one for each row */
  int n_rows;
  int n_logits; /* how many of the last rows give logits */
  int priority;

  /*< private >*/
  GgoTensor *logits; /* of the whole batch */
  int first_logits;
} GgoStep;

void ggo_step_clear (GgoStep *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgoStep, ggo_step_clear)

/* Steps that have the same key and priority, and no rows of images, can be computed together. */
guint64 ggo_step_make_key (const GgoStep *self);

/* Computes one batch, with a plan from @plans. The sequences stay as they were. */
gboolean ggo_steps_compute (GgoStep *const *steps,
                            guint n_steps,
                            GgoPlanCache *plans,
                            GCancellable *cancellable,
                            GError **error);

/* The @index-th of its logits. */
GgoTensor *ggo_step_dup_logits (const GgoStep *self, int index, GError **error);

/* Adds the first @n_rows to the sequence. A recurrent cache takes all rows or none. */
void ggo_step_commit (const GgoStep *self, int n_rows);

/* Computes the next batch of @tokens, which start with the sequence's own and go on, and returns
 * the logits that follow it. A step that fails leaves the sequence as it was. */
GgoTensor *ggo_sequence_step (GgoSequence *self,
                              const gint32 *tokens,
                              gsize n_tokens,
                              GCancellable *cancellable,
                              GError **error);

/* How many tokens the next step towards @n_tokens computes. */
guint ggo_sequence_measure_step (GgoSequence *self, gsize n_tokens);

/* How many rows of guesses the step to @n_tokens has room for. It is negative unless that is one
 * short step of text, which any plan may compute. */
int ggo_sequence_count_spare_rows (GgoSequence *self, gsize n_tokens);

/* The plan for batches of @n_tokens, prepared, which stays in use from now on. */
GgoComputePlan *
ggo_sequence_pin_plan (GgoSequence *self, int n_tokens, GCancellable *cancellable, GError **error);
