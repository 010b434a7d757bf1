/* Bad indices and positions. A dispatch that checks any has a report of its own, which starts as
 * zeros: the number of the step that failed, a word of padding, and the bad value. It also passes
 * on what the dispatches before the last barrier have reported. So no two dispatches that may
 * overlap write the same memory, and the last reports tell about the whole run. */

#define REPORT out_words[GGE_VK_SLOT_REPORT - GGE_VK_N_INPUTS].at

void
report (uint step, ivec2 value)
{
  /* Of the dispatches that would all find the same, only one has a report. */
  if (params.step != 0 && atomicCompSwap (REPORT[0], 0, step) == 0)
    {
      REPORT[2] = uint (value.x);
      REPORT[3] = uint (value.y);
    }
}

/* Whether the run has failed already. Each shader that may report calls this first. */
bool
pass_on_failure ()
{
  [[dont_unroll]] for (int i = 0; i < params.n_earlier; i++)
    {
      uvec4 earlier = quads[GGE_VK_SLOT_EARLIER].at[i * params.layouts[GGE_VK_SLOT_EARLIER].inner_stride];

      if (earlier.x != 0)
        {
          report (earlier.x, ivec2 (earlier.zw));
          return true;
        }
    }
  return false;
}

/* The row of the state at which a write of @n_rows starts, or -1 if it must write nothing. */
int
find_position (int n_rows)
{
  ivec2 position = load_integer (POSITION, LAYOUT_OF (POSITION).offset);

  if (pass_on_failure ())
    return -1;
  if (params.state_is_ring != 0 && position.y >= 0)
    return remainder_of (position, params.state_length);
  if (params.state_is_ring == 0 && is_within (position, 0, params.state_length - n_rows))
    return position.x;

  report (params.state_step, position);
  return -1;
}

int
wrap_row (int row)
{
  return row < params.state_length ? row : row - params.state_length;
}

/* Where a plain write puts the element @at of its value. False if that is not in the rows of the
 * state that this dispatch has. */
bool
locate_in_state (ivec4 at, out int index)
{
  int position = find_position (params.args[0].x);
  int row = params.state_axis < 0 ? 0 : (params.first + at)[params.state_axis];

  row = wrap_row (position + row) - params.outer_first;
  index = index_of (OUT, at) + row * LAYOUT_OF (OUT).outer_stride;
  return position >= 0 && row >= 0 && row < params.outer_dim;
}
