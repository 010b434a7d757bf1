/* How the rows of a batch enter a graph, and how they are told apart by sequence. */
#include "ggml-gobject/models/layers/ggo-forward-private.h"

#include "ggml-gobject/core/ops/ggo-tensor-logic.h"

/* Keys and values, and the states of a convolution and a scan. */
#define MAX_LAYER_CACHES 4

void
ggo_forward_add_inputs (GgoForward *forward)
{
  const GgoBatch *batch = forward->batch;
  GgoLayers *layers = forward->layers;
  gint64 n_rows = ggo_batch_count_rows (batch);
  gint64 n_places =
      GGO_PLACE_FIRST_PAIR + (gint64) forward->dimensions->n_layers * MAX_LAYER_CACHES * 2;

  for (guint i = 0; i < batch->n_spans; i++)
    batch->spans[i].cache->n_places = n_places;
  forward->places =
      OP (new_input, "places", GGO_DATA_TYPE_I32, GGO_DIMS (batch->n_spans * n_places));
  forward->tokens = OP (new_input, "tokens", GGO_DATA_TYPE_I32, GGO_DIMS (n_rows));

  if (batch->positions != NULL)
    {
      forward->axes =
          OP (new_input, "positions", GGO_DATA_TYPE_I32, GGO_DIMS (GGO_N_POSITION_AXES, n_rows));
      forward->positions = OP (squeeze, OP (slice, forward->axes, 0, 0, 1, 1), 0);
    }
  else
    forward->positions = OP (new_input, "positions", GGO_DATA_TYPE_I32, GGO_DIMS (n_rows));

  if (batch->embeddings != NULL)
    {
      GgoTensor *zero = OP (new_scalar, GGO_DATA_TYPE_I32, 0);

      forward->given = OP (new_input, "embeddings", GGO_DATA_TYPE_F32,
                           GGO_DIMS (n_rows, ggo_dimensions_get_row_width (forward->dimensions)));
      forward->is_given = OP (expand_dims, OP (less, forward->tokens, zero), -1);
      forward->tokens = OP (maximum, forward->tokens, zero);
    }
}

GgoTensor *
ggo_forward_get_given (GgoForward *forward, int depth)
{
  GgoLayers *layers = forward->layers;
  gint64 width = forward->dimensions->width;

  return OP (slice, forward->given, -1, depth * width, (depth + 1) * width, 1);
}

GgoTensor *
ggo_forward_add_deep_rows (GgoForward *forward, GgoTensor *x)
{
  GgoLayers *layers = forward->layers;
  GgoTensor *rows;

  if (forward->given == NULL || layers->layer >= forward->dimensions->n_deep_layers)
    return x;

  rows = OP (where, forward->is_given, ggo_forward_get_given (forward, layers->layer + 1),
             OP (new_scalar, GGO_DATA_TYPE_F32, 0));
  return OP (add, x, ggo_forward_trim (forward, rows));
}

GgoTensor *
ggo_forward_pad_tokens (GgoForward *forward, gint64 id)
{
  GgoLayers *layers = forward->layers;

  if (forward->given == NULL)
    return forward->tokens;
  return OP (where, OP (squeeze, forward->is_given, -1),
             OP (new_scalar, GGO_DATA_TYPE_I32, (double) id), forward->tokens);
}

guint
ggo_forward_add_cache (GgoForward *forward, const GgoCacheShape *shape)
{
  const GgoBatch *batch = forward->batch;
  guint index = forward->states->len / batch->n_spans;

  for (guint i = 0; i < batch->n_spans; i++)
    g_ptr_array_add (forward->states, ggo_cache_get_state (batch->spans[i].cache, index, shape,
                                                           &forward->layers->builder));
  return index;
}

GgoTensor **
ggo_forward_find_state (GgoForward *forward, guint cache, guint span)
{
  guint n_spans = forward->batch != NULL ? forward->batch->n_spans : 1;

  return (GgoTensor **) &forward->states->pdata[cache * n_spans + span];
}

/* An element of it becomes part of an output. */
void
ggo_forward_keep_write (GgoForward *forward, GgoTensor *state)
{
  GgoLayers *layers = forward->layers;
  GgoTensor *row = OP (slice, OP (slice, state, 0, 0, 1, 1), 1, 0, 1, 1);

  if (ggo_tensor_get_data_type (row) != GGO_DATA_TYPE_F32)
    row = OP (cast, row, GGO_DATA_TYPE_F32);
  g_ptr_array_add (forward->writes, OP (slice, row, 2, 0, 1, 1));
}

GgoTensor *
ggo_forward_get_place (GgoForward *forward, guint span, gint64 place)
{
  GgoLayers *layers = forward->layers;
  gint64 index = span * forward->batch->spans[span].cache->n_places + place;

  return OP (squeeze, OP (slice, forward->places, 0, index, index + 1, 1), 0);
}

GgoTensor *
ggo_forward_split (GgoForward *forward, GgoTensor *x, int axis, guint span)
{
  const GgoBatch *batch = forward->batch;
  GgoLayers *layers = forward->layers;
  gboolean is_trimmed = ggo_layers_get_length (x, axis) < ggo_batch_count_rows (batch);
  gint64 first = 0, end = 0;

  if (batch->n_spans == 1)
    return x;

  for (guint i = 0; i <= span; i++)
    {
      first = end;
      end += is_trimmed ? batch->spans[i].n_logits : batch->spans[i].n_rows;
    }
  return OP (slice, x, axis, first, end, 1);
}

GgoTensor *
ggo_forward_join (GgoForward *forward, GPtrArray *parts, int axis)
{
  GgoLayers *layers = forward->layers;

  return parts->len == 1 ? parts->pdata[0]
                         : OP (concat, (GgoTensor **) parts->pdata, parts->len, axis);
}

GgoTensor *
ggo_forward_keep_wanted (GgoForward *forward, GgoTensor *x, int axis)
{
  const GgoBatch *batch = forward->batch;
  GgoLayers *layers = forward->layers;
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();
  gint64 end = 0;

  if (ggo_layers_get_length (x, axis) == ggo_batch_count_logits (batch))
    return x;

  for (const GgoSpan *span = batch->spans; span < batch->spans + batch->n_spans; span++)
    {
      end += span->n_rows;
      if (span->n_logits > 0)
        g_ptr_array_add (parts, OP (slice, x, axis, end - span->n_logits, end, 1));
    }
  return ggo_forward_join (forward, parts, axis);
}

GgoTensor *
ggo_forward_trim (GgoForward *forward, GgoTensor *x)
{
  const GgoDimensions *d = forward->dimensions;

  if (forward->batch == NULL || forward->layers->layer + 1 < d->n_layers - d->n_shared_layers)
    return x;
  return ggo_forward_keep_wanted (forward, x, -2);
}
