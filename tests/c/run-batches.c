/* run-batches MODEL INPUT OUTPUT, for tests/python/models/test_batches.py.
 *
 * Batch N of the weight file INPUT has “N.tokens” and “N.spans”, whose rows are a sequence's number,
 * n_rows and n_logits. It may have “N.positions” and “N.embeddings”. OUTPUT gets its logits as “N”. */
#include "ggml-gobject/formats/weights/ggo-weight-writer.h"
#include "ggml-gobject/models/language/ggo-language-model-private.h"

#define N_SEQUENCES 4

static GgoTensor *
find (GgoWeightFile *file, int batch, const char *part)
{
  g_autofree char *name = g_strdup_printf ("%d.%s", batch, part);

  return ggo_weight_file_get_tensor (file, name, NULL);
}

static gint32 *
find_numbers (GgoWeightFile *file, int batch, const char *part, gsize *size)
{
  g_autoptr (GgoTensor) tensor = find (file, batch, part);

  return tensor != NULL ? g_bytes_unref_to_data (ggo_tensor_get_bytes (tensor, NULL), size) : NULL;
}

/* NULL after the last batch. */
static GgoTensor *
run (GgoDecoder *decoder, GgoSpan *sequences, GgoWeightFile *file, int index)
{
  gsize size;
  g_autofree gint32 *tokens = find_numbers (file, index, "tokens", &size);
  g_autofree gint32 *positions = find_numbers (file, index, "positions", &size);
  g_autofree gint32 *numbers = find_numbers (file, index, "spans", &size);
  g_autoptr (GgoTensor) embeddings = find (file, index, "embeddings");
  g_autoptr (GgoComputePlan) plan = NULL;
  GgoSpan spans[N_SEQUENCES];
  GgoBatch batch = { spans, 0, tokens, embeddings, positions };
  GError *error = NULL;
  GgoTensor *logits;

  if (numbers == NULL)
    return NULL;

  for (const gint32 *row = numbers; row < numbers + size / sizeof *row; row += 3)
    {
      GgoSpan *sequence = &sequences[row[0]];

      spans[batch.n_spans++] = (GgoSpan){ sequence->cache, sequence->start, row[1], row[2], FALSE };
      sequence->start += row[1];
    }

  plan = ggo_decoder_new_plan (decoder, &batch, NULL, NULL, &error);
  g_assert_no_error (error);
  logits = ggo_batch_run (&batch, plan, NULL, &error);
  g_assert_no_error (error);
  ggo_batch_commit (&batch);
  return logits;
}

int
main (int argc, char **argv)
{
  g_autoptr (GFile) folder = g_file_new_for_path (argv[1]);
  g_autoptr (GFile) input = g_file_new_for_path (argv[2]);
  g_autoptr (GFile) output = g_file_new_for_path (argv[3]);
  g_autoptr (GgoLanguageModel) model = ggo_language_model_load (folder, NULL, NULL);
  g_autoptr (GgoDecoder) decoder = ggo_language_model_dup_decoder (model, NULL);
  g_autoptr (GgoWeightFile) file = ggo_weight_file_load (input, NULL, NULL);
  g_autoptr (GgoWeightWriter) writer = ggo_weight_writer_new (GGO_WEIGHT_FORMAT_SAFETENSORS);
  GgoSpan sequences[N_SEQUENCES] = { 0 };
  GgoTensor *logits;

  g_assert_true (decoder != NULL && file != NULL);
  for (int i = 0; i < N_SEQUENCES; i++)
    sequences[i].cache = ggo_decoder_new_cache (decoder, decoder->context_length, NULL);

  for (int i = 0; (logits = run (decoder, sequences, file, i)) != NULL; i++)
    {
      g_autofree char *name = g_strdup_printf ("%d", i);

      g_assert_true (ggo_weight_writer_add_tensor (writer, name, logits, NULL));
      g_object_unref (logits);
    }

  for (int i = 0; i < N_SEQUENCES; i++)
    ggo_cache_free (sequences[i].cache);
  return ggo_weight_writer_save (writer, output, NULL, NULL) ? 0 : 1;
}
