/* Back ends: the alternatives among which a plan chooses for each step.
 *
 * To add one:
 *
 * 1. Fill in a GgeBackend in a folder of its own. Its tiles end with gge_epilogue_apply(). For a
 *    matrix product, blocking.h does the tiling, the conversions and the cost.
 * 2. Put the calls of its library in a module (module.h), and load that with a GgeLoader.
 * 3. List it in backend.c and meson.build, and raise GGE_MAX_BACKENDS.
 * 4. Add its name to LIBRARIES in tests/python/support/backend_tools.py, which runs the conformance
 *    suite on it, and calibrate its cost with `./dev bench backends`.
 *
 * One that computes in a memory of its own implements device.h in place of the first step. */
#pragma once

#include "graph/op.h"

typedef struct GgeBackend
{
  const char *name;

  /* Loads the library, once. Thread-safe. Called only when the back end is chosen, asked for
   * by name or listed, so that other programs pay nothing. NULL if there is nothing to load. */
  bool (*load) (GgeError *error);

  /* Once loaded: the library's version, and the CPU features that it uses. */
  const char *(*get_version) (void);
  const char *(*get_features) (void);

  /* These two work without the library, and depend on the step and the CPU alone.
   * Decline returns NULL if the step is supported, and otherwise says why not. */
  const char *(*decline) (const GgeStep *step);
  double (*cost) (const GgeStep *step); /* nanoseconds on one core */

  /* As GgeOp.prepare; the stages are how the back end runs. Packings are how it moves data
   * into a layout or memory of its own. On failure it leaves nothing to destroy, and the
   * plan tries the next back end. */
  bool (*prepare) (GgeStep *step, GgeError *error);

  /* In place of the three above, for a back end with a memory of its own; see device.h. It is used
   * only when a plan names it. Load fails unless there is a device to use. */
  const struct GgeDeviceClass *device_class;
} GgeBackend;

extern const GgeBackend gge_backend_cpu;
extern const GgeBackend gge_backend_openblas;
extern const GgeBackend gge_backend_onednn;
extern const GgeBackend gge_backend_vulkan;

/* Those that were built in, NULL-terminated. The CPU comes first. */
extern const GgeBackend *const gge_backends[];

/* The same for those with a device. */
#define GGE_MAX_DEVICE_BACKENDS 1
extern const GgeBackend *const gge_device_backends[];

/* One of those, or NULL. This loads nothing. */
const GgeBackend *gge_backend_find_with_device (const char *name);

/* The position of @backend in a NULL-terminated list, or -1. */
int gge_backend_find (const GgeBackend *const *backends, const GgeBackend *backend);

/* Finds a back end of either kind and loads it. The error lists the available ones. */
const GgeBackend *gge_backend_open (const char *name, GgeError *error);
