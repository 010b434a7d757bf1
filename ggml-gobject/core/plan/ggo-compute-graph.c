#include "ggml-gobject/core/plan/ggo-compute-graph-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/core/ops/ggo-operator-private.h"
#include "ops/registry.h"
#include "plan/plan.h"

#include <math.h>
#include <stdlib.h>

#define PRODUCTS_PER_NS 16

/**
 * GgoComputeGraph:
 *
 * Chosen output tensors, and all the nodes that they depend on.
 *
 * A graph never changes. Any number of [class@GGML.ComputePlan] objects can run it.
 */
struct _GgoComputeGraph
{
  GObject parent_instance;

  GgoMutex lock;
  GgeGraph *engine; /* NULL if bare or released */
};

G_DEFINE_FINAL_TYPE (GgoComputeGraph, ggo_compute_graph, G_TYPE_OBJECT)

static void
ggo_compute_graph_finalize (GObject *object)
{
  GgoComputeGraph *self = GGO_COMPUTE_GRAPH (object);

  gge_graph_unref (self->engine);
  ggo_mutex_clear (&self->lock);

  G_OBJECT_CLASS (ggo_compute_graph_parent_class)->finalize (object);
}

static void
ggo_compute_graph_class_init (GgoComputeGraphClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ggo_compute_graph_finalize;
}

static void
ggo_compute_graph_init (GgoComputeGraph *self)
{
  ggo_mutex_init (&self->lock);
}

/**
 * ggo_compute_graph_new:
 * @outputs: (array length=n_outputs): the tensors that a run returns, in that order
 * @n_outputs: the number of outputs
 * @error: return location for an error
 *
 * Makes a graph. It fails if there is no output, or if two different inputs share a name.
 *
 * Returns: (transfer full): the graph
 */
GgoComputeGraph *
ggo_compute_graph_new (GgoTensor **outputs, gsize n_outputs, GError **error)
{
  g_autoptr (GPtrArray) nodes = ggo_tensor_dup_operands (outputs, n_outputs, "outputs", error);
  GgoComputeGraph *self;
  GgeError failure;
  GgeGraph *engine;

  if (nodes == NULL)
    return NULL;

  engine = gge_graph_new ((GgeNode **) nodes->pdata, nodes->len, &failure);
  if (engine == NULL)
    {
      ggo_error_set_from_engine (error, &failure);
      return NULL;
    }

  self = g_object_new (GGO_TYPE_COMPUTE_GRAPH, NULL);
  self->engine = engine;
  return self;
}

GgeGraph *
ggo_compute_graph_dup_engine (GgoComputeGraph *self)
{
  g_autoptr (GgoMutexLocker) locker = NULL;

  g_return_val_if_fail (GGO_IS_COMPUTE_GRAPH (self), NULL);

  locker = ggo_mutex_locker_new (&self->lock);
  return self->engine != NULL ? gge_graph_ref (self->engine) : NULL;
}

/**
 * ggo_compute_graph_get_outputs:
 * @self: a graph
 *
 * Gets the outputs, in the order in which they were given.
 *
 * Returns: (transfer container) (element-type GgoTensor): the outputs
 */
GPtrArray *
ggo_compute_graph_get_outputs (GgoComputeGraph *self)
{
  g_autoptr (GgeGraph) graph = ggo_compute_graph_dup_engine (self);

  if (graph == NULL)
    return ggo_tensor_array_new (NULL, 0);
  return ggo_tensor_array_new (graph->outputs, graph->n_outputs);
}

/**
 * ggo_compute_graph_get_inputs:
 * @self: a graph
 *
 * Gets the inputs, in the order in which they were made.
 *
 * Returns: (transfer container) (element-type GgoTensor): the inputs
 */
GPtrArray *
ggo_compute_graph_get_inputs (GgoComputeGraph *self)
{
  g_autoptr (GgeGraph) graph = ggo_compute_graph_dup_engine (self);

  if (graph == NULL)
    return ggo_tensor_array_new (NULL, 0);
  return ggo_tensor_array_new (graph->inputs, graph->n_inputs);
}

/**
 * ggo_compute_graph_get_nodes:
 * @self: a graph
 *
 * Gets all nodes, leaves included, in the order in which they were made. Operands come before
 * their users.
 *
 * Returns: (transfer container) (element-type GgoTensor): the nodes
 */
GPtrArray *
ggo_compute_graph_get_nodes (GgoComputeGraph *self)
{
  g_autoptr (GgeGraph) graph = ggo_compute_graph_dup_engine (self);

  if (graph == NULL)
    return ggo_tensor_array_new (NULL, 0);
  return ggo_tensor_array_new (graph->nodes, graph->n_nodes);
}

static int
compare_serials (const void *key, const void *element)
{
  uint64_t a = ((const GgeNode *) key)->serial;
  uint64_t b = (*(GgeNode *const *) element)->serial;

  return (a > b) - (a < b);
}

char *
ggo_graph_label_node (const GgeGraph *graph, const GgeNode *node)
{
  char *name = gge_node_dup_name (node);
  char *label = name != NULL ? g_strdup (name)
                             : g_strdup_printf ("%s#%zu", gge_node_get_op_name (node),
                                                gge_graph_find (graph, node));

  free (name);
  return label;
}

/**
 * ggo_compute_graph_get_label:
 * @self: a graph
 * @tensor: a node of the graph, or the observed value of one
 *
 * Gets what explanations call a node: its name, or else its operation and its position in
 * [method@GGML.ComputeGraph.get_nodes], as in "gelu#12".
 *
 * The same code gives the same labels each time it builds a graph.
 *
 * Returns: (transfer full) (nullable): the label, or %NULL if @tensor is not in the graph
 */
char *
ggo_compute_graph_get_label (GgoComputeGraph *self, GgoTensor *tensor)
{
  g_autoptr (GgeGraph) graph = ggo_compute_graph_dup_engine (self);
  g_autoptr (GgeNode) node = ggo_tensor_dup_source (tensor);

  if (graph == NULL || node == NULL ||
      bsearch (node, graph->nodes, graph->n_nodes, sizeof (GgeNode *), compare_serials) == NULL)
    return NULL;
  return ggo_graph_label_node (graph, node);
}

/**
 * ggo_compute_graph_release:
 * @self: a graph
 *
 * Lets go of the nodes now, and with them of the constants that nothing else holds.
 *
 * Plans that were made before keep working. @self is empty from now on.
 */
void
ggo_compute_graph_release (GgoComputeGraph *self)
{
  GgeGraph *engine;

  g_return_if_fail (GGO_IS_COMPUTE_GRAPH (self));

  ggo_mutex_lock (&self->lock);
  engine = g_steal_pointer (&self->engine);
  ggo_mutex_unlock (&self->lock);

  gge_graph_unref (engine);
}

gboolean
ggo_graph_list_needs (const GgeGraph *graph, GPtrArray *resources)
{
  for (size_t i = 0; i < graph->n_states; i++)
    g_ptr_array_add (resources, graph->states[i]->buffer);

  for (size_t i = 0; i < graph->n_nodes; i++)
    if (graph->nodes[i]->op == &ggo_op_on_caller)
      return TRUE;
  return FALSE;
}

/* In nanoseconds. The operators' own costs are known only once a plan is prepared. */
static double
estimate_node (const GgeNode *node)
{
  const GgeOp *op = node->op;
  double count = (double) gge_shape_count (&node->shape), n_read;

  if (op == &ggo_op_tiled)
    return (double) ((const GgoOperatorParams *) node->params)->n_tiles * GGE_TILE_NS;
  if (node->n_inputs == 0 || op->view != NULL)
    return 0;

  n_read = (double) gge_shape_count (&node->inputs[0]->shape);
  if (op != &gge_op_matmul && op != &gge_op_attention && op != &gge_op_conv &&
      op != &gge_op_conv_transpose)
    return MAX (count, n_read);

  /* Multiplying [m, k] by [k, n] takes m·k·n products. */
  return sqrt (count * n_read * (double) gge_shape_count (&node->inputs[1]->shape)) /
         PRODUCTS_PER_NS;
}

guint64
ggo_graph_estimate_work (const GgeGraph *graph)
{
  double ns = 0;

  for (size_t i = 0; i < graph->n_nodes; i++)
    ns += estimate_node (graph->nodes[i]);
  return (guint64) MIN (ns / 1e5, G_MAXUINT32);
}

gboolean
ggo_graph_check_closed (const GgeGraph *graph, GError **error)
{
  if (graph->n_inputs > 0)
    g_set_error (error, GGO_ERROR, GGO_ERROR_INPUT,
                 _ ("The tensor has no value, as it needs input “%s”"),
                 gge_node_get_input_name (graph->inputs[0]));
  return graph->n_inputs == 0;
}

GgeBuffer *
ggo_graph_evaluate (GgeGraph *graph, const GgeControl *control, GgeError *failure)
{
  /* Folding would do all the work while planning, and keep every intermediate value. */
  const GgePlanOptions options = { .no_folding = true };
  g_autofree const void **inputs = g_new0 (const void *, graph->n_inputs);
  GgePlan *plan = gge_plan_new (graph, &options, control, failure);
  GgeBuffer *value = NULL;
  gboolean ok = plan != NULL && gge_plan_run (plan, inputs, &value, control, NULL, failure);

  gge_plan_free (plan);
  return ok ? value : NULL;
}
