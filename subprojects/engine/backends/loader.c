#include "backends/loader.h"

#include "backends/backends-config.h"
#include "base/i18n.h"
#include "base/macros.h"
#include "kernels/cpu.h"
#include "ops/registry.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define NAP_NS 100000
/* After fork(), the callers that exit() waits for may not exist. */
#define MAX_EXIT_NAPS 2000
#define MAX_START_NAPS 50000

/* Where modules lie, seen from the file that holds the engine. */
static const char *const places[] = {
  GGE_MODULE_DIR_NAME,              /* the installed library */
  "../subprojects/engine/backends", /* the library in its build tree */
  "../subprojects/engine/backends/vulkan",
  "../backends", /* the engine's own tests */
  "../backends/vulkan",
};

static char origin[PATH_MAX];
static atomic_bool exiting;
static atomic_int n_all_callers;
static atomic_int n_starters, starting_process, exiting_thread;
static void (*_Atomic exit_hook) (void);

/* The name may be relative to a working directory that the host leaves later. */
__attribute__ ((constructor)) static void
find_origin (void)
{
  Dl_info info;

  if (dladdr (origin, &info) && info.dli_fname && realpath (info.dli_fname, origin))
    *strrchr (origin, '/') = '\0';
  else
    origin[0] = '\0';
}

static bool
find_in (const char *folder, const char *place, const char *file_name, char path[PATH_MAX])
{
  return folder[0] && snprintf (path, PATH_MAX, "%s/%s/%s", folder, place, file_name) < PATH_MAX &&
         access (path, F_OK) == 0;
}

static bool
find_module (const char *file_name, char path[PATH_MAX], GgeError *error)
{
  const char *folder = secure_getenv ("GGML_GOBJECT_BACKEND_DIR");

  if (folder && folder[0])
    return find_in (folder, ".", file_name, path) ||
           gge_error_set (error, GGE_ERROR_BACKEND, _ ("%s is not in GGML_GOBJECT_BACKEND_DIR"),
                          file_name);

  for (size_t i = 0; i < GGE_N_ELEMENTS (places); i++)
    if (find_in (origin, places[i], file_name, path))
      return true;
  return gge_error_set (error, GGE_ERROR_BACKEND, _ ("%s/%s is not installed"), places[0],
                        file_name);
}

static void
nap (void)
{
  nanosleep (&(struct timespec){ .tv_nsec = NAP_NS }, NULL);
}

static void
wait_for_callers (void)
{
  exiting = true;
  for (int i = 0; n_all_callers > 0 && i < MAX_EXIT_NAPS; i++)
    nap ();
}

/* A library registers exit handlers as it starts, and a driver's compiler at any time. They would run
 * before ours and destroy what is in use. Only the exiting thread's destructors come earlier still. */
#ifdef __GLIBC__
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming) */
extern int __cxa_thread_atexit_impl (void (*func) (void *), void *data, void *library);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming) */

static void
prepare_for_exit (void *data)
{
  exiting_thread = gettid ();
  for (int i = 0; starting_process == getpid () && n_starters > 0 && i < MAX_START_NAPS; i++)
    nap ();
  if (exit_hook)
    exit_hook ();
}

__attribute__ ((constructor)) static void
watch_main_thread (void)
{
  if (gettid () == getpid ())
    __cxa_thread_atexit_impl (prepare_for_exit, NULL, origin);
}
#endif

bool
gge_loader_begin_start (GgeError *error)
{
  starting_process = getpid ();
  n_starters++;
  if (exiting_thread == 0 || exiting_thread == gettid ())
    return true;
  n_starters--;
  return gge_error_set (error, GGE_ERROR_BACKEND, GGE_EXITING_MESSAGE);
}

void
gge_loader_end_start (void)
{
  n_starters--;
}

void
gge_loader_set_exit_hook (void (*stop) (void))
{
  exit_hook = stop;
}

static bool
load (GgeLoader *loader, GgeError *error)
{
  const GgeModule *(*open_module) (const char **problem);
  const char *problem = _ ("it belongs to another version");
  const GgeModule *module;
  char path[PATH_MAX];
  void *handle;

  if (!find_module (loader->file_name, path, error))
    return false;

  /* Threads that race to here get the same handle, and the same table. */
  handle = dlopen (path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (!handle)
    return gge_error_set (error, GGE_ERROR_BACKEND, "%s", dlerror ());

  *(void **) &open_module = dlsym (handle, "gge_module_open");
  module = open_module ? open_module (&problem) : NULL;
  if (!module || strcmp (module->engine_version, GGE_VERSION) != 0)
    return gge_error_set (error, GGE_ERROR_BACKEND, _ ("%s is of no use: %s"), loader->file_name,
                          problem);

  /* Registered after the library's destructors, so it runs before them. */
  if (!atomic_exchange (&loader->module, module))
    atexit (wait_for_callers);
  return true;
}

bool
gge_loader_load (GgeLoader *loader, GgeError *error)
{
  bool is_loaded = loader->module != NULL;

  if (!is_loaded && gge_loader_begin_start (error))
    {
      is_loaded = load (loader, error);
      gge_loader_end_start ();
    }
  return is_loaded;
}

bool
gge_loader_enter (GgeLoader *loader)
{
  const GgeModule *module = loader->module;

  while (atomic_fetch_add (&loader->n_callers, 1) >= module->max_callers)
    {
      loader->n_callers--;
      nap ();
    }

  n_all_callers++;
  if (!exiting)
    return true;
  gge_loader_leave (loader);
  return false;
}

void
gge_loader_leave (GgeLoader *loader)
{
  n_all_callers--;
  loader->n_callers--;
}

/* A model's logits must not depend on how many rows share its batch, and so neither may the choice
 * of who computes its layers. Its activations lie in rows, and are never BF16. */
static bool
may_be_a_layer (const GgeStep *step)
{
  if (step->op == &gge_op_matmul)
    return step->inputs[1]->constant && gge_step_input (step, 0)->type != GGE_TYPE_BF16 &&
           gge_view_has_rows (gge_step_input (step, 0));
  return step->op == &gge_op_softmax || step->op == &gge_op_layer_norm;
}

double
gge_library_bid (const GgeStep *step, double estimate_ns)
{
  /* Estimates are rough, and loading a library takes milliseconds and megabytes: it has to
   * promise a clear gain. */
  double bid_ns = estimate_ns * 1.05 + 2000;

  /* Detection is slow under a hypervisor. */
  static atomic_int detected = -1;

  if (detected < 0)
    detected = (int) gge_cpu_detect ();
  return (int) gge_cpu_get_level () < detected || may_be_a_layer (step)
             ? GGE_MAX (bid_ns, gge_step_get_cost (step))
             : bid_ns;
}
