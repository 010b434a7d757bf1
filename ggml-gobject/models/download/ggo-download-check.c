#include "ggml-gobject/models/download/ggo-download-check-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/models/architectures/ggo-architecture-private.h"
#include "ggml-gobject/text/tokenizer/files/ggo-tokenizer-files-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer.h"

static GgoJsonDocument *
load_config (GFile *folder, GCancellable *cancellable)
{
  g_autoptr (GFile) file = g_file_get_child (folder, "config.json");

  return ggo_json_load (file, cancellable, NULL);
}

/* NULL for weights that are no model of transformers, which only GgoWeightFile would open. */
static const char *
get_model_type (const GgoJsonDocument *config)
{
  return ggo_json_get_string (ggo_json_document_get_root (config), "model_type", NULL);
}

gboolean
ggo_download_check_model (GFile *folder, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoJsonDocument) config = load_config (folder, cancellable);
  g_autoptr (GFile) file = ggo_tokenizer_files_find (folder, cancellable);
  const GgoJson *root = ggo_json_document_get_root (config);
  const char *type = get_model_type (config);
  g_autoptr (GgoTokenizer) tokenizer = NULL;
  GgoQuantization quantization;

  if (type == NULL)
    return TRUE;

  if (ggo_architecture_find_model_type (type) == NULL && !g_str_equal (type, "whisper"))
    g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                 _ ("The architecture “%.200s” is not supported"), type);
  else if (!ggo_quantization_read (&quantization, root, error))
    return FALSE;
  else if (file == NULL)
    g_set_error (
        error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
        _ ("There is no tokenizer.json, nor another form of a tokenizer that can be read"));
  else
    tokenizer = ggo_tokenizer_load (folder, cancellable, error);
  return tokenizer != NULL;
}

/* These may do without the files of sentence-transformers, and transformers never looks for them. */
static gboolean
is_classifier (const GgoJsonDocument *config)
{
  const GgoJson *classes = ggo_json_get (ggo_json_document_get_root (config), "architectures");

  return g_str_has_suffix (ggo_json_to_string (ggo_json_at (classes, 0), ""), "Classification");
}

GStrv
ggo_download_list_settings (GFile *folder, GCancellable *cancellable)
{
  g_autoptr (GgoJsonDocument) config = load_config (folder, cancellable);
  g_autoptr (GFile) modules = ggo_model_file_find (folder, "modules.json", cancellable);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  const char *type = get_model_type (config);
  const GgoArchitecture *architecture =
      type != NULL ? ggo_architecture_find_model_type (type) : NULL;

  if (architecture == NULL)
    return g_strv_builder_end (names);

  if (modules != NULL)
    g_strv_builder_add_many (names, "sentence_bert_config.json",
                             "config_sentence_transformers.json", NULL);
  else if (architecture->kind == GGO_ARCHITECTURE_DECODER)
    g_strv_builder_add_many (names, "generation_config.json", "chat_template.jinja", NULL);
  else if (!is_classifier (config))
    g_strv_builder_add (names, "modules.json");
  g_strv_builder_add_many (names, "tokenizer_config.json", "special_tokens_map.json", NULL);
  return g_strv_builder_end (names);
}
