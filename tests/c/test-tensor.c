#include "support.h"

#include <math.h>

static void
test_description (void)
{
  GgoTensor *x = T (new_input, "x", F32, SHAPE (2, 3));
  GgoTensor *y = ggo_tensor_named (T (gelu, x), "hidden");
  g_autoptr (GPtrArray) operands = ggo_tensor_get_operands (y);
  g_autofree char *text = ggo_tensor_to_string (y);

  g_assert_cmpstr (text, ==, "hidden = gelu F32 [2, 3]");
  g_assert_cmpint (ggo_tensor_get_n_elements (y), ==, 6);
  g_assert_cmpint (ggo_tensor_get_byte_size (y), ==, 24);
  g_assert_cmpuint (operands->len, ==, 1);
  g_assert_cmpuint (ggo_tensor_get_id (operands->pdata[0]), ==, ggo_tensor_get_id (x));
  g_assert_cmpuint (ggo_tensor_get_id (y), >, ggo_tensor_get_id (x));

  ggo_tensor_set_name (x, "other");
  g_assert_cmpstr (ggo_tensor_get_name (x), ==, "x");
}

static void
test_bad_leaves (void)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static ("abc", 3);
  GError *error = NULL;

  g_assert_null (ggo_tensor_new_input ("", F32, NULL, 0, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, "name");
  g_assert_null (ggo_tensor_new_input ("x", GGO_DATA_TYPE_INVALID, NULL, 0, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_TYPE, "data type");
  g_assert_null (ggo_tensor_new_scalar ((GgoDataType) 1000, 0, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_TYPE, "1000");
  g_assert_null (ggo_tensor_new_input ("x", F32, SHAPE (2, -1), &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_SHAPE, "[2, -1]");
  g_assert_null (ggo_tensor_new_input ("x", F32, SHAPE (1, 1, 1, 1, 1, 1, 1, 1, 1), &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_SHAPE, "8 axes");
  g_assert_null (ggo_tensor_new_state (F32, SHAPE (G_MAXINT64, 4), &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_LIMIT, "overflows");
  g_assert_null (ggo_tensor_new_state (GGO_DATA_TYPE_I64, SHAPE (1 << 24, 1 << 24), &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_NO_MEMORY, "bytes");
  g_assert_null (ggo_tensor_new_from_bytes (F32, SHAPE (3), bytes, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_SHAPE, "12 bytes");
  g_assert_null (ggo_tensor_new_from_doubles (F32, SHAPE (3), VALUES (1, 2), &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_SHAPE, "3 elements");
}

static void
test_integer_ranges (void)
{
  static const struct
  {
    GgoDataType type;
    gint64 lowest, highest;
  } ranges[] = {
    { GGO_DATA_TYPE_BOOL, 0, 1 },          { GGO_DATA_TYPE_I8, -128, 127 },
    { GGO_DATA_TYPE_U8, 0, 255 },          { GGO_DATA_TYPE_I16, -32768, 32767 },
    { GGO_DATA_TYPE_U32, 0, G_MAXUINT32 }, { I32, G_MININT32, G_MAXINT32 },
  };
  GError *error = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (ranges); i++)
    {
      GgoDataType type = ranges[i].type;
      gint64 lowest = ranges[i].lowest, highest = ranges[i].highest;
      const gint64 outside[] = { lowest - 1, highest + 1 };

      assert_values (T (new_from_ints, type, SHAPE (2), LIST (gint64, lowest, highest)),
                     VALUES (lowest, highest));
      assert_values (T (new_from_doubles, type, SHAPE (2), VALUES (lowest, highest)),
                     VALUES (lowest, highest));
      for (gsize j = 0; j < G_N_ELEMENTS (outside); j++)
        {
          g_assert_null (ggo_tensor_new_from_ints (type, NULL, 0, &outside[j], 1, &error));
          assert_failure (&error, GGO_ERROR, GGO_ERROR_TYPE, "cannot hold");
          g_assert_null (ggo_tensor_new_scalar (type, outside[j], &error));
          assert_failure (&error, GGO_ERROR, GGO_ERROR_TYPE, "cannot hold");
        }
    }

  g_assert_null (ggo_tensor_scalar_like (index_of (1), 0.5, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_TYPE, "I32 cannot hold 0.5");
  g_assert_null (ggo_tensor_new_scalar (GGO_DATA_TYPE_I64, NAN, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_TYPE, "cannot hold");
}

static void
test_wide_integers (void)
{
  const gint64 extremes[] = { G_MININT64, G_MAXINT64 };
  GgoTensor *large = T (new_scalar, GGO_DATA_TYPE_U64, 0x1p63);
  GError *error = NULL;
  gsize n_values;
  g_autofree gint64 *values = ggo_tensor_to_ints (
      T (new_from_ints, GGO_DATA_TYPE_I64, SHAPE (2), extremes, 2), &n_values, NULL);

  g_assert_cmpmem (values, n_values * sizeof *values, extremes, sizeof extremes);
  assert_values (large, VALUES (0x1p63));
  g_assert_null (ggo_tensor_to_ints (large, &n_values, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_TYPE, "9223372036854775808");
  g_assert_null (ggo_tensor_to_ints (vector (VALUES (1)), &n_values, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_TYPE, "cast");
}

static void
test_unsound_operands (void)
{
  GgoTensor *x = vector (VALUES (1, 2));
  GgoTensor *twice = T (add, x, x);
  GError *error = NULL;

  g_assert_null (ggo_tensor_add (x, NULL, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, "NULL");
  g_assert_null (ggo_compute_graph_new (TENSORS (x, NULL), &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, "tensor 1");
  g_assert_null (ggo_tensor_add (x, keep (g_object_new (GGO_TYPE_TENSOR, NULL)), &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT, "constructor");

  ggo_tensor_release (x);
  ggo_tensor_release (x);
  g_assert_null (ggo_tensor_get_bytes (x, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT, "released");
  assert_values (twice, VALUES (2, 4));
}

static void
write_through (GBytes *bytes, float value)
{
  *(float *) g_bytes_get_data (bytes, NULL) = value;
}

static void
test_constants_and_state_are_copied (void)
{
  GgoTensor *tensors[] = { vector (VALUES (0, 0)), T (new_state, F32, SHAPE (2)) };

  for (gsize i = 0; i < G_N_ELEMENTS (tensors); i++)
    {
      g_autoptr (GBytes) bytes = ggo_tensor_get_bytes (tensors[i], NULL);

      write_through (bytes, 9);
      assert_values (tensors[i], VALUES (0, 0));
    }
}

static void
test_borrowing (void)
{
  static const float data[] = { 1, 2 };
  g_autoptr (GBytes) bytes = g_bytes_new_static (data, sizeof data);
  gboolean writable = TRUE;
  g_autoptr (GBytes) borrowed =
      ggo_tensor_peek_bytes (T (new_borrowing_bytes, F32, SHAPE (2), bytes), &writable, NULL);
  g_autoptr (GBytes) copied =
      ggo_tensor_peek_bytes (T (new_from_bytes, F32, SHAPE (2), bytes), NULL, NULL);

  g_assert_false (writable);
  g_assert_true (g_bytes_get_data (borrowed, NULL) == data);
  g_assert_true (g_bytes_get_data (copied, NULL) != data);
}

static void
test_result_becomes_constant (void)
{
  GgoTensor *result = T (evaluate, T (negative, vector (VALUES (1, 2))), NULL);
  g_autoptr (GBytes) alias = ggo_tensor_get_bytes (result, NULL);
  GgoTensor *twice;

  write_through (alias, 5);
  assert_values (result, VALUES (5, -2));

  twice = T (add, result, result);
  write_through (alias, 7);
  assert_values (twice, VALUES (10, -4));
  assert_values (result, VALUES (5, -2));
}

static void
test_result_without_alias_is_not_copied (void)
{
  GgoTensor *result = T (evaluate, T (negative, vector (VALUES (1, 2))), NULL);
  gboolean writable;
  g_autoptr (GBytes) bytes = ggo_tensor_peek_bytes (result, &writable, NULL);
  gconstpointer data = g_bytes_get_data (bytes, NULL);

  g_assert_true (writable);
  g_clear_pointer (&bytes, g_bytes_unref);

  T (negative, result);
  bytes = ggo_tensor_peek_bytes (result, &writable, NULL);
  g_assert_false (writable);
  g_assert_true (g_bytes_get_data (bytes, NULL) == data);
}

static void
store_result (GObject *source, GAsyncResult *result, gpointer place)
{
  *(GAsyncResult **) place = g_object_ref (result);
}

static void
test_evaluate_async (void)
{
  GgoTensor *y = T (negative, vector (VALUES (1, 2)));
  g_autoptr (GAsyncResult) result = NULL;
  GError *error = NULL;

  ggo_tensor_evaluate_async (y, NULL, store_result, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);

  g_assert_null (ggo_compute_plan_compute_finish (PLAN (y), result, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, "another call");
  assert_values (T (evaluate_finish, y, result), VALUES (-1, -2));
  g_assert_null (ggo_tensor_evaluate_finish (y, result, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, "before");

  g_assert_null (ggo_tensor_evaluate (T (new_input, "x", F32, NULL, 0), NULL, &error));
  assert_failure (&error, GGO_ERROR, GGO_ERROR_INPUT, "“x”");
}

static void
test_release_frees (void)
{
  guint64 before = ggo_get_allocated_bytes ();
  GgoTensor *x = noise (SHAPE (1000));

  g_assert_cmpuint (ggo_get_allocated_bytes (), >=, before + 4000);
  ggo_tensor_release (x);
  g_assert_cmpuint (ggo_get_allocated_bytes (), ==, before);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/tensor/description", test_description);
  g_test_add_func ("/tensor/bad-leaves", test_bad_leaves);
  g_test_add_func ("/tensor/integer-ranges", test_integer_ranges);
  g_test_add_func ("/tensor/wide-integers", test_wide_integers);
  g_test_add_func ("/tensor/unsound-operands", test_unsound_operands);
  g_test_add_func ("/tensor/constants-and-state-are-copied", test_constants_and_state_are_copied);
  g_test_add_func ("/tensor/borrowing", test_borrowing);
  g_test_add_func ("/tensor/result-becomes-constant", test_result_becomes_constant);
  g_test_add_func ("/tensor/result-without-alias-is-not-copied",
                   test_result_without_alias_is_not_copied);
  g_test_add_func ("/tensor/evaluate-async", test_evaluate_async);
  g_test_add_func ("/tensor/release-frees", test_release_frees);

  return g_test_run ();
}
