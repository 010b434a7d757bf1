/* The tokens that a model has seen, its caches of them, and the plans that add more.
 * One call at a time may use a sequence. */
#pragma once

#include "ggml-gobject/core/plan/ggo-plan-cache-private.h"
#include "ggml-gobject/models/decoder/ggo-decoder-private.h"

typedef struct
{
  GgoDecoder *decoder;
  int length;
  int priority;
  GArray *tokens; /* of gint32: those that the caches hold */
  GgoCache *cache;
  guint64 adapters_checksum; /* of those that the tokens were read with */

  /*< private >*/
  GArray *loras;
  guint max_tokens_held; /* the cache has memory for as many */
  GgoPlanCache *plans;
} GgoSequence;

/* A @length of 0 is the decoder's. */
GgoSequence *ggo_sequence_new (GgoDecoder *decoder, int length, GError **error);
void ggo_sequence_free (GgoSequence *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoSequence, ggo_sequence_free)

/* One that counts @tokens as seen. The caller must add all parts to its cache. */
GgoSequence *ggo_sequence_new_unfilled (GgoDecoder *decoder,
                                        int length,
                                        const gint32 *tokens,
                                        gsize n_tokens,
                                        const GgoCacheOutline *outline,
                                        GError **error);

/* If a device has failed the sequence, has the whole model do without it. */
void ggo_sequence_share_failure (GgoSequence *self);

/* Whether there is anything to copy or save. @self may be NULL. */
gboolean ggo_sequence_has_contents (GgoSequence *self);
GgoSequence *ggo_sequence_copy (GgoSequence *self, GCancellable *cancellable, GError **error);

/* @loras are GgoScaledLoras that never change, or NULL. Tokens read with others are forgotten. */
void ggo_sequence_set_loras (GgoSequence *self, GArray *loras);

/* The plan for batches of @n_tokens, prepared, which stays in use from now on. */
GgoComputePlan *
ggo_sequence_pin_plan (GgoSequence *self, int n_tokens, GCancellable *cancellable, GError **error);

/* Checks that the sequence can become @tokens, and goes back to where it parts from them. That is
 * before their last at the latest, whose logits are wanted, and earlier if a cache cannot go
 * back to that very place. */
gboolean ggo_sequence_seek (GgoSequence *self,
                            const gint32 *tokens,
                            gsize n_tokens,
                            GCancellable *cancellable,
                            GError **error);

/* Computes the next batch of @tokens, which start with the sequence's own and go on, and returns
 * the logits that follow it. A step that fails leaves the sequence as it was. */
GgoTensor *ggo_sequence_step (GgoSequence *self,
                              const gint32 *tokens,
                              gsize n_tokens,
                              GCancellable *cancellable,
                              GError **error);

/* How many tokens the next step towards @n_tokens computes. */
guint ggo_sequence_measure_step (GgoSequence *self, gsize n_tokens);
