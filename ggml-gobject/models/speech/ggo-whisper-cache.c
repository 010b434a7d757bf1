#include "ggml-gobject/models/speech/ggo-whisper-cache-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/core/plan/ggo-plan-cache-private.h"

#include <float.h>
#include <math.h>

/* A prompt is read in batches of this many tokens. The last is padded, so one plan serves. */
#define BATCH_SIZE 16

/* Two for text, and those for the lengths of windows. */
#define N_PLANS 5

struct _GgoWhisperCache
{
  GgoWhisper *model;
  int priority;
  GgoPlanCache *plans;
  GgoBuilder owner; /* of the states */
  GgoKeysAndValues *audio;
  GgoKeysAndValues *text;
  gint32 audio_length;
  float *logits;
};

typedef struct
{
  GgoWhisperCache *cache;
  gint64 length; /* in samples or tokens */
} Shape;

static GgoKeysAndValues *
new_states (GgoWhisperCache *self, gint64 n_rows)
{
  const GgoWhisper *model = self->model;
  const gint64 shape[] = { model->decoder.n_heads, n_rows, model->width / model->decoder.n_heads };
  GgoKeysAndValues *states = g_new (GgoKeysAndValues, (gsize) model->decoder.n_layers);

  for (int i = 0; i < model->decoder.n_layers; i++)
    {
      states[i].keys = GGO_BUILD (&self->owner, new_state, model->cache_type, shape, 3);
      states[i].values = GGO_BUILD (&self->owner, new_state, model->cache_type, shape, 3);
    }
  return states;
}

GgoWhisperCache *
ggo_whisper_cache_acquire (GgoWhisper *model, int priority, GError **error)
{
  GgoWhisperCache *self = g_atomic_pointer_exchange (&model->spare, NULL);

  if (self == NULL)
    {
      self = g_new0 (GgoWhisperCache, 1);
      self->model = model;
      self->plans = ggo_plan_cache_new (N_PLANS);
      self->audio = new_states (self, GGO_WHISPER_N_POSITIONS);
      self->text = new_states (self, model->context_length + BATCH_SIZE);
      self->logits = ggo_builder_allocate (&self->owner, model->vocabulary_size, sizeof (float));
    }

  self->priority = priority;
  if (!ggo_builder_check (&self->owner, error))
    g_clear_pointer (&self, ggo_whisper_cache_free);
  return self;
}

void
ggo_whisper_cache_give_back (GgoWhisperCache *self)
{
  ggo_plan_cache_share_failure (self->plans, self->model->first_plan);
  if (!g_atomic_pointer_compare_and_exchange (&self->model->spare, NULL, self))
    ggo_discard_in_background (self, (GDestroyNotify) ggo_whisper_cache_free);
}

void
ggo_whisper_cache_free (GgoWhisperCache *self)
{
  ggo_plan_cache_free (self->plans);
  ggo_builder_clear (&self->owner);
  g_free (self->logits);
  g_free (self->text);
  g_free (self->audio);
  g_free (self);
}

guint64
ggo_whisper_cache_measure (const GgoWhisper *model)
{
  guint64 n_stored = 2 * (guint64) model->decoder.n_layers * (guint64) model->width *
                     (guint64) (GGO_WHISPER_N_POSITIONS + model->context_length);
  guint64 n_computed =
      GGO_WHISPER_N_POSITIONS *
      (guint64) (model->encoder.inner_width + 4 * model->width + 4 * GGO_WHISPER_POSITION_SAMPLES);

  return n_stored * (guint64) ggo_data_type_get_block_byte_size (model->cache_type) /
             (guint64) ggo_data_type_get_block_n_elements (model->cache_type) +
         n_computed * sizeof (float);
}

/* Gives a number that depends on the write, since only then does it happen. */
static GgoTensor *
store (GgoLayers *layers, GgoTensor *state, GgoTensor *rows)
{
  GgoTensor *x = OP (write, state, rows, OP (new_scalar, GGO_DATA_TYPE_I32, 0), 1);

  x = OP (cast, OP (slice, OP (slice, x, 0, 0, 1, 1), 1, 0, 1, 1), GGO_DATA_TYPE_F32);
  return OP (slice, x, 2, 0, 1, 1);
}

static GgoComputePlan *
build_encoder (gpointer data, GCancellable *cancellable, GError **error)
{
  const Shape *shape = data;
  GgoWhisper *model = shape->cache->model;
  gsize n_layers = (gsize) model->decoder.n_layers;
  g_autofree GgoKeysAndValues *audio = g_new (GgoKeysAndValues, n_layers);
  g_autofree GgoTensor **writes = g_new (GgoTensor *, 2 * n_layers);
  g_auto (GgoLayers) own = { 0 };
  GgoLayers *layers = &own;

  ggo_whisper_encode (
      model, layers, OP (new_input, "samples", GGO_DATA_TYPE_F32, GGO_DIMS (shape->length)), audio);
  for (gsize i = 0; i < n_layers; i++)
    {
      writes[2 * i] = store (layers, shape->cache->audio[i].keys, audio[i].keys);
      writes[2 * i + 1] = store (layers, shape->cache->audio[i].values, audio[i].values);
    }
  return ggo_builder_make_plan (&own.builder, OP (concat, writes, 2 * n_layers, 0),
                                (const char *const *) model->backends, error);
}

/* One token gives its logits and its queries. A batch gives neither. */
static GgoComputePlan *
build_decoder (gpointer data, GCancellable *cancellable, GError **error)
{
  const Shape *shape = data;
  GgoWhisper *model = shape->cache->model;
  gsize n_layers = (gsize) model->decoder.n_layers;
  g_autofree GgoTensor **parts = g_new (GgoTensor *, 1 + n_layers);
  g_auto (GgoLayers) own = { 0 };
  GgoLayers *layers = &own;
  const GgoWhisperStep step = {
    .tokens = OP (new_input, "tokens", GGO_DATA_TYPE_I32, GGO_DIMS (shape->length)),
    .positions = OP (new_input, "positions", GGO_DATA_TYPE_I32, GGO_DIMS (shape->length)),
    .start = OP (new_input, "start", GGO_DATA_TYPE_I32, NULL, 0),
    .end = OP (new_input, "end", GGO_DATA_TYPE_I32, NULL, 0),
    .audio_length = OP (new_input, "audio_length", GGO_DATA_TYPE_I32, NULL, 0),
    .audio = shape->cache->audio,
    .text = shape->cache->text,
    .queries = parts + 1,
  };
  GgoTensor *x = ggo_whisper_decode (model, layers, &step);

  if (shape->length == 1)
    {
      parts[0] = ggo_whisper_predict (model, layers, x);
      x = OP (concat, parts, 1 + n_layers, -1);
    }
  return ggo_builder_make_plan (&own.builder, x, (const char *const *) model->backends, error);
}

static GgoComputePlan *
get_plan (GgoWhisperCache *self,
          GgoPlanBuildFunc build,
          gint64 length,
          GCancellable *cancellable,
          GError **error)
{
  g_autofree char *key = g_strdup_printf ("%d %" G_GINT64_FORMAT, build == build_encoder, length);
  const GgoPlanQuery query = {
    .key = key,
    .build = build,
    .data = &(Shape){ self, length },
    .first_plan = self->model->first_plan,
    .n_threads = self->model->n_threads,
    .priority = self->priority,
  };

  return ggo_plan_cache_get (self->plans, &query, cancellable, error);
}

gboolean
ggo_whisper_cache_listen (GgoWhisperCache *self,
                          GgoTensor *samples,
                          GCancellable *cancellable,
                          GError **error)
{
  gint64 n_samples = ggo_tensor_get_n_elements (samples);
  GgoComputePlan *plan = get_plan (self, build_encoder, n_samples, cancellable, error);
  g_auto (GgoBuilder) builder = { 0 };
  g_autoptr (GgoTensor) result =
      plan != NULL ? ggo_builder_run (&builder, plan, cancellable, error, "samples", samples, NULL)
                   : NULL;

  self->audio_length = (gint32) (n_samples / GGO_WHISPER_POSITION_SAMPLES);
  return result != NULL;
}

/* Runs the first @n_tokens of @tokens in a plan for @n_rows. Later steps overwrite what the padding
 * leaves in the cache before anything attends to it. */
static GgoTensor *
run_decoder (GgoWhisperCache *self,
             int start,
             const gint32 *tokens,
             int n_tokens,
             int n_rows,
             GCancellable *cancellable,
             GError **error)
{
  GgoComputePlan *plan = get_plan (self, build_decoder, n_rows, cancellable, error);
  gint32 ids[BATCH_SIZE] = { 0 }, positions[BATCH_SIZE] = { 0 };
  g_auto (GgoBuilder) builder = { 0 };

  if (plan == NULL)
    return NULL;

  for (int i = 0; i < n_tokens; i++)
    {
      ids[i] = tokens[i];
      positions[i] = start + i;
    }
  return ggo_builder_run (
      &builder, plan, cancellable, error, "tokens",
      ggo_builder_constant (&builder, GGO_DATA_TYPE_I32, ids, GGO_DIMS (n_rows)), "positions",
      ggo_builder_constant (&builder, GGO_DATA_TYPE_I32, positions, GGO_DIMS (n_rows)), "start",
      GGO_BUILD (&builder, new_scalar, GGO_DATA_TYPE_I32, start), "end",
      GGO_BUILD (&builder, new_scalar, GGO_DATA_TYPE_I32, start + n_rows), "audio_length",
      GGO_BUILD (&builder, new_scalar, GGO_DATA_TYPE_I32, self->audio_length), NULL);
}

float *
ggo_whisper_cache_step (GgoWhisperCache *self,
                        int position,
                        const gint32 *tokens,
                        int n_tokens,
                        float *queries,
                        GCancellable *cancellable,
                        GError **error)
{
  const GgoWhisper *model = self->model;
  int last = n_tokens - 1, n_bad = 0;
  g_autoptr (GgoTensor) result = NULL;
  g_autoptr (GBytes) bytes = NULL;
  const float *values;

  for (int i = 0; i < last; i += BATCH_SIZE)
    {
      g_autoptr (GgoTensor) done =
          run_decoder (self, position + i, tokens + i, MIN (last - i, BATCH_SIZE), BATCH_SIZE,
                       cancellable, error);

      if (done == NULL)
        return NULL;
    }

  result = run_decoder (self, position + last, tokens + last, 1, 1, cancellable, error);
  if (result == NULL || (bytes = ggo_tensor_peek_bytes (result, NULL, error)) == NULL)
    return NULL;

  values = g_bytes_get_data (bytes, NULL);
  memcpy (self->logits, values, (gsize) model->vocabulary_size * sizeof (float));
  if (queries != NULL)
    memcpy (queries, values + model->vocabulary_size,
            (gsize) (model->decoder.n_layers * model->width) * sizeof (float));

  for (gint64 i = 0; i < model->vocabulary_size; i++)
    n_bad += !(fabsf (values[i]) <= FLT_MAX);
  if (n_bad == 0)
    return self->logits;

  g_set_error_literal (
      error, GGO_ERROR, GGO_ERROR_MALFORMED,
      _ ("The model gave a number that is not finite, so its weights are damaged"));
  return NULL;
}

GBytes *
ggo_whisper_cache_attend (GgoWhisperCache *self,
                          int layer,
                          int head,
                          GgoTensor *queries,
                          gint64 n_positions,
                          GCancellable *cancellable,
                          GError **error)
{
  static const int rows[] = { 0 };
  g_auto (GgoLayers) own = { 0 };
  GgoLayers *layers = &own;
  GgoTensor *keys = OP (squeeze, OP (slice, self->audio[layer].keys, 0, head, head + 1, 1), 0);
  GgoTensor *x = OP (matmul, queries, OP (transpose, OP (cast, keys, GGO_DATA_TYPE_F32)));
  g_autoptr (GgoComputePlan) plan = NULL;
  g_autoptr (GgoTensor) result = NULL;

  x = OP (softmax, OP (divide_scalar, x, sqrt ((double) ggo_layers_get_length (keys, -1))), -1);
  x = OP (slice, x, -1, 0, n_positions, 1);
  x = OP (subtract, x, OP (mean, x, rows, 1, TRUE));
  x = OP (divide, x, OP (sqrt, OP (add_scalar, OP (mean, OP (square, x), rows, 1, TRUE), FLT_MIN)));

  plan =
      ggo_builder_make_plan (&own.builder, x, (const char *const *) self->model->backends, error);
  if (plan == NULL)
    return NULL;

  ggo_compute_plan_set_n_threads (plan, self->model->n_threads);
  ggo_compute_plan_set_priority (plan, self->priority);
  result = ggo_builder_run (&own.builder, plan, cancellable, error, NULL);
  return result != NULL ? ggo_tensor_peek_bytes (result, NULL, error) : NULL;
}
