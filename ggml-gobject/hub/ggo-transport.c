#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "ggml-gobject/hub/ggo-transport-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-module-private.h"

#include <dlfcn.h>

#define MODULE_NAME "ggo-soup.so"
#define BUILD_FOLDER "hub/module"

gboolean
ggo_transport_is_installed (void)
{
  g_autofree char *path = ggo_module_find (MODULE_NAME, BUILD_FOLDER);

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

const GgoTransport *
ggo_transport_load (GError **error)
{
  g_autofree char *path = ggo_module_find (MODULE_NAME, BUILD_FOLDER);
  const GgoTransport *transport = NULL;
  const char *problem;

  if (path == NULL)
    g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                 _ ("Downloads are not available: ggml-gobject was built without libsoup, or "
                    "ggo-soup.so is not installed"));
  else if (has_libsoup2 ())
    g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                 _ ("Downloads are not available: this program uses libsoup 2, which cannot share "
                    "a process with libsoup 3"));
  else if ((transport = ggo_module_load (path, G_STRINGIFY (GGO_TRANSPORT_SYMBOL), &problem)) ==
           NULL)
    g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED, _ ("Downloads are not available: %s"),
                 problem);
  return transport;
}
