/* Kernels for linear quantization, where bytes stand for scale * (byte - zero point): the way to
 * such bytes and back, and their products. Sums are exact whatever the bytes are, and wrap at 32 bits, so
 * every level gives the same bits.
 *
 * A step is the depth that one 32-bit lane takes: four values, or two at a level that has to widen
 * them. A row of A is a lane for each step. B is signed, in panels of [step][column][value]. */
#pragma once

#include "kernels/matmul.h"

/* Strides are in bytes, but that of the sums is in elements. */
typedef struct
{
  const char *a;
  int64_t a_stride;
  const char *b;    /* panels, like rows of sums, are aligned to 64 bytes */
  int64_t b_stride; /* from one panel to the next */
  uint32_t *sums;
  int64_t sums_stride;
  int n_rows;
  int n_panels;
  int n_steps;
  bool accumulate; /* add to the sums, in place of writing them */
  /* Where the finished sums will go, which is only prefetched. */
  uintptr_t result;
  int64_t result_stride;
} GgeByteProduct;

/* Takes the zero points out of a row: sums - offsets - zeros * row_sum. The arrays are aligned to 64
 * bytes, and hold whole panels. */
typedef struct
{
  const uint32_t *sums;
  const uint32_t *offsets;
  const uint32_t *zeros;
  uint32_t row_sum;
} GgeByteSums;

typedef struct
{
  float scale;
  int zero;
  bool is_signed;
} GgeByteScale;

/* Weights of no greater magnitude are small, as all are in models that were quantized to 7 bits. */
#define GGE_SMALL_WEIGHT 64

typedef struct GgeIntegerKernels
{
  /* Faster products that are exact only for small weights, or NULL. */
  const struct GgeIntegerKernels *small;

  int step_depth;
  bool a_is_signed;
  int n_rows;       /* the rows that multiply holds in registers; multiples run fastest */
  float product_ns; /* for each multiply-add */

  /* Writes the lanes of @n bytes, each xored with @flip, and zeros up to the next multiple of 64
   * bytes. Returns the sum of the values. */
  uint32_t (*pack_row) (char *lanes, const uint8_t *bytes, int64_t n, uint8_t flip);
  void (*multiply) (const GgeByteProduct *product);
  /* Writes @n elements of @type, which is I32 or F32. */
  void (*finish) (void *out, GgeType type, const GgeByteSums *row, int64_t n);
  /* round (x / scale) + zero, to the nearest even and then into the type's range. NaN gives 0. */
  void (*quantize) (uint8_t *out, const float *x, int64_t n, const GgeByteScale *scale);
  /* (byte - zero) * scale */
  void (*dequantize) (float *out, const uint8_t *bytes, int64_t n, const GgeByteScale *scale);
} GgeIntegerKernels;

void gge_integer_kernels_init (GgeIntegerKernels *kernels, GgeCpuLevel level);

void gge_integer_kernels_init_portable (GgeIntegerKernels *kernels);
void gge_integer_kernels_init_avx2 (GgeIntegerKernels *kernels);
void gge_integer_kernels_init_avxvnni (GgeIntegerKernels *kernels);
void gge_integer_kernels_init_avx512bw (GgeIntegerKernels *kernels);
void gge_integer_kernels_init_avx512 (GgeIntegerKernels *kernels);
void gge_integer_kernels_init_neon (GgeIntegerKernels *kernels);
void gge_integer_kernels_init_dotprod (GgeIntegerKernels *kernels);

extern const GgeIntegerKernels gge_integer_kernels_avx2_small;
extern const GgeIntegerKernels gge_integer_kernels_avx512bw_small;
