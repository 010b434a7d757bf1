/* The portable kernels are themselves checked against NumPy, by the operators' tests. */
#include "harness.h"

#include "base/macros.h"
#include "kernels/half.h"

#include <float.h>
#include <math.h>

#define LONGEST 70
#define N_TIMED 1024
#define HEAD_SIZE 64

typedef const GgeNeuralKernels Kernels;

static const GgeType row_types[] = { GGE_TYPE_F32, GGE_TYPE_F16, GGE_TYPE_BF16 };
/* Each size of tile, alone and after others. */
static const int query_counts[] = { 1, 2, 3, 4, 5, 7, GGE_MAX_ROW_QUERIES };

static float *
new_floats (int64_t n)
{
  return check_alloc (n * sizeof (float));
}

static float *
copy_floats (const float *values, int64_t n)
{
  return memcpy (new_floats (n), values, n * sizeof (float));
}

static void
check_scalar (float actual, float expected, double tolerance)
{
  check_close (&actual, &expected, 1, tolerance, tolerance);
}

static void
check_sums (Kernels *tested, Kernels *portable)
{
  float *timed = check_floats (N_TIMED, -1, 1);

  for (int n = 0; n <= LONGEST; n++)
    {
      float *x = check_floats (n, -1, 3);
      double *sums = memset (check_alloc (n * sizeof (double)), 0, n * sizeof (double));

      check_scalar (tested->sum (x, n), portable->sum (x, n), 1e-6);
      check_scalar (tested->sum_squares (x, n, 0.7f), portable->sum_squares (x, n, 0.7f), 1e-6);
      tested->accumulate (sums, x, n);
      tested->accumulate (sums, x, n);
      for (int i = 0; i < n; i++)
        check_scalar ((float) sums[i], 2 * x[i], 0);
    }
  CHECK_BENCH (N_TIMED, "element", tested->sum (timed, N_TIMED));
}

static void
check_max (Kernels *tested, Kernels *portable)
{
  float *timed = check_floats (N_TIMED, -1, 1);

  for (int n = 0; n <= LONGEST; n++)
    {
      float *x = check_floats (n, -9, -1);

      check_scalar (tested->max (x, n, 1), portable->max (x, n, 1), 0);
      check_scalar (tested->max (x, n, -1), portable->max (x, n, -1), 0);
      for (int i = 0; i < n; i++)
        {
          x[i] = NAN;
          check_scalar (tested->max (x, n, 1), NAN, 0);
          x[i] = (float) i;
          check_scalar (tested->max (x, n, 1), (float) i, 0);
        }
    }
  CHECK_BENCH (N_TIMED, "element", tested->max (timed, N_TIMED, 1));
}

static void
check_maps (Kernels *tested, Kernels *portable)
{
  float *timed = check_floats (N_TIMED, -9, 1);
  float *out = new_floats (N_TIMED);

  for (int n = 0; n <= LONGEST; n++)
    {
      float *x = check_floats (n, -20, 2);
      float *bias = check_floats (n, -1, 1);
      float *expected = new_floats (n);
      float *actual = new_floats (n);

      for (int i = 3; i < n; i += 5)
        x[i] = bias[i] = -INFINITY;
      check_scalar (tested->exp_sum (actual, x, n, 2), portable->exp_sum (expected, x, n, 2), 1e-6);
      check_close (actual, expected, n, 4 * FLT_EPSILON, 0);

      portable->shift_scale (expected, x, n, 0.3f, -1.7f);
      tested->shift_scale (actual, x, n, 0.3f, -1.7f);
      check_close (actual, expected, n, 0, 0);

      for (int i = 0; i < n; i += 3)
        actual[i] = expected[i] = NAN;
      portable->add_bias (expected, bias, n);
      tested->add_bias (actual, bias, n);
      check_close (actual, expected, n, 0, 0);
    }
  CHECK_BENCH (N_TIMED, "element", tested->exp_sum (out, timed, N_TIMED, 1));
}

static void
check_rotation (Kernels *tested, Kernels *portable)
{
  static const double positions[] = { 0, 1, -77, 131071, 2147483647, 1e12, 9e18 };
  float *timed = check_floats (3 * HEAD_SIZE, 0, 1);

  for (int n = 0; n <= LONGEST; n++)
    {
      double position = positions[n % GGE_N_ELEMENTS (positions)];
      float *frequencies = check_floats (n, 0, 1);
      float *x = check_floats (2 * n, -1, 1);
      float *angles = new_floats (2 * n);
      float *expected = new_floats (2 * n);
      float *actual = new_floats (2 * n);

      portable->sincos (angles, angles + n, frequencies, n, position);
      tested->sincos (actual, actual + n, frequencies, n, position);
      check_close (actual, angles, 2 * n, 0, FLT_EPSILON);

      portable->rotate_halves (expected, x, angles, angles + n, n);
      tested->rotate_halves (actual, x, angles, angles + n, n);
      check_close (actual, expected, 2 * n, 0, 0);

      portable->rotate_adjacent (expected, x, angles, angles + n, n);
      tested->rotate_adjacent (actual, x, angles, angles + n, n);
      check_close (actual, expected, 2 * n, 0, 0);
    }
  CHECK_BENCH (HEAD_SIZE, "angle",
               tested->sincos (timed + HEAD_SIZE, timed + 2 * HEAD_SIZE, timed, HEAD_SIZE, 999));
}

/* Random rows with @gap NaNs between them. */
static GgeRows
make_rows (GgeType type, int64_t n_rows, int64_t n_columns, int64_t gap)
{
  int64_t stride = n_columns + gap;
  float *values = check_floats (n_rows * stride - gap, -1, 1);
  uint16_t *halves = check_alloc ((n_rows * stride - gap) * sizeof (uint16_t));

  for (int64_t i = 0; i < n_rows * stride - gap; i++)
    {
      if (i % stride >= n_columns)
        values[i] = NAN;
      halves[i] =
          type == GGE_TYPE_F16 ? gge_f16_from_f32 (values[i]) : gge_bf16_from_f32 (values[i]);
    }
  return (GgeRows){ type == GGE_TYPE_F32 ? (void *) values : halves, type, stride, n_rows,
                    n_columns };
}

static GgeRows
drop_first_row (GgeRows rows)
{
  rows.data = (const char *) rows.data + gge_type_bytes (rows.type, rows.stride);
  rows.n_rows--;
  return rows;
}

static void
check_score (Kernels *tested, Kernels *portable, GgeType type, int n_queries)
{
  GgeRows timed = make_rows (type, GGE_KEY_BLOCK, HEAD_SIZE, 0);
  float *queries = check_floats (n_queries * 2 * LONGEST, -1, 1);
  float *expected = new_floats (n_queries * GGE_KEY_BLOCK);
  float *actual = new_floats (n_queries * GGE_KEY_BLOCK);

  for (int size = 1; size <= 2 * LONGEST; size += 3)
    {
      GgeRows keys = make_rows (type, check_random_range (1, GGE_KEY_BLOCK), size, size % 2);

      portable->score (expected, queries, n_queries, &keys);
      tested->score (actual, queries, n_queries, &keys);
      for (int q = 0; q < n_queries; q++)
        check_close (actual + q * GGE_KEY_BLOCK, expected + q * GGE_KEY_BLOCK, keys.n_rows, 0,
                     1e-5);

      /* A score has the same bits without the other queries, and in another place. */
      keys = drop_first_row (keys);
      for (int q = 0; q < n_queries; q++)
        {
          tested->score (expected, queries + q * size, 1, &keys);
          check_equal (actual + q * GGE_KEY_BLOCK + 1, expected, keys.n_rows * sizeof (float));
        }
    }
  CHECK_BENCH (2 * n_queries * GGE_KEY_BLOCK * HEAD_SIZE, "flop",
               tested->score (actual, queries, n_queries, &timed));
}

static void
check_mix (Kernels *tested, Kernels *portable, GgeType type, int n_queries)
{
  GgeRows timed = make_rows (type, GGE_KEY_BLOCK, HEAD_SIZE, 0);
  float *weights = check_floats (n_queries * GGE_KEY_BLOCK, 0, 1);
  float *results = check_floats (n_queries * HEAD_SIZE, -1, 1);

  for (int size = 1; size <= 2 * LONGEST; size += 3)
    {
      GgeRows values = make_rows (type, check_random_range (1, GGE_KEY_BLOCK), size, size % 2);
      float *expected = check_floats (n_queries * size, -1, 1);
      float *actual = copy_floats (expected, n_queries * size);
      float *alone = copy_floats (expected, n_queries * size);

      for (int q = 0; q < n_queries; q++)
        weights[q * GGE_KEY_BLOCK] = 0;
      portable->mix (expected, weights, n_queries, &values);
      tested->mix (actual, weights, n_queries, &values);
      check_close (actual, expected, n_queries * size, 0, 2e-5);

      /* A result has the same bits without the other queries, and without a weight of 0. */
      values = drop_first_row (values);
      for (int q = 0; q < n_queries; q++)
        tested->mix (alone + q * size, weights + q * GGE_KEY_BLOCK + 1, 1, &values);
      check_equal (actual, alone, n_queries * size * sizeof (float));
    }
  CHECK_BENCH (2 * n_queries * GGE_KEY_BLOCK * HEAD_SIZE, "flop",
               tested->mix (results, weights, n_queries, &timed));
}

static void
check_copies (Kernels *tested, Kernels *portable)
{
  for (int size = 1; size <= LONGEST; size++)
    {
      GgeRows rows = make_rows (row_types[size % 3], check_random_range (1, 30), size, size % 2);
      int64_t n_wide = rows.n_rows * (size + 3);
      int64_t n_turned = size * (rows.n_rows + 2);
      float *wide[] = { new_floats (n_wide), new_floats (n_wide) };
      float *turned[] = { new_floats (n_turned), new_floats (n_turned) };

      portable->widen (wide[0], size + 3, &rows);
      tested->widen (wide[1], size + 3, &rows);
      check_close (wide[1], wide[0], n_wide, 0, 0);

      portable->transpose (turned[0], rows.n_rows + 2, wide[0], size + 3, rows.n_rows, size);
      tested->transpose (turned[1], rows.n_rows + 2, wide[0], size + 3, rows.n_rows, size);
      check_close (turned[1], turned[0], n_turned, 0, 0);
    }
}

static void
check_multiply_panel (Kernels *tested, Kernels *portable, int width)
{
  GgePanelProduct product = { .n_rows = GGE_KEY_BLOCK - GGE_PANEL_ROW_STEP, .width = width };
  int64_t n = product.n_rows * width;

  for (product.depth = 0;; product.depth = GGE_MIN (2 * product.depth + 1, HEAD_SIZE))
    {
      bool transposed = check_random () % 2;
      float *expected = check_floats (n, -1, 1);
      float *actual = copy_floats (expected, n);

      product.factors = check_random () % 2 ? check_floats (width, 0, 1) : NULL;
      product.left = check_floats (product.n_rows * product.depth, -1, 1);
      product.row_stride = transposed ? 1 : product.depth;
      product.depth_stride = transposed ? product.n_rows : 1;
      product.right = check_floats (product.depth * width, -1, 1);
      product.result = expected;
      portable->multiply_panel (&product);
      product.result = actual;
      tested->multiply_panel (&product);
      check_close (actual, expected, n, 0, 1e-5);
      if (product.depth == HEAD_SIZE)
        break;
    }
  CHECK_BENCH (2 * product.n_rows * HEAD_SIZE * width, "flop", tested->multiply_panel (&product));
}

static void
check_softmax_panel (Kernels *tested, Kernels *portable, int width)
{
  GgePanelSoftmax states[2] = { 0 };
  float *timed = check_floats (GGE_KEY_BLOCK * width, -9, 9);

  for (int q = 0; q < width; q++)
    states[0].max[q] = states[1].max[q] = -FLT_MAX;

  for (int n_rows = 1; n_rows <= GGE_KEY_BLOCK; n_rows += 9)
    {
      int64_t n = n_rows * width;
      float *expected = check_floats (n, -120, (float) n_rows / 8);
      float *actual;

      for (int64_t i = 0; i < n; i += 5)
        expected[i] = -INFINITY;
      actual = copy_floats (expected, n);
      portable->softmax_panel (expected, n_rows, width, &states[0]);
      tested->softmax_panel (actual, n_rows, width, &states[1]);
      check_close (actual, expected, n, 0, 3 * FLT_EPSILON);
      check_close (states[1].max, states[0].max, width, 0, 0);
      check_close (states[1].sum, states[0].sum, width, 2e-6, 0);
      check_close (states[1].factors, states[0].factors, width, 0, 3 * FLT_EPSILON);
    }
  CHECK_BENCH (GGE_KEY_BLOCK * width, "score",
               tested->softmax_panel (timed, GGE_KEY_BLOCK, width, &states[1]));
}

CHECK_FAMILY (neural)
{
  Kernels *now = &tested->neural;
  Kernels *old = &previous->neural;
  Kernels *plain = &portable->neural;

  if (check_kernel (now->sum != old->sum, "sums"))
    check_sums (now, plain);
  if (check_kernel (now->max != old->max, "max"))
    check_max (now, plain);
  if (check_kernel (now->exp_sum != old->exp_sum, "exp_sum, shift_scale, add_bias"))
    check_maps (now, plain);
  if (check_kernel (now->sincos != old->sincos, "sincos, rotate"))
    check_rotation (now, plain);
  if (check_kernel (now->widen != old->widen, "widen, transpose"))
    check_copies (now, plain);

  for (size_t i = 0; i < GGE_N_ELEMENTS (row_types); i++)
    for (size_t j = 0; j < GGE_N_ELEMENTS (query_counts); j++)
      {
        const char *type = gge_types[row_types[i]].name;
        int n = query_counts[j];

        if (check_kernel (now->score != old->score, "score %s by %d", type, n))
          check_score (now, plain, row_types[i], n);
        if (check_kernel (now->mix != old->mix, "mix %s by %d", type, n))
          check_mix (now, plain, row_types[i], n);
      }

  for (int width = now->panel_lanes; width <= GGE_PANEL_VECTORS * now->panel_lanes;
       width += now->panel_lanes)
    {
      if (check_kernel (now->multiply_panel != old->multiply_panel, "multiply_panel %d", width))
        check_multiply_panel (now, plain, width);
      if (check_kernel (now->softmax_panel != old->softmax_panel, "softmax_panel %d", width))
        check_softmax_panel (now, plain, width);
    }
}
