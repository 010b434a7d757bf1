/* The operations of hybrid models and of experts, on numbers that can be worked out by hand. */
#include "support.h"

#include <math.h>

#define F(...) T (new_from_doubles, F32, __VA_ARGS__)

static GgoTensor *
run (GgoTensor *output)
{
  return compute (PLAN (output), NULL);
}

static void
test_indexed_matmul (void)
{
  GgoTensor *rows = F (SHAPE (2, 1, 2), VALUES (1, 2, 3, 4));
  GgoTensor *weights = F (SHAPE (3, 2, 2), VALUES (1, 0, 0, 1, 0, 1, 1, 0, 1, 10, 100, 0));
  GgoTensor *indices = T (new_input, "indices", I32, SHAPE (2, 2));
  GgoComputePlan *plan = PLAN (T (indexed_matmul, rows, weights, indices));
  GgoTensor *good = T (new_from_doubles, I32, SHAPE (2, 2), VALUES (2, 0, 1, 2));
  GgoTensor *bad = T (new_from_doubles, I32, SHAPE (2, 2), VALUES (2, 0, 3, 2));

  assert_compute_fails (plan, inputs ("indices", bad, NULL), GGO_ERROR, GGO_ERROR_OUT_OF_RANGE,
                        "3");
  assert_values (compute (plan, inputs ("indices", good, NULL)),
                 VALUES (21, 100, 1, 2, 4, 3, 43, 300));
}

/* Two tokens of one head. The second forgets all that came before it, if @log_decay says so. */
static GPtrArray *
scan (double log_decay, GgoTensor *beta)
{
  GgoTensor *query = F (SHAPE (1, 2, 2), VALUES (1, 1, 1, 2));
  GgoTensor *key = F (SHAPE (1, 2, 2), VALUES (1, 0, 1, 1));
  GgoTensor *value = F (SHAPE (1, 2, 1), VALUES (4, 8));
  GgoTensor *state = F (SHAPE (1, 2, 1), VALUES (2, 1));
  GPtrArray *results = ggo_tensor_linear_attention (
      query, key, value, state, F (SHAPE (1, 2), VALUES (0, log_decay)), beta, &unexpected);

  g_assert_no_error (unexpected);
  return results;
}

static void
test_linear_attention (void)
{
  g_autoptr (GPtrArray) kept = scan (0, NULL);
  g_autoptr (GPtrArray) forgotten = scan (-INFINITY, NULL);

  assert_values (run (kept->pdata[0]), VALUES (7, 32));
  assert_values (run (kept->pdata[1]), VALUES (14, 9));
  assert_values (run (forgotten->pdata[0]), VALUES (7, 24));
  assert_values (run (forgotten->pdata[1]), VALUES (8, 8));
}

/* The updates are (4 - 2) / 2 and (8 - 4) / 4. */
static void
test_delta_rule (void)
{
  g_autoptr (GPtrArray) results = scan (0, F (SHAPE (1, 2), VALUES (0.5, 0.25)));

  assert_values (run (results->pdata[0]), VALUES (4, 8));
  assert_values (run (results->pdata[1]), VALUES (4, 2));
}

static void
test_write_ring (void)
{
  GgoTensor *value = T (new_input, "value", F32, SHAPE (3));
  GgoTensor *position = T (new_input, "position", I32, NULL, 0);
  GgoComputePlan *plan = PLAN (T (write_ring, T (new_state, F32, SHAPE (4)), value, position, 0));

  assert_values (
      compute (plan, inputs ("value", vector (VALUES (1, 2, 3)), "position", index_of (0), NULL)),
      VALUES (1, 2, 3, 0));
  assert_values (
      compute (plan, inputs ("value", vector (VALUES (4, 5, 6)), "position", index_of (7), NULL)),
      VALUES (5, 6, 3, 4));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/sequences/indexed-matmul", test_indexed_matmul);
  g_test_add_func ("/sequences/linear-attention", test_linear_attention);
  g_test_add_func ("/sequences/delta-rule", test_delta_rule);
  g_test_add_func ("/sequences/write-ring", test_write_ring);

  return g_test_run ();
}
