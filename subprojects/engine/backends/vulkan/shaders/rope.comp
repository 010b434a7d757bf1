#version 450
/* RoPE, with a thread for each element. With NORM_WEIGHTS, a workgroup takes a row, and first does
 * the RMS norm that many models have before it.
 *
 * An angle of thousands of radians has no digits left in F32, and GLSL's sine is good to only
 * eleven bits. So angles are fractions of a turn in 64 bits, which wrap exactly. */
#include "common.glsl"
#include "finish.glsl"
#include "workgroup.glsl"

SLOT (X, 0);
SLOT (POSITIONS, 1);
SLOT (FREQUENCIES, 2);
SLOT (NORM_WEIGHTS, 3);
OPTION (IS_ADJACENT, 0);

#define N_PAIRS params.args[0].x
#define EPSILON intBitsToFloat (params.args[0].y)

/* 32 binary digits of 1 / (2 pi), the first of which is worth 2^-(@start + 1). */
uint
get_digits (int start)
{
  const uint digits[] = { 0, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u, 0x7f9458eau };
  int word = (start >> 5) + 1, shift = start & 31;

  return word < 0 ? 0 : digits[word] << shift | digits[word + 1] >> 31 - shift >> 1;
}

/* The low 64 bits of a product. */
uvec2
multiply (uvec2 a, uvec2 b)
{
  uvec2 product;

  umulExtended (a.x, b.x, product.y, product.x);
  product.y += a.x * b.y + a.y * b.x;
  return product;
}

/* For the magnitude of a finite number of radians. */
uvec2
to_turns (float radians)
{
  uint bits = magnitude_bits (radians), mantissa = bits & 0x7fffffu | 0x800000u, carry;
  int exponent = int (bits >> 23) - 150;
  uvec2 turns = multiply (uvec2 (get_digits (exponent + 32), get_digits (exponent)), uvec2 (mantissa, 0));
  uint rest = multiply (uvec2 (get_digits (exponent + 64), 0), uvec2 (mantissa, 0)).y;

  turns.x = uaddCarry (turns.x, rest, carry);
  return uvec2 (turns.x, turns.y + carry);
}

/* The cosine and the sine, by their series within an eighth of a turn of an axis. */
vec2
get_rotation (ivec2 position, float frequency)
{
  uint turns = multiply (uvec2 (position), to_turns (frequency)).y;
  uint quarter = turns + 0x20000000u >> 30;
  float x = float (int (turns - (quarter << 30))) * 1.4629180792671596e-9, t = x * x;
  vec2 rotation = vec2 (1 + t * (-1.0 / 2 + t * (1.0 / 24 + t * (-1.0 / 720 + t / 40320))),
                        x * (1 + t * (-1.0 / 6 + t * (1.0 / 120 + t * (-1.0 / 5040 + t / 362880)))));

  if ((quarter & 1u) != 0)
    rotation = vec2 (-rotation.y, rotation.x);
  if ((quarter & 2u) != 0)
    rotation = -rotation;
  if (frequency < 0)
    rotation.y = -rotation.y;
  return magnitude_bits (frequency) < 0x7f800000u ? rotation : vec2 (NAN);
}

float norm_factor;

float
load_x (ivec4 at)
{
  float x = load (X, index_of (X, at));

  return NORM_WEIGHTS != 0 ? x * norm_factor * load (NORM_WEIGHTS, index_of (NORM_WEIGHTS, at)) : x;
}

void
main ()
{
  int end = params.dims.w;
  ivec4 at;

  if (NORM_WEIGHTS != 0)
    {
      float total = 0;

      at = locate_tile ();
      [[dont_unroll]] for (at.w = THREAD; at.w < end; at.w += N_THREADS)
        {
          float x = load (X, index_of (X, at));

          total = fma (x, x, total);
        }
      norm_factor = 1 / sqrt (workgroup_sum (total) / float (end) + EPSILON);
      at.w = THREAD;
    }
  else
    end = locate_element (at) ? at.w + 1 : 0;

  /* The last axis is never cut, so an element's partner is in reach. */
  [[dont_unroll]] for (; at.w < end; at.w += N_THREADS)
    {
      float value = load_x (at);

      if (NORM_WEIGHTS != 0)
        store (SECOND_OUT, index_of (SECOND_OUT, at), value);
      if (at.w < 2 * N_PAIRS)
        {
          bool is_second = IS_ADJACENT != 0 ? (at.w & 1) != 0 : at.w >= N_PAIRS;
          int distance = IS_ADJACENT != 0 ? 1 : N_PAIRS;
          int pair = IS_ADJACENT != 0 ? at.w >> 1 : is_second ? at.w - N_PAIRS : at.w;
          float partner = load_x (ivec4 (at.xyz, is_second ? at.w - distance : at.w + distance));
          vec2 rotation = get_rotation (load_integer (POSITIONS, index_of (POSITIONS, at)), load (FREQUENCIES, LAYOUT_OF (FREQUENCIES).offset + pair));

          value = value * rotation.x + (is_second ? partner : -partner) * rotation.y;
        }
      finish (at, value, 0);
    }
}
