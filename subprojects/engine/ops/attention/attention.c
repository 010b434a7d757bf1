/* Attention's tiling.
 *
 * The queries of all heads that share a key head form a group, ordered by token, which is cut
 * into blocks. Where that gives too few blocks to occupy the threads, as in decoding, the keys of
 * each block are cut into parts too, and a second stage merges those. Tiles share out the parts by
 * the valid length, so capacity beyond it costs nothing but a few empty tiles.
 *
 * Up to MAX_DECODED_TOKENS causal tokens are computed as each would be alone, to the bit. */
#include "base/i18n.h"
#include "base/macros.h"
#include "kernels/kernels.h"
#include "ops/attention/attention-block.h"
#include "ops/attention/attention-parts.h"
#include "ops/attention/attention-private.h"
#include "ops/registry.h"
#include "ops/support/access.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Keys are cut into parts until there are this many tiles. Each part of a block of many queries
 * leaves much to merge. */
#define ROW_TILES 16
#define PANEL_TILES 8

#define MAX_DECODED_TOKENS 16

/* A query's result for one part is its max and its sum, followed by its row. */
#define PART_HEADER 2

typedef struct
{
  /* Broadcast over the batch axes. Their data pointers are not used. */
  GgeView query;
  GgeView key;
  GgeView value;
  GgeView mask;

  int64_t n_tokens;
  int64_t capacity;
  int64_t key_size;
  int64_t value_size;
  int64_t group_heads;
  int64_t group_blocks;
  int64_t n_blocks;
  int block_queries;
  int min_panel_queries;
  int64_t n_shares; /* tiles for each block; if 1, its keys are not cut */
  GgeKeyParts parts;
  int64_t max_parts;
  int64_t tile_blocks;
  int64_t merge_tile_blocks;
} Attention;

/* Where a block lies. Its query i is number first + i of its group. */
typedef struct
{
  int64_t group;
  int64_t first;
  int n_queries;
  int64_t length;
  GgeKeyRange keys;
  int64_t first_part;
  int64_t n_parts; /* those that have keys; at least 1 */
} Place;

static const GgeNeuralKernels *const kernels = &gge_kernels.neural;

static int64_t
get_length (const GgeStep *step)
{
  const GgeAttentionParams *params = step->params;
  const Attention *self = step->data;

  return params->flags & GGE_ATTENTION_HAS_LENGTH
             ? gge_view_get_index (gge_step_input (step, LENGTH))
             : self->capacity;
}

/* No more shares than this have anything to do. */
static int64_t
count_key_blocks (int64_t n_keys)
{
  return GGE_MAX (gge_div_ceil (n_keys, GGE_KEY_BLOCK), 1);
}

static inline GgeKeyRange
get_visible_keys (const GgeStep *step, int64_t length, int64_t token)
{
  const GgeAttentionParams *params = step->params;
  const Attention *self = step->data;
  int64_t position = length - self->n_tokens + token;
  GgeKeyRange keys = { 0, length };

  if (params->window > 0)
    keys = (GgeKeyRange){ position - params->window + 1, position + params->window };
  if (params->flags & GGE_ATTENTION_CAUSAL)
    keys.end = position + 1;
  return (GgeKeyRange){ GGE_CLAMP (keys.first, 0, length), GGE_CLAMP (keys.end, 0, length) };
}

static Place
locate (const GgeStep *step, int64_t block)
{
  const Attention *self = step->data;
  Place place = { .group = block / self->group_blocks, .length = get_length (step) };
  int64_t last;

  /* Late queries see the most keys, and long tiles are best started first. */
  place.first = (self->group_blocks - 1 - block % self->group_blocks) * self->block_queries;
  last = GGE_MIN (place.first + self->block_queries, self->n_tokens * self->group_heads) - 1;
  place.n_queries = (int) (last + 1 - place.first);
  place.keys.first = get_visible_keys (step, place.length, place.first / self->group_heads).first;
  place.keys.end = get_visible_keys (step, place.length, last / self->group_heads).end;

  place.n_parts = 1;
  if (self->n_shares > 1 && place.keys.end > place.keys.first)
    {
      place.first_part = gge_key_parts_find (self->parts, place.keys.first);
      place.n_parts = gge_key_parts_find (self->parts, place.keys.end - 1) + 1 - place.first_part;
    }
  return place;
}

static GgeRows
get_rows (const GgeStep *step, int input, const GgeView *view, int64_t group)
{
  int rank = view->shape.rank;

  return (GgeRows){
    .data = gge_view_at (gge_step_input (step, input), gge_view_offset (view, rank - 2, group)),
    .type = view->type,
    .stride = view->strides[rank - 2],
    .n_rows = view->shape.dims[rank - 2],
    .n_columns = view->shape.dims[rank - 1],
  };
}

/* Fills in @block, and for each query where its result goes. */
static void
describe_block (const GgeStep *step, const Place *place, GgeAttentionBlock *block, float **outputs)
{
  const GgeAttentionParams *params = step->params;
  const Attention *self = step->data;
  bool has_mask = params->flags & GGE_ATTENTION_HAS_MASK;
  int heads_axis = step->out.shape.rank - 3;
  int64_t first_head = place->group * self->group_heads;
  const int64_t *query_strides = self->query.strides + heads_axis;
  const int64_t *mask_strides = self->mask.strides + heads_axis;
  const float *query = gge_view_at (gge_step_input (step, QUERY),
                                    gge_view_offset (&self->query, heads_axis + 1, first_head));
  int64_t mask_offset = has_mask ? gge_view_offset (&self->mask, heads_axis + 1, first_head) : 0;
  int64_t token = place->first / self->group_heads;
  int64_t head = place->first % self->group_heads;

  block->keys = get_rows (step, KEY, &self->key, place->group);
  block->values = get_rows (step, VALUE, &self->value, place->group);
  block->scale = params->scale;
  block->mask = has_mask ? gge_step_input (step, step->n_inputs - 1) : NULL;
  block->mask_stride = mask_strides[2];
  block->fill_limit = (float) params->fill_limit;
  block->in_panels = place->n_queries >= self->min_panel_queries;
  block->n_queries = place->n_queries;

  for (int q = 0; q < place->n_queries; q++)
    {
      block->queries[q] = (GgeQuery){
        .data = query + head * query_strides[0] + token * query_strides[1],
        .mask_offset = mask_offset + head * mask_strides[0] + token * mask_strides[1],
        .keys = get_visible_keys (step, place->length, token),
      };
      outputs[q] = (float *) step->out.data +
                   ((first_head + head) * self->n_tokens + token) * self->value_size;
      if (++head == self->group_heads)
        {
          head = 0;
          token++;
        }
    }
}

static float *
get_part (const GgeStep *step, int64_t block, int64_t part, int query)
{
  const Attention *self = step->data;
  int64_t index = (block * self->max_parts + part) * self->block_queries + query;

  return (float *) step->shared + index * (PART_HEADER + self->value_size);
}

/* The weight exp (sink - @max) of the sink of the query whose result goes to @out. */
static float
weigh_sink (const GgeStep *step, const float *out, float max)
{
  const GgeAttentionParams *params = step->params;
  const Attention *self = step->data;
  const GgeView *sinks;
  int64_t head;
  float sink;

  if (!(params->flags & GGE_ATTENTION_HAS_SINKS))
    return 0;

  sinks = gge_step_input (step, find_sinks (params));
  head = (out - (float *) step->out.data) / (self->n_tokens * self->value_size);
  gge_load_f32 (sinks, head % sinks->shape.dims[0] * sinks->strides[0], 1, 1, &sink);
  return expf (sink - max);
}

/* A query that sees no key gives zeros. */
static void
finish_row (const GgeStep *step, float *out, const float *result, float max, float sum)
{
  int64_t n = dim_from_end (&step->out.shape, 1);

  if (sum == 0)
    memset (out, 0, (size_t) n * sizeof (float));
  else
    kernels->shift_scale (out, result, n, 0, 1 / (sum + weigh_sink (step, out, max)));
}

/* Where part @part of the block starts, or the last one ends. */
static int64_t
get_part_start (const Attention *self, const Place *place, int64_t part)
{
  return part == 0                ? place->keys.first
         : part == place->n_parts ? place->keys.end
                                  : gge_key_parts_get_start (self->parts, place->first_part + part);
}

/* The first of the block's parts that starts in or after that even share of its keys. */
static int64_t
find_share (const Attention *self, const Place *place, int64_t share, int64_t n_shares)
{
  int64_t n_before = gge_div_ceil ((place->keys.end - place->keys.first) * share, n_shares);

  if (share == 0)
    return 0;
  if (place->n_parts == 1)
    return 1;
  return gge_key_parts_find (self->parts, place->keys.first + n_before - 1) + 1 - place->first_part;
}

static void
save_part (const GgeStep *step,
           int64_t index,
           int64_t part,
           const GgeAttentionBlock *block,
           const float *results)
{
  const Attention *self = step->data;

  for (int q = 0; q < block->n_queries; q++, results += self->value_size)
    {
      float *saved = get_part (step, index, part, q);

      saved[0] = block->queries[q].max;
      saved[1] = block->queries[q].sum;
      memcpy (saved + PART_HEADER, results, (size_t) self->value_size * sizeof (float));
    }
}

static bool
attend (const GgeStep *step, int64_t index, int64_t share, int64_t n_shares, GgeWorker *worker)
{
  const Attention *self = step->data;
  Place place = locate (step, index);
  int64_t first = find_share (self, &place, share, n_shares);
  int64_t end = find_share (self, &place, share + 1, n_shares);
  float *outputs[GGE_MAX_BLOCK_QUERIES];
  GgeAttentionBlock block;

  describe_block (step, &place, &block, outputs);
  for (int64_t part = first; part < end; part++)
    {
      const float *results;

      if (part > first && gge_worker_should_stop (worker))
        return false;

      block.range = (GgeKeyRange){ get_part_start (self, &place, part),
                                   get_part_start (self, &place, part + 1) };
      results = gge_attention_block_compute (&block, worker);
      if (results == NULL)
        return false;

      if (place.n_parts > 1)
        save_part (step, index, part, &block, results);
      else
        for (int q = 0; q < place.n_queries; q++, results += self->value_size)
          finish_row (step, outputs[q], results, block.queries[q].max, block.queries[q].sum);
    }
  return true;
}

static void
attend_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const GgeAttentionParams *params = step->params;
  const Attention *self = step->data;
  int64_t length = get_length (step);
  int64_t first = tile * self->tile_blocks;

  if (length < 0 ||
      length > (params->flags & GGE_ATTENTION_RING ? GGE_MAX_ELEMENTS : self->capacity))
    gge_worker_fail (worker, GGE_ERROR_RANGE,
                     _ ("attention: length %" PRId64 " is out of range for %" PRId64 " keys"),
                     length, self->capacity);
  else if (self->n_shares > 1)
    {
      int64_t n_shares = GGE_MIN (self->n_shares, count_key_blocks (length));

      if (tile < self->n_blocks * n_shares)
        attend (step, tile % self->n_blocks, tile / self->n_blocks, n_shares, worker);
    }
  else
    for (int64_t i = first; i < GGE_MIN (first + self->tile_blocks, self->n_blocks); i++)
      if (!attend (step, i, 0, 1, worker))
        return;
}

static void
merge_query (const GgeStep *step, int64_t block, int64_t n_parts, int query, float *out)
{
  const Attention *self = step->data;
  float sum = 0;
  float max = -FLT_MAX;

  for (int64_t part = 0; part < n_parts; part++)
    max = GGE_MAX (get_part (step, block, part, query)[0], max);

  memset (out, 0, (size_t) self->value_size * sizeof (float));
  for (int64_t part = 0; part < n_parts; part++)
    {
      const float *saved = get_part (step, block, part, query);
      GgeRows row = { saved + PART_HEADER, GGE_TYPE_F32, 0, 1, self->value_size };
      float weight;

      if (saved[1] == 0)
        continue;
      weight = expf (saved[0] - max);
      sum += saved[1] * weight;
      kernels->mix (out, &weight, 1, &row);
    }
  finish_row (step, out, out, max, sum);
}

static void
merge_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Attention *self = step->data;
  int64_t first = tile * self->merge_tile_blocks;

  for (int64_t i = first; i < GGE_MIN (first + self->merge_tile_blocks, self->n_blocks); i++)
    {
      Place place = locate (step, i);
      float *outputs[GGE_MAX_BLOCK_QUERIES];
      GgeAttentionBlock block;

      if (place.n_parts == 1)
        continue;
      describe_block (step, &place, &block, outputs);
      for (int q = 0; q < place.n_queries; q++)
        merge_query (step, i, place.n_parts, q, outputs[q]);
    }
}

static double
attention_cost (const GgeStep *step)
{
  const GgeAttentionParams *params = step->params;
  const GgeShape *key = &gge_step_input (step, KEY)->shape;
  const GgeShape *out = &step->out.shape;
  double size = (double) (dim_from_end (key, 1) + dim_from_end (out, 1));
  double n_queries = (double) gge_shape_product (out, 0, out->rank - 1);
  double n_keys = (double) dim_from_end (key, 2);

  if (params->window > 0)
    n_keys = GGE_MIN (n_keys, 2 * (double) params->window);
  return n_queries * (n_keys * (0.03 * size + 0.5) + 0.2 * size + 10);
}

/* @view with the batch axes of @out. */
static GgeView
broadcast_batch (const GgeView *view, const GgeShape *out)
{
  GgeShape shape = *out;

  for (int i = 1; i <= 3; i++)
    shape.dims[shape.rank - i] = dim_from_end (&view->shape, i);
  return gge_view_broadcast (view, &shape);
}

/* How many tiles share the keys of a block, if each group has @n_queries. */
static int64_t
count_shares (int64_t n_groups, int64_t n_queries)
{
  return gge_div_ceil (n_queries < GGE_MIN_PANEL_QUERIES ? ROW_TILES : PANEL_TILES,
                       n_groups * gge_div_ceil (n_queries, GGE_MAX_BLOCK_QUERIES));
}

static void
choose_tiling (Attention *self, const GgeAttentionParams *params, int64_t n_groups, double cost)
{
  int64_t n_queries = self->n_tokens * self->group_heads;
  int64_t even_share = gge_div_ceil (n_queries, gge_div_ceil (n_queries, GGE_MAX_BLOCK_QUERIES));
  int panel_width = GGE_PANEL_VECTORS * kernels->panel_lanes;
  int64_t n_keys = self->capacity;

  self->block_queries = (int) GGE_MIN (gge_round_up (even_share, panel_width), n_queries);
  self->group_blocks = gge_div_ceil (n_queries, self->block_queries);
  self->n_blocks = n_groups * self->group_blocks;
  self->min_panel_queries = GGE_MIN_PANEL_QUERIES;
  self->n_shares = count_shares (n_groups, n_queries);

  /* These two choices change how sums are rounded. */
  if (params->flags & GGE_ATTENTION_CAUSAL && self->n_tokens <= MAX_DECODED_TOKENS)
    {
      self->min_panel_queries =
          self->group_heads >= GGE_MIN_PANEL_QUERIES ? 1 : GGE_MAX_BLOCK_QUERIES + 1;
      self->n_shares = count_shares (n_groups, self->group_heads);
    }
  if (self->capacity <= GGE_KEY_BLOCK && !(params->flags & GGE_ATTENTION_RING))
    self->n_shares = 1;

  if (params->window > 0 && params->window < n_keys)
    n_keys = GGE_MIN (2 * params->window + self->n_tokens, n_keys);
  self->parts = gge_key_parts_make (self->n_shares, params->window);
  self->max_parts = gge_key_parts_count (self->parts, n_keys);
  self->tile_blocks =
      self->n_shares > 1 ? 1 : gge_tile_length (self->n_blocks, cost / (double) self->n_blocks);
}

static bool
attention_prepare (GgeStep *step, GgeError *error)
{
  const GgeAttentionParams *params = step->params;
  const GgeShape *out = &step->out.shape;
  Attention *self = gge_step_alloc (step, sizeof (Attention), error);

  if (self == NULL)
    return false;

  self->query = broadcast_batch (gge_step_input (step, QUERY), out);
  self->key = broadcast_batch (gge_step_input (step, KEY), out);
  self->value = broadcast_batch (gge_step_input (step, VALUE), out);
  self->n_tokens = dim_from_end (out, 2);
  self->capacity = dim_from_end (&self->key.shape, 2);
  self->key_size = dim_from_end (&self->key.shape, 1);
  self->value_size = dim_from_end (out, 1);
  self->group_heads = dim_from_end (out, 3) / dim_from_end (&self->key.shape, 3);
  if (params->flags & GGE_ATTENTION_HAS_MASK)
    {
      GgeShape scores = *out;

      scores.dims[scores.rank - 1] = self->capacity;
      self->mask = gge_view_broadcast (gge_step_input (step, step->n_inputs - 1), &scores);
    }
  choose_tiling (self, params, gge_shape_product (&self->key.shape, 0, out->rank - 2),
                 attention_cost (step));

  step->data = self;
  step->scratch_size = gge_attention_block_get_scratch_size (
      self->block_queries, self->block_queries >= self->min_panel_queries, self->key_size,
      self->value_size);
  gge_step_add_stage (step, attend_tile,
                      gge_div_ceil (self->n_blocks, self->tile_blocks) * self->n_shares);
  if (self->n_shares > 1)
    {
      int64_t block_floats =
          self->max_parts * self->block_queries * (PART_HEADER + self->value_size);

      step->shared_size = (size_t) (self->n_blocks * block_floats) * sizeof (float);
      self->merge_tile_blocks = gge_tile_length (self->n_blocks, 0.2 * (double) block_floats);
      gge_step_add_stage (step, merge_tile, gge_div_ceil (self->n_blocks, self->merge_tile_blocks));
    }
  return true;
}

const GgeOp gge_op_attention = {
  .name = "attention",
  .params_size = sizeof (GgeAttentionParams),
  .flags = GGE_OP_F32_RESULT,
  .needs = { GGE_NEED_F32 | GGE_NEED_ROWS, GGE_NEED_ROWS, GGE_NEED_ROWS },
  .infer = gge_attention_infer,
  .cost = attention_cost,
  .prepare = attention_prepare,
};
