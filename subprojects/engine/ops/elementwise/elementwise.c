/* An operator for each elementwise function: which types it takes, and who computes it. */
#include "ops/elementwise/elementwise.h"

#include "base/i18n.h"
#include "ops/elementwise/integer.h"
#include "ops/elementwise/program.h"
#include "ops/support/blocks.h"

typedef enum
{
  REALS = 1 << 0,
  INTEGERS = 1 << 1,
  BOOLS = 1 << 2,
  NUMBERS = REALS | INTEGERS,
  ANY = NUMBERS | BOOLS,

  /* Without one of these, the result has the type of the operands. */
  GIVES_BOOL = 1 << 3,
  GIVES_REAL = 1 << 4,
} Signature;

#define FUNCTIONS(F)                                                                               \
  F (NEGATIVE, "negative", NUMBERS)                                                                \
  F (ABS, "abs", ANY)                                                                              \
  F (SIGN, "sign", NUMBERS)                                                                        \
  F (SQUARE, "square", NUMBERS)                                                                    \
  F (RELU, "relu", NUMBERS)                                                                        \
  F (FLOOR, "floor", NUMBERS)                                                                      \
  F (CEIL, "ceil", NUMBERS)                                                                        \
  F (ROUND, "round", NUMBERS)                                                                      \
  F (SQRT, "sqrt", REALS)                                                                          \
  F (RSQRT, "rsqrt", REALS)                                                                        \
  F (RECIPROCAL, "reciprocal", REALS)                                                              \
  F (EXP, "exp", REALS)                                                                            \
  F (LOG, "log", REALS)                                                                            \
  F (SIN, "sin", REALS)                                                                            \
  F (COS, "cos", REALS)                                                                            \
  F (TAN, "tan", REALS)                                                                            \
  F (ARCSIN, "arcsin", REALS)                                                                      \
  F (ARCCOS, "arccos", REALS)                                                                      \
  F (ARCTAN, "arctan", REALS)                                                                      \
  F (SINH, "sinh", REALS)                                                                          \
  F (COSH, "cosh", REALS)                                                                          \
  F (TANH, "tanh", REALS)                                                                          \
  F (ARCSINH, "arcsinh", REALS)                                                                    \
  F (ARCCOSH, "arccosh", REALS)                                                                    \
  F (ARCTANH, "arctanh", REALS)                                                                    \
  F (ERF, "erf", REALS)                                                                            \
  F (SIGMOID, "sigmoid", REALS)                                                                    \
  F (SOFTPLUS, "softplus", REALS)                                                                  \
  F (SILU, "silu", REALS)                                                                          \
  F (GELU, "gelu", REALS)                                                                          \
  F (GELU_TANH, "gelu_tanh", REALS)                                                                \
  F (ISNAN, "isnan", ANY | GIVES_BOOL)                                                             \
  F (ISINF, "isinf", ANY | GIVES_BOOL)                                                             \
  F (LOGICAL_NOT, "logical_not", ANY | GIVES_BOOL)                                                 \
  F (BITWISE_NOT, "bitwise_not", INTEGERS | BOOLS)                                                 \
  F (ADD, "add", ANY)                                                                              \
  F (SUBTRACT, "subtract", NUMBERS)                                                                \
  F (MULTIPLY, "multiply", ANY)                                                                    \
  F (DIVIDE, "divide", ANY | GIVES_REAL)                                                           \
  F (FLOOR_DIVIDE, "floor_divide", NUMBERS)                                                        \
  F (REMAINDER, "remainder", NUMBERS)                                                              \
  F (FMOD, "fmod", NUMBERS)                                                                        \
  F (POWER, "power", NUMBERS)                                                                      \
  F (MAXIMUM, "maximum", ANY)                                                                      \
  F (MINIMUM, "minimum", ANY)                                                                      \
  F (EQUAL, "equal", ANY | GIVES_BOOL)                                                             \
  F (NOT_EQUAL, "not_equal", ANY | GIVES_BOOL)                                                     \
  F (LESS, "less", ANY | GIVES_BOOL)                                                               \
  F (LESS_EQUAL, "less_equal", ANY | GIVES_BOOL)                                                   \
  F (GREATER, "greater", ANY | GIVES_BOOL)                                                         \
  F (GREATER_EQUAL, "greater_equal", ANY | GIVES_BOOL)                                             \
  F (LOGICAL_AND, "logical_and", ANY | GIVES_BOOL)                                                 \
  F (LOGICAL_OR, "logical_or", ANY | GIVES_BOOL)                                                   \
  F (LOGICAL_XOR, "logical_xor", ANY | GIVES_BOOL)                                                 \
  F (BITWISE_AND, "bitwise_and", INTEGERS | BOOLS)                                                 \
  F (BITWISE_OR, "bitwise_or", INTEGERS | BOOLS)                                                   \
  F (BITWISE_XOR, "bitwise_xor", INTEGERS | BOOLS)                                                 \
  F (LEFT_SHIFT, "left_shift", INTEGERS)                                                           \
  F (RIGHT_SHIFT, "right_shift", INTEGERS)

#define SIGNATURE(fn, text, signature) [GGE_FN_##fn] = (signature),
static const uint8_t signatures[GGE_N_FNS] = { FUNCTIONS (SIGNATURE) };

static bool
elementwise_infer (GgeNode *node, GgeError *error)
{
  Signature signature = signatures[node->op->variant];
  Signature given;

  if (!gge_node_infer_common_type (node, 0, error) || !gge_node_infer_broadcast (node, error))
    return false;

  given = gge_type_is_real (node->type)      ? REALS
          : gge_type_is_integer (node->type) ? INTEGERS
                                             : BOOLS;
  if (!(signature & given))
    return gge_node_fail (node, error, GGE_ERROR_TYPE,
                          signature & INTEGERS
                              ? _ ("not defined for %s; cast to an integer type first")
                              : _ ("not defined for %s; cast to F32 first"),
                          gge_types[node->type].name);

  if (signature & GIVES_BOOL)
    node->type = GGE_TYPE_BOOL;
  else if (signature & GIVES_REAL && given != REALS)
    node->type = GGE_TYPE_F32;
  return true;
}

static bool
narrowing_infer (GgeNode *node, GgeError *error)
{
  if (!elementwise_infer (node, error))
    return false;
  node->type = node->inputs[0]->type;
  return true;
}

/* Sets @program to the step's function, unless that is computed in integers. */
static bool
get_program (const GgeStep *step, GgeProgram *program)
{
  *program = (GgeProgram){
    .n_operands = step->n_inputs,
    .n_instructions = 1,
    .code = { { (uint8_t) step->op->variant, { 0, 1 } } },
  };
  return gge_type_is_real (gge_step_input (step, 0)->type) || gge_type_is_real (step->out.type);
}

static double
elementwise_cost (const GgeStep *step)
{
  GgeProgram program;

  return get_program (step, &program) ? gge_program_get_cost (&program, step)
                                      : gge_integer_get_cost (step);
}

static bool
elementwise_prepare (GgeStep *step, GgeError *error)
{
  GgeProgram program;

  return get_program (step, &program) ? gge_program_prepare (&program, step, error)
                                      : gge_integer_prepare (step, error);
}

#define DESCRIBE(fn, text, shape_rule)                                                             \
  [GGE_FN_##fn] = {                                                                                \
    .name = (text),                                                                                \
    .flags = GGE_OP_IN_PLACE,                                                                      \
    .variant = GGE_FN_##fn,                                                                        \
    .infer = (shape_rule),                                                                         \
    .cost = elementwise_cost,                                                                      \
    .prepare = elementwise_prepare,                                                                \
  },

#define OPERATOR(fn, text, signature) DESCRIBE (fn, text, elementwise_infer)
const GgeOp gge_ops_elementwise[GGE_N_FNS] = { FUNCTIONS (OPERATOR) };

#define NARROWING(fn, text, signature) DESCRIBE (fn, text, narrowing_infer)
const GgeOp gge_ops_narrowing[GGE_N_FNS] = { FUNCTIONS (NARROWING) };
