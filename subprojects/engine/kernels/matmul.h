/* Kernels for C = A B, where A has rows, B has columns, and both have the same depth.
 *
 * B comes in panels of GGE_PANEL columns, so that a vector holds one value of several columns and
 * no kernel sums across lanes. A packed panel is as large as the columns that it was made of:
 *
 *   floats     [depth][column], in B's own type.
 *   quantized  [block], each as [half][column] followed by [word][column], where the halves
 *              are the 16-bit fields of the block's header, or its one byte, and the words its
 *              other bytes, in fours. See GgeBlockFields and GgeRegroupFunc.
 *
 * Four bytes of depth to a lane is what both x86's and Arm's 8-bit dot products take. */
#pragma once

#include "graph/type.h"
#include "kernels/cpu.h"

#define GGE_PANEL 16

/* Where the header and the words lie in a quantized block, in bytes. */
typedef struct
{
  int size;
  int header_size;
  int header_at;
  int n_words;
  int words_at;
} GgeBlockFields;

/* A constant, if @type is one. */
static inline GgeBlockFields
gge_block_fields (GgeType type)
{
#define GGE_FIELDS(name, length, size, id, header_at, header_size)                                 \
  [GGE_TYPE_##name] = { size, header_size, header_at, ((size) - (header_size)) / 4,                \
                        (header_at) == 0 ? (header_size) : 0 },
  static const GgeBlockFields fields[GGE_N_TYPES] = { GGE_FOREACH_QUANTIZED_TYPE (GGE_FIELDS) };
#undef GGE_FIELDS

  return fields[type];
}

#define GGE_GROUP 32

/* Whether the kernel for panels of @type takes GgeActivations, and not floats. */
static inline bool
gge_matmul_quantizes_a (GgeType type)
{
  return gge_type_is_quantized (type) && type != GGE_TYPE_FP8;
}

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
  const char *a; /* rows of F32, or of GgeActivations; see gge_matmul_quantizes_a() */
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
  /* The part of B that comes next, in the shape of this part. Never read. */
  uintptr_t upcoming;
} GgeProduct;

/* Computes @product, which is not empty, is no deeper than the kernel's depth, and but for a dot
 * kernel has whole panels and whole blocks. Floats in A and B may lie at any address; quantized
 * panels and activations are aligned to 32 bytes, but panels of blocks of an odd size to 16.
 * An element's bits depend on its row and its
 * column alone, not on how many others there are. No integer sum overflows, whatever B holds. */
typedef void (*GgeMultiplyFunc) (const GgeProduct *product);

typedef struct
{
  GgeMultiplyFunc run;
  int depth; /* the most for one call: about what the L1 cache holds of a panel */
  /* The rows and panels that it holds in registers; multiples run fastest. */
  int n_rows;
  int n_panels;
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

/* Finishes @n_blocks blocks of a packed panel, in place, for a type that splits each quant between
 * two arrays: moves the bits so that most quants lie whole in one byte. FP8 is transposed. */
typedef void (*GgeRegroupFunc) (char *panel, int64_t n_blocks);

/* Rounds to the nearest even, with the largest magnitude of each group at 127. */
typedef void (*GgeQuantizeFunc) (GgeActivations *groups, const float *values, int64_t n_groups);

typedef struct
{
  GgeMultiplyKernel panel[GGE_N_TYPES]; /* by B's type: all real ones */
  GgeMultiplyKernel dot[GGE_N_TYPES];   /* float types: columns that are contiguous */
  GgePackFunc pack;
  GgeRegroupFunc regroup[GGE_N_TYPES]; /* NULL where packing is all that it takes */
  GgeQuantizeFunc quantize;
} GgeMatmulKernels;

void gge_matmul_kernels_init (GgeMatmulKernels *kernels, GgeCpuLevel level);
