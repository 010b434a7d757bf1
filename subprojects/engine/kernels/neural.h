/* Kernels of reductions, softmax, norms, RoPE and attention.
 *
 * Pointers need only the alignment of their elements, and any count may be 0. Nothing outside
 * the stated elements is read or written. Sums are taken in F32 over several lanes, so callers
 * keep @n to a few thousand and add the results up in double. */
#pragma once

#include "graph/type.h"
#include "kernels/cpu.h"

/* Turns @n_pairs pairs of @x by their angles. @out does not overlap @x. */
typedef void (*GgeRotateFunc) (float *out,
                               const float *x,
                               const float *sines,
                               const float *cosines,
                               int64_t n_pairs);

/* Keys or values as the cache holds them: F32, F16 or BF16. */
typedef struct
{
  const void *data;
  GgeType type;
  int64_t stride; /* elements from one row to the next; may be 0 or negative */
  int64_t n_rows;
  int64_t n_columns;
} GgeRows;

/* The most queries that gge_kernels.neural.score and .mix take at once. */
#define GGE_MAX_ROW_QUERIES 24
/* The distance between their rows of scores, and so the most keys that they take. */
#define GGE_KEY_BLOCK 128

/* A panel is a dense matrix with a column for each query. Its @width is one, two or three times
 * gge_kernels.neural.panel_lanes. With queries across the lanes, keys and values need no
 * transposing and softmax needs no horizontal sums. */
#define GGE_PANEL_VECTORS 3
#define GGE_MAX_PANEL_WIDTH (GGE_PANEL_VECTORS * 16)
#define GGE_PANEL_ROW_STEP 4

/* result = result * factors + left @ right */
typedef struct
{
  float *result;        /* a panel of @n_rows, a multiple of GGE_PANEL_ROW_STEP */
  const float *factors; /* one for each column, or NULL to overwrite the result */
  const float *left;    /* @n_rows by @depth */
  int64_t row_stride;
  int64_t depth_stride;
  const float *right; /* a panel of @depth rows */
  int64_t n_rows;
  int64_t depth;
  int width;
} GgePanelProduct;

/* A softmax that has seen some of its scores, for each column of a panel. */
typedef struct
{
  float max[GGE_MAX_PANEL_WIDTH];     /* starts at -FLT_MAX, so that -inf scores give 0, not NaN */
  float sum[GGE_MAX_PANEL_WIDTH];     /* of exp (score - max) */
  float factors[GGE_MAX_PANEL_WIDTH]; /* what the last update multiplied earlier weights by */
} GgePanelSoftmax;

typedef struct
{
  float (*sum) (const float *x, int64_t n);
  /* The sum of (x - center)². */
  float (*sum_squares) (const float *x, int64_t n, float center);
  /* The largest of x * sign, where @sign is 1 or -1. NaN if there is one; -inf if @n is 0. */
  float (*max) (const float *x, int64_t n, float sign);
  /* sums += x */
  void (*accumulate) (double *sums, const float *x, int64_t n);
  /* out = exp (x - shift), and returns their sum. @shift is at least the largest of @x, which
   * @out may be. */
  float (*exp_sum) (float *out, const float *x, int64_t n, float shift);
  /* out = (x - shift) * scale. @out may be @x. */
  void (*shift_scale) (float *out, const float *x, int64_t n, float shift, float scale);

  /* Of the angles position * frequencies, which are formed in double. */
  void (
      *sincos) (float *sines, float *cosines, const float *frequencies, int64_t n, double position);
  GgeRotateFunc rotate_halves;   /* pairs i and i + n_pairs */
  GgeRotateFunc rotate_adjacent; /* pairs 2i and 2i + 1 */

  /* In these two and in the kernels of panels, a query's bits do not depend on the other queries,
   * nor a score's on the other keys. A weight of 0 for a finite value changes no bit. */

  /* scores = queries @ keys.T, for dense queries. May write all GGE_KEY_BLOCK scores of a row. */
  void (*score) (float *scores, const float *queries, int n_queries, const GgeRows *keys);
  /* results += weights @ values, for dense results. */
  void (*mix) (float *results, const float *weights, int n_queries, const GgeRows *values);

  /* Copies @rows to F32 rows that are @stride apart. */
  void (*widen) (float *out, int64_t stride, const GgeRows *rows);
  /* Writes the transpose of @x, which is @n_rows by @n_columns. */
  void (*transpose) (float *out,
                     int64_t out_stride,
                     const float *x,
                     int64_t x_stride,
                     int64_t n_rows,
                     int64_t n_columns);
  int panel_lanes; /* 8 or 16 */
  void (*multiply_panel) (const GgePanelProduct *product);
  /* Takes @n_rows more scores into @softmax, and replaces them with exp (score - max). */
  void (*softmax_panel) (float *scores, int64_t n_rows, int width, GgePanelSoftmax *softmax);
  /* scores += bias, but where the bias is -inf, so is the score, even if it was NaN. */
  void (*add_bias) (float *scores, const float *bias, int64_t n);
} GgeNeuralKernels;

void gge_neural_kernels_init (GgeNeuralKernels *kernels, GgeCpuLevel level);

void gge_neural_kernels_init_portable (GgeNeuralKernels *kernels);
void gge_neural_kernels_init_avx2 (GgeNeuralKernels *kernels);
void gge_neural_kernels_init_avx512 (GgeNeuralKernels *kernels);
void gge_neural_kernels_init_neon (GgeNeuralKernels *kernels);
void gge_attention_kernels_init_portable (GgeNeuralKernels *kernels);
void gge_attention_kernels_init_avx2 (GgeNeuralKernels *kernels);
void gge_attention_kernels_init_avx512 (GgeNeuralKernels *kernels);
void gge_attention_kernels_init_neon (GgeNeuralKernels *kernels);
