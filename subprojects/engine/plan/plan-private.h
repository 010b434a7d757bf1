/* The inside of a plan, which its passes build one after another. */
#pragma once

#include "backends/space.h"
#include "plan/arena.h"
#include "plan/guards.h"
#include "plan/pack-cache.h"
#include "plan/plan.h"
#include "runtime/job.h"

#define GGE_MAX_BACKENDS 3

typedef enum
{
  GGE_VALUE_COMPUTED,
  GGE_VALUE_VIEW,
  GGE_VALUE_CONSTANT,
  GGE_VALUE_INPUT,
  GGE_VALUE_STATE,
  GGE_VALUE_OUTPUT,      /* a copy into the caller's buffer */
  GGE_VALUE_BRANCH,      /* a copy into the result of a select */
  GGE_VALUE_OBSERVATION, /* a copy for the observer */
} GgeValueKind;

/* What one back end had to say about a step. */
typedef struct
{
  const char *refusal;
  float cost_ns;
  bool failed; /* it had accepted the step */
} GgeBid;

typedef struct GgeValue GgeValue;
typedef struct GgeStateUse GgeStateUse;
typedef struct GgeStateWrite GgeStateWrite;

/* A node as one plan sees it, or a step that the plan added. */
struct GgeValue
{
  GgeStep step;
  uint32_t id; /* its entry in a pass's table */
  GgeValueKind kind;
  GgeGuard guard;
  bool added;
  bool is_packing;
  bool runs_on_device;
  bool lies_on_device; /* of a storage; state that is only read may be on both sides */
  int n_operands;      /* step.n_inputs, and those of the epilogue */
  const GgeNode *node;

  /* The order of execution. Views move to a list of their own once they are resolved. */
  GgeValue *previous;
  GgeValue *next;

  /* A view lies @offset bytes into its source; anything else is its own source. A source lies
   * in the memory of the value @storage, which is itself unless it is a version of state, a
   * branch of a select, or computed straight into an output. */
  GgeValue *source;
  int64_t offset;
  GgeValue *storage;
  uint32_t n_users; /* of a source, through views too */
  uint32_t slot;    /* of an input or output, in the graph's arrays */

  GgeBuffer *owned;  /* a folded, packed or uploaded constant, or the device's copy of state */
  GgePacked *packed; /* in place of @owned, if other plans can share it */
  GgeBuffer *loaded; /* a shared folded constant, or a lazy one's bytes from @loaded_offset on */
  int64_t loaded_offset;
  const struct GgeFusion *fusion;
  const GgeBackend *backend;
  GgeBid bids[GGE_MAX_BACKENDS];
  const char *placement;  /* why the step is not on the device, or why it is a transfer */
  uint64_t arena_offset;  /* of a storage, in the arena of its side */
  uint64_t shared_offset; /* of step.shared likewise, or of a transfer in the staging memory */
  float cost_ns;
  uint32_t task;  /* the one that finishes the step */
  uint32_t index; /* in plan->steps */
};

/* The nodes that one step computes. */
typedef struct GgeFusion
{
  int n_nodes;
  const GgeNode *nodes[GGE_MAX_STEP_NODES];
} GgeFusion;

/* One stage of one step. A task is a unit of many tiles, or a row of units of one each. */
typedef struct
{
  GgeTileFunc run;
  GgeValue *value;
} GgeUnit;

/* A row of steps that are submitted together. */
typedef struct GgeDeviceTask
{
  const GgeDeviceStep *steps;
  size_t n_steps;
  GgeRecording *recording;
  struct GgeDeviceTask *singles; /* one for each step, once a run was traced */
} GgeDeviceTask;

typedef struct
{
  uint32_t first_unit;
  uint32_t n_units;
  GgeGuard guard;
  bool on_caller;
  GgeDeviceTask *device_task;
} GgeTaskWork;

/* A data pointer that changes from run to run. */
typedef struct
{
  GgeView *view;
  const GgeValue *storage;
  int64_t offset;
} GgeBinding;

struct GgePlan
{
  GgeGraph *graph;
  GgeRegion region;
  GgeGuards guards;
  GgePlanSummary summary;
  const GgeBackend *preferred[GGE_MAX_BACKENDS + 1]; /* those of the list that have no device */

  const GgeBackend *device_backend; /* if the list names one */
  int n_before_device;              /* in the list */
  GgeDevice *device;
  const char *device_absence; /* why that is NULL all the same */
  bool device_failed;
  GgeBuffer *device_arena;
  GgeBuffer *staging;
  char *staging_data;
  GgeStateUse *state_uses;
  GgeStateWrite *state_writes;

  GgeValue order; /* the head of a ring */
  GgeValue *views;
  GgeValue **inputs;
  GgeValue **outputs;
  GgeValue **steps;

  GgeUnit *units;
  GgeTask *tasks;
  GgeTaskWork *work; /* goes with @tasks */
  _Atomic (uint32_t) *queue;
  GgeBinding *bindings;
  size_t n_bindings;

  GgeBuffer *arena;
  GgeBuffer *scratch;
  size_t scratch_size;
  /* Two for each output, as a caller's loop holds the last result during the next run. */
  GgeBuffer *(*results)[2];

  size_t written_size; /* of state on the host, in each run */
  bool has_run;        /* to its end, so that the arena was touched */
};

/* What lasts only while a plan is being prepared. */
typedef struct
{
  GgePlan *plan;
  const GgePlanOptions *options;
  GgeError *error;
  GgeRegion region; /* emptied after each pass */
  GgeBuffer *scratch;
  GgeBuffer *bounce; /* for a piece of a lazy constant on its way to the device */
  uint32_t n_values;
  unsigned n_ticks;
  GgeJob job;
} GgePlanner;

/* The body may unlink @value. NOLINTBEGIN(bugprone-macro-parentheses): it is a declarator. */
#define GGE_FOREACH_VALUE(value, plan)                                                             \
  for (GgeValue *value = (plan)->order.next, *following_ = value->next; value != &(plan)->order;   \
       value = following_, following_ = value->next)

#define GGE_FOREACH_VALUE_REVERSED(value, plan)                                                    \
  for (GgeValue *value = (plan)->order.previous, *following_ = value->previous;                    \
       value != &(plan)->order; value = following_, following_ = value->previous)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline GgeValue *
gge_value_input (const GgeValue *value, int index)
{
  return (GgeValue *) value->step.inputs[index];
}

/* Whether the value is computed in each run. */
static inline bool
gge_value_is_step (const GgeValue *value)
{
  return value->kind == GGE_VALUE_COMPUTED || value->kind >= GGE_VALUE_OUTPUT;
}

static inline bool
gge_value_is_transfer (const GgeValue *value)
{
  return value->step.op == &gge_op_upload || value->step.op == &gge_op_download;
}

static inline uint64_t
gge_device_pad (size_t size)
{
  return (uint64_t) gge_round_up ((int64_t) size, GGE_DEVICE_ALIGNMENT);
}

/* plan.c */

/* Comes after a failed call that involved the plan's device. Returns false. */
bool gge_plan_blame_device (GgePlan *plan, const GgeError *error);

/* value.c */

/* Counts a little work, and now and then polls the abort callback. False if aborted. */
bool gge_planner_tick (GgePlanner *planner);

/* What one pass knows about the values: a zeroed entry for the id of each value so far. Those that
 * the pass adds later have none. The table lasts until the pass ends. */
void *gge_planner_new_table (GgePlanner *planner, size_t entry_size);

/* A computed value with room for its inputs, placed before @position. */
GgeValue *gge_value_new (GgePlanner *planner,
                         GgeValue *position,
                         const GgeNode *node,
                         const GgeOp *op,
                         int n_inputs);

/* A step that the plan adds, with a dense result of @input's type and shape. */
GgeValue *gge_value_derive (GgePlanner *planner,
                            GgeValue *position,
                            const GgeOp *op,
                            GgeValue *input,
                            GgeGuard guard);

/* Turns a value from gge_value_derive() into a cast. */
bool gge_value_set_cast (GgePlanner *planner, GgeValue *value, GgeType type);

/* A dense copy; in F32 if quantized blocks do not run along the last axis. */
GgeValue *gge_value_copy (GgePlanner *planner, GgeValue *position, GgeValue *input, GgeGuard guard);

/* A view with the type, shape and strides of @like, @offset bytes into @source. */
GgeValue *
gge_value_new_view (GgePlanner *planner, const GgeValue *like, GgeValue *source, int64_t offset);

/* Replaces an input, and keeps the counts of users right. */
void gge_value_set_input (GgeValue *user, int index, GgeValue *input);

void gge_value_link (GgeValue *value, GgeValue *position); /* before that */
void gge_value_unlink (GgeValue *value);
void gge_value_move_to_views (GgePlan *plan, GgeValue *value);

/* Makes @value the constant in @buffer, and frees constants that only it was using. */
void gge_value_become_constant (GgeValue *value, GgeBuffer *buffer);
void gge_value_clear (GgeValue *value);
size_t gge_value_get_size (const GgeValue *value);

/* assign.c */

size_t gge_value_get_device_shared_size (const GgeValue *value, GgeDevice *device);

/* eager.c */

/* Runs a prepared step that is in no task, into a new buffer. */
GgeBuffer *gge_value_run_eagerly (GgeValue *value, GgeJob *job, GgeBuffer **scratch);

/* growth.c */

/* The bytes of state that a step writes. */
size_t gge_value_get_written_size (const GgeValue *value);

/* Fails if a run, whose outputs are bound, would touch more new memory than is available. */
bool gge_plan_check_growth (const GgePlan *plan, GgeError *error);

/* load.c */

/* Gives data to those inputs of a prepared step that are lazy constants. */
bool gge_value_load_inputs (GgePlanner *planner, GgeValue *value);

/* pack.c */

/* Puts a prepared packing between @user and one of its inputs. */
GgeValue *
gge_value_add_packing (GgePlanner *planner, GgeValue *user, const GgePackRequest *request);

/* Turns the packing of a constant into a constant. */
bool gge_value_pack_now (GgePlanner *planner, GgeValue *pack);

/* record.c */

bool gge_device_task_record (GgePlan *plan, GgeDeviceTask *task, GgeJob *job);
void gge_plan_free_recordings (GgePlan *plan);

/* reside.c */

/* Brings each state to where a run, whose inputs are bound, needs it. */
bool gge_plan_bring_state (GgePlan *plan, GgeJob *job);

/* After a run has failed with GGE_ERROR_LOST. Adds to @error what became of the state. */
void gge_plan_reset_lost_state (GgePlan *plan, GgeError *error);

/* After the plan has let go of its copies. */
void gge_plan_trim_state (GgePlan *plan);

/* submit.c */

/* @weight is the task's share of the progress. */
bool gge_device_task_run (GgePlan *plan, GgeDeviceTask *task, uint64_t weight, GgeJob *job);

/* upload.c */

/* 0 if @device has the constant already. */
size_t gge_value_get_upload_size (GgeValue *constant, GgeDevice *device);

/* Adds the uploads to come to the planner's progress. */
bool gge_plan_weigh_uploads (GgePlanner *planner);

/* The passes, in their order. Each has a file of its name. */
bool gge_pass_import (GgePlanner *planner);
bool gge_pass_merge (GgePlanner *planner);
bool gge_pass_legalize (GgePlanner *planner);
bool gge_pass_state (GgePlanner *planner);
bool gge_pass_prune (GgePlanner *planner);
bool gge_pass_fold (GgePlanner *planner);
bool gge_pass_fuse (GgePlanner *planner);
bool gge_pass_open (GgePlanner *planner);
bool gge_pass_place (GgePlanner *planner);
bool gge_pass_transfer (GgePlanner *planner);
bool gge_pass_group (GgePlanner *planner);
bool gge_pass_elide (GgePlanner *planner);
bool gge_pass_threads (GgePlanner *planner);
bool gge_pass_assign (GgePlanner *planner);
bool gge_pass_pack (GgePlanner *planner);
bool gge_pass_reside (GgePlanner *planner);
bool gge_pass_upload (GgePlanner *planner);
bool gge_pass_load (GgePlanner *planner);
bool gge_pass_schedule (GgePlanner *planner);
bool gge_pass_record (GgePlanner *planner);
