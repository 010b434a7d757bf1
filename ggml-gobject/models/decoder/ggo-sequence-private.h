/* The tokens that a model has seen, its caches of them, and the plans that add more.
 * One call at a time may use a sequence. */
#pragma once

#include "ggml-gobject/core/plan/ggo-plan-cache-private.h"
#include "ggml-gobject/models/decoder/ggo-placed-images-private.h"

typedef struct GgoSequence
{
  GgoDecoder *decoder;
  int length;
  int priority;
  GArray *tokens; /* of gint32: those that the caches hold; negative for the rows of images */
  GgoCache *cache;
  guint64 adapters_checksum; /* of those that the tokens were read with */

  gboolean speculates;
  struct GgoSequence *draft; /* of a smaller model that guesses for it, or NULL */

  /*< private >*/
  GArray *loras;
  GPtrArray *images; /* see ggo_sequence_seek() */
  gboolean has_pinned_plan;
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

/* @draft may be NULL. Fails if its tokens are not those of the model. */
gboolean ggo_sequence_set_draft (GgoSequence *self, GgoDecoder *draft, GError **error);

/* The caller has the tokens, so all that a lost device costs is reading them again. */
gboolean ggo_sequence_replace_lost_cache (GgoSequence *self, GError **error);

/* Whether the cache can go on to @n_tokens. Otherwise it must seek, and read them all again. */
gboolean ggo_sequence_can_grow (GgoSequence *self, gsize n_tokens);

/* Checks that the sequence can become @tokens, and goes back to where it parts from them. That is
 * before their last at the latest, whose logits are wanted, and earlier if a cache cannot go
 * back to that very place. @images are placed among @tokens, and serve the steps that follow. */
gboolean ggo_sequence_seek (GgoSequence *self,
                            const gint32 *tokens,
                            gsize n_tokens,
                            GPtrArray *images,
                            GCancellable *cancellable,
                            GError **error);
