/* Constants that stay in their file give the bits of constants in memory, and are read once. */
#include "support.h"

#define WIDTH ((int64_t) 256)
#define SMALL ((int64_t) 5000)
#define LARGE ((int64_t) 70000) /* rows, which make more than 64 MiB */
#define ROW_SIZE (WIDTH * sizeof (float))

static float *contents;
static atomic_size_t n_read;
static bool changed;

static bool
read_file (void *file, uint64_t offset, size_t size, void *to, GgeError *error)
{
  if (changed)
    return gge_error_set (error, GGE_ERROR_CHANGED, "changed");
  CHECK (offset + size <= LARGE * ROW_SIZE);
  memcpy (to, (const char *) contents + offset, size);
  n_read += size;
  return true;
}

static GgeNode *
new_table (int64_t n_rows, bool lazy)
{
  size_t size = (size_t) n_rows * ROW_SIZE;
  GgeBuffer *buffer = lazy ? gge_buffer_new_lazy (read_file, 0, size, NULL, NULL, &failure)
                           : gge_buffer_wrap (contents, size, 0, NULL, NULL, &failure);
  GgeNode *node = keep (
      gge_node_new_constant (GGE_TYPE_F32, &(GgeShape){ 2, { n_rows, WIDTH } }, buffer, &failure));

  gge_buffer_unref (buffer);
  return node;
}

static GgeNode *
take_row (GgeNode *table)
{
  return apply (&gge_op_take, &(int){ 0 }, NODES (table, new_index ("row")));
}

static GgeNode *
new_vector (int64_t length)
{
  GgeNode *values = new_constant (GGE_TYPE_F32, (GgeShape){ 2, { 1, length } }, contents);
  GgeNode *factor = apply (&gge_op_cast, &(GgeType){ GGE_TYPE_F32 }, NODES (new_index ("row")));

  return FN (MULTIPLY, values, factor);
}

static GgeNode *
multiply_rows (GgeNode *table)
{
  return apply (&gge_op_matmul, NULL, NODES (new_vector (WIDTH), transpose (table)));
}

static GgeNode *
multiply_columns (GgeNode *table)
{
  return apply (&gge_op_matmul, NULL, NODES (new_vector (table->shape.dims[0]), table));
}

static GgeNode *
fold (GgeNode *table)
{
  return take_row (FN (ADD, table, table));
}

static GgePlan *
new_plan (GgeNode *output)
{
  return try_plan ((GgePlanOptions){ .backends = (const char *[]){ "cpu", NULL } }, &output, 1);
}

static GgeBuffer *
run (GgePlan *plan)
{
  GgeBuffer *output = NULL;

  CHECK (plan);
  gge_plan_run (plan, (const void *[]){ &(int32_t){ 7 } }, &output, &(GgeControl){ 0 }, NULL,
                &failure);
  return output;
}

/* @n_rows_read are read up to the end of the first run. With @is_shared a second plan reads
 * nothing, and with @needs_file each run reads. */
static void
check (GgeNode *(*build) (GgeNode *table),
       int64_t n_rows,
       int64_t n_rows_read,
       bool is_shared,
       bool needs_file)
{
  GgeNode *table = new_table (n_rows, true);
  GgePlan *plans[3] = { new_plan (build (new_table (n_rows, false))) };
  GgeBuffer *expected = run (plans[0]), *actual;
  size_t before = gge_buffer_get_total_size ();

  n_read = 0;
  changed = false;
  plans[1] = new_plan (build (table));
  actual = run (plans[1]);
  CHECK (expected && actual && memcmp (expected->data, actual->data, expected->size) == 0);
  CHECK (n_read == n_rows_read * ROW_SIZE);
  CHECK (gge_buffer_get_total_size () - before < n_read * 3 / 2 + (1 << 20));
  gge_buffer_unref (actual);

  changed = true;
  plans[2] = new_plan (build (table));
  CHECK (is_shared ? plans[2] != NULL : !plans[2] && failure.status == GGE_ERROR_CHANGED);
  actual = run (plans[1]);
  CHECK (needs_file ? !actual && failure.status == GGE_ERROR_CHANGED
                    : memcmp (expected->data, actual->data, expected->size) == 0);

  gge_buffer_unref (actual);
  gge_buffer_unref (expected);
  for (size_t i = 0; i < GGE_N_ELEMENTS (plans); i++)
    gge_plan_free (plans[i]);
  drop_nodes ();
}

int
main (void)
{
  uint64_t seed = 1;

  contents = gge_alloc (LARGE, ROW_SIZE, &failure);
  CHECK (contents);
  for (int64_t i = 0; i < SMALL * WIDTH; i++)
    contents[i] = (float) random_below (&seed, 1000);

  check (multiply_rows, SMALL, SMALL, true, false);
  check (multiply_columns, SMALL, SMALL, true, false);
  check (fold, SMALL, SMALL, false, false);
  check (take_row, SMALL, SMALL, true, false);
  check (take_row, LARGE, 1, true, true);

  free (contents);
  CHECK (gge_buffer_get_total_size () == 0);
  return EXIT_SUCCESS;
}
