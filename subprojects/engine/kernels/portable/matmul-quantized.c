/* The portable kernels for quantized B, on the compiler's generic vectors. */
#define LANES 4
#define ROWS 2
#define UNROLL_GROUPS

#include "kernels/generic/matmul-quantized.h"
#include "kernels/generic/matmul-regroup.h"

typedef int16_t Shorts __attribute__ ((vector_size (4 * LANES)));
typedef uint16_t WrappingShorts __attribute__ ((vector_size (4 * LANES)));

GGE_INLINE Floats
widen_halves (Halves halves)
{
  Words bits = __builtin_convertvector(halves, Words);
  Words magnitude = bits & 0x7fff;
  Words normal = (magnitude << 13) + ((127 - 15) << 23);
  Words subnormal = (Words) (to_floats ((Ints) magnitude) * 0x1p-24f);
  Words is_subnormal = (Words) ((Ints) magnitude < 0x400);
  Words special = (Words) ((Ints) magnitude >= 0x7c00) & 0x7f800000;

  return (Floats) ((subnormal & is_subnormal) | (normal & ~is_subnormal) | special |
                   (bits & 0x8000) << 16);
}

/* Not inlined into each of its many uses. */
static __attribute__ ((noinline)) Words
look_up_bytes (const int8_t table[16], Words indices)
{
  int8_t bytes[sizeof indices];

  memcpy (bytes, &indices, sizeof bytes);
  for (size_t i = 0; i < sizeof bytes; i++)
    bytes[i] = table[bytes[i] & 15];
  memcpy (&indices, bytes, sizeof bytes);
  return indices;
}

GGE_INLINE Words
look_up (const int8_t table[16], Words indices)
{
  return look_up_bytes (table, indices);
}

/* The sums of neighbouring products of signed bytes. */
GGE_INLINE WrappingShorts
multiply_pairs (Words a, Words b)
{
  Shorts a_even = (Shorts) ((WrappingShorts) a << 8) >> 8;
  Shorts b_even = (Shorts) ((WrappingShorts) b << 8) >> 8;

  return (WrappingShorts) a_even * (WrappingShorts) b_even +
         (WrappingShorts) ((Shorts) a >> 8) * (WrappingShorts) ((Shorts) b >> 8);
}

GGE_INLINE Ints
add_parts (Ints pairs)
{
  return ((Ints) ((Words) pairs << 16) >> 16) + (pairs >> 16);
}

GGE_INLINE Ints
start_sums (const int16_t bias[2])
{
  int32_t both;

  memcpy (&both, bias, sizeof both);
  return both + (Ints){ 0 };
}

GGE_INLINE Ints
add_products (Ints sums, Words unsigned_weights, Words activations)
{
  return (Ints) ((WrappingShorts) sums + multiply_pairs (unsigned_weights, activations));
}

GGE_INLINE Ints
pick_factor (Words bytes, int which, bool may_be_negative)
{
  return (Ints) (bytes << (24 - 8 * which)) >> 24;
}

GGE_INLINE Ints
finish_sums (Ints sums, Ints factors)
{
  return (Ints) ((Words) add_parts (sums) * (Words) factors);
}

GGE_INLINE Ints
add_signed_products (Ints sums, Words weights, Words activations)
{
  return (Ints) ((Words) sums + (Words) add_parts ((Ints) multiply_pairs (weights, activations)));
}

GGE_INLINE Ints
start_signed_sums (const int16_t bias[2], int zero)
{
  return (Ints){ 0 };
}

GGE_INLINE Floats
multiply_add (Floats a, Floats b, Floats c)
{
  return a * b + c;
}

void
GGE_THIS_PART (gge_matmul_init_quantized) (GgeMatmulKernels *kernels)
{
  set_regroup_kernels (kernels);
  set_quantized_kernels (kernels, 0.06f, 0.08f, 0.05f);
}
