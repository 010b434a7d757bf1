#include "ggml-gobject/core/plan/ggo-plan-job-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/plan/ggo-compute-plan-private.h"
#include "ggml-gobject/core/plan/ggo-plan-inputs-private.h"
#include "ggml-gobject/core/plan/ggo-plan-inspector-private.h"
#include "ggml-gobject/core/plan/ggo-plan-trace-private.h"

/* How much of a first run's progress may go to preparing. */
#define PREPARE_SHARE 0.25

typedef struct
{
  GgoComputePlan *plan;
  GgoComputeGraph *graph;
  GgoPlanRunner *runner;
  GgoPlanSettings settings;
  GError *error; /* found outside the engine; it is the one to report */

  /* A job either reads or runs. */
  GgoPlanReader reader;
  gpointer reader_data;
  GgoPlanInputs inputs;

  GCancellable *cancellable;
  GgoJobHandle handle;
  GPtrArray *inspectors;
  GArray **traces; /* GgoTraceEvents by thread, each written by that thread alone */

  gboolean announce;
  double progress; /* the last that was posted */
  double phase_start;
  double phase_end;
} Job;

typedef struct
{
  GgoComputePlan *plan;
  gsize job_id;
  double fraction;
} Progress;

typedef struct
{
  Job *job;
  GgoTensor *tensor;
} Observation;

/* Makes the job the one that stop() ends, or takes it out of its reach. */
static void
set_running (Job *job, gboolean running)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&job->plan->lock);
  GList *link = &job->handle.link;

  if (link->data == NULL)
    return;

  g_queue_unlink (&job->plan->jobs, link);
  if (running)
    g_queue_push_head_link (&job->plan->jobs, link);
  else
    link->data = NULL;
}

static void
job_free (gpointer data)
{
  Job *job = data;

  set_running (job, FALSE);
  ggo_plan_inputs_clear (&job->inputs);
  ggo_plan_settings_clear (&job->settings);
  g_clear_pointer (&job->runner, ggo_plan_runner_unref);
  g_clear_pointer (&job->inspectors, g_ptr_array_unref);
  g_clear_object (&job->graph);
  g_clear_error (&job->error);
  g_object_unref (job->plan);
  g_free (job);
}

static gboolean
is_stopped (const Job *job)
{
  return g_atomic_int_get (&job->handle.stopped);
}

static bool
should_abort (void *data)
{
  const Job *job = data;
  const GgoHook *hook = job->settings.abort;

  return g_cancellable_is_cancelled (job->cancellable) || is_stopped (job) ||
         (hook != NULL && hook->abort (hook->data));
}

static void
emit_progress (gpointer data)
{
  const Progress *progress = data;

  ggo_compute_plan_emit_progress (progress->plan, progress->job_id, progress->fraction);
}

static void
progress_free (gpointer data)
{
  g_autofree Progress *progress = data;

  g_object_unref (progress->plan);
}

static void
post_progress (Job *job, double fraction)
{
  Progress *progress;

  if (!job->announce || fraction <= job->progress || !ggo_compute_plan_wants_progress (job->plan))
    return;

  job->progress = fraction;
  progress = g_new (Progress, 1);
  *progress = (Progress){ g_object_ref (job->plan), job->handle.id, fraction };
  ggo_call_post (emit_progress, progress, progress_free);
}

static void
on_progress (double fraction, void *data)
{
  Job *job = data;
  double overall = job->phase_start + fraction * (job->phase_end - job->phase_start);

  /* Only success gives 1. */
  if (overall < 1)
    post_progress (job, overall);
}

static void
begin_phase (Job *job, double end)
{
  job->phase_start = job->progress;
  job->phase_end = end;
}

static void
emit_observation (gpointer data)
{
  Observation *seen = data;
  /* Once a binding has wrapped the tensor, it must be let go of on this thread. */
  g_autoptr (GgoTensor) tensor = g_steal_pointer (&seen->tensor);

  ggo_compute_plan_emit_node_computed (seen->job->plan, seen->job->handle.id, tensor);
}

static bool
on_node_computed (const GgeNode *node, GgeType type, GgeBuffer *value, void *data)
{
  Job *job = data;
  Observation seen = { job, ggo_tensor_new_result (node, type, value, TRUE, &job->error) };
  gboolean go_on = seen.tensor != NULL && !is_stopped (job) &&
                   ggo_inspectors_show (job->inspectors, job->graph, seen.tensor, &job->error) &&
                   ggo_call_invoke (emit_observation, &seen) && !is_stopped (job);

  g_clear_object (&seen.tensor);
  return go_on;
}

static void
on_trace (size_t step, int thread, int64_t start_ns, int64_t end_ns, void *data)
{
  const Job *job = data;
  GgoTraceEvent event = { step, thread, start_ns, end_ns };

  if (job->traces[thread] == NULL)
    job->traces[thread] = g_array_new (FALSE, FALSE, sizeof event);
  g_array_append_val (job->traces[thread], event);
}

static int
compare_events (gconstpointer a, gconstpointer b)
{
  gint64 first = ((const GgoTraceEvent *) a)->start_ns;
  gint64 second = ((const GgoTraceEvent *) b)->start_ns;

  return (first > second) - (first < second);
}

static GArray *
take_trace (Job *job)
{
  GArray *trace = g_array_new (FALSE, FALSE, sizeof (GgoTraceEvent));

  for (int i = 0; i < GGE_MAX_THREADS; i++)
    if (job->traces[i] != NULL)
      {
        g_array_append_vals (trace, job->traces[i]->data, job->traces[i]->len);
        g_array_unref (job->traces[i]);
      }

  g_clear_pointer (&job->traces, g_free);
  g_array_sort (trace, compare_events);
  return trace;
}

static gboolean
run_engine (Job *job, GgeControl *control, GgeBuffer **values, GgeError *failure)
{
  GgoPlanRunner *runner = job->runner;
  gboolean ok;

  g_clear_pointer (&runner->trace, g_array_unref);
  if (job->settings.profiling)
    {
      job->traces = g_new0 (GArray *, GGE_MAX_THREADS);
      control->trace = on_trace;
    }

  job->inspectors = ggo_inspectors_begin_run (job->plan);
  begin_phase (job, 1);
  ok = gge_plan_run (runner->engine, job->inputs.data, values, control, on_node_computed, failure);
  if (!ok)
    ggo_plan_runner_note_failure (runner, runner->engine);

  if (job->settings.profiling)
    runner->trace = take_trace (job);
  return ok;
}

static GPtrArray *
run (Job *job, GgeControl *control, GgeError *failure)
{
  const GgeGraph *graph = job->runner->graph;
  g_autofree GgeBuffer **values = g_new0 (GgeBuffer *, graph->n_outputs);
  g_autoptr (GPtrArray) results = g_ptr_array_new_full (graph->n_outputs, g_object_unref);

  if (!ggo_plan_inputs_resolve (&job->inputs, control, failure) ||
      !run_engine (job, control, values, failure))
    return NULL;

  for (size_t i = 0; i < graph->n_outputs; i++)
    {
      g_autoptr (GgeBuffer) value = values[i];
      const GgeNode *node = graph->outputs[i];
      GgoTensor *result = NULL;

      if (job->error == NULL)
        result = ggo_tensor_new_result (node, node->type, value, FALSE, &job->error);
      if (result != NULL)
        g_ptr_array_add (results, result);
    }

  if (job->error != NULL || g_cancellable_is_cancelled (job->cancellable))
    return NULL;
  return g_steal_pointer (&results);
}

static gboolean
ensure_prepared (Job *job, const GgeControl *control, GgeError *failure)
{
  if (ggo_plan_runner_is_prepared (job->runner, job->settings.options))
    return TRUE;

  begin_phase (job, job->reader != NULL ? 1 : PREPARE_SHARE);
  if (!ggo_plan_runner_prepare (job->runner, job->settings.options, control, failure))
    return FALSE;

  ggo_compute_plan_note_prepared (job->plan, job->runner);
  return TRUE;
}

static void
report_failure (Job *job, const GgeError *failure, GError **error)
{
  if (g_cancellable_set_error_if_cancelled (job->cancellable, error))
    return;

  if (job->error != NULL)
    g_propagate_error (error, g_steal_pointer (&job->error));
  else if (is_stopped (job))
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_STOPPED, _ ("The run was stopped"));
  else
    ggo_error_set_from_engine (error, failure);
}

static gpointer
job_execute (gpointer data, GCancellable *cancellable, GError **error)
{
  Job *job = data;
  GgeControl control = {
    .n_threads = job->settings.n_threads,
    .priority = job->settings.priority,
    .executor = job->settings.executor != NULL ? &job->settings.executor->executor : NULL,
    .abort = should_abort,
    .progress = on_progress,
    .data = job,
    .owner = ggo_call_get_current (),
  };
  gpointer result = NULL;
  GgeError failure;

  if (job->error != NULL)
    {
      set_running (job, FALSE);
      g_propagate_error (error, g_steal_pointer (&job->error));
      return NULL;
    }

  job->cancellable = cancellable;
  set_running (job, TRUE);

  if (ensure_prepared (job, &control, &failure))
    result = job->reader != NULL ? job->reader (job->runner, job->reader_data)
                                 : run (job, &control, &failure);

  set_running (job, FALSE);

  if (result != NULL)
    post_progress (job, 1);
  else
    report_failure (job, &failure, error);
  return result;
}

static Job *
job_new (GgoComputePlan *plan)
{
  g_autoptr (GgoMutexLocker) locker = NULL;
  Job *job = g_new0 (Job, 1);
  int n_threads;

  /* Outside the lock, since a toggle reference may wait for Python's GIL. */
  job->plan = g_object_ref (plan);

  locker = ggo_mutex_locker_new (&plan->lock);
  n_threads = plan->settings.n_threads;
  g_set_object (&job->graph, plan->graph);
  ggo_plan_settings_copy (&plan->settings, &job->settings);

  if (plan->runner == NULL)
    g_set_error_literal (&job->error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                         plan->released ? _ ("The plan was released")
                                        : _ ("The plan has no graph, or that was released before"));
  else if (n_threads < 0 || n_threads > GGE_MAX_THREADS)
    g_set_error (&job->error, GGO_ERROR,
                 n_threads < 0 ? GGO_ERROR_INVALID_ARGUMENT : GGO_ERROR_LIMIT,
                 _ ("n-threads is %d, but must be from 0 to %d"), n_threads, GGE_MAX_THREADS);
  else
    job->runner = ggo_plan_runner_ref (plan->runner);

  return job;
}

/* From here on stop() reaches the job, though it may start much later. */
static GgoCallSpec
describe_call (Job *job)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&job->plan->lock);

  if (job->error == NULL)
    {
      job->handle.id = ++job->plan->n_jobs_made;
      job->handle.link.data = &job->handle;
      g_queue_push_tail_link (&job->plan->jobs, &job->handle.link);
    }

  return (GgoCallSpec){
    .source = job->plan,
    .func = job_execute,
    .data = job,
    .data_free = job_free,
    .priority = job->settings.priority,
    .size = job->runner != NULL ? job->runner->work : 0,
    .stopped = &job->handle.stopped,
  };
}

GgoCallSpec
ggo_plan_job_new_read (GgoComputePlan *plan, GgoPlanReader reader, gpointer data, gboolean announce)
{
  Job *job = job_new (plan);
  GgoCallSpec spec = describe_call (job);

  job->reader = reader;
  job->reader_data = data;
  job->announce = announce;

  if (job->error == NULL)
    {
      spec.resources = (gconstpointer *) job->runner->resources->pdata;
      spec.n_resources = 1;
    }
  return spec;
}

GgoCallSpec
ggo_plan_job_new_run (GgoComputePlan *plan, GHashTable *inputs)
{
  Job *job = job_new (plan);
  GgoCallSpec spec = describe_call (job);

  job->announce = TRUE;
  spec.result_free = (GDestroyNotify) g_ptr_array_unref;

  if (job->error == NULL && ggo_plan_inputs_bind (&job->inputs, job->runner, inputs, &job->error))
    {
      const GPtrArray *resources =
          job->inputs.resources != NULL ? job->inputs.resources : job->runner->resources;

      spec.resources = (gconstpointer *) resources->pdata;
      spec.n_resources = resources->len;
      spec.size += job->inputs.work;
      spec.invokes = job->runner->invokes || job->inputs.invokes ||
                     g_hash_table_size (job->settings.options->globs) > 0;
    }
  return spec;
}
