/* Runs whole matmuls and attentions through plans, against plain loops in double precision. This
 * is what checks the operators on CPUs where Python does not run. */
#include "support.h"

#include "kernels/kernels.h"
#include "ops/attention/attention.h"
#include "tests/blocks.h"

#include <math.h>

/* Stored elements, and the values that they stand for. */
typedef struct
{
  GgeType type;
  GgeShape shape;
  char *data;
  float *values;
} Operand;

static GgeKernels portable;
static uint64_t seed = 1;

static float
random_float (void)
{
  return (float) random_below (&seed, 1 << 20) * 0x1p-19f - 1;
}

static void
fill_block (GgeType type, char *block, float *values)
{
  float scale = random_float ();

  for (int i = 0; i < gge_types[type].block_size; i++)
    block[i] = (char) random_below (&seed, 256);
  tame_scales (type, block, scale, random_float ());
  portable.quant.decode[type](values, block, 1);
}

static void
fill_float (GgeType type, char *element, float *value)
{
  uint16_t half;

  *value = random_float ();
  if (type == GGE_TYPE_F32)
    {
      memcpy (element, value, sizeof *value);
      return;
    }

  half = type == GGE_TYPE_F16 ? gge_f16_from_f32 (*value) : gge_bf16_from_f32 (*value);
  *value = type == GGE_TYPE_F16 ? gge_f16_to_f32 (half) : gge_bf16_to_f32 (half);
  memcpy (element, &half, sizeof half);
}

static Operand
new_operand (GgeType type, GgeShape shape)
{
  int64_t count = gge_shape_count (&shape);
  Operand x = { type, shape, malloc (gge_type_bytes (type, count)),
                calloc (count, sizeof (float)) };

  CHECK (x.data && x.values);
  for (int64_t i = 0; i < count; i += gge_types[type].block_length)
    if (gge_type_is_quantized (type))
      fill_block (type, x.data + gge_type_bytes (type, i), x.values + i);
    else
      fill_float (type, x.data + gge_type_bytes (type, i), x.values + i);
  return x;
}

static void
free_operand (Operand *x)
{
  free (x->data);
  free (x->values);
}

static GgeNode *
as_input (const char *name, const Operand *x)
{
  return keep (gge_node_new_input (name, x->type, &x->shape, &failure));
}

static GgeNode *
as_constant (const Operand *x)
{
  return new_constant (x->type, x->shape, x->data);
}

/* @inputs are in the order in which their nodes were made. */
static GgeBuffer *
compute (GgeNode *output, const void *const *inputs)
{
  GgePlanOptions options = { .backends = (const char *[]){ "cpu", NULL } };
  GgePlan *plan = try_plan (options, &output, 1);
  GgeBuffer *result = NULL;

  CHECK (plan);
  CHECK (gge_plan_run (plan, inputs, &result, &(GgeControl){ 0 }, NULL, &failure));
  gge_plan_free (plan);
  drop_nodes ();
  return result;
}

/* Values that 8 bits and a scale for each group hold exactly, so that quantizing them adds no
 * error behind which a fault could hide. */
static Operand
new_activations (int64_t n_rows, int64_t depth)
{
  Operand a = new_operand (GGE_TYPE_F32, (GgeShape){ 2, { n_rows, depth } });

  for (int64_t i = 0; i < n_rows * depth; i++)
    {
      int64_t group = i / GGE_GROUP;
      float quant = i % GGE_GROUP == group % GGE_GROUP ? -127 : rintf (a.values[i] * 127);

      a.values[i] = ldexpf (quant, -6 - (int) (group % 3));
    }
  memcpy (a.data, a.values, n_rows * depth * sizeof (float));
  return a;
}

/* a @ b.T, or a @ b unless @is_transposed. */
static void
check_matmul (const Operand *b, int64_t n_rows, bool is_constant, bool is_transposed)
{
  int64_t depth = b->shape.dims[is_transposed];
  int64_t n_columns = b->shape.dims[!is_transposed];
  Operand a = new_activations (n_rows, depth);
  GgeNode *left = as_input ("a", &a);
  GgeNode *right = is_constant ? as_constant (b) : as_input ("b", b);
  GgeBuffer *result = compute (
      apply (&gge_op_matmul, NULL, NODES (left, is_transposed ? transpose (right) : right)),
      (const void *[]){ a.data, b->data });
  const float *actual = result->data;

  for (int64_t i = 0; i < n_rows; i++)
    for (int64_t j = 0; j < n_columns; j++)
      {
        double sum = 0;
        double magnitude = 0;

        for (int64_t k = 0; k < depth; k++)
          {
            double term = (double) a.values[i * depth + k] *
                          b->values[is_transposed ? j * depth + k : k * n_columns + j];

            sum += term;
            magnitude += fabs (term);
          }
        CHECK (fabs (actual[i * n_columns + j] - sum) <= 2e-6 * magnitude);
      }

  gge_buffer_unref (result);
  free_operand (&a);
}

/* The depth takes more than one call of a kernel, and the last panel is not full. */
static void
check_matmuls (GgeType type)
{
  static const int64_t row_counts[] = { 1, 2, 7, 21 };
  bool is_quantized = gge_type_is_quantized (type);
  Operand b = new_operand (type, (GgeShape){ 2, { 75, is_quantized ? 1280 : 301 } });

  printf ("matmul by %s\n", gge_types[type].name);
  for (size_t i = 0; i < GGE_N_ELEMENTS (row_counts); i++)
    for (int is_constant = 0; is_constant < 2; is_constant++)
      {
        check_matmul (&b, row_counts[i], is_constant, true);
        if (!is_quantized)
          check_matmul (&b, row_counts[i], is_constant, false);
      }
  free_operand (&b);
}

/* Prepares for @n_threads, but runs on three. The last step of the plan is to be the matmul. */
static GgeBuffer *
compute_as_cut_for (int n_threads, GgeGraph *graph, const void *input, int64_t *n_tiles)
{
  GgePlanOptions options = { .backends = (const char *[]){ "cpu", NULL } };
  GgePlan *plan = gge_plan_new (graph, &options, &(GgeControl){ .n_threads = n_threads }, &failure);
  GgeBuffer *result = NULL;
  GgeStepReport report;

  gge_plan_report_step (plan, summarize (plan).n_steps - 1, &report);
  *n_tiles = report.n_tiles;
  CHECK (gge_plan_run (plan, &input, &result, &(GgeControl){ .n_threads = 3 }, NULL, &failure));
  gge_plan_free (plan);
  return result;
}

/* More threads get more tiles, and the same bits. */
static void
check_cuts (GgeType type, int64_t n_rows, int64_t n_columns, int64_t depth)
{
  static const int thread_counts[] = { 5, 16, GGE_MAX_THREADS };
  Operand a = new_operand (GGE_TYPE_F32, (GgeShape){ 2, { n_rows, depth } });
  Operand b = new_operand (type, (GgeShape){ 2, { n_columns, depth } });
  GgeNode *product =
      apply (&gge_op_matmul, NULL, NODES (as_input ("a", &a), transpose (as_constant (&b))));
  GgeGraph *graph = gge_graph_new ((GgeNode *[]){ FN (SILU, product) }, 1, &failure);
  int64_t n_tiles_for_one, n_tiles = 0;
  GgeBuffer *expected;

  CHECK (graph);
  expected = compute_as_cut_for (1, graph, a.data, &n_tiles_for_one);
  for (size_t i = 0; i < GGE_N_ELEMENTS (thread_counts); i++)
    {
      GgeBuffer *actual = compute_as_cut_for (thread_counts[i], graph, a.data, &n_tiles);

      CHECK (memcmp (actual->data, expected->data, n_rows * n_columns * sizeof (float)) == 0);
      gge_buffer_unref (actual);
    }
  CHECK (n_tiles > n_tiles_for_one || !GGE_THREADS);

  gge_buffer_unref (expected);
  gge_graph_unref (graph);
  drop_nodes ();
  free_operand (&a);
  free_operand (&b);
}

/* One query over its first @n_keys keys. */
static void
check_query (const float *actual,
             const float *query,
             const float *keys,
             const float *values,
             int64_t n_keys,
             int64_t size)
{
  double *sums = calloc (size, sizeof (double));
  double total = 0;

  CHECK (sums);
  for (int64_t key = 0; key < n_keys; key++)
    {
      double score = 0;
      double weight;

      for (int64_t i = 0; i < size; i++)
        score += (double) query[i] * keys[key * size + i];
      weight = exp (score);
      total += weight;
      for (int64_t i = 0; i < size; i++)
        sums[i] += weight * values[key * size + i];
    }

  for (int64_t i = 0; i < size; i++)
    CHECK (fabs (actual[i] - sums[i] / total) <= 1e-5);
  free (sums);
}

/* Causal, with @group_heads query heads for each key head. */
static void
check_attention (GgeType type, int64_t group_heads, int64_t n_tokens, int64_t size)
{
  const int64_t n_key_heads = 2;
  const int64_t n_keys = 301;
  int64_t n_heads = n_key_heads * group_heads;
  Operand query = new_operand (GGE_TYPE_F32, (GgeShape){ 3, { n_heads, n_tokens, size } });
  Operand key = new_operand (type, (GgeShape){ 3, { n_key_heads, n_keys, size } });
  Operand value = new_operand (type, key.shape);
  GgeAttentionParams params = { .scale = 1, .flags = GGE_ATTENTION_CAUSAL };
  GgeBuffer *result =
      compute (apply (&gge_op_attention, &params,
                      NODES (as_input ("query", &query), as_constant (&key), as_constant (&value))),
               (const void *[]){ query.data });

  for (int64_t head = 0; head < n_heads; head++)
    for (int64_t token = 0; token < n_tokens; token++)
      {
        int64_t row = (head * n_tokens + token) * size;
        int64_t cache = head / group_heads * n_keys * size;

        check_query ((const float *) result->data + row, query.values + row, key.values + cache,
                     value.values + cache, n_keys - n_tokens + token + 1, size);
      }

  gge_buffer_unref (result);
  free_operand (&query);
  free_operand (&key);
  free_operand (&value);
}

static void
check_attentions (GgeType type)
{
  printf ("attention over %s\n", gge_types[type].name);
  for (int group_heads = 1; group_heads <= 4; group_heads++)
    check_attention (type, group_heads, 1, group_heads % 2 ? 64 : 39);
  check_attention (type, 1, 37, 39);
  check_attention (type, 3, 10, 64);
}

int
main (void)
{
  const char *expected_level = getenv ("GGE_TEST_CPU");

  /* Under an emulator, so that a level that goes undetected cannot pass untested. */
  if (expected_level != NULL)
    CHECK (strcmp (gge_cpu_level_get_name (gge_cpu_get_level ()), expected_level) == 0);

  setvbuf (stdout, NULL, _IOLBF, 0);
  gge_kernels_init (&portable, GGE_CPU_PORTABLE);
  for (GgeType type = 0; type < GGE_N_TYPES; type++)
    {
      if (gge_type_is_real (type))
        check_matmuls (type);
      if (gge_types[type].kind == GGE_KIND_FLOAT)
        check_attentions (type);
    }

  printf ("matmul for several thread counts\n");
  check_cuts (GGE_TYPE_F32, 1, 1003, 700);
  check_cuts (GGE_TYPE_Q4_K, 1, 1003, 1280);
  check_cuts (GGE_TYPE_F32, 131, 37, 6000);
  check_cuts (GGE_TYPE_Q8_0, 259, 37, 8192);
  return EXIT_SUCCESS;
}
