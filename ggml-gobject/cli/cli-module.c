/* Loads the optional modules. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "ggml-gobject/cli/cli.h"

#include <dlfcn.h>

gconstpointer
cli_load_module (const char *name, GError **error)
{
  const char *chosen = g_getenv ("GGML_GOBJECT_BACKEND_DIR");
  g_autofree char *origin = NULL;
  g_autofree char *path = NULL;
  gconstpointer module = NULL;
  Dl_info library = { 0 };
  void *handle;

  /* They lie beside the library's own modules, or in the build tree. A string of the library tells
   * where that is; the address of a function may be that of a stub in this program. */
  dladdr (ggo_data_type_get_name (GGO_DATA_TYPE_F32), &library);
  origin = g_path_get_dirname (library.dli_fname != NULL && strchr (library.dli_fname, '/') != NULL
                                   ? library.dli_fname
                                   : "/");
  if (chosen != NULL && chosen[0] != '\0')
    path = g_build_filename (chosen, name, NULL);
  else
    {
      g_autofree char *built = g_build_filename (origin, "cli", "module", name, NULL);

      path = g_file_test (built, G_FILE_TEST_EXISTS)
                 ? g_steal_pointer (&built)
                 : g_build_filename (origin, "ggml-gobject-1", name, NULL);
    }

  handle = dlopen (path, RTLD_NOW | RTLD_LOCAL);
  if (handle == NULL || (module = dlsym (handle, "cli_module")) == NULL)
    cli_fail (error, CLI_UNUSABLE, "%s", dlerror ());
  return module;
}
