/* Attention kernels for NEON. Each is written once, and specialised by inlining for the type of
 * the cache and the size of its register block. */
#include "kernels/arm/math.h"
#include "kernels/neural.h"

#define UNROLL GGE_UNROLL_ALL (8)

#define MAX_TILE_QUERIES 4
#define BEST_TILE_QUERIES 4

/* With four queries, each of these makes 16 vectors of sums. */
#define SCORE_KEYS 4
#define MIX_VECTORS 4

#define PANEL_VECTORS (GGE_PANEL_VECTORS * 8 / GGE_LANES)

/* @n elements, up to a whole vector. */
GGE_INLINE GgeFloats
load_some (GgeType type, const void *data, int64_t index, int64_t n)
{
  return n == GGE_LANES ? gge_load (type, data, index) : gge_load_first (type, data, index, n);
}

/* Adds @n columns from @column on to the product of each query with each of @rows. */
GGE_INLINE void
score_columns (GgeType type,
               GgeFloats sums[][SCORE_KEYS],
               const float *queries,
               int n_queries,
               const GgeRows *keys,
               const void *const *rows,
               int64_t column,
               int64_t n)
{
  GgeFloats key[SCORE_KEYS];

  UNROLL
  for (int k = 0; k < SCORE_KEYS; k++)
    key[k] = load_some (type, rows[k], column, n);

  UNROLL
  for (int q = 0; q < n_queries; q++)
    {
      GgeFloats query = load_some (GGE_TYPE_F32, queries, q * keys->n_columns + column, n);

      UNROLL
      for (int k = 0; k < SCORE_KEYS; k++)
        sums[q][k] = gge_multiply_add (query, key[k], sums[q][k]);
    }
}

GGE_INLINE void
score_rows (GgeType type, float *scores, const float *queries, int n_queries, GgeRows keys)
{
  for (int64_t first = 0; first < keys.n_rows; first += SCORE_KEYS)
    {
      GgeFloats sums[MAX_TILE_QUERIES][SCORE_KEYS] = { 0 };
      const void *rows[SCORE_KEYS];
      int64_t column = 0;

      /* The last key stands in for those past the end, which must not be read. */
      UNROLL
      for (int k = 0; k < SCORE_KEYS; k++)
        rows[k] = gge_advance (type, keys.data, GGE_MIN (first + k, keys.n_rows - 1) * keys.stride);

      for (; column + GGE_LANES <= keys.n_columns; column += GGE_LANES)
        score_columns (type, sums, queries, n_queries, &keys, rows, column, GGE_LANES);
      if (column < keys.n_columns)
        score_columns (type, sums, queries, n_queries, &keys, rows, column, keys.n_columns & 3);

      UNROLL
      for (int64_t q = 0; q < n_queries; q++)
        vst1q_f32 (
            scores + q * GGE_KEY_BLOCK + first,
            vpaddq_f32 (vpaddq_f32 (sums[q][0], sums[q][1]), vpaddq_f32 (sums[q][2], sums[q][3])));
    }
}

/* Mixes @n_vectors vectors of @n columns each, from @column on. */
GGE_INLINE void
mix_columns (GgeType type,
             float *results,
             const float *weights,
             int n_queries,
             const GgeRows *values,
             int64_t column,
             int n_vectors,
             int64_t n)
{
  GgeFloats sums[MAX_TILE_QUERIES][MIX_VECTORS] = { 0 };

  for (int64_t key = 0; key < values->n_rows; key++)
    {
      UNROLL
      for (int64_t v = 0; v < n_vectors; v++)
        {
          GgeFloats value =
              load_some (type, values->data, key * values->stride + column + 4 * v, n);

          UNROLL
          for (int64_t q = 0; q < n_queries; q++)
            sums[q][v] = vfmaq_n_f32 (sums[q][v], value, weights[q * GGE_KEY_BLOCK + key]);
        }
    }

  UNROLL
  for (int64_t q = 0; q < n_queries; q++)
    {
      UNROLL
      for (int64_t v = 0; v < n_vectors; v++)
        {
          float *result = results + q * values->n_columns + column + 4 * v;
          GgeFloats total = load_some (GGE_TYPE_F32, result, 0, n) + sums[q][v];

          if (n == GGE_LANES)
            vst1q_f32 (result, total);
          else
            gge_store_first (result, total, n);
        }
    }
}

GGE_INLINE void
mix_rows (GgeType type, float *results, const float *weights, int n_queries, GgeRows values)
{
  const int span = MIX_VECTORS * GGE_LANES;
  int64_t column = 0;

  for (; column + span <= values.n_columns; column += span)
    mix_columns (type, results, weights, n_queries, &values, column, MIX_VECTORS, GGE_LANES);
  for (; column < values.n_columns; column += GGE_LANES)
    mix_columns (type, results, weights, n_queries, &values, column, 1,
                 GGE_MIN (GGE_LANES, values.n_columns - column));
}

GGE_INLINE void
widen_rows (GgeType type, float *out, int64_t stride, GgeRows rows)
{
  for (int64_t row = 0; row < rows.n_rows; row++)
    gge_widen (type, out + row * stride, gge_advance (type, rows.data, row * rows.stride),
               rows.n_columns);
}

/* The microkernel: 4 rows by up to 6 vectors of sums stay in registers. */
GGE_INLINE void
multiply_rows (GgePanelProduct product, int n_vectors)
{
  for (int64_t row = 0; row < product.n_rows; row += GGE_PANEL_ROW_STEP)
    {
      float *result = product.result + row * n_vectors * 4;
      const float *left = product.left + row * product.row_stride;
      const float *right = product.right;
      GgeFloats sums[GGE_PANEL_ROW_STEP * PANEL_VECTORS];

      GGE_UNROLL_ALL (24)
      for (int64_t i = 0; i < (int64_t) GGE_PANEL_ROW_STEP * n_vectors; i++)
        if (product.factors != NULL)
          sums[i] = vld1q_f32 (result + 4 * i) * vld1q_f32 (product.factors + i % n_vectors * 4);
        else
          sums[i] = gge_splat (0);

      for (int64_t k = 0; k < product.depth; k++)
        {
          UNROLL
          for (int64_t v = 0; v < n_vectors; v++)
            {
              UNROLL
              for (int64_t r = 0; r < GGE_PANEL_ROW_STEP; r++)
                sums[r * n_vectors + v] =
                    vfmaq_n_f32 (sums[r * n_vectors + v], vld1q_f32 (right + 4 * v),
                                 left[r * product.row_stride]);
            }
          left += product.depth_stride;
          right += (int64_t) n_vectors * 4;
        }

      GGE_UNROLL_ALL (24)
      for (int64_t i = 0; i < (int64_t) GGE_PANEL_ROW_STEP * n_vectors; i++)
        vst1q_f32 (result + 4 * i, sums[i]);
    }
}

static void
softmax_panel (float *scores, int64_t n_rows, int width, GgePanelSoftmax *softmax)
{
  const float *end = scores + n_rows * width;

  for (int column = 0; column < width; column += GGE_LANES)
    {
      GgeFloats old_max = vld1q_f32 (softmax->max + column);
      GgeFloats max = old_max;
      GgeFloats sum = gge_splat (0);
      GgeFloats factors;

      for (const float *row = scores; row < end; row += width)
        max = vmaxnmq_f32 (max, vld1q_f32 (row + column));

      for (float *row = scores; row < end; row += width)
        {
          GgeFloats weights = gge_exp (vld1q_f32 (row + column) - max);

          vst1q_f32 (row + column, weights);
          sum += weights;
        }

      factors = gge_exp (old_max - max);
      sum = gge_multiply_add (vld1q_f32 (softmax->sum + column), factors, sum);
      vst1q_f32 (softmax->factors + column, factors);
      vst1q_f32 (softmax->sum + column, sum);
      vst1q_f32 (softmax->max + column, max);
    }
}

GGE_INLINE GgeFloats
apply_bias (GgeFloats scores, GgeFloats bias)
{
  return gge_keep (bias != -INFINITY, scores) + bias;
}

static void
add_bias (float *scores, const float *bias, int64_t n)
{
  for (; n >= 4; n -= 4, scores += 4, bias += 4)
    vst1q_f32 (scores, apply_bias (vld1q_f32 (scores), vld1q_f32 (bias)));
  for (int64_t i = 0; i < n; i++)
    scores[i] = apply_bias (gge_splat (scores[i]), gge_splat (bias[i]))[0];
}

#include "kernels/generic/attention-drivers.h"

void
gge_attention_kernels_init_neon (GgeNeuralKernels *kernels)
{
  install_drivers (kernels);
  kernels->softmax_panel = softmax_panel;
  kernels->add_bias = add_bias;
}
