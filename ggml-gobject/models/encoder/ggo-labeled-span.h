#pragma once

#include "ggml-gobject/text/tokenizer/ggo-text-span.h"

G_BEGIN_DECLS

#define GGO_TYPE_LABELED_SPAN (ggo_labeled_span_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoLabeledSpan, ggo_labeled_span, GGO, LABELED_SPAN, GgoTextSpan)

GGO_AVAILABLE_IN_0_2
const char *ggo_labeled_span_get_label (GgoLabeledSpan *self);
GGO_AVAILABLE_IN_0_2
double ggo_labeled_span_get_score (GgoLabeledSpan *self);

G_END_DECLS
