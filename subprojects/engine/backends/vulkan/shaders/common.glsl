/* What all shaders share: the parameters of a dispatch, and access to its operands.
 *
 * An operand is named by its specialization constant. So its slot and type are known when the
 * pipeline is compiled, and of each function here only the branch for that type remains. */
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_shader_subgroup_arithmetic : require

#include "interface.h"

/* SignedZeroInfNanPreserve, without which a compiler may assume that all numbers are finite. Some
 * then no longer fuse a product and a sum by themselves, so inner loops say fma(). */
spirv_execution_mode (capabilities = [4466], 4461, 32);

layout (local_size_x_id = GGE_VK_CONSTANT_GROUP_SIZE) in;

#define SLOT(name, number) layout (constant_id = number) const uint name = 0
#define OPTION(name, number) layout (constant_id = GGE_VK_CONSTANT_OPTIONS + number) const int name = 1

SLOT (POSITION, GGE_VK_SLOT_POSITION);
SLOT (OUT, GGE_VK_SLOT_OUT);
SLOT (SECOND_OUT, GGE_VK_SLOT_SECOND_OUT);
SLOT (STATE, GGE_VK_SLOT_STATE);

/* GgeVkLayout and GgeVkParams of launch.h. */
struct Layout
{
  ivec4 strides;
  int outer_stride;
  int inner_stride;
  int offset;
  uint block_offset;
};

layout (std140, binding = 2) uniform Params
{
  ivec4 dims;
  ivec4 first;
  ivec4 tile;
  int outer_dim;
  int outer_first;
  int outer_tile;
  int out_origin;
  ivec4 args[3];
  ivec4 state_dims;
  int state_axis;
  int state_length;
  int state_is_ring;
  uint state_step;
  uint step;
  int n_earlier;
  Layout layouts[GGE_VK_N_SLOTS];
} params;

layout (binding = 0) readonly buffer Words { uint at[]; } words[GGE_VK_N_INPUTS];
layout (binding = 0) readonly buffer Pairs { uvec2 at[]; } pairs[GGE_VK_N_INPUTS];
layout (binding = 0) readonly buffer Quads { uvec4 at[]; } quads[GGE_VK_N_INPUTS];
layout (binding = 1) buffer OutWords { uint at[]; } out_words[GGE_VK_N_OUTPUTS];
layout (binding = 1) buffer OutHalves { uint16_t at[]; } out_halves[GGE_VK_N_OUTPUTS];
layout (binding = 1) buffer OutBytes { uint8_t at[]; } out_bytes[GGE_VK_N_OUTPUTS];

#define THREAD int (gl_LocalInvocationID.x)
#define N_THREADS int (gl_WorkGroupSize.x)
#define INFINITY uintBitsToFloat (0x7f800000u)
#define NAN uintBitsToFloat (0x7fc00000u)
#define FLT_MAX 3.402823466e38
#define F16_MAX 65504.0

#define SLOT_OF(operand) ((operand) & 31u)
#define TYPE_OF(operand) ((operand) >> 8 & 255u)
#define LAYOUT_OF(operand) params.layouts[SLOT_OF (operand)]
#define IS_QUANTIZED(operand) (TYPE_OF (operand) >= GGE_VK_TYPE_Q4_0)

uint
magnitude_bits (float x)
{
  return floatBitsToUint (x) & 0x7fffffffu;
}

bool
is_nan (float x)
{
  return magnitude_bits (x) > 0x7f800000u;
}

/* Integers in the order of the numbers, in which NaN is last and the zeros are equal. */
int
to_key (float x)
{
  int magnitude = int (magnitude_bits (x));

  return is_nan (x) ? 0x7fffffff : floatBitsToInt (x) < 0 ? -magnitude : magnitude;
}

float
from_key (int key)
{
  return uintBitsToFloat (uint (abs (key)) | uint (key) & 0x80000000u);
}

/* Where this workgroup's tile starts on the grid's four axes, and on the outer one. */
ivec4
locate_tile (out int outer)
{
  uvec4 counts = uvec4 ((params.dims - 1) / params.tile + 1);
  uint rest = gl_WorkGroupID.x;
  ivec4 at;

  [[unroll]] for (int axis = 3; axis >= 0; axis--)
    {
      at[axis] = int (rest % counts[axis]);
      rest /= counts[axis];
    }
  outer = int (rest) * params.outer_tile;
  return at * params.tile;
}

ivec4
locate_tile ()
{
  int outer;

  return locate_tile (outer);
}

/* For shaders with a thread for each element, whose tiles have powers of two as their sides. */
bool
locate_element (out ivec4 at)
{
  ivec4 bits = findLSB (params.tile);
  ivec4 shifts = ivec4 (bits.y + bits.z + bits.w, bits.z + bits.w, bits.w, 0);

  at = locate_tile () + (ivec4 (THREAD) >> shifts & params.tile - 1);
  return all (lessThan (at, params.dims));
}

int
index_of (uint operand, ivec4 at)
{
  ivec4 terms = at * LAYOUT_OF (operand).strides;

  return LAYOUT_OF (operand).offset + terms.x + terms.y + terms.z + terms.w;
}

uint
size_of (uint operand)
{
  uint type = TYPE_OF (operand);

  return type >= GGE_VK_TYPE_U64                             ? 8
         : type >= GGE_VK_TYPE_U32 || type == GGE_VK_TYPE_F32 ? 4
         : type >= GGE_VK_TYPE_U16 || type <= GGE_VK_TYPE_BF16 ? 2
                                                               : 1;
}

/* The bits of an element of a plain type. */
uvec2
load_bits (uint operand, int index)
{
  uint size = size_of (operand), address = uint (index) * size, word;

  if (size == 8)
    return pairs[SLOT_OF (operand)].at[index];
  word = words[SLOT_OF (operand)].at[address / 4];
  return uvec2 (size == 4 ? word : bitfieldExtract (word, int (address % 4 * 8), int (size * 8)), 0);
}

void
store_bits (uint operand, int index, uvec2 bits)
{
  uint size = size_of (operand), slot = operand & 31u;

  /* Even a branch that is never taken must not index beyond the array. */
  slot = max (slot, GGE_VK_N_INPUTS) - GGE_VK_N_INPUTS;
  if (size == 1)
    out_bytes[slot].at[index] = uint8_t (bits.x);
  else if (size == 2)
    out_halves[slot].at[index] = uint16_t (bits.x);
  else if (size == 4)
    out_words[slot].at[index] = bits.x;
  else
    {
      out_words[slot].at[2 * index] = bits.x;
      out_words[slot].at[2 * index + 1] = bits.y;
    }
}

/* An element of F32, F16 or BF16. */
float
load (uint operand, int index)
{
  uint word = words[SLOT_OF (operand)].at[TYPE_OF (operand) == GGE_VK_TYPE_F32 ? index : index >> 1];

  if (TYPE_OF (operand) == GGE_VK_TYPE_F32)
    return uintBitsToFloat (word);
  word >>= (index & 1) * 16;
  return TYPE_OF (operand) == GGE_VK_TYPE_F16 ? unpackHalf2x16 (word).x : uintBitsToFloat (word << 16);
}

/* Elements @k to @k + 3 of a line of @n floats, which are @stride apart; zeros beyond its end. @k is
 * a multiple of 4, and below @n. */
vec4
load_four (uint operand, int line, int stride, int k, int n)
{
  vec4 values = vec4 (0);
  uvec2 pair;

  if ((operand & GGE_VK_FLAG_VECTORS) == 0)
    {
      [[dont_unroll]] for (int i = min (n - k, 4) - 1; i >= 0; i--)
        values = vec4 (load (operand, line + (k + i) * stride), values.xyz);
      return values;
    }

  if (TYPE_OF (operand) == GGE_VK_TYPE_F32)
    return uintBitsToFloat (quads[SLOT_OF (operand)].at[line + k >> 2]);
  pair = pairs[SLOT_OF (operand)].at[line + k >> 2];
  if (TYPE_OF (operand) == GGE_VK_TYPE_F16)
    return vec4 (unpackHalf2x16 (pair.x), unpackHalf2x16 (pair.y));
  return uintBitsToFloat (pair.xxyy << uvec4 (16, 0, 16, 0) & 0xffff0000u);
}

/* The F16 in the low bits. unpackHalf2x16() may take a subnormal for zero, and the scales of blocks
 * often are subnormal. */
float
unpack_scale (uint bits)
{
  float subnormal = uintBitsToFloat (floatBitsToUint (float (bits & 0x3ffu) * (1.0 / 16777216)) | bits >> 15 << 31);

  return (bits & 0x7c00u) == 0 ? subnormal : unpackHalf2x16 (bits).x;
}

/* packHalf2x16() may round towards zero, which also hides an overflow. */
uint
round_to_f16 (float x)
{
  uint bits = magnitude_bits (x), sign = floatBitsToUint (x) >> 16 & 0x8000u;

  if (bits >= 0x47800000u)
    return sign | (bits > 0x7f800000u ? 0x7e00u : 0x7c00u);
  if (bits < 0x38800000u)
    return sign | uint (roundEven (abs (x) * 16777216.0));
  return sign | bits - 0x38000000u + 0xfffu + (bits >> 13 & 1u) >> 13;
}

/* To F32, F16, BF16 or BOOL. */
void
store (uint operand, int index, float x)
{
  uint bits = floatBitsToUint (x);

  if (TYPE_OF (operand) == GGE_VK_TYPE_F16)
    bits = round_to_f16 (x);
  else if (TYPE_OF (operand) == GGE_VK_TYPE_BF16)
    bits = is_nan (x) ? bits >> 16 | 0x40u : bits + 0x7fffu + (bits >> 16 & 1u) >> 16;
  else if (TYPE_OF (operand) == GGE_VK_TYPE_BOOL)
    bits = uint (magnitude_bits (x) != 0);
  store_bits (operand, index, uvec2 (bits, 0));
}

/* An I32 or I64, as its low and high word. */
ivec2
load_integer (uint operand, int index)
{
  int low;

  if (TYPE_OF (operand) == GGE_VK_TYPE_I64)
    return ivec2 (pairs[SLOT_OF (operand)].at[index]);
  low = int (words[SLOT_OF (operand)].at[index]);
  return ivec2 (low, low >> 31);
}

bool
is_within (ivec2 number, int low, int high)
{
  return number.y == number.x >> 31 && number.x >= low && number.x <= high;
}

/* Of a number that is not negative. */
int
remainder_of (ivec2 number, int divisor)
{
  uint rest = uint (number.y) % uint (divisor);

  if (number.y == 0)
    return int (uint (number.x) % uint (divisor));
  [[dont_unroll]] for (int bit = 31; bit >= 0; bit--)
    rest = (2 * rest + uint (number.x >> bit & 1)) % uint (divisor);
  return int (rest);
}

float
dot_add (vec4 a, vec4 b, float sum)
{
  return fma (a.w, b.w, fma (a.z, b.z, fma (a.y, b.y, fma (a.x, b.x, sum))));
}
