/* Takes texts through an encoder, in batches of like length. */
#include "ggml-gobject/models/encoder/ggo-encoder-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <math.h>
#include <stdlib.h>

/* Padding may waste about as many tokens as planning another batch would cost. */
#define MAX_PADDING (GGO_ENCODER_BATCH_TOKENS / 16)

typedef struct
{
  const GgoEncoderRun *run;
  const GgoEncoderInput *inputs; /* the first is the longest */
  GgoEncoderShape shape;
} Batch;

static GgoComputePlan *
build_plan (gpointer data, GCancellable *cancellable, GError **error)
{
  const Batch *batch = data;

  return ggo_encoder_build_plan (batch->run->encoder, &batch->shape, cancellable, error);
}

static GgoComputePlan *
get_plan (Batch *batch, GgoPlanUse use, GCancellable *cancellable, GError **error)
{
  const GgoEncoderShape *shape = &batch->shape;
  g_autofree char *key =
      g_strdup_printf ("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %d %d", shape->n_texts,
                       shape->length, shape->has_mask, shape->has_types);
  const GgoPlanQuery query = {
    .key = key,
    .build = build_plan,
    .data = batch,
    .use = use,
    .first_plan = batch->run->encoder->first_plan,
    .n_threads = batch->run->encoder->n_threads,
    .priority = batch->run->priority,
  };

  ggo_plan_cache_share_failure (batch->run->lane->plans, query.first_plan);
  return ggo_plan_cache_get (batch->run->lane->plans, &query, cancellable, error);
}

GgoComputePlan *
ggo_encoder_pin_plan (const GgoEncoderRun *run,
                      gsize length,
                      GCancellable *cancellable,
                      GError **error)
{
  Batch batch = { .run = run, .shape = { .n_texts = 1, .length = (gint64) length } };
  GgoComputePlan *plan = get_plan (&batch, GGO_PLAN_USE_PIN, cancellable, error);

  return plan != NULL ? g_object_ref (plan) : NULL;
}

/* Each fills a text's row of one input, which is zeros before. */
typedef void (*FillFunc) (const Batch *batch, const GgoEncoderInput *input, gpointer row);

static void
fill_tokens (const Batch *batch, const GgoEncoderInput *input, gpointer row)
{
  memcpy (row, input->ids, input->length * sizeof (gint32));
}

static void
fill_types (const Batch *batch, const GgoEncoderInput *input, gpointer row)
{
  memcpy (row, input->types, input->length * sizeof (gint32));
}

static void
fill_mask (const Batch *batch, const GgoEncoderInput *input, gpointer row)
{
  memset (row, 1, input->length);
}

static void
fill_weights (const Batch *batch, const GgoEncoderInput *input, gpointer row)
{
  const GgoEncoderConfig *config = &batch->run->encoder->config;
  gsize start = batch->run->n_skipped, end = input->length;

  while (config->skips_padding && end > start + 1 && input->ids[end - 1] == config->pad_id)
    end--;
  ggo_pooling_weigh (&config->pooling, start, end, (gsize) batch->shape.length, row);
}

static GgoTensor *
make_input (const Batch *batch,
            GgoBuilder *builder,
            FillFunc fill,
            GgoDataType type,
            const gint64 *shape,
            gsize rank)
{
  gsize row_size = (gsize) ggo_data_type_get_block_byte_size (type);
  g_autofree char *data = NULL;

  for (gsize i = 1; i < rank; i++)
    row_size *= (gsize) shape[i];
  data = ggo_builder_allocate (builder, shape[0], row_size);
  for (gint64 i = 0; data != NULL && i < shape[0]; i++)
    fill (batch, &batch->inputs[i], data + (gsize) i * row_size);
  return ggo_builder_constant (builder, type, data, shape, rank);
}

static GBytes *
compute (const Batch *batch, GgoComputePlan *plan, GCancellable *cancellable, GError **error)
{
  const GgoEncoderConfig *config = &batch->run->encoder->config;
  const gint64 shape[] = { batch->shape.n_texts, batch->shape.length };
  g_autoptr (GHashTable) inputs = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) results = NULL;
  g_auto (GgoBuilder) builder = { 0 };

  g_hash_table_insert (inputs, "tokens",
                       make_input (batch, &builder, fill_tokens, GGO_DATA_TYPE_I32, shape, 2));
  if (batch->shape.has_types)
    g_hash_table_insert (inputs, "types",
                         make_input (batch, &builder, fill_types, GGO_DATA_TYPE_I32, shape, 2));
  if (batch->shape.has_mask)
    g_hash_table_insert (inputs, "mask",
                         make_input (batch, &builder, fill_mask, GGO_DATA_TYPE_BOOL, shape, 2));
  if (config->head != GGO_HEAD_TOKENS)
    g_hash_table_insert (inputs, "weights",
                         make_input (batch, &builder, fill_weights, GGO_DATA_TYPE_F32,
                                     GGO_DIMS (shape[0], config->pooling.n_modes, shape[1])));

  if (!ggo_builder_check (&builder, error) ||
      (results = ggo_compute_plan_compute (plan, inputs, cancellable, error)) == NULL)
    return NULL;
  return ggo_tensor_get_bytes (results->pdata[0], error);
}

static gboolean
run_batch (Batch *batch, GCancellable *cancellable, GError **error)
{
  const GgoEncoder *encoder = batch->run->encoder;
  GgoComputePlan *plan = get_plan (batch, GGO_PLAN_USE_RUN, cancellable, error);
  g_autoptr (GBytes) bytes = plan != NULL ? compute (batch, plan, cancellable, error) : NULL;
  gboolean is_by_token = encoder->config.head == GGO_HEAD_TOKENS;
  gsize width = (gsize) encoder->output_length;

  for (gint64 i = 0; bytes != NULL && i < batch->shape.n_texts; i++)
    {
      const GgoEncoderInput *input = &batch->inputs[i];
      const float *row = (const float *) g_bytes_get_data (bytes, NULL) +
                         (gsize) (i * (is_by_token ? batch->shape.length : 1)) * width;
      gsize count = (is_by_token ? input->length : 1) * width;

      memcpy (input->result, row, count * sizeof *row);
      for (gsize j = 0; j < count; j++)
        if (!isfinite (row[j]))
          {
            g_set_error_literal (
                error, GGO_ERROR, GGO_ERROR_MALFORMED,
                _ ("The model gave a number that is not finite, so its weights are damaged"));
            return FALSE;
          }
    }
  return bytes != NULL;
}

static GgoEncoderShape
choose_shape (const GgoEncoder *encoder, const GgoEncoderInput *inputs, gsize n_left)
{
  gsize length = inputs[0].length, n_texts = 1, n_padding = 0;

  while (n_texts < n_left && (n_texts + 1) * length <= GGO_ENCODER_BATCH_TOKENS &&
         n_padding + length - inputs[n_texts].length <= MAX_PADDING)
    n_padding += length - inputs[n_texts++].length;

  /* Causal attention never sees the padding, which comes last. */
  return (GgoEncoderShape){
    .n_texts = (gint64) n_texts,
    .length = (gint64) length,
    .has_mask = n_padding > 0 && encoder->network->dimensions.is_bidirectional,
    .has_types = inputs[0].types != NULL,
  };
}

/* Equal lengths stay in the order of their results, so that batches do not depend on qsort(). */
static int
compare_inputs (const void *a, const void *b)
{
  const GgoEncoderInput *first = a, *second = b;

  if (first->length != second->length)
    return first->length < second->length ? 1 : -1;
  return (first->result > second->result) - (first->result < second->result);
}

/* Only one call at a time reports, or a query would fill the bar of the indexing that it overtakes. */
static gboolean
claim_progress (const GgoEncoderRun *run)
{
  gpointer *reporter = &run->encoder->reporter;

  return g_atomic_pointer_compare_and_exchange (reporter, NULL, (gpointer) run) ||
         g_atomic_pointer_get (reporter) == run;
}

gboolean
ggo_encoder_run (const GgoEncoderRun *run,
                 GgoEncoderInput *inputs,
                 gsize n_inputs,
                 GCancellable *cancellable,
                 GError **error)
{
  gsize n_tokens = 0, n_tokens_done = 0, n_done = 0;

  for (gsize i = 0; i < n_inputs; i++)
    n_tokens += inputs[i].length;
  if (n_inputs > 1)
    qsort (inputs, n_inputs, sizeof *inputs, compare_inputs);

  claim_progress (run);
  while (n_done < n_inputs)
    {
      Batch batch = { run, inputs + n_done,
                      choose_shape (run->encoder, inputs + n_done, n_inputs - n_done) };

      if (!run_batch (&batch, cancellable, error))
        break;

      for (gint64 i = 0; i < batch.shape.n_texts; i++)
        n_tokens_done += inputs[n_done++].length;
      if (claim_progress (run))
        ggo_model_post_progress (run->instance, (double) n_tokens_done / (double) n_tokens);
    }

  g_atomic_pointer_compare_and_exchange (&run->encoder->reporter, (gpointer) run, NULL);
  return n_done == n_inputs;
}
