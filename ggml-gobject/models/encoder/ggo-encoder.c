#include "ggml-gobject/models/encoder/ggo-encoder-private.h"

#include "ggml-gobject/core/base/ggo-memory-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer-private.h"

/* Texts of like length go through the model together, up to this many tokens with padding. */
#define BATCH_TOKENS 512
#define MAX_PLANS 4

typedef struct
{
  GgoEncoder *encoder;
  gint64 n_texts;
  gint64 length;
} BatchShape;

typedef struct
{
  gsize index;
  gint32 *ids;
  gsize n_ids;
} Text;

static void
clear_encoder (gpointer data)
{
  GgoEncoder *self = data;

  ggo_plan_cache_free (self->plans);
  g_clear_object (&self->first_plan);
  g_clear_object (&self->tokenizer);
  g_clear_pointer (&self->network, ggo_network_free);
  g_clear_pointer (&self->checkpoint, ggo_checkpoint_free);
  g_strfreev (self->backends);
  ggo_embedding_config_clear (&self->config);
}

GgoEncoder *
ggo_encoder_ref (GgoEncoder *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ggo_encoder_unref (GgoEncoder *self)
{
  g_atomic_rc_box_release_full (self, clear_encoder);
}

static GgoComputePlan *
build_plan (gpointer data, GCancellable *cancellable, GError **error)
{
  const BatchShape *shape = data;
  GgoEncoder *self = shape->encoder;
  const GgoPooling *pooling = &self->config.pooling;
  gint64 n_texts = shape->n_texts, length = shape->length;
  g_auto (GgoLayers) storage = { 0 };
  GgoLayers *layers = &storage;
  GgoTensor *tokens = OP (new_input, "tokens", GGO_DATA_TYPE_I32, GGO_DIMS (n_texts, length));
  GgoTensor *mask = OP (new_input, "mask", GGO_DATA_TYPE_BOOL, GGO_DIMS (n_texts, length));
  GgoTensor *weights =
      OP (new_input, "weights", GGO_DATA_TYPE_F32, GGO_DIMS (n_texts, pooling->n_modes, length));
  GgoTensor *states = ggo_network_encode (self->network, layers, tokens, mask, NULL);

  return ggo_builder_make_plan (&layers->builder,
                                ggo_pooling_build (pooling, layers, states, weights),
                                (const char *const *) self->backends, error);
}

static GgoComputePlan *
get_plan (GgoEncoder *self,
          gsize n_texts,
          gsize length,
          GgoPlanUse use,
          const GgoEmbedSettings *settings,
          GCancellable *cancellable,
          GError **error)
{
  g_autofree char *key = g_strdup_printf ("%" G_GSIZE_FORMAT " %" G_GSIZE_FORMAT, n_texts, length);
  const GgoPlanQuery query = {
    .key = key,
    .build = build_plan,
    .data = &(BatchShape){ self, (gint64) n_texts, (gint64) length },
    .use = use,
    .n_threads = self->n_threads,
    .priority = settings->priority,
  };

  return ggo_plan_cache_get (self->plans, &query, cancellable, error);
}

static gboolean
check_head (GgoEncoder *self, GError **error)
{
  const char *head = self->config.has_modules ? NULL : ggo_network_find_head (self->network);
  g_autofree char *evidence =
      head != NULL ? g_strdup_printf ("it has the tensor “%s”", head) : NULL;

  return head == NULL || ggo_embedding_refuse_task (GGO_CLASSIFIER_KIND, evidence, error);
}

static gboolean
read_config (GgoEncoder *self, GFile *file, GCancellable *cancellable, GError **error)
{
  GgoEmbeddingConfig *config = &self->config;

  config->truncates_left = ggo_tokenizer_file_truncates_left (self->tokenizer);
  if (!(self->checkpoint->is_gguf ? ggo_embedding_config_read_gguf (config, self->checkpoint, error)
                                  : ggo_embedding_config_read_folder (config, self->checkpoint,
                                                                      file, cancellable, error)))
    return FALSE;

  if (config->max_tokens == 0 || config->max_tokens > self->network->dimensions.max_context)
    config->max_tokens = self->network->dimensions.max_context;
  self->embedding_length =
      ggo_pooling_get_length (&config->pooling, self->network->dimensions.width);
  return check_head (self, error);
}

static gboolean
set_up_preprocessor (GgoEncoder *self,
                     int context_length,
                     GCancellable *cancellable,
                     GError **error)
{
  self->preprocessor = (GgoPreprocessor){
    .tokenizer = self->tokenizer,
    .config = &self->config,
    .max_tokens = context_length != 0 ? context_length : (int) self->config.max_tokens,
  };
  if (!ggo_dimensions_check_context_length (&self->network->dimensions,
                                            self->preprocessor.max_tokens, error))
    return FALSE;

  if (ggo_preprocessor_set_prompt (&self->preprocessor, self->config.default_prompt_name,
                                   cancellable, error))
    return TRUE;
  g_prefix_error (error, "“default_prompt_name”: ");
  return FALSE;
}

static gboolean
load (GgoEncoder *self,
      const GgoLoadSettings *settings,
      gboolean dry,
      GCancellable *cancellable,
      GError **error)
{
  self->n_threads = settings->n_threads;
  self->backends = g_strdupv (settings->backends);
  self->checkpoint = ggo_checkpoint_open (settings, dry, cancellable, error);
  if (self->checkpoint == NULL)
    return FALSE;

  self->network = ggo_network_new (self->checkpoint, GGO_ARCHITECTURE_ENCODER, error);
  if (self->network == NULL)
    return FALSE;

  self->tokenizer = ggo_tokenizer_load (settings->file, cancellable, error);
  if (self->tokenizer == NULL || !read_config (self, settings->file, cancellable, error) ||
      !set_up_preprocessor (self, settings->context_length, cancellable, error))
    return FALSE;

  self->first_plan = build_plan (&(BatchShape){ self, 1, 1 }, cancellable, error);
  if (self->first_plan == NULL ||
      (!dry && !ggo_checkpoint_prepare (self->checkpoint, self->first_plan, error)))
    return FALSE;

  ggo_checkpoint_seal (self->checkpoint);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

GgoEncoder *
ggo_encoder_load (const GgoLoadSettings *settings,
                  gboolean dry,
                  GCancellable *cancellable,
                  GError **error)
{
  GgoEncoder *self = g_atomic_rc_box_new0 (GgoEncoder);

  self->plans = ggo_plan_cache_new (MAX_PLANS);
  if (load (self, settings, dry, cancellable, error))
    return self;
  ggo_discard (self, (GDestroyNotify) ggo_encoder_unref, cancellable);
  return NULL;
}

guint64
ggo_encoder_estimate_memory (GgoEncoder *self)
{
  guint64 row_size =
      (guint64) (self->network->dimensions.inner_width + 4 * self->network->dimensions.width) *
      sizeof (float);

  return ggo_checkpoint_get_byte_size (self->checkpoint) +
         ggo_tokenizer_get_byte_size (self->tokenizer) +
         MAX_PLANS * row_size * (guint64) MAX (self->preprocessor.max_tokens, BATCH_TOKENS);
}

gboolean
ggo_encoder_export (GgoEncoder *self,
                    const char *architecture,
                    GgoWeightWriter *writer,
                    GError **error)
{
  return ggo_embedding_config_write_gguf (&self->config, architecture, writer, error);
}

static void
text_clear (gpointer data)
{
  g_free (((Text *) data)->ids);
}

static int
compare_lengths (gconstpointer a, gconstpointer b)
{
  const Text *first = a, *second = b;

  return (first->n_ids < second->n_ids) - (first->n_ids > second->n_ids);
}

static gboolean
encode (GgoEncoder *self,
        Text *text,
        const char *string,
        gboolean truncate,
        GCancellable *cancellable,
        GError **error)
{
  g_autoptr (GArray) ids = ggo_preprocessor_encode (&self->preprocessor, string, text->index,
                                                    truncate, cancellable, error);

  if (ids != NULL)
    text->ids = g_array_steal (ids, &text->n_ids);
  return ids != NULL;
}

GgoComputePlan *
ggo_encoder_pin_plan (GgoEncoder *self,
                      const char *string,
                      const GgoEmbedSettings *settings,
                      GCancellable *cancellable,
                      GError **error)
{
  Text text = { 0 };
  GgoComputePlan *plan = NULL;

  if (encode (self, &text, string, settings->truncate, cancellable, error))
    plan = get_plan (self, 1, text.n_ids, GGO_PLAN_USE_PIN, settings, cancellable, error);
  text_clear (&text);
  return plan != NULL ? g_object_ref (plan) : NULL;
}

/* The first of @texts is the longest. */
static gboolean
embed_batch (GgoEncoder *self,
             const Text *texts,
             gsize n_texts,
             const GgoEmbedSettings *settings,
             char *vectors,
             GCancellable *cancellable,
             GError **error)
{
  gsize length = texts[0].n_ids;
  const GgoPooling *pooling = &self->config.pooling;
  gsize vector_size = (gsize) self->embedding_length * sizeof (float);
  GgoComputePlan *plan =
      get_plan (self, n_texts, length, GGO_PLAN_USE_RUN, settings, cancellable, error);
  const gint64 shape[] = { (gint64) n_texts, (gint64) length };
  g_auto (GgoBuilder) builder = { 0 };
  gint64 count = shape[0] * shape[1];
  g_autofree gint32 *tokens = ggo_builder_allocate (&builder, count, sizeof *tokens);
  g_autofree guint8 *mask = ggo_builder_allocate (&builder, count, sizeof *mask);
  g_autofree float *weights =
      ggo_builder_allocate (&builder, count * pooling->n_modes, sizeof *weights);
  g_autoptr (GgoTensor) result = NULL;
  g_autoptr (GBytes) bytes = NULL;

  if (plan == NULL || !ggo_builder_check (&builder, error))
    return FALSE;

  for (gsize i = 0; i < n_texts; i++)
    {
      memcpy (tokens + i * length, texts[i].ids, texts[i].n_ids * sizeof (gint32));
      memset (mask + i * length, 1, texts[i].n_ids);
      ggo_pooling_weigh (pooling, self->preprocessor.n_skipped, texts[i].n_ids, length,
                         weights + i * (gsize) pooling->n_modes * length);
    }

  result = ggo_builder_run (
      &builder, plan, cancellable, error, "tokens",
      ggo_builder_constant (&builder, GGO_DATA_TYPE_I32, tokens, shape, 2), "mask",
      ggo_builder_constant (&builder, GGO_DATA_TYPE_BOOL, mask, shape, 2), "weights",
      ggo_builder_constant (&builder, GGO_DATA_TYPE_F32, weights,
                            GGO_DIMS (shape[0], pooling->n_modes, shape[1])),
      NULL);
  bytes = result != NULL ? ggo_tensor_get_bytes (result, error) : NULL;

  for (gsize i = 0; bytes != NULL && i < n_texts; i++)
    memcpy (vectors + texts[i].index * vector_size,
            (const char *) g_bytes_get_data (bytes, NULL) + i * vector_size, vector_size);
  return bytes != NULL;
}

/* Padding may waste about as many tokens as planning another batch would cost. */
static gsize
count_batch (const Text *texts, gsize n_left)
{
  gsize n_texts = 1, n_padding = 0;

  for (; n_texts < n_left && (n_texts + 1) * texts[0].n_ids <= BATCH_TOKENS; n_texts++)
    {
      n_padding += texts[0].n_ids - texts[n_texts].n_ids;
      if (n_padding > BATCH_TOKENS / 16)
        break;
    }
  return n_texts;
}

GgoTensor *
ggo_encoder_embed (GgoEncoder *self,
                   const char *const *strings,
                   const GgoEmbedSettings *settings,
                   GCancellable *cancellable,
                   GError **error)
{
  gsize n_texts = strings != NULL ? g_strv_length ((char **) strings) : 0;
  gsize size = n_texts * (gsize) self->embedding_length * sizeof (float);
  g_autoptr (GArray) texts = g_array_new (FALSE, TRUE, sizeof (Text));
  g_autofree char *vectors = ggo_memory_allocate (size + 1, "the embeddings", error);
  g_autoptr (GBytes) bytes = NULL;
  gsize n_tokens = 0, n_tokens_done = 0;

  if (vectors == NULL)
    return NULL;

  g_array_set_clear_func (texts, text_clear);
  g_array_set_size (texts, (guint) n_texts);
  for (gsize i = 0; i < n_texts; i++)
    {
      Text *text = &g_array_index (texts, Text, i);

      text->index = i;
      if (!encode (self, text, strings[i], settings->truncate, cancellable, error))
        return NULL;
      n_tokens += text->n_ids;
    }
  g_array_sort (texts, compare_lengths);

  for (gsize i = 0; i < n_texts;)
    {
      gsize end = i + count_batch (&g_array_index (texts, Text, i), n_texts - i);

      if (!embed_batch (self, &g_array_index (texts, Text, i), end - i, settings, vectors,
                        cancellable, error))
        return NULL;
      for (; i < end; i++)
        n_tokens_done += g_array_index (texts, Text, i).n_ids;
      settings->progress (settings->instance, (double) n_tokens_done / (double) n_tokens);
    }

  bytes = ggo_memory_bytes_new_take (g_steal_pointer (&vectors), size);
  return ggo_tensor_new_borrowing_bytes (
      GGO_DATA_TYPE_F32, GGO_DIMS ((gint64) n_texts, self->embedding_length), bytes, error);
}
