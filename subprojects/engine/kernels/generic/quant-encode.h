/* The encoders, for each CPU level to include with its own LANES. All levels give the same bytes.
 *
 * Levels are always chosen last, against the scales as they are stored. */
#pragma once

#include "kernels/generic/quant-fit.h"
#include "kernels/quant.h"

#include <math.h>

#define F16_MAX 65504.0f

static const Format q4_0_format = { 32, -8, 7, 0 };
static const Format q5_0_format = { 32, -16, 15, 0 };
static const Format q5_1_format = { 32, 0, 31, F16_MAX };
static const Format q8_0_format = { 32, -127, 127, 0 }; /* dot products rely on negating a level */
static const Format q4_k_format = { 32, 0, 15, 0 };
static const Format q5_k_format = { 32, 0, 31, 0 };
static const Format q6_k_format = { 16, -32, 31, 0 };

static uint16_t
half_nearest (float x)
{
  return gge_f16_from_f32 (GGE_CLAMP (x, -F16_MAX, F16_MAX));
}

/* For a unit whose multiples have to reach as far as those of @x. */
static uint16_t
half_outward (float x)
{
  uint16_t half = half_nearest (x);

  return half + (fabsf (gge_f16_to_f32 (half)) < GGE_MIN (fabsf (x), F16_MAX));
}

/* The inverse of gge_bits_unpack(), for @bits bits of each level from bit @position up. */
GGE_INLINE void
pack_bits (uint8_t *restrict bytes,
           const uint8_t *restrict levels,
           int n,
           int width,
           int bits,
           int position)
{
  memset (bytes, 0, n * bits / 8);
  for (; n > 0; bytes += width)
    for (int shift = 0; shift < 8; shift += bits, levels += width, n -= width)
      for (int i = 0; i < width; i++)
        bytes[i] |= (levels[i] >> position & ((1 << bits) - 1)) << shift;
}

/* Up to eight blocks of 32, each of which is a group. */
typedef struct
{
  int n_blocks;
  uint16_t d[8];
  uint8_t levels[8][32];
} Batch;

/* With 8 bits, a search would gain too little for its time. */
GGE_INLINE void
quantize_batch (Batch *batch, const float *values, int64_t n_blocks, Format format)
{
  bool is_byte = format.high > 100;
  float tile[TILE_LENGTH];

  batch->n_blocks = (int) GGE_MIN (n_blocks, 8);
  load_tile (tile, values, batch->n_blocks * 32, 32, -format.low * F16_MAX);

  for (int first = 0; first < batch->n_blocks; first += LANES)
    {
      Groups groups = { tile + first, format };
      Grid grid = { 0 };

      if (is_byte)
        grid.step = find_peak (groups) / format.high;
      else
        grid.step = fit_step (groups);

      for (int lane = 0; lane < LANES; lane++)
        {
          uint16_t d =
              is_byte ? half_outward (fabsf (grid.step[lane])) : half_nearest (grid.step[lane]);

          batch->d[first + lane] = d;
          grid.step[lane] = gge_f16_to_f32 (d);
        }
      store_levels ((uint8_t *) batch->levels + first * 32, groups, grid,
                    is_byte ? 0 : (int) -format.low);
    }
}

static void
encode_q4_0 (void *blocks, const float *values, int64_t n_blocks)
{
  Batch batch;

  for (GgeBlockQ4_0 *block = blocks; n_blocks > 0; n_blocks -= batch.n_blocks)
    {
      quantize_batch (&batch, values, n_blocks, q4_0_format);
      for (int i = 0; i < batch.n_blocks; i++, block++, values += 32)
        {
          block->d = batch.d[i];
          pack_bits (block->qs, batch.levels[i], 32, 16, 4, 0);
        }
    }
}

GGE_INLINE uint32_t
collect_fifth_bits (const uint8_t levels[32])
{
  uint32_t fifths = 0;

  for (int i = 0; i < 32; i++)
    fifths |= (uint32_t) (levels[i] >> 4) << i;
  return fifths;
}

static void
encode_q5_0 (void *blocks, const float *values, int64_t n_blocks)
{
  Batch batch;

  for (GgeBlockQ5_0 *block = blocks; n_blocks > 0; n_blocks -= batch.n_blocks)
    {
      quantize_batch (&batch, values, n_blocks, q5_0_format);
      for (int i = 0; i < batch.n_blocks; i++, block++, values += 32)
        {
          block->d = batch.d[i];
          block->qh = collect_fifth_bits (batch.levels[i]);
          pack_bits (block->qs, batch.levels[i], 32, 16, 4, 0);
        }
    }
}

static void
encode_q5_1 (void *blocks, const float *values, int64_t n_blocks)
{
  float tile[TILE_LENGTH];
  uint8_t levels[LANES][32];

  for (int64_t first = 0; first < n_blocks; first += LANES)
    {
      GgeBlockQ5_1 *own = (GgeBlockQ5_1 *) blocks + first;
      int n = (int) GGE_MIN (n_blocks - first, LANES);
      Groups groups = { tile, q5_1_format };
      Grid grid;

      load_tile (tile, values + first * 32, n * 32, 32, F16_MAX);
      grid = fit_grid (groups);
      for (int i = 0; i < n; i++)
        {
          own[i].d = half_nearest (grid.step[i]);
          own[i].m = half_nearest (grid.offset[i]);
          grid.step[i] = gge_f16_to_f32 (own[i].d);
          grid.offset[i] = gge_f16_to_f32 (own[i].m);
        }

      store_levels ((uint8_t *) levels, groups, grid, 0);
      for (int i = 0; i < n; i++)
        {
          own[i].qh = collect_fifth_bits (levels[i]);
          pack_bits (own[i].qs, levels[i], 32, 16, 4, 0);
        }
    }
}

static void
encode_q8_0 (void *blocks, const float *values, int64_t n_blocks)
{
  Batch batch;

  for (GgeBlockQ8_0 *block = blocks; n_blocks > 0; n_blocks -= batch.n_blocks)
    {
      quantize_batch (&batch, values, n_blocks, q8_0_format);
      for (int i = 0; i < batch.n_blocks; i++, block++, values += 32)
        {
          block->d = batch.d[i];
          memcpy (block->qs, batch.levels[i], 32);
        }
    }
}

/* Of the grids that 6-bit multiples of the units can express, the best near @wanted. As a step
 * is rounded, the offset follows so that the middle of the grid stays where it was. */
GGE_INLINE Grid
snap_grid (Groups groups, Grid wanted, float d, float dmin)
{
  Floats scale = divide (wanted.step, splat (d));
  Best best = NO_BEST;

  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++)
      {
        Grid grid = { .step = d * round_within (scale + ((float) i - 0.5f), 0, 63) };
        Floats offset = wanted.offset + (wanted.step - grid.step) * (groups.format.high / 2);

        grid.offset =
            -dmin * round_within (divide (-offset, splat (dmin)) + ((float) j - 0.5f), 0, 63);
        keep_better (&best, grid, try_grid (groups, grid).rr);
      }
  return best.grid;
}

/* What Q4_K and Q5_K start with. */
typedef struct
{
  uint16_t d, dmin;
  uint8_t scales[12];
} KHeader;

GGE_INLINE void
quantize_k_block (KHeader *header, uint8_t levels[TILE_LENGTH], const float *values, Format format)
{
  float tile[TILE_LENGTH];
  Grid grids[8 / LANES];
  uint8_t scales[8], mins[8];
  float d = 0, dmin = 0;

  load_tile (tile, values, TILE_LENGTH, 32, 63 * F16_MAX);
  for (int first = 0; first < 8; first += LANES)
    {
      Grid grid = grids[first / LANES] = fit_grid ((Groups){ tile + first, format });

      for (int lane = 0; lane < LANES; lane++)
        {
          d = GGE_MAX (grid.step[lane] / 63, d);
          dmin = GGE_MAX (-grid.offset[lane] / 63, dmin);
        }
    }

  header->d = half_outward (d);
  header->dmin = half_outward (dmin);
  d = gge_f16_to_f32 (header->d);
  dmin = gge_f16_to_f32 (header->dmin);

  for (int first = 0; first < 8; first += LANES)
    {
      Groups groups = { tile + first, format };
      Grid grid = snap_grid (groups, grids[first / LANES], d, dmin);
      Floats scale = divide (grid.step, splat (d));
      Floats min = divide (-grid.offset, splat (dmin));

      for (int lane = 0; lane < LANES; lane++)
        {
          scales[first + lane] = (uint8_t) scale[lane];
          mins[first + lane] = (uint8_t) min[lane];
        }
      store_levels (levels + first * 32, groups, grid, 0);
    }

  for (int i = 0; i < 4; i++)
    {
      header->scales[i] = scales[i] | scales[i + 4] >> 4 << 6;
      header->scales[i + 4] = mins[i] | mins[i + 4] >> 4 << 6;
      header->scales[i + 8] = (scales[i + 4] & 15) | (mins[i + 4] & 15) << 4;
    }
}

/* Scales of 8 bits are fine enough to search directly. Each group tries those around the one
 * that puts its peak on the lowest level; mostly coarser ones, since clipping costs more. */
static void
encode_q6_k_block (GgeBlockQ6_K *block, const float *values)
{
  float tile[TILE_LENGTH];
  Floats steps[16 / LANES];
  uint8_t levels[TILE_LENGTH];
  float d = 0;

  load_tile (tile, values, TILE_LENGTH, 16, 32 * 124 * F16_MAX);
  for (int first = 0; first < 16; first += LANES)
    {
      Floats step = steps[first / LANES] = find_peak ((Groups){ tile + first, q6_k_format }) / -32;

      for (int lane = 0; lane < LANES; lane++)
        d = GGE_MAX (fabsf (step[lane]) / 124, d);
    }

  block->d = half_outward (d);
  d = gge_f16_to_f32 (block->d);

  for (int first = 0; first < 16; first += LANES)
    {
      Groups groups = { tile + first, q6_k_format };
      Floats nominal = divide (steps[first / LANES], splat (d));
      Floats outward = choose (nominal < 0, splat (-1), splat (1));
      Best best = NO_BEST;
      Floats scale;

      for (int i = -2; i <= 4; i++)
        {
          Grid grid = { .step = d * round_within (nominal + outward * (float) i, -128, 127) };

          keep_better (&best, grid, try_grid (groups, grid).rr);
        }

      scale = divide (best.grid.step, splat (d));
      for (int lane = 0; lane < LANES; lane++)
        block->scales[first + lane] = (int8_t) scale[lane];
      store_levels (levels + first * 16, groups, best.grid, 32);
    }

  pack_bits (block->ql, levels, TILE_LENGTH, 64, 4, 0);
  pack_bits (block->qh, levels, TILE_LENGTH, 32, 2, 4);
}

static void
encode_q4_k (void *blocks, const float *values, int64_t n_blocks)
{
  uint8_t levels[TILE_LENGTH];
  KHeader header;

  for (GgeBlockQ4_K *block = blocks; n_blocks-- > 0; block++, values += TILE_LENGTH)
    {
      quantize_k_block (&header, levels, values, q4_k_format);
      memcpy (block, &header, sizeof header);
      pack_bits (block->qs, levels, TILE_LENGTH, 32, 4, 0);
    }
}

static void
encode_q5_k (void *blocks, const float *values, int64_t n_blocks)
{
  uint8_t levels[TILE_LENGTH];
  KHeader header;

  for (GgeBlockQ5_K *block = blocks; n_blocks-- > 0; block++, values += TILE_LENGTH)
    {
      quantize_k_block (&header, levels, values, q5_k_format);
      memcpy (block, &header, sizeof header);
      pack_bits (block->qs, levels, TILE_LENGTH, 32, 4, 0);
      pack_bits (block->qh, levels, TILE_LENGTH, 32, 1, 4);
    }
}

static void
encode_q6_k (void *blocks, const float *values, int64_t n_blocks)
{
  for (int64_t i = 0; i < n_blocks; i++)
    encode_q6_k_block ((GgeBlockQ6_K *) blocks + i, values + i * TILE_LENGTH);
}

static void
set_encoders (GgeQuantKernels *kernels)
{
  kernels->encode[GGE_TYPE_Q4_0] = encode_q4_0;
  kernels->encode[GGE_TYPE_Q5_0] = encode_q5_0;
  kernels->encode[GGE_TYPE_Q5_1] = encode_q5_1;
  kernels->encode[GGE_TYPE_Q8_0] = encode_q8_0;
  kernels->encode[GGE_TYPE_Q4_K] = encode_q4_k;
  kernels->encode[GGE_TYPE_Q5_K] = encode_q5_k;
  kernels->encode[GGE_TYPE_Q6_K] = encode_q6_k;
}
