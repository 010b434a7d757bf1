/* A graph, and the plans that were made of it for the latest kinds of input. Reference-counted,
 * and for one call at a time. */
#pragma once

#include "ggml-gobject/core/plan/ggo-plan-cache-private.h"
#include "ggml-gobject/onnx/ggo-onnx-graph-private.h"

typedef struct
{
  GgoOnnxGraph *graph;
  GgoPlanCache *cache;
} GgoOnnxPlans;

typedef struct
{
  GHashTable *inputs; /* name → tensor */
  GStrv backends;
  int max_plans;
  int n_threads;
  int priority;
  GgoPlanUse use;
} GgoOnnxQuery;

GgoOnnxPlans *ggo_onnx_plans_new_take (GgoOnnxGraph *graph);
void ggo_onnx_plans_unref (GgoOnnxPlans *self);

/* Finds or makes the plan, which the cache owns. Then removes from the query the inputs that the
 * plan does not take. */
GgoComputePlan *ggo_onnx_plans_get (GgoOnnxPlans *self,
                                    GgoOnnxQuery *query,
                                    GCancellable *cancellable,
                                    GError **error);
