/* Runs the files of a folder through a target, for builds without libFuzzer. */
#include "fuzz.h"

static const FuzzTarget *target;

static void
replay (gconstpointer path)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *contents = NULL;
  g_autofree char *exact = NULL;
  gboolean got_through;
  gsize size;

  /* With no terminator, as from libFuzzer. */
  g_assert_true (g_file_get_contents (path, &contents, &size, NULL));
  exact = g_memdup2 (contents, MAX (size, 1));
  got_through = target->run (exact, size, NULL);

  /* A seed that is refused would leave the fuzzer in the header. */
  if (g_str_has_prefix (name, "seed-") || g_str_has_prefix (name, "refused-"))
    g_assert_cmpint (got_through, ==, name[0] == 's');
}

int
main (int argc, char **argv)
{
  g_autoptr (GDir) corpus = NULL;
  const char *name;

  g_test_init (&argc, &argv, NULL);
  target = fuzz_get_target ();
  g_assert_cmpint (argc, ==, 2);
  corpus = g_dir_open (argv[1], 0, NULL);
  g_assert_nonnull (corpus);

  while ((name = g_dir_read_name (corpus)) != NULL)
    {
      g_autofree char *test = g_strconcat ("/", target->name, "/", name, NULL);

      g_test_add_data_func_full (test, g_build_filename (argv[1], name, NULL), replay, g_free);
    }
  return g_test_run ();
}
