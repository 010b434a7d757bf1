#include "ggml-gobject/models/language/ggo-decoder-private.h"

#include "ggml-gobject/core/call/ggo-discard-private.h"

static const GgoArchitecture *const architectures[] = {
  &ggo_architecture_gpt2,  &ggo_architecture_phi2,  &ggo_architecture_llama,
  &ggo_architecture_qwen2, &ggo_architecture_qwen3, &ggo_architecture_gemma3,
};

static const GgoArchitecture *
find_architecture (const char *name, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (architectures); i++)
    {
      g_auto (GStrv) names = g_strsplit (architectures[i]->names, " ", 0);

      if (g_strv_contains ((const char *const *) names, name))
        return architectures[i];
      g_string_append_printf (known, " %s", architectures[i]->names);
    }

  g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
               "The architecture “%s” is not supported for language models%s. These are:%s", name,
               g_str_equal (name, "bert") ? "; load it as an embedding model" : "", known->str);
  return NULL;
}

static void
clear_decoder (gpointer data)
{
  GgoDecoder *self = data;

  g_clear_object (&self->anchor);
  g_clear_object (&self->template);
  g_clear_object (&self->tokenizer);
  g_clear_pointer (&self->checkpoint, ggo_checkpoint_free);
  g_clear_error (&self->template_error);
  g_strfreev (self->backends);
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

GPtrArray *
ggo_decoder_new_cache (GgoDecoder *self, int length, GError **error)
{
  g_autoptr (GPtrArray) cache = g_ptr_array_new_with_free_func (g_object_unref);
  const GgoDimensions *d = &self->dimensions;

  for (int i = 0; i < 2 * d->n_layers; i++)
    {
      GgoTensor *state = ggo_tensor_new_state (
          self->cache_type, GGO_DIMS (d->n_kv_heads, length, d->head_size), error);

      if (state == NULL)
        return NULL;
      g_ptr_array_add (cache, state);
    }
  return g_steal_pointer (&cache);
}

guint64
ggo_decoder_get_cache_size (GgoDecoder *self, int length)
{
  const GgoDimensions *d = &self->dimensions;

  return (guint64) (d->n_kv_heads * d->head_size) * 2 * (guint64) d->n_layers * (guint64) length *
         (guint64) ggo_data_type_get_block_byte_size (self->cache_type);
}

static GgoComputePlan *
build_plan (GgoDecoder *self, GPtrArray *cache, int n_tokens, int *n_logits, GError **error)
{
  GgoPass pass = {
    .layers = GGO_LAYERS_INIT (self->checkpoint, self->dimensions.epsilon),
    .dimensions = &self->dimensions,
    .cache = (GgoTensor *const *) cache->pdata,
  };
  GgoTensor *logits = ggo_pass_build (&pass, self->architecture, n_tokens);
  GgoComputePlan *plan = ggo_builder_make_plan (&pass.layers.builder, logits,
                                                (const char *const *) self->backends, error);

  *n_logits = (int) ggo_layers_get_length (logits, -1);
  ggo_layers_clear (&pass.layers);
  return plan;
}

GgoComputePlan *
ggo_decoder_new_plan (GgoDecoder *self, GPtrArray *cache, int n_tokens, GError **error)
{
  int n_logits;

  return build_plan (self, cache, n_tokens, &n_logits, error);
}

guint64
ggo_decoder_estimate_memory (GgoDecoder *self)
{
  const GgoDimensions *d = &self->dimensions;
  gint64 row_length = 3 * d->inner_width + 4 * MAX (d->width, d->n_heads * d->head_size);
  guint64 batch_size = (guint64) row_length * (guint64) MIN (self->context_length, GGO_MAX_BATCH);

  /* A session has plans for whole batches and for the rest of a prompt, each with its logits. */
  return ggo_checkpoint_get_byte_size (self->checkpoint) +
         ggo_tokenizer_get_byte_size (self->tokenizer) +
         ggo_decoder_get_cache_size (self, self->context_length) +
         2 * (batch_size + 3 * (guint64) self->vocabulary_size) * sizeof (float);
}

static gboolean
configure (GgoDecoder *self, const GgoLoadSettings *settings, GError **error)
{
  self->architecture = find_architecture (self->checkpoint->architecture, error);
  if (self->architecture == NULL)
    return FALSE;

  self->architecture->configure (&self->dimensions, self->checkpoint);
  if (!ggo_checkpoint_check (self->checkpoint, error))
    return FALSE;

  self->n_threads = settings->n_threads;
  self->backends = g_strdupv (settings->backends);
  self->context_length = settings->context_length != 0
                             ? settings->context_length
                             : (int) MIN (self->dimensions.max_context, GGO_DEFAULT_CONTEXT_LENGTH);
  return ggo_dimensions_check_context_length (&self->dimensions, self->context_length, error);
}

/* Building a plan meets every weight, and so checks them all. */
static gboolean
load_weights (GgoDecoder *self, const GgoLoadSettings *settings, GError **error)
{
  g_autoptr (GPtrArray) cache = NULL;

  self->cache_type = GGO_DATA_TYPE_F16;
  cache = ggo_decoder_new_cache (self, 1, error);
  self->anchor = cache != NULL ? build_plan (self, cache, 1, &self->vocabulary_size, error) : NULL;

  /* Rounding the cache would be the largest error in a model that is not quantized. */
  if (settings->cache_type != GGO_DATA_TYPE_INVALID)
    self->cache_type = settings->cache_type;
  else if (!ggo_checkpoint_is_quantized (self->checkpoint))
    self->cache_type = GGO_DATA_TYPE_F32;
  return self->anchor != NULL;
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

  self->tokenizer = ggo_tokenizer_load (settings->file, cancellable, error);
  if (self->tokenizer == NULL || !load_weights (self, settings, error) ||
      (!dry && !ggo_checkpoint_prepare (self->checkpoint, self->anchor, error)))
    return FALSE;

  /* A model without a usable template still completes text. */
  self->template = ggo_chat_template_new_for_tokenizer (self->tokenizer, &self->template_error);
  ggo_checkpoint_seal (self->checkpoint);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

GgoDecoder *
ggo_decoder_load (const GgoLoadSettings *settings,
                  gboolean dry,
                  GCancellable *cancellable,
                  GError **error)
{
  GgoDecoder *self = g_atomic_rc_box_new0 (GgoDecoder);

  if (load (self, settings, dry, cancellable, error))
    return self;
  ggo_discard (self, (GDestroyNotify) ggo_decoder_unref, cancellable);
  return NULL;
}
