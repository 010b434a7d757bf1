/* Every integer type is widened to 64 bits, computed there with wrapping, and cut back. */
#include "ops/elementwise/integer.h"

#include "kernels/functions.h"
#include "ops/support/blocks.h"

typedef struct
{
  GgeTiling tiling;
  GgeLayout layouts[];
} Integer;

/* Only U64 has values that look negative and are not. */
static inline bool
is_negative (uint64_t x, bool is_signed)
{
  return is_signed && (int64_t) x < 0;
}

static inline bool
is_less (uint64_t x, uint64_t y, bool is_signed)
{
  return is_signed ? (int64_t) x < (int64_t) y : x < y;
}

/* Dividing magnitudes avoids the trap in INT64_MIN / -1. */
static inline uint64_t
magnitude (uint64_t x, bool is_signed)
{
  return is_negative (x, is_signed) ? -x : x;
}

static inline uint64_t
truncated_remainder (uint64_t x, uint64_t y, bool is_signed)
{
  uint64_t rest = y == 0 ? 0 : magnitude (x, is_signed) % magnitude (y, is_signed);

  return is_negative (x, is_signed) ? -rest : rest;
}

static inline uint64_t
floor_remainder (uint64_t x, uint64_t y, bool is_signed)
{
  uint64_t rest = truncated_remainder (x, y, is_signed);

  return rest != 0 && is_negative (x ^ y, is_signed) ? rest + y : rest;
}

static inline uint64_t
floor_divide (uint64_t x, uint64_t y, bool is_signed)
{
  uint64_t a = magnitude (x, is_signed);
  uint64_t b = magnitude (y, is_signed);

  if (b == 0)
    return 0;
  return is_negative (x ^ y, is_signed) ? -(a / b + (a % b != 0)) : a / b;
}

/* A negative exponent gives a fraction, which is truncated. */
static inline uint64_t
power (uint64_t x, uint64_t y, bool is_signed)
{
  uint64_t result = 1;

  if (is_negative (y, is_signed) && magnitude (x, is_signed) != 1)
    return 0;
  for (; y != 0; y >>= 1, x *= x)
    if (y & 1)
      result *= x;
  return result;
}

static inline uint64_t
right_shift (uint64_t x, uint64_t y, bool is_signed)
{
  uint64_t fill = is_negative (x, is_signed) ? UINT64_MAX : 0;

  return y < 64 ? ((x ^ fill) >> y) ^ fill : fill;
}

static void
compute (GgeFn fn, GgeType type, uint64_t *out, const uint64_t *a, const uint64_t *b, int64_t n)
{
  bool is_signed = gge_types[type].kind == GGE_KIND_SIGNED;
  uint64_t all_bits = type == GGE_TYPE_BOOL ? 1 : UINT64_MAX;

#define CASE(name, value)                                                                          \
  case GGE_FN_##name:                                                                              \
    for (int64_t i = 0; i < n; i++)                                                                \
      out[i] = (value);                                                                            \
    break

  switch (fn)
    {
      CASE (NEGATIVE, -a[i]);
      CASE (ABS, magnitude (a[i], is_signed));
      CASE (SIGN, is_negative (a[i], is_signed) ? UINT64_MAX : a[i] != 0);
      CASE (SQUARE, a[i] * a[i]);
      CASE (RELU, is_negative (a[i], is_signed) ? 0 : a[i]);
    case GGE_FN_FLOOR:
    case GGE_FN_CEIL:
      CASE (ROUND, a[i]);
    case GGE_FN_ISNAN:
      CASE (ISINF, 0);
      CASE (LOGICAL_NOT, a[i] == 0);
      CASE (BITWISE_NOT, a[i] ^ all_bits);
      CASE (ADD, a[i] + b[i]);
      CASE (SUBTRACT, a[i] - b[i]);
      CASE (MULTIPLY, a[i] * b[i]);
      CASE (FLOOR_DIVIDE, floor_divide (a[i], b[i], is_signed));
      CASE (REMAINDER, floor_remainder (a[i], b[i], is_signed));
      CASE (FMOD, truncated_remainder (a[i], b[i], is_signed));
      CASE (POWER, power (a[i], b[i], is_signed));
      CASE (MAXIMUM, is_less (a[i], b[i], is_signed) ? b[i] : a[i]);
      CASE (MINIMUM, is_less (a[i], b[i], is_signed) ? a[i] : b[i]);
      CASE (EQUAL, a[i] == b[i]);
      CASE (NOT_EQUAL, a[i] != b[i]);
      CASE (LESS, is_less (a[i], b[i], is_signed));
      CASE (LESS_EQUAL, !is_less (b[i], a[i], is_signed));
      CASE (GREATER, is_less (b[i], a[i], is_signed));
      CASE (GREATER_EQUAL, !is_less (a[i], b[i], is_signed));
      CASE (LOGICAL_AND, (a[i] != 0) & (b[i] != 0));
      CASE (LOGICAL_OR, (a[i] | b[i]) != 0);
      CASE (LOGICAL_XOR, (a[i] != 0) ^ (b[i] != 0));
      CASE (BITWISE_AND, a[i] & b[i]);
      CASE (BITWISE_OR, a[i] | b[i]);
      CASE (BITWISE_XOR, a[i] ^ b[i]);
      CASE (LEFT_SHIFT, b[i] < 64 ? a[i] << b[i] : 0);
      CASE (RIGHT_SHIFT, right_shift (a[i], b[i], is_signed));
    default:
      /* The shape rule lets no other function through. */
      __builtin_unreachable ();
    }
#undef CASE
}

static void
run_integer (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Integer *integer = step->data;
  int64_t position = tile * integer->tiling.length;
  int64_t end = gge_tiling_get_end (&integer->tiling, tile);
  uint64_t buffers[3][GGE_BLOCK];
  GgeCursor cursors[2];

  for (int i = 0; i < step->n_inputs; i++)
    gge_cursor_init (&cursors[i], &integer->layouts[i], position);

  for (; position < end; position += GGE_BLOCK)
    {
      int64_t n = GGE_MIN (GGE_BLOCK, end - position);
      const uint64_t *operands[2] = { buffers[0], buffers[1] };

      for (int i = 0; i < step->n_inputs; i++)
        operands[i] =
            gge_cursor_read (&cursors[i], gge_step_input (step, i), GGE_TYPE_I64, n, buffers[i]);
      compute (step->op->variant, gge_step_input (step, 0)->type, buffers[2], operands[0],
               operands[1], n);
      gge_store_i64 (&step->out, position, 1, n, (const int64_t *) buffers[2]);
    }
}

double
gge_integer_get_cost (const GgeStep *step)
{
  switch (step->op->variant)
    {
    case GGE_FN_POWER:
      return gge_blocks_get_cost (step, GGE_TYPE_I64, 40);
    case GGE_FN_FLOOR_DIVIDE:
    case GGE_FN_REMAINDER:
    case GGE_FN_FMOD:
      return gge_blocks_get_cost (step, GGE_TYPE_I64, 8);
    default:
      return gge_blocks_get_cost (step, GGE_TYPE_I64, 0.5);
    }
}

bool
gge_integer_prepare (GgeStep *step, GgeError *error)
{
  Integer *integer = step->data =
      gge_step_alloc (step, sizeof *integer + step->n_inputs * sizeof (GgeLayout), error);

  if (!integer)
    return false;

  for (int i = 0; i < step->n_inputs; i++)
    gge_layout_init_broadcast (&integer->layouts[i], gge_step_input (step, i), &step->out.shape);
  gge_tiling_add_stage (&integer->tiling, step, run_integer);
  return true;
}
