/* Loads an encoder, and builds its graphs. */
#include "ggml-gobject/models/encoder/ggo-encoder-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer-private.h"

static void
clear_encoder (gpointer data)
{
  GgoEncoder *self = data;

  ggo_lanes_clear (&self->lanes);
  g_clear_object (&self->first_plan);
  g_clear_object (&self->template);
  g_clear_object (&self->tokenizer);
  g_clear_pointer (&self->network, ggo_network_free);
  g_clear_pointer (&self->checkpoint, ggo_checkpoint_free);
  g_strfreev (self->backends);
  ggo_encoder_config_clear (&self->config);
}

static GgoEncoder *
encoder_new (GgoCheckpoint *checkpoint)
{
  GgoEncoder *self = g_atomic_rc_box_new0 (GgoEncoder);

  self->checkpoint = checkpoint;
  self->n_threads = checkpoint->settings->n_threads;
  self->backends = g_strdupv (checkpoint->settings->backends);
  ggo_lanes_init (&self->lanes);
  return self;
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

static GgoTensor *
weigh_answers (GgoLayers *layers, GgoTensor *x, GgoTensor *answers)
{
  ggo_layers_export (layers, "cls.output.weight", answers);
  x = OP (matmul, x, OP (transpose, answers));
  return OP (subtract, OP (slice, x, 1, 0, 1, 1), OP (slice, x, 1, 1, 2, 1));
}

static GgoTensor *
build_head (GgoForward *forward, GgoTensor *x, gpointer data)
{
  const GgoEncoder *self = data;
  const GgoEncoderConfig *config = &self->config;
  const GgoEncoderParts *parts = self->network->architecture->encoder;
  gint64 n_labels = config->labels != NULL ? g_strv_length (config->labels) : 0;
  GgoLayers *layers = forward->layers;
  GgoTensor *weights;

  if (parts->finish != NULL)
    x = parts->finish (forward, x);
  if (config->head == GGO_HEAD_TOKENS)
    return parts->tag (forward, x, n_labels);

  weights = OP (new_input, "weights", GGO_DATA_TYPE_F32,
                GGO_DIMS (ggo_layers_get_length (x, -3), config->pooling.n_modes,
                          ggo_layers_get_length (x, -2)));
  x = ggo_pooling_build (&config->pooling, layers, x, weights);
  if (config->head == GGO_HEAD_TEXT)
    return parts->classify (forward, x, n_labels);
  return config->head == GGO_HEAD_ANSWERS ? weigh_answers (layers, x, config->answers) : x;
}

static GgoTensor *
build (GgoEncoder *self, GgoLayers *layers, const GgoEncoderShape *shape)
{
  const gint64 dims[] = { shape->n_texts, shape->length };

  return ggo_network_encode (
      self->network, layers, OP (new_input, "tokens", GGO_DATA_TYPE_I32, dims, 2),
      shape->has_mask ? OP (new_input, "mask", GGO_DATA_TYPE_BOOL, dims, 2) : NULL,
      shape->has_types ? OP (new_input, "types", GGO_DATA_TYPE_I32, dims, 2) : NULL);
}

GgoComputePlan *
ggo_encoder_build_plan (GgoEncoder *self,
                        const GgoEncoderShape *shape,
                        GCancellable *cancellable,
                        GError **error)
{
  g_auto (GgoLayers) layers = { .builder.cancellable = cancellable };

  return ggo_builder_make_plan (&layers.builder, build (self, &layers, shape),
                                (const char *const *) self->backends, error);
}

GgoPreprocessor
ggo_encoder_make_preprocessor (GgoEncoder *self)
{
  const char *name = self->config.default_prompt_name;

  return (GgoPreprocessor){
    .tokenizer = self->tokenizer,
    .template = self->template,
    .config = &self->config,
    .max_tokens = self->max_tokens,
    .prompt = name != NULL ? ggo_encoder_config_find_prompt (&self->config, name) : "",
  };
}

/* Finds at once what would fail every call. */
static gboolean
check_prompts (GgoEncoder *self, GCancellable *cancellable, GError **error)
{
  g_auto (GgoPreprocessor) preprocessor = { 0 };

  if (self->config.messages != GGO_MESSAGES_NONE &&
      (self->template = ggo_chat_template_new_for_tokenizer (self->tokenizer, error)) == NULL)
    {
      g_prefix_error (error, _ ("“modality_config” asks for messages: "));
      return FALSE;
    }

  preprocessor = ggo_encoder_make_preprocessor (self);
  preprocessor.takes_pairs = self->config.head != GGO_HEAD_NONE;
  if (preprocessor.prompt != NULL)
    return ggo_preprocessor_start (&preprocessor, cancellable, error);

  g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
               _ ("“default_prompt_name”: The model has no prompt “%.200s”"),
               self->config.default_prompt_name);
  return FALSE;
}

static gboolean
has_input (GgoComputePlan *plan, const char *name)
{
  g_autoptr (GPtrArray) inputs = ggo_compute_graph_get_inputs (ggo_compute_plan_get_graph (plan));

  for (guint i = 0; i < inputs->len; i++)
    if (g_strcmp0 (ggo_tensor_get_name (inputs->pdata[i]), name) == 0)
      return TRUE;
  return FALSE;
}

/* The first graph asks for all weights, and tells what the network takes and gives. */
static gboolean
measure_output (GgoEncoder *self, GError **error)
{
  GgoEncoderConfig *config = &self->config;
  g_auto (GgoLayers) layers = { 0 };
  GgoTensor *output =
      build (self, &layers, &(GgoEncoderShape){ .n_texts = 1, .length = 1, .has_types = TRUE });

  self->first_plan =
      ggo_builder_make_plan (&layers.builder, output, (const char *const *) self->backends, error);
  if (self->first_plan == NULL)
    return FALSE;

  self->takes_types = !config->ignores_types && has_input (self->first_plan, "types");
  self->output_length = ggo_layers_get_length (output, -1);
  if (config->head == GGO_HEAD_NONE)
    return TRUE;
  if (self->output_length > GGO_MAX_LABELS)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT, _ ("The model has more than %d labels"),
                   GGO_MAX_LABELS);
      return FALSE;
    }

  if (config->labels == NULL)
    config->labels = config->head == GGO_HEAD_ANSWERS ? g_strsplit ("yes", " ", 1)
                                                      : ggo_labels_new (self->output_length);
  if (config->scoring == GGO_SCORING_SOFTMAX && self->output_length == 1)
    config->scoring = GGO_SCORING_SIGMOID;
  return TRUE;
}

static gboolean
configure (GgoEncoder *self, GgoEncoderUse use, GCancellable *cancellable, GError **error)
{
  const GgoLoadSettings *settings = self->checkpoint->settings;
  GgoEncoderConfig *config = &self->config;
  GgoConfigReader reader = { .config = config,
                             .checkpoint = self->checkpoint,
                             .path = settings->file,
                             .cancellable = cancellable,
                             .use = use };
  const GgoDimensions *d;

  self->network = ggo_network_new (self->checkpoint, GGO_ARCHITECTURE_ENCODER, error);
  if (self->network == NULL ||
      (self->tokenizer = ggo_tokenizer_load (settings->file, cancellable, error)) == NULL)
    return FALSE;

  self->network->head = build_head;
  self->network->head_data = self;
  reader.architecture = self->network->architecture;
  reader.tokenizer = self->tokenizer;
  config->truncates_left = ggo_tokenizer_file_truncates_left (self->tokenizer);
  if (!ggo_encoder_config_read (&reader, error))
    return FALSE;

  d = &self->network->dimensions;
  if (config->max_tokens == 0 || config->max_tokens > d->max_context)
    config->max_tokens = d->max_context;
  self->max_tokens =
      settings->context_length != 0 ? settings->context_length : (int) config->max_tokens;
  return ggo_dimensions_check_context_length (d, self->max_tokens, error) &&
         check_prompts (self, cancellable, error) && measure_output (self, error);
}

GgoEncoder *
ggo_encoder_load (const GgoLoadSettings *settings,
                  GgoEncoderUse use,
                  gboolean dry,
                  GCancellable *cancellable,
                  GError **error)
{
  GgoCheckpoint *checkpoint = ggo_checkpoint_open (settings, dry, cancellable, error);
  GgoEncoder *self;

  if (checkpoint == NULL)
    return NULL;

  self = encoder_new (checkpoint);
  if (configure (self, use, cancellable, error) &&
      (dry || ggo_checkpoint_prepare (checkpoint, self->first_plan, error)) &&
      !g_cancellable_set_error_if_cancelled (cancellable, error))
    {
      ggo_checkpoint_seal (checkpoint);
      return self;
    }

  ggo_discard (self, (GDestroyNotify) ggo_encoder_unref, cancellable);
  return NULL;
}

GgoEncoder *
ggo_encoder_export (GgoCheckpoint *checkpoint,
                    GgoEncoderUse use,
                    GHashTable **weights,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (GgoEncoder) self = encoder_new (checkpoint);

  if (!configure (self, use, cancellable, error) ||
      !ggo_encoder_config_export (&self->config, checkpoint, error) ||
      (*weights = ggo_network_export (self->network, error)) == NULL)
    return NULL;
  return g_steal_pointer (&self);
}

guint64
ggo_encoder_estimate_memory (GgoEncoder *self)
{
  const GgoDimensions *d = &self->network->dimensions;
  guint64 row_size = (guint64) (d->inner_width + 4 * d->width) * sizeof (float);

  return ggo_checkpoint_get_byte_size (self->checkpoint) +
         ggo_tokenizer_get_byte_size (self->tokenizer) +
         GGO_PLANS_PER_LANE * row_size * (guint64) MAX (self->max_tokens, GGO_ENCODER_BATCH_TOKENS);
}
