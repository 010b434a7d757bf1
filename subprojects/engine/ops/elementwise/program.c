/* The interpreter of elementwise programs. It takes a block of elements through all instructions
 * before it turns to the next, so memory is read and written once. Only the last instruction
 * writes to the result, which may therefore be any of the operands. */
#include "ops/elementwise/program.h"

#include "kernels/kernels.h"
#include "ops/support/blocks.h"

#include <math.h>

#define N_VALUES (GGE_MAX_OPERANDS + GGE_MAX_INSTRUCTIONS)
/* A chain has no temporaries, so more elements stay in L1. */
#define CHAIN_BLOCK 2048
/* How many elements ahead an epilogue fetches its operands. */
#define PREFETCH_LENGTH 1024

typedef struct
{
  const GgeView *view;
  GgeLayout layout;
} Operand;

typedef struct
{
  GgeTiling tiling;
  GgeProgram program;
  uint8_t slots[N_VALUES]; /* the buffer of each value */
  Operand operands[];
} Machine;

/* The values of one operand or instruction in the current block. */
typedef struct
{
  const float *data;
  bool is_scalar; /* all equal, and only the first is there */
} Value;

static inline int
get_arity (const GgeInstruction *instruction)
{
  return instruction->fn < GGE_FN_FIRST_BINARY ? 1 : 2;
}

static inline Value
read_operand (const Operand *operand, GgeCursor *cursor, int64_t n, float *buffer)
{
  const GgeView *view = operand->view;
  const float *data = buffer;

  if (operand->layout.axes[0].stride != 0 || n > gge_cursor_get_left (cursor))
    return (Value){ gge_cursor_read (cursor, view, GGE_TYPE_F32, n, buffer), false };

  if (view->type == GGE_TYPE_F32)
    data = (const float *) view->data + cursor->offset;
  else
    gge_load_f32 (view, cursor->offset, 1, 1, buffer);
  gge_cursor_advance (cursor, n);
  return (Value){ data, true };
}

static inline Value
execute (const GgeInstruction *instruction, const Value *values, int64_t n, float *out)
{
  const GgeRowFunc *forms = gge_kernels.vector.rows[instruction->fn].forms;
  Value a = values[instruction->args[0]];
  Value b = values[instruction->args[get_arity (instruction) - 1]];

  if (a.is_scalar == b.is_scalar)
    forms[GGE_FORM_VECTORS](out, a.data, b.data, a.is_scalar ? 1 : n);
  else
    forms[a.is_scalar ? GGE_FORM_SCALAR_A : GGE_FORM_SCALAR_B](out, a.data, b.data, n);
  return (Value){ out, a.is_scalar && b.is_scalar };
}

/* Computes the elements of @out from @position up to @end. */
static void
machine_run (const Machine *machine, const GgeView *out, int64_t position, int64_t end)
{
  const GgeProgram *program = &machine->program;
  const uint8_t *slots = &machine->slots[GGE_MAX_OPERANDS];
  int last = program->n_instructions - 1;
  _Alignas(GGE_CACHE_LINE) float buffers[N_VALUES][GGE_BLOCK];
  GgeCursor cursors[GGE_MAX_OPERANDS];
  Value values[N_VALUES];

  for (int i = 0; i < program->n_operands; i++)
    gge_cursor_init (&cursors[i], &machine->operands[i].layout, position);

  for (int64_t n; position < end; position += n)
    {
      float *result =
          out->type == GGE_TYPE_F32 ? (float *) out->data + position : buffers[slots[last]];

      n = GGE_MIN (GGE_BLOCK, end - position);
      for (int i = 0; i < program->n_operands; i++)
        n = gge_cursor_limit (&cursors[i], n);
      for (int i = 0; i < program->n_operands; i++)
        values[i] = read_operand (&machine->operands[i], &cursors[i], n, buffers[i]);

      for (int i = 0; i < last; i++)
        values[GGE_MAX_OPERANDS + i] = execute (&program->code[i], values, n, buffers[slots[i]]);
      if (execute (&program->code[last], values, n, result).is_scalar)
        for (int64_t i = 1; i < n; i++)
          result[i] = result[0];

      if (out->type != GGE_TYPE_F32)
        gge_store_f32 (out, position, 1, n, result);
    }
}

/* Lets each instruction overwrite an argument that nothing reads afterwards. */
static void
assign_slots (const GgeProgram *program, uint8_t *slots)
{
  int last_reader[N_VALUES] = { 0 };

  for (int i = 0; i < N_VALUES; i++)
    slots[i] = (uint8_t) i;
  for (int i = 0; i < program->n_instructions; i++)
    for (int j = 0; j < get_arity (&program->code[i]); j++)
      last_reader[program->code[i].args[j]] = i;

  for (int i = 0; i < program->n_instructions; i++)
    for (int j = 0; j < get_arity (&program->code[i]); j++)
      if (last_reader[program->code[i].args[j]] == i)
        slots[GGE_MAX_OPERANDS + i] = slots[program->code[i].args[j]];
}

/* Operand i is input i + @shift of @step, except that @first stands for operand 0. */
static Machine *
machine_new (const GgeProgram *program,
             GgeStep *step,
             const GgeView *first,
             int shift,
             GgeError *error)
{
  Machine *machine =
      gge_step_alloc (step, sizeof *machine + program->n_operands * sizeof (Operand), error);

  if (!machine)
    return NULL;

  machine->program = *program;
  assign_slots (program, machine->slots);
  for (int i = 0; i < program->n_operands; i++)
    {
      Operand *operand = &machine->operands[i];

      operand->view = i == 0 ? first : gge_step_input (step, i + shift);
      gge_layout_init_broadcast (&operand->layout, operand->view, &step->out.shape);
    }
  return machine;
}

static void
run_machine (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Machine *machine = step->data;

  machine_run (machine, &step->out, tile * machine->tiling.length,
               gge_tiling_get_end (&machine->tiling, tile));
}

/* One function of dense or scalar F32 operands needs no interpreter: a tile is one kernel call. */
typedef struct
{
  GgeTiling tiling;
  GgeRowFunc kernel;
  const GgeView *views[2];
  int64_t strides[2];
  bool repeats[2]; /* one row that serves all, such as a bias */
} Call;

/* @column is where @first lies in a row that repeats. */
static inline void
call_run (const Call *call, float *out, int64_t first, int64_t column, int64_t n)
{
  const float *a = call->views[0]->data, *b = call->views[1]->data;

  call->kernel (out + first, a + (call->repeats[0] ? column : first * call->strides[0]),
                b + (call->repeats[1] ? column : first * call->strides[1]), n);
}

static void
run_call (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Call *call = step->data;
  int64_t first = tile * call->tiling.length;

  call_run (call, step->out.data, first, 0, gge_tiling_get_end (&call->tiling, tile) - first);
}

static inline int
get_arg (const GgeInstruction *instruction, int i)
{
  return instruction->args[GGE_MIN (i, get_arity (instruction) - 1)];
}

/* Completes a call whose views are set, or returns false if they do not allow one. Rows may
 * repeat if there is a @period, which is their common length, or 0 before the first. */
static bool
call_init (Call *call, GgeFn fn, const GgeView *out, int64_t *period)
{
  GgeForm form = GGE_FORM_VECTORS;

  for (int i = 0; i < 2; i++)
    {
      GgeLayout layout;

      gge_layout_init_broadcast (&layout, call->views[i], &out->shape);
      call->strides[i] = layout.axes[0].stride;
      call->repeats[i] = period && layout.rank == 2 && layout.axes[1].stride == 0 &&
                         layout.axes[0].length >= GGE_LONG_RUN &&
                         (*period == 0 || *period == layout.axes[0].length);
      if (call->repeats[i])
        *period = layout.axes[0].length;
      if (call->views[i]->type != GGE_TYPE_F32 || (layout.rank > 1 && !call->repeats[i]))
        return false;
      if (call->strides[i] == 0 && form == GGE_FORM_VECTORS)
        form = i == 0 ? GGE_FORM_SCALAR_A : GGE_FORM_SCALAR_B;
      else if (call->strides[i] != 1)
        return false;
    }
  call->kernel = gge_kernels.vector.rows[fn].forms[form];
  return out->type == GGE_TYPE_F32;
}

bool
gge_program_prepare (const GgeProgram *program, GgeStep *step, GgeError *error)
{
  Machine *machine;
  const GgeInstruction *code = program->code;
  Call direct = {
    .views = { gge_step_input (step, get_arg (code, 0)), gge_step_input (step, get_arg (code, 1)) },
  };

  if (program->n_instructions == 1 && call_init (&direct, code->fn, &step->out, NULL))
    {
      Call *call = step->data = gge_step_alloc (step, sizeof *call, error);

      if (!call)
        return false;
      *call = direct;
      gge_tiling_add_stage (&call->tiling, step, run_call);
      return true;
    }

  machine = step->data = machine_new (program, step, gge_step_input (step, 0), 0, error);
  if (!machine)
    return false;
  gge_tiling_add_stage (&machine->tiling, step, run_machine);
  return true;
}

static double
get_instructions_cost (const GgeProgram *program)
{
  double cost = 0;

  for (int i = 0; i < program->n_instructions; i++)
    cost += gge_kernels.vector.rows[program->code[i].fn].cost;
  return cost;
}

double
gge_program_get_cost (const GgeProgram *program, const GgeStep *step)
{
  return gge_blocks_get_cost (step, GGE_TYPE_F32, get_instructions_cost (program));
}

static double
fused_cost (const GgeStep *step)
{
  return gge_program_get_cost (step->params, step);
}

static bool
fused_prepare (GgeStep *step, GgeError *error)
{
  return gge_program_prepare (step->params, step, error);
}

const GgeOp gge_op_fused = {
  .name = "fused",
  .params_size = sizeof (GgeProgram),
  .flags = GGE_OP_IN_PLACE,
  .cost = fused_cost,
  .prepare = fused_prepare,
};

/* Most epilogues are a chain of calls, each of which works in place on what the last one left. */
typedef struct
{
  const Machine *machine; /* NULL for a chain */
  int64_t period;         /* of the operands that repeat, or 0 */
  int n_calls;
  Call calls[];
} Epilogue;

static bool
chain_init (Epilogue *epilogue, const GgeStep *step)
{
  for (int i = 0; i < epilogue->n_calls; i++)
    {
      const GgeInstruction *instruction = &step->epilogue->code[i];
      Call *call = &epilogue->calls[i];

      for (int j = 0; j < 2; j++)
        {
          int arg = get_arg (instruction, j);

          if (arg == (i == 0 ? 0 : GGE_MAX_OPERANDS + i - 1))
            call->views[j] = &step->out;
          else if (arg > 0 && arg < GGE_MAX_OPERANDS)
            call->views[j] = gge_step_input (step, step->n_inputs + arg - 1);
          else
            return false;
        }
      if ((call->views[0] != &step->out && call->views[1] != &step->out) ||
          !call_init (call, instruction->fn, &step->out, &epilogue->period))
        return false;
    }
  return true;
}

bool
gge_epilogue_prepare (GgeStep *step, GgeError *error)
{
  const GgeProgram *program = step->epilogue;
  Epilogue *epilogue;

  if (!program)
    return true;

  epilogue = step->epilogue_data =
      gge_step_alloc (step, sizeof *epilogue + program->n_instructions * sizeof (Call), error);
  if (!epilogue)
    return false;

  epilogue->n_calls = program->n_instructions;
  if (chain_init (epilogue, step))
    return true;

  epilogue->machine = machine_new (program, step, &step->out, step->n_inputs - 1, error);
  return epilogue->machine != NULL;
}

double
gge_epilogue_get_cost (const GgeStep *step)
{
  double cost;

  if (!step->epilogue)
    return 0;

  cost = get_instructions_cost (step->epilogue);
  for (int i = 1; i < step->epilogue->n_operands; i++)
    cost += gge_layout_get_read_cost (gge_step_input (step, step->n_inputs + i - 1),
                                      &step->out.shape, GGE_TYPE_F32);
  return cost;
}

/* Reads the scalar that a call compares the result with. Functions differ in what they make of NaN
 * and -0, so those are no bounds. */
static bool
read_bound (const Call *call, float *bound)
{
  if (call->strides[0] != 0 && call->strides[1] != 0)
    return false;
  *bound = *(const float *) call->views[call->strides[1] == 0]->data;
  return !isnan (*bound) && !(*bound == 0 && signbit (*bound));
}

bool
gge_epilogue_find_bounds (const GgeStep *step, GgeBounds *bounds)
{
  const Epilogue *epilogue = step->epilogue_data;
  const GgeInstruction *code;
  GgeBounds found = *bounds = (GgeBounds){ -INFINITY, INFINITY };

  if (!step->epilogue)
    return true;
  if (epilogue->machine)
    return false;

  code = step->epilogue->code;
  for (int i = 0; i < epilogue->n_calls; i++)
    if (i == 0 && code[i].fn == GGE_FN_RELU)
      found.low = 0;
    else if (i == 0 && code[i].fn == GGE_FN_MAXIMUM)
      {
        if (!read_bound (&epilogue->calls[i], &found.low))
          return false;
      }
    else if (i + 1 < epilogue->n_calls || code[i].fn != GGE_FN_MINIMUM ||
             !read_bound (&epilogue->calls[i], &found.high))
      return false;

  if (found.low > found.high)
    return false;
  *bounds = found;
  return true;
}

static inline void
chain_run (const Epilogue *epilogue, float *out, int64_t position, int64_t end)
{
  int64_t period = epilogue->period;
  int64_t column = period ? position % period : 0;

  for (int64_t n; position < end; position += n)
    {
      n = GGE_MIN (CHAIN_BLOCK, end - position);
      if (period)
        n = GGE_MIN (n, period - column);
      for (int i = 0; i < epilogue->n_calls; i++)
        call_run (&epilogue->calls[i], out, position, column, n);
      column = column + n == period ? 0 : column + n;
    }
}

/* The CPU does not foresee short rows of an operand such as a residual. */
static void
chain_prefetch (const Epilogue *epilogue, const GgeView *out, int64_t first, int64_t n)
{
  for (const Call *call = epilogue->calls; call < epilogue->calls + epilogue->n_calls; call++)
    for (int i = 0; i < 2; i++)
      if (call->views[i] != out && call->strides[i] == 1 && !call->repeats[i])
        for (int64_t j = 0; j < n; j += GGE_CACHE_LINE / sizeof (float))
          __builtin_prefetch ((const float *) call->views[i]->data + first + j);
}

void
gge_epilogue_apply (const GgeStep *step,
                    int64_t first,
                    int64_t n_rows,
                    int64_t row_stride,
                    int64_t n_columns)
{
  const Epilogue *epilogue = step->epilogue_data;

  if (!step->epilogue)
    return;

  if (row_stride == n_columns)
    {
      n_columns *= n_rows;
      n_rows = 1;
    }
  for (int64_t row = 0, ahead = 0; row < n_rows; row++, first += row_stride)
    if (epilogue->machine)
      machine_run (epilogue->machine, &step->out, first, first + n_columns);
    else
      {
        for (; n_rows > 1 && ahead < n_rows && (ahead - row + 1) * n_columns <= PREFETCH_LENGTH;
             ahead++)
          chain_prefetch (epilogue, &step->out, first + (ahead - row) * row_stride, n_columns);
        chain_run (epilogue, step->out.data, first, first + n_columns);
      }
}
