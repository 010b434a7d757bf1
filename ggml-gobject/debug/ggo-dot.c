/* A graph in the DOT language of Graphviz. */

#include "ggml-gobject/debug/ggo-dot.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/debug/ggo-debug-text-private.h"

/* In characters. Graphviz refuses strings of more than 16 kB. */
#define MAX_NAME_LENGTH 256

/* Inside a label, Graphviz expands escapes such as \N, and entities such as &lt;. */
static void
append_line (GString *dot, const char *name)
{
  g_autofree char *valid = g_utf8_make_valid (name, -1);
  int length = 0;

  for (const char *c = valid; *c != '\0'; c = g_utf8_next_char (c))
    {
      if (length++ == MAX_NAME_LENGTH)
        {
          g_string_append (dot, "…");
          break;
        }

      if (*c == '"' || *c == '\\')
        g_string_append_printf (dot, "\\%c", *c);
      else if (*c == '&')
        g_string_append (dot, "&amp;");
      else if (*c == '\n')
        g_string_append (dot, "\\n");
      else if (g_ascii_iscntrl (*c))
        g_string_append_printf (dot, "\\\\x%02x", *c);
      else
        g_string_append_unichar (dot, g_utf8_get_char (c));
    }
  g_string_append (dot, "\\n");
}

static int
compare_ids (const void *key, const void *element)
{
  guint64 a = *(const guint64 *) key, b = *(const guint64 *) element;

  return (a > b) - (a < b);
}

/* Positions, unlike ids, are the same each time the same code builds a graph. */
static gsize
find_position (const GArray *ids, GgoTensor *tensor)
{
  guint64 id = ggo_tensor_get_id (tensor);
  const guint64 *found = bsearch (&id, ids->data, ids->len, sizeof id, compare_ids);

  return found - &g_array_index (ids, guint64, 0);
}

/* @ids are those of the nodes before @node, which include its operands. */
static void
append_node (GString *dot, const GArray *ids, GgoTensor *node)
{
  g_autoptr (GPtrArray) operands = ggo_tensor_get_operands (node);
  const char *name = ggo_tensor_get_name (node);

  g_string_append_printf (dot, "  n%u [label=\"", ids->len);
  if (name != NULL)
    append_line (dot, name);
  append_line (dot, ggo_tensor_get_operation (node));
  ggo_text_append_signature (dot, node);
  g_string_append_printf (dot, "\"%s];\n", operands->len == 0 ? ", shape=ellipse" : "");

  for (guint i = 0; i < operands->len; i++)
    {
      g_string_append_printf (dot, "  n%" G_GSIZE_FORMAT " -> n%u",
                              find_position (ids, operands->pdata[i]), ids->len);
      if (operands->len > 1)
        g_string_append_printf (dot, " [label=\"%u\"]", i);
      g_string_append (dot, ";\n");
    }
}

static gpointer
export_graph (gpointer graph, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) outputs = ggo_compute_graph_get_outputs (graph);
  g_autoptr (GPtrArray) nodes = ggo_compute_graph_get_nodes (graph);
  g_autoptr (GArray) ids = g_array_sized_new (FALSE, FALSE, sizeof (guint64), nodes->len);
  g_autoptr (GString) dot = g_string_new ("digraph {\n  node [shape=box];\n");

  if (nodes->len == 0)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                           _ ("The graph was released, or made without outputs"));
      return NULL;
    }

  for (guint i = 0; i < nodes->len; i++)
    {
      guint64 id = ggo_tensor_get_id (nodes->pdata[i]);

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;
      append_node (dot, ids, nodes->pdata[i]);
      g_array_append_val (ids, id);
    }

  for (guint i = 0; i < outputs->len; i++)
    g_string_append_printf (dot, "  n%" G_GSIZE_FORMAT " [peripheries=2];\n",
                            find_position (ids, outputs->pdata[i]));

  g_string_append (dot, "}\n");
  return g_string_free (g_steal_pointer (&dot), FALSE);
}

static GgoCallSpec
describe_call (GgoComputeGraph *self)
{
  return (GgoCallSpec){
    .source = self,
    .source_tag = ggo_compute_graph_to_dot_async,
    .func = export_graph,
    .data = self,
    .result_free = g_free,
  };
}

/**
 * ggo_compute_graph_to_dot:
 * @self: a graph
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Describes the graph in the DOT language of Graphviz.
 *
 * Each node shows its name, cut after 256 characters, its operation, type and shape. Leaves are
 * ellipses, outputs have a double border, and the edges to a node with several operands are
 * numbered.
 *
 * Returns: (transfer full): the text
 */
char *
ggo_compute_graph_to_dot (GgoComputeGraph *self, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec = describe_call (self);

  g_return_val_if_fail (GGO_IS_COMPUTE_GRAPH (self), NULL);

  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_compute_graph_to_dot_async:
 * @self: a graph
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async) (nullable): called on the thread-default main context
 * @user_data: data for @callback
 *
 * Starts [method@GGML.ComputeGraph.to_dot] on another thread.
 */
void
ggo_compute_graph_to_dot_async (GgoComputeGraph *self,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data)
{
  GgoCallSpec spec = describe_call (self);

  g_return_if_fail (GGO_IS_COMPUTE_GRAPH (self));

  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_compute_graph_to_dot_finish:
 * @self: a graph
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [method@GGML.ComputeGraph.to_dot_async].
 *
 * Returns: (transfer full): the text
 */
char *
ggo_compute_graph_to_dot_finish (GgoComputeGraph *self, GAsyncResult *result, GError **error)
{
  return ggo_call_finish (self, ggo_compute_graph_to_dot_async, result, error);
}
