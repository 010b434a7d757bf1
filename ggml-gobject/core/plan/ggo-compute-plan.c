#include "ggml-gobject/core/plan/ggo-compute-plan-private.h"

#include "ggml-gobject/core/call/ggo-call-private.h"

/**
 * GgoComputePlan:
 *
 * Runs a [class@GGML.ComputeGraph], many times.
 *
 * Making a plan is cheap. The first run prepares it, or [method@GGML.ComputePlan.prepare] does
 * so earlier. Changing the back ends, fusion, folding or observers has the next call prepare
 * it again.
 *
 * A plan may be used from any thread. Its calls are served in order, and so are the runs of all
 * plans that share state. Signals are emitted on the thread of a blocking call, and on the main
 * context of an asynchronous one.
 */

enum
{
  PROP_GRAPH = 1,
  PROP_N_THREADS,
  PROP_PRIORITY,
  PROP_BACKENDS,
  PROP_FUSION,
  PROP_FOLDING,
  PROP_PROFILING,
  PROP_ARENA_SIZE,
  N_PROPS
};

enum
{
  SIGNAL_PROGRESS,
  SIGNAL_NODE_COMPUTED,
  N_SIGNALS
};

/* Progress may arrive when the next run has begun, so stop() must know whose handler calls it. */
typedef struct Emission
{
  GgoComputePlan *plan;
  gsize job_id;
  const struct Emission *outer;
} Emission;

static GParamSpec *properties[N_PROPS];
static guint signals[N_SIGNALS];
static _Thread_local const Emission *emissions;

G_DEFINE_FINAL_TYPE (GgoComputePlan, ggo_compute_plan, G_TYPE_OBJECT)

static void
drop_graph (GgoComputePlan *self)
{
  GgoComputeGraph *graph;
  GgoPlanRunner *runner;

  ggo_mutex_lock (&self->lock);
  graph = g_steal_pointer (&self->graph);
  runner = g_steal_pointer (&self->runner);
  self->released = TRUE;
  self->arena_size = 0;
  ggo_mutex_unlock (&self->lock);

  g_clear_pointer (&runner, ggo_plan_runner_unref);
  g_clear_object (&graph);
}

static void
ggo_compute_plan_dispose (GObject *object)
{
  drop_graph (GGO_COMPUTE_PLAN (object));

  G_OBJECT_CLASS (ggo_compute_plan_parent_class)->dispose (object);
}

static void
ggo_compute_plan_finalize (GObject *object)
{
  GgoComputePlan *self = GGO_COMPUTE_PLAN (object);

  ggo_plan_settings_clear (&self->settings);
  ggo_mutex_clear (&self->lock);

  G_OBJECT_CLASS (ggo_compute_plan_parent_class)->finalize (object);
}

static void
set_graph (GgoComputePlan *self, GgoComputeGraph *graph)
{
  g_autoptr (GgeGraph) engine = graph != NULL ? ggo_compute_graph_dup_engine (graph) : NULL;

  g_set_object (&self->graph, graph);
  if (engine != NULL)
    self->runner = ggo_plan_runner_new (engine);
}

static void
ggo_compute_plan_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoComputePlan *self = GGO_COMPUTE_PLAN (object);
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->lock);

  switch (id)
    {
    case PROP_GRAPH:
      g_value_set_object (value, self->graph);
      break;
    case PROP_N_THREADS:
      g_value_set_int (value, self->settings.n_threads);
      break;
    case PROP_PRIORITY:
      g_value_set_int (value, self->settings.priority);
      break;
    case PROP_BACKENDS:
      g_value_set_boxed (value, self->settings.options->backends);
      break;
    case PROP_FUSION:
      g_value_set_boolean (value, self->settings.options->fusion);
      break;
    case PROP_FOLDING:
      g_value_set_boolean (value, self->settings.options->folding);
      break;
    case PROP_PROFILING:
      g_value_set_boolean (value, self->settings.profiling);
      break;
    case PROP_ARENA_SIZE:
      g_value_set_uint64 (value, self->arena_size);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static gboolean
change_int (int *field, int value)
{
  gboolean changed = *field != value;

  *field = value;
  return changed;
}

static gboolean
change_setting (GgoComputePlan *self, guint id, const GValue *value, GParamSpec *pspec)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->lock);
  GgoPlanSettings *settings = &self->settings;

  switch (id)
    {
    case PROP_N_THREADS:
      return change_int (&settings->n_threads, g_value_get_int (value));
    case PROP_PRIORITY:
      return change_int (&settings->priority, g_value_get_int (value));
    case PROP_BACKENDS:
      return ggo_plan_settings_set_backends (settings, g_value_get_boxed (value));
    case PROP_FUSION:
      return ggo_plan_settings_set_fusion (settings, g_value_get_boolean (value));
    case PROP_FOLDING:
      return ggo_plan_settings_set_folding (settings, g_value_get_boolean (value));
    case PROP_PROFILING:
      return change_int (&settings->profiling, g_value_get_boolean (value));
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (self, id, pspec);
      return FALSE;
    }
}

static void
ggo_compute_plan_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GgoComputePlan *self = GGO_COMPUTE_PLAN (object);

  if (id == PROP_GRAPH)
    set_graph (self, g_value_get_object (value));
  else if (change_setting (self, id, value, pspec))
    g_object_notify_by_pspec (object, pspec);
}

static void
ggo_compute_plan_class_init (GgoComputePlanClass *klass)
{
  const GParamFlags setting = G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->dispose = ggo_compute_plan_dispose;
  object_class->finalize = ggo_compute_plan_finalize;
  object_class->get_property = ggo_compute_plan_get_property;
  object_class->set_property = ggo_compute_plan_set_property;

  /**
   * GgoComputePlan:graph:
   *
   * The graph to run, or %NULL once the plan is released.
   */
  properties[PROP_GRAPH] =
      g_param_spec_object ("graph", NULL, NULL, GGO_TYPE_COMPUTE_GRAPH,
                           G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS);

  /**
   * GgoComputePlan:n-threads:
   *
   * The most threads that a run uses, up to 256, or 0 for as many as the process has CPUs.
   *
   * Results do not depend on it. Any other number makes calls fail.
   */
  properties[PROP_N_THREADS] =
      g_param_spec_int ("n-threads", NULL, NULL, G_MININT, G_MAXINT, 0, setting);

  /**
   * GgoComputePlan:priority:
   *
   * Which of the plans that run at once gets the pool's threads. As in GLib, a lower value
   * overtakes a higher one.
   */
  properties[PROP_PRIORITY] =
      g_param_spec_int ("priority", NULL, NULL, G_MININT, G_MAXINT, G_PRIORITY_DEFAULT, setting);

  /**
   * GgoComputePlan:backends:
   *
   * Names of back ends, in order of preference. Each gets every node that it supports, and the
   * CPU gets the rest. If the list is empty, the plan chooses by cost.
   *
   * A GPU is used only if the list names "vulkan", and gets as much as fits its memory. Once it has
   * failed a call, with %GGO_ERROR_DEVICE_LOST or %GGO_ERROR_NO_MEMORY for instance, the plan does
   * without it.
   *
   * A name that [func@GGML.Backend.list] lacks makes preparing fail with %GGO_ERROR_BACKEND.
   */
  properties[PROP_BACKENDS] = g_param_spec_boxed ("backends", NULL, NULL, G_TYPE_STRV, setting);

  /**
   * GgoComputePlan:fusion:
   *
   * Whether one step may compute several nodes.
   */
  properties[PROP_FUSION] = g_param_spec_boolean ("fusion", NULL, NULL, TRUE, setting);

  /**
   * GgoComputePlan:folding:
   *
   * Whether nodes that depend only on constants are computed while preparing, and equal nodes
   * only once.
   */
  properties[PROP_FOLDING] = g_param_spec_boolean ("folding", NULL, NULL, TRUE, setting);

  /**
   * GgoComputePlan:profiling:
   *
   * Whether a run records when, and on which thread, each of its tiles ran.
   */
  properties[PROP_PROFILING] = g_param_spec_boolean ("profiling", NULL, NULL, FALSE, setting);

  /**
   * GgoComputePlan:arena-size:
   *
   * The bytes that the intermediate values share, or 0 until the plan is prepared.
   */
  properties[PROP_ARENA_SIZE] = g_param_spec_uint64 ("arena-size", NULL, NULL, 0, G_MAXUINT64, 0,
                                                     G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

  g_object_class_install_properties (object_class, N_PROPS, properties);

  /**
   * GgoComputePlan::progress:
   * @self: the plan
   * @fraction: how much of the call is done
   *
   * Emitted about 20 times a second at most while the plan is prepared or run.
   *
   * Within a call @fraction only rises, and it is 1 when the work has succeeded.
   */
  signals[SIGNAL_PROGRESS] = g_signal_new ("progress", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST,
                                           0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_DOUBLE);

  /**
   * GgoComputePlan::node-computed:
   * @self: the plan
   * @tensor: the name and value of the node, which the handler may keep
   *
   * Emitted for the nodes that [method@GGML.ComputePlan.observe] chose, in the order in which
   * they were made.
   *
   * The run waits for the handlers, which may end it with [method@GGML.ComputePlan.stop].
   */
  signals[SIGNAL_NODE_COMPUTED] =
      g_signal_new ("node-computed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                    NULL, G_TYPE_NONE, 1, GGO_TYPE_TENSOR);
}

static void
ggo_compute_plan_init (GgoComputePlan *self)
{
  ggo_mutex_init (&self->lock);
  ggo_plan_settings_init (&self->settings);
}

/**
 * ggo_compute_plan_new:
 * @graph: the graph to run
 *
 * Makes a plan, without preparing it.
 *
 * Returns: (transfer full): the plan
 */
GgoComputePlan *
ggo_compute_plan_new (GgoComputeGraph *graph)
{
  return g_object_new (GGO_TYPE_COMPUTE_PLAN, "graph", graph, NULL);
}

/**
 * ggo_compute_plan_get_graph:
 * @self: a plan
 *
 * Gets [property@GGML.ComputePlan:graph].
 *
 * Returns: (transfer none) (nullable): the graph
 */
GgoComputeGraph *
ggo_compute_plan_get_graph (GgoComputePlan *self)
{
  g_autoptr (GgoMutexLocker) locker = NULL;

  g_return_val_if_fail (GGO_IS_COMPUTE_PLAN (self), NULL);

  locker = ggo_mutex_locker_new (&self->lock);
  return self->graph;
}

/**
 * ggo_compute_plan_get_arena_size:
 * @self: a plan
 *
 * Gets [property@GGML.ComputePlan:arena-size].
 *
 * Returns: the size in bytes
 */
guint64
ggo_compute_plan_get_arena_size (GgoComputePlan *self)
{
  g_autoptr (GgoMutexLocker) locker = NULL;

  g_return_val_if_fail (GGO_IS_COMPUTE_PLAN (self), 0);

  locker = ggo_mutex_locker_new (&self->lock);
  return self->arena_size;
}

/**
 * ggo_compute_plan_release:
 * @self: a plan
 *
 * Lets go of the graph, the arena and the packed weights now, without waiting for a garbage
 * collector.
 *
 * Calls that were made before keep what they need, and end as usual. Later ones fail with
 * %GGO_ERROR_INVALID_OBJECT. Releasing a plan again does nothing.
 */
void
ggo_compute_plan_release (GgoComputePlan *self)
{
  g_return_if_fail (GGO_IS_COMPUTE_PLAN (self));

  drop_graph (self);
}

/**
 * ggo_compute_plan_stop:
 * @self: a plan
 *
 * Ends the call in progress, or else the next to begin, with %GGO_ERROR_STOPPED. In a signal
 * handler, it is always the call which emitted the signal.
 *
 * The calls behind it go on, and an idle plan ignores this.
 */
void
ggo_compute_plan_stop (GgoComputePlan *self)
{
  const Emission *emission = emissions;
  GgoJobHandle *job;

  g_return_if_fail (GGO_IS_COMPUTE_PLAN (self));

  while (emission != NULL && emission->plan != self)
    emission = emission->outer;

  ggo_mutex_lock (&self->lock);
  job = g_queue_peek_head (&self->jobs);
  if (job != NULL && (emission == NULL || emission->job_id == job->id))
    g_atomic_int_set (&job->stopped, TRUE);
  ggo_mutex_unlock (&self->lock);

  ggo_call_notice_stop ();
}

static void
emit (GgoComputePlan *self, gsize job_id, guint signal, ...)
{
  const Emission emission = { self, job_id, emissions };
  va_list args;

  emissions = &emission;
  va_start (args, signal);
  g_signal_emit_valist (self, signal, 0, args);
  va_end (args);
  emissions = emission.outer;
}

gboolean
ggo_compute_plan_wants_progress (GgoComputePlan *self)
{
  return g_signal_has_handler_pending (self, signals[SIGNAL_PROGRESS], 0, FALSE);
}

void
ggo_compute_plan_emit_progress (GgoComputePlan *self, gsize job_id, double fraction)
{
  emit (self, job_id, signals[SIGNAL_PROGRESS], fraction);
}

void
ggo_compute_plan_emit_node_computed (GgoComputePlan *self, gsize job_id, GgoTensor *tensor)
{
  emit (self, job_id, signals[SIGNAL_NODE_COMPUTED], tensor);
}

static void
notify_arena_size (gpointer self)
{
  g_object_notify_by_pspec (self, properties[PROP_ARENA_SIZE]);
}

void
ggo_compute_plan_note_prepared (GgoComputePlan *self, const GgoPlanRunner *runner)
{
  GgePlanSummary summary;
  gboolean changed = FALSE;

  gge_plan_summarize (runner->engine, &summary);

  ggo_mutex_lock (&self->lock);
  if (!self->released)
    {
      changed = self->arena_size != summary.arena_size;
      self->arena_size = summary.arena_size;
    }
  ggo_mutex_unlock (&self->lock);

  if (changed)
    ggo_call_post (notify_arena_size, g_object_ref (self), g_object_unref);
}
