#pragma once

#include "ggml-gobject/core/plan/ggo-compute-plan.h"
#include "ggml-gobject/debug/ggo-comparison.h"

G_BEGIN_DECLS

#define GGO_TYPE_TRACER (ggo_tracer_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoTracer, ggo_tracer, GGO, TRACER, GObject)

GGO_AVAILABLE_IN_ALL
GgoTracer *ggo_tracer_new (GgoComputePlan *plan);
GGO_AVAILABLE_IN_ALL
GPtrArray *ggo_tracer_get_nodes (GgoTracer *self, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTracedNode *ggo_tracer_find (GgoTracer *self, const char *name, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTracedNode *ggo_tracer_find_non_finite (GgoTracer *self, GError **error);
GGO_AVAILABLE_IN_ALL
char *ggo_tracer_to_string (GgoTracer *self);
GGO_AVAILABLE_IN_ALL
void ggo_tracer_release (GgoTracer *self);

G_END_DECLS
