/* The elementwise functions in plain C: the definition that other levels are checked against. */
#include "base/macros.h"
#include "kernels/generic/vector-rows.h"
#include "kernels/half.h"

#include <math.h>

/* Computing this many results before storing any lets compilers vectorize in spite of aliasing. */
#define GROUP 4

static inline float
sigmoid (float x)
{
  float small = expf (-fabsf (x));

  return (x < 0 ? small : 1) / (1 + small);
}

/* x times a gate that vanishes towards -inf, where the plain product would be NaN. */
static inline float
gated (float x, float gate)
{
  return gate == 0 ? 0 : x * gate;
}

static inline float
gelu (float x)
{
  return gated (x, (float) (0.5 * erfc (-M_SQRT1_2 * x)));
}

/* (1 + tanh (u)) / 2 is sigmoid (2 u), which does not cancel for negative x. */
static inline float
gelu_tanh (float x)
{
  return gated (x, sigmoid (x * (1.59576912f + 0.0713548163f * (x * x))));
}

/* Models square and cube all the time, and powf() takes ten times as long. */
static inline float
power (float x, float y)
{
  return y == 2 ? x * x : y == 3 ? x * x * x : powf (x, y);
}

/* Python's %: the result has the sign of the divisor. */
static inline float
floor_remainder (float x, float y)
{
  float rest = fmodf (x, y);

  if (rest == 0)
    return copysignf (0, y);
  return (rest < 0) != (y < 0) ? rest + y : rest;
}

/* Python's //. floor (x / y) is one too high where the quotient rounds up to a whole number. */
static inline float
floor_divide (float x, float y)
{
  float rest = fmodf (x, y);
  float quotient = roundf ((x - rest) / y);

  if (y == 0)
    return x / y;
  return rest != 0 && (rest < 0) != (y < 0) ? quotient - 1 : quotient;
}

/* Each line is a function, its value, and its cost. */
#define UNARY_FUNCTIONS(F)                                                                         \
  F (NEGATIVE, -x, 0.1f)                                                                           \
  F (ABS, fabsf (x), 0.1f)                                                                         \
  F (SIGN, isnan (x) ? x : (float) ((x > 0) - (x < 0)), 1)                                         \
  F (SQUARE, (x * x), 0.1f)                                                                        \
  F (RELU, x < 0 ? 0 : x, 0.2f)                                                                    \
  F (FLOOR, floorf (x), 2)                                                                         \
  F (CEIL, ceilf (x), 2)                                                                           \
  F (ROUND, rintf (x), 1)                                                                          \
  F (SQRT, sqrtf (x), 0.5f)                                                                        \
  F (RSQRT, 1 / sqrtf (x), 1)                                                                      \
  F (RECIPROCAL, 1 / x, 0.4f)                                                                      \
  F (EXP, expf (x), 4)                                                                             \
  F (LOG, logf (x), 4)                                                                             \
  F (SIN, sinf (x), 10)                                                                            \
  F (COS, cosf (x), 10)                                                                            \
  F (TAN, tanf (x), 20)                                                                            \
  F (ARCSIN, asinf (x), 10)                                                                        \
  F (ARCCOS, acosf (x), 10)                                                                        \
  F (ARCTAN, atanf (x), 12)                                                                        \
  F (SINH, sinhf (x), 20)                                                                          \
  F (COSH, coshf (x), 10)                                                                          \
  F (TANH, tanhf (x), 20)                                                                          \
  F (ARCSINH, asinhf (x), 20)                                                                      \
  F (ARCCOSH, acoshf (x), 12)                                                                      \
  F (ARCTANH, atanhf (x), 20)                                                                      \
  F (ERF, erff (x), 20)                                                                            \
  F (SIGMOID, sigmoid (x), 8)                                                                      \
  F (SOFTPLUS, (x < 0 ? 0 : x) + log1pf (expf (-fabsf (x))), 25)                                   \
  F (SILU, gated (x, sigmoid (x)), 8)                                                              \
  F (GELU, gelu (x), 30)                                                                           \
  F (GELU_TANH, gelu_tanh (x), 10)                                                                 \
  F (ISNAN, isnan (x) ? 1.0f : 0.0f, 0.2f)                                                         \
  F (ISINF, fabsf (x) == INFINITY ? 1.0f : 0.0f, 0.2f)                                             \
  F (LOGICAL_NOT, x == 0 ? 1.0f : 0.0f, 0.2f)

#define BINARY_FUNCTIONS(F)                                                                        \
  F (ADD, x + y, 0.15f)                                                                            \
  F (SUBTRACT, x - y, 0.15f)                                                                       \
  F (MULTIPLY, (x * y), 0.15f)                                                                     \
  F (DIVIDE, x / y, 0.4f)                                                                          \
  F (FLOOR_DIVIDE, floor_divide (x, y), 50)                                                        \
  F (REMAINDER, floor_remainder (x, y), 40)                                                        \
  F (FMOD, fmodf (x, y), 40)                                                                       \
  F (POWER, power (x, y), 10)                                                                      \
  F (MAXIMUM, (x > y) | isnan (x) ? x : y, 0.3f)                                                   \
  F (MINIMUM, (x < y) | isnan (x) ? x : y, 0.3f)                                                   \
  F (EQUAL, (float) (x == y), 0.2f)                                                                \
  F (NOT_EQUAL, (float) (x != y), 0.2f)                                                            \
  F (LESS, (float) (x < y), 0.2f)                                                                  \
  F (LESS_EQUAL, (float) (x <= y), 0.2f)                                                           \
  F (GREATER, (float) (x > y), 0.2f)                                                               \
  F (GREATER_EQUAL, (float) (x >= y), 0.2f)                                                        \
  F (LOGICAL_AND, (float) ((x != 0) & (y != 0)), 0.3f)                                             \
  F (LOGICAL_OR, (float) ((x != 0) | (y != 0)), 0.3f)                                              \
  F (LOGICAL_XOR, (float) ((x != 0) ^ (y != 0)), 0.3f)

GGE_INLINE void
map (float (*function) (float, float),
     GgeForm form,
     float *out,
     const float *a,
     const float *b,
     int64_t n)
{
  float first_a = a[0];
  float first_b = b[0];
  int64_t i = 0;

  for (; i + GROUP <= n; i += GROUP)
    {
      float results[GROUP];

      for (int j = 0; j < GROUP; j++)
        results[j] = function (form == GGE_FORM_SCALAR_A ? first_a : a[i + j],
                               form == GGE_FORM_SCALAR_B ? first_b : b[i + j]);
      memcpy (out + i, results, sizeof results);
    }
  for (; i < n; i++)
    out[i] = function (form == GGE_FORM_SCALAR_A ? first_a : a[i],
                       form == GGE_FORM_SCALAR_B ? first_b : b[i]);
}

#define DEFINE_FUNCTION(name, value)                                                               \
  GGE_INLINE float compute_##name (float x, float y) { return (value); }

UNARY_FUNCTIONS (GGE_DEFINE_UNARY_ROW)
BINARY_FUNCTIONS (GGE_DEFINE_BINARY_ROW)

#define DEFINE_CONVERSIONS(type)                                                                   \
  static void type##_to_f32 (float *values, const void *halves, int64_t n)                         \
  {                                                                                                \
    for (int64_t i = 0; i < n; i++)                                                                \
      {                                                                                            \
        uint16_t half;                                                                             \
        memcpy (&half, (const char *) halves + 2 * i, sizeof half);                                \
        values[i] = gge_##type##_to_f32 (half);                                                    \
      }                                                                                            \
  }                                                                                                \
  static void type##_from_f32 (void *halves, const float *values, int64_t n)                       \
  {                                                                                                \
    for (int64_t i = 0; i < n; i++)                                                                \
      {                                                                                            \
        uint16_t half = gge_##type##_from_f32 (values[i]);                                         \
        memcpy ((char *) halves + 2 * i, &half, sizeof half);                                      \
      }                                                                                            \
  }

DEFINE_CONVERSIONS (f16)
DEFINE_CONVERSIONS (bf16)

void
gge_vector_kernels_init_portable (GgeVectorKernels *kernels)
{
  *kernels = (GgeVectorKernels){
    .f16_to_f32 = f16_to_f32,
    .bf16_to_f32 = bf16_to_f32,
    .f16_from_f32 = f16_from_f32,
    .bf16_from_f32 = bf16_from_f32,
  };
  UNARY_FUNCTIONS (GGE_INSTALL_UNARY_ROW)
  BINARY_FUNCTIONS (GGE_INSTALL_BINARY_ROW)
}
