#version 450
/* Fused attention. The grid is [batch, key heads, heads of a group, tokens], and a workgroup takes
 * up to QUERIES queries through the keys, a block of one key for each thread at a time.
 *
 * The outer axis cuts the visible keys into parts. If there are several, a query's result is its
 * unscaled row, its maximum and its sum, and attention-merge.comp joins those. */
#include "common.glsl"
#include "report.glsl"

SLOT (QUERY, 0);
SLOT (KEY, 1);
SLOT (VALUE, 2);
SLOT (LENGTH, 3);
SLOT (SINKS, 4);
SLOT (MASK, 5);
OPTION (QUERIES, 0); /* 4, 8 or 16 */
OPTION (KEY_SIZE, 1);
OPTION (VALUE_SIZE, 2);

#define CAPACITY params.args[0].x
#define N_TOKENS params.args[0].y
#define WINDOW params.args[0].z
#define IS_CAUSAL (params.args[0].w != 0)
#define IS_RING (params.args[1].x != 0)
#define N_PARTS params.args[1].y
#define MIN_PART_LENGTH params.args[1].z
#define SCALE intBitsToFloat (params.args[2].x)
#define FILL_LIMIT intBitsToFloat (params.args[2].y)

#define BLOCK GGE_VK_GROUP_SIZE

/* Sizes in vectors of four. */
const int KEY_QUADS = (KEY_SIZE + 3) / 4;
const int VALUE_QUADS = (VALUE_SIZE + 3) / 4;
const int QUERY_QUADS = QUERIES / 4;
/* For mixing the values, a thread has four columns and every N_SHARES-th key. */
const int N_SHARES = BLOCK / VALUE_QUADS;
/* For softmax, a thread has four queries and every N_SLICES-th key. */
const int N_SLICES = BLOCK / QUERY_QUADS;
#define N_LEADERS 8

shared vec4 queries[QUERIES * KEY_QUADS];
shared ivec3 views[QUERIES]; /* the first visible key, the end, and the row of the mask */
shared vec4 weights[BLOCK * QUERY_QUADS];
shared vec4 exchange[BLOCK];
shared vec4 leaders[N_LEADERS * QUERY_QUADS];
shared vec4 factors[QUERY_QUADS];

ivec4 corner;
int n_keys;

/* Beyond the edges, the last query is computed again. */
ivec4
locate_query (int query, out bool exists)
{
  ivec4 at = corner + ivec4 (0, 0, query % params.tile.z, query / params.tile.z);
  ivec4 end = min (corner + params.tile, params.dims);

  exists = all (lessThan (at, end));
  return min (at, end - 1);
}

ivec4
locate_query (int query)
{
  bool exists;

  return locate_query (query, exists);
}

int
read_length ()
{
  ivec2 count;

  if (LENGTH == 0)
    return CAPACITY;
  count = load_integer (LENGTH, LAYOUT_OF (LENGTH).offset);
  if (pass_on_failure ())
    return 0;
  if (is_within (count, 0, IS_RING ? 2 * CAPACITY : CAPACITY))
    return count.x;
  /* A ring looks the same after each turn but the first. Lengths go up to 2^48. */
  if (IS_RING && (uint (count.y) < 0x10000u || count == ivec2 (0, 0x10000)))
    return CAPACITY + remainder_of (count, CAPACITY);

  report (params.step, count);
  return 0;
}

ivec2
find_visible_keys (int query)
{
  int position = n_keys - N_TOKENS + params.first.w + locate_query (query).w;
  ivec2 keys = WINDOW > 0 ? position + ivec2 (1 - WINDOW, WINDOW) : ivec2 (0, n_keys);

  return clamp (ivec2 (keys.x, IS_CAUSAL ? position + 1 : keys.y), 0, n_keys);
}

int
find_row (uint operand, int start, int key)
{
  key -= key >= CAPACITY ? CAPACITY : 0;
  return start + key * LAYOUT_OF (operand).inner_stride;
}

vec4
load_cached (uint operand, int row, int k, int size)
{
  uint slot = SLOT_OF (operand), block, address, shift, levels;

  if (TYPE_OF (operand) != GGE_VK_TYPE_Q8_0)
    return load_four (operand, row, 1, k, size);

  block = LAYOUT_OF (operand).block_offset + uint (row + k) / 32 * 34;
  address = block + 2 + k % 32;
  shift = address % 4 * 8;
  levels = words[slot].at[address / 4] >> shift | words[slot].at[(address + 3) / 4] << 31 - shift << 1;
  return vec4 (ivec4 (levels) << ivec4 (24, 16, 8, 0) >> 24) * unpack_scale (words[slot].at[block / 4] >> block % 4 * 8);
}

float
apply_mask (float score, int query, int key)
{
  int index = views[query].z + key * LAYOUT_OF (MASK).inner_stride;
  float term;

  if (key < views[query].x || key >= views[query].y)
    return -INFINITY;
  if (MASK == 0)
    return score;
  if (TYPE_OF (MASK) == GGE_VK_TYPE_BOOL)
    return load_bits (MASK, index).x != 0 ? score : -INFINITY;

  term = load (MASK, index);
  return term == -INFINITY || FILL_LIMIT != 0 && term <= FILL_LIMIT ? term : score + term;
}

void
score_key (int key, int end)
{
  int row = find_row (KEY, index_of (KEY, corner), key);
  vec4 scores[QUERY_QUADS];

  [[unroll]] for (int i = 0; i < QUERY_QUADS; i++)
    scores[i] = vec4 (key < end ? 0 : -INFINITY);
  if (key < end)
    {
      for (int k = 0; k < KEY_QUADS; k++)
        {
          vec4 values = load_cached (KEY, row, 4 * k, KEY_SIZE);

          [[unroll]] for (int q = 0; q < QUERIES; q++)
            scores[q / 4][q % 4] = dot_add (queries[k * QUERIES + q], values, scores[q / 4][q % 4]);
        }
      [[unroll]] for (int q = 0; q < QUERIES; q++)
        scores[q / 4][q % 4] = apply_mask (scores[q / 4][q % 4] * SCALE, q, key);
    }
  [[unroll]] for (int i = 0; i < QUERY_QUADS; i++)
    weights[THREAD * QUERY_QUADS + i] = scores[i];
}

/* NaN is left out of a maximum, and reaches the result through its weight. */
vec4
combine (vec4 a, vec4 b, bool adds)
{
  return adds ? a + b : mix (a, b, greaterThan (b, a));
}

/* The sum or the maximum of @own over the threads that have the same four queries. */
vec4
reduce_slices (vec4 own, bool adds)
{
  exchange[THREAD] = own;
  barrier ();
  if (THREAD < N_LEADERS * QUERY_QUADS)
    {
      for (int i = 1; i < N_SLICES / N_LEADERS; i++)
        own = combine (own, exchange[THREAD + i * N_LEADERS * QUERY_QUADS], adds);
      leaders[THREAD] = own;
    }
  barrier ();
  own = leaders[THREAD % QUERY_QUADS];
  for (int i = 1; i < N_LEADERS; i++)
    own = combine (own, leaders[THREAD % QUERY_QUADS + i * QUERY_QUADS], adds);
  return own;
}

/* Turns the block's scores into weights, and says by which factors all that came before shrinks. */
void
weigh_block (inout vec4 maximum, inout vec4 sum)
{
  vec4 higher = maximum, factor;

  [[unroll]] for (int i = 0; i < QUERY_QUADS; i++)
    higher = combine (higher, weights[THREAD + i * BLOCK], false);
  higher = reduce_slices (higher, false);
  factor = exp (maximum - higher);
  maximum = higher;
  sum *= factor;
  [[unroll]] for (int i = 0; i < QUERY_QUADS; i++)
    {
      vec4 weight = exp (weights[THREAD + i * BLOCK] - maximum);

      weights[THREAD + i * BLOCK] = weight;
      sum += weight;
    }
  if (THREAD < QUERY_QUADS)
    factors[THREAD] = factor;
}

vec4 rows[QUERIES];

void
mix_block (int first, int count)
{
  int start = index_of (VALUE, corner);

  [[unroll]] for (int q = 0; q < QUERIES; q++)
    rows[q] *= factors[q / 4][q % 4];
  if (THREAD < N_SHARES * VALUE_QUADS)
    for (int key = THREAD / VALUE_QUADS; key < count; key += N_SHARES)
      {
        vec4 values = load_cached (VALUE, find_row (VALUE, start, first + key), THREAD % VALUE_QUADS * 4, VALUE_SIZE);

        [[unroll]] for (int i = 0; i < QUERY_QUADS; i++)
          {
            vec4 weight = weights[key * QUERY_QUADS + i];

            [[unroll]] for (int j = 0; j < 4; j++)
              rows[4 * i + j] = fma (values, vec4 (weight[j]), rows[4 * i + j]);
          }
      }
}

/* The maxima and the sums are in the first elements of weights. */
void
store_results (int part)
{
  [[dont_unroll]] for (int query = 0; query < QUERIES; query++)
    {
      bool exists;
      int start = index_of (OUT, locate_query (query, exists)) + part * LAYOUT_OF (OUT).outer_stride;
      float sum = weights[QUERY_QUADS + query / 4][query % 4];

      exchange[THREAD] = rows[0];
      [[unroll]] for (int q = 1; q < QUERIES; q++)
        rows[q - 1] = rows[q];
      barrier ();

      if (exists)
        {
          [[dont_unroll]] for (int column = THREAD; column < VALUE_SIZE; column += BLOCK)
            {
              float total = 0;

              [[dont_unroll]] for (int i = 0; i < N_SHARES; i++)
                total += exchange[i * VALUE_QUADS + column / 4][column % 4];
              store (OUT, start + column, N_PARTS > 1 ? total : sum == 0 ? 0 : total / sum);
            }
          if (N_PARTS > 1 && THREAD < 2)
            store (OUT, start + VALUE_SIZE + THREAD, THREAD == 0 ? weights[query / 4][query % 4] : sum);
        }
      barrier ();
    }
}

void
main ()
{
  vec4 maximum = vec4 (-FLT_MAX), sum = vec4 (0);
  int part, part_length, first, end;

  corner = locate_tile (part);
  n_keys = read_length ();
  first = find_visible_keys (0).x;
  end = find_visible_keys (QUERIES - 1).y;
  part_length = max ((max (end - first, 0) + N_PARTS * BLOCK - 1) / (N_PARTS * BLOCK) * BLOCK, MIN_PART_LENGTH);
  first += (params.outer_first + part) * part_length;
  end = min (end, first + part_length);

  if (first >= end && params.outer_first + part > 0)
    {
      bool exists;
      int start = index_of (OUT, locate_query (THREAD, exists)) + part * LAYOUT_OF (OUT).outer_stride;

      if (exists)
        store (OUT, start + VALUE_SIZE + 1, 0);
      return;
    }

  [[dont_unroll]] for (int i = THREAD; i < QUERIES * KEY_QUADS; i += BLOCK)
    queries[i] = load_four (QUERY, index_of (QUERY, locate_query (i % QUERIES)), 1, i / QUERIES * 4, KEY_SIZE);
  if (THREAD < QUERIES)
    views[THREAD] = ivec3 (find_visible_keys (THREAD), index_of (MASK, locate_query (THREAD)));
  [[unroll]] for (int q = 0; q < QUERIES; q++)
    rows[q] = vec4 (0);

  /* A sink is a key of the first part that has no value. */
  if (SINKS != 0 && params.outer_first + part == 0)
    {
      vec4 sinks;

      [[unroll]] for (int i = 0; i < 4; i++)
        sinks[i] = load (SINKS, index_of (SINKS, locate_query (THREAD % QUERY_QUADS * 4 + i)));
      maximum = combine (maximum, clamp (sinks, -FLT_MAX, FLT_MAX), false);
      if (THREAD < QUERY_QUADS)
        sum = exp (sinks - maximum);
    }
  barrier ();

  [[dont_unroll]] for (int key = first; key < end; key += BLOCK)
    {
      score_key (key + THREAD, end);
      barrier ();
      weigh_block (maximum, sum);
      barrier ();
      mix_block (key, min (end - key, BLOCK));
      barrier ();
    }

  sum = reduce_slices (sum, true);
  if (THREAD < QUERY_QUADS)
    {
      weights[THREAD] = maximum;
      weights[QUERY_QUADS + THREAD] = sum;
    }
  barrier ();
  store_results (part);
}
