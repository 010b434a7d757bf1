/* Makes what a classifier returns. */
#pragma once

#include "ggml-gobject/models/encoder/ggo-classification.h"
#include "ggml-gobject/models/encoder/ggo-encoder-config-private.h"
#include "ggml-gobject/models/encoder/ggo-labeled-span.h"
#include "ggml-gobject/text/tokenizer/ggo-text-span-private.h"

/* Fills @scores, which may be @logits, and returns the index of the best label. */
gsize ggo_labels_score (float *scores, const float *logits, gsize n_labels, GgoScoring scoring);

/* An array that owns a GgoClassification for each row of @logits, which it takes over. */
GPtrArray *ggo_classifications_new (const GgoEncoderConfig *config,
                                    float *logits,
                                    gsize n_texts,
                                    GCancellable *cancellable,
                                    GError **error);

/* As ggo_text_span_new(). */
GgoLabeledSpan *ggo_labeled_span_new (GgoTextCursor *cursor,
                                      gsize start,
                                      gsize end,
                                      const char *label,
                                      double score,
                                      GError **error);
