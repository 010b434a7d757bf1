#include "ggml-gobject/core/function/ggo-function-plans-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/core/plan/ggo-compute-plan-private.h"

/* Under this a plan holds the name of each of the function's inputs, or NULL if it is unused. */
#define INPUT_NAMES "ggo-function-input-names"

struct _GgoFunctionPlans
{
  GgoPlanCache *cache; /* belongs to the call whose turn it is */
  GgoConstantPool *constants;
};

typedef struct
{
  GgoFunctionPlans *plans;
  const GgoFunctionQuery *query;
} Search;

/* One call of the virtual function. Only build_on_caller() touches binding code. */
typedef struct
{
  const Search *search;
  GCancellable *cancellable;
  GgoComputePlan *plan;
  GError *error;
} Build;

GgoFunctionPlans *
ggo_function_plans_new (void)
{
  GgoFunctionPlans *self = g_atomic_rc_box_new0 (GgoFunctionPlans);

  self->cache = ggo_plan_cache_new (1);
  self->constants = ggo_constant_pool_new ();
  return self;
}

GgoFunctionPlans *
ggo_function_plans_ref (GgoFunctionPlans *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
plans_clear (gpointer data)
{
  GgoFunctionPlans *self = data;

  ggo_plan_cache_free (self->cache);
  ggo_constant_pool_trim (self->constants);
  ggo_constant_pool_unref (self->constants);
}

void
ggo_function_plans_unref (GgoFunctionPlans *self)
{
  g_atomic_rc_box_release_full (self, plans_clear);
}

static char *
make_key (const GgoFunctionQuery *query, GError **error)
{
  g_autoptr (GString) key = g_string_new (NULL);

  for (gsize i = 0; i < query->n_inputs; i++)
    {
      g_autoptr (GgeNode) node = ggo_tensor_dup_node (query->inputs[i], error);

      if (node == NULL)
        {
          g_prefix_error (error, _ ("Input %zu: "), i);
          return NULL;
        }
      g_string_append (key, gge_types[node->type].name);
      g_string_append (key, GGE_SHAPE_TEXT (&node->shape));
    }

  for (char **name = query->settings.backends; name != NULL && *name != NULL; name++)
    g_string_append_printf (key, " %zu:%s", strlen (*name), *name);
  if (query->variant != NULL)
    g_string_append_printf (key, "\n%s", query->variant);
  return g_string_free (g_steal_pointer (&key), FALSE);
}

static GPtrArray *
make_placeholders (const GgoFunctionQuery *query, GError **error)
{
  g_autoptr (GPtrArray) nodes = g_ptr_array_new_with_free_func ((GDestroyNotify) gge_node_unref);

  for (gsize i = 0; i < query->n_inputs; i++)
    {
      g_autoptr (GgeNode) given = ggo_tensor_dup_node (query->inputs[i], error);
      g_autofree char *name = g_strdup_printf ("%zu", i);
      GgeError failure;
      GgeNode *node;

      if (given == NULL)
        return NULL;
      node = gge_node_new_input (name, given->type, &given->shape, &failure);
      if (node == NULL)
        {
          ggo_error_set_from_engine (error, &failure);
          return NULL;
        }
      g_ptr_array_add (nodes, node);
    }
  return g_steal_pointer (&nodes);
}

/* Both lists are in the order in which their nodes were made. */
static GPtrArray *
list_input_names (const GgeGraph *graph, const GPtrArray *placeholders, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  gsize n_used = 0;

  for (guint i = 0; i < placeholders->len; i++)
    {
      const GgeNode *node = placeholders->pdata[i];
      gboolean is_used = n_used < graph->n_inputs && graph->inputs[n_used] == node;

      g_ptr_array_add (names, is_used ? g_strdup (gge_node_get_input_name (node)) : NULL);
      n_used += is_used;
    }
  if (n_used == graph->n_inputs)
    return g_steal_pointer (&names);

  g_set_error (error, GGO_ERROR, GGO_ERROR_INPUT,
               _ ("The outputs need the input “%s”, which is not among those of this call"),
               gge_node_get_input_name (graph->inputs[n_used]));
  return NULL;
}

static GgoComputePlan *
make_plan (GgoComputeGraph *graph,
           const GPtrArray *placeholders,
           const GgoConstantScope *scope,
           GError **error)
{
  g_autoptr (GgoComputePlan) plan = ggo_compute_plan_new (graph);
  const GgeGraph *nodes = plan->runner != NULL ? plan->runner->graph : NULL;
  GPtrArray *names;

  if (nodes == NULL)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                           _ ("The function gave a graph that was released, or never made"));
      return NULL;
    }
  if (nodes->n_states > 0 && nodes->states[nodes->n_states - 1]->serial >= scope->first_serial)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_STATE,
                           _ ("State that a function makes would be lost with each plan. Make it "
                              "outside the function"));
      return NULL;
    }

  names = list_input_names (nodes, placeholders, error);
  if (names == NULL)
    return NULL;

  g_object_set_data_full (G_OBJECT (plan), INPUT_NAMES, names, (GDestroyNotify) g_ptr_array_unref);
  plan->runner->constants = ggo_constant_pool_ref (scope->pool);
  return g_steal_pointer (&plan);
}

static bool
is_cancelled (void *cancellable)
{
  return g_cancellable_is_cancelled (cancellable);
}

static void
build_on_caller (gpointer data)
{
  Build *build = data;
  const GgoFunctionQuery *query = build->search->query;
  g_autoptr (GPtrArray) placeholders = make_placeholders (query, &build->error);
  g_autoptr (GPtrArray) inputs = NULL;
  g_autoptr (GgoComputeGraph) graph = NULL;
  const GgeControl control = { .abort = is_cancelled, .data = build->cancellable };
  GgoConstantScope scope = { .pool = build->search->plans->constants, .control = &control };

  if (placeholders == NULL || !ggo_constant_scope_begin (&scope, &build->error))
    return;

  inputs = ggo_tensor_array_new ((GgeNode **) placeholders->pdata, placeholders->len);
  graph = GGO_FUNCTION_GET_CLASS (query->function)
              ->build (query->function, inputs, query->variant, &build->error);
  ggo_constant_scope_end (&scope);

  /* After a cancel, the constants may not be the shared ones. */
  if (build->error != NULL || g_cancellable_is_cancelled (build->cancellable))
    return;

  if (graph != NULL)
    build->plan = make_plan (graph, placeholders, &scope, &build->error);
  else
    g_set_error_literal (&build->error, GGO_ERROR, GGO_ERROR_OPERATOR,
                         _ ("The function raised an exception or returned no graph"));
  if (build->plan != NULL && query->settings.backends != NULL)
    ggo_compute_plan_set_backends (build->plan, (const char *const *) query->settings.backends);
}

static GgoComputePlan *
build_plan (gpointer search, GCancellable *cancellable, GError **error)
{
  Build build = { .search = search, .cancellable = cancellable };

  ggo_call_invoke (build_on_caller, &build);
  if (build.error != NULL)
    g_propagate_error (error, build.error);
  else if (build.plan == NULL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("Operation was cancelled"));
  return build.plan;
}

static gpointer
find_in_turn (gpointer data, GCancellable *cancellable, GError **error)
{
  Search *search = data;
  const GgoFunctionSettings *settings = &search->query->settings;
  g_autofree char *key = make_key (search->query, error);
  const GgoPlanQuery query = {
    .key = key,
    .build = build_plan,
    .data = search,
    .use = search->query->use,
    .unprepared = TRUE,
    .n_threads = settings->n_threads,
    .priority = settings->priority,
  };
  GgoComputePlan *plan;

  if (key == NULL)
    return NULL;

  ggo_plan_cache_set_capacity (search->plans->cache, settings->max_plans);
  plan = ggo_plan_cache_get (search->plans->cache, &query, cancellable, error);
  ggo_constant_pool_trim (search->plans->constants);
  return plan != NULL ? g_object_ref (plan) : NULL;
}

GgoComputePlan *
ggo_function_plans_find (GgoFunctionPlans *self,
                         const GgoFunctionQuery *query,
                         GCancellable *cancellable,
                         GError **error)
{
  const GgoCallSpec spec = {
    .func = find_in_turn,
    .data = &(Search){ self, query },
    .resources = (gconstpointer const *) &self,
    .n_resources = 1,
  };

  return ggo_call_run (&spec, cancellable, error);
}

GHashTable *
ggo_function_plans_name_inputs (GgoComputePlan *plan, GgoTensor **inputs)
{
  const GPtrArray *names = g_object_get_data (G_OBJECT (plan), INPUT_NAMES);
  GHashTable *table = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < names->len; i++)
    if (names->pdata[i] != NULL)
      g_hash_table_insert (table, names->pdata[i], inputs[i]);
  return table;
}
