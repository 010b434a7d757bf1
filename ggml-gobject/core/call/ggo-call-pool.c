#include "ggml-gobject/core/call/ggo-call-pool-private.h"

#include "base/memory.h"
#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "runtime/control.h"
#include "runtime/fork.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>

#define MIN_WIDTH 2
#define MIN_NETWORK_WIDTH 16

/* The sizes in a queue differ by less than 2 to this power. */
#define SIZE_CLASS_BITS 4

/* Sizes are guesses, so a step that takes this long lets another start beside it. */
#define LONG_STEP_US (500 * G_TIME_SPAN_MILLISECOND)

/* While tasks wait, an idle thread looks this often for queues that are stuck. */
#define CHECK_INTERVAL_US (100 * G_TIME_SPAN_MILLISECOND)

/* Only one thread stays so long. Several would be woken in rotation, and none would ever end. */
#define MAX_IDLE_US (500 * G_TIME_SPAN_MILLISECOND)

typedef struct GgoRunQueue
{
  GList link;
  gconstpointer kind; /* NULL for the tasks that are finishing */
  guint size_class;
  int width;
  GQueue tasks;   /* those that wait, in the order in which they may start */
  GQueue threads; /* those in one of its steps */
} RunQueue;

typedef struct
{
  GList link;
  clockid_t clock;
  guint n_crossings; /* atomic; into and out of the application's code, so odd while inside */

  /* About the present step. */
  RunQueue *queue;
  int priority;
  gint64 start_time;
  gint64 checked_cpu_time;
  guint checked_crossings;
  gboolean is_long;
  gboolean is_stuck; /* and so does not count against its queue */
} Thread;

/* Guards the pool, its queues, its threads and the private fields of tasks. A thread must not
 * become busy for fork() while it holds this. */
static GMutex lock;

static struct
{
  GCond wanted;
  GQueue queues; /* none is without both tasks and threads */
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
is_finishing (GgoCallTask *task)
{
  return task->is_finishing != NULL && task->is_finishing (task);
}

static RunQueue *
ensure_queue (gconstpointer kind, guint64 size, int min_width)
{
  guint size_class = 0;
  RunQueue *queue;

  while ((size >>= SIZE_CLASS_BITS) > 0)
    size_class++;

  for (GList *link = pool.queues.head; link != NULL; link = link->next)
    {
      queue = link->data;
      if (queue->kind == kind && queue->size_class == size_class)
        return queue;
    }

  queue = g_new0 (RunQueue, 1);
  queue->link.data = queue;
  queue->kind = kind;
  queue->size_class = size_class;
  queue->width = MAX (gge_get_default_n_threads (), min_width);
  g_queue_push_head_link (&pool.queues, &queue->link);
  return queue;
}

static void
free_queue_if_unused (RunQueue *queue)
{
  if (g_queue_is_empty (&queue->tasks) && g_queue_is_empty (&queue->threads))
    {
      g_queue_unlink (&pool.queues, &queue->link);
      g_free (queue);
    }
}

static void
enqueue (GgoCallTask *task)
{
  RunQueue *queue = is_finishing (task)
                        ? ensure_queue (NULL, 0, MIN_WIDTH)
                        : ensure_queue (task->kind, task->size,
                                        task->uses_network ? MIN_NETWORK_WIDTH : MIN_WIDTH);
  GList *ahead = queue->tasks.tail;

  while (ahead != NULL && ((GgoCallTask *) ahead->data)->priority > task->priority)
    ahead = ahead->prev;

  task->queue = queue;
  task->resumes = FALSE;
  task->link.data = task;
  g_queue_insert_after_link (&queue->tasks, ahead, &task->link);
  pool.n_waiting++;
}

/* Returns the queue that the task was in, which may be unused now. */
static RunQueue *
dequeue (GgoCallTask *task)
{
  g_queue_unlink (&task->queue->tasks, &task->link);
  pool.n_waiting--;
  return g_steal_pointer (&task->queue);
}

/* A long step counts as half, and a less urgent one only towards a limit that keeps ever more
 * urgent tasks from each taking a thread. */
static gboolean
has_room (const RunQueue *queue, int priority)
{
  int n_halves = 0, n_threads = 0;

  for (const GList *link = queue->threads.head; link != NULL; link = link->next)
    {
      const Thread *thread = link->data;

      if (thread->is_stuck)
        continue;
      n_threads++;
      if (thread->priority <= priority)
        n_halves += thread->is_long ? 1 : 2;
    }
  return n_halves < 2 * queue->width && n_threads < 6 * queue->width;
}

static GgoCallTask *
find_task (void)
{
  for (GList *link = pool.queues.head; link != NULL; link = link->next)
    {
      RunQueue *queue = link->data;
      GgoCallTask *task = g_queue_peek_head (&queue->tasks);

      if (task != NULL && has_room (queue, task->priority))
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
 * They give up their places only when none of the queue moves: calls that wait for each other in a
 * row would otherwise each come to hold a thread. */
static void
check_queue (RunQueue *queue, gint64 now)
{
  gboolean moves = FALSE;

  for (GList *link = queue->threads.head; link != NULL; link = link->next)
    {
      Thread *thread = link->data;

      thread->is_long = now - thread->start_time >= LONG_STEP_US;
      if (!has_stood_still (thread))
        {
          thread->is_stuck = FALSE;
          moves = TRUE;
        }
    }

  for (GList *link = queue->threads.head; !moves && link != NULL; link = link->next)
    ((Thread *) link->data)->is_stuck = TRUE;
}

static void
check_queues (gint64 now)
{
  for (GList *link = pool.queues.head; link != NULL; link = link->next)
    check_queue (link->data, now);
  pool.next_check = now + CHECK_INTERVAL_US;
}

static gpointer run_thread (gpointer unused);

/* While a task waits there is an idle thread, to start it or to watch its queue. If the system has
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
      g_set_error (error, GGO_ERROR, GGO_ERROR_NO_MEMORY, _ ("Could not start a thread: %s"),
                   failure != NULL ? failure->message : g_strerror (EAGAIN));
      return;
    }

  g_thread_unref (thread);
  pool.n_threads++;
  pool.n_idle++;
}

/* Returns NULL when the thread is no longer needed. */
static GgoCallTask *
wait_for_task (void)
{
  gint64 deadline = g_get_monotonic_time () + MAX_IDLE_US;
  GgoCallTask *task;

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
        check_queues (now);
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
begin_step (Thread *thread, GgoCallTask *task)
{
  thread->queue = dequeue (task);
  thread->priority = task->priority;
  thread->start_time = g_get_monotonic_time ();
  thread->checked_cpu_time = -1;
  thread->is_long = FALSE;
  thread->is_stuck = FALSE;
  g_queue_push_tail_link (&thread->queue->threads, &thread->link);
  pool.n_idle--;
  attend_to_waiting (NULL);
}

static void
end_step (Thread *thread, GgoCallTask *task, GgoTaskStatus result)
{
  if (result == GGO_TASK_SUSPENDED && !task->resumes && !is_finishing (task))
    task->suspended = TRUE;
  else if (result != GGO_TASK_DONE)
    enqueue (task);

  g_queue_unlink (&thread->queue->threads, &thread->link);
  free_queue_if_unused (thread->queue);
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
  GgoCallTask *task;

  pthread_getcpuclockid (pthread_self (), &thread.clock);
  this_thread = &thread;

  lock_pool ();
  while ((task = wait_for_task ()) != NULL)
    {
      GgoTaskStatus result;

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
ggo_call_pool_push (GgoCallTask *task, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  task->n_forks = n_forks;
  enqueue (task);
  attend_to_waiting (pool.n_threads == 0 ? error : NULL);
  if (pool.n_threads > 0)
    return TRUE;

  free_queue_if_unused (dequeue (task));
  return FALSE;
}

gboolean
ggo_call_pool_withdraw (GgoCallTask *task)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (task->n_forks != n_forks || (task->queue == NULL && !task->suspended))
    return FALSE;

  if (task->queue != NULL)
    free_queue_if_unused (dequeue (task));
  task->suspended = FALSE;
  return TRUE;
}

void
ggo_call_pool_resume (GgoCallTask *task)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  task->resumes = TRUE;
  if (!task->suspended)
    return;

  task->suspended = FALSE;
  enqueue (task);
  attend_to_waiting (NULL);
}

void
ggo_call_pool_hurry (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  for (GList *link = pool.queues.head, *next_queue; link != NULL; link = next_queue)
    {
      RunQueue *queue = link->data;

      for (GList *waiting = queue->tasks.head, *next; waiting != NULL; waiting = next)
        {
          next = waiting->next;
          if (queue->kind != NULL && is_finishing (waiting->data))
            {
              dequeue (waiting->data);
              enqueue (waiting->data);
            }
        }
      next_queue = link->next;
      free_queue_if_unused (queue);
    }
  attend_to_waiting (NULL);
}

void
ggo_call_pool_set_in_application (gboolean inside)
{
  if (this_thread != NULL && (g_atomic_int_get (&this_thread->n_crossings) % 2 == 1) != inside)
    g_atomic_int_inc (&this_thread->n_crossings);
}
