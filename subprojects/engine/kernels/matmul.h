/* Kernels for C = A B, where A has rows, B has columns, and both have the same depth.
 *
 * B comes in panels of GGE_PANEL columns, so that a vector holds one value of several columns and
 * no kernel sums across lanes. A packed panel is as large as the columns that it was made of:
 *
 *   floats     [depth][column], in B's own type.
 *   quantized  [block], each as [half][column] followed by [word][column], where the halves
 *              are the 16-bit fields of the type's block and the words its other bytes, in
 *              fours. See GgePanelLayout.
 *
 * Four bytes of depth to a lane is what both x86's and Arm's 8-bit dot products take. */
#pragma once

#include "graph/type.h"
#include "kernels/cpu.h"

#define GGE_PANEL 16

/* Where the 16-bit fields and the words lie in a quantized block, in bytes. */
typedef struct
{
  int n_halves;
  int halves_at;
  int n_words;
  int words_at;
  /* Word 0 has a bit for each value. Packing moves that of value 4 j + i to bit j of byte i. */
  bool has_bit_word;
} GgePanelLayout;

static inline GgePanelLayout
gge_panel_layout (GgeType type)
{
  switch (type)
    {
    case GGE_TYPE_Q4_0:
    case GGE_TYPE_IQ4_NL:
      return (GgePanelLayout){ 1, 0, 4, 2, false };
    case GGE_TYPE_Q4_1:
      return (GgePanelLayout){ 2, 0, 4, 4, false };
    case GGE_TYPE_Q5_0:
      return (GgePanelLayout){ 1, 0, 5, 2, true };
    case GGE_TYPE_Q5_1:
      return (GgePanelLayout){ 2, 0, 5, 4, true };
    case GGE_TYPE_Q8_0:
      return (GgePanelLayout){ 1, 0, 8, 2, false };
    case GGE_TYPE_Q2_K:
      return (GgePanelLayout){ 2, 80, 20, 0, false };
    case GGE_TYPE_Q3_K:
      return (GgePanelLayout){ 1, 108, 27, 0, false };
    case GGE_TYPE_Q4_K:
      return (GgePanelLayout){ 2, 0, 35, 4, false };
    case GGE_TYPE_Q5_K:
      return (GgePanelLayout){ 2, 0, 43, 4, false };
    case GGE_TYPE_Q6_K:
      return (GgePanelLayout){ 1, 208, 52, 0, false };
    case GGE_TYPE_IQ4_XS:
      return (GgePanelLayout){ 2, 0, 33, 4, false };
    default:
      return (GgePanelLayout){ 0 };
    }
}

/* Moves bit 4 j + i of each 32-bit lane of @bits, a variable, to bit 8 i + j. */
#define GGE_SPREAD_BITS(bits)                                                                      \
  do                                                                                               \
    {                                                                                              \
      GGE_SWAP_BITS (bits, 0x0a0a0a0a, 3);                                                         \
      GGE_SWAP_BITS (bits, 0x00cc00cc, 6);                                                         \
      GGE_SWAP_BITS (bits, 0x0000f0f0, 12);                                                        \
      GGE_SWAP_BITS (bits, 0x0000ff00, 8);                                                         \
    }                                                                                              \
  while (0)
#define GGE_SWAP_BITS(bits, mask, distance)                                                        \
  ((bits) ^= (((bits) ^ (bits) >> (distance)) & (mask)) * ((1u << (distance)) + 1))

#define GGE_GROUP 32

/* A against quantized weights: a group of values as scale * quants.
 *
 * Weights are multiplied as unsigned numbers, which are too large by their type's zero point.
 * A bias is -zero * sum (quants), from which a kernel starts its sums. It comes in two parts,
 * for bytes 0 and 1 of each four and for bytes 2 and 3, so that each fits 16 bits. */
typedef struct
{
  int8_t quants[GGE_GROUP]; /* never -128 */
  float scale;              /* not finite if any value was not */
  float sum;                /* scale * sum (quants), for weights with an offset */
  float half_sums[2];
  int16_t bias_8[2];
  int16_t bias_16[2];
  int16_t half_bias_32[2][2];
} GgeActivations;

/* One call's share of a product. Strides are in bytes, but C's is in floats. */
typedef struct
{
  const char *a; /* rows of F32, or of GgeActivations if B is quantized */
  int64_t a_stride;
  const char *b;
  int64_t b_stride; /* from one panel to the next; for a dot kernel, from column to column */
  int64_t b_step;   /* float panels: from one depth to the next */
  float *c;
  int64_t c_stride;
  int n_rows;
  int n_columns;
  int depth;
  bool accumulate; /* add to C, in place of writing it */
  /* The part of B that comes next, which is as large as one panel of this part. Never read. */
  uintptr_t upcoming;
} GgeProduct;

/* Computes @product, which is not empty, is no deeper than the kernel's depth, and but for a dot
 * kernel has whole panels and whole blocks. Floats in A and B may lie at any address; quantized
 * panels and activations are aligned to 32 bytes. An element's bits depend on its row and its
 * column alone, not on how many others there are. No integer sum overflows, whatever B holds. */
typedef void (*GgeMultiplyFunc) (const GgeProduct *product);

typedef struct
{
  GgeMultiplyFunc run;
  int depth;  /* the most for one call: that much of a panel stays in the L1 cache */
  int n_rows; /* the rows that it holds in registers; multiples run fastest */
  /* Up to n_thin_rows rows only stream B, and do that best in calls of another size. */
  int n_thin_rows;
  int n_thin_panels;
  int thin_depth;
  float product_ns; /* for each multiply-add */
  float weight_ns;  /* for each element of B, on top of that */
} GgeMultiplyKernel;

/* Columns of B, at any address. Strides are in bytes. */
typedef struct
{
  const char *data;
  GgeType type;
  int n_columns; /* up to GGE_PANEL */
  int64_t column_stride;
  int64_t depth;
  int64_t depth_stride; /* from block to block; quantized blocks are adjacent */
} GgeColumns;

/* Writes a panel, with zeros in place of missing columns. */
typedef void (*GgePackFunc) (char *panel, const GgeColumns *columns);

/* Rounds to the nearest even, with the largest magnitude of each group at 127. */
typedef void (*GgeQuantizeFunc) (GgeActivations *groups, const float *values, int64_t n_groups);

typedef struct
{
  GgeMultiplyKernel panel[GGE_N_TYPES]; /* by B's type: all real ones */
  GgeMultiplyKernel dot[GGE_N_TYPES];   /* float types: columns that are contiguous */
  GgePackFunc pack;
  GgeQuantizeFunc quantize;
} GgeMatmulKernels;

void gge_matmul_kernels_init (GgeMatmulKernels *kernels, GgeCpuLevel level);
