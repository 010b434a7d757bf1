/* Plans on a device: what goes where, what is transferred, and where state lives. */
#include "device.h"

#include <sys/wait.h>
#include <unistd.h>

#define SIDE 128
#define SIZE (sizeof (float) * SIDE * SIDE)
#define N_LAYERS 8

static float x[SIDE * SIDE], ones[SIDE * SIDE];

static GgeNode *
new_ones (void)
{
  return new_constant (GGE_TYPE_F32, (GgeShape){ 2, { SIDE, SIDE } }, ones);
}

static GgeNode *
slice (GgeNode *node, int axis, int64_t start, int64_t stop)
{
  return apply (&gge_op_slice, &(GgeSliceParams){ axis, start, stop, 1 }, NODES (node));
}

/* Checks that the one output is @factor * x + @term. */
static void
check_run (GgePlan *plan,
           const void *const *inputs,
           const GgeControl *control,
           int factor,
           int term)
{
  GgeBuffer *output;

  CHECK (plan && gge_plan_run (plan, inputs, &output, control, NULL, &failure));
  CHECK (output->size > 0 && bench.n_in_flight == 0);
  for (size_t i = 0; i < output->size / sizeof (float); i++)
    CHECK (((float *) output->data)[i] == (float) factor * x[i] + (float) term);
  gge_buffer_unref (output);
}

static void
check_result (GgePlan *plan, int factor, int term)
{
  check_run (plan, (const void *[]){ x }, &(GgeControl){ 0 }, factor, term);
}

/* "upload add cpu:abs download" */
static void
check_steps (const GgePlan *plan, const char *expected)
{
  char text[1024] = "";

  for (size_t i = 0, length = 0; i < summarize (plan).n_steps; i++)
    {
      GgeStepReport step;

      gge_plan_report_step (plan, i, &step);
      length += (size_t) snprintf (text + length, sizeof text - length, "%s%s%s", i ? " " : "",
                                   strcmp (step.backend, "cpu") ? "" : "cpu:", step.op_name);
    }
  gge_error_set (&failure, GGE_OK, "the steps are %.700s", text);
  CHECK (strcmp (text, expected) == 0);
}

static void
check_reason (const GgePlan *plan, size_t index, const char *expected)
{
  GgeStepReport step;

  gge_plan_report_step (plan, index, &step);
  gge_error_set (&failure, GGE_OK, "the reason is %.700s", step.reason);
  CHECK (strstr (step.reason, expected));
}

static void
test_transfers (void)
{
  GgeNode *y = FN (NEGATIVE, FN (ABS, FN (ADD, new_matrix ("x", SIDE), new_ones ())));
  GgePlan *plan = try_plan ((GgePlanOptions){ ON_TEST_DEVICE, .no_fusion = true }, NODES (y));
  int n_allocations = bench.n_allocations;

  check_steps (plan, "upload add abs negative download");
  check_reason (plan, 0, "it is an input");
  check_reason (plan, 4, "it is an output");
  check_result (plan, -1, -1);
  check_result (plan, -1, -1);
  CHECK (bench.n_allocations == n_allocations);
  CHECK (summarize (plan).arena_size == 0 && summarize (plan).device_constant_size == SIZE);
  gge_plan_free (plan);

  bench.declined = &gge_ops_elementwise[GGE_FN_ABS];
  plan = try_plan ((GgePlanOptions){ ON_TEST_DEVICE, .no_fusion = true }, NODES (y));
  check_steps (plan, "upload add download cpu:abs upload negative download");
  check_reason (plan, 2, "abs runs on the CPU: it has no such kernel");
  check_reason (plan, 3, "test declined: it has no such kernel");
  check_result (plan, -1, -1);
  gge_plan_free (plan);

  plan = try_plan ((GgePlanOptions){ .backends = (const char *[]){ "cpu", "test", NULL },
                                     .test_backend = &test_backend },
                   NODES (y));
  check_steps (plan, "cpu:fused");
  gge_plan_free (plan);
}

/* The CPU's steps need only the input, so the device takes one turn. */
static void
test_turns (void)
{
  GgeNode *input = new_matrix ("x", SIDE);
  GgeNode *first = FN (ADD, input, input);
  GgeNode *y = FN (ADD, first, FN (ABS, input));
  GgePlan *plan;

  bench.declined = &gge_ops_elementwise[GGE_FN_ABS];
  plan = try_plan ((GgePlanOptions){ ON_TEST_DEVICE, .no_fusion = true }, NODES (y));
  check_steps (plan, "cpu:abs upload add upload add download");
  check_result (plan, 3, 0);
  gge_plan_free (plan);
}

static void
test_short_run (void)
{
  GgeNode *y = FN (NEGATIVE, FN (ADD, FN (ADD, new_matrix ("x", SIDE), new_ones ()), new_ones ()));
  GgePlan *plan;

  bench.declined = &gge_ops_elementwise[GGE_FN_ABS];
  bench.round_trip_ns = 1e6;
  lose_device ();
  y = FN (ABS, FN (NEGATIVE, FN (ABS, y)));
  plan = try_plan ((GgePlanOptions){ ON_TEST_DEVICE, .no_fusion = true }, NODES (y));
  check_steps (plan, "upload add add negative download cpu:abs cpu:negative cpu:abs");
  check_reason (plan, 6, "the transfers would take longer");
  check_result (plan, 1, 2);
  gge_plan_free (plan);

  bench.round_trip_ns = 0;
  lose_device ();
}

static void
test_sparse_view (void)
{
  GgeNode *doubled = FN (MULTIPLY, new_matrix ("x", 512), new_number (2));
  GgePlan *plan = try_plan ((GgePlanOptions){ ON_TEST_DEVICE }, NODES (slice (doubled, 1, 3, 4)));
  static float input[512][512];
  GgeStepReport step;
  GgeBuffer *output;

  for (int i = 0; i < 512; i++)
    input[i][3] = (float) i;
  check_steps (plan, "upload multiply copy download");
  gge_plan_report_step (plan, 3, &step);
  CHECK (step.result_size == 512 * sizeof (float));
  CHECK (
      gge_plan_run (plan, (const void *[]){ input }, &output, &(GgeControl){ 0 }, NULL, &failure));
  for (int i = 0; i < 512; i++)
    CHECK (((float *) output->data)[i] == (float) (2 * i));
  gge_buffer_unref (output);
  gge_plan_free (plan);
}

static bool
read_ones (void *file, uint64_t offset, size_t size, void *to, GgeError *error)
{
  memcpy (to, (char *) ones + offset, size);
  return true;
}

static void
test_constants_are_held_once (void)
{
  GgeBuffer *lazy = gge_buffer_new_lazy (read_ones, 0, SIZE, NULL, NULL, &failure);
  GgeShape shape = { 2, { SIDE, SIDE } };
  GgeNode *w = keep (gge_node_new_constant (GGE_TYPE_F32, &shape, lazy, &failure));
  GgeNode *input = new_matrix ("x", SIDE);
  GgePlan *first = try_plan ((GgePlanOptions){ ON_TEST_DEVICE }, NODES (FN (ADD, input, w)));
  GgePlan *second =
      try_plan ((GgePlanOptions){ ON_TEST_DEVICE }, NODES (FN (SUBTRACT, input, transpose (w))));
  GgePlan *folded;

  CHECK (bench.n_written == SIZE && !gge_buffer_dup_loaded (lazy));
  check_result (first, 1, 1);
  gge_plan_free (first);
  check_result (second, 1, -1);
  gge_plan_free (second);

  folded = try_plan ((GgePlanOptions){ ON_TEST_DEVICE }, NODES (FN (ADD, input, FN (ADD, w, w))));
  CHECK (summarize (folded).constant_size == 0 && summarize (folded).device_constant_size == SIZE);
  check_result (folded, 1, 2);
  gge_plan_free (folded);
  gge_buffer_unref (lazy);
}

static int
count_device_steps (const GgePlan *plan, const char *op_name)
{
  int n = 0;

  for (size_t i = 0; i < summarize (plan).n_steps; i++)
    {
      GgeStepReport step;

      gge_plan_report_step (plan, i, &step);
      n += strcmp (step.backend, "test") == 0 && strcmp (step.op_name, op_name) == 0;
    }
  return n;
}

/* Each layer has a weight and a state, and a batch is one row or two. */
static void
test_budget (void)
{
  GgeNode *input = new_matrix ("x", SIDE);
  GgeNode *y[2] = { slice (input, 0, 0, 1), slice (input, 0, 0, 2) };
  int most = 0, n_counts = 0;

  for (int layer = 0; layer < N_LAYERS; layer++)
    {
      GgeNode *w = new_ones (), *state = new_state (SIDE);

      for (int i = 0; i < 2; i++)
        y[i] = FN (ADD, slice (WRITE (state, y[i], new_position (0)), 0, 0, i + 1),
                   slice (w, 0, 0, i + 1));
    }

  for (bench.memory_size = 0; bench.memory_size < 20 * SIZE; bench.memory_size += SIZE / 2)
    {
      GgePlan *holder =
          try_plan ((GgePlanOptions){ ON_TEST_DEVICE, .only_constants = true }, NODES (y[0]));
      uint64_t n_held = bench.n_allocated / SIZE;
      GgePlan *plans[2];
      int n;

      for (int i = 0; i < 2; i++)
        {
          plans[i] = try_plan ((GgePlanOptions){ ON_TEST_DEVICE }, NODES (y[i]));
          check_result (plans[i], 1, N_LAYERS);
        }

      n = count_device_steps (plans[0], "write");
      CHECK (count_device_steps (plans[1], "write") == n);
      CHECK (count_device_steps (plans[0], "add") == n && n_held == (uint64_t) n);
      CHECK (count_device_steps (plans[0], "upload") == (n > 0));
      CHECK (n >= most && (n == N_LAYERS || (n + 1) * 2 * SIZE > bench.memory_size * 3 / 4));
      if (n > 0 && n < N_LAYERS)
        check_reason (plans[0], 0, "the device's memory is full");
      n_counts += n > most;
      most = n;

      /* Written on the host, the states give their memory back. */
      gge_plan_free (plans[0]);
      gge_plan_free (plans[1]);
      gge_plan_free (holder);
      plans[0] = try_plan ((GgePlanOptions){ 0 }, NODES (y[0]));
      check_result (plans[0], 1, N_LAYERS);
      gge_plan_free (plans[0]);
      CHECK (bench.n_allocated == 0);
    }
  CHECK (n_counts == N_LAYERS);
}

static GgeNode *
accumulate (GgeNode *state)
{
  return WRITE (state, FN (ADD, state, new_matrix ("x", SIDE)), new_position (0));
}

static void
test_shared_state (void)
{
  GgeNode *state = new_state (SIDE), *sum = accumulate (state);
  GgePlan *device = try_plan ((GgePlanOptions){ ON_TEST_DEVICE }, NODES (sum));
  GgePlan *host = try_plan ((GgePlanOptions){ 0 }, NODES (sum));
  GgePlan *reader = try_plan ((GgePlanOptions){ 0 }, NODES (state));

  bench.n_written = 0;
  check_result (device, 1, 0);
  check_result (device, 2, 0);
  CHECK (bench.n_read == 0 && bench.n_written == 0);

  check_result (reader, 2, 0);
  check_result (reader, 2, 0);
  check_result (device, 3, 0);
  CHECK (bench.n_read == SIZE && bench.n_written == 0);

  check_result (host, 4, 0);
  check_result (device, 5, 0);
  CHECK (bench.n_read == 2 * SIZE && bench.n_written == SIZE);

  /* It outlives the plans that wrote it. */
  gge_plan_free (device);
  check_result (reader, 5, 0);
  gge_plan_free (host);
  gge_plan_free (reader);
}

/* A ring of two heads, with a page for each row. */
static void
test_state_fills (void)
{
  GgeShape shape = { 4, { 2, 16, SIDE, SIDE } }, rows = { 4, { 2, 2, SIDE, SIDE } };
  GgeNode *state = keep (gge_node_new_state (GGE_TYPE_F32, &shape, &failure));
  GgeNode *value = apply (&gge_op_broadcast, &rows, NODES (new_matrix ("x", SIDE)));
  GgeNode *ring = apply (&gge_op_write_ring, &(int){ 1 }, NODES (state, value, new_index ("at")));
  GgeNode *last = slice (slice (ring, 0, 1, 2), 1, 0, 1);
  GgePlan *plan = try_plan ((GgePlanOptions){ ON_TEST_DEVICE }, NODES (last));
  GgePlan *reader =
      try_plan ((GgePlanOptions){ 0 }, NODES (slice (slice (state, 0, 0, 1), 1, 15, 16)));
  uint64_t before = bench.n_allocated;
  GgeBuffer *output;

  check_run (plan, (const void *[]){ x, &(int32_t){ 31 } }, &(GgeControl){ 0 }, 1, 0);
  CHECK (bench.n_allocated - before == 4 * SIZE);
  check_result (reader, 1, 0);
  CHECK (bench.n_read == 4 * SIZE);

  CHECK (!gge_plan_run (plan, (const void *[]){ x, &(int32_t){ -1 } }, &output, &(GgeControl){ 0 },
                        NULL, &failure));
  CHECK (failure.status == GGE_ERROR_RANGE && !gge_plan_has_device_failed (plan));
  CHECK (bench.n_in_flight == 0);
  gge_plan_free (plan);
  gge_plan_free (reader);
}

/* The plan's last steps on the device belong to the branch that is not chosen. */
static void
test_select (void)
{
  GgeNode *index = new_index ("index"), *input = new_matrix ("x", SIDE);
  GgeNode *early = FN (NEGATIVE, input), *late = FN (ADD, input, new_ones ());
  GgePlan *plan =
      try_plan ((GgePlanOptions){ ON_TEST_DEVICE }, NODES (SELECT (index, early, late)));

  check_steps (plan, "upload negative upload add select download");
  check_run (plan, (const void *[]){ &(int32_t){ 0 }, x }, &(GgeControl){ 0 }, -1, 0);
  CHECK (bench.n_submissions == 3);
  check_run (plan, (const void *[]){ &(int32_t){ 1 }, x }, &(GgeControl){ 0 }, 1, 1);
  gge_plan_free (plan);
}

static void
test_slow_device (void)
{
  GgeNode *y = FN (NEGATIVE, FN (ADD, new_matrix ("x", SIDE), new_ones ()));
  GgePlan *plan = try_plan ((GgePlanOptions){ ON_TEST_DEVICE, .no_fusion = true }, NODES (y));

  bench.piece_ns = 5000000;
  check_result (plan, -1, -1);
  CHECK (bench.n_submissions == 4 && bench.n_overlaps == 1);
  gge_plan_free (plan);
}

static void
note_step (size_t step, int thread, int64_t start_ns, int64_t end_ns, void *data)
{
  size_t *n_seen = data;

  CHECK (step == (*n_seen)++ && thread == 0 && start_ns <= end_ns);
}

static void
test_trace (void)
{
  GgeNode *y = FN (NEGATIVE, FN (ADD, new_matrix ("x", SIDE), new_ones ()));
  GgePlan *plan = try_plan ((GgePlanOptions){ ON_TEST_DEVICE, .no_fusion = true }, NODES (y));
  size_t n_seen = 0;

  check_run (plan, (const void *[]){ x }, &(GgeControl){ .trace = note_step, .data = &n_seen }, -1,
             -1);
  CHECK (n_seen == 4);
  check_result (plan, -1, -1);
  gge_plan_free (plan);
}

static void
test_fork (void)
{
  GgeNode *y = FN (NEGATIVE, new_matrix ("x", SIDE));
  GgePlan *plan = try_plan ((GgePlanOptions){ ON_TEST_DEVICE }, NODES (y));
  int status, n_buffers = bench.n_buffers;
  pid_t child = fork ();

  if (child == 0)
    {
      CHECK (gge_plan_is_stale (plan));
      gge_plan_free (plan);
      plan = try_plan ((GgePlanOptions){ ON_TEST_DEVICE }, NODES (y));
      check_reason (plan, 0, "a forked child");
      check_run (plan, (const void *[]){ x }, &(GgeControl){ .n_threads = 1 }, -1, 0);
      _exit (bench.n_buffers != n_buffers);
    }

  CHECK (waitpid (child, &status, 0) == child && status == 0);
  check_result (plan, -1, 0);
  gge_plan_free (plan);
}

int
main (void)
{
  static void (*const tests[]) (void) = {
    test_transfers,
    test_turns,
    test_short_run,
    test_sparse_view,
    test_constants_are_held_once,
    test_budget,
    test_shared_state,
    test_state_fills,
    test_select,
    test_slow_device,
    test_trace,
    test_fork,
  };

  for (int i = 0; i < SIDE * SIDE; i++)
    {
      x[i] = (float) i;
      ones[i] = 1;
    }

  for (size_t i = 0; i < GGE_N_ELEMENTS (tests); i++)
    {
      memset (&bench, 0, sizeof bench);
      bench.memory_size = 1 << 30;
      tests[i]();
      drop_nodes ();
      CHECK (bench.n_buffers == 0 && gge_buffer_get_total_size () == 0);
    }
  return 0;
}
