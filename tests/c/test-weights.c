/* Weight files from C, mostly so that the sanitizers see the readers and writers. */
#include <ggml-gobject/ggml-gobject.h>
#include <glib/gstdio.h>
#include <string.h>

static const double values[64] = { 1, -2, 3.5, [63] = 8 };

static GFile *file;

static GgoWeightWriter *
make_writer (GgoWeightFormat format)
{
  GgoWeightWriter *writer = ggo_weight_writer_new (format);
  g_autoptr (GgoTensor) w =
      ggo_tensor_new_from_doubles (GGO_DATA_TYPE_F32, (gint64[]){ 2, 32 }, 2, values, 64, NULL);
  g_autoptr (GgoTensor) narrow = ggo_tensor_cast (
      w, format == GGO_WEIGHT_FORMAT_GGUF ? GGO_DATA_TYPE_Q8_0 : GGO_DATA_TYPE_F16, NULL);

  g_assert_true (ggo_weight_writer_add_tensor (writer, "narrow", narrow, NULL));
  g_assert_true (ggo_weight_writer_add_tensor (writer, "w", w, NULL));
  g_assert_true (ggo_weight_writer_set_metadata (writer, "name", g_variant_new_string ("é"), NULL));
  if (format == GGO_WEIGHT_FORMAT_GGUF)
    {
      g_assert_true (ggo_weight_writer_set_metadata (
          writer, "nested", g_variant_new_parsed ("[<['a', '']>, <[[0.5]]>, <[true]>]"), NULL));
      g_assert_true (ggo_weight_writer_set_metadata_as (
          writer, "small", g_variant_new_parsed ("[-1, 2]"), GGO_METADATA_TYPE_I8, NULL));
    }
  return writer;
}

static void
keep_result (GObject *source, GAsyncResult *result, gpointer location)
{
  *(GAsyncResult **) location = g_object_ref (result);
}

static void
wait_for (GAsyncResult *const *result)
{
  while (*result == NULL)
    g_main_context_iteration (NULL, TRUE);
}

static void
cancel_when_done (GgoWeightWriter *writer, double fraction, GCancellable *cancellable)
{
  if (fraction == 1)
    g_cancellable_cancel (cancellable);
}

/* The writer's release and a cancel both come too late to matter. */
static void
test_async_round_trip (gconstpointer format)
{
  g_autoptr (GgoWeightWriter) writer = make_writer (GPOINTER_TO_INT (format));
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) saved = NULL;
  g_autoptr (GAsyncResult) loaded = NULL;
  g_autoptr (GgoWeightFile) weights = NULL;
  g_autoptr (GgoTensor) w = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree double *actual = NULL;
  gsize n;

  g_signal_connect (writer, "progress", G_CALLBACK (cancel_when_done), cancellable);
  ggo_weight_writer_save_async (writer, file, cancellable, keep_result, &saved);
  ggo_weight_writer_release (writer);
  wait_for (&saved);
  ggo_weight_writer_save_finish (writer, saved, &error);
  g_assert_no_error (error);
  g_assert_true (g_cancellable_is_cancelled (cancellable));

  ggo_weight_file_load_async (file, NULL, keep_result, &loaded);
  wait_for (&loaded);
  weights = ggo_weight_file_load_finish (loaded, &error);
  g_assert_no_error (error);

  w = ggo_weight_file_get_tensor (weights, "w", NULL);
  ggo_weight_file_release (weights);
  actual = ggo_tensor_to_doubles (w, &n, NULL);
  g_assert_cmpmem (actual, n * sizeof (double), values, sizeof values);
}

static void
read_everything (GgoWeightFile *weights)
{
  g_auto (GStrv) names = ggo_weight_file_get_tensor_names (weights, NULL);
  g_auto (GStrv) keys = ggo_weight_file_get_metadata_keys (weights, NULL);

  for (char **name = names; *name != NULL; name++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (GgoTensor) tensor = ggo_weight_file_get_tensor (weights, *name, &error);
      g_autoptr (GBytes) bytes = tensor != NULL ? ggo_tensor_get_bytes (tensor, &error) : NULL;

      g_assert_true ((bytes != NULL) != (error != NULL));
    }

  for (char **key = keys; *key != NULL; key++)
    {
      g_autoptr (GVariant) value = ggo_weight_file_get_metadata (weights, *key, NULL);
      g_autoptr (GBytes) bytes = g_variant_get_data_as_bytes (value);
      g_autoptr (GVariant) untrusted =
          g_variant_ref_sink (g_variant_new_from_bytes (g_variant_get_type (value), bytes, FALSE));

      g_assert_true (g_variant_is_normal_form (untrusted));
    }
}

/* Unmapped, the file is a heap block, and a read past its end is caught. */
static void
test_corruption (gconstpointer format)
{
  g_autoptr (GgoWeightWriter) writer = make_writer (GPOINTER_TO_INT (format));
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autofree char *sound = NULL;
  int n_loaded = 0, n_refused = 0;
  gsize size;

  g_assert_true (ggo_weight_writer_save (writer, file, NULL, NULL));
  g_assert_true (g_file_get_contents (g_file_peek_path (file), &sound, &size, NULL));

  for (int round = 0; round < 3000; round++)
    {
      g_autofree char *damaged = g_memdup2 (sound, size);
      g_autoptr (GgoWeightFile) weights = NULL;
      g_autoptr (GError) error = NULL;
      int length = round % 4 == 0 ? g_rand_int_range (rand, 1, (int) size) : (int) size;

      for (int i = 0; i <= round % 3; i++)
        damaged[g_rand_int_range (rand, 0, length)] =
            (char) g_rand_int_range (rand, 0, i == 1 ? 14 : 256);
      g_unlink (g_file_peek_path (file));
      g_assert_true (g_file_set_contents_full (g_file_peek_path (file), damaged, length,
                                               G_FILE_SET_CONTENTS_NONE, 0600, NULL));

      weights = ggo_weight_file_load_full (file, GGO_WEIGHT_FILE_FLAGS_UNMAPPED, NULL, &error);
      if (weights != NULL)
        {
          read_everything (weights);
          n_loaded++;
        }
      else
        {
          g_assert_cmpuint (error->domain, ==, GGO_ERROR);
          g_assert_true (g_utf8_validate (error->message, -1, NULL));
          n_refused++;
        }
    }

  g_assert_cmpint (MIN (n_loaded, n_refused), >, 300);
}

int
main (int argc, char **argv)
{
  gconstpointer gguf = GINT_TO_POINTER (GGO_WEIGHT_FORMAT_GGUF);
  gconstpointer safetensors = GINT_TO_POINTER (GGO_WEIGHT_FORMAT_SAFETENSORS);
  g_autofree char *folder = g_dir_make_tmp ("ggo-weights-XXXXXX", NULL);
  int status;

  file = g_file_new_build_filename (folder, "model", NULL);
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/weights/gguf/async-round-trip", gguf, test_async_round_trip);
  g_test_add_data_func ("/weights/gguf/corruption", gguf, test_corruption);
  g_test_add_data_func ("/weights/safetensors/async-round-trip", safetensors,
                        test_async_round_trip);
  g_test_add_data_func ("/weights/safetensors/corruption", safetensors, test_corruption);
  status = g_test_run ();

  g_file_delete (file, NULL, NULL);
  g_object_unref (file);
  g_rmdir (folder);
  return status;
}
