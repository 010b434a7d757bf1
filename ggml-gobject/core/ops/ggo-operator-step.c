/* A GgoOperator as a step of the engine. */

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/core/ops/ggo-operator-private.h"

/* One call of a compute function. Only compute_on_caller() touches binding code. */
typedef struct
{
  const GgeStep *step;
  GCancellable *cancellable;
  GPtrArray *inputs;
  GBytes *result;
  GError *error;
} Computation;

static bool
infer (GgeNode *node, GgeError *error)
{
  const GgoOperatorParams *params = node->params;

  node->type = params->type;
  node->shape = params->shape;
  return true;
}

static const char *
get_name (const void *params)
{
  return ggo_operator_get_name (((const GgoOperatorParams *) params)->object);
}

static void
finalize (void *params)
{
  g_object_unref (((GgoOperatorParams *) params)->object);
}

/* What the tiles cost is unknown, so they count as worth a thread each. */
static double
cost (const GgeStep *step)
{
  return (double) ((const GgoOperatorParams *) step->params)->n_tiles * GGE_TILE_NS;
}

static void
fail (const GgeStep *step, GgeWorker *worker, const GError *error)
{
  gge_worker_fail (worker, GGE_ERROR_OPERATOR, "%s: %s", get_name (step->params),
                   error != NULL ? error->message : _ ("A tile failed"));
}

/* The arena is used again, so binding code, which may keep what it gets, is given copies. */
static GgoTensor *
copy_view (const GgeView *view, GCancellable *cancellable, GError **error)
{
  gsize size = gge_type_bytes (view->type, gge_shape_count (&view->shape));
  g_autoptr (GgeBuffer) copy = ggo_buffer_new_copy (view->data, size, cancellable, error);
  const GgeNode model = { .shape = view->shape };

  return copy != NULL ? ggo_tensor_new_result (&model, view->type, copy, FALSE, error) : NULL;
}

static gboolean
copy_inputs (Computation *work)
{
  for (int i = 0; i < work->step->n_inputs; i++)
    {
      GgoTensor *input =
          copy_view (gge_step_input (work->step, i), work->cancellable, &work->error);

      if (input == NULL)
        return FALSE;
      g_ptr_array_add (work->inputs, input);
    }
  return TRUE;
}

static GBytes *
read_result (GgoTensor *result, const GgeView *out, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgeNode) node = ggo_tensor_dup_node (result, error);
  g_autoptr (GgoTensor) value = NULL;

  if (node == NULL)
    return NULL;

  if (node->type != out->type || !gge_shape_equal (&node->shape, &out->shape))
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_OPERATOR,
                   _ ("It returned %s %s, but its shape rule gave %s %s"),
                   gge_types[node->type].name, GGE_SHAPE_TEXT (&node->shape),
                   gge_types[out->type].name, GGE_SHAPE_TEXT (&out->shape));
      return NULL;
    }

  /* The only call from here up into plans: the application may return a graph. */
  value = node->op == &gge_op_constant ? g_object_ref (result)
                                       : ggo_tensor_evaluate (result, cancellable, error);
  return value != NULL ? ggo_tensor_peek_bytes (value, NULL, error) : NULL;
}

static void
compute_on_caller (gpointer data)
{
  Computation *work = data;
  const GgoOperatorParams *params = work->step->params;
  g_autoptr (GPtrArray) inputs = g_steal_pointer (&work->inputs);
  g_autoptr (GgoTensor) result =
      ggo_operator_call_compute (params->object, inputs, work->cancellable, &work->error);

  if (result != NULL)
    work->result = read_result (result, &work->step->out, work->cancellable, &work->error);
}

static void
run_on_caller (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  Computation work = {
    .step = step,
    .cancellable = ggo_call_get_cancellable (),
    .inputs = g_ptr_array_new_with_free_func (g_object_unref),
  };

  if (copy_inputs (&work) && ggo_call_invoke (compute_on_caller, &work) && work.result != NULL)
    {
      ggo_copy_bytes (step->out.data, g_bytes_get_data (work.result, NULL),
                      g_bytes_get_size (work.result), work.cancellable, &work.error);
      /* The bytes may be borrowed from the binding. */
      ggo_discard_on_caller (work.result, (GDestroyNotify) g_bytes_unref);
    }

  if (g_cancellable_is_cancelled (work.cancellable))
    gge_worker_fail (worker, GGE_ERROR_ABORTED, "Cancelled");
  else if (work.error != NULL)
    fail (step, worker, work.error);

  g_clear_pointer (&work.inputs, g_ptr_array_unref);
  g_clear_error (&work.error);
}

static bool
prepare_on_caller (GgeStep *step, GgeError *error)
{
  step->on_caller = true;
  gge_step_add_stage (step, run_on_caller, 1);
  return true;
}

static GgoTileView
tile_view (const GgeView *view)
{
  return (GgoTileView){
    .data = view->data,
    .type = (GgoDataType) view->type,
    .rank = view->shape.rank,
    .shape = (const gint64 *) view->shape.dims,
    .n_elements = gge_shape_count (&view->shape),
  };
}

typedef struct
{
  const GgeStep *step;
  int64_t index;
  GgeWorker *worker;
} TileWork;

static void
compute_tile (gpointer data)
{
  const TileWork *work = data;
  const GgeStep *step = work->step;
  const GgoOperatorParams *params = step->params;
  GgoTileView inputs[GGO_OPERATOR_MAX_OPERANDS];
  const GgoTile tile = {
    .index = work->index,
    .n_tiles = params->n_tiles,
    .inputs = inputs,
    .n_inputs = step->n_inputs,
    .output = tile_view (&step->out),
    .worker = work->worker,
  };
  g_autoptr (GError) error = NULL;

  for (int i = 0; i < step->n_inputs; i++)
    inputs[i] = tile_view (gge_step_input (step, i));

  if (!GGO_OPERATOR_GET_CLASS (params->object)->compute_tile (params->object, &tile, &error))
    fail (step, work->worker, error);
}

static void
run_tile (const GgeStep *step, int64_t index, GgeWorker *worker)
{
  ggo_call_run_tile (worker, compute_tile, &(TileWork){ step, index, worker });
}

static bool
prepare_tiled (GgeStep *step, GgeError *error)
{
  gge_step_add_stage (step, run_tile, ((const GgoOperatorParams *) step->params)->n_tiles);
  return true;
}

/**
 * ggo_tile_should_stop: (skip)
 * @tile: the tile that is being computed
 *
 * Tells a tile that takes longer than a millisecond whether its run has ended.
 *
 * Returns: whether the tile may return with its work undone
 */
gboolean
ggo_tile_should_stop (const GgoTile *tile)
{
  g_return_val_if_fail (tile != NULL, TRUE);

  return gge_worker_should_stop (tile->worker);
}

#define CUSTOM_OP(prepare_func)                                                                    \
  {                                                                                                \
    .name = "custom", .params_size = sizeof (GgoOperatorParams), .flags = GGE_OP_OPAQUE,           \
    .needs = { [0 ... GGE_MAX_NEEDS - 1] = GGE_NEED_DENSE }, .infer = infer, .cost = cost,         \
    .prepare = (prepare_func), .get_name = get_name, .finalize = finalize,                         \
  }

const GgeOp ggo_op_on_caller = CUSTOM_OP (prepare_on_caller);
const GgeOp ggo_op_tiled = CUSTOM_OP (prepare_tiled);
