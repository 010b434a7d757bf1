/* Turns a level's inline attention loops into kernels, with a copy of each loop for each type of
 * cache, count of queries and width of panel. The including file has defined score_rows(),
 * mix_rows(), widen_rows() and multiply_rows(), whose vectors have GGE_LANES lanes. The first two
 * take a tile of up to MAX_TILE_QUERIES, which is 4, and are fastest with BEST_TILE_QUERIES. */
#pragma once

#include "kernels/neural.h"

/* Calls @function with the type of @rows as a constant first argument. */
#define FOR_TYPE(rows, function, ...)                                                              \
  ((rows)->type == GGE_TYPE_F32   ? function (GGE_TYPE_F32, __VA_ARGS__)                           \
   : (rows)->type == GGE_TYPE_F16 ? function (GGE_TYPE_F16, __VA_ARGS__)                           \
                                  : function (GGE_TYPE_BF16, __VA_ARGS__))

static void
score_tile (float *scores, const float *queries, int n_queries, const GgeRows *keys)
{
  if (n_queries == 1)
    FOR_TYPE (keys, score_rows, scores, queries, 1, *keys);
  else if (n_queries == 2)
    FOR_TYPE (keys, score_rows, scores, queries, 2, *keys);
  else if (n_queries == 3)
    FOR_TYPE (keys, score_rows, scores, queries, 3, *keys);
  else if (n_queries == 4)
    FOR_TYPE (keys, score_rows, scores, queries, 4, *keys);
}

static void
mix_tile (float *results, const float *weights, int n_queries, const GgeRows *values)
{
  if (n_queries == 1)
    FOR_TYPE (values, mix_rows, results, weights, 1, *values);
  else if (n_queries == 2)
    FOR_TYPE (values, mix_rows, results, weights, 2, *values);
  else if (n_queries == 3)
    FOR_TYPE (values, mix_rows, results, weights, 3, *values);
  else if (n_queries == 4)
    FOR_TYPE (values, mix_rows, results, weights, 4, *values);
}

static void
score (float *scores, const float *queries, int n_queries, const GgeRows *keys)
{
  int64_t q = 0;

  for (; n_queries - q > MAX_TILE_QUERIES; q += BEST_TILE_QUERIES)
    score_tile (scores + q * GGE_KEY_BLOCK, queries + q * keys->n_columns, BEST_TILE_QUERIES, keys);
  score_tile (scores + q * GGE_KEY_BLOCK, queries + q * keys->n_columns, n_queries - (int) q, keys);
}

static void
mix (float *results, const float *weights, int n_queries, const GgeRows *values)
{
  int64_t q = 0;

  for (; n_queries - q > MAX_TILE_QUERIES; q += BEST_TILE_QUERIES)
    mix_tile (results + q * values->n_columns, weights + q * GGE_KEY_BLOCK, BEST_TILE_QUERIES,
              values);
  mix_tile (results + q * values->n_columns, weights + q * GGE_KEY_BLOCK, n_queries - (int) q,
            values);
}

static void
widen (float *out, int64_t stride, const GgeRows *rows)
{
  FOR_TYPE (rows, widen_rows, out, stride, *rows);
}

#define PANEL_LANES GGE_MAX (GGE_LANES, 8)

static void
multiply_panel (const GgePanelProduct *product)
{
  if (product->width == 3 * PANEL_LANES)
    multiply_rows (*product, 3 * PANEL_LANES / GGE_LANES);
  else if (product->width == 2 * PANEL_LANES)
    multiply_rows (*product, 2 * PANEL_LANES / GGE_LANES);
  else
    multiply_rows (*product, PANEL_LANES / GGE_LANES);
}

static void
install_drivers (GgeNeuralKernels *kernels)
{
  kernels->score = score;
  kernels->mix = mix;
  kernels->widen = widen;
  kernels->panel_lanes = PANEL_LANES;
  kernels->multiply_panel = multiply_panel;
}
