#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "ggml-gobject/hub/ggo-transport-private.h"

#include "ggml-gobject/core/base/ggo-error.h"

#include <dlfcn.h>
#include <gmodule.h>
#include <limits.h>
#include <stdlib.h>

#define MODULE_NAME "ggo-soup.so"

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

/* It lies beside the back ends' modules, or in the build tree. */
static char *
find_module (void)
{
  const char *chosen = secure_getenv ("GGML_GOBJECT_BACKEND_DIR");
  g_autofree char *origin = g_path_get_dirname (library_path);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  if (chosen != NULL && chosen[0] != '\0')
    g_ptr_array_add (paths, g_build_filename (chosen, MODULE_NAME, NULL));
  else if (library_path[0] != '\0')
    {
      g_ptr_array_add (paths, g_build_filename (origin, "ggml-gobject-1", MODULE_NAME, NULL));
      g_ptr_array_add (paths, g_build_filename (origin, "hub", "module", MODULE_NAME, NULL));
    }

  for (guint i = 0; i < paths->len; i++)
    if (g_file_test (paths->pdata[i], G_FILE_TEST_EXISTS))
      return g_ptr_array_steal_index (paths, i);
  return NULL;
}

gboolean
ggo_transport_is_installed (void)
{
  g_autofree char *path = find_module ();

  return path != NULL;
}

/* libsoup 3 ends a process in which it sees this symbol, and the two register the same types. */
static gboolean
has_libsoup2 (void)
{
  void *handle = dlopen ("libsoup-2.4.so.1", RTLD_LAZY | RTLD_NOLOAD);

  if (handle != NULL)
    dlclose (handle);
  return handle != NULL || dlsym (RTLD_DEFAULT, "soup_uri_new") != NULL;
}

/* libsoup's constructor takes GModule's lock while the dynamic linker's is held. A binding that
 * looks up a symbol on another thread takes them in the other order, and both would hang. Opening
 * through GModule takes its lock first. */
static void *
open_module (const char *path)
{
  g_module_open (path, G_MODULE_BIND_LOCAL);
  return dlopen (path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
}

const GgoTransport *
ggo_transport_load (GError **error)
{
  g_autofree char *path = find_module ();
  const GgoTransport *transport = NULL;
  const char *problem;
  void *handle;

  if (path == NULL)
    problem = "ggml-gobject was built without libsoup, or " MODULE_NAME " is not installed";
  else if (has_libsoup2 ())
    problem = "this program uses libsoup 2, which cannot share a process with libsoup 3";
  else if ((handle = open_module (path)) == NULL)
    problem = dlerror ();
  else if ((transport = dlsym (handle, G_STRINGIFY (GGO_TRANSPORT_SYMBOL))) == NULL)
    problem = MODULE_NAME " belongs to another version";
  else
    return transport;

  g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED, "Downloads are not available: %s", problem);
  return NULL;
}
