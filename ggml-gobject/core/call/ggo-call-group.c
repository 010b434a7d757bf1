#include "ggml-gobject/core/call/ggo-call-group-private.h"

#include "ggml-gobject/core/call/ggo-call-async-private.h"
#include "ggml-gobject/core/call/ggo-call-frame-private.h"
#include "ggml-gobject/core/call/ggo-call-pool-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "runtime/fork.h"

#include <pthread.h>

/* Between its steps a member may wait for the app. The others give it as long as a step takes, since
 * that is what leaving it out would cost, and at least this. */
#define MIN_PATIENCE_US (5 * G_TIME_SPAN_MILLISECOND)

/* A member that is woken waits only for a thread, while the cores do other work. */
#define MAX_WAKING_US (200 * G_TIME_SPAN_MILLISECOND)

/* Being late adds the first to a member's lateness, and being in time takes off 1. Above the first,
 * it stays out of groups, so that one slow handler does not set the pace of all. */
#define LATE_ONCE 4
#define MAX_LATENESS 16

typedef enum
{
  BETWEEN_STEPS,
  ALONE,
  OFFERED,
  RUNNING,
  SERVED,
  DECLINED,
} State;

typedef struct
{
  GgoCallTask task; /* first, as the pool hands it out */
  const GgoGroupClass *klass;
  guint64 key;
  GPtrArray *members;
  gpointer shared;
  gboolean is_scheduled;     /* the pool has the task */
  GCancellable *cancellable; /* while it runs */
  gboolean has_lost_member;  /* during this run */
} Group;

struct GgoGroupMember
{
  const GgoGroupClass *klass;
  gpointer job;
  GCancellable *cancellable;
  gulong cancelled_id;

  /* Under the lock. */
  Group *group;
  guint n_forks;
  State state;
  gint64 since;
  gint64 patience;
  int lateness;
  int n_passes; /* how many steps in a row it has done alone while others waited */
  gboolean has_failed;
  GgoCallWaker *waker;
};

/* No other lock is taken under it, and nobody becomes busy for fork() while holding it. */
static GMutex lock;
static GCond changed;
static GQueue groups;
static guint n_forks;

static void
lock_groups (void)
{
  g_mutex_lock (&lock);
}

static void
unlock_groups (void)
{
  g_mutex_unlock (&lock);
}

static void
reset_in_child (void)
{
  g_queue_init (&groups);
  n_forks++;
  unlock_groups ();
}

__attribute__ ((constructor)) static void
guard_fork (void)
{
  pthread_atfork (lock_groups, unlock_groups, reset_in_child);
}

static GgoGroupMember *
get_member (const Group *group, guint index)
{
  return g_ptr_array_index (group->members, index);
}

static void
set_state (GgoGroupMember *member, State state)
{
  member->state = state;
  member->since = g_get_monotonic_time ();
  if (member->group != NULL && member->group->is_scheduled)
    g_cond_broadcast (&changed);
}

/* Until when the others wait for its offer. */
static gint64
find_deadline (const GgoGroupMember *member)
{
  if (member->n_passes > 1)
    return 0;

  switch (member->state)
    {
    case BETWEEN_STEPS:
      return member->since + member->patience;
    case ALONE:
      return member->since + MAX (2 * member->patience, MAX_WAKING_US);
    case SERVED:
    case DECLINED:
      return member->since + MAX_WAKING_US;
    default:
      return 0;
    }
}

static gint64
find_last_deadline (const Group *group, const GgoGroupMember *except)
{
  gint64 deadline = 0;

  for (guint i = 0; i < group->members->len; i++)
    if (get_member (group, i) != except)
      deadline = MAX (deadline, find_deadline (get_member (group, i)));
  return deadline;
}

static guint
count_members (const Group *group, State state)
{
  guint count = 0;

  for (guint i = 0; i < group->members->len; i++)
    count += get_member (group, i)->state == state;
  return count;
}

static void
free_group_if_unused (Group *group)
{
  if (group->members->len > 0 || group->is_scheduled)
    return;

  g_queue_remove (&groups, group);
  g_ptr_array_unref (group->members);
  g_free (group);
}

static void
move_members (Group *group, State from, State to, GPtrArray *wakers)
{
  for (guint i = 0; i < group->members->len; i++)
    {
      GgoGroupMember *member = get_member (group, i);

      if (member->state != from)
        continue;
      set_state (member, to);
      if (wakers != NULL && member->waker != NULL)
        g_ptr_array_add (wakers, g_steal_pointer (&member->waker));
    }
}

static void
gather (Group *group)
{
  gint64 deadline;

  while (count_members (group, OFFERED) > 0 &&
         (deadline = find_last_deadline (group, NULL)) > g_get_monotonic_time ())
    g_cond_wait_until (&changed, &lock, deadline);
}

/* Gives the number of @jobs. A single one is left to its member. */
static guint
take_jobs (Group *group, gpointer *jobs, GPtrArray *wakers)
{
  guint n_jobs = 0;

  for (guint i = 0; i < group->members->len; i++)
    {
      GgoGroupMember *member = get_member (group, i);

      if (member->state == OFFERED && !g_cancellable_is_cancelled (member->cancellable))
        {
          jobs[n_jobs++] = member->job;
          set_state (member, RUNNING);
        }
    }

  move_members (group, OFFERED, DECLINED, wakers);
  if (n_jobs > 1)
    return n_jobs;
  move_members (group, RUNNING, DECLINED, wakers);
  return 0;
}

static void
end_run (Group *group, gboolean is_done, GPtrArray *wakers)
{
  gboolean has_failed = !is_done && !g_cancellable_is_cancelled (group->cancellable);

  for (guint i = 0; i < group->members->len; i++)
    {
      GgoGroupMember *member = get_member (group, i);

      if (member->state != RUNNING)
        continue;
      member->has_failed = has_failed;
      if (is_done)
        member->patience = MAX (g_get_monotonic_time () - member->since, MIN_PATIENCE_US);
    }

  if (is_done || has_failed)
    move_members (group, RUNNING, is_done ? SERVED : DECLINED, wakers);
  else
    move_members (group, RUNNING, OFFERED, NULL);
  group->cancellable = NULL;
}

static GgoTaskStatus
step_group (GgoCallTask *task)
{
  Group *group = (Group *) task;
  const GgoGroupClass *klass = group->klass;
  g_autoptr (GPtrArray) wakers = g_ptr_array_new_with_free_func ((GDestroyNotify) ggo_call_wake);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  gpointer jobs[GGO_MAX_GROUP_SIZE], garbage = NULL;
  gboolean is_done, goes_on;
  guint n_jobs;

  gge_fork_set_busy (false);
  lock_groups ();
  gather (group);
  n_jobs = take_jobs (group, jobs, wakers);
  group->cancellable = n_jobs > 0 ? cancellable : NULL;
  group->has_lost_member = FALSE;
  unlock_groups ();
  gge_fork_set_busy (true);

  g_ptr_array_set_size (wakers, 0);
  is_done = n_jobs > 0 && klass->run (jobs, n_jobs, &group->shared, cancellable);

  lock_groups ();
  end_run (group, is_done, wakers);
  if (group->has_lost_member)
    garbage = g_steal_pointer (&group->shared);
  goes_on = group->is_scheduled = count_members (group, OFFERED) > 0;
  free_group_if_unused (group);
  unlock_groups ();

  if (garbage != NULL)
    ggo_discard_in_background (garbage, klass->shared_free);
  return goes_on ? GGO_TASK_YIELDED : GGO_TASK_DONE;
}

/* Gives what the group shared, to be freed. */
static gpointer
leave (GgoGroupMember *self)
{
  Group *group = g_steal_pointer (&self->group);
  gpointer garbage = NULL;

  if (group == NULL || self->n_forks != n_forks)
    return NULL;

  g_ptr_array_remove (group->members, self);
  if (group->cancellable != NULL)
    group->has_lost_member = TRUE;
  else
    garbage = g_steal_pointer (&group->shared);
  free_group_if_unused (group);
  g_cond_broadcast (&changed);
  return garbage;
}

static gboolean
is_for (const Group *group, const GgoGroupMember *member, guint64 key, int priority)
{
  return group->klass == member->klass && group->key == key && group->task.priority == priority;
}

/* A group that has shrunk dissolves into an older one, once all of it fits there. */
static Group *
choose_group (const GgoGroupMember *self, guint64 key, int priority)
{
  const Group *own = self->n_forks == n_forks ? self->group : NULL;
  guint n_moving = own != NULL && is_for (own, self, key, priority) ? own->members->len : 1;
  Group *group;

  for (GList *link = groups.head; link != NULL; link = link->next)
    {
      group = link->data;
      if (is_for (group, self, key, priority) &&
          (group == own || group->members->len + n_moving <= GGO_MAX_GROUP_SIZE))
        return group;
    }

  group = g_new (Group, 1);
  *group = (Group){
    .task = { .step = step_group, .kind = self->klass, .priority = priority },
    .klass = self->klass,
    .key = key,
    .members = g_ptr_array_new (),
  };
  g_queue_push_tail (&groups, group);
  return group;
}

/* As leave(). */
static gpointer
find_place (GgoGroupMember *self, guint64 key, int priority)
{
  gboolean is_late = g_get_monotonic_time () > self->since + self->patience;
  gpointer garbage;
  Group *group;

  self->lateness = CLAMP (self->lateness + (is_late ? LATE_ONCE : -1), 0, MAX_LATENESS);
  if (self->has_failed || self->lateness > LATE_ONCE)
    return leave (self);

  group = choose_group (self, key, priority);
  if (group == self->group)
    return NULL;

  garbage = leave (self);
  self->group = group;
  self->n_forks = n_forks;
  g_ptr_array_add (group->members, self);
  return garbage;
}

static gboolean
has_company (const GgoGroupMember *self)
{
  const Group *group = self->group;

  return group != NULL &&
         (group->is_scheduled || find_last_deadline (group, self) > g_get_monotonic_time ());
}

static void
schedule (Group *group)
{
  g_autoptr (GPtrArray) wakers = NULL;

  if (ggo_call_pool_push (&group->task, NULL))
    return;

  wakers = g_ptr_array_new_with_free_func ((GDestroyNotify) ggo_call_wake);
  lock_groups ();
  move_members (group, OFFERED, DECLINED, wakers);
  group->is_scheduled = FALSE;
  unlock_groups ();
}

GgoOfferStatus
ggo_group_member_offer (GgoGroupMember *self, guint64 key, int priority, gboolean shareable)
{
  const GgoCallFrame *call = ggo_call_get_current ();
  gboolean is_offered, is_suspended = FALSE;
  Group *unscheduled = NULL;
  gpointer garbage;

  /* A call within a call may hold a core, or something else that the group needs. */
  if (call == NULL || call->outer != NULL)
    return GGO_OFFER_DECLINED;

  lock_groups ();
  garbage = find_place (self, key, priority);
  is_offered = shareable && has_company (self);
  if (is_offered)
    {
      self->waker = ggo_call_suspend ();
      is_suspended = self->waker != NULL;
      unscheduled = self->group->is_scheduled ? NULL : self->group;
      self->group->is_scheduled = TRUE;
    }
  self->n_passes =
      !is_offered && self->group != NULL && self->group->is_scheduled ? self->n_passes + 1 : 0;
  set_state (self, is_offered ? OFFERED : ALONE);
  unlock_groups ();

  if (unscheduled != NULL)
    schedule (unscheduled);
  ggo_discard (garbage, self->klass->shared_free, self->cancellable);
  if (!is_offered)
    return GGO_OFFER_DECLINED;
  return is_suspended ? GGO_OFFER_PENDING : ggo_group_member_collect (self);
}

GgoOfferStatus
ggo_group_member_collect (GgoGroupMember *self)
{
  bool was_busy = gge_fork_set_busy (false);
  GgoCallWaker *waker;
  gboolean is_served;

  lock_groups ();
  while (self->state == RUNNING ||
         (self->state == OFFERED && !g_cancellable_is_cancelled (self->cancellable)))
    g_cond_wait (&changed, &lock);

  is_served = self->state == SERVED;
  set_state (self, is_served ? BETWEEN_STEPS : ALONE);
  waker = g_steal_pointer (&self->waker);
  unlock_groups ();
  gge_fork_set_busy (was_busy);

  g_clear_pointer (&waker, ggo_call_wake);
  return is_served ? GGO_OFFER_DONE : GGO_OFFER_DECLINED;
}

void
ggo_group_member_end_step (GgoGroupMember *self)
{
  lock_groups ();
  self->patience = MAX (g_get_monotonic_time () - self->since, MIN_PATIENCE_US);
  set_state (self, BETWEEN_STEPS);
  unlock_groups ();
}

/* It has no data, so it may still run when its member is gone. */
static void
on_cancelled (GCancellable *cancellable)
{
  g_autoptr (GPtrArray) runs = g_ptr_array_new_with_free_func (g_object_unref);

  lock_groups ();
  for (GList *link = groups.head; link != NULL; link = link->next)
    {
      const Group *group = link->data;

      for (guint i = 0; i < group->members->len; i++)
        if (get_member (group, i)->cancellable == cancellable &&
            get_member (group, i)->state == RUNNING)
          g_ptr_array_add (runs, g_object_ref (group->cancellable));
    }
  g_cond_broadcast (&changed);
  unlock_groups ();

  for (guint i = 0; i < runs->len; i++)
    g_cancellable_cancel (runs->pdata[i]);
}

GgoGroupMember *
ggo_group_member_new (const GgoGroupClass *klass, gpointer job, GCancellable *cancellable)
{
  GgoGroupMember *self = g_new (GgoGroupMember, 1);

  *self = (GgoGroupMember){
    .klass = klass,
    .job = job,
    .cancellable = cancellable,
    .since = g_get_monotonic_time (),
    .patience = MIN_PATIENCE_US,
  };
  if (cancellable != NULL)
    self->cancelled_id = ggo_cancellable_watch (cancellable, G_CALLBACK (on_cancelled), NULL, NULL);
  return self;
}

void
ggo_group_member_free (GgoGroupMember *self)
{
  gpointer garbage;

  lock_groups ();
  garbage = leave (self);
  unlock_groups ();

  ggo_discard (garbage, self->klass->shared_free, self->cancellable);
  g_clear_signal_handler (&self->cancelled_id, self->cancellable);
  g_free (self);
}
