/* Aborts at each poll and fails each allocation in turn, and builds a very long chain. */
#include "support.h"

#define SIDE 256

static float x[SIDE * SIDE];
static const int32_t choice = 1;
static atomic_int polls_left;

static bool
abort_later (void *data)
{
  /* True only once: the engine must latch it. */
  return --polls_left == 0;
}

static bool
wants (const GgeNode *node, void *data)
{
  return node->op == &gge_op_select;
}

static bool
observe (const GgeNode *node, GgeType type, GgeBuffer *value, void *data)
{
  return true;
}

/* Gives |x| transposed, minus 2, with a bit of everything on the way. */
static GgeGraph *
build (void)
{
  GgeNode *index = new_index ("index");
  GgeNode *input = new_matrix ("x", SIDE);
  GgeNode *magnitude = FN (ABS, FN (NEGATIVE, input));
  GgeNode *stored = WRITE (new_state (SIDE), transpose (magnitude), new_position (0));
  GgeNode *y = FN (ADD, SELECT (index, input, stored), FN (NEGATIVE, new_number (2)));

  return gge_graph_new (&y, 1, &failure);
}

static GgePlan *
prepare (GgeGraph *graph, const GgeControl *control)
{
  return gge_plan_new (graph, &(GgePlanOptions){ .wants = wants }, control, &failure);
}

static bool
run (GgePlan *plan, const GgeControl *control)
{
  GgeBuffer *output;

  if (!gge_plan_run (plan, (const void *[]){ &choice, x }, &output, control, observe, &failure))
    return false;

  for (int i = 0; i < SIDE * SIDE; i++)
    CHECK (((float *) output->data)[i] == -x[i % SIDE * SIDE + i / SIDE] - 2);
  gge_buffer_unref (output);
  return true;
}

static void
test_abort_at_each_poll (GgeGraph *graph, int n_threads)
{
  GgeControl control = { .n_threads = n_threads, .abort = abort_later };
  int n_polls = 0;
  bool finished;

  do
    {
      GgePlan *plan;

      polls_left = ++n_polls;
      plan = prepare (graph, &control);
      finished = plan && run (plan, &control);
      CHECK (finished ? polls_left > 0 : failure.status == GGE_ERROR_ABORTED);
      CHECK (!plan || run (plan, &(GgeControl){ .n_threads = n_threads }));
      gge_plan_free (plan);
    }
  while (!finished);
  CHECK (n_polls > 8);
}

static void
test_fail_each_allocation (GgeGraph *whole)
{
  GgeControl control = { .n_threads = 1 };
  int64_t n_allocations = 0;
  bool finished;

  do
    {
      GgeGraph *graph;
      GgePlan *plan;

      gge_fault_arm (++n_allocations);
      graph = gge_graph_new (whole->outputs, 1, &failure);
      plan = graph ? prepare (graph, &control) : NULL;
      finished = plan && run (plan, &control);
      CHECK ((gge_fault_arm (0) > 0) == finished);
      CHECK (finished || failure.status == GGE_ERROR_MEMORY);
      CHECK (!plan || run (plan, &control));
      gge_plan_free (plan);
      gge_graph_unref (graph);
    }
  while (!finished);
  CHECK (n_allocations > 30);
}

static void
test_long_chain (int length)
{
  GgeNode *one = new_number (1);
  GgeNode *y = gge_node_ref (new_matrix ("x", 1));
  GgeBuffer *output;
  GgePlan *plan;

  for (int i = 0; i < length; i++)
    {
      GgeNode *next =
          gge_node_new (&gge_ops_elementwise[GGE_FN_ADD], NODES (y, one), NULL, &failure);

      CHECK (next);
      gge_node_unref (y);
      y = next;
    }

  plan = try_plan ((GgePlanOptions){ 0 }, NODES (keep (y)));
  CHECK (plan && gge_plan_run (plan, (const void *[]){ &(float){ 5 } }, &output, &(GgeControl){ 0 },
                               NULL, &failure));
  CHECK (*(float *) output->data == (float) (5 + length));
  gge_buffer_unref (output);
  gge_plan_free (plan);
}

int
main (void)
{
  GgeGraph *graph = build ();

  for (int i = 0; i < SIDE * SIDE; i++)
    x[i] = (float) -i;

  CHECK (graph);
  test_abort_at_each_poll (graph, 1);
  test_abort_at_each_poll (graph, 3);
  test_fail_each_allocation (graph);
  gge_graph_unref (graph);

#ifdef __SANITIZE_THREAD__
  test_long_chain (10000);
#else
  test_long_chain (1000000);
#endif

  drop_nodes ();
  CHECK (gge_buffer_get_total_size () == 0);
  return 0;
}
