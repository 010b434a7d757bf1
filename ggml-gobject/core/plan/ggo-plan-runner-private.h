/* The memory of a plan. Calls hold a reference, so that it outlasts a release(). */
#pragma once

#include "ggml-gobject/core/plan/ggo-compute-graph-private.h"
#include "ggml-gobject/core/plan/ggo-plan-settings-private.h"
#include "ggml-gobject/core/tensor/ggo-constant-pool-private.h"

typedef struct
{
  GgeGraph *graph;
  GHashTable *input_index;     /* name → its place in graph->inputs */
  GPtrArray *resources;        /* what a run queues on: first the runner, then each state */
  gboolean invokes;            /* whether the graph has operators that run on the caller */
  gboolean holds_only_weights; /* set before any call */
  GgoConstantPool *constants;  /* likewise, or NULL: where folded constants are shared */
  int avoids_device;           /* atomic; set for good once a device has failed */
  guint64 work;                /* see ggo_graph_estimate_work() */

  /* These belong to the call whose turn it is. */
  GgePlan *engine;         /* NULL until prepared */
  GgoPlanOptions *options; /* what that was made from */
  gboolean avoided_device; /* likewise */
  GgePlan *cancelled; /* a half-made plan, in which the next preparation finds packed weights */
  GArray *trace;      /* GgoTraceEvents of the last run, or NULL */
} GgoPlanRunner;

GgoPlanRunner *ggo_plan_runner_new (GgeGraph *graph);
GgoPlanRunner *ggo_plan_runner_ref (GgoPlanRunner *self);
void ggo_plan_runner_unref (GgoPlanRunner *self);

/* Whether the runner can run with @options as it is. */
gboolean ggo_plan_runner_is_prepared (GgoPlanRunner *self, const GgoPlanOptions *options);

/* Comes after @engine, which may be NULL, has failed. */
void ggo_plan_runner_note_failure (GgoPlanRunner *self, const GgePlan *engine);

/* On failure the runner keeps the plan that it had. */
gboolean ggo_plan_runner_prepare (GgoPlanRunner *self,
                                  GgoPlanOptions *options,
                                  const GgeControl *control,
                                  GgeError *failure);
