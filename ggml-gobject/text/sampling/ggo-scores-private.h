/* A row of logits on its way through the samplers. It is copied when it is first changed. */
#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"
#include "ggml-gobject/text/grammar/ggo-matcher-private.h"

typedef struct
{
  const float *values;
  gsize length;
  GBytes *original;
  float *copy; /* or NULL */
} GgoScores;

/* Fails unless @logits is one row of F32. */
gboolean ggo_scores_init (GgoScores *self, GgoTensor *logits, GError **error);
void ggo_scores_clear (GgoScores *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgoScores, ggo_scores_clear)

/* The values, to change; NULL for lack of memory. */
float *ggo_scores_edit (GgoScores *self, GError **error);

/* Sets all that @mask, which may be NULL, does not allow to minus infinity. */
gboolean ggo_scores_mask (GgoScores *self, const GgoTokenMask *mask, GError **error);

/* A tensor with a copy of the values. */
GgoTensor *ggo_scores_to_tensor (const GgoScores *self, GError **error);

/* Fails unless each of @tokens has a score. */
gboolean ggo_scores_check_tokens (const GgoScores *self,
                                  const gint32 *tokens,
                                  gsize n_tokens,
                                  GError **error);
