#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

G_BEGIN_DECLS

#define GGO_TYPE_PLAN_STEP (ggo_plan_step_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoPlanStep, ggo_plan_step, GGO, PLAN_STEP, GObject)

GGO_AVAILABLE_IN_ALL
const char *ggo_plan_step_get_operation (GgoPlanStep *self);
GGO_AVAILABLE_IN_ALL
const char *const *ggo_plan_step_get_node_names (GgoPlanStep *self);
GGO_AVAILABLE_IN_ALL
const char *const *ggo_plan_step_get_node_operations (GgoPlanStep *self);
GGO_AVAILABLE_IN_ALL
gboolean ggo_plan_step_get_added (GgoPlanStep *self);
GGO_AVAILABLE_IN_ALL
const char *ggo_plan_step_get_backend (GgoPlanStep *self);
GGO_AVAILABLE_IN_ALL
const char *ggo_plan_step_get_reason (GgoPlanStep *self);
GGO_AVAILABLE_IN_ALL
const char *ggo_plan_step_get_packing (GgoPlanStep *self);
GGO_AVAILABLE_IN_ALL
guint64 ggo_plan_step_get_packed_size (GgoPlanStep *self);
GGO_AVAILABLE_IN_ALL
guint64 ggo_plan_step_get_result_size (GgoPlanStep *self);
GGO_AVAILABLE_IN_ALL
gboolean ggo_plan_step_get_in_arena (GgoPlanStep *self);
GGO_AVAILABLE_IN_ALL
gint64 ggo_plan_step_get_n_tiles (GgoPlanStep *self);
GGO_AVAILABLE_IN_ALL
gboolean ggo_plan_step_get_ran (GgoPlanStep *self);

G_END_DECLS
