/* Runs a layer on each back end that was built, for the sanitizers: on several threads, aborted at
 * each poll, and with each allocation failing in turn. */
#include "backends/backend.h"
#include "support.h"

/* Two blocks, the second one shorter, and two slabs. */
#define SIDE 420
#define ROWS 20

static float x[ROWS * SIDE], weights[SIDE * SIDE], bias[SIDE], expected[ROWS * SIDE];
static atomic_int polls_left;

static bool
abort_later (void *data)
{
  return --polls_left == 0;
}

/* Small whole numbers, whose sums are exact in any order. */
static void
fill (float *values, size_t n, uint64_t seed)
{
  for (size_t i = 0; i < n; i++)
    values[i] = (float) random_below (&seed, 9) - 4;
}

static GgeGraph *
build (void)
{
  GgeNode *input =
      keep (gge_node_new_input ("x", GGE_TYPE_F32, &(GgeShape){ 2, { ROWS, SIDE } }, &failure));
  GgeNode *w = new_constant (GGE_TYPE_F32, (GgeShape){ 2, { SIDE, SIDE } }, weights);
  GgeNode *b = new_constant (GGE_TYPE_F32, (GgeShape){ 1, { SIDE } }, bias);
  GgeNode *y = FN (SUBTRACT, FN (ADD, apply (&gge_op_matmul, NULL, NODES (input, w)), b), input);

  for (int i = 0; i < ROWS * SIDE; i++)
    {
      expected[i] = bias[i % SIDE] - x[i];
      for (int k = 0; k < SIDE; k++)
        expected[i] += x[i / SIDE * SIDE + k] * weights[k * SIDE + i % SIDE];
    }
  return gge_graph_new (&y, 1, &failure);
}

/* Returns whether it came to a result, which it checks. @report tells of the product. */
static bool
compute (GgeGraph *graph, const char *backend, const GgeControl *control, GgeStepReport *report)
{
  GgePlanOptions options = { .backends = (const char *[]){ backend, NULL } };
  GgePlan *plan = gge_plan_new (graph, &options, control, &failure);
  GgeBuffer *output;
  bool ok = plan && gge_plan_run (plan, (const void *[]){ x }, &output, control, NULL, &failure);

  if (ok)
    {
      for (int i = 0; i < ROWS * SIDE; i++)
        CHECK (((float *) output->data)[i] == expected[i]);
      gge_buffer_unref (output);
      gge_plan_report_step (plan, 0, report);
    }
  gge_plan_free (plan);
  return ok;
}

static void
test_abort_at_each_poll (GgeGraph *graph, const char *backend, int n_threads)
{
  GgeControl control = { .n_threads = n_threads, .abort = abort_later };
  GgeStepReport report;
  int n_polls = 1;

  for (polls_left = n_polls; !compute (graph, backend, &control, &report); polls_left = ++n_polls)
    CHECK (failure.status == GGE_ERROR_ABORTED);
  CHECK (n_polls > 2 && strcmp (report.backend, backend) == 0);
}

static void
test_fail_each_allocation (GgeGraph *graph, const char *backend)
{
  for (int64_t n_allocations = 1;; n_allocations++)
    {
      GgeStepReport report;
      bool finished;

      gge_fault_arm (n_allocations);
      finished = compute (graph, backend, &(GgeControl){ .n_threads = 1 }, &report);
      if (gge_fault_arm (0) > 0)
        {
          CHECK (finished && strcmp (report.backend, backend) == 0);
          return;
        }

      /* If the fault met the back end, the CPU has stepped in. */
      CHECK (finished ? strstr (report.reason, " failed: ") != NULL
                      : failure.status == GGE_ERROR_MEMORY);
    }
}

int
main (void)
{
  GgeGraph *graph;

  fill (x, GGE_N_ELEMENTS (x), 1);
  fill (weights, GGE_N_ELEMENTS (weights), 2);
  fill (bias, GGE_N_ELEMENTS (bias), 3);
  graph = build ();
  CHECK (graph);

  for (const GgeBackend *const *backend = gge_backends; *backend; backend++)
    {
      test_abort_at_each_poll (graph, (*backend)->name, 1);
      test_abort_at_each_poll (graph, (*backend)->name, 3);
      test_fail_each_allocation (graph, (*backend)->name);
    }

  gge_graph_unref (graph);
  drop_nodes ();
  CHECK (gge_buffer_get_total_size () == 0);
  return 0;
}
