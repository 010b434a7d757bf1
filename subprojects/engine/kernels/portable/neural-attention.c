/* Attention kernels in plain C. */
#include "base/macros.h"
#include "kernels/half.h"
#include "kernels/neural.h"

#include <math.h>

/* Columns of a key or value that are widened at once. */
#define SPAN 64
#define PANEL_LANES 8

static void
widen_span (float *out, const GgeRows *rows, int64_t row, int64_t column, int64_t n)
{
  int64_t offset = row * rows->stride + column;

  if (rows->type == GGE_TYPE_F32)
    memcpy (out, (const float *) rows->data + offset, (size_t) n * sizeof (float));
  else if (rows->type == GGE_TYPE_F16)
    for (int64_t i = 0; i < n; i++)
      out[i] = gge_f16_to_f32 (((const uint16_t *) rows->data)[offset + i]);
  else
    for (int64_t i = 0; i < n; i++)
      out[i] = gge_bf16_to_f32 (((const uint16_t *) rows->data)[offset + i]);
}

static void
widen (float *out, int64_t stride, const GgeRows *rows)
{
  for (int64_t row = 0; row < rows->n_rows; row++)
    widen_span (out + row * stride, rows, row, 0, rows->n_columns);
}

static float
dot (const float *a, const float *b, int64_t n)
{
  float lanes[4] = { 0 };
  int64_t i = 0;

  for (; i + 4 <= n; i += 4)
    for (int lane = 0; lane < 4; lane++)
      lanes[lane] += a[i + lane] * b[i + lane];
  for (; i < n; i++)
    lanes[0] += a[i] * b[i];
  return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

static void
score (float *scores, const float *queries, int n_queries, const GgeRows *keys)
{
  memset (scores, 0, (size_t) n_queries * GGE_KEY_BLOCK * sizeof (float));
  for (int64_t key = 0; key < keys->n_rows; key++)
    for (int64_t column = 0; column < keys->n_columns; column += SPAN)
      {
        int64_t n = GGE_MIN (SPAN, keys->n_columns - column);
        float span[SPAN];

        widen_span (span, keys, key, column, n);
        for (int64_t q = 0; q < n_queries; q++)
          scores[q * GGE_KEY_BLOCK + key] += dot (queries + q * keys->n_columns + column, span, n);
      }
}

static void
mix (float *results, const float *weights, int n_queries, const GgeRows *values)
{
  for (int64_t key = 0; key < values->n_rows; key++)
    for (int64_t column = 0; column < values->n_columns; column += SPAN)
      {
        int64_t n = GGE_MIN (SPAN, values->n_columns - column);
        float span[SPAN];

        widen_span (span, values, key, column, n);
        for (int64_t q = 0; q < n_queries; q++)
          {
            float *result = results + q * values->n_columns + column;
            float weight = weights[q * GGE_KEY_BLOCK + key];

            for (int64_t i = 0; i < n; i++)
              result[i] += weight * span[i];
          }
      }
}

static void
transpose (float *out,
           int64_t out_stride,
           const float *x,
           int64_t x_stride,
           int64_t n_rows,
           int64_t n_columns)
{
  for (int64_t row = 0; row < n_rows; row++)
    for (int64_t column = 0; column < n_columns; column++)
      out[column * out_stride + row] = x[row * x_stride + column];
}

static void
multiply_block (const GgePanelProduct *product, int64_t row, int column)
{
  float *result = product->result + row * product->width + column;
  const float *left = product->left + row * product->row_stride;
  float sums[GGE_PANEL_ROW_STEP][PANEL_LANES] = { 0 };

  for (int64_t k = 0; k < product->depth; k++)
    {
      const float *right = product->right + k * product->width + column;

#pragma GCC unroll 4
      for (int r = 0; r < GGE_PANEL_ROW_STEP; r++)
        {
          float value = left[r * product->row_stride + k * product->depth_stride];

#pragma GCC unroll 8
          for (int lane = 0; lane < PANEL_LANES; lane++)
            sums[r][lane] += value * right[lane];
        }
    }

  for (int r = 0; r < GGE_PANEL_ROW_STEP; r++, result += product->width)
    {
      if (product->factors != NULL)
        for (int lane = 0; lane < PANEL_LANES; lane++)
          sums[r][lane] += result[lane] * product->factors[column + lane];
      memcpy (result, sums[r], sizeof sums[r]);
    }
}

static void
multiply_panel (const GgePanelProduct *product)
{
  for (int64_t row = 0; row < product->n_rows; row += GGE_PANEL_ROW_STEP)
    for (int column = 0; column < product->width; column += PANEL_LANES)
      multiply_block (product, row, column);
}

static void
softmax_panel (float *scores, int64_t n_rows, int width, GgePanelSoftmax *softmax)
{
  for (int column = 0; column < width; column++)
    {
      float max = softmax->max[column];
      float sum = 0;

      for (int64_t row = 0; row < n_rows; row++)
        max = GGE_MAX (scores[row * width + column], max);
      for (int64_t row = 0; row < n_rows; row++)
        {
          float *weight = &scores[row * width + column];

          *weight = expf (*weight - max);
          sum += *weight;
        }
      softmax->factors[column] = expf (softmax->max[column] - max);
      softmax->sum[column] = softmax->sum[column] * softmax->factors[column] + sum;
      softmax->max[column] = max;
    }
}

static void
add_bias (float *scores, const float *bias, int64_t n)
{
  for (int64_t i = 0; i < n; i++)
    scores[i] = bias[i] == -INFINITY ? -INFINITY : scores[i] + bias[i];
}

void
gge_attention_kernels_init_portable (GgeNeuralKernels *kernels)
{
  kernels->score = score;
  kernels->mix = mix;
  kernels->widen = widen;
  kernels->transpose = transpose;
  kernels->panel_lanes = PANEL_LANES;
  kernels->multiply_panel = multiply_panel;
  kernels->softmax_panel = softmax_panel;
  kernels->add_bias = add_bias;
}
