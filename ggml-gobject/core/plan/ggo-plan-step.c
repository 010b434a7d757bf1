#include "ggml-gobject/core/plan/ggo-plan-step-private.h"

#include "ggml-gobject/core/plan/ggo-compute-graph-private.h"

/**
 * GgoPlanStep:
 *
 * What a [class@GGML.ComputePlan] does in one step, where, and why.
 *
 * It is a snapshot from [method@GGML.ComputePlan.list_steps], and never changes.
 */
struct _GgoPlanStep
{
  GObject parent_instance;

  char *operation;
  GStrv node_names;
  GStrv node_operations;
  gboolean added;
  char *backend;
  char *reason;
  char *packing;
  guint64 packed_size;
  guint64 result_size;
  gboolean in_arena;
  gint64 n_tiles;
  gboolean ran;
};

enum
{
  PROP_OPERATION = 1,
  PROP_NODE_NAMES,
  PROP_NODE_OPERATIONS,
  PROP_ADDED,
  PROP_BACKEND,
  PROP_REASON,
  PROP_PACKING,
  PROP_PACKED_SIZE,
  PROP_RESULT_SIZE,
  PROP_IN_ARENA,
  PROP_N_TILES,
  PROP_RAN,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (GgoPlanStep, ggo_plan_step, G_TYPE_OBJECT)

static void
ggo_plan_step_finalize (GObject *object)
{
  GgoPlanStep *self = GGO_PLAN_STEP (object);

  g_free (self->operation);
  g_strfreev (self->node_names);
  g_strfreev (self->node_operations);
  g_free (self->backend);
  g_free (self->reason);
  g_free (self->packing);

  G_OBJECT_CLASS (ggo_plan_step_parent_class)->finalize (object);
}

static void
ggo_plan_step_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoPlanStep *self = GGO_PLAN_STEP (object);

  switch (id)
    {
    case PROP_OPERATION:
      g_value_set_string (value, self->operation);
      break;
    case PROP_NODE_NAMES:
      g_value_set_boxed (value, self->node_names);
      break;
    case PROP_NODE_OPERATIONS:
      g_value_set_boxed (value, self->node_operations);
      break;
    case PROP_ADDED:
      g_value_set_boolean (value, self->added);
      break;
    case PROP_BACKEND:
      g_value_set_string (value, self->backend);
      break;
    case PROP_REASON:
      g_value_set_string (value, self->reason);
      break;
    case PROP_PACKING:
      g_value_set_string (value, self->packing);
      break;
    case PROP_PACKED_SIZE:
      g_value_set_uint64 (value, self->packed_size);
      break;
    case PROP_RESULT_SIZE:
      g_value_set_uint64 (value, self->result_size);
      break;
    case PROP_IN_ARENA:
      g_value_set_boolean (value, self->in_arena);
      break;
    case PROP_N_TILES:
      g_value_set_int64 (value, self->n_tiles);
      break;
    case PROP_RAN:
      g_value_set_boolean (value, self->ran);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_plan_step_class_init (GgoPlanStepClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = ggo_plan_step_finalize;
  object_class->get_property = ggo_plan_step_get_property;

  /**
   * GgoPlanStep:operation:
   *
   * What the step does, such as "matmul" or "copy".
   */
  properties[PROP_OPERATION] = g_param_spec_string ("operation", NULL, NULL, NULL, flags);

  /**
   * GgoPlanStep:node-names:
   *
   * The labels of the nodes that the step computes, in order; several if they were fused.
   * See [method@GGML.ComputeGraph.get_label].
   */
  properties[PROP_NODE_NAMES] = g_param_spec_boxed ("node-names", NULL, NULL, G_TYPE_STRV, flags);

  /**
   * GgoPlanStep:node-operations:
   *
   * The operation of each of [property@GGML.PlanStep:node-names].
   */
  properties[PROP_NODE_OPERATIONS] =
      g_param_spec_boxed ("node-operations", NULL, NULL, G_TYPE_STRV, flags);

  /**
   * GgoPlanStep:added:
   *
   * Whether the plan added the step, as a copy, cast, packing, transfer or observation for its one
   * node.
   */
  properties[PROP_ADDED] = g_param_spec_boolean ("added", NULL, NULL, FALSE, flags);

  /**
   * GgoPlanStep:backend:
   *
   * The name of the back end that runs the step.
   */
  properties[PROP_BACKEND] = g_param_spec_string ("backend", NULL, NULL, NULL, flags);

  /**
   * GgoPlanStep:reason:
   *
   * Why that back end has the step, and why the others do not.
   */
  properties[PROP_REASON] = g_param_spec_string ("reason", NULL, NULL, NULL, flags);

  /**
   * GgoPlanStep:packing:
   *
   * How constant operands were packed, or %NULL if none was.
   */
  properties[PROP_PACKING] = g_param_spec_string ("packing", NULL, NULL, NULL, flags);

  /**
   * GgoPlanStep:packed-size:
   *
   * The bytes that the packed operands take.
   */
  properties[PROP_PACKED_SIZE] =
      g_param_spec_uint64 ("packed-size", NULL, NULL, 0, G_MAXUINT64, 0, flags);

  /**
   * GgoPlanStep:result-size:
   *
   * The bytes that the result takes.
   */
  properties[PROP_RESULT_SIZE] =
      g_param_spec_uint64 ("result-size", NULL, NULL, 0, G_MAXUINT64, 0, flags);

  /**
   * GgoPlanStep:in-arena:
   *
   * Whether the result lies in the arena, which later steps use again.
   */
  properties[PROP_IN_ARENA] = g_param_spec_boolean ("in-arena", NULL, NULL, FALSE, flags);

  /**
   * GgoPlanStep:n-tiles:
   *
   * The number of pieces that the work is cut into.
   */
  properties[PROP_N_TILES] = g_param_spec_int64 ("n-tiles", NULL, NULL, 0, G_MAXINT64, 0, flags);

  /**
   * GgoPlanStep:ran:
   *
   * Whether the step ran to its end in the last run.
   */
  properties[PROP_RAN] = g_param_spec_boolean ("ran", NULL, NULL, FALSE, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_plan_step_init (GgoPlanStep *self)
{
}

GgoPlanStep *
ggo_plan_step_new (const GgeGraph *graph, const GgeStepReport *report)
{
  GgoPlanStep *self = g_object_new (GGO_TYPE_PLAN_STEP, NULL);

  self->node_names = g_new0 (char *, report->n_nodes + 1);
  self->node_operations = g_new0 (char *, report->n_nodes + 1);
  for (int i = 0; i < report->n_nodes; i++)
    {
      self->node_names[i] = ggo_graph_label_node (graph, report->nodes[i]);
      self->node_operations[i] = g_strdup (gge_node_get_op_name (report->nodes[i]));
    }

  self->operation = g_strdup (report->op_name);
  self->added = report->added;
  self->backend = g_strdup (report->backend);
  self->reason = g_strdup (report->reason);
  self->packing = g_strdup (report->packing);
  self->packed_size = report->packed_size;
  self->result_size = report->result_size;
  self->in_arena = report->in_arena;
  self->n_tiles = report->n_tiles;
  self->ran = report->ran;
  return self;
}

/**
 * ggo_plan_step_get_operation:
 * @self: a step
 *
 * Gets [property@GGML.PlanStep:operation].
 *
 * Returns: (nullable): the operation
 */
const char *
ggo_plan_step_get_operation (GgoPlanStep *self)
{
  g_return_val_if_fail (GGO_IS_PLAN_STEP (self), NULL);

  return self->operation;
}

/**
 * ggo_plan_step_get_node_names:
 * @self: a step
 *
 * Gets [property@GGML.PlanStep:node-names].
 *
 * Returns: (transfer none) (array zero-terminated=1) (nullable): the labels
 */
const char *const *
ggo_plan_step_get_node_names (GgoPlanStep *self)
{
  g_return_val_if_fail (GGO_IS_PLAN_STEP (self), NULL);

  return (const char *const *) self->node_names;
}

/**
 * ggo_plan_step_get_node_operations:
 * @self: a step
 *
 * Gets [property@GGML.PlanStep:node-operations].
 *
 * Returns: (transfer none) (array zero-terminated=1) (nullable): the operations
 */
const char *const *
ggo_plan_step_get_node_operations (GgoPlanStep *self)
{
  g_return_val_if_fail (GGO_IS_PLAN_STEP (self), NULL);

  return (const char *const *) self->node_operations;
}

/**
 * ggo_plan_step_get_added:
 * @self: a step
 *
 * Gets [property@GGML.PlanStep:added].
 *
 * Returns: whether the plan added the step
 */
gboolean
ggo_plan_step_get_added (GgoPlanStep *self)
{
  g_return_val_if_fail (GGO_IS_PLAN_STEP (self), FALSE);

  return self->added;
}

/**
 * ggo_plan_step_get_backend:
 * @self: a step
 *
 * Gets [property@GGML.PlanStep:backend].
 *
 * Returns: (nullable): the name
 */
const char *
ggo_plan_step_get_backend (GgoPlanStep *self)
{
  g_return_val_if_fail (GGO_IS_PLAN_STEP (self), NULL);

  return self->backend;
}

/**
 * ggo_plan_step_get_reason:
 * @self: a step
 *
 * Gets [property@GGML.PlanStep:reason].
 *
 * Returns: (nullable): the reason
 */
const char *
ggo_plan_step_get_reason (GgoPlanStep *self)
{
  g_return_val_if_fail (GGO_IS_PLAN_STEP (self), NULL);

  return self->reason;
}

/**
 * ggo_plan_step_get_packing:
 * @self: a step
 *
 * Gets [property@GGML.PlanStep:packing].
 *
 * Returns: (nullable): the description
 */
const char *
ggo_plan_step_get_packing (GgoPlanStep *self)
{
  g_return_val_if_fail (GGO_IS_PLAN_STEP (self), NULL);

  return self->packing;
}

/**
 * ggo_plan_step_get_packed_size:
 * @self: a step
 *
 * Gets [property@GGML.PlanStep:packed-size].
 *
 * Returns: the size in bytes
 */
guint64
ggo_plan_step_get_packed_size (GgoPlanStep *self)
{
  g_return_val_if_fail (GGO_IS_PLAN_STEP (self), 0);

  return self->packed_size;
}

/**
 * ggo_plan_step_get_result_size:
 * @self: a step
 *
 * Gets [property@GGML.PlanStep:result-size].
 *
 * Returns: the size in bytes
 */
guint64
ggo_plan_step_get_result_size (GgoPlanStep *self)
{
  g_return_val_if_fail (GGO_IS_PLAN_STEP (self), 0);

  return self->result_size;
}

/**
 * ggo_plan_step_get_in_arena:
 * @self: a step
 *
 * Gets [property@GGML.PlanStep:in-arena].
 *
 * Returns: whether the result lies in the arena
 */
gboolean
ggo_plan_step_get_in_arena (GgoPlanStep *self)
{
  g_return_val_if_fail (GGO_IS_PLAN_STEP (self), FALSE);

  return self->in_arena;
}

/**
 * ggo_plan_step_get_n_tiles:
 * @self: a step
 *
 * Gets [property@GGML.PlanStep:n-tiles].
 *
 * Returns: the number of tiles
 */
gint64
ggo_plan_step_get_n_tiles (GgoPlanStep *self)
{
  g_return_val_if_fail (GGO_IS_PLAN_STEP (self), 0);

  return self->n_tiles;
}

/**
 * ggo_plan_step_get_ran:
 * @self: a step
 *
 * Gets [property@GGML.PlanStep:ran].
 *
 * Returns: whether the step ran
 */
gboolean
ggo_plan_step_get_ran (GgoPlanStep *self)
{
  g_return_val_if_fail (GGO_IS_PLAN_STEP (self), FALSE);

  return self->ran;
}
