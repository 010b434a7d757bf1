#define _GNU_SOURCE
#include "ggml-gobject/core/base/ggo-error-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-locale-config.h"

#include <dlfcn.h>
#include <stdlib.h>

static char *
find_locale_dir (void)
{
  const char *chosen = secure_getenv ("GGML_GOBJECT_LOCALE_DIR");
  g_autofree char *origin = NULL;
  Dl_info library;

  if (chosen != NULL && chosen[0] != '\0')
    return g_canonicalize_filename (chosen, NULL);
  if (g_path_is_absolute (GGO_LOCALE_DIR))
    return g_strdup (GGO_LOCALE_DIR);
  if (dladdr (GGO_LOCALE_DIR, &library) == 0)
    return NULL;

  origin = g_path_get_dirname (library.dli_fname);
  return g_build_filename (origin, GGO_LOCALE_DIR, NULL);
}

/* At load time, since the engine and its modules translate too, and so that a host can bind the
 * domain anew. No catalog is read before the first error. */
__attribute__ ((constructor)) static void
bind_text_domain (void)
{
  g_autofree char *folder = find_locale_dir ();

  bindtextdomain (GETTEXT_PACKAGE, folder);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
}

/**
 * ggo_error_quark:
 *
 * Gets the domain of [error@GGML.Error].
 *
 * Returns: the error domain
 */
GQuark
ggo_error_quark (void)
{
  return g_quark_from_static_string ("ggo-error-quark");
}

gboolean
ggo_error_set_from_engine (GError **error, const GgeError *failure)
{
  static const GgoError codes[] = {
    [GGE_ERROR_ARGUMENT] = GGO_ERROR_INVALID_ARGUMENT,
    [GGE_ERROR_SHAPE] = GGO_ERROR_SHAPE,
    [GGE_ERROR_TYPE] = GGO_ERROR_TYPE,
    [GGE_ERROR_INPUT] = GGO_ERROR_INPUT,
    [GGE_ERROR_RANGE] = GGO_ERROR_OUT_OF_RANGE,
    [GGE_ERROR_MEMORY] = GGO_ERROR_NO_MEMORY,
    [GGE_ERROR_LIMIT] = GGO_ERROR_LIMIT,
    [GGE_ERROR_STATE] = GGO_ERROR_STATE,
    [GGE_ERROR_OPERATOR] = GGO_ERROR_OPERATOR,
    [GGE_ERROR_BACKEND] = GGO_ERROR_BACKEND,
    [GGE_ERROR_STOPPED] = GGO_ERROR_STOPPED,
    [GGE_ERROR_CHANGED] = GGO_ERROR_FILE_CHANGED,
    [GGE_ERROR_LOST] = GGO_ERROR_DEVICE_LOST,
  };
  /* A long name may have been cut inside a character. */
  g_autofree char *message = g_utf8_make_valid (failure->message, -1);

  g_assert (failure->status != GGE_OK);

  if (failure->status == GGE_ERROR_ABORTED)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("Operation was cancelled"));
  else if (failure->status == GGE_ERROR_IO)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, message);
  else
    g_set_error_literal (error, GGO_ERROR, codes[failure->status], message);
  return FALSE;
}
