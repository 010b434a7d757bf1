#include "ggml-gobject/models/convert/ggo-export-private.h"

#include "ggml-gobject/models/architectures/ggo-network-private.h"
#include "ggml-gobject/models/checkpoint/ggo-generation-config-private.h"
#include "ggml-gobject/models/encoder/ggo-encoder-private.h"
#include "ggml-gobject/text/tokenizer/ggo-pipeline-export-private.h"

static gboolean
export_settings (GgoCheckpoint *checkpoint,
                 const char *architecture,
                 GgoWeightWriter *writer,
                 GError **error)
{
  g_autoptr (GList) names =
      g_list_sort (g_hash_table_get_keys (checkpoint->gguf_settings), (GCompareFunc) strcmp);

  if (!ggo_weight_writer_set_metadata (writer, "general.architecture",
                                       g_variant_new_string (architecture), error))
    return FALSE;

  for (GList *link = names; link != NULL; link = link->next)
    {
      const char *name = link->data;
      g_autofree char *key =
          name[0] == '/' ? g_strdup (name + 1) : g_strconcat (architecture, ".", name, NULL);

      if (!ggo_weight_writer_set_metadata (
              writer, key, g_hash_table_lookup (checkpoint->gguf_settings, name), error))
        return FALSE;
    }
  return TRUE;
}

/* These two write what is stored beside the network, and return the model's tokenizer. */
static GgoTokenizer *
export_generation (GgoCheckpoint *checkpoint,
                   const GgoLoadSettings *settings,
                   GgoWeightWriter *writer,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (GgoGenerationConfig) generation =
      ggo_generation_config_load (settings->file, checkpoint->file, cancellable, error);

  if (generation == NULL || !ggo_generation_config_export (generation, writer, error))
    return NULL;
  return ggo_tokenizer_load (settings->file, cancellable, error);
}

static GgoTokenizer *
export_pooling (const GgoArchitecture *architecture,
                const GgoLoadSettings *settings,
                GgoWeightWriter *writer,
                GCancellable *cancellable,
                GError **error)
{
  g_autoptr (GgoEncoder) encoder = ggo_encoder_load (settings, TRUE, cancellable, error);

  if (encoder == NULL || !ggo_encoder_export (encoder, architecture->gguf_name, writer, error))
    return NULL;
  return g_object_ref (encoder->tokenizer);
}

GHashTable *
ggo_export_folder (const GgoLoadSettings *settings,
                   GgoWeightWriter *writer,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (GgoCheckpoint) checkpoint = ggo_checkpoint_open (settings, FALSE, cancellable, error);
  g_autoptr (GgoNetwork) network = NULL;
  g_autoptr (GHashTable) weights = NULL;
  g_autoptr (GgoTokenizer) tokenizer = NULL;
  const GgoArchitecture *architecture;
  GgoArchitectureKind kind;
  gint64 n_tokens;

  if (checkpoint == NULL)
    return NULL;

  architecture = ggo_architecture_find (checkpoint);
  kind = architecture != NULL ? architecture->kind : GGO_ARCHITECTURE_DECODER;
  network = ggo_network_new (checkpoint, kind, error);
  weights = network != NULL ? ggo_network_export (network, error) : NULL;
  if (weights == NULL ||
      !export_settings (checkpoint, network->architecture->gguf_name, writer, error))
    return NULL;

  tokenizer = kind == GGO_ARCHITECTURE_DECODER
                  ? export_generation (checkpoint, settings, writer, cancellable, error)
                  : export_pooling (network->architecture, settings, writer, cancellable, error);
  n_tokens = ggo_layers_get_length (g_hash_table_lookup (weights, "token_embd.weight"), -2);
  if (tokenizer == NULL || !ggo_tokenizer_export (tokenizer, settings->file, (gint32) n_tokens,
                                                  writer, cancellable, error))
    return NULL;
  return g_steal_pointer (&weights);
}
