/* Bad arguments that only C can pass: bindings refuse them first, or could not hold them. */

#include "support.h"

#include <glib/gstdio.h>

#define REFUSES(code, call)                                                                        \
  G_STMT_START                                                                                     \
  {                                                                                                \
    GError *error = NULL;                                                                          \
                                                                                                   \
    g_assert_false (call);                                                                         \
    assert_failure (&error, GGO_ERROR, GGO_ERROR_##code, "");                                      \
  }                                                                                                \
  G_STMT_END

#define N_BAD_VALUES 5

/* The first is 0, which is what a misspelled member gives in GJS. */
static int
get_bad_value (GType type, int index)
{
  GEnumClass *members = g_type_class_ref (type);
  const int values[N_BAD_VALUES] = { 0, members->maximum + 1, -1, G_MAXINT, G_MININT };

  g_type_class_unref (members);
  return values[index];
}

static void
test_data_types (void)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static ("1234", 4);
  GgoTensor *x = vector (VALUES (1));

  for (int i = 0; i < N_BAD_VALUES; i++)
    {
      GgoDataType type = get_bad_value (GGO_TYPE_DATA_TYPE, i);

      g_assert_cmpstr (ggo_data_type_get_name (type), ==, "INVALID");
      g_assert_cmpint (ggo_data_type_get_block_n_elements (type), ==, 0);
      g_assert_cmpint (ggo_data_type_get_block_byte_size (type), ==, 0);
      REFUSES (TYPE, ggo_tensor_new_input ("x", type, SHAPE (1), &error));
      REFUSES (TYPE, ggo_tensor_new_state (type, SHAPE (1), &error));
      REFUSES (TYPE, ggo_tensor_new_scalar (type, 1, &error));
      REFUSES (TYPE, ggo_tensor_new_from_bytes (type, SHAPE (1), bytes, &error));
      REFUSES (TYPE, ggo_tensor_new_borrowing_bytes (type, SHAPE (1), bytes, &error));
      REFUSES (TYPE, ggo_tensor_new_from_doubles (type, SHAPE (1), VALUES (1), &error));
      REFUSES (TYPE, ggo_tensor_new_from_ints (type, SHAPE (1), LIST (gint64, 1), &error));
      REFUSES (TYPE, ggo_tensor_cast (x, type, &error));
    }
}

static void
test_modes (void)
{
  GgoTensor *x = noise (SHAPE (1, 2)), *one = vector (VALUES (1));
  GgoTensor *position = T (reshape, index_of (0), SHAPE (1));
  GgoTensor *index = T (reshape, position, SHAPE (1, 1));
  GgoTensor *update = T (reshape, one, SHAPE (1, 1));

  /* So the mode is all that is wrong below. */
  T (pad, x, SHAPE (1), SHAPE (1), GGO_PAD_MODE_WRAP, NULL);
  T (scatter, x, index, update, 1, GGO_SCATTER_MODE_MIN);
  T (scatter_nd, x, index, x, GGO_SCATTER_MODE_MIN);
  T (rope, x, position, one, GGO_ROPE_PAIRING_ADJACENT);

  for (int i = 0; i < N_BAD_VALUES; i++)
    {
      GgoPadMode pad = get_bad_value (GGO_TYPE_PAD_MODE, i);
      GgoScatterMode scatter = get_bad_value (GGO_TYPE_SCATTER_MODE, i);
      GgoRopePairing pairing = get_bad_value (GGO_TYPE_ROPE_PAIRING, i);

      REFUSES (INVALID_ARGUMENT, ggo_tensor_pad (x, SHAPE (1), SHAPE (1), pad, NULL, &error));
      REFUSES (INVALID_ARGUMENT, ggo_tensor_scatter (x, index, update, 1, scatter, &error));
      REFUSES (INVALID_ARGUMENT, ggo_tensor_scatter_nd (x, index, x, scatter, &error));
      REFUSES (INVALID_ARGUMENT, ggo_tensor_rope (x, position, one, pairing, &error));
    }
}

static void
test_writer (void)
{
  GgoWeightWriter *writer = keep (ggo_weight_writer_new (GGO_WEIGHT_FORMAT_GGUF));
  g_autoptr (GVariant) one = g_variant_ref_sink (g_variant_new_int32 (1));

  for (int i = 0; i < N_BAD_VALUES; i++)
    {
      GgoWeightWriter *bad =
          keep (ggo_weight_writer_new (get_bad_value (GGO_TYPE_WEIGHT_FORMAT, i)));
      GgoMetadataType type = get_bad_value (GGO_TYPE_METADATA_TYPE, i);

      REFUSES (INVALID_OBJECT, ggo_weight_writer_set_metadata (bad, "k", one, &error));
      if (type != GGO_METADATA_TYPE_NONE)
        REFUSES (INVALID_ARGUMENT,
                 ggo_weight_writer_set_metadata_as (writer, "k", one, type, &error));
    }
}

static void
test_flags (void)
{
  static const char json[] =
      "{\"model\": {\"type\": \"BPE\", \"vocab\": {\"a\": 0}, \"merges\": []}}";
  g_autoptr (GFileIOStream) stream = NULL;
  GFile *file = keep (g_file_new_tmp ("XXXXXX.json", &stream, &unexpected));
  GgoTensor *x = vector (VALUES (1));
  GgoTokenizer *tokenizer;

  g_assert_true (g_file_set_contents (g_file_peek_path (file), json, -1, NULL));
  tokenizer = keep (ggo_tokenizer_load (file, NULL, &unexpected));
  g_unlink (g_file_peek_path (file));

  for (guint flags = 1 << 2; flags != 0; flags <<= 1)
    {
      REFUSES (INVALID_ARGUMENT, ggo_tensor_cumsum (x, 0, flags, &error));
      REFUSES (INVALID_ARGUMENT, ggo_weight_file_load_full (file, flags, NULL, &error));
      REFUSES (INVALID_ARGUMENT, ggo_tokenizer_encode_full (tokenizer, "a", flags, NULL, &error));
      REFUSES (INVALID_ARGUMENT,
               ggo_tokenizer_decode_full (tokenizer, LIST (gint32, 0), flags, NULL, &error));
    }
}

static void
test_long_history (void)
{
  GgoSampler *sampler = keep (g_object_new (GGO_TYPE_STANDARD_SAMPLER, "greedy", TRUE, NULL));
  GgoTensor *logits = vector (VALUES (1, 2));
  gsize limit = 1 << 24;
  g_autofree gint32 *tokens = g_new0 (gint32, limit + 1);

  g_assert_cmpint (ggo_sampler_sample (sampler, logits, tokens, limit, NULL, NULL), ==, 1);
  REFUSES (LIMIT, ggo_sampler_sample (sampler, logits, tokens, limit + 1, NULL, &error) != -1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/arguments/data-types", test_data_types);
  g_test_add_func ("/arguments/modes", test_modes);
  g_test_add_func ("/arguments/writer", test_writer);
  g_test_add_func ("/arguments/flags", test_flags);
  g_test_add_func ("/arguments/long-history", test_long_history);

  return g_test_run ();
}
