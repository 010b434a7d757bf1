#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "ggml-gobject/formats/io/ggo-module-private.h"

#include <dlfcn.h>
#include <gmodule.h>
#include <limits.h>
#include <stdlib.h>

static char library_path[PATH_MAX];

/* At load time, since the name may be relative to a folder that the host leaves later. */
__attribute__ ((constructor)) static void
locate_library (void)
{
  Dl_info library = { 0 };

  dladdr (library_path, &library);
  if (library.dli_fname == NULL || realpath (library.dli_fname, library_path) == NULL)
    library_path[0] = '\0';
}

char *
ggo_module_find (const char *name, const char *build_folder)
{
  const char *chosen = secure_getenv ("GGML_GOBJECT_BACKEND_DIR");
  g_autofree char *origin = g_path_get_dirname (library_path);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  if (chosen != NULL && chosen[0] != '\0')
    g_ptr_array_add (paths, g_build_filename (chosen, name, NULL));
  else if (library_path[0] != '\0')
    {
      g_ptr_array_add (paths, g_build_filename (origin, "ggml-gobject-1", name, NULL));
      g_ptr_array_add (paths, g_build_filename (origin, build_folder, name, NULL));
    }

  for (guint i = 0; i < paths->len; i++)
    if (g_file_test (paths->pdata[i], G_FILE_TEST_EXISTS))
      return g_ptr_array_steal_index (paths, i);
  return NULL;
}

gconstpointer
ggo_module_load (const char *path, const char *symbol, const char **problem)
{
  void *handle, *address = NULL;

  /* libsoup's constructor takes GModule's lock while the dynamic linker's is held. A binding that
   * looks up a symbol on another thread takes them in the other order, and both would hang. Opening
   * through GModule takes its lock first. */
  g_module_open (path, G_MODULE_BIND_LOCAL);
  handle = dlopen (path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (handle != NULL)
    address = dlsym (handle, symbol);
  if (address == NULL)
    *problem = dlerror ();
  return address;
}
