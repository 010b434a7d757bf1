/* Loads a Whisper. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/models/speech/ggo-whisper-cache-private.h"

#define MAX_MELS 512
#define MIN_CONTEXT_LENGTH 16
#define MAX_CONTEXT_LENGTH 4096

gboolean
ggo_whisper_matches (GgoCheckpoint *checkpoint)
{
  return g_str_equal (checkpoint->architecture, "whisper");
}

static void
clear_whisper (gpointer data)
{
  GgoWhisper *self = data;

  g_clear_pointer (&self->spare, ggo_whisper_cache_free);
  g_clear_object (&self->first_plan);
  g_clear_object (&self->tokenizer);
  ggo_checkpoint_free (self->checkpoint);
  ggo_whisper_config_clear (&self->config);
  g_strfreev (self->backends);
}

static GgoWhisper *
whisper_new (GgoCheckpoint *checkpoint)
{
  GgoWhisper *self = g_atomic_rc_box_new0 (GgoWhisper);

  self->checkpoint = checkpoint;
  self->cache_type = checkpoint->settings->cache_type;
  self->n_threads = checkpoint->settings->n_threads;
  self->backends = g_strdupv (checkpoint->settings->backends);
  return self;
}

GgoWhisper *
ggo_whisper_ref (GgoWhisper *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ggo_whisper_unref (GgoWhisper *self)
{
  g_atomic_rc_box_release_full (self, clear_whisper);
}

static gint64
read_size (GgoWhisper *self, const char *key, const char *gguf, gint64 fallback, gint64 limit)
{
  gint64 size = ggo_checkpoint_get_int (self->checkpoint, key, gguf, fallback);

  if (size <= limit)
    return size;
  ggo_checkpoint_reject (self->checkpoint, GGO_ERROR_LIMIT, key, gguf,
                         _ ("is above the limit of %" PRId64), limit);
  return 1;
}

static gint64
read_heads (GgoWhisper *self, const char *key, const char *gguf)
{
  gint64 n_heads = ggo_checkpoint_get_int (self->checkpoint, key, gguf, 6);

  if (self->width % n_heads != 0)
    ggo_checkpoint_reject (self->checkpoint, GGO_ERROR_MALFORMED, key, gguf,
                           _ ("does not divide the width of %" PRId64), self->width);
  return n_heads;
}

/* transformers gives what is left out the sizes of the smallest model. It takes no notice of
 * “scale_embedding”. */
static gboolean
read_sizes (GgoWhisper *self, GError **error)
{
  GgoCheckpoint *checkpoint = self->checkpoint;

  self->width = ggo_checkpoint_get_int (checkpoint, "d_model", "embedding_length", 384);
  self->vocabulary_size = ggo_checkpoint_get_int (checkpoint, "vocab_size", "vocab_size", 51865);
  self->n_mels = read_size (self, "num_mel_bins", "mel_count", 80, MAX_MELS);
  self->context_length =
      (int) read_size (self, "max_target_positions", "context_length", 448, MAX_CONTEXT_LENGTH);
  if (self->context_length < MIN_CONTEXT_LENGTH)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, "max_target_positions",
                           "context_length", _ ("leaves no room for text"));
  ggo_checkpoint_require (checkpoint, "max_source_positions", "encoder.context_length",
                          GGO_WHISPER_N_POSITIONS);

  self->encoder.n_layers =
      (int) read_size (self, "encoder_layers", "encoder.block_count", 4, GGO_MAX_LAYERS);
  self->encoder.n_heads = read_heads (self, "encoder_attention_heads", "encoder.head_count");
  self->encoder.inner_width =
      ggo_checkpoint_get_int (checkpoint, "encoder_ffn_dim", "encoder.feed_forward_length", 1536);
  self->decoder.n_layers =
      (int) read_size (self, "decoder_layers", "decoder.block_count", 4, GGO_MAX_LAYERS);
  self->decoder.n_heads = read_heads (self, "decoder_attention_heads", "decoder.head_count");
  self->decoder.inner_width =
      ggo_checkpoint_get_int (checkpoint, "decoder_ffn_dim", "decoder.feed_forward_length", 1536);
  self->activation = ggo_activation_read (checkpoint, "activation_function", "gelu");

  if (checkpoint->is_gguf)
    self->is_tied = !ggo_checkpoint_has (checkpoint, "output.weight");
  else if (ggo_checkpoint_has (checkpoint, "proj_out.weight"))
    self->is_tied =
        ggo_checkpoint_is_copy (checkpoint, "decoder.embed_tokens.weight", "proj_out.weight");
  else
    self->is_tied = ggo_checkpoint_get_boolean (checkpoint, "tie_word_embeddings", GGO_KEPT, TRUE);
  return ggo_checkpoint_check (checkpoint, error);
}

static gboolean
configure (GgoWhisper *self, GError **error)
{
  GgoCheckpoint *checkpoint = self->checkpoint;
  GgoWhisperSizes sizes;

  if (!ggo_whisper_matches (checkpoint))
    {
      g_set_error (
          error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
          _ ("The architecture “%s” is not supported for speech models. Only “whisper” is"),
          checkpoint->architecture);
      return FALSE;
    }
  if (checkpoint->settings->context_length != 0)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                           _ ("A speech model takes no context length"));
      return FALSE;
    }

  ggo_checkpoint_set_prefixes (checkpoint, "model.");
  if (!read_sizes (self, error))
    return FALSE;

  sizes = (GgoWhisperSizes){
    .n_mels = self->n_mels,
    .n_tokens = self->vocabulary_size,
    .n_encoder_layers = self->encoder.n_layers,
    .n_layers = self->decoder.n_layers,
    .n_heads = self->decoder.n_heads,
  };
  self->tokenizer = ggo_tokenizer_load (checkpoint->settings->file, checkpoint->cancellable, error);
  return self->tokenizer != NULL &&
         ggo_whisper_config_read (&self->config, checkpoint, self->tokenizer, &sizes, error);
}

/* The smallest graph that asks for all weights. */
static GgoTensor *
build_first (GgoWhisper *self, GgoLayers *layers)
{
  GgoTensor *logits = ggo_whisper_build_logits (
      self, layers,
      OP (new_input, "samples", GGO_DATA_TYPE_F32, GGO_DIMS (2 * GGO_WHISPER_POSITION_SAMPLES)),
      OP (new_input, "tokens", GGO_DATA_TYPE_I32, GGO_DIMS (1)));
  const char *unused =
      layers->builder.error == NULL ? ggo_checkpoint_find_unused (self->checkpoint, NULL) : NULL;

  if (unused != NULL)
    g_set_error (&layers->builder.error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                 _ ("The tensor “%s” has no place in a Whisper with these settings"), unused);
  return logits;
}

static gboolean
make_first_plan (GgoWhisper *self, GError **error)
{
  g_auto (GgoLayers) layers = { 0 };

  self->first_plan = ggo_builder_make_plan (&layers.builder, build_first (self, &layers),
                                            (const char *const *) self->backends, error);
  return self->first_plan != NULL;
}

static gboolean
choose_cache_type (GgoWhisper *self, GError **error)
{
  gint64 head_size = self->width / self->decoder.n_heads;

  /* Each token reads all of the audio's cache, which should not be larger than the weights. */
  if (self->cache_type == GGO_DATA_TYPE_INVALID)
    self->cache_type =
        ggo_checkpoint_is_quantized (self->checkpoint) ? GGO_DATA_TYPE_F16 : GGO_DATA_TYPE_F32;
  if (head_size % ggo_data_type_get_block_n_elements (self->cache_type) == 0)
    return TRUE;

  g_set_error (
      error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
      _ ("The model's heads of %" PRId64 " elements do not fill the blocks of the “cache-type” %s"),
      head_size, ggo_data_type_get_name (self->cache_type));
  return FALSE;
}

GgoWhisper *
ggo_whisper_load (const GgoLoadSettings *settings,
                  gboolean dry,
                  GCancellable *cancellable,
                  GError **error)
{
  GgoCheckpoint *checkpoint = ggo_checkpoint_open (settings, dry, cancellable, error);
  GgoWhisper *self;

  if (checkpoint == NULL)
    return NULL;

  self = whisper_new (checkpoint);
  if (configure (self, error) && make_first_plan (self, error) && choose_cache_type (self, error) &&
      (dry || ggo_checkpoint_prepare (checkpoint, self->first_plan, error)) &&
      !g_cancellable_set_error_if_cancelled (cancellable, error))
    {
      ggo_checkpoint_seal (checkpoint);
      return self;
    }

  ggo_discard (self, (GDestroyNotify) ggo_whisper_unref, cancellable);
  return NULL;
}

GgoWhisper *
ggo_whisper_export (GgoCheckpoint *checkpoint, GHashTable **weights, GError **error)
{
  g_autoptr (GgoWhisper) self = whisper_new (checkpoint);
  g_autoptr (GHashTable) exported =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  g_auto (GgoLayers) layers = { .exported = exported };

  if (!configure (self, error))
    return NULL;
  if (checkpoint->lost_setting != NULL)
    {
      g_set_error (
          error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
          _ ("GGUF cannot hold this model's “%s”, so the file would compute something else"),
          checkpoint->lost_setting);
      return NULL;
    }

  build_first (self, &layers);
  if (!ggo_builder_check (&layers.builder, error))
    return NULL;
  *weights = g_steal_pointer (&exported);
  return g_steal_pointer (&self);
}

guint64
ggo_whisper_estimate_memory (GgoWhisper *self)
{
  return ggo_checkpoint_get_byte_size (self->checkpoint) +
         ggo_tokenizer_get_byte_size (self->tokenizer) + ggo_whisper_cache_measure (self);
}
