#include "harness.h"

#include "base/macros.h"
#include "kernels/half.h"
#include "ops/elementwise/elementwise.h"

#include <float.h>
#include <math.h>

#define N_VALUES 20000
#define N_TIMED 1024
#define LONGEST_TAIL 35

static const float extremes[] = {
  0,        -0.0f,        1,       -1,       0.5f,     2.5f,      0.625f, 86,
  -86,      88.72f,       88.73f,  -87.4f,   -103.9f,  -104.1f,   -14.2f, FLT_MIN,
  -FLT_MIN, FLT_TRUE_MIN, FLT_MAX, -FLT_MAX, INFINITY, -INFINITY, NAN,
};

/* Each extreme @repeat times over, then any bit patterns, a wide range and a narrow one. */
static float *
make_values (int repeat)
{
  const int n_extremes = GGE_N_ELEMENTS (extremes);
  float *values = check_floats (N_VALUES, -4, 4);

  for (int i = 0; i < N_VALUES / 2; i++)
    values[i] = i % 2 ? gge_f32_from_bits (check_random ()) : values[i] * 28;
  for (int i = 0; i < n_extremes * n_extremes; i++)
    values[i] = extremes[i / repeat % n_extremes];
  return values;
}

static void
check_accuracy (GgeFn fn, const float *actual, const float *expected)
{
  switch (fn)
    {
    case GGE_FN_EXP:
    case GGE_FN_LOG:
    case GGE_FN_TANH:
    case GGE_FN_ERF:
    case GGE_FN_SIGMOID:
    case GGE_FN_SOFTPLUS:
      check_close (actual, expected, N_VALUES, 3 * FLT_EPSILON, 2 * FLT_TRUE_MIN);
      break;
    case GGE_FN_SILU:
    case GGE_FN_GELU:
      /* A subnormal gate is multiplied by x. */
      check_close (actual, expected, N_VALUES, 5 * FLT_EPSILON, 128 * FLT_TRUE_MIN);
      break;
    case GGE_FN_GELU_TANH:
      check_close (actual, expected, N_VALUES, 5 * FLT_EPSILON, 1e-8);
      break;
    default:
      check_close (actual, expected, N_VALUES, 0, 0);
    }
}

/* Short runs, in place and in each form, give exactly what the long run gave. */
static void
check_short_runs (const GgeRowKernel *kernel, const float *a, const float *b, const float *whole)
{
  for (int n = 1; n <= LONGEST_TAIL; n++)
    {
      int64_t first = check_random_range (0, N_VALUES - n);
      float *out = check_alloc (n * sizeof (float));
      float repeated[LONGEST_TAIL];

      memcpy (out, a + first, n * sizeof (float));
      kernel->forms[GGE_FORM_VECTORS](out, out, b + first, n);
      check_close (out, whole + first, n, 0, 0);

      for (GgeForm form = GGE_FORM_SCALAR_A; form < GGE_N_FORMS && kernel->forms[form]; form++)
        {
          bool scalar_a = form == GGE_FORM_SCALAR_A;
          float *scalar = check_floats (1, -4, 4);

          for (int i = 0; i < n; i++)
            repeated[i] = *scalar;
          kernel->forms[form](out, scalar_a ? scalar : a + first, scalar_a ? b + first : scalar, n);
          kernel->forms[GGE_FORM_VECTORS](repeated, scalar_a ? repeated : a + first,
                                          scalar_a ? b + first : repeated, n);
          check_close (out, repeated, n, 0, 0);
        }
    }
}

static void
check_row (GgeFn fn, const GgeRowKernel *tested, const GgeRowKernel *portable)
{
  GgeRowFunc run = tested->forms[GGE_FORM_VECTORS];
  const float *a = make_values (1);
  const float *b = make_values (GGE_N_ELEMENTS (extremes));
  float *expected = check_alloc (N_VALUES * sizeof (float));
  float *actual = check_alloc (N_VALUES * sizeof (float));

  portable->forms[GGE_FORM_VECTORS](expected, a, b, N_VALUES);
  run (actual, a, b, N_VALUES);
  check_accuracy (fn, actual, expected);
  check_short_runs (tested, a, b, actual);
  CHECK_BENCH (N_TIMED, "element", run (actual, a + N_VALUES / 2, b + N_VALUES / 2, N_TIMED));
}

/* Every half there is, at an odd address. */
static void
check_widen (GgeWidenFunc widen, float (*scalar) (uint16_t))
{
  enum
  {
    N_HALVES = 1 << 16
  };
  char *halves = (char *) check_alloc (2 * N_HALVES + 1) + 1;
  float *expected = check_alloc (N_HALVES * sizeof (float));
  float *actual = check_alloc (N_HALVES * sizeof (float));

  for (size_t i = 0; i < N_HALVES; i++)
    {
      memcpy (halves + 2 * i, &(uint16_t){ (uint16_t) i }, 2);
      expected[i] = scalar ((uint16_t) i);
    }
  widen (actual, halves, N_HALVES);
  check_close (actual, expected, N_HALVES, 0, 0);

  for (int n = 1; n <= LONGEST_TAIL; n++)
    {
      float *out = check_alloc (n * sizeof (float));

      widen (out, halves, n);
      check_equal (out, expected, n * sizeof (float));
    }
  CHECK_BENCH (N_TIMED, "element", widen (actual, halves + N_HALVES / 2, N_TIMED));
}

static void
check_narrow (GgeNarrowFunc narrow, uint16_t (*scalar) (float))
{
  float *values = make_values (1);
  uint16_t *expected = check_alloc (N_VALUES * sizeof (uint16_t));
  char *actual = (char *) check_alloc (N_VALUES * sizeof (uint16_t) + 1) + 1;

  for (int i = 0; i < N_VALUES; i++)
    {
      /* Cutting off the low bits makes many ties. */
      if (i % 3 == 0)
        values[i] = gge_f32_from_bits (gge_f32_to_bits (values[i]) & 0xfffff000);
      expected[i] = scalar (values[i]);
    }
  narrow (actual, values, N_VALUES);
  check_equal (actual, expected, N_VALUES * sizeof (uint16_t));

  for (int n = 1; n <= LONGEST_TAIL; n++)
    {
      uint16_t *out = check_alloc (n * sizeof (uint16_t));

      narrow (out, values, n);
      check_equal (out, expected, n * sizeof (uint16_t));
    }
  CHECK_BENCH (N_TIMED, "element", narrow (actual, values + N_VALUES / 2, N_TIMED));
}

CHECK_FAMILY (vector)
{
  const GgeVectorKernels *now = &tested->vector;
  const GgeVectorKernels *old = &previous->vector;

  if (check_kernel (now->f16_to_f32 != old->f16_to_f32, "f16_to_f32"))
    check_widen (now->f16_to_f32, gge_f16_to_f32);
  if (check_kernel (now->bf16_to_f32 != old->bf16_to_f32, "bf16_to_f32"))
    check_widen (now->bf16_to_f32, gge_bf16_to_f32);
  if (check_kernel (now->f16_from_f32 != old->f16_from_f32, "f16_from_f32"))
    check_narrow (now->f16_from_f32, gge_f16_from_f32);
  if (check_kernel (now->bf16_from_f32 != old->bf16_from_f32, "bf16_from_f32"))
    check_narrow (now->bf16_from_f32, gge_bf16_from_f32);

  for (GgeFn fn = 0; fn < GGE_N_FNS; fn++)
    if (check_kernel (now->rows[fn].forms[0] != old->rows[fn].forms[0], "%s",
                      gge_ops_elementwise[fn].name))
      check_row (fn, &now->rows[fn], &portable->vector.rows[fn]);
}
