/* Attention over one block, GGE_KEY_BLOCK keys at a time with a running softmax, so that the
 * scores never leave the cache.
 *
 * A few queries, as in decoding, are bound by memory: they stay rows, and keys and values are
 * read where they lie, unless they are quantized. Many queries are bound by arithmetic: they become the columns of panels,
 * and keys and values are widened once for all panels. */
#include "ops/attention/attention-block.h"
#include "base/macros.h"
#include "kernels/kernels.h"
#include "ops/support/access.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define MAX_PANELS (GGE_MAX_BLOCK_QUERIES / (GGE_PANEL_VECTORS * 8))
#define LINE_FLOATS 16

_Static_assert(GGE_MAX_ROW_QUERIES <= GGE_PANEL_VECTORS * 8, "rows use the scores of one panel");

/* Offsets into the worker's scratch, in floats. */
typedef struct
{
  int64_t rows; /* the scaled queries */
  int64_t results;
  int64_t scores;
  int64_t bias; /* a row of GGE_KEY_BLOCK for each query of a panel */
  int64_t keys; /* widened */
  int64_t values;
  int64_t key_stride;
  int64_t value_stride;

  /* Panels only. */
  int64_t bias_panel;
  int64_t query_panels;
  int64_t result_panels;

  int64_t size;
} Layout;

typedef struct
{
  GgeQuery *queries;
  int n_queries;
  int width;
  float *query_columns;
  float *result_columns;
  bool started; /* result_columns holds something */
  GgePanelSoftmax softmax;
} Panel;

typedef enum
{
  BIAS_NONE,     /* nothing to add */
  BIAS_SHARED,   /* one row for all queries */
  BIAS_BY_QUERY, /* a row for each */
} Bias;

static const GgeNeuralKernels *const kernels = &gge_kernels.neural;

static int64_t
reserve (Layout *layout, int64_t n)
{
  int64_t offset = layout->size;

  layout->size += gge_round_up (n, LINE_FLOATS);
  return offset;
}

/* An odd number of cache lines, so that a column is spread over all sets of the cache. */
static int64_t
pad_row (int64_t n)
{
  return (gge_div_ceil (n, LINE_FLOATS) | 1) * LINE_FLOATS;
}

static Layout
lay_out (int n_queries, bool in_panels, int64_t key_size, int64_t value_size)
{
  int64_t n_columns = gge_round_up (n_queries, kernels->panel_lanes);
  int64_t n_scores = (int64_t) GGE_KEY_BLOCK * GGE_PANEL_VECTORS * kernels->panel_lanes;
  Layout layout = { .key_stride = pad_row (key_size), .value_stride = pad_row (value_size) };

  layout.rows = reserve (&layout, n_columns * key_size);
  layout.results = reserve (&layout, n_columns * value_size);
  layout.scores = reserve (&layout, n_scores);
  layout.bias = reserve (&layout, n_scores);
  if (in_panels)
    {
      layout.bias_panel = reserve (&layout, n_scores);
      layout.query_panels = reserve (&layout, n_columns * key_size);
      layout.result_panels = reserve (&layout, n_columns * layout.value_stride);
    }
  layout.keys = reserve (&layout, (GGE_KEY_BLOCK + GGE_PANEL_ROW_STEP) * layout.key_stride);
  layout.values = reserve (&layout, GGE_KEY_BLOCK * layout.value_stride);
  return layout;
}

size_t
gge_attention_block_get_scratch_size (int n_queries,
                                      bool in_panels,
                                      int64_t key_size,
                                      int64_t value_size)
{
  return (size_t) lay_out (n_queries, in_panels, key_size, value_size).size * sizeof (float);
}

static void
clear (float *values, int64_t n)
{
  memset (values, 0, (size_t) n * sizeof (float));
}

static GgeRows
slice_rows (GgeRows rows, GgeKeyRange range)
{
  rows.data = (const char *) rows.data +
              gge_type_bytes (rows.type, range.first % rows.n_rows * rows.stride);
  rows.n_rows = range.end - range.first;
  return rows;
}

/* The keys from @first on that are taken at once. They end at the same positions for all queries,
 * and never go round the end of a ring. */
static GgeKeyRange
get_key_block (const GgeAttentionBlock *block, int64_t first)
{
  int64_t n_keys = GGE_MIN (GGE_KEY_BLOCK - first % GGE_KEY_BLOCK,
                            block->keys.n_rows - first % block->keys.n_rows);

  return (GgeKeyRange){ first, GGE_MIN (first + n_keys, block->range.end) };
}

static void
widen (float *out, int64_t stride, const GgeRows *rows)
{
  GgeView blocks = { .data = (void *) rows->data, .type = rows->type };

  if (!gge_type_is_quantized (rows->type))
    kernels->widen (out, stride, rows);
  else
    for (int64_t i = 0; i < rows->n_rows; i++)
      gge_load_f32 (&blocks, i * rows->stride, 1, rows->n_columns, out + i * stride);
}

/* The part of @rows in @range, as floats: quantized ones are decoded into @decoded. */
static GgeRows
read_rows (GgeRows rows, GgeKeyRange range, float *decoded, int64_t stride)
{
  rows = slice_rows (rows, range);
  if (!gge_type_is_quantized (rows.type))
    return rows;

  widen (decoded, stride, &rows);
  return (GgeRows){ decoded, GGE_TYPE_F32, stride, rows.n_rows, rows.n_columns };
}

/* Narrows @range to what the position of any of @queries allows. */
static GgeKeyRange
clip_range (GgeKeyRange range, const GgeQuery *queries, int n_queries)
{
  return (GgeKeyRange){ GGE_MAX (range.first, queries[0].keys.first),
                        GGE_MIN (range.end, queries[n_queries - 1].keys.end) };
}

/* Sets to -inf those scores of @range, @stride apart, that the position of @query rules out. */
static void
hide_by_position (float *scores, int64_t stride, const GgeQuery *query, GgeKeyRange range)
{
  for (int64_t key = range.first; key < GGE_MIN (range.end, query->keys.first); key++)
    scores[(key - range.first) * stride] = -INFINITY;
  for (int64_t key = GGE_MAX (range.first, query->keys.end); key < range.end; key++)
    scores[(key - range.first) * stride] = -INFINITY;
}

static void
load_bias_row (const GgeAttentionBlock *block, int64_t offset, int64_t n, float *bias)
{
  static const float terms[] = { -INFINITY, 0 };
  const uint8_t *flags = block->mask->data;

  if (block->mask->type != GGE_TYPE_BOOL)
    gge_load_f32 (block->mask, offset, block->mask_stride, n, bias);
  else
    for (int64_t i = 0; i < n; i++)
      bias[i] = terms[flags[offset + i * block->mask_stride] != 0];
}

static bool
hides_key (const float *bias, int n_rows)
{
  for (int64_t row = 0; row < n_rows; row++)
    if (bias[row * GGE_KEY_BLOCK] != -INFINITY)
      return false;
  return true;
}

static bool
share_mask (const GgeQuery *queries, int n_queries)
{
  for (int q = 1; q < n_queries; q++)
    if (queries[q].mask_offset != queries[0].mask_offset)
      return false;
  return true;
}

/* Loads the mask of @queries over @range into the rows at *@bias. Then narrows both by the keys
 * at either end that all queries have masked, which is how padding costs nothing. */
static Bias
load_bias (const GgeAttentionBlock *block,
           const GgeQuery *queries,
           int n_queries,
           GgeKeyRange *range,
           float **bias)
{
  int n_rows;

  if (block->mask == NULL || range->first >= range->end)
    return BIAS_NONE;

  n_rows = share_mask (queries, n_queries) ? 1 : n_queries;
  for (int64_t row = 0; row < n_rows; row++)
    load_bias_row (block, queries[row].mask_offset + range->first * block->mask_stride,
                   range->end - range->first, *bias + row * GGE_KEY_BLOCK);

  for (; range->first < range->end && hides_key (*bias, n_rows); range->first++)
    (*bias)++;
  while (range->first < range->end && hides_key (*bias + range->end - range->first - 1, n_rows))
    range->end--;

  /* Terms too small to have a square are too small to change a weight. */
  for (int64_t row = 0; row < n_rows; row++)
    if (kernels->sum_squares (*bias + row * GGE_KEY_BLOCK, range->end - range->first, 0) != 0)
      return n_rows == 1 ? BIAS_SHARED : BIAS_BY_QUERY;
  return BIAS_NONE;
}

static inline void
fill_scores (float *restrict scores, const float *restrict bias, int64_t n, float limit)
{
  for (int64_t i = 0; i < n; i++)
    scores[i] = bias[i] <= limit ? bias[i] : scores[i];
}

static void
apply_bias (const GgeAttentionBlock *block, float *scores, const float *bias, int64_t n)
{
  int64_t i = 0;

  kernels->add_bias (scores, bias, n);
  if (block->fill_limit == 0)
    return;

  /* The compiler vectorizes runs of a fixed length. */
  for (; i + LINE_FLOATS <= n; i += LINE_FLOATS)
    fill_scores (scores + i, bias + i, LINE_FLOATS, block->fill_limit);
  fill_scores (scores + i, bias + i, n - i, block->fill_limit);
}

/* Turns @scores into weights, and rescales what @query has gathered so far to match them. */
static void
weigh_row (GgeQuery *query, float *scores, int64_t n, float *result, int64_t value_size)
{
  float max = kernels->max (scores, n, 1);

  if (max > query->max)
    {
      if (query->sum != 0)
        {
          float factor = expf (query->max - max);

          kernels->shift_scale (result, result, value_size, 0, factor);
          query->sum *= factor;
        }
      query->max = max;
    }
  query->sum += isnan (max) ? NAN : kernels->exp_sum (scores, scores, n, query->max);
}

/* Does so for the keys of @range that @query sees, as if it were alone. The others weigh 0. */
static void
weigh_visible (GgeQuery *query, float *scores, GgeKeyRange range, float *result, int64_t value_size)
{
  int64_t n = range.end - range.first;
  int64_t first = GGE_CLAMP (query->keys.first - range.first, 0, n);
  int64_t end = GGE_CLAMP (query->keys.end - range.first, first, n);

  weigh_row (query, scores + first, end - first, result, value_size);
  if (end - first < n)
    {
      clear (scores, first);
      clear (scores + end, n - end);
    }
}

/* Some keys and their values, as floats. */
typedef struct
{
  GgeKeyRange range;
  GgeRows keys;
  GgeRows values;
} KeyBlock;

/* Attends to @keys with as many queries, from @first on, as the row kernels take. */
static void
attend_rows (GgeAttentionBlock *block,
             int first,
             const KeyBlock *keys,
             const Layout *layout,
             float *scratch)
{
  int n_queries = GGE_MIN (GGE_MAX_ROW_QUERIES, block->n_queries - first);
  int64_t value_size = block->values.n_columns;
  GgeQuery *queries = block->queries + first;
  float *results = scratch + layout->results + first * value_size;
  float *scores = scratch + layout->scores;
  float *bias = scratch + layout->bias;
  GgeKeyRange range = clip_range (keys->range, queries, n_queries);
  Bias kind = load_bias (block, queries, n_queries, &range, &bias);
  GgeKeyRange within = { range.first - keys->range.first, range.end - keys->range.first };
  GgeRows rows;

  if (range.first >= range.end)
    return;

  rows = slice_rows (keys->keys, within);
  kernels->score (scores, scratch + layout->rows + first * rows.n_columns, n_queries, &rows);
  for (int64_t q = 0; q < n_queries; q++)
    {
      float *row = scores + q * GGE_KEY_BLOCK;

      if (kind != BIAS_NONE)
        apply_bias (block, row, kind == BIAS_SHARED ? bias : bias + q * GGE_KEY_BLOCK, rows.n_rows);
      weigh_visible (&queries[q], row, range, results + q * value_size, value_size);
    }
  rows = slice_rows (keys->values, within);
  kernels->mix (results, scores, n_queries, &rows);
}

static bool
compute_rows (GgeAttentionBlock *block, const Layout *layout, GgeWorker *worker)
{
  float *scratch = worker->scratch;

  clear (scratch + layout->results, block->n_queries * block->values.n_columns);
  for (int64_t key = block->range.first; key < block->range.end;)
    {
      GgeKeyRange range = get_key_block (block, key);
      KeyBlock keys = {
        range,
        read_rows (block->keys, range, scratch + layout->keys, layout->key_stride),
        read_rows (block->values, range, scratch + layout->values, layout->value_stride),
      };

      if (key > block->range.first && gge_worker_should_stop (worker))
        return false;
      for (int first = 0; first < block->n_queries; first += GGE_MAX_ROW_QUERIES)
        attend_rows (block, first, &keys, layout, scratch);
      key = range.end;
    }
  return true;
}

/* Deals the queries out to panels of nearly equal widths, as narrow ones are slower. */
static int
start_panels (GgeAttentionBlock *block, Panel *panels, const Layout *layout, float *scratch)
{
  int64_t key_size = block->keys.n_columns;
  int n_panels =
      (int) gge_div_ceil (block->n_queries, (int64_t) GGE_PANEL_VECTORS * kernels->panel_lanes);
  int first = 0;

  clear (scratch + layout->rows + block->n_queries * key_size,
         (-block->n_queries & (kernels->panel_lanes - 1)) * key_size);
  for (int64_t i = 0; i < n_panels; i++)
    {
      int left = block->n_queries - first;
      int width = (int) gge_round_up (gge_div_ceil (left, n_panels - i), kernels->panel_lanes);
      Panel *panel = &panels[i];

      *panel = (Panel){
        .queries = block->queries + first,
        .n_queries = GGE_MIN (width, left),
        .width = width,
        .query_columns = scratch + layout->query_panels + first * key_size,
        .result_columns = scratch + layout->result_panels + first * layout->value_stride,
      };
      for (int q = 0; q < width; q++)
        panel->softmax.max[q] = -FLT_MAX;
      kernels->transpose (panel->query_columns, width, scratch + layout->rows + first * key_size,
                          key_size, width, key_size);
      first += width;
    }
  return n_panels;
}

/* The compiler vectorizes runs of a fixed length. */
static inline void
fill_eight (float *values, float value)
{
  for (int i = 0; i < 8; i++)
    values[i] = value;
}

static void
add_panel_bias (const GgeAttentionBlock *block,
                const Panel *panel,
                Bias kind,
                const float *bias,
                int64_t n,
                float *scores,
                float *columns)
{
  if (kind == BIAS_SHARED)
    for (int64_t key = 0; key < n; key++)
      for (int q = 0; q < panel->width; q += 8)
        fill_eight (columns + key * panel->width + q, bias[key]);
  else
    {
      if (panel->n_queries < panel->width)
        clear (columns, n * panel->width);
      kernels->transpose (columns, panel->width, bias, GGE_KEY_BLOCK, panel->n_queries, n);
    }
  apply_bias (block, scores, columns, n * panel->width);
}

/* Weighs the values of @range by their scores. The widened ones start at @first_widened. */
static void
mix_panel (const GgeAttentionBlock *block,
           Panel *panel,
           GgeKeyRange range,
           int64_t first_widened,
           const Layout *layout,
           float *scratch)
{
  int64_t skipped = range.first - first_widened;
  int64_t n = range.end - range.first;
  float *scores = scratch + layout->scores;

  for (int q = 0; q < panel->n_queries; q++)
    hide_by_position (scores + q, panel->width, &panel->queries[q], range);
  kernels->softmax_panel (scores, n, panel->width, &panel->softmax);
  kernels->multiply_panel (&(GgePanelProduct){
      .result = panel->result_columns,
      .factors = panel->started ? panel->softmax.factors : NULL,
      .left = scratch + layout->values + skipped * layout->value_stride,
      .row_stride = 1,
      .depth_stride = layout->value_stride,
      .right = scores,
      .n_rows = gge_round_up (block->values.n_columns, GGE_PANEL_ROW_STEP),
      .depth = n,
      .width = panel->width,
  });
  panel->started = true;
}

static void
score_panel (const GgeAttentionBlock *block,
             const Panel *panel,
             GgeKeyRange range,
             int64_t first_widened,
             const Layout *layout,
             float *scratch)
{
  kernels->multiply_panel (&(GgePanelProduct){
      .result = scratch + layout->scores,
      .left = scratch + layout->keys + (range.first - first_widened) * layout->key_stride,
      .row_stride = layout->key_stride,
      .depth_stride = 1,
      .right = panel->query_columns,
      .n_rows = gge_round_up (range.end - range.first, GGE_PANEL_ROW_STEP),
      .depth = block->keys.n_columns,
      .width = panel->width,
  });
}

static void
widen_keys_and_values (const GgeAttentionBlock *block,
                       GgeKeyRange range,
                       const Layout *layout,
                       float *scratch)
{
  GgeRows keys = slice_rows (block->keys, range);
  GgeRows values = slice_rows (block->values, range);

  widen (scratch + layout->keys, layout->key_stride, &keys);
  widen (scratch + layout->values, layout->value_stride, &values);
}

static void
attend_panels (const GgeAttentionBlock *block,
               Panel *panels,
               int n_panels,
               GgeKeyRange keys,
               const Layout *layout,
               float *scratch)
{
  bool shared = block->mask == NULL || share_mask (block->queries, block->n_queries);
  float *shared_bias = scratch + layout->bias;
  Bias kind = shared ? load_bias (block, block->queries, 1, &keys, &shared_bias) : BIAS_NONE;
  bool widened = false;

  for (Panel *panel = panels; panel < panels + n_panels; panel++)
    {
      GgeKeyRange range = clip_range (keys, panel->queries, panel->n_queries);
      float *bias = shared_bias;

      if (!shared)
        kind = load_bias (block, panel->queries, panel->n_queries, &range, &bias);
      if (range.first >= range.end)
        continue;
      if (shared)
        bias += range.first - keys.first;

      if (!widened)
        widen_keys_and_values (block, keys, layout, scratch);
      widened = true;

      score_panel (block, panel, range, keys.first, layout, scratch);
      if (kind != BIAS_NONE)
        add_panel_bias (block, panel, kind, bias, range.end - range.first, scratch + layout->scores,
                        scratch + layout->bias_panel);
      mix_panel (block, panel, range, keys.first, layout, scratch);
    }
}

static bool
compute_panels (GgeAttentionBlock *block, const Layout *layout, GgeWorker *worker)
{
  int64_t value_size = block->values.n_columns;
  float *scratch = worker->scratch;
  float *results = scratch + layout->results;
  Panel panels[MAX_PANELS];
  int n_panels = start_panels (block, panels, layout, scratch);

  for (int64_t key = block->range.first; key < block->range.end;)
    {
      GgeKeyRange range = get_key_block (block, key);

      if (key > block->range.first && gge_worker_should_stop (worker))
        return false;
      attend_panels (block, panels, n_panels, range, layout, scratch);
      key = range.end;
    }

  for (const Panel *panel = panels; panel < panels + n_panels; panel++)
    {
      if (panel->started)
        kernels->transpose (results, value_size, panel->result_columns, panel->width, value_size,
                            panel->width);
      for (int q = 0; q < panel->n_queries; q++)
        {
          panel->queries[q].max = panel->softmax.max[q];
          panel->queries[q].sum = panel->softmax.sum[q];
        }
      results += panel->width * value_size;
    }
  return true;
}

const float *
gge_attention_block_compute (GgeAttentionBlock *block, GgeWorker *worker)
{
  int64_t key_size = block->keys.n_columns;
  Layout layout = lay_out (block->n_queries, block->in_panels, key_size, block->values.n_columns);
  float *scratch = worker->scratch;
  bool finished;

  for (int q = 0; q < block->n_queries; q++)
    {
      GgeQuery *query = &block->queries[q];

      kernels->shift_scale (scratch + layout.rows + q * key_size, query->data, key_size, 0,
                            block->scale);
      query->max = -FLT_MAX;
      query->sum = 0;
    }

  finished = block->in_panels ? compute_panels (block, &layout, worker)
                              : compute_rows (block, &layout, worker);
  return finished ? scratch + layout.results : NULL;
}
