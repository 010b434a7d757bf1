#pragma once

#include "ggml-gobject/core/plan/ggo-compute-graph-private.h"
#include "plan/plan.h"

/* What ggo_compute_plan_explain() gives: a line for each step, and a summary. */
char *ggo_plan_to_text (const GgePlan *plan, const GgeGraph *graph);
