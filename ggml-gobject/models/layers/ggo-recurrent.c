#include "ggml-gobject/models/layers/ggo-recurrent-private.h"

static guint
add_cache (GgoForward *forward, gint64 n_rows, gint64 n_columns)
{
  return ggo_forward_add_cache (
      forward, &(GgoCacheShape){ &ggo_recurrent_cache_class, n_rows, n_columns, 0 });
}

static GgoTensor *
get_slot (GgoForward *forward, guint cache, guint span, gboolean is_written)
{
  return ggo_forward_get_place (forward, span,
                                GGO_PLACE_FIRST_PAIR + 2 * (gint64) cache + is_written);
}

/* A sequence's state before this batch, as [rows, columns]. */
static GgoTensor *
load_state (GgoForward *forward, guint cache, guint span)
{
  GgoLayers *layers = forward->layers;

  return OP (take, *ggo_forward_find_state (forward, cache, span),
             get_slot (forward, cache, span, FALSE), 0);
}

static void
store_state (GgoForward *forward, guint cache, guint span, GgoTensor *value)
{
  GgoLayers *layers = forward->layers;
  GgoTensor *slots = *ggo_forward_find_state (forward, cache, span);

  value = OP (reshape, value,
              GGO_DIMS (1, ggo_layers_get_length (slots, -2), ggo_layers_get_length (slots, -1)));
  ggo_forward_keep_write (forward,
                          OP (write, slots, value, get_slot (forward, cache, span, TRUE), 0));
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

/* @x starts with the rows that come before those of the result. */
static GgoTensor *
filter (GgoLayers *layers, GgoTensor *x, GgoTensor *taps)
{
  gint64 n_taps = ggo_layers_get_length (taps, -2);
  gint64 n_rows = ggo_layers_get_length (x, -2) - n_taps + 1;
  GgoTensor *sum = NULL;

  for (gint64 i = 0; i < n_taps; i++)
    {
      GgoTensor *term =
          OP (multiply, OP (slice, x, 0, i, i + n_rows, 1), OP (slice, taps, 0, i, i + 1, 1));

      sum = sum != NULL ? OP (add, sum, term) : term;
    }
  return sum;
}

GgoTensor *
ggo_recurrent_convolve (GgoForward *forward, GgoTensor *x, GgoTensor *weights)
{
  GgoLayers *layers = forward->layers;
  gint64 n_kept = ggo_layers_get_length (weights, -1) - 1;
  GgoTensor *taps = OP (contiguous, OP (cast, OP (transpose, weights), GGO_DATA_TYPE_F32));
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();
  guint cache;

  if (n_kept == 0)
    return filter (layers, x, taps);

  cache = add_cache (forward, n_kept, ggo_layers_get_length (x, -1));
  for (guint i = 0; i < forward->batch->n_spans; i++)
    {
      GgoTensor *pieces[] = { load_state (forward, cache, i),
                              ggo_forward_split (forward, x, -2, i) };
      GgoTensor *rows = OP (concat, pieces, 2, 0);

      store_state (forward, cache, i, OP (slice, rows, 0, -n_kept, G_MAXINT64, 1));
      g_ptr_array_add (parts, filter (layers, rows, taps));
    }
  return ggo_forward_join (forward, parts, -2);
}

GgoTensor *
ggo_recurrent_scan (GgoForward *forward, GgoHeads heads, GgoTensor *log_decay, GgoTensor *beta)
{
  GgoLayers *layers = forward->layers;
  gint64 n_groups = ggo_layers_get_length (heads.value, -4);
  gint64 n_heads = ggo_layers_get_length (heads.value, -3);
  gint64 key_size = ggo_layers_get_length (heads.key, -1);
  gint64 value_size = ggo_layers_get_length (heads.value, -1);
  guint cache = add_cache (forward, n_groups * n_heads, key_size * value_size);
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();

  for (guint i = 0; i < forward->batch->n_spans; i++)
    {
      GgoTensor *before = OP (reshape, load_state (forward, cache, i),
                              GGO_DIMS (n_groups, n_heads, key_size, value_size));
      g_autoptr (GPtrArray) results = ggo_tensor_linear_attention (
          ggo_forward_split (forward, heads.query, -2, i),
          ggo_forward_split (forward, heads.key, -2, i),
          ggo_forward_split (forward, heads.value, -2, i), before,
          ggo_forward_split (forward, log_decay, -1, i),
          beta != NULL ? ggo_forward_split (forward, beta, -1, i) : NULL, &layers->builder.latest);

      if (results == NULL)
        return ggo_builder_keep (&layers->builder, NULL);

      store_state (forward, cache, i, results->pdata[1]);
      g_ptr_array_add (parts,
                       ggo_builder_keep (&layers->builder, g_object_ref (results->pdata[0])));
    }
  return ggo_forward_join (forward, parts, -2);
}
