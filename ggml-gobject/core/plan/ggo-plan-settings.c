#include "ggml-gobject/core/plan/ggo-plan-settings-private.h"

#include "ggml-gobject/core/plan/ggo-plan-job-private.h"

static GgoPlanRecipe *
recipe_new (void)
{
  GgoPlanRecipe *recipe = g_atomic_rc_box_new0 (GgoPlanRecipe);

  recipe->backends = g_new0 (char *, 1);
  recipe->fusion = TRUE;
  recipe->folding = TRUE;
  recipe->globs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return recipe;
}

GgoPlanRecipe *
ggo_plan_recipe_ref (GgoPlanRecipe *recipe)
{
  return g_atomic_rc_box_acquire (recipe);
}

static void
recipe_clear (gpointer data)
{
  GgoPlanRecipe *recipe = data;

  g_strfreev (recipe->backends);
  g_hash_table_unref (recipe->globs);
}

void
ggo_plan_recipe_unref (GgoPlanRecipe *recipe)
{
  g_atomic_rc_box_release_full (recipe, recipe_clear);
}

static void
recipe_set_backends (GgoPlanRecipe *recipe, const char *const *backends)
{
  g_strfreev (recipe->backends);
  recipe->backends = g_strdupv ((char **) backends);
}

static void
add_glob (gpointer glob, gpointer unused, gpointer globs)
{
  g_hash_table_add (globs, g_strdup (glob));
}

/* Returns the recipe of a locked plan, to change. */
static GgoPlanRecipe *
edit_recipe (GgoComputePlan *self)
{
  GgoPlanRecipe *old = self->settings.recipe;
  GgoPlanRecipe *recipe;

  if (!old->shared)
    return old;

  recipe = recipe_new ();
  recipe_set_backends (recipe, (const char *const *) old->backends);
  recipe->fusion = old->fusion;
  recipe->folding = old->folding;
  g_hash_table_foreach (old->globs, add_glob, recipe->globs);

  ggo_plan_recipe_unref (old);
  self->settings.recipe = recipe;
  return recipe;
}

static void
hook_clear (gpointer data)
{
  GgoHook *hook = data;

  if (hook->destroy != NULL)
    hook->destroy (hook->data);
}

static void
hook_unref (GgoHook *hook)
{
  if (hook != NULL)
    g_atomic_rc_box_release_full (hook, hook_clear);
}

void
ggo_plan_settings_init (GgoPlanSettings *settings)
{
  *settings = (GgoPlanSettings){ .priority = G_PRIORITY_DEFAULT, .recipe = recipe_new () };
}

void
ggo_plan_settings_copy (const GgoPlanSettings *settings, GgoPlanSettings *copy)
{
  *copy = *settings;
  copy->recipe->shared = TRUE;
  ggo_plan_recipe_ref (copy->recipe);
  if (copy->abort != NULL)
    g_atomic_rc_box_acquire (copy->abort);
  if (copy->executor != NULL)
    g_atomic_rc_box_acquire (copy->executor);
}

void
ggo_plan_settings_clear (GgoPlanSettings *settings)
{
  ggo_plan_recipe_unref (settings->recipe);
  hook_unref (settings->abort);
  hook_unref (settings->executor);
}

static int
get_int (GgoComputePlan *self, const int *field)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->lock);

  return *field;
}

static void
set_int (GgoComputePlan *self, int *field, int value, const char *property)
{
  gboolean changed;

  ggo_mutex_lock (&self->lock);
  changed = *field != value;
  *field = value;
  ggo_mutex_unlock (&self->lock);

  if (changed)
    g_object_notify (G_OBJECT (self), property);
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
  return self->settings.recipe->fusion;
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

  if (ggo_compute_plan_get_fusion (self) == (fusion != FALSE))
    return;

  ggo_mutex_lock (&self->lock);
  edit_recipe (self)->fusion = fusion != FALSE;
  ggo_mutex_unlock (&self->lock);
  g_object_notify (G_OBJECT (self), "fusion");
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
  return self->settings.recipe->folding;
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

  if (ggo_compute_plan_get_folding (self) == (folding != FALSE))
    return;

  ggo_mutex_lock (&self->lock);
  edit_recipe (self)->folding = folding != FALSE;
  ggo_mutex_unlock (&self->lock);
  g_object_notify (G_OBJECT (self), "folding");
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
  return g_strdupv (self->settings.recipe->backends);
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
  static const char *const none[] = { NULL };
  gboolean changed;

  g_return_if_fail (GGO_IS_COMPUTE_PLAN (self));

  if (backends == NULL)
    backends = none;

  ggo_mutex_lock (&self->lock);
  changed = !g_strv_equal (backends, (const char *const *) self->settings.recipe->backends);
  if (changed)
    recipe_set_backends (edit_recipe (self), backends);
  ggo_mutex_unlock (&self->lock);

  if (changed)
    g_object_notify (G_OBJECT (self), "backends");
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
  if (!g_hash_table_contains (self->settings.recipe->globs, glob))
    g_hash_table_add (edit_recipe (self)->globs, g_strdup (glob));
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
  if (g_hash_table_contains (self->settings.recipe->globs, glob))
    g_hash_table_remove (edit_recipe (self)->globs, glob);
}

static void
set_hook (GgoComputePlan *self, GgoHook **field, const GgoHook *hook)
{
  GgoHook *old;

  ggo_mutex_lock (&self->lock);
  old = *field;
  *field = hook != NULL ? g_atomic_rc_box_dup (sizeof *hook, (GgoHook *) hook) : NULL;
  ggo_mutex_unlock (&self->lock);

  hook_unref (old);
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
