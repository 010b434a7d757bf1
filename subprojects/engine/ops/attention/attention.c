/* Attention's shape rule and tiling.
 *
 * The queries of all heads that share a key head form a group, ordered by token, which is cut
 * into blocks. Where that gives too few blocks to occupy the threads, as in decoding, the keys of
 * each block are cut into parts too, and a second stage merges those. The parts follow from the
 * valid length, so capacity beyond it costs nothing but a few empty tiles. */
#include "ops/attention/attention.h"
#include "base/macros.h"
#include "kernels/kernels.h"
#include "ops/attention/attention-block.h"
#include "ops/registry.h"
#include "ops/support/access.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum
{
  QUERY,
  KEY,
  VALUE,
  LENGTH
};

/* Keys are cut into parts until there are this many tiles. Each part of a block of many queries
 * leaves much to merge. */
#define ROW_TILES 16
#define PANEL_TILES 8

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
  int64_t n_parts;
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
  int64_t part_length;
  int64_t n_parts; /* those that have keys; at least 1 */
} Place;

static const GgeNeuralKernels *const kernels = &gge_kernels.neural;

static int64_t
dim_from_end (const GgeShape *shape, int n)
{
  return shape->dims[shape->rank - n];
}

static bool
check_operands (const GgeNode *node, GgeError *error)
{
  const GgeShape *query = &node->inputs[QUERY]->shape;
  const GgeShape *key = &node->inputs[KEY]->shape;
  const GgeShape *value = &node->inputs[VALUE]->shape;

  for (int i = QUERY; i <= VALUE; i++)
    {
      bool is_cache = i != QUERY && node->inputs[i]->type == GGE_TYPE_Q8_0 &&
                      node->inputs[i]->block_axis == node->inputs[i]->shape.rank - 1;

      if (gge_types[node->inputs[i]->type].kind != GGE_KIND_FLOAT && !is_cache)
        return gge_node_fail (node, error, GGE_ERROR_TYPE,
                              "query, key and value must be F32, F16 or BF16; the last two may be "
                              "rows of Q8_0");
      if (node->inputs[i]->shape.rank < 3)
        return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                              "query, key and value need the axes [..., heads, tokens, size]");
      if (dim_from_end (&node->inputs[i]->shape, 1) > GGE_MAX_HEAD_SIZE)
        return gge_node_fail (node, error, GGE_ERROR_LIMIT, "a head has more than %d elements",
                              GGE_MAX_HEAD_SIZE);
    }

  if (dim_from_end (query, 1) != dim_from_end (key, 1))
    return gge_node_fail (node, error, GGE_ERROR_SHAPE, "query and key differ in head size");
  if (dim_from_end (key, 2) != dim_from_end (value, 2) ||
      dim_from_end (key, 3) != dim_from_end (value, 3))
    return gge_node_fail (node, error, GGE_ERROR_SHAPE, "key and value differ in heads or tokens");
  if (dim_from_end (key, 3) == 0 ? dim_from_end (query, 3) != 0
                                 : dim_from_end (query, 3) % dim_from_end (key, 3) != 0)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          "the query heads are no multiple of the key heads");
  return true;
}

static bool
check_length (const GgeNode *node, GgeError *error)
{
  const GgeNode *length = node->inputs[LENGTH];

  if (length->type != GGE_TYPE_I32 && length->type != GGE_TYPE_I64)
    return gge_node_fail (node, error, GGE_ERROR_TYPE, "the length must be I32 or I64");
  if (gge_shape_count (&length->shape) != 1)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE, "the length must be a single number");
  return true;
}

static int
find_sinks (const GgeAttentionParams *params)
{
  return LENGTH + ((params->flags & GGE_ATTENTION_HAS_LENGTH) != 0);
}

static bool
check_sinks (const GgeNode *node, GgeError *error)
{
  const GgeNode *sinks = node->inputs[find_sinks (node->params)];

  if (gge_types[sinks->type].kind != GGE_KIND_FLOAT)
    return gge_node_fail (node, error, GGE_ERROR_TYPE, "the sinks must be floats");
  if (sinks->shape.rank != 1 || sinks->shape.dims[0] != dim_from_end (&node->shape, 3))
    return gge_node_fail (node, error, GGE_ERROR_SHAPE, "there must be one sink for each head");
  return true;
}

static bool
check_mask (const GgeNode *node, GgeError *error)
{
  const GgeNode *mask = node->inputs[node->n_inputs - 1];
  GgeShape scores = node->shape;
  GgeShape both;

  scores.dims[scores.rank - 1] = dim_from_end (&node->inputs[KEY]->shape, 2);
  if (mask->type != GGE_TYPE_BOOL && gge_types[mask->type].kind != GGE_KIND_FLOAT)
    return gge_node_fail (node, error, GGE_ERROR_TYPE, "the mask must be boolean or a float");
  if (!gge_shape_broadcast (&mask->shape, &scores, &both) || !gge_shape_equal (&both, &scores))
    return gge_node_fail (node, error, GGE_ERROR_SHAPE, "the mask does not broadcast to %s",
                          GGE_SHAPE_TEXT (&scores));
  return true;
}

static bool
check_ring (const GgeNode *node, GgeError *error)
{
  const GgeAttentionParams *params = node->params;
  uint32_t needed = GGE_ATTENTION_CAUSAL | GGE_ATTENTION_HAS_LENGTH;

  if ((params->flags & (needed | GGE_ATTENTION_HAS_MASK)) != needed || params->window == 0)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT,
                          "a ring must be causal, with a window and a length but no mask");
  if (params->window + GGE_MAX (dim_from_end (&node->shape, 2), 1) - 1 >
      dim_from_end (&node->inputs[KEY]->shape, 2))
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          "the ring is too short for the windows of all queries");
  return true;
}

static bool
attention_infer (GgeNode *node, GgeError *error)
{
  GgeAttentionParams *params = node->params;
  bool has_length = params->flags & GGE_ATTENTION_HAS_LENGTH;
  bool has_mask = params->flags & GGE_ATTENTION_HAS_MASK;
  bool has_sinks = params->flags & GGE_ATTENTION_HAS_SINKS;
  GgeShape *shape = &node->shape;
  const GgeShape *query;

  if (node->n_inputs != 3 + has_length + has_sinks + has_mask)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT, "wrong number of operands");
  if (params->window < 0)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT, "the window is negative");
  if (!isfinite (params->scale))
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT, "the scale is not a finite F32");
  if (!check_operands (node, error))
    return false;

  shape->rank = 0;
  for (int i = QUERY; i <= VALUE; i++)
    {
      GgeShape batch = node->inputs[i]->shape;

      batch.rank -= 3;
      if (!gge_shape_broadcast (shape, &batch, shape))
        return gge_node_fail (node, error, GGE_ERROR_SHAPE, "the batch axes do not broadcast");
    }
  query = &node->inputs[QUERY]->shape;
  shape->dims[shape->rank++] = dim_from_end (query, 3);
  shape->dims[shape->rank++] = dim_from_end (query, 2);
  shape->dims[shape->rank++] = dim_from_end (&node->inputs[VALUE]->shape, 1);
  node->type = node->inputs[QUERY]->type;

  params->window = GGE_MIN (params->window, 2 * GGE_MAX_ELEMENTS);
  if (params->scale == 0)
    params->scale = (float) (1 / sqrt ((double) GGE_MAX (dim_from_end (query, 1), 1)));

  return (!(params->flags & GGE_ATTENTION_RING) || check_ring (node, error)) &&
         (!has_length || check_length (node, error)) && (!has_sinks || check_sinks (node, error)) &&
         (!has_mask || check_mask (node, error));
}

static int64_t
get_length (const GgeStep *step)
{
  const GgeAttentionParams *params = step->params;
  const Attention *self = step->data;

  return params->flags & GGE_ATTENTION_HAS_LENGTH
             ? gge_view_get_index (gge_step_input (step, LENGTH))
             : self->capacity;
}

/* No more parts than this have anything to do. */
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
  int64_t n_keys;

  /* Late queries see the most keys, and long tiles are best started first. */
  place.first = (self->group_blocks - 1 - block % self->group_blocks) * self->block_queries;
  last = GGE_MIN (place.first + self->block_queries, self->n_tokens * self->group_heads) - 1;
  place.n_queries = (int) (last + 1 - place.first);
  place.keys.first = get_visible_keys (step, place.length, place.first / self->group_heads).first;
  place.keys.end = get_visible_keys (step, place.length, last / self->group_heads).end;

  n_keys = GGE_MAX (place.keys.end - place.keys.first, 1);
  place.part_length = gge_round_up (gge_div_ceil (n_keys, self->n_parts), GGE_KEY_BLOCK);
  place.n_parts = gge_div_ceil (n_keys, place.part_length);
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
  int64_t index = (block * self->n_parts + part) * self->block_queries + query;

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

static bool
attend (const GgeStep *step, int64_t index, int64_t part, GgeWorker *worker)
{
  const Attention *self = step->data;
  Place place = locate (step, index);
  float *outputs[GGE_MAX_BLOCK_QUERIES];
  GgeAttentionBlock block;
  const float *results;

  if (part >= place.n_parts)
    return true;

  describe_block (step, &place, &block, outputs);
  block.range.first = place.keys.first + part * place.part_length;
  block.range.end = GGE_MIN (block.range.first + place.part_length, place.keys.end);
  results = gge_attention_block_compute (&block, worker);
  if (results == NULL)
    return false;

  for (int q = 0; q < place.n_queries; q++, results += self->value_size)
    if (place.n_parts == 1)
      finish_row (step, outputs[q], results, block.queries[q].max, block.queries[q].sum);
    else
      {
        float *saved = get_part (step, index, part, q);

        saved[0] = block.queries[q].max;
        saved[1] = block.queries[q].sum;
        memcpy (saved + PART_HEADER, results, (size_t) self->value_size * sizeof (float));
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
                     "attention: length %" PRId64 " is out of range for %" PRId64 " keys", length,
                     self->capacity);
  else if (self->n_parts > 1)
    {
      if (tile < self->n_blocks * count_key_blocks (length))
        attend (step, tile % self->n_blocks, tile / self->n_blocks, worker);
    }
  else
    for (int64_t i = first; i < GGE_MIN (first + self->tile_blocks, self->n_blocks); i++)
      if (!attend (step, i, 0, worker))
        return;
}

static void
merge_query (const GgeStep *step, int64_t block, int64_t n_parts, int query, float *out)
{
  const Attention *self = step->data;
  float weights[ROW_TILES];
  float sum = 0;
  float max;

  for (int64_t part = 0; part < n_parts; part++)
    weights[part] = get_part (step, block, part, query)[0];
  max = kernels->max (weights, n_parts, 1);
  kernels->exp_sum (weights, weights, n_parts, max);

  memset (out, 0, (size_t) self->value_size * sizeof (float));
  for (int64_t part = 0; part < n_parts; part++)
    {
      const float *saved = get_part (step, block, part, query);
      GgeRows row = { saved + PART_HEADER, GGE_TYPE_F32, 0, 1, self->value_size };

      if (saved[1] == 0)
        continue;
      sum += saved[1] * weights[part];
      kernels->mix (out, &weights[part], 1, &row);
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

static void
choose_tiling (Attention *self, int64_t n_groups, double cost)
{
  int64_t n_queries = self->n_tokens * self->group_heads;
  int64_t even_share = gge_div_ceil (n_queries, gge_div_ceil (n_queries, GGE_MAX_BLOCK_QUERIES));
  int64_t wanted_tiles = n_queries < GGE_MIN_PANEL_QUERIES ? ROW_TILES : PANEL_TILES;
  int64_t most_parts = count_key_blocks (self->capacity);

  self->block_queries = (int) GGE_MIN (gge_round_up (even_share, GGE_PANEL_WIDTH), n_queries);
  self->group_blocks = gge_div_ceil (n_queries, self->block_queries);
  self->n_blocks = n_groups * self->group_blocks;
  self->n_parts = GGE_MIN (gge_div_ceil (wanted_tiles, self->n_blocks), most_parts);
  self->tile_blocks =
      self->n_parts > 1 ? 1 : gge_tile_length (self->n_blocks, cost / (double) self->n_blocks);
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
  choose_tiling (self, gge_shape_product (&self->key.shape, 0, out->rank - 2),
                 attention_cost (step));

  step->data = self;
  step->scratch_size =
      gge_attention_block_get_scratch_size (self->block_queries, self->key_size, self->value_size);
  gge_step_add_stage (step, attend_tile,
                      gge_div_ceil (self->n_blocks, self->tile_blocks) * self->n_parts);
  if (self->n_parts > 1)
    {
      int64_t block_floats = self->n_parts * self->block_queries * (PART_HEADER + self->value_size);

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
  .infer = attention_infer,
  .cost = attention_cost,
  .prepare = attention_prepare,
};
