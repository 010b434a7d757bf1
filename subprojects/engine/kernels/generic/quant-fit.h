/* Chooses the steps and levels that quantize groups of values with a small squared error.
 *
 * A vector holds one element of each of LANES groups. So no sum crosses lanes, and the result
 * is the same for any LANES, which the including file defines. */
#pragma once

#include "kernels/types/all.h"

#define TILE_LENGTH 256

typedef float Floats __attribute__ ((vector_size (LANES * 4), aligned (4), may_alias));
typedef int32_t Ints __attribute__ ((vector_size (LANES * 4), aligned (4), may_alias));
typedef uint32_t Words __attribute__ ((vector_size (LANES * 4)));

/* The values that a group can hold are step * level + offset. */
typedef struct
{
  Floats step, offset;
} Grid;

typedef struct
{
  int length;      /* of a group */
  float low, high; /* levels */
  float max_offset;
} Format;

/* LANES groups of a tile, which has the first element of each group, then the second, ... */
typedef struct
{
  const float *values;
  Format format;
} Groups;

/* Sums over a group: q is an element's level, and r what rounding to it left over. */
typedef struct
{
  Floats rr, rq, r, qq, q;
} Sums;

GGE_INLINE Floats
splat (float x)
{
  return x - (Floats){ 0 };
}

GGE_INLINE Floats
choose (Ints mask, Floats yes, Floats no)
{
  return (Floats) ((mask & (Ints) yes) | (~mask & (Ints) no));
}

/* Both give @b if @a is NaN. */
GGE_INLINE Floats
lesser (Floats a, Floats b)
{
#ifdef LANES_MIN
  return LANES_MIN (a, b);
#else
  return choose (a < b, a, b);
#endif
}

GGE_INLINE Floats
greater (Floats a, Floats b)
{
#ifdef LANES_MAX
  return LANES_MAX (a, b);
#else
  return choose (a > b, a, b);
#endif
}

GGE_INLINE Floats
round_within (Floats x, float low, float high)
{
  return lesser (greater (x, splat (low)), splat (high)) + 0x1.8p23f - 0x1.8p23f;
}

/* 0 where @b is as good as 0. */
GGE_INLINE Floats
divide (Floats a, Floats b)
{
  Ints usable = b * b > 1e-30f;

  return choose (usable, a / choose (usable, b, splat (1)), splat (0));
}

/* Fills a tile from @n values and then zeros. NaN becomes 0, and the rest stays in ±@limit. */
GGE_INLINE void
load_tile (float tile[TILE_LENGTH], const float *values, int n, int length, float limit)
{
  int n_groups = TILE_LENGTH / length;

  if (n < TILE_LENGTH)
    memset (tile, 0, TILE_LENGTH * sizeof (float));
  for (int group = 0; group < n / length; group++)
    for (int i = 0; i < length; i++)
      tile[i * n_groups + group] = values[group * length + i];

  for (Floats *x = (Floats *) tile; x < (Floats *) (tile + TILE_LENGTH); x++)
    *x = choose (((Ints) *x & 0x7fffffff) > 0x7f800000, splat (0),
                 lesser (greater (*x, splat (-limit)), splat (limit)));
}

GGE_INLINE Floats
element (Groups groups, int i)
{
  return *(const Floats *) (groups.values + i * (TILE_LENGTH / groups.format.length));
}

/* @min is no higher than the format's lowest value can be. */
GGE_INLINE void
find_range (Groups groups, Floats *min, Floats *max)
{
  *min = splat (groups.format.max_offset);
  *max = element (groups, 0);
  for (int i = 0; i < groups.format.length; i++)
    {
      *min = lesser (element (groups, i), *min);
      *max = greater (element (groups, i), *max);
    }
}

/* The value of the greatest magnitude. */
GGE_INLINE Floats
find_peak (Groups groups)
{
  Floats min, max;

  find_range (groups, &min, &max);
  return choose (max > -min, max, min);
}

GGE_INLINE Sums
try_grid (Groups groups, Grid grid)
{
  Floats inverse = divide (splat (1), grid.step);
  Sums sums = { 0 };

  for (int i = 0; i < groups.format.length; i++)
    {
      Floats x = element (groups, i) - grid.offset;
      Floats q = round_within (x * inverse, groups.format.low, groups.format.high);
      Floats r = x - q * grid.step;

      sums.rr += r * r;
      sums.rq += r * q;
      sums.r += r;
      sums.qq += q * q;
      sums.q += q;
    }
  return sums;
}

/* Writes each group's levels one after the other, plus @zero. */
GGE_INLINE void
store_levels (uint8_t *levels, Groups groups, Grid grid, int zero)
{
  Floats inverse = divide (splat (1), grid.step);
  int length = groups.format.length;

  for (int i = 0; i < length; i += 4)
    {
      Words quads = { 0 };

#pragma GCC unroll 4
      for (int j = 0; j < 4; j++)
        {
          Floats x = (element (groups, i + j) - grid.offset) * inverse;
          Ints q = __builtin_convertvector(round_within (x, groups.format.low, groups.format.high),
                                           Ints);

          quads |= (Words) ((q + zero) & 0xff) << 8 * j;
        }
      for (int lane = 0; lane < LANES; lane++)
        memcpy (levels + lane * length + i, (const char *) &quads + 4 * lane, 4);
    }
}

typedef struct
{
  Grid grid;
  Floats error;
} Best;

#define NO_BEST ((Best){ .error = splat (__builtin_inff ()) })

GGE_INLINE void
keep_better (Best *best, Grid grid, Floats error)
{
  Ints better = error < best->error;

  best->grid.step = choose (better, grid.step, best->grid.step);
  best->grid.offset = choose (better, grid.offset, best->grid.offset);
  best->error = choose (better, error, best->error);
}

/* A step for levels around 0. There is one more level below 0 than above, so the peak goes
 * there, and a little short of it or beyond. Each try then moves to the step that is best for
 * the levels that it gave. */
GGE_INLINE Floats
fit_step (Groups groups)
{
  static const float reaches[] = { 0, -0.5f, 0.5f, -1 };
  Floats peak = find_peak (groups);
  Best best = NO_BEST;

  for (size_t i = 0; i < GGE_N_ELEMENTS (reaches); i++)
    {
      Grid grid = { .step = peak / (groups.format.low - reaches[i]) };
      Sums sums = try_grid (groups, grid);
      Floats change = divide (sums.rq, sums.qq);

      grid.step += change;
      keep_better (&best, grid, sums.rr - change * sums.rq);
    }
  return best.grid.step;
}

/* Moves @grid to the least-squares line through the levels that it gives, with an offset that
 * the format allows. Returns the error of that line. */
GGE_INLINE Floats
refine_grid (Groups groups, Grid *grid)
{
  float n = (float) groups.format.length;
  Sums s = try_grid (groups, *grid);
  Floats slope = divide (n * s.rq - s.r * s.q, n * s.qq - s.q * s.q);
  Floats shift = lesser ((s.r - slope * s.q) / n, groups.format.max_offset - grid->offset);

  slope = divide (s.rq - shift * s.q, s.qq);
  grid->step += slope;
  grid->offset += shift;
  return s.rr - slope * (s.rq - shift * s.q) - shift * (2 * s.r - n * shift);
}

/* A grid for levels from 0 up. The tries differ in how many steps each end of the range lies
 * outside the grid. */
GGE_INLINE Grid
fit_grid (Groups groups)
{
  static const float overhangs[][2] = {
    { 0, 0 }, { 0.4f, 0 }, { 0, 0.4f }, { 0.4f, 0.4f }, { -0.3f, 0.2f }, { 0.2f, -0.3f },
  };
  Best best = NO_BEST;
  Floats min, max;

  find_range (groups, &min, &max);
  for (size_t i = 0; i < GGE_N_ELEMENTS (overhangs); i++)
    {
      Floats step = (max - min) / (groups.format.high + overhangs[i][0] + overhangs[i][1]);
      Grid grid = { step, min + overhangs[i][0] * step };
      Floats error = refine_grid (groups, &grid);

      keep_better (&best, grid, error);
    }

  refine_grid (groups, &best.grid);
  return best.grid;
}
