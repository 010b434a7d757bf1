/* Finds when each token was said. Some heads of the decoder attend to the audio of the token that
 * comes next, so the path through their attention that never goes back tells the times. */
#include "ggml-gobject/models/speech/ggo-whisper-search-private.h"

#include "ggml-gobject/formats/whisper/ggo-whisper-file-private.h"

#include <math.h>

/* The heads that OpenAI found in its models, as layer × 100 + head. Fine-tuning keeps them. */
static const struct
{
  int n_encoder_layers, n_layers, n_heads, n_mels;
  gboolean is_english;
  guint16 heads[24]; /* ends with 0 */
} published[] = {
  { 4, 4, 6, 80, FALSE, { 202, 300, 302, 303, 304, 305 } },
  { 4, 4, 6, 80, TRUE, { 100, 200, 205, 300, 301, 302, 303, 304 } },
  { 6, 6, 8, 80, FALSE, { 301, 402, 403, 407, 501, 502, 504, 506 } },
  { 6, 6, 8, 80, TRUE, { 303, 407, 501, 505, 507 } },
  { 12, 12, 12, 80, FALSE, { 503, 509, 800, 804, 807, 808, 900, 907, 909, 1005 } },
  { 12,
    12,
    12,
    80,
    TRUE,
    { 606, 700, 703, 708, 802, 805, 807, 900, 904, 908, 910, 1000, 1001, 1002, 1003, 1006, 1011,
      1102, 1104 } },
  { 24, 24, 16, 80, FALSE, { 1315, 1504, 1515, 1601, 2000, 2304 } },
  { 24,
    24,
    16,
    80,
    TRUE,
    { 1104, 1401, 1412, 1414, 1504, 1600, 1604, 1609, 1712, 1714, 1807, 1810, 1815, 2000, 2003,
      2009, 2014, 2112 } },
  { 32, 32, 20, 80, FALSE, { 1012, 1317, 1611, 1612, 1613, 1715, 1716, 1804, 1811, 1819, 1911, 2102,
                             2103, 2203, 2209, 2212, 2305, 2307, 2313, 2505, 2601, 2612, 2715 } },
  { 32, 32, 20, 128, FALSE, { 700, 1017, 1218, 1312, 1601, 1714, 1911, 2104, 2401, 2506 } },
  { 32, 4, 20, 128, FALSE, { 204, 211, 303, 306, 311, 314 } },
};

typedef enum
{
  FROM_BOTH,
  FROM_TOKEN,
  FROM_POSITION,
} Origin;

void
ggo_whisper_guess_alignment_heads (const GgoWhisperSizes *sizes, GArray *heads)
{
  for (gsize i = 0; i < G_N_ELEMENTS (published); i++)
    if (published[i].n_encoder_layers == sizes->n_encoder_layers &&
        published[i].n_layers == sizes->n_layers && published[i].n_heads == sizes->n_heads &&
        published[i].n_mels == sizes->n_mels &&
        published[i].is_english == (sizes->n_tokens == GGO_WHISPER_ENGLISH_TOKENS))
      for (const guint16 *head = published[i].heads; *head != 0; head++)
        g_array_append_vals (heads, &(gint32){ *head / 100 * published[i].n_heads + *head % 100 },
                             1);

  /* Otherwise the later half of the layers does well enough. */
  if (heads->len == 0)
    for (gint64 i = sizes->n_layers / 2 * sizes->n_heads;
         i < MIN (sizes->n_layers * sizes->n_heads, G_MAXUINT16); i++)
      g_array_append_vals (heads, &(gint32){ (gint32) i }, 1);
}

/* Adds the running median of @row, which is reflected at its ends. */
static void
add_medians (float *sums, const float *row, gint64 length, int width)
{
  float sorted[GGO_WHISPER_MAX_FILTER_WIDTH] = { 0 };

  if (length <= width / 2)
    width = 1;

  for (gint64 i = 0; i < length; i++)
    {
      for (int n = 0; n < width; n++)
        {
          gint64 index = ABS (i + n - width / 2);
          float value = row[MIN (index, 2 * (length - 1) - index)];

          for (int j = 0; j < n; j++)
            {
              float less = MIN (sorted[j], value);

              value = MAX (sorted[j], value);
              sorted[j] = less;
            }
          sorted[n] = value;
        }
      sums[i] += sorted[width / 2];
    }
}

static gboolean
add_head (const GgoSearch *self,
          gint32 number,
          float *sums,
          gint64 n_positions,
          GCancellable *cancellable,
          GError **error)
{
  const GgoWhisper *model = self->model;
  gint64 n_heads = model->decoder.n_heads, head_size = model->width / n_heads;
  gint64 n_tokens = self->tokens->len;
  g_auto (GgoBuilder) builder = { 0 };
  g_autofree float *rows = ggo_builder_allocate (&builder, n_tokens * head_size, sizeof (float));
  g_autoptr (GBytes) scores = NULL;
  GgoTensor *queries;

  for (gint64 i = 0; rows != NULL && i < n_tokens; i++)
    memcpy (rows + i * head_size,
            &g_array_index (self->queries, float,
                            (i * model->decoder.n_layers * n_heads + number) * head_size),
            (gsize) head_size * sizeof (float));
  queries =
      ggo_builder_constant (&builder, GGO_DATA_TYPE_F32, rows, GGO_DIMS (n_tokens, head_size));
  if (!ggo_builder_check (&builder, error))
    return FALSE;

  scores =
      ggo_whisper_cache_attend (self->cache, (int) (number / n_heads), (int) (number % n_heads),
                                queries, n_positions, cancellable, error);
  for (gint64 i = 0; scores != NULL && i < n_tokens; i++)
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      add_medians (sums + i * n_positions,
                   (const float *) g_bytes_get_data (scores, NULL) + i * n_positions, n_positions,
                   model->config.filter_width);
    }
  return scores != NULL;
}

/* Dynamic time warping. Turns a token's @row of scores into those of the best paths that end there,
 * given those of the token @before it, which is NULL for the first. */
static void
extend_paths (float *row, const float *before, guint8 *origins, gint64 length)
{
  for (gint64 i = 0; i < length; i++)
    {
      float both = before != NULL && i > 0 ? before[i - 1] : -INFINITY;
      float token = before != NULL ? before[i] : -INFINITY;
      float position = i > 0 ? row[i - 1] : -INFINITY;

      if (both > token && both > position)
        origins[i] = FROM_BOTH;
      else
        origins[i] = token > position || i == 0 ? FROM_TOKEN : FROM_POSITION;
      if (before != NULL || i > 0)
        row[i] += MAX (both, MAX (token, position));
    }
}

gint64 *
ggo_search_align (const GgoSearch *self,
                  gint64 n_positions,
                  GCancellable *cancellable,
                  GError **error)
{
  const GArray *heads = self->model->config.alignment_heads;
  gint64 n_tokens = self->tokens->len;
  g_auto (GgoBuilder) builder = { 0 };
  g_autofree float *scores =
      ggo_builder_allocate (&builder, n_tokens * n_positions, sizeof (float));
  g_autofree guint8 *origins = ggo_builder_allocate (&builder, n_tokens * n_positions, 1);
  gint64 *ends;

  if (!ggo_builder_check (&builder, error))
    return NULL;

  for (guint i = 0; i < heads->len; i++)
    if (!add_head (self, g_array_index (heads, gint32, i), scores, n_positions, cancellable, error))
      return NULL;

  for (gint64 i = 0; i < n_tokens; i++)
    {
      float *row = scores + i * n_positions;

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;
      extend_paths (row, i > 0 ? row - n_positions : NULL, origins + i * n_positions, n_positions);
    }

  /* A token has ended where the path enters its row, since that row looks for the next. */
  ends = g_new0 (gint64, (gsize) n_tokens);
  for (gint64 token = n_tokens - 1, position = n_positions - 1; token > 0;)
    {
      Origin origin = origins[token * n_positions + position];

      ends[token] = position;
      token -= origin != FROM_POSITION;
      position -= origin != FROM_TOKEN;
    }
  return ends;
}
