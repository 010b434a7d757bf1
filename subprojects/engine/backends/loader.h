/* Loads a module on first use, and guards the calls into it. Modules are never unloaded. */
#pragma once

#include "backends/module.h"
#include "base/i18n.h"
#include "graph/op.h"

#include <stdatomic.h>

typedef struct
{
  const char *file_name;
  _Atomic (const GgeModule *) module; /* NULL until loaded */
  atomic_int n_callers;
} GgeLoader;

/* Thread-safe. A failure is not remembered. */
bool gge_loader_load (GgeLoader *loader, GgeError *error);

/* These go around the start of a library or a device, which exit() waits for. */
bool gge_loader_begin_start (GgeError *error);
void gge_loader_end_start (void);

/* For the one module whose library works on threads of its own: exit() in the main thread calls
 * @stop before any exit handler. Call this during a start. */
void gge_loader_set_exit_hook (void (*stop) (void));

/* These go around each use of a loaded module. exit() waits for those inside, since it destroys
 * the library's data, and from then on nobody can enter. */
bool gge_loader_enter (GgeLoader *loader);
void gge_loader_leave (GgeLoader *loader);

#define GGE_EXITING_MESSAGE _ ("The process is exiting")

/* What a library bids for a @step that it would compute in @estimate_ns. Whoever has capped the
 * CPU level wants the engine's own kernels, so then it never bids less than they do. */
double gge_library_bid (const GgeStep *step, double estimate_ns);
