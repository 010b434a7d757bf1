#include "ggml-gobject/debug/ggo-tracer-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/core/plan/ggo-plan-inspector-private.h"
#include "ggml-gobject/debug/ggo-debug-text-private.h"
#include "ggml-gobject/debug/ggo-traced-node-private.h"

#include <math.h>
#include <string.h>

/* Chooses nodes as ggo_compute_plan_observe() does. */
typedef struct
{
  GHashTable *names;
  GPtrArray *patterns;
} Choice;

/* The part of a tracer that runs hold on to, so that no worker drops the last reference to an
 * object that a binding knows. */
typedef struct
{
  GgoInspector inspector;
  Choice traced;
  Choice kept;
  gboolean stop_on_non_finite;

  GgoMutex lock;        /* guards the rest */
  GgoComputePlan *plan; /* NULL if bare or released, as are the nodes */
  GPtrArray *nodes;
} Recorder;

/**
 * GgoTracer:
 *
 * Records what the nodes of a [class@GGML.ComputePlan] hold, from when it is made until it is
 * released or freed.
 *
 * Each run replaces the record of the one before. A record takes a fixed amount of memory for
 * each node, unless [property@GGML.Tracer:keep] asks for whole values.
 *
 * The values are read on the thread that does the run's work, so a main context is not held up.
 * The plan emits [signal@GGML.ComputePlan::node-computed] for each node once it is recorded.
 */
struct _GgoTracer
{
  GObject parent_instance;

  Recorder *recorder;
  GStrv globs;
  GStrv keep;
};

enum
{
  PROP_PLAN = 1,
  PROP_GLOBS,
  PROP_KEEP,
  PROP_STOP_ON_NON_FINITE,
  N_PROPS
};

G_DEFINE_FINAL_TYPE (GgoTracer, ggo_tracer, G_TYPE_OBJECT)

static void
choice_init (Choice *choice, GStrv globs)
{
  choice->names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  choice->patterns = g_ptr_array_new_with_free_func ((GDestroyNotify) g_pattern_spec_free);

  for (; globs != NULL && *globs != NULL; globs++)
    {
      g_hash_table_add (choice->names, g_strdup (*globs));
      if (strpbrk (*globs, "*?") != NULL)
        g_ptr_array_add (choice->patterns, g_pattern_spec_new (*globs));
    }
}

static void
choice_clear (Choice *choice)
{
  g_hash_table_unref (choice->names);
  g_ptr_array_unref (choice->patterns);
}

static gboolean
choice_matches (const Choice *choice, GgoTensor *tensor)
{
  const char *name = ggo_tensor_get_name (tensor);
  g_autoptr (GPtrArray) operands = ggo_tensor_get_operands (tensor);
  gboolean found = name != NULL && g_hash_table_contains (choice->names, name);

  for (guint i = 0; !found && operands->len > 0 && i < choice->patterns->len; i++)
    found = g_pattern_spec_match_string (choice->patterns->pdata[i], name != NULL ? name : "");
  return found;
}

static void
recorder_clear (gpointer data)
{
  Recorder *recorder = data;

  g_strfreev (recorder->inspector.globs);
  choice_clear (&recorder->traced);
  choice_clear (&recorder->kept);
  ggo_mutex_clear (&recorder->lock);
}

static void
recorder_begin_run (GgoInspector *inspector)
{
  Recorder *recorder = (Recorder *) inspector;
  GPtrArray *old;

  ggo_mutex_lock (&recorder->lock);
  old = recorder->nodes;
  if (old != NULL)
    recorder->nodes = g_ptr_array_new_with_free_func (g_object_unref);
  ggo_mutex_unlock (&recorder->lock);

  /* A binding may have wrapped them. */
  ggo_discard_on_caller (old, (GDestroyNotify) g_ptr_array_unref);
}

static gboolean
check_finite (GgoTracedNode *node, GError **error)
{
  g_autoptr (GString) name = NULL;

  if (ggo_traced_node_get_n_non_finite (node) == 0)
    return TRUE;

  name = g_string_new (NULL);
  ggo_text_append_name (name, ggo_traced_node_get_name (node));
  g_set_error (error, GGO_ERROR, GGO_ERROR_STOPPED,
               isnan (ggo_traced_node_get_minimum (node))
                   ? _ ("The tracer stopped the run: “%s” (%s) holds a NaN")
                   : _ ("The tracer stopped the run: “%s” (%s) holds an infinity"),
               name->str, ggo_traced_node_get_operation (node));
  return FALSE;
}

static gboolean
recorder_inspect (GgoInspector *inspector,
                  GgoComputeGraph *graph,
                  GgoTensor *tensor,
                  GError **error)
{
  Recorder *recorder = (Recorder *) inspector;
  gboolean keep = choice_matches (&recorder->kept, tensor);
  g_autoptr (GgoTracedNode) node = NULL;
  g_autoptr (GgoMutexLocker) locker = NULL;
  gboolean go_on;

  if (!keep && !choice_matches (&recorder->traced, tensor))
    return TRUE;

  node = ggo_traced_node_new (graph, tensor, keep, error);
  if (node == NULL)
    return FALSE;

  locker = ggo_mutex_locker_new (&recorder->lock);
  if (recorder->nodes == NULL)
    return TRUE;

  go_on = !recorder->stop_on_non_finite || check_finite (node, error);
  g_ptr_array_add (recorder->nodes, g_steal_pointer (&node));
  return go_on;
}

static void
ggo_tracer_constructed (GObject *object)
{
  GgoTracer *self = GGO_TRACER (object);
  Recorder *recorder = self->recorder;
  g_autoptr (GStrvBuilder) globs = g_strv_builder_new ();

  G_OBJECT_CLASS (ggo_tracer_parent_class)->constructed (object);

  if (self->globs == NULL || self->globs[0] == NULL)
    {
      g_strfreev (self->globs);
      self->globs = g_strdupv ((char *[]){ (char *) "*", NULL });
    }

  g_strv_builder_addv (globs, (const char **) self->globs);
  if (self->keep != NULL)
    g_strv_builder_addv (globs, (const char **) self->keep);

  recorder->inspector = (GgoInspector){ recorder_begin_run, recorder_inspect, recorder_clear,
                                        g_strv_builder_end (globs) };
  choice_init (&recorder->traced, self->globs);
  choice_init (&recorder->kept, self->keep);

  if (recorder->plan != NULL)
    {
      recorder->nodes = g_ptr_array_new_with_free_func (g_object_unref);
      ggo_compute_plan_add_inspector (recorder->plan, &recorder->inspector);
    }
}

static void
ggo_tracer_dispose (GObject *object)
{
  ggo_tracer_release (GGO_TRACER (object));

  G_OBJECT_CLASS (ggo_tracer_parent_class)->dispose (object);
}

static void
ggo_tracer_finalize (GObject *object)
{
  GgoTracer *self = GGO_TRACER (object);

  ggo_inspector_unref (self->recorder);
  g_strfreev (self->globs);
  g_strfreev (self->keep);

  G_OBJECT_CLASS (ggo_tracer_parent_class)->finalize (object);
}

static void
ggo_tracer_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoTracer *self = GGO_TRACER (object);

  switch (id)
    {
    case PROP_PLAN:
      ggo_mutex_lock (&self->recorder->lock);
      g_value_set_object (value, self->recorder->plan);
      ggo_mutex_unlock (&self->recorder->lock);
      break;
    case PROP_GLOBS:
      g_value_set_boxed (value, self->globs);
      break;
    case PROP_KEEP:
      g_value_set_boxed (value, self->keep);
      break;
    case PROP_STOP_ON_NON_FINITE:
      g_value_set_boolean (value, self->recorder->stop_on_non_finite);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_tracer_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GgoTracer *self = GGO_TRACER (object);

  switch (id)
    {
    case PROP_PLAN:
      self->recorder->plan = g_value_dup_object (value);
      break;
    case PROP_GLOBS:
      self->globs = g_value_dup_boxed (value);
      break;
    case PROP_KEEP:
      self->keep = g_value_dup_boxed (value);
      break;
    case PROP_STOP_ON_NON_FINITE:
      self->recorder->stop_on_non_finite = g_value_get_boolean (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_tracer_class_init (GgoTracerClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamSpec *properties[N_PROPS] = { NULL };

  object_class->constructed = ggo_tracer_constructed;
  object_class->dispose = ggo_tracer_dispose;
  object_class->finalize = ggo_tracer_finalize;
  object_class->get_property = ggo_tracer_get_property;
  object_class->set_property = ggo_tracer_set_property;

  /**
   * GgoTracer:plan:
   *
   * The plan to trace, or %NULL once the tracer is released.
   */
  properties[PROP_PLAN] = g_param_spec_object ("plan", NULL, NULL, GGO_TYPE_COMPUTE_PLAN, flags);

  /**
   * GgoTracer:globs:
   *
   * The nodes to trace, as for [method@GGML.ComputePlan.observe]. None stands for `*`.
   */
  properties[PROP_GLOBS] = g_param_spec_boxed ("globs", NULL, NULL, G_TYPE_STRV, flags);

  /**
   * GgoTracer:keep:
   *
   * Globs for the nodes whose whole values are kept, to read, save or compare. These are traced
   * too.
   */
  properties[PROP_KEEP] = g_param_spec_boxed ("keep", NULL, NULL, G_TYPE_STRV, flags);

  /**
   * GgoTracer:stop-on-non-finite:
   *
   * Whether the first traced node that holds a NaN or an infinity ends the run, with a
   * %GGO_ERROR_STOPPED that names it. That node is then the last of the record.
   */
  properties[PROP_STOP_ON_NON_FINITE] =
      g_param_spec_boolean ("stop-on-non-finite", NULL, NULL, FALSE, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_tracer_init (GgoTracer *self)
{
  self->recorder = g_atomic_rc_box_new0 (Recorder);
  ggo_mutex_init (&self->recorder->lock);
}

/**
 * ggo_tracer_new:
 * @plan: the plan to trace
 *
 * Makes a tracer for all nodes that keeps no values. Anything else is chosen by properties at
 * construction.
 *
 * Returns: (transfer full): the tracer
 */
GgoTracer *
ggo_tracer_new (GgoComputePlan *plan)
{
  return g_object_new (GGO_TYPE_TRACER, "plan", plan, NULL);
}

static gboolean
any_node (GgoTracedNode *node, gconstpointer unused)
{
  return TRUE;
}

static gboolean
has_name (GgoTracedNode *node, gconstpointer name)
{
  return g_strcmp0 (ggo_traced_node_get_name (node), name) == 0;
}

static gboolean
has_value (GgoTracedNode *node, gconstpointer unused)
{
  return ggo_traced_node_peek_value (node) != NULL;
}

static gboolean
is_non_finite (GgoTracedNode *node, gconstpointer unused)
{
  return ggo_traced_node_get_n_non_finite (node) > 0;
}

typedef gboolean (*Filter) (GgoTracedNode *node, gconstpointer data);

static GPtrArray *
dup_nodes (GgoTracer *self, Filter filter, gconstpointer data, GError **error)
{
  g_autoptr (GgoMutexLocker) locker = NULL;
  const GPtrArray *nodes;
  GPtrArray *found;

  g_return_val_if_fail (GGO_IS_TRACER (self), NULL);

  locker = ggo_mutex_locker_new (&self->recorder->lock);
  nodes = self->recorder->nodes;
  if (nodes == NULL)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                           _ ("The tracer was released, or made without a plan"));
      return NULL;
    }

  found = g_ptr_array_new_with_free_func (g_object_unref);
  for (guint i = 0; i < nodes->len; i++)
    if (filter (nodes->pdata[i], data))
      g_ptr_array_add (found, g_object_ref (nodes->pdata[i]));
  return found;
}

static GgoTracedNode *
dup_first (GgoTracer *self, Filter filter, gconstpointer data, GError **error)
{
  g_autoptr (GPtrArray) nodes = dup_nodes (self, filter, data, error);

  return nodes != NULL && nodes->len > 0 ? g_object_ref (nodes->pdata[0]) : NULL;
}

GPtrArray *
ggo_tracer_dup_kept (GgoTracer *self, GError **error)
{
  g_autoptr (GPtrArray) nodes = dup_nodes (self, has_value, NULL, error);

  if (nodes == NULL || nodes->len > 0)
    return g_steal_pointer (&nodes);

  g_set_error_literal (
      error, GGO_ERROR, GGO_ERROR_NOT_FOUND,
      _ ("The tracer has no values: the plan has not run, or no node matches “keep”"));
  return NULL;
}

/**
 * ggo_tracer_get_nodes:
 * @self: a tracer
 * @error: return location for an error
 *
 * Gets the nodes of the latest run, as far as it came, in the order in which they were made.
 *
 * Returns: (transfer container) (element-type GgoTracedNode): the nodes
 */
GPtrArray *
ggo_tracer_get_nodes (GgoTracer *self, GError **error)
{
  return dup_nodes (self, any_node, NULL, error);
}

/**
 * ggo_tracer_find:
 * @self: a tracer
 * @name: a name, as [method@GGML.TracedNode.get_name] gives it
 * @error: return location for an error
 *
 * Finds the first node of that name in the latest run.
 *
 * Returns: (transfer full) (nullable): the node, or %NULL if there is none
 */
GgoTracedNode *
ggo_tracer_find (GgoTracer *self, const char *name, GError **error)
{
  return dup_first (self, has_name, name, error);
}

/**
 * ggo_tracer_find_non_finite:
 * @self: a tracer
 * @error: return location for an error
 *
 * Finds the first node of the latest run that holds a NaN or an infinity.
 *
 * Returns: (transfer full) (nullable): the node, or %NULL if there is none
 */
GgoTracedNode *
ggo_tracer_find_non_finite (GgoTracer *self, GError **error)
{
  return dup_first (self, is_non_finite, NULL, error);
}

/**
 * ggo_tracer_to_string:
 * @self: a tracer
 *
 * Gives [method@GGML.TracedNode.to_string] of each node, each followed by a newline.
 *
 * Returns: (transfer full): the text, which is empty for a released tracer
 */
char *
ggo_tracer_to_string (GgoTracer *self)
{
  g_autoptr (GPtrArray) nodes = ggo_tracer_get_nodes (self, NULL);
  GString *text = g_string_new (NULL);

  for (guint i = 0; nodes != NULL && i < nodes->len; i++)
    {
      g_autofree char *lines = ggo_traced_node_to_string (nodes->pdata[i]);

      g_string_append_printf (text, "%s\n", lines);
    }
  return g_string_free (text, FALSE);
}

/**
 * ggo_tracer_release:
 * @self: a tracer
 *
 * Ends the tracing, and lets go of the plan and the record now.
 *
 * The plan stops observing the tracer's globs, but for those that it observed before and those
 * of other tracers. Releasing a tracer again does nothing.
 */
void
ggo_tracer_release (GgoTracer *self)
{
  g_autoptr (GgoComputePlan) plan = NULL;
  GPtrArray *nodes;

  g_return_if_fail (GGO_IS_TRACER (self));

  ggo_mutex_lock (&self->recorder->lock);
  plan = g_steal_pointer (&self->recorder->plan);
  nodes = g_steal_pointer (&self->recorder->nodes);
  ggo_mutex_unlock (&self->recorder->lock);

  if (plan == NULL)
    return;

  ggo_compute_plan_remove_inspector (plan, &self->recorder->inspector);
  g_ptr_array_unref (nodes);
}
