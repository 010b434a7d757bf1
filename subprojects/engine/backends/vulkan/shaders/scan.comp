#version 450
/* Linear attention. The grid's last axis is the state's columns, and the others are the heads. A
 * workgroup keeps some columns in registers while it goes through the tokens, which are the inner
 * axis. Each thread has every N_SHARES-th row of one column. */
#include "common.glsl"

SLOT (QUERY, 0);
SLOT (KEY, 1);
SLOT (VALUE, 2);
SLOT (OLD_STATE, 3);
SLOT (LOG_DECAY, 4);
SLOT (BETA, 5);
OPTION (KEY_SIZE, 0);

#define N_TOKENS params.args[0].x
#define COLUMNS GGE_VK_SCAN_COLUMNS

const int N_SHARES = GGE_VK_GROUP_SIZE / COLUMNS;
const int N_ROWS = (KEY_SIZE + N_SHARES - 1) / N_SHARES;

shared float queries[N_ROWS * N_SHARES];
shared float keys[N_ROWS * N_SHARES];
shared float recalled[GGE_VK_GROUP_SIZE];
shared float outputs[GGE_VK_GROUP_SIZE];

#define ROW(i) ((i) * N_SHARES + THREAD / COLUMNS)
#define AT(operand, i) (index_of (operand, at) + (i) * LAYOUT_OF (operand).inner_stride)

void
main ()
{
  ivec4 at = locate_tile () + ivec4 (0, 0, 0, THREAD % COLUMNS);
  bool exists = at.w < params.dims.w;
  float state[N_ROWS];

  at.w = min (at.w, params.dims.w - 1);
  [[unroll]] for (int i = 0; i < N_ROWS; i++)
    state[i] = ROW (i) < KEY_SIZE ? load (OLD_STATE, AT (OLD_STATE, ROW (i))) : 0;

  [[dont_unroll]] for (int token = 0; token < N_TOKENS; token++)
    {
      float decay = exp (load (LOG_DECAY, AT (LOG_DECAY, token)));
      float update = load (VALUE, AT (VALUE, token)), sum = 0;

      for (int i = THREAD; i < N_ROWS * N_SHARES; i += N_THREADS)
        {
          queries[i] = i < KEY_SIZE ? load (QUERY, AT (QUERY, token) + i) : 0;
          keys[i] = i < KEY_SIZE ? load (KEY, AT (KEY, token) + i) : 0;
        }
      barrier ();

      if (BETA != 0)
        {
          [[unroll]] for (int i = 0; i < N_ROWS; i++)
            sum = fma (keys[ROW (i)], state[i], sum);
          recalled[THREAD] = sum;
          barrier ();
          sum = 0;
          [[unroll]] for (int i = 0; i < N_SHARES; i++)
            sum += recalled[i * COLUMNS + THREAD % COLUMNS];
          update = load (BETA, AT (BETA, token)) * (update - decay * sum);
          sum = 0;
        }

      [[unroll]] for (int i = 0; i < N_ROWS; i++)
        {
          state[i] = fma (keys[ROW (i)], update, decay * state[i]);
          sum = fma (queries[ROW (i)], state[i], sum);
        }
      outputs[THREAD] = sum;
      barrier ();

      if (THREAD < COLUMNS && exists)
        {
          [[unroll]] for (int i = 1; i < N_SHARES; i++)
            sum += outputs[i * COLUMNS + THREAD];
          store (OUT, AT (OUT, token), sum);
        }
    }

  [[unroll]] for (int i = 0; i < N_ROWS; i++)
    if (exists && ROW (i) < KEY_SIZE)
      store (SECOND_OUT, AT (SECOND_OUT, ROW (i)), state[i]);
}
