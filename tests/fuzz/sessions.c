/* Saved sessions and adapters, for the model of folder.txt. */
#include "fuzz.h"

#include "ggml-gobject/formats/gguf/ggo-gguf-private.h"
#include "ggml-gobject/formats/io/ggo-checksum-private.h"
#include "ggml-gobject/models/language/ggo-language-model-private.h"

static GgoLanguageModel *
get_model (void)
{
  static GgoLanguageModel *model;

  if (model == NULL)
    {
      g_autoptr (GgoModelLoader) loader =
          g_object_new (GGO_TYPE_MODEL_LOADER, "file", fuzz_write_folder ("unused", "", 0),
                        "unmapped", TRUE, NULL);

      model = ggo_model_loader_load_language_model (loader, NULL, NULL);
    }
  g_assert_nonnull (model);
  return model;
}

static gboolean
use_session (GgoSession *session, GCancellable *cancellable)
{
  GError *error = NULL;
  g_autoptr (GgoSession) copy = ggo_session_copy (session, cancellable, &error);
  g_autoptr (GgoTensor) logits = NULL;

  if (!fuzz_check (copy != NULL, &error))
    return FALSE;
  logits = ggo_session_evaluate (copy, (const gint32[]){ 3, 4, 5, 3 }, 4, cancellable, &error);
  return fuzz_check (logits != NULL, &error);
}

/* Makes the cache's index whole again and of this model, or no mutation would get past that. */
static void
mend_index (char *data, gsize size)
{
  g_autoptr (GgoDecoder) decoder = ggo_language_model_dup_decoder (get_model (), NULL);
  g_autoptr (GgoDataFile) file = ggo_data_file_new_take (g_bytes_new_static (data, size));
  g_autoptr (GgoWeightTable) table = ggo_weight_table_new ();
  const GgoWeight *index;
  guint64 sum;

  if (!ggo_gguf_read (file, table, table, NULL, NULL) ||
      (index = ggo_weight_table_find_weight (table, "cache.index")) == NULL ||
      index->size < 2 * sizeof sum)
    return;

  g_assert_true (ggo_decoder_get_checksum (decoder, &sum, NULL, NULL));
  data += index->file_offset;
  memcpy (data, &sum, sizeof sum);
  sum = ggo_checksum_add (0, data, index->size - sizeof sum);
  memcpy (data + index->size - sizeof sum, &sum, sizeof sum);
}

gboolean
fuzz_run_session (const char *data, gsize size, GCancellable *cancellable)
{
  GgoLanguageModel *model = get_model ();
  g_autofree char *mended = g_memdup2 (data, size);
  g_autoptr (GgoSession) session = NULL;
  g_autoptr (GFile) file = NULL;
  GError *error = NULL;
  int n_cached;

  if (size == 0)
    return FALSE;

  mend_index (mended, size);
  file = g_file_get_child (fuzz_write_folder ("session", mended, size), "session");
  session = ggo_session_load (model, file, cancellable, &error);
  if (!fuzz_check (session != NULL, &error))
    return FALSE;

  g_object_get (session, "n-cached-tokens", &n_cached, NULL);
  return use_session (session, cancellable) && n_cached > 0;
}

gboolean
fuzz_run_adapter (const char *data, gsize size, GCancellable *cancellable)
{
  g_autoptr (GgoSession) session = ggo_session_new (get_model ());
  gboolean is_gguf = size > 4 && memcmp (data, GGO_GGUF_MAGIC, 4) == 0;
  g_autoptr (GFile) file = g_file_get_child (
      fuzz_write_folder (is_gguf ? "adapter.gguf" : "adapter_config.json", data, size),
      is_gguf ? "adapter.gguf" : "adapter_model.safetensors");
  GError *error = NULL;
  g_autoptr (GgoAdapter) adapter = ggo_adapter_load (get_model (), file, cancellable, &error);

  return fuzz_check (adapter != NULL, &error) &&
         fuzz_check (ggo_session_add_adapter (session, adapter, 1, &error), &error) &&
         use_session (session, cancellable);
}
