/* What becomes of a result: an elementwise program runs on it, it is stored, and a copy may go into
 * state. The program is made of specialization constants, so the driver compiles it to plain code. */
#include "functions.glsl"
#include "report.glsl"

#define EIGHT(F, first) F (first, 0) F (first, 1) F (first, 2) F (first, 3) F (first, 4) F (first, 5) F (first, 6) F (first, 7)

#define DECLARE_OPERAND(unused, i) SLOT (OPERAND_##i, GGE_VK_SLOT_PROGRAM + i);
#define DECLARE_CODE(first, i) layout (constant_id = GGE_VK_CONSTANT_CODE + first + i) const uint CODE_##first##_##i = 0;
EIGHT (DECLARE_OPERAND, 0)
EIGHT (DECLARE_CODE, 0)
EIGHT (DECLARE_CODE, 8)
layout (constant_id = GGE_VK_CONSTANT_CODE_LENGTH) const int CODE_LENGTH = 0;

/* The first operand of a program that is not in memory is @value, and any other is @second.
 *
 * Drivers inline before they specialize. Loops that they unroll afterwards compile several times
 * faster than a call of apply() for each instruction that there might be. */
float
run_program (ivec4 at, float value, float second)
{
  float registers[24];

  if (CODE_LENGTH == 0)
    return value;

#define PICK_OPERAND(unused, j) i == j ? OPERAND_##j :
#define PICK_CODE(first, j) i == first + j ? CODE_##first##_##j :
  [[unroll]] for (int i = 0; i < 8; i++)
    {
      uint operand = EIGHT (PICK_OPERAND, 0) 0;

      registers[i] = operand != 0 ? load (operand, index_of (operand, at)) : i == 0 ? value : second;
    }
  [[unroll]] for (int i = 0; i < CODE_LENGTH; i++)
    {
      uint code = EIGHT (PICK_CODE, 0) EIGHT (PICK_CODE, 8) 0;

      registers[8 + i] = value = apply (code & 255u, registers[code >> 8 & 255u], registers[code >> 16]);
    }
  return value;
}

/* state_dims is the shape of the written value, with its axes in the order of the result's memory. */
void
copy_to_state (int index, float value)
{
  int position = find_position (params.state_dims[params.state_axis]);
  uint rest = uint (index);
  ivec4 at;

  [[unroll]] for (int axis = 3; axis >= 0; axis--)
    {
      at[axis] = int (rest % uint (params.state_dims[axis]));
      rest /= uint (params.state_dims[axis]);
      if (axis == params.state_axis)
        at[axis] = wrap_row (position + at[axis]);
    }
  if (position >= 0)
    store (STATE, index_of (STATE, at), value);
}

/* This is long until it is specialized, so a shader calls it in one place. */
void
finish (ivec4 at, float value, float second)
{
  int index = index_of (OUT, at);

  value = run_program (at, value, second);
  store (OUT, index, value);
  if (STATE != 0)
    copy_to_state (params.out_origin + index - LAYOUT_OF (OUT).offset, value);
}
