/* What each pass of the planner leaves, seen through the plan's report. */
#include "runtime/job.h"
#include "support.h"

static const GgePlanOptions defaults;
static const GgePlanOptions plain = { .no_fusion = true, .no_folding = true };
static const float values[4] = { 1, -2, 3, -4 };

static GgeNode *
new_weights (void)
{
  return new_constant (GGE_TYPE_F32, (GgeShape){ 2, { 2, 2 } }, values);
}

/* Checks the operators of the steps, with a + for each further node fused in; frees @plan. */
static void
check_steps (GgePlan *plan, const char *expected)
{
  char text[512] = "";
  size_t length = 0;

  for (size_t i = 0; i < summarize (plan).n_steps; i++)
    {
      GgeStepReport report;

      gge_plan_report_step (plan, i, &report);
      length += (size_t) snprintf (text + length, sizeof text - length, "%s%s%.*s", i ? " " : "",
                                   report.op_name, report.n_nodes - 1, "++++++++++++++++");
    }

  if (strcmp (text, expected) != 0)
    fprintf (stderr, "steps: %s\nwanted: %s\n", text, expected);
  CHECK (strcmp (text, expected) == 0);
  gge_plan_free (plan);
}

static void
check_run (GgePlan *plan, const void *const *inputs, const float expected[4])
{
  GgeBuffer *output;

  CHECK (plan && gge_plan_run (plan, inputs, &output, &(GgeControl){ 0 }, NULL, &failure));
  for (int i = 0; i < 4; i++)
    CHECK (((float *) output->data)[i] == expected[i]);
  gge_buffer_unref (output);
}

static void
test_merge (void)
{
  GgeNode *x = new_matrix ("x", 2);
  GgeNode *two = FN (MULTIPLY, x, new_number (2));
  GgeNode *y =
      FN (ADD, FN (ADD, two, FN (MULTIPLY, x, new_number (2))), FN (MULTIPLY, x, new_number (3)));
  GgePlan *plan = try_plan ((GgePlanOptions){ .no_fusion = true }, NODES (y));

  CHECK (summarize (plan).n_merged == 1 && summarize (plan).n_steps == 4);
  check_run (plan, (const void *[]){ values }, (float[]){ 7, -14, 21, -28 });
  gge_plan_free (plan);

  plan = try_plan (plain, NODES (y));
  CHECK (summarize (plan).n_steps == 5);
  gge_plan_free (plan);
}

static void
test_fold_and_prune (void)
{
  GgeNode *y = FN (ADD, FN (NEGATIVE, transpose (FN (ABS, new_weights ()))), new_matrix ("x", 2));
  GgePlan *plan = try_plan (defaults, NODES (y));

  /* The result of abs died with its only user. */
  CHECK (summarize (plan).n_folded == 2 && summarize (plan).constant_size == sizeof values);
  check_run (plan, (const void *[]){ values }, (float[]){ 0, -5, 1, -8 });
  check_steps (plan, "add");
  check_steps (try_plan (plain, NODES (y)), "abs negative add");
}

static void
test_fold_leaves_errors_to_their_branch (void)
{
  GgeNode *index = new_index ("index");
  GgeNode *rows = new_constant (GGE_TYPE_I32, (GgeShape){ 1, { 2 } }, (int32_t[]){ 0, 9 });
  GgeNode *bad = apply (&gge_op_take, &(int){ 0 }, NODES (new_weights (), rows));
  GgePlan *plan = try_plan (defaults, NODES (SELECT (index, new_weights (), bad)));
  GgeBuffer *output;

  check_run (plan, (const void *[]){ &(int32_t){ 0 } }, values);
  CHECK (!gge_plan_run (plan, (const void *[]){ &(int32_t){ 1 } }, &output, &(GgeControl){ 0 },
                        NULL, &failure));
  CHECK (failure.status == GGE_ERROR_RANGE);
  gge_plan_free (plan);
}

static bool
wants_exp (const GgeNode *node, void *data)
{
  return node->op == &gge_ops_elementwise[GGE_FN_EXP];
}

static void
test_fuse (void)
{
  GgeNode *x = new_matrix ("x", 2);
  GgeNode *inner = FN (EXP, FN (ABS, x));
  GgeNode *y = FN (MULTIPLY, inner, FN (TANH, inner));
  GgeNode *chain = x;

  check_steps (try_plan (defaults, NODES (y)), "fused+++");
  check_steps (try_plan (defaults, NODES (y, inner)), "fused+ fused+");
  check_steps (try_plan ((GgePlanOptions){ .wants = wants_exp }, NODES (y)),
               "fused+ observe fused+");
  check_steps (try_plan (defaults, NODES (FN (ADD, inner, transpose (inner)))), "fused+ add");

  /* What both branches need stays out of either. */
  y = SELECT (new_index ("index"), FN (SIN, inner), FN (SIN, inner));
  check_steps (try_plan (defaults, NODES (FN (COS, y))), "fused+ sin sin select cos");

  for (int i = 0; i < GGE_MAX_INSTRUCTIONS + 2; i++)
    chain = FN (TANH, chain);
  check_steps (try_plan (defaults, NODES (chain)), "fused+ fused+++++++++++++++");
}

static void
test_state (void)
{
  GgeNode *index = new_index ("index");
  GgeNode *x = new_matrix ("x", 2);
  GgeNode *state = new_state (2);
  GgeNode *before = FN (NEGATIVE, state);
  GgeNode *first = WRITE (state, x, new_position (0));
  GgeNode *second = WRITE (state, new_weights (), new_position (0));
  GgeNode *other = SELECT (new_index ("other"), x, second);

  /* Only a reader that comes too late costs a copy, and fusion makes none late. */
  check_steps (try_plan (defaults, NODES (FN (ADD, before, first))), "negative write add");
  check_steps (try_plan (defaults, NODES (FN (ADD, state, first))), "copy write add");

  CHECK (!try_plan (defaults, NODES (first, second)) && failure.status == GGE_ERROR_STATE);
  CHECK (!try_plan (defaults, NODES (SELECT (index, first, x), other)));
  CHECK (failure.status == GGE_ERROR_STATE);

  check_steps (try_plan (defaults, NODES (SELECT (index, first, second))),
               "write copy write copy select");
}

static void
test_arena_of_a_chain (void)
{
  GgeNode *y = new_matrix ("x", 100);
  GgePlan *plan;

  for (int i = 0; i < 100; i++)
    y = FN (ABS, i % 2 ? y : transpose (y));
  plan = try_plan (plain, NODES (y));
  CHECK (summarize (plan).n_steps == 100);
  CHECK (summarize (plan).arena_size <= 2 * sizeof (float[100][100]));
  gge_plan_free (plan);
}

static void
test_branches_share_the_arena (void)
{
  GgeNode *operands[9] = { new_index ("index") };
  GgeNode *x = new_matrix ("x", 100);
  GgePlan *plan;

  for (int i = 1; i < 9; i++)
    operands[i] = FN (ABS, transpose (FN (ABS, transpose (FN (ABS, x)))));
  plan = try_plan (plain, NODES (apply (&gge_op_select, NULL, operands, 9)));
  CHECK (summarize (plan).arena_size == 2 * sizeof (float[100][100]));
  gge_plan_free (plan);
}

static void
test_tasks (void)
{
  GgeNode *x = FN (SQRT, new_matrix ("x", 64));
  GgeNode *ends[10];
  GgePlan *plan;

  /* A task for the shared start, and one for each chain. */
  for (size_t i = 0; i < GGE_N_ELEMENTS (ends); i++)
    ends[i] = FN (SQRT, FN (SQRT, FN (SQRT, x)));
  plan = try_plan (plain, ends, GGE_N_ELEMENTS (ends));
  CHECK (summarize (plan).n_tasks == 1 + GGE_N_ELEMENTS (ends));
  gge_plan_free (plan);
}

/* What @n_chains of @length products by a square matrix are worth, on a machine of many cores. */
static int
count_useful_threads (int n_chains, int length, int64_t n_rows, int64_t width)
{
  GgeNode *w = new_matrix ("w", width), *ends[64];
  GgeGraph *graph;
  GgePlan *plan;
  int n_threads;

  ends[0] =
      keep (gge_node_new_input ("x", GGE_TYPE_F32, &(GgeShape){ 2, { n_rows, width } }, &failure));
  for (int i = n_chains; i-- > 0;)
    {
      ends[i] = ends[0];
      for (int j = 0; j < length; j++)
        ends[i] = apply (&gge_op_matmul, NULL, NODES (ends[i], w));
    }

  graph = gge_graph_new (ends, (size_t) n_chains, &failure);
  CHECK (graph);
  plan = gge_plan_new (graph, &plain, &(GgeControl){ .n_threads = 64 }, &failure);
  n_threads = summarize (plan).n_useful_threads;
  gge_plan_free (plan);
  gge_graph_unref (graph);
  return n_threads;
}

static void
test_threads (void)
{
  GgeJob job = { .control = &(GgeControl){ 0 }, .n_threads = 16 };

  if (!GGE_THREADS)
    return;

  /* Short steps in a row are not worth more cores, however many there are. Long ones are, and so are
   * short ones side by side. */
  CHECK (count_useful_threads (1, 30, 1, 256) == 8 && count_useful_threads (1, 300, 1, 256) == 8);
  CHECK (count_useful_threads (1, 30, 1, 2048) >= 16);
  CHECK (count_useful_threads (1, 30, 2048, 128) >= 16);
  CHECK (count_useful_threads (64, 30, 1, 256) >= 16);

  /* Only the default is bounded, and never raised. */
  CHECK (gge_job_count_threads (&job, 8) == 8 && gge_job_count_threads (&job, 40) == 16);
  job.control = &(GgeControl){ .n_threads = 16 };
  CHECK (gge_job_count_threads (&job, 8) == 16);
}

static void
test_warm_runs_allocate_nothing (void)
{
  GgeNode *index = new_index ("index");
  GgeNode *x = new_matrix ("x", 2);
  GgePlan *plan = try_plan (defaults, NODES (SELECT (index, FN (ABS, x), FN (NEGATIVE, x))));

  check_run (plan, (const void *[]){ &(int32_t){ 0 }, values }, (float[]){ 1, 2, 3, 4 });
  gge_fault_arm (1);
  check_run (plan, (const void *[]){ &(int32_t){ 1 }, values }, (float[]){ -1, 2, -3, 4 });
  CHECK (gge_fault_arm (0) == 1);
  gge_plan_free (plan);
}

int
main (void)
{
  test_merge ();
  test_fold_and_prune ();
  test_fold_leaves_errors_to_their_branch ();
  test_fuse ();
  test_state ();
  test_arena_of_a_chain ();
  test_branches_share_the_arena ();
  test_tasks ();
  test_threads ();
  test_warm_runs_allocate_nothing ();

  drop_nodes ();
  CHECK (gge_buffer_get_total_size () == 0);
  return 0;
}
