/* Lets the layers above core see observed values on the thread that does a call's work, so that
 * reading them holds up no main context. */
#pragma once

#include "ggml-gobject/core/plan/ggo-compute-plan.h"

/* The first member of an atomic reference-counted box. Its functions reach binding code only as
 * a GgoCallFunc does. */
typedef struct GgoInspector
{
  void (*begin_run) (struct GgoInspector *self);
  /* Gets every observed node, whoever chose it. FALSE fails the run with @error. */
  gboolean (*inspect) (struct GgoInspector *self,
                       GgoComputeGraph *graph,
                       GgoTensor *tensor,
                       GError **error);
  GDestroyNotify clear; /* may be called on any thread */
  GStrv globs;          /* what the plan observes for its sake */
} GgoInspector;

void ggo_inspector_unref (gpointer self);

void ggo_compute_plan_add_inspector (GgoComputePlan *self, GgoInspector *inspector);
void ggo_compute_plan_remove_inspector (GgoComputePlan *self, GgoInspector *inspector);

/* For a run. Gives the inspectors that it calls, or NULL, which ggo_inspectors_show() accepts. */
GPtrArray *ggo_inspectors_begin_run (GgoComputePlan *plan);
gboolean ggo_inspectors_show (GPtrArray *inspectors,
                              GgoComputeGraph *graph,
                              GgoTensor *tensor,
                              GError **error);
