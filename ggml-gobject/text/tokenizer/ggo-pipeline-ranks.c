/* A vocabulary as tiktoken and whisper.cpp keep it: the bytes of each token, and no merges, since
 * the pair that spells the lowest id merges first. From the end token on, tokens are special. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/tokenizer/ggo-importer-private.h"
#include "ggml-gobject/text/tokenizer/ggo-pipeline-export-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-byte-level-private.h"

#define KEY(name) "tokenizer.ggml." name

#define MAX_TOKEN_LENGTH 4096

gboolean
ggo_importer_read_ranks (const GgoImporter *self)
{
  GgoPipeline *pipeline = self->pipeline;
  GVariant *bytes = ggo_importer_get (self, KEY ("token_bytes"), "ay");
  GVariant *list = ggo_importer_get (self, KEY ("token_ends"), "ai");
  gint64 n_text = ggo_gguf_get_integer (self->table, KEY ("eos_token_id"), -1);
  g_autoptr (GString) spelling = g_string_new (NULL);
  const guint32 *ends;
  gsize count;

  if (bytes == NULL || list == NULL || n_text < 0)
    return ggo_work_fail (self->work, GGO_ERROR_MALFORMED, _ ("The file has no vocabulary"));

  ggo_importer_add_stages (self,
                           "{'pre_tokenizer': {'type': 'ByteLevel', 'add_prefix_space': false},"
                           " 'decoder': {'type': 'ByteLevel'}}");
  ends = g_variant_get_fixed_array (list, &count, sizeof *ends);
  ggo_vocabulary_init (&pipeline->vocabulary, (gint64) count, self->work);
  for (gsize i = 0; i < count && ggo_work_step (self->work, 8); i++)
    {
      guint32 start = i > 0 ? ends[i - 1] : 0;
      GgoTokenFlags flags = (gint64) i < n_text ? 0 : GGO_TOKEN_ADDED | GGO_TOKEN_SPECIAL;
      const guint8 *data = g_variant_get_data (bytes);

      if (ends[i] - start > MAX_TOKEN_LENGTH || ends[i] > g_variant_get_size (bytes))
        return ggo_work_fail (self->work, GGO_ERROR_MALFORMED, _ ("%s is out of range"),
                              KEY ("token_ends"));

      g_string_truncate (spelling, 0);
      for (guint32 j = start; j < ends[i]; j++)
        g_string_append_unichar (spelling, ggo_byte_to_letter (data[j]));
      ggo_vocabulary_set (&pipeline->vocabulary, (gint64) i, spelling->str, spelling->len,
                          spelling->len > 0 ? GGO_TOKEN_IN_MODEL | flags : 0, self->work);
    }

  if (!self->work->failed)
    pipeline->bpe =
        ggo_bpe_new (&pipeline->vocabulary, &(GgoBpeOptions){ .unknown_id = -1 }, 0, self->work);
  return !self->work->failed;
}

gboolean
ggo_tokenizer_export_ranks (GgoTokenizer *tokenizer,
                            gint32 end,
                            gint32 n_tokens,
                            GgoWeightWriter *writer,
                            GCancellable *cancellable,
                            GError **error)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  g_autofree guint32 *ends = g_new (guint32, (gsize) n_tokens);

  for (gint32 id = 0; id < n_tokens; id++)
    {
      g_autoptr (GBytes) token = NULL;

      if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
          (token = ggo_tokenizer_get_token_bytes (tokenizer, id, error)) == NULL)
        return FALSE;
      g_byte_array_append (bytes, g_bytes_get_data (token, NULL), (guint) g_bytes_get_size (token));
      ends[id] = bytes->len;
    }

  return ggo_weight_writer_set_metadata (writer, KEY ("model"), g_variant_new_string ("tiktoken"),
                                         error) &&
         ggo_weight_writer_set_metadata (
             writer, KEY ("token_bytes"),
             g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, bytes->data, bytes->len, 1), error) &&
         ggo_weight_writer_set_metadata (
             writer, KEY ("token_ends"),
             g_variant_new_fixed_array (G_VARIANT_TYPE_INT32, ends, (gsize) n_tokens, sizeof *ends),
             error) &&
         ggo_weight_writer_set_metadata (writer, KEY ("eos_token_id"),
                                         g_variant_new_uint32 ((guint32) end), error);
}
