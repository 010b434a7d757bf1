/* The functions that read and change a plan's settings. */

#include "ggml-gobject/core/plan/ggo-compute-plan-private.h"

static int
get_int (GgoComputePlan *self, const int *field)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->lock);

  return *field;
}

/* Not g_object_set(), which takes locks of GLib's that a forked child could inherit. */
static void
unlock_and_notify (GgoComputePlan *self, gboolean changed, const char *property)
{
  ggo_mutex_unlock (&self->lock);
  if (changed)
    g_object_notify (G_OBJECT (self), property);
}

static void
set_int (GgoComputePlan *self, int *field, int value, const char *property)
{
  gboolean changed;

  ggo_mutex_lock (&self->lock);
  changed = *field != value;
  *field = value;
  unlock_and_notify (self, changed, property);
}

/**
 * ggo_compute_plan_get_n_threads:
 * @self: a plan
 *
 * Gets [property@GGML.ComputePlan:n-threads].
 *
 * Returns: the number of threads, or 0 for the default
 */
int
ggo_compute_plan_get_n_threads (GgoComputePlan *self)
{
  g_return_val_if_fail (GGO_IS_COMPUTE_PLAN (self), 0);

  return get_int (self, &self->settings.n_threads);
}

/**
 * ggo_compute_plan_set_n_threads:
 * @self: a plan
 * @n_threads: the number of threads, or 0 for the default
 *
 * Sets [property@GGML.ComputePlan:n-threads] for the calls that follow.
 */
void
ggo_compute_plan_set_n_threads (GgoComputePlan *self, int n_threads)
{
  g_return_if_fail (GGO_IS_COMPUTE_PLAN (self));

  set_int (self, &self->settings.n_threads, n_threads, "n-threads");
}

/**
 * ggo_compute_plan_get_priority:
 * @self: a plan
 *
 * Gets [property@GGML.ComputePlan:priority].
 *
 * Returns: the priority; lower is more urgent
 */
int
ggo_compute_plan_get_priority (GgoComputePlan *self)
{
  g_return_val_if_fail (GGO_IS_COMPUTE_PLAN (self), 0);

  return get_int (self, &self->settings.priority);
}

/**
 * ggo_compute_plan_set_priority:
 * @self: a plan
 * @priority: the priority; lower is more urgent
 *
 * Sets [property@GGML.ComputePlan:priority] for the calls that follow.
 */
void
ggo_compute_plan_set_priority (GgoComputePlan *self, int priority)
{
  g_return_if_fail (GGO_IS_COMPUTE_PLAN (self));

  set_int (self, &self->settings.priority, priority, "priority");
}

/**
 * ggo_compute_plan_get_profiling:
 * @self: a plan
 *
 * Gets [property@GGML.ComputePlan:profiling].
 *
 * Returns: whether runs are recorded
 */
gboolean
ggo_compute_plan_get_profiling (GgoComputePlan *self)
{
  g_return_val_if_fail (GGO_IS_COMPUTE_PLAN (self), FALSE);

  return get_int (self, &self->settings.profiling);
}

/**
 * ggo_compute_plan_set_profiling:
 * @self: a plan
 * @profiling: whether runs are recorded
 *
 * Sets [property@GGML.ComputePlan:profiling] for the calls that follow.
 */
void
ggo_compute_plan_set_profiling (GgoComputePlan *self, gboolean profiling)
{
  g_return_if_fail (GGO_IS_COMPUTE_PLAN (self));

  set_int (self, &self->settings.profiling, profiling != FALSE, "profiling");
}

/**
 * ggo_compute_plan_get_fusion:
 * @self: a plan
 *
 * Gets [property@GGML.ComputePlan:fusion].
 *
 * Returns: whether nodes are fused
 */
gboolean
ggo_compute_plan_get_fusion (GgoComputePlan *self)
{
  g_autoptr (GgoMutexLocker) locker = NULL;

  g_return_val_if_fail (GGO_IS_COMPUTE_PLAN (self), FALSE);

  locker = ggo_mutex_locker_new (&self->lock);
  return self->settings.options->fusion;
}

/**
 * ggo_compute_plan_set_fusion:
 * @self: a plan
 * @fusion: whether nodes are fused
 *
 * Sets [property@GGML.ComputePlan:fusion] for the calls that follow.
 */
void
ggo_compute_plan_set_fusion (GgoComputePlan *self, gboolean fusion)
{
  g_return_if_fail (GGO_IS_COMPUTE_PLAN (self));

  ggo_mutex_lock (&self->lock);
  unlock_and_notify (self, ggo_plan_settings_set_fusion (&self->settings, fusion != FALSE),
                     "fusion");
}

/**
 * ggo_compute_plan_get_folding:
 * @self: a plan
 *
 * Gets [property@GGML.ComputePlan:folding].
 *
 * Returns: whether nodes are folded and merged
 */
gboolean
ggo_compute_plan_get_folding (GgoComputePlan *self)
{
  g_autoptr (GgoMutexLocker) locker = NULL;

  g_return_val_if_fail (GGO_IS_COMPUTE_PLAN (self), FALSE);

  locker = ggo_mutex_locker_new (&self->lock);
  return self->settings.options->folding;
}

/**
 * ggo_compute_plan_set_folding:
 * @self: a plan
 * @folding: whether nodes are folded and merged
 *
 * Sets [property@GGML.ComputePlan:folding] for the calls that follow.
 */
void
ggo_compute_plan_set_folding (GgoComputePlan *self, gboolean folding)
{
  g_return_if_fail (GGO_IS_COMPUTE_PLAN (self));

  ggo_mutex_lock (&self->lock);
  unlock_and_notify (self, ggo_plan_settings_set_folding (&self->settings, folding != FALSE),
                     "folding");
}

/**
 * ggo_compute_plan_dup_backends: (get-property backends)
 * @self: a plan
 *
 * Gets [property@GGML.ComputePlan:backends].
 *
 * Returns: (transfer full) (array zero-terminated=1): the names, in order of preference
 */
char **
ggo_compute_plan_dup_backends (GgoComputePlan *self)
{
  g_autoptr (GgoMutexLocker) locker = NULL;

  g_return_val_if_fail (GGO_IS_COMPUTE_PLAN (self), NULL);

  locker = ggo_mutex_locker_new (&self->lock);
  return g_strdupv (self->settings.options->backends);
}

/**
 * ggo_compute_plan_set_backends:
 * @self: a plan
 * @backends: (nullable) (array zero-terminated=1): the names, in order of preference
 *
 * Sets [property@GGML.ComputePlan:backends] for the calls that follow.
 */
void
ggo_compute_plan_set_backends (GgoComputePlan *self, const char *const *backends)
{
  g_return_if_fail (GGO_IS_COMPUTE_PLAN (self));

  ggo_mutex_lock (&self->lock);
  unlock_and_notify (self, ggo_plan_settings_set_backends (&self->settings, backends), "backends");
}

/**
 * ggo_compute_plan_observe:
 * @self: a plan
 * @glob: a name, in which `*` stands for any text and `?` for any character
 *
 * Has the runs that follow emit [signal@GGML.ComputePlan::node-computed] for the nodes whose
 * name matches. Such a node is not fused away.
 *
 * `*` alone also matches the nodes without a name. An input, a constant or state is matched by
 * its exact name only.
 */
void
ggo_compute_plan_observe (GgoComputePlan *self, const char *glob)
{
  g_autoptr (GgoMutexLocker) locker = NULL;

  g_return_if_fail (GGO_IS_COMPUTE_PLAN (self));
  g_return_if_fail (glob != NULL);

  locker = ggo_mutex_locker_new (&self->lock);
  ggo_plan_settings_set_observed (&self->settings, glob, TRUE);
}

/**
 * ggo_compute_plan_unobserve:
 * @self: a plan
 * @glob: what was given to [method@GGML.ComputePlan.observe]
 *
 * Takes back one pattern, for the runs that follow. Any other text is ignored.
 */
void
ggo_compute_plan_unobserve (GgoComputePlan *self, const char *glob)
{
  g_autoptr (GgoMutexLocker) locker = NULL;

  g_return_if_fail (GGO_IS_COMPUTE_PLAN (self));
  g_return_if_fail (glob != NULL);

  locker = ggo_mutex_locker_new (&self->lock);
  ggo_plan_settings_set_observed (&self->settings, glob, FALSE);
}

static void
set_hook (GgoComputePlan *self, GgoHook **field, const GgoHook *hook)
{
  GgoHook *old;

  ggo_mutex_lock (&self->lock);
  old = *field;
  *field = hook != NULL ? g_atomic_rc_box_dup (sizeof *hook, (GgoHook *) hook) : NULL;
  ggo_mutex_unlock (&self->lock);

  ggo_hook_unref (old);
}

/**
 * ggo_compute_plan_set_abort_func: (skip)
 * @self: a plan
 * @func: (nullable): the function to poll, or %NULL for none
 * @user_data: data for @func
 * @destroy: (nullable): frees @user_data, once no call uses it
 *
 * Gives the calls that follow a second way to be cancelled, beside their `GCancellable`.
 */
void
ggo_compute_plan_set_abort_func (GgoComputePlan *self,
                                 GgoAbortFunc func,
                                 gpointer user_data,
                                 GDestroyNotify destroy)
{
  const GgoHook hook = { .abort = func, .data = user_data, .destroy = destroy };

  g_return_if_fail (GGO_IS_COMPUTE_PLAN (self));
  g_return_if_fail (func != NULL || destroy == NULL);

  set_hook (self, &self->settings.abort, func != NULL ? &hook : NULL);
}

/**
 * ggo_compute_plan_set_executor: (skip)
 * @self: a plan
 * @start: (nullable): starts a job
 * @wait: (nullable): waits for all started jobs
 * @user_data: data for both
 * @destroy: (nullable): frees @user_data, once no call uses it
 *
 * Has the calls that follow use the embedder's threads in place of the library's pool.
 *
 * The thread that makes a call works on it too, and is the one to call @wait. If both functions
 * are %NULL, it does all the work, in order.
 */
void
ggo_compute_plan_set_executor (GgoComputePlan *self,
                               GgoExecutorStartFunc start,
                               GgoExecutorWaitFunc wait,
                               gpointer user_data,
                               GDestroyNotify destroy)
{
  const GgoHook hook = { .executor = { start, wait, user_data },
                         .data = user_data,
                         .destroy = destroy };

  g_return_if_fail (GGO_IS_COMPUTE_PLAN (self));
  g_return_if_fail ((start == NULL) == (wait == NULL));

  set_hook (self, &self->settings.executor, &hook);
}

/**
 * ggo_compute_plan_unset_executor: (skip)
 * @self: a plan
 *
 * Has the calls that follow use the library's pool again.
 */
void
ggo_compute_plan_unset_executor (GgoComputePlan *self)
{
  g_return_if_fail (GGO_IS_COMPUTE_PLAN (self));

  set_hook (self, &self->settings.executor, NULL);
}
