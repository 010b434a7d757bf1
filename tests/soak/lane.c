/* Starts calls, cancels them at random moments, and checks how they end. */
#include "soak.h"

#include <sched.h>
#include <unistd.h>

#define MAX_BURST 4
#define CROWD 6
#define MAX_SIGNALS 4

typedef enum
{
  MOMENT_NEVER,
  MOMENT_BEFORE,
  MOMENT_AT_ONCE,  /* as soon as the _async function returns */
  MOMENT_THREAD,   /* from another thread, after a delay */
  MOMENT_TIMEOUT,  /* from the main context, after a delay */
  MOMENT_HANDLER,  /* from the nth signal */
  MOMENT_POLL,     /* from whichever thread makes the nth poll between tiles */
  MOMENT_PROGRESS, /* from the progress signal that says 1 */
} Moment;

/* Reference-counted. Only the lane's thread writes to a call, but for the atomic fields. */
typedef struct
{
  Lane *lane;
  const Subject *subject;
  GObject *object; /* weak */
  GCancellable *cancellable;
  int variant;
  Moment moment;
  int trigger; /* the n of the moment */
  gulong delay_us;

  gint64 start_us;
  gboolean is_async;
  gboolean was_queued;
  gboolean may_be_refused;
  gboolean cancelled_here; /* on the lane's thread, which makes the order certain */
  gboolean saw_end;
  int n_signals;

  int n_polls;   /* atomic */
  int completed; /* atomic */
} Call;

/* What a lane knows of a subject. */
typedef struct
{
  GObject *object;
  gint64 duration_us; /* a running mean, which scales the delays to this machine */
  int n_polls;        /* of the last run that finished */
} Slot;

struct Lane
{
  GArray *subjects;
  Slot *slots;
  GMainContext *context;
  GRand *rand;
  GQueue calls; /* in flight, the oldest first */
  GPtrArray *cancellers;
  int n_timeouts;
  int *outcomes;
};

static _Thread_local Lane *this_lane;

static void
check (const Call *call, gboolean condition, const char *fault)
{
  if (!condition)
    g_error ("%s: %s on %s, variant %d, moment %d, %s", fault, call->subject->workload->name,
             call->subject->backend, call->variant, call->moment,
             call->is_async ? "async" : "blocking");
}

static void
call_clear (gpointer data)
{
  g_object_unref (((Call *) data)->cancellable);
}

static void
call_unref (gpointer call)
{
  g_atomic_rc_box_release_full (call, call_clear);
}

static Slot *
get_slot (const Call *call)
{
  return &call->lane->slots[call->subject - &g_array_index (call->lane->subjects, Subject, 0)];
}

static void
cancel_here (Call *call)
{
  call->cancelled_here = TRUE;
  g_cancellable_cancel (call->cancellable);
}

/* Calls on one object are served in order, so a signal belongs to the oldest that may emit. */
static Call *
find_emitter (GObject *object)
{
  if (this_lane == NULL)
    g_error ("A signal came on a thread that made no call");

  for (GList *link = this_lane->calls.head; link != NULL; link = link->next)
    {
      Call *call = link->data;

      if (!call->cancelled_here && call->object == object)
        return call;
    }
  g_error ("A signal came after its call was cancelled or completed");
}

static void
on_signal (GObject *object)
{
  Call *call = find_emitter (object);

  if (++call->n_signals == call->trigger && call->moment == MOMENT_HANDLER)
    cancel_here (call);
}

void
assert_on_caller (void)
{
  /* The references are computed by the main thread, before there are lanes. */
  if (this_lane == NULL && gettid () != getpid ())
    g_error ("A virtual function was called on a thread that made no call");
}

static void
on_progress (GObject *object, double fraction)
{
  Call *call = find_emitter (object);

  /* A session's progress is that of the prompt. */
  if (fraction < 1 || GGO_IS_SESSION (object))
    {
      on_signal (object);
      return;
    }

  call->saw_end = TRUE;
  if (call->moment == MOMENT_PROGRESS || call->moment == MOMENT_HANDLER)
    cancel_here (call);
}

GObject *
subject_create (const Subject *subject, int n_threads, int priority)
{
  GObject *object =
      subject->workload->create (&(Settings){ subject->backend, n_threads, priority });

  /* Its caches would otherwise fill so slowly that a short soak takes that for a leak. */
  for (int i = 0; subject->workload->scope != SCOPE_CALL && i < N_VARIANTS; i++)
    g_bytes_unref (MUST (subject->workload->run, object, i, NULL));

  if (g_signal_lookup ("progress", G_OBJECT_TYPE (object)) != 0)
    g_signal_connect (object, "progress", G_CALLBACK (on_progress), NULL);
  if (GGO_IS_COMPUTE_PLAN (object))
    g_signal_connect (object, "node-computed", G_CALLBACK (on_signal), NULL);
  if (GGO_IS_SESSION (object))
    g_signal_connect (object, "chunk", G_CALLBACK (on_signal), NULL);
  if (GGO_IS_SPEECH_MODEL (object))
    g_signal_connect (object, "segment", G_CALLBACK (on_signal), NULL);
  /* Its final text is due even after a cancel. */
  if (GGO_IS_DICTATION (object))
    g_signal_connect (object, "provisional-text", G_CALLBACK (on_signal), NULL);
  return object;
}

static gboolean
on_poll (gpointer data)
{
  Call *call = data;
  /* Relaxed, so that the soak itself does not order the threads for ThreadSanitizer. */
  int n_polls = __atomic_add_fetch (&call->n_polls, 1, __ATOMIC_RELAXED);

  check (call, !__atomic_load_n (&call->completed, __ATOMIC_RELAXED),
         "A thread is still in a completed call");
  if (n_polls == call->trigger && call->moment == MOMENT_POLL)
    g_cancellable_cancel (call->cancellable);
  else if (n_polls == call->trigger / 2)
    sched_yield ();
  return FALSE;
}

static gpointer
cancel_from_thread (gpointer data)
{
  Call *call = data;

  g_usleep (call->delay_us);
  g_cancellable_cancel (call->cancellable);
  call_unref (call);
  return NULL;
}

static gboolean
on_timeout (gpointer data)
{
  this_lane->n_timeouts--;
  cancel_here (data);
  return G_SOURCE_REMOVE;
}

static void
add_timeout (Call *call)
{
  g_autoptr (GSource) source = g_timeout_source_new (0);

  call->lane->n_timeouts++;
  g_source_set_ready_time (source, g_get_monotonic_time () + (gint64) call->delay_us);
  g_source_set_callback (source, on_timeout, g_atomic_rc_box_acquire (call), call_unref);
  g_source_attach (source, call->lane->context);
}

/* Says where a cancel struck, as far as the caller could see. */
static Outcome
locate_cancel (const Call *call, int n_polls)
{
  if (call->moment == MOMENT_BEFORE)
    return OUTCOME_BEFORE;
  if (call->saw_end)
    return OUTCOME_ENDING;
  if (n_polls > 0 && ggo_compute_plan_get_arena_size (GGO_COMPUTE_PLAN (call->object)) == 0)
    return OUTCOME_PREPARING;
  if (n_polls > 0 || call->n_signals > 0)
    return OUTCOME_RUNNING;
  return call->was_queued ? OUTCOME_QUEUED : OUTCOME_UNSEEN;
}

static gboolean
may_be_too_late (const Call *call)
{
  if (call->subject->workload->traits & TRAIT_LASTING)
    return call->moment != MOMENT_BEFORE;

  /* The last progress of a blocking call comes when it can no longer fail. */
  return !call->is_async && call->saw_end;
}

/* Takes over @result and @error. */
static void
complete (Call *call, GBytes *result, GError *error)
{
  int n_polls = __atomic_load_n (&call->n_polls, __ATOMIC_RELAXED);
  Slot *slot = get_slot (call);
  Outcome outcome = OUTCOME_FINISHED;

  check (call, this_lane == call->lane, "The call completed on another thread");
  check (call, g_queue_remove (&call->lane->calls, call), "The call completed twice");
  check (call, (result == NULL) != (error == NULL), "There is both or neither result and error");
  __atomic_store_n (&call->completed, TRUE, __ATOMIC_RELAXED);

  if (result != NULL)
    {
      check (call, g_bytes_equal (result, call->subject->references[call->variant]),
             "The result differs from its reference");
      check (call, !call->cancelled_here || may_be_too_late (call), "The cancel was ignored");
      slot->duration_us = (3 * slot->duration_us + g_get_monotonic_time () - call->start_us) / 4;
      slot->n_polls = n_polls;
    }
  else if (call->may_be_refused && g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PENDING))
    outcome = OUTCOME_REFUSED;
  else
    {
      check (call, g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED), error->message);
      check (call, g_cancellable_is_cancelled (call->cancellable), "Nobody cancelled the call");
      outcome = locate_cancel (call, n_polls);
    }

  call->lane->outcomes[outcome]++;
  g_clear_pointer (&result, g_bytes_unref);
  g_clear_error (&error);
  call_unref (call);
}

static void
on_ready (GObject *object, GAsyncResult *result, gpointer data)
{
  Call *call = data;
  GError *error = NULL;
  GBytes *bytes = call->subject->workload->finish (object, result, &error);

  complete (call, bytes, error);
}

static Moment
choose_moment (GRand *rand, gboolean is_async, gboolean is_polled)
{
  static const Moment moments[] = {
    MOMENT_NEVER,  MOMENT_NEVER,   MOMENT_BEFORE,  MOMENT_AT_ONCE,  MOMENT_THREAD, MOMENT_THREAD,
    MOMENT_THREAD, MOMENT_TIMEOUT, MOMENT_HANDLER, MOMENT_HANDLER,  MOMENT_POLL,   MOMENT_POLL,
    MOMENT_POLL,   MOMENT_TIMEOUT, MOMENT_HANDLER, MOMENT_PROGRESS,
  };
  Moment moment = moments[g_rand_int_range (rand, 0, G_N_ELEMENTS (moments))];

  if (!is_polled && (moment == MOMENT_POLL || moment == MOMENT_PROGRESS))
    return moment == MOMENT_POLL ? MOMENT_HANDLER : MOMENT_THREAD;
  if (!is_async && (moment == MOMENT_AT_ONCE || moment == MOMENT_TIMEOUT))
    return MOMENT_THREAD;
  return moment;
}

static Call *
call_new (Lane *lane, const Subject *subject, GObject *object, gboolean is_async)
{
  /* A plan's abort function would be that of whichever lane set it last. */
  gboolean is_polled = GGO_IS_COMPUTE_PLAN (object) && subject->shared == NULL;
  Call *call = g_atomic_rc_box_new0 (Call);
  double when = g_rand_double (lane->rand);
  int n_events;

  *call = (Call){ .lane = lane, .subject = subject, .object = object, .is_async = is_async };
  call->cancellable = g_cancellable_new ();
  call->variant = g_rand_int_range (lane->rand, 0, N_VARIANTS);
  call->moment = choose_moment (lane->rand, is_async, is_polled);
  n_events = call->moment == MOMENT_HANDLER ? MAX_SIGNALS : get_slot (call)->n_polls;
  call->trigger = 1 + (int) (when * n_events);
  call->delay_us =
      (gulong) (when * (double) MIN (get_slot (call)->duration_us, G_USEC_PER_SEC / 20));

  for (GList *link = lane->calls.head; link != NULL; link = link->next)
    call->was_queued |= ((Call *) link->data)->object == object;
  call->may_be_refused = !is_async && lane->calls.length > 0;

  if (is_polled)
    ggo_compute_plan_set_abort_func (GGO_COMPUTE_PLAN (object), on_poll,
                                     g_atomic_rc_box_acquire (call), call_unref);
  return call;
}

static void
launch (Call *call)
{
  const Workload *workload = call->subject->workload;
  GError *error = NULL;
  GBytes *result;

  g_queue_push_tail (&call->lane->calls, call);
  call->start_us = g_get_monotonic_time ();
  if (call->moment == MOMENT_BEFORE)
    cancel_here (call);
  else if (call->moment == MOMENT_TIMEOUT)
    add_timeout (call);
  else if (call->moment == MOMENT_THREAD)
    g_ptr_array_add (call->lane->cancellers,
                     g_thread_new ("cancel", cancel_from_thread, g_atomic_rc_box_acquire (call)));

  if (call->is_async)
    {
      workload->start (call->object, call->variant, call->cancellable, on_ready, call);
      if (call->moment == MOMENT_AT_ONCE)
        cancel_here (call);
      return;
    }

  result = workload->run (call->object, call->variant, call->cancellable, &error);
  complete (call, result, error);
}

static GObject *
get_object (Lane *lane, guint index)
{
  const Subject *subject = &g_array_index (lane->subjects, Subject, index);
  int n_threads = g_rand_int_range (lane->rand, 0, get_most_threads () + 1);
  int priority = g_rand_int_range (lane->rand, -1, 2) * G_PRIORITY_LOW;
  GObject *kept = lane->slots[index].object;

  if (kept == NULL)
    return subject_create (subject, n_threads, priority);

  if (GGO_IS_COMPUTE_PLAN (kept))
    g_object_set (kept, "n-threads", n_threads, "priority", priority, NULL);
  return g_object_ref (kept);
}

static guint
choose_subject (Lane *lane)
{
  guint index;

  do
    index = g_rand_int_range (lane->rand, 0, (int) lane->subjects->len);
  while (g_rand_double (lane->rand) >= g_array_index (lane->subjects, Subject, index).share);
  return index;
}

/* Gives the number of calls. Only the last may block: the earlier ones are then in flight. */
static int
run_burst (Lane *lane, int max_calls)
{
  gboolean blocks = g_rand_int_range (lane->rand, 0, 3) > 0;
  guint index = choose_subject (lane);
  Traits traits = g_array_index (lane->subjects, Subject, index).workload->traits;
  int n_calls = traits & TRAIT_CROWD ? CROWD : g_rand_int_range (lane->rand, 1, MAX_BURST + 1);

  n_calls = MIN (n_calls, max_calls);
  for (int i = 0; i < n_calls; i++)
    {
      g_autoptr (GObject) object = NULL;

      if (i > 0 && !(traits & TRAIT_CROWD) && g_rand_boolean (lane->rand))
        index = choose_subject (lane);
      object = get_object (lane, index);
      launch (call_new (lane, &g_array_index (lane->subjects, Subject, index), object,
                        !blocks || i + 1 < n_calls));
    }

  while (lane->calls.length > 0)
    g_main_context_iteration (lane->context, TRUE);
  return n_calls;
}

void
lane_run (Lane *lane, guint32 seed, int n_runs, int *outcomes)
{
  this_lane = lane;
  lane->outcomes = outcomes;
  g_rand_set_seed (lane->rand, seed);
  g_main_context_push_thread_default (lane->context);

  while (n_runs > 0)
    n_runs -= run_burst (lane, n_runs);

  /* Cancels that come after the end must do nothing. */
  for (guint i = 0; i < lane->cancellers->len; i++)
    g_thread_join (lane->cancellers->pdata[i]);
  g_ptr_array_set_size (lane->cancellers, 0);
  while (lane->n_timeouts > 0 || g_main_context_pending (lane->context))
    g_main_context_iteration (lane->context, TRUE);
  g_main_context_pop_thread_default (lane->context);
}

Lane *
lane_new (GArray *subjects, int priority)
{
  Lane *lane = g_new0 (Lane, 1);

  lane->subjects = subjects;
  lane->slots = g_new0 (Slot, subjects->len);
  lane->context = g_main_context_new ();
  lane->rand = g_rand_new ();
  lane->cancellers = g_ptr_array_new ();
  for (guint i = 0; i < subjects->len; i++)
    {
      const Subject *subject = &g_array_index (subjects, Subject, i);

      if (subject->workload->scope == SCOPE_LANE)
        lane->slots[i].object = subject_create (subject, get_most_threads (), priority);
      else if (subject->shared != NULL)
        lane->slots[i].object = g_object_ref (subject->shared);
    }
  return lane;
}

void
lane_free (Lane *lane)
{
  for (guint i = 0; i < lane->subjects->len; i++)
    g_clear_object (&lane->slots[i].object);
  g_free (lane->slots);
  g_main_context_unref (lane->context);
  g_rand_free (lane->rand);
  g_ptr_array_unref (lane->cancellers);
  g_free (lane);
}
