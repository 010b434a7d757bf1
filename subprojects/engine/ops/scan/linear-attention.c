/* Linear attention with a decay, and optionally the delta rule: the scans of Mamba2 and of gated
 * delta nets. A head's result is its outputs, followed by the rows of its last state.
 *
 * The unit of work is a strip of a head's columns, taken through all tokens. */
#include "base/i18n.h"
#include "base/macros.h"
#include "kernels/kernels.h"
#include "ops/attention/attention.h"
#include "ops/registry.h"

#include <math.h>
#include <string.h>

enum
{
  QUERY,
  KEY,
  VALUE,
  STATE,
  LOG_DECAY,
  BETA
};

#define ROW_NS 3.0
#define TOKEN_NS 30.0

typedef struct
{
  int64_t n_tokens;
  int64_t key_size;
  int64_t value_size;
  int64_t group_heads;
  int64_t head_strips;
  int64_t n_strips;
  int64_t tile_strips;
  int64_t poll_tokens;
} Tiling;

/* An operand's part for one head. */
typedef struct
{
  const float *data;
  int64_t stride; /* from one token, or row of the state, to the next */
} Rows;

static bool
check_shape (const GgeNode *node,
             int input,
             const GgeShape *shape,
             const char *name,
             GgeError *error)
{
  return gge_shape_equal (&node->inputs[input]->shape, shape) ||
         gge_node_fail (node, error, GGE_ERROR_SHAPE, _ ("the %s must have the shape %s"), name,
                        GGE_SHAPE_TEXT (shape));
}

static bool
infer (GgeNode *node, GgeError *error)
{
  const GgeShape *value = &node->inputs[VALUE]->shape;
  GgeShape key = *value, state = *value, gates = *value;
  const int64_t *query = node->inputs[QUERY]->shape.dims;
  int heads = value->rank - 3, tokens = heads + 1, size = heads + 2;

  for (int i = 0; i < node->n_inputs; i++)
    if (gge_types[node->inputs[i]->type].kind != GGE_KIND_FLOAT)
      return gge_node_fail (node, error, GGE_ERROR_TYPE,
                            _ ("all operands must be F32, F16 or BF16"));
  if (heads < 0 || node->inputs[QUERY]->shape.rank != value->rank)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("query, key and value need the axes [..., heads, tokens, size]"));
  if (query[size] > GGE_MAX_HEAD_SIZE)
    return gge_node_fail (node, error, GGE_ERROR_LIMIT, _ ("a key has more than %d elements"),
                          GGE_MAX_HEAD_SIZE);
  if (query[heads] == 0 ? value->dims[heads] != 0 : value->dims[heads] % query[heads] != 0)
    return gge_node_fail (node, error, GGE_ERROR_SHAPE,
                          _ ("the value heads are no multiple of the key heads"));

  key.dims[heads] = query[heads];
  key.dims[size] = state.dims[tokens] = query[size];
  gates.rank--;

  node->type = GGE_TYPE_F32;
  node->shape = *value;
  node->shape.dims[tokens] += query[size];
  return check_shape (node, QUERY, &key, "query", error) &&
         check_shape (node, KEY, &key, "key", error) &&
         check_shape (node, STATE, &state, "state", error) &&
         check_shape (node, LOG_DECAY, &gates, "decay", error) &&
         (node->n_inputs <= BETA || check_shape (node, BETA, &gates, "beta", error));
}

static Rows
get_rows (const GgeStep *step, int input, int64_t head)
{
  const GgeView *view = gge_step_input (step, input);
  int tokens = step->out.shape.rank - 2;

  return (Rows){ gge_view_at (view, gge_view_offset (view, tokens, head)), view->strides[tokens] };
}

static const float *
get_row (Rows rows, int64_t index)
{
  return rows.data + index * rows.stride;
}

/* Most strips are whole, and the compiler inlines a copy of a constant size. */
static inline void
copy_strip (float *to, const float *from, int64_t width)
{
  if (width == GGE_STRIP_WIDTH)
    memcpy (to, from, GGE_STRIP_WIDTH * sizeof (float));
  else
    memcpy (to, from, (size_t) width * sizeof (float));
}

static bool
scan_strip (const GgeStep *step, int64_t head, int64_t column, GgeWorker *worker)
{
  const Tiling *t = step->data;
  bool has_beta = step->n_inputs > BETA;
  int64_t width = GGE_MIN (GGE_STRIP_WIDTH, t->value_size - column);
  Rows queries = get_rows (step, QUERY, head / t->group_heads);
  Rows keys = get_rows (step, KEY, head / t->group_heads);
  Rows values = get_rows (step, VALUE, head);
  Rows state = get_rows (step, STATE, head);
  Rows log_decays = get_rows (step, LOG_DECAY, head);
  Rows betas = has_beta ? get_rows (step, BETA, head) : log_decays;
  float *out =
      (float *) step->out.data + head * (t->n_tokens + t->key_size) * t->value_size + column;
  GgeScanStep scan = { .state = worker->scratch, .n_rows = t->key_size, .decay = 1 };

  if (width < GGE_STRIP_WIDTH)
    memset (scan.state, 0, (size_t) t->key_size * GGE_STRIP_WIDTH * sizeof (float));
  for (int64_t i = 0; i < t->key_size; i++)
    copy_strip (scan.state + i * GGE_STRIP_WIDTH, get_row (state, i) + column, width);

  /* Each sweep also finds what the state holds for the next key. This one changes nothing. */
  if (has_beta && t->n_tokens > 0)
    {
      scan.query = scan.key = scan.next_key = keys.data;
      gge_kernels.scan.advance (&scan);
    }

  for (int64_t token = 0; token < t->n_tokens; token++, out += t->value_size)
    {
      if (token > 0 && token % t->poll_tokens == 0 && gge_worker_should_stop (worker))
        return false;

      scan.query = get_row (queries, token);
      scan.key = get_row (keys, token);
      scan.next_key = get_row (keys, GGE_MIN (token + 1, t->n_tokens - 1));
      scan.decay = expf (*get_row (log_decays, token));
      copy_strip (scan.update, get_row (values, token) + column, width);
      if (has_beta)
        {
          float beta = *get_row (betas, token);

          for (int i = 0; i < GGE_STRIP_WIDTH; i++)
            scan.update[i] = beta * (scan.update[i] - scan.decay * scan.recalled[i]);
        }
      gge_kernels.scan.advance (&scan);
      copy_strip (out, scan.output, width);
    }

  for (int64_t i = 0; i < t->key_size; i++)
    copy_strip (out + i * t->value_size, scan.state + i * GGE_STRIP_WIDTH, width);
  return true;
}

static void
run_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Tiling *t = step->data;
  int64_t end = GGE_MIN ((tile + 1) * t->tile_strips, t->n_strips);

  for (int64_t i = tile * t->tile_strips; i < end; i++)
    if (!scan_strip (step, i / t->head_strips, i % t->head_strips * GGE_STRIP_WIDTH, worker))
      return;
}

static Tiling
measure (const GgeStep *step)
{
  const GgeShape *key = &gge_step_input (step, KEY)->shape;
  const int64_t *out = step->out.shape.dims;
  int heads = key->rank - 3;
  Tiling t = {
    .n_tokens = key->dims[heads + 1],
    .key_size = key->dims[heads + 2],
    .value_size = out[heads + 2],
    .group_heads = out[heads] / GGE_MAX (key->dims[heads], 1),
    .head_strips = gge_div_ceil (out[heads + 2], GGE_STRIP_WIDTH),
  };

  t.n_strips = gge_shape_product (&step->out.shape, 0, heads + 1) * t.head_strips;
  return t;
}

static double
get_token_ns (const Tiling *t)
{
  return TOKEN_NS + ROW_NS * (double) t->key_size;
}

/* Reading and writing the state takes about as long as three tokens. */
static double
get_strip_ns (const Tiling *t)
{
  return get_token_ns (t) * (double) (t->n_tokens + 3);
}

static double
cost (const GgeStep *step)
{
  Tiling t = measure (step);

  return get_strip_ns (&t) * (double) t.n_strips;
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  Tiling *t = step->data = gge_step_alloc (step, sizeof *t, error);

  if (!t)
    return false;

  *t = measure (step);
  t->tile_strips = gge_tile_length (t->n_strips, get_strip_ns (t));
  t->poll_tokens = (int64_t) (GGE_TILE_NS / 2.0 / get_token_ns (t));
  step->scratch_size = (size_t) GGE_MAX (t->key_size, 1) * GGE_STRIP_WIDTH * sizeof (float);
  gge_step_add_stage (step, run_tile, gge_div_ceil (t->n_strips, t->tile_strips));
  return true;
}

#define F32_ROWS (GGE_NEED_F32 | GGE_NEED_ROWS)

const GgeOp gge_op_linear_attention = {
  .name = "linear_attention",
  .needs = { F32_ROWS, F32_ROWS, F32_ROWS, F32_ROWS, GGE_NEED_F32, GGE_NEED_F32 },
  .infer = infer,
  .cost = cost,
  .prepare = prepare,
};
