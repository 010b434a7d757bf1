#include "ggml-gobject/models/layers/ggo-dimensions-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

/* Real text has about 4. */
#define MAX_BYTES_PER_TOKEN 16
#define MIN_TEXT_LIMIT ((gsize) 1 << 20)

/* Each takes nodes of its own. */
#define MAX_TAPS 64

#define DRAFT_LAYERS "nextn_predict_layers"
#define RMS_EPSILON "attention.layer_norm_rms_epsilon"
#define PLAIN_EPSILON "attention.layer_norm_epsilon"

const GgoDimensionKeys ggo_usual_dimension_keys = {
  .n_layers = "num_hidden_layers",
  .width = "hidden_size",
  .inner_width = "intermediate_size",
  .n_heads = "num_attention_heads",
  .n_kv_heads = "num_key_value_heads",
  .head_size = "head_dim",
  .max_context = "max_position_embeddings",
  .epsilon = "rms_norm_eps",
  .has_rms_norm = TRUE,
};

static gint64
read_size (GgoCheckpoint *checkpoint, const char *key, const char *gguf, gint64 usual)
{
  return ggo_checkpoint_get_int (checkpoint, key, gguf, usual > 0 ? usual : GGO_REQUIRED);
}

/* For a size that can be worked out, as it is if config.json says null or GGUF leaves it out. */
static gint64
read_derived (GgoCheckpoint *checkpoint,
              const char *key,
              const char *gguf,
              gint64 usual,
              gint64 derived)
{
  if (usual == 0 || checkpoint->is_gguf || ggo_checkpoint_is_null (checkpoint, key))
    usual = derived;
  return read_size (checkpoint, key, gguf, usual);
}

static void
read_heads (GgoDimensions *d, GgoCheckpoint *checkpoint, const GgoDimensionKeys *keys)
{
  gboolean is_list = keys->vary_by_layer && checkpoint->is_gguf;

  d->n_kv_heads =
      read_derived (checkpoint, keys->n_kv_heads, is_list ? NULL : "attention.head_count_kv",
                    d->n_kv_heads, d->n_heads);
  d->head_size = read_derived (checkpoint, keys->head_size, "attention.key_length", d->head_size,
                               MAX (d->width / d->n_heads, 1));
  ggo_checkpoint_keep_setting (checkpoint, "attention.value_length",
                               g_variant_new_uint32 ((guint32) d->head_size));
}

void
ggo_dimensions_read (GgoDimensions *d, GgoCheckpoint *checkpoint, const GgoDimensionKeys *keys)
{
  gint64 n_layers = read_size (checkpoint, keys->n_layers, "block_count", d->n_layers);
  gboolean are_lists = keys->vary_by_layer && checkpoint->is_gguf;

  d->n_layers = (int) MIN (n_layers, GGO_MAX_LAYERS);
  if (checkpoint->is_gguf)
    d->n_draft_layers = (int) ggo_checkpoint_get_int (checkpoint, NULL, DRAFT_LAYERS, 0);
  if (d->n_draft_layers >= d->n_layers)
    {
      ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, NULL, DRAFT_LAYERS,
                             _ ("leaves the model no layer"));
      d->n_draft_layers = 0;
    }
  d->n_layers -= d->n_draft_layers;

  d->width = read_size (checkpoint, keys->width, "embedding_length", d->width);
  d->inner_width =
      read_size (checkpoint, keys->inner_width, are_lists ? NULL : "feed_forward_length",
                 d->inner_width > 0 ? d->inner_width : 4 * d->width);
  d->n_heads = read_size (checkpoint, keys->n_heads, "attention.head_count", d->n_heads);
  if (!keys->has_latent_heads)
    read_heads (d, checkpoint, keys);
  d->max_context = read_size (checkpoint, keys->max_context, "context_length", d->max_context);
  d->epsilon = ggo_checkpoint_get_double (checkpoint, keys->epsilon,
                                          keys->has_rms_norm ? RMS_EPSILON "|" PLAIN_EPSILON
                                                             : PLAIN_EPSILON "|" RMS_EPSILON,
                                          d->epsilon);

  if (n_layers > GGO_MAX_LAYERS)
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_LIMIT,
                         _ ("The model has %" PRId64 " layers, more than the limit of %d"),
                         n_layers, GGO_MAX_LAYERS);
  if (d->head_size > GGO_MAX_HEAD_SIZE)
    ggo_checkpoint_fail (
        checkpoint, GGO_ERROR_LIMIT,
        _ ("The model's heads have %" PRId64 " elements, more than the limit of %d"), d->head_size,
        GGO_MAX_HEAD_SIZE);
  if (d->n_heads % d->n_kv_heads != 0)
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_MALFORMED,
                         _ ("%" PRId64 " heads cannot share %" PRId64 " key heads evenly"),
                         d->n_heads, d->n_kv_heads);

  if (!keys->has_output_width)
    ggo_checkpoint_require (checkpoint, NULL, "embedding_length_out", (double) d->width);
  if (!keys->has_latent_heads)
    ggo_checkpoint_require (checkpoint, NULL, "attention.value_length", (double) d->head_size);
}

static int
find_type (const char *const *names, const char *name)
{
  for (int i = 0; names[i] != NULL; i++)
    {
      g_auto (GStrv) spellings = g_strsplit (names[i], " ", 0);

      if (g_strv_contains ((const char *const *) spellings, name))
        return i;
    }
  return -1;
}

gboolean
ggo_layer_types_read (guint8 *types,
                      GgoCheckpoint *checkpoint,
                      const GgoDimensions *d,
                      const char *key,
                      const char *const *names)
{
  const GgoJson *list = ggo_checkpoint_get_json (checkpoint, key);

  for (int i = 0; list != NULL && i < d->n_layers; i++)
    {
      const char *name = ggo_json_to_string (ggo_json_at (list, (gsize) i), "");
      int type = find_type (names, name);

      types[i] = (guint8) MAX (type, 0);
      if (type < 0)
        ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, key, NULL,
                               _ ("gives layer %d the unknown type “%s”"), i, name);
    }
  return list != NULL;
}

gboolean
ggo_layer_flags_read (guint8 *flags,
                      GgoCheckpoint *checkpoint,
                      const GgoDimensions *d,
                      const char *type,
                      const char *gguf)
{
  const char *const names[] = { GGO_FULL_ATTENTION, type, NULL };
  double values[GGO_MAX_LAYERS];

  if (ggo_checkpoint_get_list (checkpoint, NULL, gguf, values, d->n_layers + d->n_draft_layers))
    {
      for (int i = 0; i < d->n_layers; i++)
        flags[i] = values[i] != 0;
      return TRUE;
    }

  return ggo_layer_types_read (flags, checkpoint, d, "layer_types", names);
}

void
ggo_layer_flags_keep (const guint8 *flags,
                      GgoCheckpoint *checkpoint,
                      const GgoDimensions *d,
                      const char *gguf)
{
  ggo_checkpoint_keep_setting (
      checkpoint, gguf,
      g_variant_new_fixed_array (G_VARIANT_TYPE_BOOLEAN, flags, (gsize) d->n_layers, 1));
}

void
ggo_layer_sizes_exchange (gint64 *sizes,
                          GgoCheckpoint *checkpoint,
                          const GgoDimensions *d,
                          const char *gguf)
{
  double values[GGO_MAX_LAYERS];
  gint32 kept[GGO_MAX_LAYERS];

  if (!checkpoint->is_gguf)
    {
      for (int i = 0; i < d->n_layers; i++)
        kept[i] = (gint32) sizes[i];
      ggo_checkpoint_keep_setting (checkpoint, gguf,
                                   g_variant_new_fixed_array (G_VARIANT_TYPE_INT32, kept,
                                                              (gsize) d->n_layers, sizeof *kept));
    }
  else if (ggo_checkpoint_get_list (checkpoint, NULL, gguf, values,
                                    d->n_layers + d->n_draft_layers))
    for (int i = 0; i < d->n_layers; i++)
      sizes[i] = (gint64) values[i];
  else
    for (int i = 0; i < d->n_layers; i++)
      sizes[i] = i > 0 ? sizes[0] : ggo_checkpoint_get_count (checkpoint, NULL, gguf, sizes[0]);
}

void
ggo_key_heads_exchange (guint8 *lack_attention, GgoCheckpoint *checkpoint, GgoDimensions *d)
{
  gint64 counts[GGO_MAX_LAYERS];

  for (int i = 0; i < d->n_layers; i++)
    counts[i] = lack_attention[i] ? 0 : d->n_kv_heads;
  ggo_layer_sizes_exchange (counts, checkpoint, d, "attention.head_count_kv");

  /* A count that differs from the last is found out by the shapes of its layer's weights. */
  for (int i = 0; i < d->n_layers; i++)
    {
      lack_attention[i] = counts[i] == 0;
      if (counts[i] > 0)
        d->n_kv_heads = counts[i];
    }
}

gint64
ggo_taps_read (GgoCheckpoint *checkpoint, const char *key, const char *gguf, gint64 usual)
{
  gint64 n_taps = ggo_checkpoint_get_int (checkpoint, key, gguf, usual);

  if (n_taps > MAX_TAPS)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_LIMIT, key, gguf,
                           _ ("is more than the limit of %d"), MAX_TAPS);

  /* llama.cpp needs a state to keep. */
  if (n_taps == 1)
    ggo_checkpoint_lose_setting (checkpoint, key);
  return n_taps;
}

gboolean
ggo_dimensions_check_context_length (const GgoDimensions *dimensions, int length, GError **error)
{
  if (length >= 1 && length <= dimensions->max_context)
    return TRUE;

  g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
               _ ("A context of %d tokens is not between 1 and the model's %" PRId64), length,
               dimensions->max_context);
  return FALSE;
}

gsize
ggo_text_measure_for_context (const char *text, int length)
{
  gsize size = strnlen (text, MIN_TEXT_LIMIT + (gsize) length * MAX_BYTES_PER_TOKEN);

  /* Back to the start of a character. */
  for (int i = 0; i < 3 && size > 0 && (text[size] & 0xc0) == 0x80; i++)
    size--;
  return size;
}

gboolean
ggo_text_check_for_context (const char *text, int length, GError **error)
{
  if (text[ggo_text_measure_for_context (text, length)] == '\0')
    return TRUE;

  g_set_error (error, GGO_ERROR, GGO_ERROR_CONTEXT_FULL,
               _ ("The text has %zu bytes, but the context has room for %d tokens"), strlen (text),
               length);
  return FALSE;
}
