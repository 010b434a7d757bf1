/* Finds the start of an epilogue that oneDNN can apply itself: a bias, an activation, or both. */
#include "backends/onednn/onednn-private.h"
#include "ops/elementwise/elementwise.h"

/* The argument that stands for the product after @n_taken instructions. */
static int
get_running_value (int n_taken)
{
  return n_taken == 0 ? 0 : GGE_MAX_OPERANDS + n_taken - 1;
}

static bool
reads (const GgeInstruction *instruction, int value)
{
  return instruction->args[0] == value ||
         (instruction->fn >= GGE_FN_FIRST_BINARY && instruction->args[1] == value);
}

/* A post-op overwrites its argument, so no later instruction may need that. */
static bool
can_take (const GgeProgram *program, int index)
{
  int value = get_running_value (index);

  if (index >= program->n_instructions || !reads (&program->code[index], value))
    return false;

  for (int i = index + 1; i < program->n_instructions; i++)
    if (reads (&program->code[i], value))
      return false;
  return true;
}

static int
find_bias_input (const GgeStep *step, int64_t n_columns)
{
  const GgeInstruction *first = &step->epilogue->code[0];
  int operand = first->args[0] == 0 ? first->args[1] : first->args[0];
  int input = step->n_inputs + operand - 1;
  const GgeView *bias;

  if (first->fn != GGE_FN_ADD || operand == 0 || !can_take (step->epilogue, 0) ||
      !gge_step_is_aligned_f32 (step->inputs[input]))
    return 0;

  bias = gge_step_input (step, input);
  if (gge_shape_count (&bias->shape) != n_columns || !gge_view_has_rows (bias))
    return 0;
  return n_columns == 1 || bias->shape.dims[bias->shape.rank - 1] == n_columns ? input : 0;
}

/* ReLU stays in the epilogue, as oneDNN's turns NaN into 0. */
static GgeDnnlActivation
get_activation (GgeFn fn)
{
  static const GgeDnnlActivation activations[GGE_N_FNS] = {
    [GGE_FN_GELU] = GGE_DNNL_GELU, [GGE_FN_GELU_TANH] = GGE_DNNL_GELU_TANH,
    [GGE_FN_SILU] = GGE_DNNL_SILU, [GGE_FN_SIGMOID] = GGE_DNNL_SIGMOID,
    [GGE_FN_TANH] = GGE_DNNL_TANH,
  };

  return activations[fn];
}

/* Operands keep their numbers, as the step keeps its inputs. */
static void
drop_instructions (GgeProgram *rest, const GgeProgram *program, int n_taken)
{
  rest->n_operands = program->n_operands;
  rest->n_instructions = program->n_instructions - n_taken;

  for (int i = 0; i < rest->n_instructions; i++)
    {
      rest->code[i] = program->code[n_taken + i];
      for (int j = 0; j < 2; j++)
        {
          uint8_t *arg = &rest->code[i].args[j];

          if (*arg == get_running_value (n_taken))
            *arg = 0;
          else if (*arg >= GGE_MAX_OPERANDS)
            *arg = (uint8_t) (*arg - n_taken);
        }
    }
}

bool
gge_dnnl_take_post_ops (GgeStep *step, int64_t n_columns, GgeDnnlPostOps *post_ops, GgeError *error)
{
  const GgeProgram *program = step->epilogue;
  GgeProgram *rest = NULL;
  int n_taken;

  if (!program)
    return true;

  post_ops->bias_input = find_bias_input (step, n_columns);
  n_taken = post_ops->bias_input != 0;
  if (can_take (program, n_taken))
    post_ops->activation = get_activation (program->code[n_taken].fn);
  n_taken += post_ops->activation != GGE_DNNL_NO_ACTIVATION;

  if (n_taken < program->n_instructions)
    {
      rest = gge_step_alloc (step, sizeof *rest, error);
      if (!rest)
        return false;
      drop_instructions (rest, program, n_taken);
    }
  step->epilogue = rest;
  return true;
}
