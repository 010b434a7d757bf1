#include "ggml-gobject/models/convert/ggo-export-private.h"

#include "ggml-gobject/models/architectures/ggo-network-private.h"
#include "ggml-gobject/models/checkpoint/ggo-generation-config-private.h"
#include "ggml-gobject/models/encoder/ggo-encoder-private.h"
#include "ggml-gobject/models/speech/ggo-whisper-private.h"
#include "ggml-gobject/text/tokenizer/ggo-pipeline-export-private.h"

gboolean
ggo_export_settings (GHashTable *settings,
                     const char *architecture,
                     GgoWeightWriter *writer,
                     GError **error)
{
  g_autoptr (GList) names = g_list_sort (g_hash_table_get_keys (settings), (GCompareFunc) strcmp);

  if (!ggo_weight_writer_set_metadata (writer, "general.architecture",
                                       g_variant_new_string (architecture), error))
    return FALSE;

  for (GList *link = names; link != NULL; link = link->next)
    {
      const char *name = link->data;
      g_autofree char *key =
          name[0] == '/' ? g_strdup (name + 1) : g_strconcat (architecture, ".", name, NULL);

      if (!ggo_weight_writer_set_metadata (writer, key, g_hash_table_lookup (settings, name),
                                           error))
        return FALSE;
    }
  return TRUE;
}

/* Writes what is stored beside the weights of @network. */
static gboolean
export_rest (GgoNetwork *network,
             GgoTokenizer *tokenizer,
             GHashTable *weights,
             GgoWeightWriter *writer,
             GCancellable *cancellable,
             GError **error)
{
  GgoCheckpoint *checkpoint = network->checkpoint;
  gint64 n_tokens = ggo_layers_get_length (g_hash_table_lookup (weights, "token_embd.weight"), -2);

  return ggo_export_settings (checkpoint->gguf_settings, network->architecture->gguf_name, writer,
                              error) &&
         ggo_tokenizer_export (tokenizer, checkpoint->settings->file, (gint32) n_tokens, writer,
                               cancellable, error);
}

static GHashTable *
export_decoder (GgoCheckpoint *checkpoint,
                GgoWeightWriter *writer,
                GCancellable *cancellable,
                GError **error)
{
  GFile *file = checkpoint->settings->file;
  g_autoptr (GgoNetwork) network = ggo_network_new (checkpoint, GGO_ARCHITECTURE_DECODER, error);
  g_autoptr (GHashTable) weights = network != NULL ? ggo_network_export (network, error) : NULL;
  g_autoptr (GgoGenerationConfig) generation =
      weights != NULL ? ggo_generation_config_load (file, checkpoint->file, cancellable, error)
                      : NULL;
  g_autoptr (GgoTokenizer) tokenizer =
      generation != NULL ? ggo_tokenizer_load (file, cancellable, error) : NULL;

  if (tokenizer == NULL || !export_rest (network, tokenizer, weights, writer, cancellable, error) ||
      !ggo_generation_config_export (generation, writer, error))
    return NULL;
  return g_steal_pointer (&weights);
}

/* Takes over @checkpoint. */
static GHashTable *
export_speech_model (GgoCheckpoint *checkpoint,
                     GgoWeightWriter *writer,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GHashTable) weights = NULL;
  g_autoptr (GgoWhisper) whisper = ggo_whisper_export (checkpoint, &weights, error);

  if (whisper == NULL ||
      !ggo_export_settings (checkpoint->gguf_settings, checkpoint->architecture, writer, error) ||
      !ggo_tokenizer_export_ranks (whisper->tokenizer, whisper->config.tokens.end,
                                   whisper->config.tokens.first_time, writer, cancellable, error) ||
      !ggo_generation_config_export (whisper->config.generation, writer, error))
    return NULL;
  return g_steal_pointer (&weights);
}

GHashTable *
ggo_export_folder (const GgoLoadSettings *settings,
                   GgoWeightWriter *writer,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (GgoCheckpoint) checkpoint = ggo_checkpoint_open (settings, FALSE, cancellable, error);
  g_autoptr (GgoEncoder) encoder = NULL;
  g_autoptr (GHashTable) weights = NULL;
  GgoEncoderUse use;

  if (checkpoint == NULL)
    return NULL;
  if (ggo_whisper_matches (checkpoint))
    return export_speech_model (g_steal_pointer (&checkpoint), writer, cancellable, error);

  use = ggo_encoder_config_detect (checkpoint, settings->file, cancellable);
  if (use == GGO_ENCODER_USE_NONE)
    return export_decoder (checkpoint, writer, cancellable, error);

  encoder = ggo_encoder_export (g_steal_pointer (&checkpoint), use, &weights, cancellable, error);
  if (encoder == NULL ||
      !export_rest (encoder->network, encoder->tokenizer, weights, writer, cancellable, error))
    return NULL;
  return g_steal_pointer (&weights);
}
