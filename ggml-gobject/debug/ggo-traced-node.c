#include "ggml-gobject/debug/ggo-traced-node-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/debug/ggo-debug-text-private.h"
#include "ggml-gobject/debug/ggo-elements-private.h"

#include <math.h>

/**
 * GgoTracedNode:
 *
 * What a [class@GGML.Tracer] saw of one node in one run. It never changes.
 */
struct _GgoTracedNode
{
  GObject parent_instance;

  char *name;
  char *operation;
  GgoDataType type;
  GArray *shape;
  GPtrArray *input_names;
  GPtrArray *input_shapes; /* GArrays: the operands themselves would keep the weights alive */
  char *heading;
  char *values;
  double sum;
  double minimum;
  double maximum;
  gint64 n_non_finite;
  GgoTensor *value; /* or NULL */
};

G_DEFINE_FINAL_TYPE (GgoTracedNode, ggo_traced_node, G_TYPE_OBJECT)

static void
ggo_traced_node_finalize (GObject *object)
{
  GgoTracedNode *self = GGO_TRACED_NODE (object);

  g_free (self->name);
  g_free (self->operation);
  g_clear_pointer (&self->shape, g_array_unref);
  g_ptr_array_unref (self->input_names);
  g_ptr_array_unref (self->input_shapes);
  g_free (self->heading);
  g_free (self->values);
  g_clear_object (&self->value);

  G_OBJECT_CLASS (ggo_traced_node_parent_class)->finalize (object);
}

static void
ggo_traced_node_class_init (GgoTracedNodeClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ggo_traced_node_finalize;
}

static void
ggo_traced_node_init (GgoTracedNode *self)
{
  self->input_names = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  self->input_shapes = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  self->minimum = self->maximum = NAN;
}

static GArray *
dup_shape (GgoTensor *tensor)
{
  gsize rank;
  const gint64 *dims = ggo_tensor_get_shape (tensor, &rank);

  return g_array_append_vals (g_array_new (FALSE, FALSE, sizeof *dims), dims, rank);
}

static char *
dup_label (GgoComputeGraph *graph, GgoTensor *tensor)
{
  const char *name = ggo_tensor_get_name (tensor);
  char *label = ggo_compute_graph_get_label (graph, tensor);

  /* A plan outlives the release of its graph. */
  return label != NULL ? label : g_strdup (name != NULL ? name : ggo_tensor_get_operation (tensor));
}

static void
describe (GgoTracedNode *self, GgoComputeGraph *graph, GgoTensor *tensor)
{
  g_autoptr (GPtrArray) operands = ggo_tensor_get_operands (tensor);
  GString *text = g_string_new (NULL);

  self->name = dup_label (graph, tensor);
  self->operation = g_strdup (ggo_tensor_get_operation (tensor));
  self->type = ggo_tensor_get_data_type (tensor);
  self->shape = dup_shape (tensor);

  ggo_text_append_name (text, self->name);
  g_string_append (text, ": ");
  ggo_text_append_signature (text, tensor);
  g_string_append (text, " = ");
  ggo_text_append_name (text, self->operation);
  g_string_append_c (text, '(');
  for (guint i = 0; i < operands->len; i++)
    {
      g_ptr_array_add (self->input_names, dup_label (graph, operands->pdata[i]));
      g_ptr_array_add (self->input_shapes, dup_shape (operands->pdata[i]));

      g_string_append (text, i > 0 ? ", " : "");
      ggo_text_append_name (text, self->input_names->pdata[i]);
      g_string_append (text, ": ");
      ggo_text_append_signature (text, operands->pdata[i]);
    }
  self->heading = g_string_free (g_string_append_c (text, ')'), FALSE);
}

static gboolean
measure (GgoTracedNode *self, GgoElements *elements, GError **error)
{
  double minimum = INFINITY, maximum = -INFINITY;
  gint64 n_non_finite = 0;
  gboolean has_nan = FALSE;

  for (gint64 first = 0; first < elements->count; first += GGO_ELEMENTS_PIECE)
    {
      gint64 n = MIN (elements->count - first, GGO_ELEMENTS_PIECE);
      const double *values = ggo_elements_read (elements, first, n, error);
      double sum = 0;

      if (values == NULL)
        return FALSE;

      for (gint64 i = 0; i < n; i++)
        {
          sum += values[i];
          minimum = MIN (values[i], minimum);
          maximum = MAX (values[i], maximum);
        }

      /* No finite elements can overflow a double. */
      for (gint64 i = 0; i < n && !isfinite (sum); i++)
        {
          n_non_finite += !isfinite (values[i]);
          has_nan |= isnan (values[i]) != 0;
        }
      self->sum += sum;
    }

  self->n_non_finite = n_non_finite;
  if (elements->count > 0 && !has_nan)
    {
      self->minimum = minimum;
      self->maximum = maximum;
    }
  return TRUE;
}

static gboolean
read_values (GgoTracedNode *self, GgoTensor *tensor, GError **error)
{
  g_auto (GgoElements) elements = { 0 };
  g_autoptr (GString) text = g_string_new (NULL);

  if (!ggo_elements_open (&elements, tensor, error) || !measure (self, &elements, error) ||
      !ggo_elements_append_elided (&elements, tensor, text, error))
    return FALSE;

  self->values = g_strdup (text->str);
  return TRUE;
}

GgoTracedNode *
ggo_traced_node_new (GgoComputeGraph *graph, GgoTensor *tensor, gboolean keep, GError **error)
{
  g_autoptr (GgoTracedNode) self = g_object_new (GGO_TYPE_TRACED_NODE, NULL);

  describe (self, graph, tensor);
  if (!read_values (self, tensor, error))
    return NULL;
  if (keep && (self->value = ggo_tensor_share (tensor, error)) == NULL)
    return NULL;
  return g_steal_pointer (&self);
}

GgoTensor *
ggo_traced_node_peek_value (GgoTracedNode *self)
{
  return self->value;
}

GStrv
ggo_traced_nodes_dup_keys (const GPtrArray *nodes)
{
  /* Each key that is taken, and the last number that was tried after it. */
  g_autoptr (GHashTable) taken = g_hash_table_new (g_str_hash, g_str_equal);
  GStrv keys = g_new0 (char *, nodes->len + 1);

  for (guint i = 0; i < nodes->len; i++)
    {
      char *name = ((GgoTracedNode *) nodes->pdata[i])->name;
      guint number = GPOINTER_TO_UINT (g_hash_table_lookup (taken, name));

      keys[i] = g_strdup (name);
      while (g_hash_table_contains (taken, keys[i]))
        {
          g_free (keys[i]);
          keys[i] = g_strdup_printf ("%s#%u", name, ++number);
        }
      g_hash_table_insert (taken, name, GUINT_TO_POINTER (number));
      g_hash_table_insert (taken, keys[i], GUINT_TO_POINTER (1));
    }
  return keys;
}

/**
 * ggo_traced_node_get_name:
 * @self: a traced node
 *
 * Gets the name, or for a node without one its [method@GGML.ComputeGraph.get_label].
 *
 * Returns: (nullable): the name
 */
const char *
ggo_traced_node_get_name (GgoTracedNode *self)
{
  g_return_val_if_fail (GGO_IS_TRACED_NODE (self), NULL);

  return self->name;
}

/**
 * ggo_traced_node_get_operation:
 * @self: a traced node
 *
 * Gets the operation that made the node, such as "gelu".
 *
 * Returns: (nullable): its name
 */
const char *
ggo_traced_node_get_operation (GgoTracedNode *self)
{
  g_return_val_if_fail (GGO_IS_TRACED_NODE (self), NULL);

  return self->operation;
}

/**
 * ggo_traced_node_get_data_type:
 * @self: a traced node
 *
 * Gets the type of the elements.
 *
 * Returns: the type
 */
GgoDataType
ggo_traced_node_get_data_type (GgoTracedNode *self)
{
  g_return_val_if_fail (GGO_IS_TRACED_NODE (self), GGO_DATA_TYPE_INVALID);

  return self->type;
}

/**
 * ggo_traced_node_get_elided_values:
 * @self: a traced node
 *
 * Gets the elements as nested lists, with "..." for the middle of each long axis.
 *
 * Returns: (nullable): the text
 */
const char *
ggo_traced_node_get_elided_values (GgoTracedNode *self)
{
  g_return_val_if_fail (GGO_IS_TRACED_NODE (self), NULL);

  return self->values;
}

/**
 * ggo_traced_node_get_sum:
 * @self: a traced node
 *
 * Gets the sum of all elements, taken in double precision.
 *
 * Returns: the sum, which is 0 for an empty node
 */
double
ggo_traced_node_get_sum (GgoTracedNode *self)
{
  g_return_val_if_fail (GGO_IS_TRACED_NODE (self), NAN);

  return self->sum;
}

/**
 * ggo_traced_node_get_minimum:
 * @self: a traced node
 *
 * Gets the least of all elements.
 *
 * Returns: the minimum, or NaN if an element is NaN or there is none
 */
double
ggo_traced_node_get_minimum (GgoTracedNode *self)
{
  g_return_val_if_fail (GGO_IS_TRACED_NODE (self), NAN);

  return self->minimum;
}

/**
 * ggo_traced_node_get_maximum:
 * @self: a traced node
 *
 * Gets the greatest of all elements.
 *
 * Returns: the maximum, or NaN if an element is NaN or there is none
 */
double
ggo_traced_node_get_maximum (GgoTracedNode *self)
{
  g_return_val_if_fail (GGO_IS_TRACED_NODE (self), NAN);

  return self->maximum;
}

/**
 * ggo_traced_node_get_n_non_finite:
 * @self: a traced node
 *
 * Counts the elements that are NaN or infinite.
 *
 * Returns: their number
 */
gint64
ggo_traced_node_get_n_non_finite (GgoTracedNode *self)
{
  g_return_val_if_fail (GGO_IS_TRACED_NODE (self), 0);

  return self->n_non_finite;
}

static const gint64 *
peek_shape (const GArray *shape, gsize *rank)
{
  *rank = shape != NULL ? shape->len : 0;
  return shape != NULL ? (const gint64 *) (gconstpointer) shape->data : NULL;
}

/**
 * ggo_traced_node_get_shape:
 * @self: a traced node
 * @rank: (out): the number of axes
 *
 * Gets the length of each axis, outermost first.
 *
 * Returns: (array length=rank) (transfer none): the shape
 */
const gint64 *
ggo_traced_node_get_shape (GgoTracedNode *self, gsize *rank)
{
  g_return_val_if_fail (GGO_IS_TRACED_NODE (self) && rank != NULL, NULL);

  return peek_shape (self->shape, rank);
}

/**
 * ggo_traced_node_get_input_names:
 * @self: a traced node
 *
 * Gets the names of the operands, in order.
 *
 * Returns: (transfer none) (array zero-terminated=1): the names
 */
const char *const *
ggo_traced_node_get_input_names (GgoTracedNode *self)
{
  g_return_val_if_fail (GGO_IS_TRACED_NODE (self), NULL);

  return (const char *const *) self->input_names->pdata;
}

/**
 * ggo_traced_node_get_input_shape:
 * @self: a traced node
 * @index: a position in [method@GGML.TracedNode.get_input_names]
 * @rank: (out): the number of axes
 * @error: return location for an error
 *
 * Gets the shape of an operand.
 *
 * Returns: (array length=rank) (transfer none): the shape
 */
const gint64 *
ggo_traced_node_get_input_shape (GgoTracedNode *self, int index, gsize *rank, GError **error)
{
  g_return_val_if_fail (GGO_IS_TRACED_NODE (self) && rank != NULL, NULL);

  if (index >= 0 && (guint) index < self->input_shapes->len)
    return peek_shape (self->input_shapes->pdata[index], rank);

  g_set_error (error, GGO_ERROR, GGO_ERROR_OUT_OF_RANGE, _ ("The node has no input %d"), index);
  return peek_shape (NULL, rank);
}

/**
 * ggo_traced_node_dup_value:
 * @self: a traced node
 *
 * Gets all the elements, if [property@GGML.Tracer:keep] chose the node.
 *
 * Returns: (transfer full) (nullable): a constant
 */
GgoTensor *
ggo_traced_node_dup_value (GgoTracedNode *self)
{
  g_return_val_if_fail (GGO_IS_TRACED_NODE (self), NULL);

  return self->value != NULL ? ggo_tensor_share (self->value, NULL) : NULL;
}

/**
 * ggo_traced_node_to_string:
 * @self: a traced node
 *
 * Describes the node for people: a line with its type, operation and inputs, and under that the
 * elided values, the sum, the minimum and the maximum.
 *
 * Returns: (transfer full): the text, without a final newline
 */
char *
ggo_traced_node_to_string (GgoTracedNode *self)
{
  GString *text;

  g_return_val_if_fail (GGO_IS_TRACED_NODE (self), NULL);

  if (self->heading == NULL)
    return g_strdup ("");

  text = g_string_new (self->heading);
  g_string_append_printf (text, "\n%s\nsum ", self->values);
  ggo_text_append_number (text, self->sum);
  g_string_append (text, ", min ");
  ggo_text_append_number (text, self->minimum);
  g_string_append (text, ", max ");
  ggo_text_append_number (text, self->maximum);
  if (self->n_non_finite > 0)
    g_string_append_printf (text, ", %" G_GINT64_FORMAT " not finite", self->n_non_finite);

  g_string_replace (text, "\n", "\n  ", 0);
  return g_string_free (text, FALSE);
}
