#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

G_BEGIN_DECLS

#define GGO_TYPE_CLASSIFICATION (ggo_classification_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoClassification, ggo_classification, GGO, CLASSIFICATION, GObject)

GGO_AVAILABLE_IN_0_2
const char *ggo_classification_get_label (GgoClassification *self);
GGO_AVAILABLE_IN_0_2
double ggo_classification_get_score (GgoClassification *self);
GGO_AVAILABLE_IN_0_2
const char *const *ggo_classification_get_labels (GgoClassification *self);
GGO_AVAILABLE_IN_0_2
const float *ggo_classification_get_scores (GgoClassification *self, gsize *n_labels);
GGO_AVAILABLE_IN_0_2
const float *ggo_classification_get_logits (GgoClassification *self, gsize *n_labels);

G_END_DECLS
