/* The module's table, its one instance of Vulkan, and the opening of a device. */
#include "backends/vulkan/module/private.h"
#include "base/i18n.h"
#include "base/macros.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static VkInstance instance;
static pid_t instance_process;
static pthread_once_t described = PTHREAD_ONCE_INIT;
static char version[32];
static char features[64];

static pthread_mutex_t devices_lock = PTHREAD_MUTEX_INITIALIZER;
static Device *devices;

bool
gge_vk_check (Device *device, VkResult result, const char *action, GgeError *error)
{
  const char *name = device ? device->adapter.info.name : "Vulkan";

  switch (result)
    {
    case VK_SUCCESS:
      return true;
    case VK_ERROR_DEVICE_LOST:
      if (device && device->queue)
        gge_vk_queue_set_lost (device);
      return gge_error_set (error, GGE_ERROR_LOST, _ ("The GPU was lost (%s)"), name);
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_OUT_OF_POOL_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS:
    case VK_ERROR_MEMORY_MAP_FAILED:
      /* Translators: A device's name, and then an action such as “make a buffer”. */
      return gge_error_set (error, GGE_ERROR_MEMORY, _ ("Out of memory: %s could not %s"), name,
                            _ (action));
    default:
      /* Translators: A device's name, and then an action such as “make a buffer”. */
      return gge_error_set (error, GGE_ERROR_BACKEND, _ ("%s could not %s (VkResult %d)"), name,
                            _ (action), (int) result);
    }
}

void *
gge_vk_alloc (size_t size, GgeError *error)
{
  void *memory = gge_vk_debug_is_due (FAULT_FAIL) ? NULL : calloc (1, size);

  if (!memory)
    gge_error_set (error, GGE_ERROR_MEMORY, _ ("Out of memory for %zu bytes"), size);
  return memory;
}

/* The first of them is in @best. */
static int
find_devices (GgeDeviceInfo *infos, Adapter *best, GgeError *why_none)
{
  Adapter *adapters;
  int count;

  if (getpid () != instance_process)
    return gge_error_set (why_none, GGE_ERROR_BACKEND, _ ("Vulkan cannot be used after fork()"));
  if (!(adapters = calloc (GGE_MAX_DEVICES, sizeof *adapters)))
    return gge_vk_check (NULL, VK_ERROR_OUT_OF_HOST_MEMORY, N_ ("list its devices"), why_none);

  count = gge_vk_find_adapters (instance, adapters, why_none);
  for (int i = 0; infos && i < count; i++)
    infos[i] = adapters[i].info;
  if (best)
    *best = adapters[0];
  free (adapters);
  return count;
}

static int
list (GgeDeviceInfo infos[GGE_MAX_DEVICES], GgeError *why_none)
{
  return find_devices (infos, NULL, why_none);
}

/* exit() destroys the driver's compiler, which must not be at work then. Some drivers, such as
 * lavapipe, also compile while they run what was submitted. */
static void
stop (void)
{
  if (getpid () != instance_process)
    return;

  gge_vk_stop_compilers ();
  pthread_mutex_lock (&devices_lock);
  for (Device *device = devices; device; device = device->next)
    gge_vk_queue_set_lost (device);
  pthread_mutex_unlock (&devices_lock);
}

static void
close_device (GgeDevice *base)
{
  Device *device = (Device *) base;
  Device **link = &devices;

  pthread_mutex_lock (&devices_lock);
  while (*link && *link != device)
    link = &(*link)->next;
  if (*link)
    *link = device->next;
  pthread_mutex_unlock (&devices_lock);

  if (device->handle)
    {
      gge_vk_pipelines_clear (device);
      gge_vk_queue_clear (device);
      vkDestroyDevice (device->handle, NULL);
    }
  pthread_mutex_destroy (&device->queue_lock);
  pthread_mutex_destroy (&device->copy_lock);
  pthread_mutex_destroy (&device->memory_lock);
  free (device);
}

static GgeDevice *
open_device (GgeError *error)
{
  Device *device = gge_vk_alloc (sizeof *device, error);

  if (!device)
    return NULL;

  pthread_mutex_init (&device->queue_lock, NULL);
  pthread_mutex_init (&device->copy_lock, NULL);
  pthread_mutex_init (&device->memory_lock, NULL);
  if (find_devices (NULL, &device->adapter, error) == 0 ||
      !gge_vk_check (device, gge_vk_create_device (&device->adapter, &device->handle),
                     N_ ("be opened"), error) ||
      !gge_vk_memory_init (device, error) || !gge_vk_queue_init (device, error) ||
      !gge_vk_pipelines_init (device, error))
    {
      close_device (&device->parent);
      return NULL;
    }

  pthread_mutex_lock (&devices_lock);
  device->next = devices;
  devices = device;
  pthread_mutex_unlock (&devices_lock);

  /* For an exit() on another thread than the main one. Handlers run in reverse, so this comes before
   * those that the driver has registered so far. */
  atexit (stop);

  device->parent.info = device->adapter.info;
  device->parent.max_buffer_size = device->adapter.max_allocation_size;
  device->parent.round_trip_ns = 50000;
  device->parent.transfer_ns = 0.25;
  return &device->parent;
}

static bool
names_variant (const char *value, const char *name)
{
  return strncmp (value, name, strlen (name)) == 0;
}

static GgeVkTraits
get_traits (GgeDevice *device)
{
  const Adapter *adapter = &((Device *) device)->adapter;
  const char *variant = gge_vk_debug_find ("variant=");
  GgeVkTraits traits = adapter->traits;

  /* A variant that the device only emulates is slower than the plain one. */
  traits.uses_integer_dot &=
      variant ? names_variant (variant, "integer-dot") : adapter->has_fast_integer_dot;
  if (variant ? !names_variant (variant, "cooperative-matrix")
              : adapter->info.kind == GGE_DEVICE_SOFTWARE)
    traits.matrix_m = 0;
  traits.range = GGE_MIN (traits.range, gge_vk_debug_get_number ("range=", UINT64_MAX));
  if (gge_vk_debug_find ("discrete"))
    {
      traits.is_large = true;
      traits.alignment = GGE_DEVICE_ALIGNMENT; /* the most that a device may ask for */
    }
  return traits;
}

static void
describe_best_device (void)
{
  Adapter best = { 0 };
  GgeError ignored;
  uint32_t api;

  find_devices (NULL, &best, &ignored);
  api = best.properties.apiVersion;
  snprintf (version, sizeof version, "%u.%u.%u", VK_API_VERSION_MAJOR (api),
            VK_API_VERSION_MINOR (api), VK_API_VERSION_PATCH (api));
  snprintf (features, sizeof features, "subgroups%s%s",
            best.traits.uses_integer_dot ? " integer-dot" : "",
            best.traits.matrix_m > 0 ? " cooperative-matrix" : "");
}

static const char *
get_version (void)
{
  pthread_once (&described, describe_best_device);
  return version;
}

static const char *
get_features (void)
{
  pthread_once (&described, describe_best_device);
  return features;
}

static void
create_instance (void)
{
  const VkApplicationInfo application = {
    .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
    .pEngineName = "ggml-gobject",
    .apiVersion = VK_API_VERSION_1_3,
  };
  const VkInstanceCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
    .pApplicationInfo = &application,
  };

  gge_vk_debug_init ();
  instance_process = getpid ();
  if (vkCreateInstance (&info, NULL, &instance) != VK_SUCCESS)
    instance = VK_NULL_HANDLE;
}

/* The drivers are loaded here, so that exit() waits for our callers before it destroys their data. */
const GgeModule *
gge_module_open (const char **problem)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static const GgeVkModule module = {
    .parent = { GGE_VERSION, get_version, get_features, INT_MAX },
    .list = list,
    .open = open_device,
    .close = close_device,
    .stop = stop,
    .get_traits = get_traits,
    .get_budget = gge_vk_get_budget,
    .new_buffer = gge_vk_new_buffer,
    .free_buffer = gge_vk_free_buffer,
    .map = gge_vk_map,
    .write = gge_vk_write,
    .read = gge_vk_read,
    .request_pipeline = gge_vk_request_pipeline,
    .await_pipeline = gge_vk_await_pipeline,
    .new_list = gge_vk_new_list,
    .add_piece = gge_vk_add_piece,
    .free_list = gge_vk_free_list,
    .submit = gge_vk_submit,
    .wait = gge_vk_wait,
  };

  pthread_once (&once, create_instance);
  if (!instance)
    *problem = _ ("no Vulkan driver is installed, or none starts");
  return instance ? &module.parent : NULL;
}
