#include "ggml-gobject/models/layers/ggo-recurrent-private.h"

/* Keys and values, or the states of a convolution and a scan. */
#define MAX_LAYER_CACHES 2

typedef struct
{
  GgoTensor *slots; /* all versions of the state */
  GgoTensor *next_slot;
  GgoTensor *value; /* before this batch, as [rows, columns] */
} State;

static State
load_state (GgoForward *forward, gint64 n_rows, gint64 n_columns)
{
  const GgoCacheShape shape = { &ggo_recurrent_cache_class, n_rows, n_columns, 0 };
  GgoLayers *layers = forward->layers;
  gint64 index = 2 * (gint64) forward->n_caches;
  State state = { .slots = ggo_forward_next_cache (forward, &shape) };

  if (forward->slots == NULL)
    {
      forward->cache->n_slots = (gint64) forward->dimensions->n_layers * MAX_LAYER_CACHES * 2;
      forward->slots =
          OP (new_input, "slots", GGO_DATA_TYPE_I32, GGO_DIMS (forward->cache->n_slots));
    }
  state.next_slot = OP (squeeze, OP (slice, forward->slots, 0, index + 1, index + 2, 1), 0);
  state.value = OP (take, state.slots,
                    OP (squeeze, OP (slice, forward->slots, 0, index, index + 1, 1), 0), 0);
  return state;
}

/* No logit depends on the write, so an element of it becomes an output of its own. */
static void
store_state (GgoForward *forward, const State *state, GgoTensor *value)
{
  GgoLayers *layers = forward->layers;
  GgoTensor *x = OP (reshape, value,
                     GGO_DIMS (1, ggo_layers_get_length (state->slots, -2),
                               ggo_layers_get_length (state->slots, -1)));

  x = OP (write, state->slots, x, state->next_slot, 0);
  for (int axis = 0; axis < 3; axis++)
    x = OP (slice, x, axis, 0, 1, 1);
  g_ptr_array_add (forward->writes, x);
}

GgoTensor *
ggo_recurrent_get_filter (GgoLayers *layers,
                          const char *name,
                          const char *gguf,
                          gint64 n_channels,
                          gint64 n_taps)
{
  GgoTensor *filter;

  if (layers->checkpoint->is_gguf)
    return ggo_layers_get (layers, name, gguf, GGO_DIMS (n_channels, n_taps));

  filter = OP (squeeze, ggo_layers_get (layers, name, gguf, GGO_DIMS (n_channels, 1, n_taps)), 1);
  return ggo_layers_export_as (layers, gguf, filter);
}

GgoTensor *
ggo_recurrent_convolve (GgoForward *forward, GgoTensor *x, GgoTensor *weights)
{
  GgoLayers *layers = forward->layers;
  gint64 n_tokens = ggo_layers_get_length (x, -2), n_taps = ggo_layers_get_length (weights, -1);
  GgoTensor *taps = OP (contiguous, OP (cast, OP (transpose, weights), GGO_DATA_TYPE_F32));
  GgoTensor *sum = NULL;

  if (n_taps > 1)
    {
      State state = load_state (forward, n_taps - 1, ggo_layers_get_length (x, -1));

      x = OP (concat, ((GgoTensor *[]){ state.value, x }), 2, 0);
      store_state (forward, &state, OP (slice, x, 0, n_tokens, G_MAXINT64, 1));
    }

  for (gint64 i = 0; i < n_taps; i++)
    {
      GgoTensor *term =
          OP (multiply, OP (slice, x, 0, i, i + n_tokens, 1), OP (slice, taps, 0, i, i + 1, 1));

      sum = sum != NULL ? OP (add, sum, term) : term;
    }
  return sum;
}

GgoTensor *
ggo_recurrent_scan (GgoForward *forward, GgoHeads heads, GgoTensor *log_decay, GgoTensor *beta)
{
  GgoLayers *layers = forward->layers;
  gint64 n_groups = ggo_layers_get_length (heads.value, -4);
  gint64 n_heads = ggo_layers_get_length (heads.value, -3);
  gint64 key_size = ggo_layers_get_length (heads.key, -1);
  gint64 value_size = ggo_layers_get_length (heads.value, -1);
  State state = load_state (forward, n_groups * n_heads, key_size * value_size);
  GgoTensor *before = OP (reshape, state.value, GGO_DIMS (n_groups, n_heads, key_size, value_size));
  g_autoptr (GPtrArray) results = ggo_tensor_linear_attention (
      heads.query, heads.key, heads.value, before, log_decay, beta, &layers->builder.latest);

  if (results == NULL)
    return ggo_builder_keep (&layers->builder, NULL);

  store_state (forward, &state, g_ptr_array_index (results, 1));
  return ggo_builder_keep (&layers->builder, g_object_ref (g_ptr_array_index (results, 0)));
}
