#version 450
/* Moves elements, and converts them if the types differ: copy, cast, concat, take, where and write.
 * The outer axis is the one that an index or position picks from, and a dispatch may have only a
 * part of it. */
#include "common.glsl"
#include "quantized.glsl"
#include "report.glsl"

SLOT (X, 0);
SLOT (CHOICE, 1); /* the indices, or the condition */
SLOT (OTHER, 2);  /* where the condition is false */
OPTION (MODE, 0);

#define AXIS_LENGTH params.args[0].x

float
load_any (uint operand, int index)
{
  uint type = TYPE_OF (operand), bits;

  if (type <= GGE_VK_TYPE_BF16)
    return load (operand, index);
  if (IS_QUANTIZED (operand))
    {
      Run a, b;

      decode (operand, index & ~31, a, b);
      if ((index & 16) != 0)
        a = b;
      return expand (operand, a, index >> 2 & 3)[index & 3];
    }

  bits = load_bits (operand, index).x;
  if (type == GGE_VK_TYPE_I8 || type == GGE_VK_TYPE_I16 || type == GGE_VK_TYPE_I32)
    return float (bitfieldExtract (int (bits), 0, int (8 * size_of (operand))));
  return float (type == GGE_VK_TYPE_BOOL ? min (bits, 1) : bits);
}

void
move (int to, uint operand, int from)
{
  if (TYPE_OF (operand) == TYPE_OF (OUT))
    store_bits (OUT, to, load_bits (operand, from));
  else
    store (OUT, to, load_any (operand, from));
}

void
main ()
{
  ivec4 at;
  int to, from;

  load_codebook (X);
  if (!locate_element (at))
    return;
  to = index_of (OUT, at);
  from = index_of (X, at);

  if (MODE == GGE_VK_COPY_TAKE)
    {
      ivec2 index = load_integer (CHOICE, index_of (CHOICE, at));
      int row = (index.x < 0 ? index.x + AXIS_LENGTH : index.x) - params.outer_first;

      if (pass_on_failure ())
        return;
      if (!is_within (index, -AXIS_LENGTH, AXIS_LENGTH - 1))
        {
          report (params.step, index);
          return;
        }
      if (row < 0 || row >= params.outer_dim)
        return;
      from += row * LAYOUT_OF (X).outer_stride;
    }
  else if (MODE == GGE_VK_COPY_WRITE)
    {
      if (!locate_in_state (at, to))
        return;
    }
  else if (MODE == GGE_VK_COPY_WHERE)
    {
      if (load_bits (CHOICE, index_of (CHOICE, at)).x == 0)
        {
          move (to, OTHER, index_of (OTHER, at));
          return;
        }
    }
  move (to, X, from);
}
