#pragma once

#include "ggml-gobject/core/plan/ggo-plan-step.h"
#include "plan/plan.h"

GgoPlanStep *ggo_plan_step_new (const GgeGraph *graph, const GgeStepReport *report);
