/* The threads that lead asynchronous calls. Their number follows the cores, not the calls.
 *
 * A step cannot be interrupted, so tasks wait in lanes: one for each kind of task and order of
 * size. A lane runs about as many steps at once as there are cores, the most urgent first and the
 * others in rotation, and never waits for another lane. */
#pragma once

#include <glib.h>

typedef enum
{
  GGO_STEP_LAST,    /* the pool no longer touches the task */
  GGO_STEP_YIELD,   /* it goes to the back of its lane, which a new size may have changed */
  GGO_STEP_SUSPEND, /* it has no further step until it is finishing, and withdrawn and pushed */
} GgoStepResult;

typedef struct GgoPoolTask
{
  GgoStepResult (*step) (struct GgoPoolTask *self);
  /* Optional: whether the next step only ends the task. Such steps have a lane of their own.
   * Called under the pool's lock. */
  gboolean (*is_finishing) (struct GgoPoolTask *self);

  /* As in GgoCallSpec. */
  gconstpointer kind;
  guint64 size;
  int priority;
  gboolean uses_network;

  /*< private >*/
  struct GgoLane *lane; /* while it waits in one */
  gboolean suspended;
  guint n_forks;
  GList link;
} GgoPoolTask;

/* Fails if the pool has no thread and cannot start one. */
gboolean ggo_pool_push (GgoPoolTask *task, GError **error);

/* Takes back a task that waits in its lane or is suspended. FALSE if it does neither. */
gboolean ggo_pool_withdraw (GgoPoolTask *task);

/* Moves up the waiting tasks that have begun finishing since they were pushed. */
void ggo_pool_hurry (void);

/* Brackets a tile of the application's, which may wait for another call without ever sleeping
 * for long. Does nothing on a thread that is not the pool's. */
void ggo_pool_set_in_application (gboolean inside);
