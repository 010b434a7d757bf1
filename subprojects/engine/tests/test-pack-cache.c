/* Plans share the packed copy of a constant, also if they race for it or fail on the way. */
#include "support.h"

#if GGE_THREADS
#include <pthread.h>
#include <sched.h>

static atomic_int n_to_meet; /* packings that wait for each other in their first tile */
#endif

#define LENGTH 4096
#define N_TILES 8

static atomic_int n_packed_tiles;
static atomic_int polls_left;

static void
reverse_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const float *in = gge_step_input (step, 0)->data;
  float *out = step->out.data;

#if GGE_THREADS
  if (tile == 0 && n_to_meet > 0)
    for (n_to_meet--; n_to_meet > 0;)
      sched_yield ();
#endif

  for (int64_t i = tile; i < LENGTH; i += N_TILES)
    out[i] = in[LENGTH - 1 - i];
  n_packed_tiles++;
}

static bool
prepare_reversal (GgeStep *step, GgeError *error)
{
  step->packed_size = LENGTH * sizeof (float);
  gge_step_add_stage (step, reverse_tile, N_TILES);
  return true;
}

static const GgeOp reversal = {
  .name = "reversal",
  .params_size = sizeof (int),
  .prepare = prepare_reversal,
};

static bool
infer_reader (GgeNode *node, GgeError *error)
{
  node->type = node->inputs[0]->type;
  node->shape = node->inputs[0]->shape;
  return true;
}

static void
read_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  memcpy (step->out.data, gge_step_input (step, 0)->data, LENGTH * sizeof (float));
}

static bool
prepare_reader (GgeStep *step, GgeError *error)
{
  gge_step_add_stage (step, read_tile, 1);
  return gge_step_pack_input (step, 0, &reversal, step->params, error);
}

/* Gives the packed form of its input. Its parameter tells packings apart. */
static const GgeOp reader = {
  .name = "reader",
  .params_size = sizeof (int),
  .flags = GGE_OP_OPAQUE,
  .infer = infer_reader,
  .prepare = prepare_reader,
};

static GgeGraph *
new_graph (GgeNode *weights, int variant)
{
  GgeNode *y = apply (&reader, &variant, NODES (weights));
  GgeGraph *graph = gge_graph_new (&y, 1, &failure);

  CHECK (graph);
  return graph;
}

static void *
prepare (void *graph)
{
  GgeError error;

  return gge_plan_new (graph, &(GgePlanOptions){ 0 }, &(GgeControl){ .n_threads = 1 }, &error);
}

static void
run_and_free (GgePlan *plan)
{
  GgeBuffer *output;

  CHECK (plan && gge_plan_run (plan, NULL, &output, &(GgeControl){ 0 }, NULL, &failure));
  for (int i = 0; i < LENGTH; i++)
    CHECK (((float *) output->data)[i] == (float) (LENGTH - 1 - i));
  gge_buffer_unref (output);
  gge_plan_free (plan);
}

static void
test_sharing (GgeGraph *graph, GgeGraph *other)
{
  GgePlan *first, *second, *third;

  n_packed_tiles = 0;
  first = prepare (graph);
  third = prepare (other);
  second = prepare (graph);
  CHECK (n_packed_tiles == 2 * N_TILES);

  run_and_free (first);
  run_and_free (second);
  run_and_free (third);
}

#if GGE_THREADS
/* Both miss the cache and both pack, but only one copy stays. */
static void
test_race (GgeGraph *graph)
{
  size_t before = gge_buffer_get_total_size ();
  pthread_t thread;
  void *plans[2];

  n_packed_tiles = 0;
  n_to_meet = 2;
  CHECK (pthread_create (&thread, NULL, prepare, graph) == 0);
  plans[0] = prepare (graph);
  CHECK (pthread_join (thread, &plans[1]) == 0);

  CHECK (n_packed_tiles == 2 * N_TILES);
  CHECK (gge_buffer_get_total_size () == before + LENGTH * sizeof (float));
  run_and_free (plans[0]);
  run_and_free (plans[1]);
}
#endif

static bool
abort_later (void *data)
{
  return --polls_left == 0;
}

/* A copy that was left half done must reach no other plan. */
static void
test_abort_at_each_poll (GgeGraph *graph, int n_threads)
{
  GgeControl control = { .n_threads = n_threads, .abort = abort_later };
  bool met_half_done = false;
  GgePlan *plan = NULL;

  for (int n_polls = 1; !plan; n_polls++)
    {
      n_packed_tiles = 0;
      polls_left = n_polls;
      plan = gge_plan_new (graph, &(GgePlanOptions){ 0 }, &control, &failure);
      CHECK (plan || failure.status == GGE_ERROR_ABORTED);
      met_half_done |= n_packed_tiles > 0 && n_packed_tiles < N_TILES;
      run_and_free (prepare (graph));
    }

  CHECK (met_half_done || n_threads > 1);
  run_and_free (plan);
}

static void
test_fail_each_allocation (GgeGraph *graph)
{
  GgePlan *plan = NULL;

  for (int64_t n_allocations = 1; !plan; n_allocations++)
    {
      gge_fault_arm (n_allocations);
      plan =
          gge_plan_new (graph, &(GgePlanOptions){ 0 }, &(GgeControl){ .n_threads = 1 }, &failure);
      CHECK ((gge_fault_arm (0) > 0) == (plan != NULL));
      CHECK (plan || failure.status == GGE_ERROR_MEMORY);
      run_and_free (prepare (graph));
    }

  run_and_free (plan);
}

int
main (void)
{
  static float values[LENGTH];
  GgeGraph *graph, *other;
  GgeNode *weights;

  for (int i = 0; i < LENGTH; i++)
    values[i] = (float) i;
  weights = new_constant (GGE_TYPE_F32, (GgeShape){ 1, { LENGTH } }, values);
  graph = new_graph (weights, 0);
  other = new_graph (weights, 1);

  test_sharing (graph, other);
#if GGE_THREADS
  test_race (graph);
#endif
  test_abort_at_each_poll (graph, 1);
  test_abort_at_each_poll (graph, 3);
  test_fail_each_allocation (graph);
  CHECK (gge_buffer_get_total_size () == sizeof values);

  gge_graph_unref (graph);
  gge_graph_unref (other);
  drop_nodes ();
  CHECK (gge_buffer_get_total_size () == 0);
  return 0;
}
