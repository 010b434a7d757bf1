#include "harness.h"

#include "base/macros.h"
#include "kernels/half.h"

#include <float.h>
#include <math.h>

#define N_VALUES (64 * GGE_MAX_BLOCK_LENGTH)
#define N_TIMED 4096

/* Random bytes are valid blocks, with scales that are anything an F16 can be. */
static void
check_decoder (GgeType type, GgeDecodeFunc decode, GgeDecodeFunc reference)
{
  int length = gge_types[type].block_length;
  const char *blocks = (char *) check_bytes (gge_type_bytes (type, N_VALUES) + 1) + 1;
  float *expected = check_alloc (N_VALUES * sizeof (float));
  float *actual = check_alloc (N_VALUES * sizeof (float));

  reference (expected, blocks, N_VALUES / length);
  decode (actual, blocks, N_VALUES / length);
  check_close (actual, expected, N_VALUES, 0, 0);
  CHECK_BENCH (N_TIMED, "element", decode (actual, blocks, N_TIMED / length));
}

/* The bytes depend on neither the CPU level nor how a run is cut, and decode to finite values. */
static void
check_any_values (GgeType type, const GgeQuantKernels *tested, const GgeQuantKernels *portable)
{
  static const float extremes[] = { 0,    -0.0f,    1,        FLT_TRUE_MIN, 1e-9f, 1e-20f,
                                    1e9f, -FLT_MAX, INFINITY, -INFINITY,    NAN };
  const int n_extremes = GGE_N_ELEMENTS (extremes);
  int length = gge_types[type].block_length;
  size_t size = gge_type_bytes (type, N_VALUES);
  float *values = check_floats (N_VALUES, -1, 1);
  char *expected = check_alloc (size);
  char *actual = (char *) check_alloc (size + 1) + 1;

  for (int i = 0; i < n_extremes * GGE_MAX_BLOCK_LENGTH; i++)
    {
      float extreme = extremes[i / GGE_MAX_BLOCK_LENGTH];

      values[i] = extreme;
      values[i + N_VALUES / 4] *= extreme;
      values[i + N_VALUES / 2] = gge_f32_from_bits (check_random ());
      if (i % 100 == 0)
        values[i + N_VALUES / 4 * 3] = extreme;
    }

  portable->encode[type](expected, values, N_VALUES / length);
  for (int64_t first = 0, n; first < N_VALUES; first += n * length)
    {
      n = check_random_range (1, GGE_MIN ((N_VALUES - first) / length, 19));
      tested->encode[type](actual + gge_type_bytes (type, first), values + first, n);
    }
  check_equal (actual, expected, size);

  portable->decode[type](values, actual, N_VALUES / length);
  for (int i = 0; i < N_VALUES; i++)
    if (!isfinite (values[i]) || (i < 2 * GGE_MAX_BLOCK_LENGTH && values[i] != 0))
      {
        check_fail ("element %d decodes to %g", i, values[i]);
        break;
      }
}

/* No value in ±1 moves by more than two steps of a type with @bits bits. */
static void
check_round_trip (GgeType type, const GgeQuantKernels *tested, const GgeQuantKernels *portable)
{
  int length = gge_types[type].block_length;
  int bits = gge_types[type].block_size * 8 / length;
  float *values = check_floats (N_VALUES, -1, 1);
  float *decoded = check_alloc (N_VALUES * sizeof (float));
  char *blocks = check_alloc (gge_type_bytes (type, N_VALUES));

  tested->encode[type](blocks, values, N_VALUES / length);
  portable->decode[type](decoded, blocks, N_VALUES / length);
  check_close (decoded, values, N_VALUES, 0, ldexp (4, -bits));
  CHECK_BENCH (N_TIMED, "element", tested->encode[type](blocks, values, N_TIMED / length));
}

CHECK_FAMILY (quant)
{
  for (GgeType type = 0; type < GGE_N_TYPES; type++)
    {
      const char *name = gge_types[type].name;

      if (check_kernel (tested->quant.decode[type] != previous->quant.decode[type], "decode %s",
                        name))
        check_decoder (type, tested->quant.decode[type], portable->quant.decode[type]);

      if (check_kernel (tested->quant.encode[type] != previous->quant.encode[type], "encode %s",
                        name))
        {
          check_any_values (type, &tested->quant, &portable->quant);
          check_round_trip (type, &tested->quant, &portable->quant);
        }
    }
}
