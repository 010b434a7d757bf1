#include "ggml-gobject/models/decoder/ggo-decoder-private.h"

#include "ggml-gobject/core/base/ggo-version.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/core/plan/ggo-plan-device-private.h"
#include "ggml-gobject/formats/io/ggo-checksum-private.h"

#define MIN_FITTED_CONTEXT_LENGTH 4096

static void
clear_decoder (gpointer data)
{
  GgoDecoder *self = data;

  g_clear_object (&self->first_plan);
  g_clear_pointer (&self->first_cache, ggo_cache_free);
  g_clear_pointer (&self->vision, ggo_vision_free);
  g_clear_object (&self->template);
  g_clear_object (&self->tokenizer);
  g_clear_pointer (&self->generation, ggo_generation_config_free);
  g_clear_pointer (&self->network, ggo_network_free);
  g_clear_pointer (&self->checkpoint, ggo_checkpoint_free);
  g_clear_error (&self->template_error);
  g_strfreev (self->backends);
  ggo_mutex_clear (&self->mutex);
}

GgoDecoder *
ggo_decoder_ref (GgoDecoder *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ggo_decoder_unref (GgoDecoder *self)
{
  g_atomic_rc_box_release_full (self, clear_decoder);
}

static GgoCacheSettings
get_cache_settings (GgoDecoder *self, int length)
{
  const GgoPicturePrompt *pictures = self->pictures;

  return (GgoCacheSettings){
    .type = self->cache_type,
    .length = length,
    .n_threads = self->n_threads,
    .backends = (const char *const *) self->backends,
    .max_picture_span =
        pictures != NULL && pictures->is_bidirectional ? pictures->max_tile_rows : 0,
  };
}

GgoCache *
ggo_decoder_new_cache (GgoDecoder *self, int length, GError **error)
{
  const GgoCacheSettings settings = get_cache_settings (self, length);

  return ggo_cache_new (&settings, self->first_cache, error);
}

guint64
ggo_decoder_get_cache_size (GgoDecoder *self, int length, int n_tokens)
{
  const GgoCacheSettings settings = get_cache_settings (self, length);

  return ggo_cache_measure (self->first_cache, &settings, n_tokens);
}

static GgoComputePlan *
build_plan (GgoDecoder *self,
            const GgoBatch *batch,
            const GArray *loras,
            int *n_logits,
            GCancellable *cancellable,
            GError **error)
{
  g_auto (GgoLayers) layers = { .builder.cancellable = cancellable, .loras = loras };
  GgoTensor *outputs[2];
  gsize n_outputs = ggo_network_decode (self->network, &layers, batch, outputs);

  *n_logits = (int) ggo_layers_get_length (outputs[0], -1);
  return ggo_builder_make_plan_full (&layers.builder, outputs, n_outputs,
                                     (const char *const *) self->backends, error);
}

GgoComputePlan *
ggo_decoder_new_plan (GgoDecoder *self,
                      const GgoBatch *batch,
                      const GArray *loras,
                      GCancellable *cancellable,
                      GError **error)
{
  int n_logits;

  return build_plan (self, batch, loras, &n_logits, cancellable, error);
}

/* Another release may compute other keys and values. */
static guint64
sum_settings (GgoDecoder *self)
{
  const int numbers[] = { (int) self->cache_type, ggo_get_major_version (),
                          ggo_get_minor_version (), ggo_get_micro_version () };

  return ggo_checksum_add (ggo_checkpoint_sum_settings (self->checkpoint), numbers, sizeof numbers);
}

gboolean
ggo_decoder_get_checksum (GgoDecoder *self,
                          guint64 *checksum,
                          GCancellable *cancellable,
                          GError **error)
{
  gboolean is_whole;

  ggo_mutex_lock (&self->mutex);
  *checksum = self->checksum;
  is_whole = self->has_summed_weights;
  ggo_mutex_unlock (&self->mutex);

  if (!is_whole && !ggo_checkpoint_sum_weights (self->checkpoint, checksum, cancellable, error))
    return FALSE;

  ggo_mutex_lock (&self->mutex);
  self->checksum = *checksum;
  self->has_summed_weights = TRUE;
  ggo_mutex_unlock (&self->mutex);
  return TRUE;
}

gboolean
ggo_decoder_is_batch_invariant (const GgoDecoder *self)
{
  for (char **name = self->backends; name != NULL && *name != NULL; name++)
    if (!g_str_equal (*name, "cpu"))
      return FALSE;
  return TRUE;
}

guint64
ggo_decoder_estimate_memory (GgoDecoder *self)
{
  const GgoDimensions *d = &self->dimensions;
  gint64 row_length = 3 * d->inner_width + 4 * MAX (d->width, d->n_heads * d->head_size);
  guint64 batch_size = (guint64) row_length * (guint64) MIN (self->context_length, GGO_MAX_BATCH);

  /* A session has plans for whole batches and for the rest of a prompt, each with its logits. */
  return ggo_checkpoint_get_byte_size (self->checkpoint) +
         ggo_tokenizer_get_byte_size (self->tokenizer) + ggo_vision_estimate_memory (self->vision) +
         ggo_decoder_get_cache_size (self, self->context_length, self->context_length) +
         2 * (batch_size + 3 * (guint64) self->vocabulary_size) * sizeof (float);
}

static gboolean
configure (GgoDecoder *self, const GgoLoadSettings *settings, GError **error)
{
  self->network = ggo_network_new (self->checkpoint, GGO_ARCHITECTURE_DECODER, error);
  if (self->network == NULL)
    return FALSE;

  self->dimensions = self->network->dimensions;
  self->n_threads = settings->n_threads;
  self->backends = g_strdupv (settings->backends);
  self->context_length = settings->context_length != 0
                             ? settings->context_length
                             : (int) MIN (self->dimensions.max_context, GGO_DEFAULT_CONTEXT_LENGTH);
  return ggo_dimensions_check_context_length (&self->dimensions, self->context_length, error);
}

/* Building a plan meets every weight, and so checks them all. */
static gboolean
load_weights (GgoDecoder *self,
              const GgoLoadSettings *settings,
              GCancellable *cancellable,
              GError **error)
{
  GgoSpan span = { .n_rows = 1, .n_logits = 1 };
  const GgoBatch batch = { .spans = &span, .n_spans = 1 };

  self->cache_type =
      settings->cache_type != GGO_DATA_TYPE_INVALID ? settings->cache_type : GGO_DATA_TYPE_F16;
  span.cache = self->first_cache = ggo_decoder_new_cache (self, 1, NULL);
  self->first_plan = build_plan (self, &batch, NULL, &self->vocabulary_size, cancellable, error);

  /* Rounding the cache would be the largest error in a model that is not quantized. */
  if (settings->cache_type == GGO_DATA_TYPE_INVALID &&
      !ggo_checkpoint_is_quantized (self->checkpoint))
    self->cache_type = GGO_DATA_TYPE_F32;
  return self->first_plan != NULL;
}

/* A model that cannot see still chats. But it must not be left blind by a passing lack of memory. */
static gboolean
find_vision (GgoDecoder *self,
             const GgoLoadSettings *settings,
             GCancellable *cancellable,
             GError **error)
{
  g_autoptr (GError) reason = NULL;

  self->vision = ggo_vision_new (settings, self->network, self->tokenizer, cancellable);
  self->pictures = ggo_vision_get_prompt (self->vision, &reason);
  if (reason == NULL || (settings->projector_file == NULL &&
                         !g_error_matches (reason, GGO_ERROR, GGO_ERROR_NO_MEMORY)))
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&reason));
  return FALSE;
}

/* On a device a cache takes its whole size at once, and would push layers to the CPU. So by default
 * the device has room for two beside the weights. */
static void
fit_context (GgoDecoder *self)
{
  guint64 room = ggo_backends_measure_room ((const char *const *) self->backends);

  room -= MIN (room, ggo_checkpoint_get_byte_size (self->checkpoint));
  while (self->context_length > MIN_FITTED_CONTEXT_LENGTH &&
         ggo_decoder_get_cache_size (self, self->context_length, self->context_length) > room / 2)
    self->context_length = MAX (self->context_length / 2, MIN_FITTED_CONTEXT_LENGTH);
}

/* A device gets as many layers as fit with their caches, so the weights are placed beside a whole
 * cache. That plan never runs. */
static gboolean
leave_room_for_cache (GgoDecoder *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoCache) cache = NULL;
  GgoSpan span = { .n_rows = 1, .n_logits = 1 };

  if (!ggo_backends_have_device ((const char *const *) self->backends))
    return TRUE;

  span.cache = cache = ggo_decoder_new_cache (self, self->context_length, error);
  if (cache == NULL)
    return FALSE;

  g_object_unref (self->first_plan);
  self->first_plan = ggo_decoder_new_plan (self, &(GgoBatch){ .spans = &span, .n_spans = 1 }, NULL,
                                           cancellable, error);
  if (self->first_plan == NULL)
    return FALSE;

  ggo_compute_plan_hold_only_weights (self->first_plan);
  return TRUE;
}

static gboolean
load (GgoDecoder *self,
      const GgoLoadSettings *settings,
      gboolean dry,
      GCancellable *cancellable,
      GError **error)
{
  self->checkpoint = ggo_checkpoint_open (settings, dry, cancellable, error);
  if (self->checkpoint == NULL || !configure (self, settings, error))
    return FALSE;

  self->generation =
      ggo_generation_config_load (settings->file, self->checkpoint->file, cancellable, error);
  if (self->generation == NULL)
    return FALSE;

  self->tokenizer = ggo_tokenizer_load (settings->file, cancellable, error);
  if (self->tokenizer == NULL || !load_weights (self, settings, cancellable, error) ||
      !find_vision (self, settings, cancellable, error))
    return FALSE;

  if (settings->context_length == 0)
    fit_context (self);
  if (!dry && (!leave_room_for_cache (self, cancellable, error) ||
               !ggo_checkpoint_prepare (self->checkpoint, self->first_plan, error)))
    return FALSE;

  /* A model without a usable template still completes text. */
  self->template = ggo_chat_template_new_for_tokenizer (self->tokenizer, &self->template_error);
  self->checksum = sum_settings (self);
  ggo_checkpoint_seal (self->checkpoint);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

GgoDecoder *
ggo_decoder_load (const GgoLoadSettings *settings,
                  gboolean dry,
                  GCancellable *cancellable,
                  GError **error)
{
  static int last_id;
  GgoDecoder *self = g_atomic_rc_box_new0 (GgoDecoder);

  self->id = (guint) g_atomic_int_add (&last_id, 1) + 1;
  ggo_mutex_init (&self->mutex);
  if (load (self, settings, dry, cancellable, error))
    return self;
  ggo_discard (self, (GDestroyNotify) ggo_decoder_unref, cancellable);
  return NULL;
}
