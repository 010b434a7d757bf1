/* The workloads that run a plan. */
#include "soak.h"

#define F32 GGO_DATA_TYPE_F32
#define ROWS 24
#define WIDTH 32
#define N_TILES 8
#define WIDE 768

#define SHAPE(...) (gint64[]){ __VA_ARGS__ }, G_N_ELEMENTS (((gint64[]){ __VA_ARGS__ }))
#define T(name, ...) keep (MUST (ggo_tensor_##name, __VA_ARGS__))

enum
{
  GRAPH_LAYERS,
  GRAPH_SELECT,
  GRAPH_STATE,
  GRAPH_OPERATOR,
  GRAPH_WEIGHTS,
  N_GRAPHS,
};

static GPtrArray *kept;
static GgoComputeGraph *graphs[N_GRAPHS];
static GHashTable *inputs[N_VARIANTS];
static GHashTable *select_inputs[N_VARIANTS];
static GgoTensor *batches[N_VARIANTS];

static GgoTensor *
noise_new (gint64 n_rows, gint64 n_columns, guint32 seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  gsize n_values = n_rows * n_columns;
  g_autofree double *values = g_new (double, n_values);

  for (gsize i = 0; i < n_values; i++)
    values[i] = g_rand_double_range (rand, -0.5, 0.5);
  return MUST (ggo_tensor_new_from_doubles, F32, SHAPE (n_rows, n_columns), values, n_values);
}

/* Reverses the elements in tiles. However small its operand is, it calls in the pool's threads. */
G_DECLARE_FINAL_TYPE (SoakReverse, soak_reverse, SOAK, REVERSE, GgoOperator)

struct _SoakReverse
{
  GgoOperator parent_instance;
};

G_DEFINE_FINAL_TYPE (SoakReverse, soak_reverse, GGO_TYPE_OPERATOR)

static gint64
soak_reverse_count_tiles (GgoOperator *self, GPtrArray *operands)
{
  return N_TILES;
}

static gboolean
soak_reverse_compute_tile (GgoOperator *self, const GgoTile *tile, GError **error)
{
  const float *in = tile->inputs[0].data;
  float *out = tile->output.data;
  gint64 n = tile->output.n_elements;

  /* Others then get a tile even when the machine has no core to spare. */
  if (tile->index == 0)
    g_usleep (1);
  for (gint64 i = n * tile->index / N_TILES; i < n * (tile->index + 1) / N_TILES; i++)
    out[i] = in[n - 1 - i];
  return TRUE;
}

static void
soak_reverse_class_init (SoakReverseClass *klass)
{
  GGO_OPERATOR_CLASS (klass)->count_tiles = soak_reverse_count_tiles;
  GGO_OPERATOR_CLASS (klass)->compute_tile = soak_reverse_compute_tile;
}

static void
soak_reverse_init (SoakReverse *self)
{
}

/* Negates on the caller's thread, by an expression: that is a run inside the run. */
G_DECLARE_FINAL_TYPE (SoakNegate, soak_negate, SOAK, NEGATE, GgoOperator)

struct _SoakNegate
{
  GgoOperator parent_instance;
};

G_DEFINE_FINAL_TYPE (SoakNegate, soak_negate, GGO_TYPE_OPERATOR)

static GgoTensor *
soak_negate_compute (GgoOperator *self,
                     GPtrArray *values,
                     GCancellable *cancellable,
                     GError **error)
{
  assert_on_caller ();
  return ggo_tensor_negative (values->pdata[0], error);
}

static void
soak_negate_class_init (SoakNegateClass *klass)
{
  GGO_OPERATOR_CLASS (klass)->compute = soak_negate_compute;
}

static void
soak_negate_init (SoakNegate *self)
{
}

/* Its weight is made anew for each shape, so its plans have to find each other's packed copies. */
G_DECLARE_FINAL_TYPE (SoakFunction, soak_function, SOAK, FUNCTION, GgoFunction)

struct _SoakFunction
{
  GgoFunction parent_instance;
};

G_DEFINE_FINAL_TYPE (SoakFunction, soak_function, GGO_TYPE_FUNCTION)

static GgoComputeGraph *
soak_function_build (GgoFunction *self, GPtrArray *operands, const char *variant, GError **error)
{
  g_autoptr (GgoTensor) weight = noise_new (WIDTH, WIDE, 1);
  g_autoptr (GgoTensor) product = MUST (ggo_tensor_matmul, operands->pdata[0], weight);

  assert_on_caller ();
  return ggo_compute_graph_new (&product, 1, error);
}

static void
soak_function_class_init (SoakFunctionClass *klass)
{
  GGO_FUNCTION_CLASS (klass)->build = soak_function_build;
}

static void
soak_function_init (SoakFunction *self)
{
}

GBytes *
tensor_to_bytes (GgoTensor *tensor)
{
  g_autoptr (GgoTensor) owned = tensor;

  return owned != NULL ? MUST (ggo_tensor_get_bytes, owned) : NULL;
}

GBytes *
results_to_bytes (GPtrArray *results)
{
  g_autoptr (GPtrArray) owned = results;

  return owned != NULL ? MUST (ggo_tensor_get_bytes, owned->pdata[0]) : NULL;
}

GHashTable *
inputs_new (gint64 n_rows, gint64 n_columns, int variant)
{
  GHashTable *table = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_object_unref);

  g_hash_table_insert (table, "x", noise_new (n_rows, n_columns, variant));
  return table;
}

static gpointer
keep (gpointer object)
{
  g_ptr_array_add (kept, object);
  return object;
}

static GgoTensor *
apply (GType type, GgoTensor *x)
{
  return keep (MUST (ggo_operator_apply, keep (g_object_new (type, NULL)), &x, 1));
}

static GgoTensor *
layer (GgoTensor *x, const char *name)
{
  GgoTensor *weight = keep (noise_new (WIDTH, WIDTH, g_str_hash (name)));
  GgoTensor *y = T (tanh, T (matmul, apply (soak_reverse_get_type (), x), weight));

  ggo_tensor_set_name (y, name);
  return y;
}

/* A run writes the first half of the state and reads all of it. So its result is wrong if another
 * run gets in between, or if a cancel harms the second half. */
static GgoTensor *
pass_through_state (GgoTensor *x)
{
  GgoTensor *state = T (new_state, F32, SHAPE (2 * ROWS, WIDTH));
  GgoTensor *half = keep (noise_new (ROWS, WIDTH, N_VARIANTS));
  GgoTensor *filled = T (write, state, half, T (new_scalar, GGO_DATA_TYPE_I32, ROWS), 0);

  keep (MUST (ggo_tensor_evaluate, filled, NULL));
  return layer (T (write, state, T (exp, x), T (new_scalar, GGO_DATA_TYPE_I32, 0), 0), "state");
}

/* Large enough to be folded, packed and computed in several tiles. Only short-lived plans use
 * these weights, so they race to make and to free the packed copies that they share. */
static GgoTensor *
apply_large_weights (GgoTensor *x)
{
  GgoTensor *up = keep (noise_new (WIDTH, WIDE, 1));
  GgoTensor *down = T (cast, keep (noise_new (WIDTH, WIDE, 2)), GGO_DATA_TYPE_Q8_0);
  GgoTensor *filter = T (reshape, keep (noise_new (8, 72, 3)), SHAPE (8, 8, 3, 3));
  GgoTensor *y = T (matmul, T (gelu, T (matmul, x, up)), T (transpose, down));

  return T (conv, T (reshape, y, SHAPE (1, 8, ROWS, WIDTH / 8)), filter, NULL, NULL);
}

static GgoComputeGraph *
graph_of (GgoTensor *output)
{
  return keep (MUST (ggo_compute_graph_new, &output, 1));
}

void
plans_set_up (void)
{
  GgoTensor *x, *index, *left, *right, *negated;

  kept = g_ptr_array_new_with_free_func (g_object_unref);
  x = T (new_input, "x", F32, SHAPE (ROWS, WIDTH));
  left = layer (x, "layer.left");
  right = layer (x, "layer.right");
  graphs[GRAPH_LAYERS] = graph_of (T (softmax, layer (T (add, left, right), "layer.top"), -1));

  index = T (new_input, "index", GGO_DATA_TYPE_I32, NULL, 0);
  graphs[GRAPH_SELECT] = graph_of (T (select, index, (GgoTensor *[]){ left, right }, 2));

  graphs[GRAPH_STATE] = graph_of (pass_through_state (x));
  graphs[GRAPH_WEIGHTS] = graph_of (apply_large_weights (x));
  negated = apply (soak_negate_get_type (), left);
  graphs[GRAPH_OPERATOR] = graph_of (T (add, layer (negated, "layer.negated"), right));

  for (int i = 0; i < N_VARIANTS; i++)
    {
      batches[i] = keep (noise_new (1 + 5 * i, WIDTH, i));
      inputs[i] = inputs_new (ROWS, WIDTH, i);
      select_inputs[i] = inputs_new (ROWS, WIDTH, i);
      g_hash_table_insert (select_inputs[i], "index",
                           MUST (ggo_tensor_new_scalar, GGO_DATA_TYPE_I32, i % 2));
    }
}

void
plans_tear_down (void)
{
  g_ptr_array_unref (kept);
  for (int i = 0; i < N_VARIANTS; i++)
    {
      g_hash_table_unref (inputs[i]);
      g_hash_table_unref (select_inputs[i]);
    }
}

static GObject *
plan_new (int graph, const Settings *settings)
{
  return g_object_new (GGO_TYPE_COMPUTE_PLAN, "graph", graphs[graph], "backends",
                       (const char *[]){ settings->backend, NULL }, "n-threads",
                       settings->n_threads, "priority", settings->priority, NULL);
}

static GObject *
create_layers (const Settings *settings)
{
  return plan_new (GRAPH_LAYERS, settings);
}

static GObject *
create_observed (const Settings *settings)
{
  GObject *plan = plan_new (GRAPH_LAYERS, settings);

  ggo_compute_plan_observe (GGO_COMPUTE_PLAN (plan), "layer.*");
  return plan;
}

static GObject *
create_select (const Settings *settings)
{
  return plan_new (GRAPH_SELECT, settings);
}

static GObject *
create_state (const Settings *settings)
{
  return plan_new (GRAPH_STATE, settings);
}

static GObject *
create_operator (const Settings *settings)
{
  return plan_new (GRAPH_OPERATOR, settings);
}

static GObject *
create_weights (const Settings *settings)
{
  return plan_new (GRAPH_WEIGHTS, settings);
}

static GHashTable *
get_inputs (GObject *plan, int variant)
{
  gboolean selects = ggo_compute_plan_get_graph (GGO_COMPUTE_PLAN (plan)) == graphs[GRAPH_SELECT];

  return selects ? select_inputs[variant] : inputs[variant];
}

static GBytes *
run (GObject *plan, int variant, GCancellable *cancellable, GError **error)
{
  return results_to_bytes (ggo_compute_plan_compute (
      GGO_COMPUTE_PLAN (plan), get_inputs (plan, variant), cancellable, error));
}

static void
start (GObject *plan,
       int variant,
       GCancellable *cancellable,
       GAsyncReadyCallback done,
       gpointer data)
{
  ggo_compute_plan_compute_async (GGO_COMPUTE_PLAN (plan), get_inputs (plan, variant), cancellable,
                                  done, data);
}

static GBytes *
finish (GObject *plan, GAsyncResult *result, GError **error)
{
  return results_to_bytes (
      ggo_compute_plan_compute_finish (GGO_COMPUTE_PLAN (plan), result, error));
}

/* With fewer plans than shapes, it keeps building and dropping them. */
static GObject *
create_function (const Settings *settings)
{
  return g_object_new (soak_function_get_type (), "backends",
                       (const char *[]){ settings->backend, NULL }, "n-threads",
                       settings->n_threads, "priority", settings->priority, "max-plans",
                       N_VARIANTS - 1, NULL);
}

DEFINE_CALLS (function, ggo_function_compute, results_to_bytes, &batches[variant], 1, NULL)

const Workload plan_workloads[] = {
  { "a new plan", SCOPE_CALL, create_layers, run, start, finish, TRAIT_NONE },
  { "a new plan with state", SCOPE_CALL, create_state, run, start, finish, TRAIT_NONE },
  { "a new plan that packs", SCOPE_CALL, create_weights, run, start, finish, TRAIT_NONE },
  { "a warm plan", SCOPE_LANE, create_layers, run, start, finish, TRAIT_NONE },
  { "a shared plan", SCOPE_PROCESS, create_layers, run, start, finish, TRAIT_NONE },
  { "an observed plan", SCOPE_LANE, create_observed, run, start, finish, TRAIT_NONE },
  { "a shared observed plan", SCOPE_PROCESS, create_observed, run, start, finish, TRAIT_NONE },
  { "select", SCOPE_LANE, create_select, run, start, finish, TRAIT_NONE },
  { "shared state", SCOPE_LANE, create_state, run, start, finish, TRAIT_NONE },
  { "an operator on the caller", SCOPE_LANE, create_operator, run, start, finish, TRAIT_NONE },
  { "a shared function", SCOPE_PROCESS, create_function, CALLS (function), TRAIT_NONE },
  { NULL },
};
