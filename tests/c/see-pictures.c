/* see-pictures MODEL INPUT OUTPUT, for tests/python/models/vision/test_towers.py.
 *
 * Picture N of the weight file INPUT has “N.pixels” and “N.max_tokens”. OUTPUT gets its “N.tokens”,
 * and for each tile T, “N.T.pixels” and “N.T.rows”. */
#include "ggml-gobject/formats/weights/ggo-weight-writer.h"
#include "ggml-gobject/models/vision/ggo-vision-private.h"

#include <stdio.h>
#include <stdlib.h>

static GError *error;

static gpointer
check (gpointer result)
{
  if (result == NULL)
    {
      fprintf (stderr, "%s\n", error->message);
      _Exit (1);
    }
  return result;
}

static void
add (GgoWeightWriter *writer, char *name, GgoTensor *tensor)
{
  g_assert_true (ggo_weight_writer_add_tensor (writer, name, check (tensor), NULL));
  g_object_unref (tensor);
  g_free (name);
}

static void
see (GgoVision *vision, GgoTensor *pixels, int max_tokens, int index, GgoWeightWriter *writer)
{
  g_auto (GgoBuilder) builder = { 0 };
  g_autoptr (GgoPictureLayout) layout =
      check (ggo_vision_lay_out (vision, ggo_layers_get_length (pixels, -3),
                                 ggo_layers_get_length (pixels, -2), max_tokens, &error));
  g_autoptr (GgoPictureEncoder) encoder = ggo_picture_encoder_new (vision, pixels, layout);

  add (writer, g_strdup_printf ("%d.tokens", index),
       g_object_ref (ggo_builder_constant (&builder, GGO_DATA_TYPE_I32, layout->tokens,
                                           GGO_DIMS (layout->n_tokens))));
  for (int i = 0; i < layout->n_tiles; i++)
    {
      add (writer, g_strdup_printf ("%d.%d.pixels", index, i),
           ggo_picture_encoder_cut (encoder, i, 1, 0, NULL, &error));
      add (writer, g_strdup_printf ("%d.%d.rows", index, i),
           ggo_picture_encoder_encode (encoder, i, 1, 0, NULL, &error));
    }
}

int
main (int argc, char **argv)
{
  g_autoptr (GFile) model = g_file_new_for_path (argv[1]);
  g_autoptr (GFile) input = g_file_new_for_path (argv[2]);
  g_autoptr (GFile) output = g_file_new_for_path (argv[3]);
  const GgoLoadSettings settings = { .file = model };
  g_autoptr (GgoCheckpoint) checkpoint =
      check (ggo_checkpoint_open (&settings, TRUE, NULL, &error));
  g_autoptr (GgoNetwork) network =
      check (ggo_network_new (checkpoint, GGO_ARCHITECTURE_DECODER, &error));
  g_autoptr (GgoTokenizer) tokenizer = check (ggo_tokenizer_load (model, NULL, &error));
  g_autoptr (GgoWeightFile) file = check (ggo_weight_file_load (input, NULL, &error));
  g_autoptr (GgoWeightWriter) writer = ggo_weight_writer_new (GGO_WEIGHT_FORMAT_SAFETENSORS);
  GgoVision *vision = ggo_vision_new (&settings, network, tokenizer, NULL);

  for (int i = 0;; i++)
    {
      g_autofree char *name = g_strdup_printf ("%d.pixels", i);
      g_autofree char *limit_name = g_strdup_printf ("%d.max_tokens", i);
      g_autoptr (GgoTensor) pixels = ggo_weight_file_get_tensor (file, name, NULL);
      g_autoptr (GgoTensor) limit = ggo_weight_file_get_tensor (file, limit_name, NULL);
      g_autoptr (GBytes) number = NULL;

      if (pixels == NULL)
        break;
      number = check (ggo_tensor_get_bytes (limit, &error));
      see (vision, pixels, *(const gint32 *) g_bytes_get_data (number, NULL), i, writer);
    }

  ggo_vision_free (vision);
  return ggo_weight_writer_save (writer, output, NULL, NULL) ? 0 : 1;
}
