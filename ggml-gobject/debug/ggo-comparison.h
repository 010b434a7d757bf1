#pragma once

#include "ggml-gobject/debug/ggo-traced-node.h"

G_BEGIN_DECLS

#define GGO_TYPE_COMPARISON (ggo_comparison_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoComparison, ggo_comparison, GGO, COMPARISON, GObject)

GGO_AVAILABLE_IN_ALL
GgoTracedNode *ggo_comparison_get_first_divergent (GgoComparison *self);
GGO_AVAILABLE_IN_ALL
double ggo_comparison_get_difference (GgoComparison *self);
GGO_AVAILABLE_IN_ALL
const char *const *ggo_comparison_get_compared (GgoComparison *self);
GGO_AVAILABLE_IN_ALL
const char *const *ggo_comparison_get_missing (GgoComparison *self);
GGO_AVAILABLE_IN_ALL
char *ggo_comparison_to_string (GgoComparison *self);

G_END_DECLS
