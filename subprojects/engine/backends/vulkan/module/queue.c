/* The device's one queue, and the copies that go through it outside recordings. */
#include "backends/vulkan/module/private.h"
#include "base/i18n.h"
#include "base/macros.h"

#include <string.h>

#define MARK 1

bool
gge_vk_fence_init (Device *device, Fence *fence, GgeError *error)
{
  const VkFenceCreateInfo info = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };
  VkFence handle;

  if (!gge_vk_check (device, vkCreateFence (device->handle, &info, NULL, &handle),
                     N_ ("make a fence"), error))
    return false;
  fence->handle = handle;
  fence->mark = gge_vk_new_buffer (&device->parent, GGE_MEMORY_STAGING, sizeof (uint32_t), error);
  return fence->mark != NULL;
}

void
gge_vk_fence_clear (Device *device, Fence *fence)
{
  vkDestroyFence (device->handle, fence->handle, NULL);
  if (fence->mark)
    gge_vk_free_buffer (&device->parent, fence->mark);
}

static volatile uint32_t *
get_mark (const Fence *fence)
{
  return gge_vk_map (fence->mark);
}

bool
gge_vk_end_commands (Device *device, VkCommandBuffer commands, const Fence *fence, GgeError *error)
{
  gge_vk_put_barrier (commands, BARRIER_ALL);
  vkCmdFillBuffer (commands, fence->mark->block->buffer, fence->mark->offset, sizeof (uint32_t),
                   MARK);
  gge_vk_put_barrier (commands, BARRIER_HOST);
  return gge_vk_check (device, vkEndCommandBuffer (commands), N_ ("record commands"), error);
}

bool
gge_vk_queue_init (Device *device, GgeError *error)
{
  vkGetDeviceQueue (device->handle, device->adapter.queue_family, 0, &device->queue);
  return gge_vk_new_command_buffers (device, &device->copy_pool, &device->copy_commands, 1,
                                     error) &&
         gge_vk_fence_init (device, &device->copy_fence, error) &&
         (device->copy_buffer =
              gge_vk_new_buffer (&device->parent, GGE_MEMORY_STAGING, GGE_MAX_COPY_SIZE, error));
}

void
gge_vk_queue_clear (Device *device)
{
  if (device->copy_buffer)
    gge_vk_free_buffer (&device->parent, device->copy_buffer);
  gge_vk_fence_clear (device, &device->copy_fence);
  vkDestroyCommandPool (device->handle, device->copy_pool, NULL);
}

void
gge_vk_queue_set_lost (Device *device)
{
  pthread_mutex_lock (&device->queue_lock);
  if (!atomic_exchange (&device->is_lost, true))
    vkQueueWaitIdle (device->queue);
  pthread_mutex_unlock (&device->queue_lock);
}

bool
gge_vk_queue_submit (Device *device, VkCommandBuffer commands, const Fence *fence, GgeError *error)
{
  const VkSubmitInfo info = {
    .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
    .commandBufferCount = gge_vk_debug_is_due (FAULT_DROP) ? 0 : 1,
    .pCommandBuffers = &commands,
  };
  VkResult result = VK_ERROR_DEVICE_LOST;

  *get_mark (fence) = 0;
  pthread_mutex_lock (&device->queue_lock);
  if (!device->is_lost && !gge_vk_debug_is_due (FAULT_LOSE) &&
      (result = vkResetFences (device->handle, 1, &fence->handle)) == VK_SUCCESS)
    result = vkQueueSubmit (device->queue, 1, &info, fence->handle);
  pthread_mutex_unlock (&device->queue_lock);
  return gge_vk_check (device, result, N_ ("submit work"), error);
}

/* The driver ends work that hangs. After any failure the work may still be running, so the device is
 * of no further use. */
bool
gge_vk_queue_wait (Device *device, const Fence *fence, GgeError *error)
{
  VkResult result;

  do
    result = vkWaitForFences (device->handle, 1, &fence->handle, VK_TRUE, UINT64_MAX);
  while (result == VK_TIMEOUT);
  if (result != VK_SUCCESS || device->is_lost || *get_mark (fence) != MARK)
    result = VK_ERROR_DEVICE_LOST;
  return gge_vk_check (device, result, N_ ("finish its work"), error);
}

/* The caller holds the lock for copies. */
static bool
run_transfer (Device *device, const GgeVkCommand *command, GgeError *error)
{
  const VkCommandBufferBeginInfo begin = {
    .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
    .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
  };
  VkCommandBuffer commands = device->copy_commands;

  if (!gge_vk_check (device, vkResetCommandPool (device->handle, device->copy_pool, 0),
                     N_ ("record a copy"), error) ||
      !gge_vk_check (device, vkBeginCommandBuffer (commands, &begin), N_ ("record a copy"), error))
    return false;

  gge_vk_put_barrier (commands, BARRIER_ALL);
  gge_vk_put_transfer (commands, command);
  return gge_vk_end_commands (device, commands, &device->copy_fence, error) &&
         gge_vk_queue_submit (device, commands, &device->copy_fence, error) &&
         gge_vk_queue_wait (device, &device->copy_fence, error);
}

static bool
copy (Device *device, GgePlace to, GgePlace from, size_t size, GgeError *error)
{
  const GgeVkCommand command = {
    .kind = GGE_VK_COPY,
    .ranges[0] = { from.buffer, from.offset, size },
    .ranges[GGE_VK_SLOT_OUT] = { to.buffer, to.offset, size },
  };

  return run_transfer (device, &command, error);
}

bool
gge_vk_write (GgeDevice *base, GgePlace to, const void *from, size_t size, GgeError *error)
{
  Device *device = (Device *) base;
  char *mapped = gge_vk_map (to.buffer);
  bool ok;

  if (mapped)
    {
      memcpy (mapped + to.offset, from, size);
      return true;
    }

  pthread_mutex_lock (&device->copy_lock);
  memcpy (gge_vk_map (device->copy_buffer), from, size);
  ok = copy (device, to, (GgePlace){ device->copy_buffer, 0 }, size, error);
  pthread_mutex_unlock (&device->copy_lock);
  return ok;
}

/* Even shared memory is read through a copy, since the host's view of it is mostly not cached. */
bool
gge_vk_read (GgeDevice *base, GgePlace from, void *to, size_t size, GgeError *error)
{
  Device *device = (Device *) base;
  bool ok;

  pthread_mutex_lock (&device->copy_lock);
  ok = copy (device, (GgePlace){ device->copy_buffer, 0 }, from, size, error);
  if (ok)
    memcpy (to, gge_vk_map (device->copy_buffer), size);
  pthread_mutex_unlock (&device->copy_lock);
  return ok;
}

bool
gge_vk_zero (Device *device, GgeDeviceBuffer *buffer, GgeError *error)
{
  uint64_t most = (uint64_t) device->adapter.traits.bytes_per_ns << 20;
  bool ok = true;

  for (uint64_t done = 0; ok && done < buffer->size; done += most)
    {
      const GgeVkCommand command = {
        .kind = GGE_VK_ZERO,
        .ranges[GGE_VK_SLOT_OUT] = { buffer, done, GGE_MIN (most, buffer->size - done) },
      };

      pthread_mutex_lock (&device->copy_lock);
      ok = run_transfer (device, &command, error);
      pthread_mutex_unlock (&device->copy_lock);
    }
  return ok;
}
