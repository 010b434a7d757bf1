#include "ggml-gobject/core/call/ggo-call-pool-private.h"

#include "base/memory.h"
#include "ggml-gobject/core/base/ggo-error.h"
#include "runtime/control.h"
#include "runtime/fork.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>

#define MIN_WIDTH 2
#define MIN_NETWORK_WIDTH 16

/* The sizes in a lane differ by less than 2 to this power. */
#define SIZE_CLASS_BITS 4

/* Sizes are guesses, so a step that takes this long lets another start beside it. */
#define LONG_STEP_US (500 * G_TIME_SPAN_MILLISECOND)

/* While tasks wait, an idle thread looks this often for lanes that are stuck. */
#define CHECK_INTERVAL_US (100 * G_TIME_SPAN_MILLISECOND)

/* Only one thread stays so long. Several would be woken in rotation, and none would ever end. */
#define MAX_IDLE_US (500 * G_TIME_SPAN_MILLISECOND)

typedef struct GgoLane
{
  GList link;
  gconstpointer kind; /* NULL for the tasks that are finishing */
  guint size_class;
  int width;
  GQueue tasks;   /* those that wait, in the order in which they may start */
  GQueue threads; /* those in one of its steps */
} Lane;

typedef struct
{
  GList link;
  clockid_t clock;
  guint n_crossings; /* atomic; into and out of the application's code, so odd while inside */

  /* About the present step. */
  Lane *lane;
  int priority;
  gint64 start_time;
  gint64 checked_cpu_time;
  guint checked_crossings;
  gboolean is_long;
  gboolean is_stuck; /* and so does not count against its lane */
} Thread;

/* Guards the pool, its lanes, its threads and the private fields of tasks. A thread must not
 * become busy for fork() while it holds this. */
static GMutex lock;

static struct
{
  GCond wanted;
  GQueue lanes; /* none is without both tasks and threads */
  gsize n_waiting;
  int n_threads;
  int n_idle;     /* threads that are not in a step */
  int n_watching; /* idle threads that will wake for the next check */
  gint64 next_check;
} pool;

/* Tells the tasks that a child has inherited from its own. */
static guint n_forks;

static _Thread_local Thread *this_thread;

static void
lock_pool (void)
{
  g_mutex_lock (&lock);
}

static void
unlock_pool (void)
{
  g_mutex_unlock (&lock);
}

static void
reset_in_child (void)
{
  memset (&pool, 0, sizeof pool);
  n_forks++;
  unlock_pool ();
}

__attribute__ ((constructor)) static void
guard_fork (void)
{
  pthread_atfork (lock_pool, unlock_pool, reset_in_child);
}

static gboolean
is_finishing (GgoPoolTask *task)
{
  return task->is_finishing != NULL && task->is_finishing (task);
}

static Lane *
ensure_lane (gconstpointer kind, guint64 size, int min_width)
{
  guint size_class = 0;
  Lane *lane;

  while ((size >>= SIZE_CLASS_BITS) > 0)
    size_class++;

  for (GList *link = pool.lanes.head; link != NULL; link = link->next)
    {
      lane = link->data;
      if (lane->kind == kind && lane->size_class == size_class)
        return lane;
    }

  lane = g_new0 (Lane, 1);
  lane->link.data = lane;
  lane->kind = kind;
  lane->size_class = size_class;
  lane->width = MAX (gge_get_default_n_threads (), min_width);
  g_queue_push_head_link (&pool.lanes, &lane->link);
  return lane;
}

static void
free_lane_if_unused (Lane *lane)
{
  if (g_queue_is_empty (&lane->tasks) && g_queue_is_empty (&lane->threads))
    {
      g_queue_unlink (&pool.lanes, &lane->link);
      g_free (lane);
    }
}

static void
enqueue (GgoPoolTask *task)
{
  Lane *lane = is_finishing (task)
                   ? ensure_lane (NULL, 0, MIN_WIDTH)
                   : ensure_lane (task->kind, task->size,
                                  task->uses_network ? MIN_NETWORK_WIDTH : MIN_WIDTH);
  GList *ahead = lane->tasks.tail;

  while (ahead != NULL && ((GgoPoolTask *) ahead->data)->priority > task->priority)
    ahead = ahead->prev;

  task->lane = lane;
  task->link.data = task;
  g_queue_insert_after_link (&lane->tasks, ahead, &task->link);
  pool.n_waiting++;
}

/* Returns the lane that the task was in, which may be unused now. */
static Lane *
dequeue (GgoPoolTask *task)
{
  g_queue_unlink (&task->lane->tasks, &task->link);
  pool.n_waiting--;
  return g_steal_pointer (&task->lane);
}

/* A long step counts as half, and a less urgent one only towards a limit that keeps ever more
 * urgent tasks from each taking a thread. */
static gboolean
has_room (const Lane *lane, int priority)
{
  int n_halves = 0, n_threads = 0;

  for (const GList *link = lane->threads.head; link != NULL; link = link->next)
    {
      const Thread *thread = link->data;

      if (thread->is_stuck)
        continue;
      n_threads++;
      if (thread->priority <= priority)
        n_halves += thread->is_long ? 1 : 2;
    }
  return n_halves < 2 * lane->width && n_threads < 6 * lane->width;
}

static GgoPoolTask *
find_task (void)
{
  for (GList *link = pool.lanes.head; link != NULL; link = link->next)
    {
      Lane *lane = link->data;
      GgoPoolTask *task = g_queue_peek_head (&lane->tasks);

      if (task != NULL && has_room (lane, task->priority))
        return task;
    }
  return NULL;
}

/* Whether the thread has, since the last check, either not run or not left one of the
 * application's tiles. */
static gboolean
has_stood_still (Thread *thread)
{
  guint n_crossings = g_atomic_int_get (&thread->n_crossings);
  struct timespec time = { 0 };
  gboolean stood_still;
  gint64 cpu_time;

  clock_gettime (thread->clock, &time);
  cpu_time = (gint64) time.tv_sec * 1000000000 + time.tv_nsec;
  stood_still = cpu_time == thread->checked_cpu_time ||
                (n_crossings % 2 == 1 && n_crossings == thread->checked_crossings);
  thread->checked_cpu_time = cpu_time;
  thread->checked_crossings = n_crossings;
  return stood_still;
}

/* Steps that wait for a main context, a disk or another call may depend on a task behind them.
 * They give up their places only when none of the lane moves: calls that wait for each other in a
 * row would otherwise each come to hold a thread. */
static void
check_lane (Lane *lane, gint64 now)
{
  gboolean moves = FALSE;

  for (GList *link = lane->threads.head; link != NULL; link = link->next)
    {
      Thread *thread = link->data;

      thread->is_long = now - thread->start_time >= LONG_STEP_US;
      if (!has_stood_still (thread))
        {
          thread->is_stuck = FALSE;
          moves = TRUE;
        }
    }

  for (GList *link = lane->threads.head; !moves && link != NULL; link = link->next)
    ((Thread *) link->data)->is_stuck = TRUE;
}

static void
check_lanes (gint64 now)
{
  for (GList *link = pool.lanes.head; link != NULL; link = link->next)
    check_lane (link->data, now);
  pool.next_check = now + CHECK_INTERVAL_US;
}

static gpointer run_thread (gpointer unused);

/* While a task waits there is an idle thread, to start it or to watch its lane. If the system has
 * no thread to give, the others come to the task later. */
static void
attend_to_waiting (GError **error)
{
  g_autoptr (GError) failure = NULL;
  GThread *thread = NULL;

  if (pool.n_waiting == 0)
    return;

  if (pool.n_idle > 0)
    {
      if (pool.n_watching == 0 || find_task () != NULL)
        g_cond_signal (&pool.wanted);
      return;
    }

  if (!gge_fault_due ())
    thread = g_thread_try_new ("ggo-call", run_thread, NULL, &failure);
  if (thread == NULL)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_NO_MEMORY, "Could not start a thread: %s",
                   failure != NULL ? failure->message : g_strerror (EAGAIN));
      return;
    }

  g_thread_unref (thread);
  pool.n_threads++;
  pool.n_idle++;
}

/* Returns NULL when the thread is no longer needed. */
static GgoPoolTask *
wait_for_task (void)
{
  gint64 deadline = g_get_monotonic_time () + MAX_IDLE_US;
  GgoPoolTask *task;

  while ((task = find_task ()) == NULL)
    {
      gint64 now = g_get_monotonic_time ();

      if (pool.n_waiting == 0 || pool.n_watching > 0)
        {
          if (pool.n_idle > 1 || now >= deadline)
            return NULL;
          g_cond_wait_until (&pool.wanted, &lock, deadline);
        }
      else if (now >= pool.next_check)
        check_lanes (now);
      else
        {
          pool.n_watching++;
          g_cond_wait_until (&pool.wanted, &lock, pool.next_check);
          pool.n_watching--;
        }
    }
  return task;
}

static void
begin_step (Thread *thread, GgoPoolTask *task)
{
  thread->lane = dequeue (task);
  thread->priority = task->priority;
  thread->start_time = g_get_monotonic_time ();
  thread->checked_cpu_time = -1;
  thread->is_long = FALSE;
  thread->is_stuck = FALSE;
  g_queue_push_tail_link (&thread->lane->threads, &thread->link);
  pool.n_idle--;
  attend_to_waiting (NULL);
}

static void
end_step (Thread *thread, GgoPoolTask *task, GgoStepResult result)
{
  if (result == GGO_STEP_SUSPEND && !is_finishing (task))
    task->suspended = TRUE;
  else if (result != GGO_STEP_LAST)
    enqueue (task);

  g_queue_unlink (&thread->lane->threads, &thread->link);
  free_lane_if_unused (thread->lane);
  pool.n_idle++;
}

static void count_out_last (gpointer n_rounds);

static GPrivate exit_rounds = G_PRIVATE_INIT (count_out_last);

/* GLib takes its allocator's locks in the first two rounds over a thread's destructors. */
static void
count_out_last (gpointer n_rounds)
{
  if (GPOINTER_TO_INT (n_rounds) < 3)
    g_private_set (&exit_rounds, GINT_TO_POINTER (GPOINTER_TO_INT (n_rounds) + 1));
  else
    gge_fork_set_busy (false);
}

static gpointer
run_thread (gpointer unused)
{
  Thread thread = { .link.data = &thread };
  GgoPoolTask *task;

  pthread_getcpuclockid (pthread_self (), &thread.clock);
  this_thread = &thread;

  lock_pool ();
  while ((task = wait_for_task ()) != NULL)
    {
      GgoStepResult result;

      begin_step (&thread, task);
      unlock_pool ();

      gge_fork_set_busy (true);
      result = task->step (task);
      gge_fork_set_busy (false);

      lock_pool ();
      end_step (&thread, task, result);
    }
  pool.n_idle--;
  pool.n_threads--;
  unlock_pool ();

  this_thread = NULL;
  gge_fork_set_busy (true);
  g_private_set (&exit_rounds, GINT_TO_POINTER (1));
  return NULL;
}

gboolean
ggo_pool_push (GgoPoolTask *task, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  task->n_forks = n_forks;
  enqueue (task);
  attend_to_waiting (pool.n_threads == 0 ? error : NULL);
  if (pool.n_threads > 0)
    return TRUE;

  free_lane_if_unused (dequeue (task));
  return FALSE;
}

gboolean
ggo_pool_withdraw (GgoPoolTask *task)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (task->n_forks != n_forks || (task->lane == NULL && !task->suspended))
    return FALSE;

  if (task->lane != NULL)
    free_lane_if_unused (dequeue (task));
  task->suspended = FALSE;
  return TRUE;
}

void
ggo_pool_hurry (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  for (GList *link = pool.lanes.head, *next_lane; link != NULL; link = next_lane)
    {
      Lane *lane = link->data;

      for (GList *waiting = lane->tasks.head, *next; waiting != NULL; waiting = next)
        {
          next = waiting->next;
          if (lane->kind != NULL && is_finishing (waiting->data))
            {
              dequeue (waiting->data);
              enqueue (waiting->data);
            }
        }
      next_lane = link->next;
      free_lane_if_unused (lane);
    }
  attend_to_waiting (NULL);
}

void
ggo_pool_set_in_application (gboolean inside)
{
  if (this_thread != NULL && (g_atomic_int_get (&this_thread->n_crossings) % 2 == 1) != inside)
    g_atomic_int_inc (&this_thread->n_crossings);
}
