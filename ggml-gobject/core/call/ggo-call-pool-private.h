/* The threads that lead asynchronous calls. Their number follows the cores, not the calls.
 *
 * A step cannot be interrupted, so tasks wait in run queues: one for each kind of task and order of
 * size. A queue runs about as many steps at once as there are cores, the most urgent first and the
 * others in rotation, and never waits for another queue. */
#pragma once

#include <glib.h>

typedef enum
{
  GGO_TASK_DONE,      /* the pool no longer touches the task */
  GGO_TASK_YIELDED,   /* it goes to the back of its queue, which a new size may have changed */
  GGO_TASK_SUSPENDED, /* it has no further step until it is resumed, or withdrawn and pushed */
} GgoTaskStatus;

typedef struct GgoCallTask
{
  GgoTaskStatus (*step) (struct GgoCallTask *self);
  /* Optional: whether the next step only ends the task. Such steps have a queue of their own.
   * Called under the pool's lock. */
  gboolean (*is_finishing) (struct GgoCallTask *self);

  /* As in GgoCallSpec. */
  gconstpointer kind;
  guint64 size;
  int priority;
  gboolean uses_network;

  /*< private >*/
  struct GgoRunQueue *queue; /* while it waits in one */
  gboolean suspended;
  gboolean resumes; /* it was resumed before its step had ended */
  guint n_forks;
  GList link;
} GgoCallTask;

/* Fails if the pool has no thread and cannot start one. */
gboolean ggo_call_pool_push (GgoCallTask *task, GError **error);

/* Takes back a task that waits in its queue or is suspended. FALSE if it does neither. */
gboolean ggo_call_pool_withdraw (GgoCallTask *task);

/* Queues a task that is suspended, or whose present step will suspend it. */
void ggo_call_pool_resume (GgoCallTask *task);

/* Moves up the waiting tasks that have begun finishing since they were pushed. */
void ggo_call_pool_hurry (void);

/* Brackets a tile of the application's, which may wait for another call without ever sleeping
 * for long. Does nothing on a thread that is not the pool's. */
void ggo_call_pool_set_in_application (gboolean inside);
