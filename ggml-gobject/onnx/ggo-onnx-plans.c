#include "ggml-gobject/onnx/ggo-onnx-plans-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/table/ggo-weight-table-private.h"
#include "ggml-gobject/onnx/operators/ggo-onnx-operator-private.h"

/* The key under which a plan holds the set of the names of its inputs. */
#define INPUT_NAMES "ggo-onnx-input-names"

GgoOnnxPlans *
ggo_onnx_plans_new_take (GgoOnnxGraph *graph)
{
  GgoOnnxPlans *self = g_atomic_rc_box_new0 (GgoOnnxPlans);

  self->graph = graph;
  self->cache = ggo_plan_cache_new (1);
  return self;
}

static void
plans_clear (gpointer data)
{
  GgoOnnxPlans *self = data;

  ggo_plan_cache_free (self->cache);
  ggo_onnx_graph_free (self->graph);
}

void
ggo_onnx_plans_unref (GgoOnnxPlans *self)
{
  g_atomic_rc_box_release_full (self, plans_clear);
}

static void
append_shape (GString *text, const gint64 *dims, const char *const *symbols, int rank)
{
  g_string_append_c (text, '[');
  for (int i = 0; i < rank; i++)
    {
      g_string_append (text, i > 0 ? ", " : "");
      if (dims[i] >= 0)
        g_string_append_printf (text, "%" G_GINT64_FORMAT, dims[i]);
      else
        g_string_append (text, symbols != NULL && symbols[i] != NULL ? symbols[i] : "?");
    }
  g_string_append_c (text, ']');
}

static gboolean
check_input (const GgoOnnxPort *port, GgoTensor *tensor, GError **error)
{
  GgoDataType type = ggo_tensor_get_data_type (tensor);
  GgoOnnxShape shape = ggo_onnx_shape (tensor);
  gboolean fits = port->rank < 0 || port->rank == shape.rank;
  g_autoptr (GString) expected = NULL;
  g_autoptr (GString) given = NULL;

  if (port->type != GGO_DATA_TYPE_INVALID && port->type != type)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_TYPE, _ ("Input “%s”: Expected %s, got %s"),
                   port->name, ggo_data_type_get_name (port->type), ggo_data_type_get_name (type));
      return FALSE;
    }

  for (int i = 0; i < port->rank; i++)
    fits = fits && (port->shape[i] < 0 || port->shape[i] == shape.dims[i]);
  if (fits)
    return TRUE;

  expected = g_string_new (NULL);
  given = g_string_new (NULL);
  append_shape (expected, port->shape, port->symbols, port->rank);
  append_shape (given, shape.dims, NULL, shape.rank);
  g_set_error (error, GGO_ERROR, GGO_ERROR_SHAPE, _ ("Input “%s”: Expected %s, got %s"), port->name,
               expected->str, given->str);
  return FALSE;
}

static gboolean
check_names (const GgoOnnxGraph *graph, GHashTable *inputs, GError **error)
{
  GHashTableIter iter;
  gpointer name;

  g_hash_table_iter_init (&iter, inputs);
  while (g_hash_table_iter_next (&iter, &name, NULL))
    {
      const GgoOnnxValue *value = g_hash_table_lookup (graph->values, name);

      if (value == NULL || value->fixed || value->producer != NULL)
        {
          g_set_error (error, GGO_ERROR, GGO_ERROR_INPUT, _ ("The model has no input “%s”"),
                       (const char *) name);
          return FALSE;
        }
    }
  return TRUE;
}

/* Gives what stands for the input in a graph, and adds to @key all that tells it from others. */
static GgoTensor *
bind_input (const GgoOnnxValue *value,
            GgoTensor *tensor,
            GString *key,
            GCancellable *cancellable,
            GError **error)
{
  GgoDataType type = ggo_tensor_get_data_type (tensor);
  GgoOnnxShape shape = ggo_onnx_shape (tensor);
  g_autoptr (GgoTensor) result = NULL;
  g_autoptr (GBytes) bytes = NULL;
  g_autofree char *digest = NULL;

  g_string_append (key, ggo_data_type_get_name (type));
  append_shape (key, shape.dims, NULL, shape.rank);
  if (!value->decides_shape)
    return ggo_tensor_new_input (value->name, type, shape.dims, shape.rank, error);

  if (ggo_tensor_get_n_elements (tensor) > GGO_ONNX_MAX_LIST_LENGTH)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT,
                   _ ("Input “%s” decides a shape, so it may have at most %d elements"),
                   value->name, GGO_ONNX_MAX_LIST_LENGTH);
      return NULL;
    }

  result = ggo_tensor_evaluate (tensor, cancellable, error);
  bytes = result != NULL ? ggo_tensor_get_bytes (result, error) : NULL;
  if (bytes == NULL)
    return NULL;

  digest = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, bytes);
  g_string_append (key, digest);
  return ggo_tensor_new_from_bytes (type, shape.dims, shape.rank, bytes, error);
}

static GPtrArray *
bind_inputs (const GgoOnnxGraph *graph,
             GHashTable *inputs,
             GString *key,
             GCancellable *cancellable,
             GError **error)
{
  g_autoptr (GPtrArray) bound = g_ptr_array_new_with_free_func (g_object_unref);

  if (!check_names (graph, inputs, error))
    return NULL;

  for (guint i = 0; i < graph->file->inputs->len; i++)
    {
      const GgoOnnxPort *port = &g_array_index (graph->file->inputs, GgoOnnxPort, i);
      GgoTensor *tensor = g_hash_table_lookup (inputs, port->name);

      if (tensor == NULL)
        {
          g_set_error (error, GGO_ERROR, GGO_ERROR_INPUT, _ ("Input “%s” is missing"), port->name);
          return NULL;
        }
      if (!check_input (port, tensor, error))
        return NULL;

      tensor = bind_input (g_hash_table_lookup (graph->values, port->name), tensor, key,
                           cancellable, error);
      if (tensor == NULL)
        return NULL;
      g_ptr_array_add (bound, tensor);
    }
  return g_steal_pointer (&bound);
}

/* As in other runtimes, axes with one symbol may differ, since exporters reuse names such as
 * "batch" for lengths that are unrelated. But when shapes then do not fit, that is the cause. */
static void
blame_symbols (const GgoOnnxGraph *graph, const GPtrArray *bound, GError **error)
{
  const GgoOnnxPort *ports = (const GgoOnnxPort *) graph->file->inputs->data;
  g_autoptr (GHashTable) firsts = g_hash_table_new (ggo_weight_hash_name, g_str_equal);

  for (guint i = 0; i < bound->len; i++)
    for (int axis = 0; axis < ports[i].rank; axis++)
      {
        const char *symbol = ports[i].symbols[axis];
        gint64 length = ggo_onnx_shape (bound->pdata[i]).dims[axis], expected;
        gpointer place;
        guint first;

        if (symbol == NULL || *symbol == '\0')
          continue;
        if (!g_hash_table_lookup_extended (firsts, symbol, NULL, &place))
          {
            place = GUINT_TO_POINTER (i * GGO_ONNX_MAX_RANK + axis);
            g_hash_table_insert (firsts, (gpointer) symbol, place);
          }

        first = GPOINTER_TO_UINT (place) / GGO_ONNX_MAX_RANK;
        expected =
            ggo_onnx_shape (bound->pdata[first]).dims[GPOINTER_TO_UINT (place) % GGO_ONNX_MAX_RANK];
        if (length != expected)
          {
            g_prefix_error (error,
                            _ ("“%s” is %" PRId64 " in input “%s” and %" PRId64 " in “%s”: "),
                            symbol, expected, ports[first].name, length, ports[i].name);
            return;
          }
      }
}

typedef struct
{
  GgoOnnxGraph *graph;
  GPtrArray *bound;
  GStrv backends;
} Lowering;

static GgoComputePlan *
build_plan (gpointer data, GCancellable *cancellable, GError **error)
{
  const Lowering *lowering = data;
  g_autoptr (GgoComputeGraph) graph = ggo_onnx_graph_lower (
      lowering->graph, (GgoTensor **) lowering->bound->pdata, cancellable, error);
  g_autoptr (GPtrArray) inputs = NULL;
  GgoComputePlan *plan;
  GHashTable *names;

  if (graph == NULL)
    {
      if (error != NULL && g_error_matches (*error, GGO_ERROR, GGO_ERROR_SHAPE))
        blame_symbols (lowering->graph, lowering->bound, error);
      return NULL;
    }

  inputs = ggo_compute_graph_get_inputs (graph);
  names = g_hash_table_new_full (ggo_weight_hash_name, g_str_equal, g_free, NULL);
  for (guint i = 0; i < inputs->len; i++)
    g_hash_table_add (names, g_strdup (ggo_tensor_get_name (inputs->pdata[i])));

  plan = ggo_compute_plan_new (graph);
  g_object_set_data_full (G_OBJECT (plan), INPUT_NAMES, names, (GDestroyNotify) g_hash_table_unref);
  if (lowering->backends != NULL)
    ggo_compute_plan_set_backends (plan, (const char *const *) lowering->backends);
  return plan;
}

static gboolean
is_unused (gpointer name, gpointer tensor G_GNUC_UNUSED, gpointer used)
{
  return !g_hash_table_contains (used, name);
}

GgoComputePlan *
ggo_onnx_plans_get (GgoOnnxPlans *self,
                    GgoOnnxQuery *query,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (GString) key = g_string_new (NULL);
  g_autoptr (GPtrArray) bound = bind_inputs (self->graph, query->inputs, key, cancellable, error);
  Lowering lowering = { self->graph, bound, query->backends };
  GgoPlanQuery plan_query = {
    .build = build_plan,
    .data = &lowering,
    .use = query->use,
    .n_threads = query->n_threads,
    .priority = query->priority,
  };
  GgoComputePlan *plan;

  if (bound == NULL)
    return NULL;
  for (gsize i = 0; query->backends != NULL && query->backends[i] != NULL; i++)
    g_string_append_printf (key, "\n%s", query->backends[i]);

  plan_query.key = key->str;
  ggo_plan_cache_set_capacity (self->cache, query->max_plans);
  plan = ggo_plan_cache_get (self->cache, &plan_query, cancellable, error);
  if (plan != NULL)
    g_hash_table_foreach_remove (query->inputs, is_unused,
                                 g_object_get_data (G_OBJECT (plan), INPUT_NAMES));
  return plan;
}
