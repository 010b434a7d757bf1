#include "ggml-gobject/core/function/ggo-function-plans-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/core/plan/ggo-plan-job-private.h"

#define DEFAULT_MAX_PLANS 8

/**
 * GgoFunction:
 *
 * Computes outputs from inputs whose shapes vary from call to call.
 *
 * A subclass implements [vfunc@GGML.Function.build], which is called once for each new combination
 * of types and shapes. The plans for the latest ones are kept, and share their packed weights, also
 * those of equal constants that `build` makes anew each time.
 *
 * A function may be used from any thread. Once its plan is found, a call is a run of that plan.
 *
 * Since: 0.2
 */
typedef struct
{
  GgoMutex lock;           /* guards the fields below */
  GgoFunctionPlans *plans; /* NULL once released */
  GgoFunctionSettings settings;
} GgoFunctionPrivate;

enum
{
  PROP_N_THREADS = 1,
  PROP_PRIORITY,
  PROP_BACKENDS,
  PROP_MAX_PLANS,
  N_PROPS
};

G_DEFINE_TYPE_WITH_PRIVATE (GgoFunction, ggo_function, G_TYPE_OBJECT)

/**
 * GgoFunctionClass::build:
 * @self: a function
 * @inputs: (element-type GgoTensor): placeholders with the types and shapes of the call's inputs
 * @variant: (nullable): that of the call
 * @error: return location for an error
 *
 * Makes the graph for such inputs, on the thread that makes the call.
 *
 * The graph may leave inputs unused. State that it uses must have been made before.
 *
 * Returns: (transfer full) (nullable): the graph, or %NULL to fail the call
 *
 * Since: 0.2
 */
static GgoComputeGraph *
ggo_function_real_build (GgoFunction *self, GPtrArray *inputs, const char *variant, GError **error)
{
  g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                       _ ("The function was made without code to build its graph"));
  return NULL;
}

static void
ggo_function_dispose (GObject *object)
{
  ggo_function_release (GGO_FUNCTION (object));

  G_OBJECT_CLASS (ggo_function_parent_class)->dispose (object);
}

static void
ggo_function_finalize (GObject *object)
{
  GgoFunctionPrivate *priv = ggo_function_get_instance_private (GGO_FUNCTION (object));

  g_strfreev (priv->settings.backends);
  ggo_mutex_clear (&priv->lock);

  G_OBJECT_CLASS (ggo_function_parent_class)->finalize (object);
}

static void
ggo_function_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoFunctionPrivate *priv = ggo_function_get_instance_private (GGO_FUNCTION (object));
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&priv->lock);

  switch (id)
    {
    case PROP_N_THREADS:
      g_value_set_int (value, priv->settings.n_threads);
      break;
    case PROP_PRIORITY:
      g_value_set_int (value, priv->settings.priority);
      break;
    case PROP_BACKENDS:
      g_value_set_boxed (value, priv->settings.backends);
      break;
    case PROP_MAX_PLANS:
      g_value_set_int (value, priv->settings.max_plans);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_function_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GgoFunctionPrivate *priv = ggo_function_get_instance_private (GGO_FUNCTION (object));
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&priv->lock);

  switch (id)
    {
    case PROP_N_THREADS:
      priv->settings.n_threads = g_value_get_int (value);
      break;
    case PROP_PRIORITY:
      priv->settings.priority = g_value_get_int (value);
      break;
    case PROP_BACKENDS:
      g_strfreev (priv->settings.backends);
      priv->settings.backends = g_value_dup_boxed (value);
      break;
    case PROP_MAX_PLANS:
      priv->settings.max_plans = g_value_get_int (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_function_class_init (GgoFunctionClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  static GParamSpec *properties[N_PROPS];

  object_class->dispose = ggo_function_dispose;
  object_class->finalize = ggo_function_finalize;
  object_class->get_property = ggo_function_get_property;
  object_class->set_property = ggo_function_set_property;

  klass->build = ggo_function_real_build;

  /**
   * GgoFunction:n-threads:
   *
   * As [property@GGML.ComputePlan:n-threads].
   *
   * Since: 0.2
   */
  properties[PROP_N_THREADS] =
      g_param_spec_int ("n-threads", NULL, NULL, G_MININT, G_MAXINT, 0, flags);

  /**
   * GgoFunction:priority:
   *
   * As [property@GGML.ComputePlan:priority].
   *
   * Since: 0.2
   */
  properties[PROP_PRIORITY] =
      g_param_spec_int ("priority", NULL, NULL, G_MININT, G_MAXINT, G_PRIORITY_DEFAULT, flags);

  /**
   * GgoFunction:backends:
   *
   * As [property@GGML.ComputePlan:backends].
   *
   * Since: 0.2
   */
  properties[PROP_BACKENDS] = g_param_spec_boxed ("backends", NULL, NULL, G_TYPE_STRV, flags);

  /**
   * GgoFunction:max-plans:
   *
   * How many plans are kept. The latest one always is.
   *
   * Since: 0.2
   */
  properties[PROP_MAX_PLANS] =
      g_param_spec_int ("max-plans", NULL, NULL, G_MININT, G_MAXINT, DEFAULT_MAX_PLANS, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_function_init (GgoFunction *self)
{
  GgoFunctionPrivate *priv = ggo_function_get_instance_private (self);

  ggo_mutex_init (&priv->lock);
  priv->plans = ggo_function_plans_new ();
  priv->settings.max_plans = DEFAULT_MAX_PLANS;
}

/* Completes @query with the function's settings. */
static GgoComputePlan *
find_plan (GgoFunctionQuery query, GCancellable *cancellable, GError **error)
{
  GgoFunctionPrivate *priv = ggo_function_get_instance_private (query.function);
  g_autoptr (GgoFunctionPlans) plans = NULL;
  g_auto (GStrv) backends = NULL;

  ggo_mutex_lock (&priv->lock);
  plans = priv->plans != NULL ? ggo_function_plans_ref (priv->plans) : NULL;
  query.settings = priv->settings;
  query.settings.backends = backends = g_strdupv (priv->settings.backends);
  ggo_mutex_unlock (&priv->lock);

  if (plans != NULL)
    return ggo_function_plans_find (plans, &query, cancellable, error);

  g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT, _ ("The function was released"));
  return NULL;
}

/**
 * ggo_function_get_plan:
 * @self: a function
 * @inputs: (array length=n_inputs) (nullable): tensors of which only the types and shapes count
 * @n_inputs: the number of inputs
 * @variant: (nullable): as for [method@GGML.Function.compute]
 * @error: return location for an error
 *
 * Gets the plan that calls with such inputs use, in order to prepare, explain or observe it.
 *
 * If there is none, it is built, but not yet prepared. Its inputs are named "0", "1" and so on.
 * It stays the function's plan until it has to make room for newer ones.
 *
 * Returns: (transfer full): the plan
 *
 * Since: 0.2
 */
GgoComputePlan *
ggo_function_get_plan (GgoFunction *self,
                       GgoTensor **inputs,
                       gsize n_inputs,
                       const char *variant,
                       GError **error)
{
  const GgoFunctionQuery query = { self, inputs, n_inputs, variant, .use = GGO_PLAN_USE_SHARE };

  g_return_val_if_fail (GGO_IS_FUNCTION (self), NULL);
  g_return_val_if_fail (inputs != NULL || n_inputs == 0, NULL);

  return find_plan (query, NULL, error);
}

/* The plan is found at once, so that the run takes its place among those that share its state. */
static gboolean
describe_run (GgoFunctionQuery query, GgoCallSpec *spec, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoComputePlan) plan = find_plan (query, cancellable, error);
  g_autoptr (GHashTable) inputs = NULL;

  if (plan == NULL)
    return FALSE;

  inputs = ggo_function_plans_name_inputs (plan, query.inputs);
  *spec = ggo_plan_job_new_run (plan, inputs);
  spec->source = query.function;
  spec->source_tag = ggo_function_compute_async;
  return TRUE;
}

/**
 * ggo_function_compute:
 * @self: a function
 * @inputs: (array length=n_inputs) (nullable): values, as [method@GGML.ComputePlan.compute] takes
 * @n_inputs: the number of inputs
 * @variant: (nullable): text that stands for whatever else the graph depends on. Each variant has
 *   plans of its own
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Runs the plan for such inputs, and first builds it if there is none.
 *
 * Returns: (transfer container) (element-type GgoTensor): a result for each output
 *
 * Since: 0.2
 */
GPtrArray *
ggo_function_compute (GgoFunction *self,
                      GgoTensor **inputs,
                      gsize n_inputs,
                      const char *variant,
                      GCancellable *cancellable,
                      GError **error)
{
  const GgoFunctionQuery query = { self, inputs, n_inputs, variant, .use = GGO_PLAN_USE_RUN };
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_FUNCTION (self), NULL);
  g_return_val_if_fail (inputs != NULL || n_inputs == 0, NULL);

  return describe_run (query, &spec, cancellable, error) ? ggo_call_run (&spec, cancellable, error)
                                                         : NULL;
}

/**
 * ggo_function_compute_async:
 * @self: a function
 * @inputs: (array length=n_inputs) (nullable): values, as [method@GGML.ComputePlan.compute] takes
 * @n_inputs: the number of inputs
 * @variant: (nullable): as for [method@GGML.Function.compute]
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called on the thread-default main context
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Function.compute]. A new graph is built before this returns. Preparing and
 * running its plan happen on another thread.
 *
 * Since: 0.2
 */
void
ggo_function_compute_async (GgoFunction *self,
                            GgoTensor **inputs,
                            gsize n_inputs,
                            const char *variant,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data)
{
  const GgoFunctionQuery query = { self, inputs, n_inputs, variant, .use = GGO_PLAN_USE_RUN };
  GError *error = NULL;
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_FUNCTION (self));
  g_return_if_fail (inputs != NULL || n_inputs == 0);

  if (describe_run (query, &spec, cancellable, &error))
    ggo_call_start (&spec, cancellable, callback, user_data);
  else
    g_task_report_error (self, callback, user_data, ggo_function_compute_async, error);
}

/**
 * ggo_function_compute_finish:
 * @self: a function
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [method@GGML.Function.compute_async].
 *
 * Returns: (transfer container) (element-type GgoTensor): a result for each output
 *
 * Since: 0.2
 */
GPtrArray *
ggo_function_compute_finish (GgoFunction *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_function_compute_async, result, error);
}

/**
 * ggo_function_release:
 * @self: a function
 *
 * Lets go of the plans now, without waiting for a garbage collector.
 *
 * Calls that were made before end as usual. Later ones fail with %GGO_ERROR_INVALID_OBJECT.
 * Releasing a function again does nothing.
 *
 * Since: 0.2
 */
void
ggo_function_release (GgoFunction *self)
{
  GgoFunctionPrivate *priv = ggo_function_get_instance_private (self);
  GgoFunctionPlans *plans;

  g_return_if_fail (GGO_IS_FUNCTION (self));

  ggo_mutex_lock (&priv->lock);
  plans = g_steal_pointer (&priv->plans);
  ggo_mutex_unlock (&priv->lock);

  g_clear_pointer (&plans, ggo_function_plans_unref);
}
