#version 450
/* Writes floats into state of Q8_0, a block for each thread. The result is addressed as U16. */
#include "common.glsl"
#include "report.glsl"

SLOT (X, 0);

void
main ()
{
  int stride = LAYOUT_OF (X).inner_stride, from, to;
  uint peak = 0, scale;
  float wanted, factor;
  ivec4 at;

  if (!locate_element (at))
    return;
  if (!locate_in_state (at, to))
    return;

  from = index_of (X, at);
  [[dont_unroll]] for (int i = 0; i < 32; i++)
    peak = max (peak, magnitude_bits (load (X, from + i * stride)));

  /* Rounded up, so that the levels reach the peak. A block that Q8_0 cannot hold becomes NaN. */
  wanted = uintBitsToFloat (peak) / 127;
  scale = round_to_f16 (wanted);
  scale += uint (unpack_scale (scale) < wanted);
  if (!(wanted <= F16_MAX))
    scale = 0x7e00u;
  factor = scale == 0 || scale == 0x7e00u ? 0 : 1 / unpack_scale (scale);

  store_bits (OUT, to, uvec2 (scale, 0));
  [[dont_unroll]] for (int i = 0; i < 16; i++)
    {
      vec2 pair = vec2 (load (X, from + 2 * i * stride), load (X, from + (2 * i + 1) * stride));
      uvec2 levels = uvec2 (ivec2 (roundEven (pair * factor))) & 255u;

      store_bits (OUT, to + 1 + i, uvec2 (levels.x | levels.y << 8, 0));
    }
}
