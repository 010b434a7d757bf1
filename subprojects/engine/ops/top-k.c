/* The positions of the k best elements of each lane, best first. A heap holds the best so far,
 * with the worst of them on top. If k is much of a long lane, a radix sort of it all is faster. */
#include "base/i18n.h"
#include "ops/registry.h"
#include "ops/support/blocks.h"
#include "ops/support/lanes.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define RADIX_BITS 8
#define RADIX (1 << RADIX_BITS)

typedef struct
{
  int64_t key; /* greater is better */
  int64_t index;
} Entry;

static bool
infer (GgeNode *node, GgeError *error)
{
  GgeTopKParams *params = node->params;

  node->type = GGE_TYPE_I64;
  node->shape = node->inputs[0]->shape;
  if (!gge_node_resolve_axis (node, node->shape.rank, &params->axis, error))
    return false;
  if (params->k < 0 || params->k > node->shape.dims[params->axis])
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT,
                          _ ("k is %" PRId64 ", and must be from 0 to %" PRId64), params->k,
                          node->shape.dims[params->axis]);

  node->shape.dims[params->axis] = params->k;
  return true;
}

static bool
sorts_whole_lanes (const GgeStep *step)
{
  const GgeTopKParams *params = step->params;

  return params->k >= RADIX / 2 &&
         params->k >= gge_step_input (step, 0)->shape.dims[params->axis] / 4;
}

static double
cost (const GgeStep *step)
{
  const GgeTopKParams *params = step->params;

  return (sorts_whole_lanes (step) ? 25 : 5 + 4 * log2 ((double) params->k + 1)) *
         (double) gge_shape_count (&gge_step_input (step, 0)->shape);
}

/* Integers in the order of the elements, in which NaN is last and the zeros are equal. */
static void
load_keys (const GgeView *x, int64_t offset, int64_t stride, int64_t n, int64_t *keys)
{
  float values[GGE_BLOCK];

  if (!gge_type_is_real (x->type))
    {
      gge_load_i64 (x, offset, stride, n, keys);
      for (int64_t i = 0; i < n && x->type == GGE_TYPE_U64; i++)
        keys[i] ^= INT64_MIN;
      return;
    }

  gge_load_f32 (x, offset, stride, n, values);
  for (int64_t i = 0; i < n; i++)
    {
      int32_t bits;

      memcpy (&bits, &values[i], sizeof bits);
      keys[i] = isnan (values[i]) ? INT32_MAX : bits < 0 ? -(bits & INT32_MAX) : bits;
    }
}

static inline bool
is_worse (Entry a, Entry b)
{
  return a.key < b.key || (a.key == b.key && a.index > b.index);
}

static void
push (Entry *heap, int64_t size, Entry entry)
{
  int64_t i = size;

  for (; i > 0 && is_worse (entry, heap[(i - 1) / 2]); i = (i - 1) / 2)
    heap[i] = heap[(i - 1) / 2];
  heap[i] = entry;
}

static void
replace_top (Entry *heap, int64_t size, Entry entry)
{
  int64_t i = 0;

  for (int64_t child = 1; child < size; i = child, child = 2 * i + 1)
    {
      child += child + 1 < size && is_worse (heap[child + 1], heap[child]);
      if (!is_worse (heap[child], entry))
        break;
      heap[i] = heap[child];
    }
  heap[i] = entry;
}

static bool
search_lane (const GgeStep *step, const GgeLane *lane, GgeWorker *worker)
{
  const GgeTopKParams *params = step->params;
  int64_t *out = gge_view_at (&step->out, lane->offsets[1]);
  Entry *heap = worker->scratch;

  for (int64_t first = 0; first < lane->length; first += GGE_BLOCK)
    {
      int64_t n = GGE_MIN (GGE_BLOCK, lane->length - first);
      int64_t keys[GGE_BLOCK];

      if (gge_lane_should_stop (worker, first))
        return false;

      load_keys (gge_step_input (step, 0), lane->offsets[0] + first * lane->strides[0],
                 lane->strides[0], n, keys);
      for (int64_t i = 0; i < n; i++)
        {
          Entry entry = { params->largest ? keys[i] : ~keys[i], first + i };

          if (entry.index < params->k)
            push (heap, entry.index, entry);
          else if (entry.key > heap[0].key)
            replace_top (heap, params->k, entry);
        }
    }

  for (int64_t size = params->k - 1; size >= 0; size--)
    {
      if (gge_lane_should_stop (worker, size))
        return false;
      out[size * lane->strides[1]] = heap[0].index;
      replace_top (heap, size, heap[size]);
    }
  return true;
}

static inline size_t
get_digit (Entry entry, int64_t best, int shift)
{
  return ((uint64_t) best - (uint64_t) entry.key) >> shift & (RADIX - 1);
}

/* A stable sort by one digit of the distance from the best key. */
static bool
distribute (const Entry *from, Entry *to, int64_t n, int64_t best, int shift, GgeWorker *worker)
{
  int64_t places[RADIX + 1] = { 0 };

  for (int64_t i = 0; i < n; i++)
    {
      if (gge_lane_should_stop (worker, i))
        return false;
      places[get_digit (from[i], best, shift) + 1]++;
    }
  for (int digit = 1; digit < RADIX; digit++)
    places[digit] += places[digit - 1];

  for (int64_t i = 0; i < n; i++)
    {
      if (gge_lane_should_stop (worker, i))
        return false;
      to[places[get_digit (from[i], best, shift)]++] = from[i];
    }
  return true;
}

static bool
sort_lane (const GgeStep *step, const GgeLane *lane, GgeWorker *worker)
{
  const GgeTopKParams *params = step->params;
  int64_t *out = gge_view_at (&step->out, lane->offsets[1]);
  Entry *entries = worker->scratch, *spare = entries + lane->length;
  int64_t best = INT64_MIN, worst = INT64_MAX;

  for (int64_t first = 0; first < lane->length; first += GGE_BLOCK)
    {
      int64_t n = GGE_MIN (GGE_BLOCK, lane->length - first);
      int64_t keys[GGE_BLOCK];

      if (gge_lane_should_stop (worker, first))
        return false;

      load_keys (gge_step_input (step, 0), lane->offsets[0] + first * lane->strides[0],
                 lane->strides[0], n, keys);
      for (int64_t i = 0; i < n; i++)
        {
          int64_t key = params->largest ? keys[i] : ~keys[i];

          entries[first + i] = (Entry){ key, first + i };
          best = GGE_MAX (best, key);
          worst = GGE_MIN (worst, key);
        }
    }

  for (int shift = 0; shift < 64 && ((uint64_t) best - (uint64_t) worst) >> shift != 0;
       shift += RADIX_BITS)
    {
      Entry *sorted = spare;

      if (!distribute (entries, sorted, lane->length, best, shift, worker))
        return false;
      spare = entries;
      entries = sorted;
    }

  for (int64_t i = 0; i < params->k; i++)
    {
      if (gge_lane_should_stop (worker, i))
        return false;
      out[i * lane->strides[1]] = entries[i].index;
    }
  return true;
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  const GgeView *views[] = { gge_step_input (step, 0), &step->out, NULL };
  const GgeTopKParams *params = step->params;
  bool sorts = sorts_whole_lanes (step);
  int64_t n_entries = sorts ? 2 * views[0]->shape.dims[params->axis] : params->k;

  step->data = gge_step_alloc (step, sizeof (GgeLanes), error);
  if (!step->data)
    return false;

  step->scratch_size = (size_t) n_entries * sizeof (Entry);
  gge_lanes_add_stage (step, views, params->axis, sorts ? sort_lane : search_lane);
  return true;
}

const GgeOp gge_op_top_k = {
  .name = "top_k",
  .params_size = sizeof (GgeTopKParams),
  .needs = { GGE_NEED_F32 },
  .infer = infer,
  .cost = cost,
  .prepare = prepare,
};
