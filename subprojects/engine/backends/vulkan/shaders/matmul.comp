#version 450
/* The tiled matrix product on plain arithmetic. A thread keeps ROWS / 8 rows by 8 columns of sums.
 *
 * With INTEGER_DOT the weights stay as levels, and each 32 elements of a row are rounded to bytes
 * with a scale, as on the CPU. */
#include "common.glsl"
#include "tile.glsl"

const int THREAD_ROWS = ROWS / 8;
const int LINES = COLUMNS + ROWS;

#ifdef INTEGER_DOT
#define LINE_SIZE 3 /* two runs of levels, and their scales */
#else
#define LINE_SIZE 8
#endif

/* Element i of line l is at i * LINES + l, so that neighbouring threads use different banks. The
 * columns come first. In the end, results pass through here. */
shared uvec4 panel[LINE_SIZE * LINES];

float sums[THREAD_ROWS * 8];

#define COLUMN(j) (THREAD % 16 + 16 * (j))
#define ROW(i) (THREAD / 16 + 8 * (i))

#ifdef INTEGER_DOT

/* OpSDot, by number, since older compilers have no name for it. */
spirv_instruction (extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019], id = 4450)
int dot_bytes (uint a, uint b, spirv_literal int format);

int
dot_runs (uvec4 a, uvec4 b)
{
  return dot_bytes (a.x, b.x, 0) + dot_bytes (a.y, b.y, 0) + dot_bytes (a.z, b.z, 0) + dot_bytes (a.w, b.w, 0);
}

void
quantize_row (int row, int k)
{
  uint peak = 0;
  float scale, factor;
  uvec4 runs[2];
  vec4 x[8];

  [[unroll]] for (int i = 0; i < 8; i++)
    {
      uvec4 bits;

      x[i] = load_x (row, k + 4 * i);
      bits = floatBitsToUint (x[i]) & 0x7fffffffu;
      peak = max (peak, max (max (bits.x, bits.y), max (bits.z, bits.w)));
    }

  /* An infinity or NaN reaches the result through the scale. */
  scale = uintBitsToFloat (peak) / 127;
  factor = scale > 1e-37 ? 1 / scale : 0;
  [[unroll]] for (int i = 0; i < 8; i++)
    {
      uvec4 levels = (uvec4 (ivec4 (roundEven (x[i] * factor))) & 255u) << uvec4 (0, 8, 16, 24);

      runs[i / 4][i % 4] = levels.x | levels.y | levels.z | levels.w;
    }

  panel[COLUMNS + row] = runs[0];
  panel[LINES + COLUMNS + row] = runs[1];
  panel[2 * LINES + COLUMNS + row] = floatBitsToUint (scale * vec4 (1, 1, dot_runs (runs[0], uvec4 (0x01010101u)), dot_runs (runs[1], uvec4 (0x01010101u))));
}

void
load_panel (int column_start, int k)
{
  Run a, b;

  decode (WEIGHTS, column_start + k, a, b);
  panel[THREAD] = a.levels;
  panel[LINES + THREAD] = b.levels;
  panel[2 * LINES + THREAD] = floatBitsToUint (vec4 (a.scale, b.scale, a.offset, b.offset));
  if (THREAD < ROWS)
    quantize_row (THREAD, k);
}

/* Four columns at a time, to spare registers. */
void
multiply_panel ()
{
  [[unroll]] for (int first = 0; first < 8; first += 4)
    {
      uvec4 low[4], high[4];
      vec4 scales[4];

      [[unroll]] for (int j = 0; j < 4; j++)
        {
          low[j] = panel[COLUMN (first + j)];
          high[j] = panel[LINES + COLUMN (first + j)];
          scales[j] = uintBitsToFloat (panel[2 * LINES + COLUMN (first + j)]);
        }
      [[unroll]] for (int i = 0; i < THREAD_ROWS; i++)
        {
          uvec4 x_low = panel[COLUMNS + ROW (i)], x_high = panel[LINES + COLUMNS + ROW (i)];
          vec4 x = uintBitsToFloat (panel[2 * LINES + COLUMNS + ROW (i)]);

          [[unroll]] for (int j = 0; j < 4; j++)
            {
              int a = dot_runs (x_low, low[j]), b = dot_runs (x_high, high[j]);
              float sum = sums[8 * i + first + j];

              if (has_short_groups (WEIGHTS))
                sum = dot_add (vec4 (vec2 (a, b) * x.x, x.zw), scales[j], sum);
              else
                sum = fma (float (a + b) * x.x, scales[j].x, has_signed_levels (WEIGHTS) ? sum : fma (x.z + x.w, scales[j].z, sum));
              sums[8 * i + first + j] = sum;
            }
        }
    }
}

#else

void
load_panel (int column_start, int k)
{
  FOR_EACH_WEIGHTS (column_start, k, panel[i * LINES + THREAD] = floatBitsToUint (w))
  for (int item = THREAD; item < 8 * ROWS; item += N_THREADS)
    panel[item / ROWS * LINES + COLUMNS + item % ROWS] = floatBitsToUint (load_x (item % ROWS, k + item / ROWS * 4));
}

void
multiply_panel ()
{
  [[dont_unroll]] for (int start = 0; start < 8 * LINES; start += LINES)
    {
      vec4 w[8];

      [[unroll]] for (int j = 0; j < 8; j++)
        w[j] = uintBitsToFloat (panel[start + COLUMN (j)]);
      [[unroll]] for (int i = 0; i < THREAD_ROWS; i++)
        {
          vec4 x = uintBitsToFloat (panel[start + COLUMNS + ROW (i)]);

          [[unroll]] for (int j = 0; j < 8; j++)
            sums[8 * i + j] = dot_add (x, w[j], sums[8 * i + j]);
        }
    }
}

#endif

void
main ()
{
  int column_start;

  if (!open_tile ())
    return;

  column_start = find_column (THREAD);
  [[unroll]] for (int i = 0; i < THREAD_ROWS * 8; i++)
    sums[i] = 0;
  [[dont_unroll]] for (int k = 0; k < DEPTH; k += 32)
    {
      load_panel (column_start, k);
      barrier ();
      multiply_panel ();
      barrier ();
    }

  /* Sums stay in registers only if their indices are constant, and the epilogue is too long to be
   * unrolled. So each round moves eight rows down, and gives each thread a column of them. */
  [[dont_unroll]] for (int round = 0; round < THREAD_ROWS; round++)
    {
      panel[2 * THREAD] = floatBitsToUint (vec4 (sums[0], sums[1], sums[2], sums[3]));
      panel[2 * THREAD + 1] = floatBitsToUint (vec4 (sums[4], sums[5], sums[6], sums[7]));
      [[unroll]] for (int i = 8; i < THREAD_ROWS * 8; i++)
        sums[i - 8] = sums[i];
      barrier ();
      [[dont_unroll]] for (int row = 0; row < 8; row++)
        finish_result (8 * round + row, THREAD, uintBitsToFloat (panel[2 * (16 * row + THREAD % 16) + THREAD / 64][THREAD / 16 % 4]));
      barrier ();
    }
}
