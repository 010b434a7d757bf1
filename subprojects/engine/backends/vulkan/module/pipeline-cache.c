/* Keeps the driver's pipeline cache in the user's cache folder, in a file for each model of GPU.
 *
 * Drivers trust these bytes. So the file starts with a hash of them, which also covers the shaders
 * and the driver's version, and a file that does not match it is left unread. */
#include "backends/vulkan/module/private.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A cache that has outgrown this is started anew. */
#define MAX_SIZE (64 << 20)

/* FNV-1a. */
uint64_t
gge_vk_hash (uint64_t seed, const void *data, size_t size)
{
  uint64_t hash = seed ^ 0xcbf29ce484222325;

  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const uint8_t *) data)[i]) * 0x100000001b3;
  return hash;
}

static uint64_t
seal (const Device *device, const void *data, size_t size)
{
  const VkPhysicalDeviceProperties *properties = &device->adapter.properties;
  uint64_t hash =
      gge_vk_hash (properties->driverVersion, properties->pipelineCacheUUID, VK_UUID_SIZE);

  for (int i = 0; i < GGE_VK_N_SHADERS; i++)
    hash = gge_vk_hash (hash, gge_vk_spirv[i].code, gge_vk_spirv[i].size);
  return gge_vk_hash (hash, data, size);
}

/* Leaves the path empty if there is no cache folder. */
static void
find_path (Device *device)
{
  const VkPhysicalDeviceProperties *properties = &device->adapter.properties;
  const char *folder = secure_getenv ("XDG_CACHE_HOME"), *below = "";

  if (!folder || folder[0] != '/')
    {
      folder = secure_getenv ("HOME");
      below = "/.cache";
    }
  if (!folder || folder[0] != '/' ||
      snprintf (device->cache_path, PATH_MAX, "%s%s/ggml-gobject/vulkan/%04x-%04x", folder, below,
                properties->vendorID, properties->deviceID) >= PATH_MAX)
    device->cache_path[0] = '\0';
}

/* Returns the hash followed by @size bytes, or NULL. */
static uint64_t *
read_file (const Device *device, size_t *size)
{
  int fd = open (device->cache_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  uint64_t *contents = NULL;
  struct stat status;

  if (fd < 0)
    return NULL;

  if (fstat (fd, &status) == 0 && status.st_size > (off_t) sizeof *contents &&
      status.st_size <= MAX_SIZE && (contents = malloc ((size_t) status.st_size)))
    {
      *size = (size_t) status.st_size - sizeof *contents;
      if (read (fd, contents, (size_t) status.st_size) != status.st_size ||
          contents[0] != seal (device, contents + 1, *size))
        {
          free (contents);
          contents = NULL;
        }
    }
  close (fd);
  return contents;
}

VkResult
gge_vk_load_pipeline_cache (Device *device)
{
  VkPipelineCacheCreateInfo info = { .sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO };
  uint64_t *contents;
  VkResult result;
  size_t size;

  find_path (device);
  if ((contents = read_file (device, &size)))
    {
      info.initialDataSize = device->cache_size = size;
      info.pInitialData = contents + 1;
    }
  result = vkCreatePipelineCache (device->handle, &info, NULL, &device->pipeline_cache);
  free (contents);
  return result;
}

static void
write_file (const char *path, const void *contents, size_t size)
{
  char temporary[PATH_MAX + 8];
  bool ok;
  int fd;

  snprintf (temporary, sizeof temporary, "%s.XXXXXX", path);
  for (char *slash = temporary; (slash = strchr (slash + 1, '/'));)
    {
      *slash = '\0';
      mkdir (temporary, 0700);
      *slash = '/';
    }

  if ((fd = mkostemp (temporary, O_CLOEXEC)) < 0)
    return;
  ok = write (fd, contents, size) == (ssize_t) size;
  if (close (fd) != 0 || !ok || rename (temporary, path) != 0)
    unlink (temporary);
}

/* Called by one thread at a time. A cache only grows, so one of the same size has nothing new. */
void
gge_vk_save_pipeline_cache (Device *device)
{
  uint64_t *contents;
  size_t size;

  if (!device->cache_path[0] ||
      vkGetPipelineCacheData (device->handle, device->pipeline_cache, &size, NULL) != VK_SUCCESS ||
      size == device->cache_size || !(contents = malloc (sizeof *contents + size)))
    return;

  if (vkGetPipelineCacheData (device->handle, device->pipeline_cache, &size, contents + 1) ==
      VK_SUCCESS)
    {
      contents[0] = seal (device, contents + 1, size);
      write_file (device->cache_path, contents, sizeof *contents + size);
      device->cache_size = size;
    }
  free (contents);
}
