/* The Vulkan back end as the plan sees it. launch.h has an overview. */
#include "backends/backend.h"
#include "backends/loader.h"
#include "backends/vulkan/launch.h"
#include "base/available.h"
#include "base/i18n.h"

static GgeLoader loader = { .file_name = "gge-vulkan.so" };

static const GgeVkModule *
get_module (void)
{
  return (const GgeVkModule *) loader.module;
}

/* Once the process is exiting, calls fail and nothing is freed any more. */
static bool
enter (GgeError *error)
{
  return gge_loader_enter (&loader) ||
         (error && gge_error_set (error, GGE_ERROR_BACKEND, GGE_EXITING_MESSAGE));
}

/* Runs a statement that uses the module, unless that cannot be entered. */
#define INSIDE(error, statement)                                                                   \
  do                                                                                               \
    if (enter (error))                                                                             \
      {                                                                                            \
        statement;                                                                                 \
        gge_loader_leave (&loader);                                                                \
      }                                                                                            \
  while (0)

static int
list_with_reason (GgeDeviceInfo infos[GGE_MAX_DEVICES], GgeError *why_none)
{
  int count = 0;

  if (gge_loader_load (&loader, why_none))
    INSIDE (why_none, count = get_module ()->list (infos, why_none));
  return count;
}

static int
list (GgeDeviceInfo infos[GGE_MAX_DEVICES])
{
  GgeError ignored;

  return list_with_reason (infos, &ignored);
}

static bool
load (GgeError *error)
{
  GgeDeviceInfo infos[GGE_MAX_DEVICES];

  return list_with_reason (infos, error) > 0;
}

static const char *
get_version (void)
{
  return get_module ()->parent.get_version ();
}

static const char *
get_features (void)
{
  return get_module ()->parent.get_features ();
}

static GgeDevice *
open_device (GgeError *error)
{
  GgeDevice *device = NULL;

  if (!gge_loader_begin_start (error))
    return NULL;
  gge_loader_set_exit_hook (get_module ()->stop);
  INSIDE (error, device = get_module ()->open (error));
  gge_loader_end_start ();

  if (device)
    {
      device->klass = gge_backend_vulkan.device_class;
      device->backend_name = gge_backend_vulkan.name;
    }
  return device;
}

static void
close_device (GgeDevice *device)
{
  INSIDE (NULL, get_module ()->close (device));
}

/* A driver counts all of the host's memory, whatever other programs use of it. */
static uint64_t
get_budget (GgeDevice *device)
{
  uint64_t budget = 0;
  GgeError ignored;

  INSIDE (NULL, budget = get_module ()->get_budget (device));
  while (gge_vk_shares_memory (&device->info) && budget > 0 &&
         !gge_memory_check (budget, "", &ignored))
    budget = budget / 16 * 15;
  return budget;
}

static GgeDeviceBuffer *
new_buffer (GgeDevice *device, GgeMemoryUsage usage, GgeType type, uint64_t size, GgeError *error)
{
  bool takes_host_memory = usage == GGE_MEMORY_STAGING || gge_vk_shares_memory (&device->info);
  GgeDeviceBuffer *buffer = NULL;

  if (!takes_host_memory || gge_memory_check (size, N_ ("a buffer of the GPU"), error))
    INSIDE (error, buffer = get_module ()->new_buffer (device, usage, size, error));
  return buffer;
}

static void
free_buffer (GgeDevice *device, GgeDeviceBuffer *buffer)
{
  INSIDE (NULL, get_module ()->free_buffer (device, buffer));
}

static void *
map (GgeDevice *device, GgeDeviceBuffer *buffer)
{
  return get_module ()->map (buffer);
}

static bool
write_bytes (GgeDevice *device, GgePlace to, const void *from, size_t size, GgeError *error)
{
  bool ok = false;

  INSIDE (error, ok = get_module ()->write (device, to, from, size, error));
  return ok;
}

static bool
read_bytes (GgeDevice *device, GgePlace from, void *to, size_t size, GgeError *error)
{
  bool ok = false;

  INSIDE (error, ok = get_module ()->read (device, from, to, size, error));
  return ok;
}

/* Lowers a step before it has any memory, to learn whether and how it would run. */
typedef struct
{
  GgeVkLowering lowering;
  const char *refusal;
  double ns;
} Trial;

static const char *
try_launch (GgeVkLowering *lowering, GgeVkLaunch *launch)
{
  int64_t sides[GGE_VK_N_AXES];

  ((Trial *) lowering)->ns += lowering->traits->dispatch_ns + launch->ns;
  return gge_vk_cut (launch, lowering->traits, sides);
}

static Trial
try_step (GgeDevice *device, const GgeStep *step)
{
  GgeVkTraits traits = get_module ()->get_traits (device);
  Trial trial = { .lowering = { .traits = &traits, .step = step, .emit = try_launch } };

  trial.refusal = gge_vk_lower (&trial.lowering);
  trial.lowering.traits = NULL;
  return trial;
}

static const char *
decline (GgeDevice *device, const GgeStep *step)
{
  return try_step (device, step).refusal;
}

static double
cost (GgeDevice *device, const GgeStep *step)
{
  return try_step (device, step).ns;
}

static size_t
get_shared_size (GgeDevice *device, const GgeStep *step)
{
  return try_step (device, step).lowering.shared_size;
}

static GgeRecording *
record (GgeDevice *device, const GgeDeviceStep *steps, size_t n_steps, GgeJob *job)
{
  GgeRecording *recording = NULL;

  INSIDE (job->error, recording = gge_vk_record (get_module (), device, steps, n_steps, job));
  return recording;
}

static void
free_recording (GgeDevice *device, GgeRecording *recording)
{
  INSIDE (NULL, gge_vk_free_recording (get_module (), device, recording));
}

static bool
submit (GgeDevice *device, GgeRecording *recording, size_t piece, GgeError *error)
{
  bool ok = false;

  INSIDE (error,
          ok = get_module ()->submit (device, gge_vk_get_commands (recording), piece, error));
  return ok;
}

static bool
wait_for_piece (GgeDevice *device, GgeRecording *recording, size_t piece, GgeError *error)
{
  bool ok = false;

  INSIDE (error, ok = get_module ()->wait (device, gge_vk_get_commands (recording), piece, error));
  return ok && (piece + 1 < recording->n_pieces ||
                gge_vk_check_reports (get_module (), recording, error));
}

static const GgeDeviceClass device_class = {
  .list = list,
  .open = open_device,
  .close = close_device,
  .get_budget = get_budget,
  .new_buffer = new_buffer,
  .free_buffer = free_buffer,
  .map = map,
  .write = write_bytes,
  .read = read_bytes,
  .decline = decline,
  .cost = cost,
  .get_shared_size = get_shared_size,
  .record = record,
  .free_recording = free_recording,
  .submit = submit,
  .wait = wait_for_piece,
};

const GgeBackend gge_backend_vulkan = {
  .name = "vulkan",
  .load = load,
  .get_version = get_version,
  .get_features = get_features,
  .device_class = &device_class,
};
