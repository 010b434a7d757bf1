#include "backends/backend.h"

#include "backends/backends-config.h"
#include "base/i18n.h"
#include "base/macros.h"

#include <stdio.h>
#include <string.h>

const GgeBackend *const gge_backends[] = {
  &gge_backend_cpu,
#if GGE_HAVE_OPENBLAS
  &gge_backend_openblas,
#endif
#if GGE_HAVE_ONEDNN
  &gge_backend_onednn,
#endif
  NULL,
};

const GgeBackend *const gge_device_backends[] = {
#if GGE_HAVE_VULKAN
  &gge_backend_vulkan,
#endif
  NULL,
};

static const GgeBackend *const *const lists[] = { gge_backends, gge_device_backends };

int
gge_backend_find (const GgeBackend *const *backends, const GgeBackend *backend)
{
  for (int i = 0; backends[i]; i++)
    if (backends[i] == backend)
      return i;
  return -1;
}

const GgeBackend *
gge_backend_find_with_device (const char *name)
{
  for (const GgeBackend *const *backend = gge_device_backends; *backend; backend++)
    if (strcmp ((*backend)->name, name) == 0)
      return *backend;
  return NULL;
}

static bool
load (const GgeBackend *backend, GgeError *error)
{
  return !backend->load || backend->load (error);
}

const GgeBackend *
gge_backend_open (const char *name, GgeError *error)
{
  char available[128] = "";
  size_t length = 0;
  GgeError cause;

  gge_error_set (&cause, GGE_ERROR_BACKEND, _ ("there is none of that name in this build"));

  for (size_t i = 0; i < GGE_N_ELEMENTS (lists); i++)
    for (const GgeBackend *const *backend = lists[i]; *backend; backend++)
      if (strcmp ((*backend)->name, name) == 0 && load (*backend, &cause))
        return *backend;

  for (size_t i = 0; i < GGE_N_ELEMENTS (lists); i++)
    for (const GgeBackend *const *backend = lists[i]; *backend; backend++)
      {
        GgeError ignored;

        if (load (*backend, &ignored))
          length += (size_t) snprintf (available + length, sizeof available - length, "%s%s",
                                       length > 0 ? ", " : "", (*backend)->name);
      }

  gge_error_set (error, GGE_ERROR_BACKEND,
                 _ ("Cannot use back end “%.100s”: %.400s. Available: %s"), name, cause.message,
                 available);
  return NULL;
}
