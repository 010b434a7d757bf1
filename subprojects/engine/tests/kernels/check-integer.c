/* Levels lay out their operands differently, so each is held to plain loops. */
#include "base/macros.h"
#include "harness.h"

#include <math.h>
#include <string.h>

static int
get_a (const GgeIntegerKernels *tested, uint8_t byte)
{
  return tested->a_is_signed ? (int8_t) byte : byte;
}

/* Half of the bytes are at the ends of the ranges, where a saturating instruction would fail. */
static uint8_t *
make_bytes (int64_t n)
{
  static const uint8_t ends[] = { 0x7f, 0x80, 0xff, 0xff };
  uint8_t *bytes = check_bytes ((size_t) n);

  for (int64_t i = 0; i < n; i++)
    if (check_random () & 1)
      bytes[i] = ends[bytes[i] & 3];
  return bytes;
}

static void
check_multiply (const GgeIntegerKernels *tested, bool is_small, int n_rows, int n_panels, int depth)
{
  int64_t step = tested->step_depth, n_columns = (int64_t) n_panels * GGE_PANEL;
  size_t size = (size_t) (n_rows * n_columns) * sizeof (uint32_t);
  GgeByteProduct p = {
    .a_stride = gge_round_up (depth * (4 / step), GGE_CACHE_LINE),
    .b_stride = GGE_PANEL * gge_round_up (depth, 4),
    .sums = check_bytes (size),
    .sums_stride = n_columns,
    .n_rows = n_rows,
    .n_panels = n_panels,
    .n_steps = (int) gge_div_ceil (depth, step),
    .accumulate = depth % 3 == 1,
  };
  const uint8_t *a = make_bytes ((int64_t) n_rows * depth);
  int8_t *b = (int8_t *) make_bytes (n_panels * p.b_stride);
  char *lanes = check_alloc ((size_t) (n_rows * p.a_stride));
  uint32_t *expected = memcpy (check_alloc (size), p.sums, size);
  uint8_t flip = depth % 2 ? 0x80 : 0;

  for (int64_t i = 0; is_small && i < n_panels * p.b_stride; i++)
    b[i] = (int8_t) GGE_CLAMP (b[i], -GGE_SMALL_WEIGHT, GGE_SMALL_WEIGHT);

  for (int64_t i = 0; i < n_rows; i++, a += depth)
    {
      uint32_t sum = tested->pack_row (lanes + i * p.a_stride, a, depth, flip);

      for (int64_t k = 0; k < depth; k++)
        sum -= (uint32_t) get_a (tested, a[k] ^ flip);
      if (sum != 0)
        check_fail ("the sum of a row of %d is wrong", depth);

      for (int64_t j = 0; j < n_columns; j++)
        {
          const int8_t *column = b + j / GGE_PANEL * p.b_stride + j % GGE_PANEL * step;

          expected[i * n_columns + j] *= p.accumulate;
          for (int64_t k = 0; k < depth; k++)
            expected[i * n_columns + j] +=
                (uint32_t) (get_a (tested, a[k] ^ flip) *
                            column[(k - k % step) * GGE_PANEL + k % step]);
        }
    }

  p.a = lanes;
  p.b = (const char *) b;
  tested->multiply (&p);
  check_equal (p.sums, expected, size);
  if (n_rows > 24)
    CHECK_BENCH (n_rows * n_columns * depth, "product", tested->multiply (&p));
}

static void
check_finish (const GgeIntegerKernels *tested, int n)
{
  size_t size = (size_t) gge_round_up (n, GGE_PANEL) * sizeof (uint32_t);
  GgeByteSums row = { check_bytes (size), check_bytes (size), check_bytes (size), check_random () };
  int32_t *integers = check_alloc (n * sizeof *integers);
  float *floats = check_alloc (n * sizeof *floats);

  tested->finish (integers, GGE_TYPE_I32, &row, n);
  tested->finish (floats, GGE_TYPE_F32, &row, n);
  for (int i = 0; i < n; i++)
    {
      int32_t expected = (int32_t) (row.sums[i] - row.offsets[i] - row.zeros[i] * row.row_sum);

      if (integers[i] != expected || floats[i] != (float) expected)
        check_fail ("element %d of %d is wrong", i, n);
    }
}

static void
check_quantize (const GgeIntegerKernels *tested, int n)
{
  static const float special[] = { NAN, INFINITY, -INFINITY, 0.25f, 0.75f, -1.25f, 1e30f, -0.0f };
  int low = n % 2 ? INT8_MIN : 0;
  GgeByteScale scale = { n % 3 ? 0.5f : 0.37f, low + (int) (check_random () & 255), low < 0 };
  float *x = check_floats (n, -90, 90);
  uint8_t *expected = check_alloc ((size_t) n), *actual = check_alloc ((size_t) n);

  for (int i = 0; i < n; i++)
    {
      float level;

      if (i % 3 == 0)
        x[i] = special[check_random () % GGE_N_ELEMENTS (special)];
      level = rintf (x[i] / scale.scale) + (float) scale.zero;
      expected[i] =
          isnan (level) ? 0 : (uint8_t) (int) GGE_CLAMP (level, (float) low, (float) low + 255);
    }
  tested->quantize (actual, x, n, &scale);
  check_equal (actual, expected, (size_t) n);

  tested->dequantize (x, expected, n, &scale);
  for (int i = 0; i < n; i++)
    if (x[i] != (float) ((low < 0 ? (int8_t) expected[i] : expected[i]) - scale.zero) * scale.scale)
      check_fail ("element %d of %d comes back wrong", i, n);
  if (n > 1000)
    CHECK_BENCH (n, "element", tested->quantize (actual, x, n, &scale));
}

static void
check_sizes (const GgeIntegerKernels *tested, bool is_small)
{
  for (int depth = 0; depth <= 130; depth++)
    check_multiply (tested, is_small, 1 + depth % 13, 1 + depth % 5, depth);
  check_multiply (tested, is_small, 48, 8, 384);
}

CHECK_FAMILY (integer)
{
  if (check_kernel (tested->integer.multiply != previous->integer.multiply, "multiply"))
    check_sizes (&tested->integer, false);
  if (check_kernel (tested->integer.small != NULL, "multiply small"))
    check_sizes (tested->integer.small, true);

  if (check_kernel (tested->integer.finish != previous->integer.finish, "finish"))
    for (int n = 1; n <= 50; n++)
      check_finish (&tested->integer, n);

  if (check_kernel (tested->integer.quantize != previous->integer.quantize, "quantize"))
    {
      for (int n = 0; n <= 50; n++)
        check_quantize (&tested->integer, n);
      check_quantize (&tested->integer, 4096);
    }
}
