/* A plan: a graph that was fused, packed, scheduled and given its memory, to run many times.
 * One thread at a time may use a plan, and the caller orders runs that share state. */
#pragma once

#include "graph/graph.h"
#include "runtime/control.h"

typedef struct GgePlan GgePlan;

/* All zeros gives the defaults. */
typedef struct
{
  /* Back ends in order of preference, NULL-terminated. NULL or empty: choose by cost. */
  const char *const *backends;
  bool avoid_device;   /* although the list names one, since that has failed */
  bool only_constants; /* it is never run, and only holds them where a whole plan would */
  bool no_fusion;
  bool no_folding; /* neither constants nor common subexpressions */

  /* The first step of observing: asked once for each node of the graph, in order. */
  bool (*wants) (const GgeNode *node, void *data);
  /* Optional: gives a reference to @value, a folded constant, or to an equal buffer that other
   * plans use. What is packed or uploaded from that is shared too. */
  GgeBuffer *(*share) (GgeBuffer *value, void *data);
  void *data;

  /* If not NULL, a plan that fails is left here, with the weights packed so far, and is good only
   * for gge_plan_free() and gge_plan_has_device_failed().
   * Giving that memory back takes longer than an abort may. */
  GgePlan **failed_plan;

  /* For tests: one more back end with a device, which the list may name. */
  const struct GgeBackend *test_backend;
} GgePlanOptions;

/* The second step of observing: called on the caller, in graph order, while nothing else of
 * the run is going on. @value is a dense copy that may be referenced and kept. @type is the
 * node's, but F32 if that is quantized along another axis than the last. False ends the run
 * with GGE_ERROR_STOPPED. Gets the control's data. */
typedef bool (*GgeObserver) (const GgeNode *node, GgeType type, GgeBuffer *value, void *data);

/* Prepares a plan, which holds a reference to @graph. */
GgePlan *gge_plan_new (GgeGraph *graph,
                       const GgePlanOptions *options,
                       const GgeControl *control,
                       GgeError *error);
void gge_plan_free (GgePlan *plan); /* accepts NULL */

/* @inputs go with graph->inputs: dense, aligned data, or NULL for one that this run does not
 * need. On success @outputs receives a reference for each of graph->outputs. No later run
 * touches a buffer that the caller still references. @observer may be NULL. */
bool gge_plan_run (GgePlan *plan,
                   const void *const *inputs,
                   GgeBuffer **outputs,
                   const GgeControl *control,
                   GgeObserver observer,
                   GgeError *error);

/* Whether the plan's device is lost, so that each run would fail and it must be made again. A run
 * that needs state which was only on a lost device fails with GGE_ERROR_LOST too, but only once: the
 * state is zeros from then on. */
bool gge_plan_is_stale (const GgePlan *plan);

/* Whether preparing or a run has failed because of the device, and might not without it. */
bool gge_plan_has_device_failed (const GgePlan *plan);

typedef struct
{
  size_t n_steps;
  size_t n_tasks;
  size_t n_folded; /* nodes that were computed while preparing */
  size_t n_merged; /* nodes that an equal one stands in for */
  size_t arena_size;
  size_t constant_size; /* folded and packed constants, shared ones included */
  double cost_ns;       /* estimate for a run on one core, all select branches included */
  int n_useful_threads; /* the most that a run takes by default */
  bool needs_caller;    /* it has observed nodes or on_caller steps, or steps on a device */

  /* The sizes above are the host's. */
  const char *device; /* its name, or NULL */
  size_t device_arena_size;
  size_t device_constant_size;
  size_t n_dispatches; /* as for the cost */
  size_t n_submissions;
} GgePlanSummary;

#define GGE_MAX_STEP_NODES 17

/* The texts lie in the report itself. */
typedef struct
{
  /* The nodes computed, in order: several if they were fused. For a step that the plan added
   * (a copy, cast, packing, transfer or observation), the one node that it serves. */
  const GgeNode *nodes[GGE_MAX_STEP_NODES];
  int n_nodes;
  bool added;
  bool on_device;
  const char *op_name;
  const char *backend;
  const char *reason;  /* why that back end, and why not the others */
  const char *packing; /* how constant inputs were packed, or NULL */
  size_t packed_size;
  size_t result_size;
  bool in_arena;
  int64_t n_tiles;
  bool ran; /* to its end, in the last run */

  /*< private >*/
  char reason_text[1024];
  char packing_text[160];
} GgeStepReport;

void gge_plan_summarize (const GgePlan *plan, GgePlanSummary *summary);
void gge_plan_report_step (const GgePlan *plan, size_t index, GgeStepReport *report);
