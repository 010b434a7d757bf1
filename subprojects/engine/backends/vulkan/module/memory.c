/* Buffers. A driver may allow only 4,096 allocations, so small buffers share blocks. */
#include "backends/vulkan/module/private.h"
#include "base/i18n.h"
#include "base/macros.h"

#include <inttypes.h>
#include <stdlib.h>

#define MIB ((uint64_t) 1 << 20)
#define LOCAL VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
#define MAPPABLE (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)
#define CACHED VK_MEMORY_PROPERTY_HOST_CACHED_BIT

static VkResult
create_buffer (Device *device, uint64_t size, VkBuffer *buffer, VkMemoryRequirements *requirements)
{
  const VkBufferCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
    .size = size,
    .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
             VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
  };
  VkResult result = vkCreateBuffer (device->handle, &info, NULL, buffer);

  if (result == VK_SUCCESS)
    vkGetBufferMemoryRequirements (device->handle, *buffer, requirements);
  else
    *buffer = VK_NULL_HANDLE;
  return result;
}

/* Adds those of the types in @candidates that have the flags @wanted, and takes them out. Types with
 * flags beyond the basic ones are protected, or slow for the sake of debugging. */
static void
add_types (Pool *pool,
           const Adapter *adapter,
           uint32_t *candidates,
           VkMemoryPropertyFlags wanted,
           VkMemoryPropertyFlags unwanted)
{
  for (uint32_t i = 0; i < adapter->memory.memoryTypeCount; i++)
    {
      VkMemoryPropertyFlags flags = adapter->memory.memoryTypes[i].propertyFlags;

      if (*candidates >> i & 1 && (flags & wanted) == wanted &&
          !(flags & (unwanted | ~(LOCAL | MAPPABLE | CACHED))))
        {
          pool->types[pool->n_types++] = i;
          *candidates &= ~(1u << i);
        }
    }
}

/* Where memory is shared, the host writes weights straight to where they stay. A discrete GPU never
 * gets the host's memory, across the bus from which it would be slower than the CPU. */
bool
gge_vk_memory_init (Device *device, GgeError *error)
{
  const Adapter *adapter = &device->adapter;
  VkMemoryRequirements requirements;
  uint32_t candidates;
  VkBuffer probe;

  /* All buffers of one usage can have the same types. */
  if (!gge_vk_check (device, create_buffer (device, MIB, &probe, &requirements),
                     N_ ("make a buffer"), error))
    return false;
  vkDestroyBuffer (device->handle, probe, NULL);

  candidates = requirements.memoryTypeBits;
  if (gge_vk_shares_memory (&adapter->info))
    {
      add_types (&device->local, adapter, &candidates, LOCAL | MAPPABLE, 0);
      add_types (&device->local, adapter, &candidates, LOCAL, 0);
      add_types (&device->local, adapter, &candidates, MAPPABLE, 0);
    }
  else
    {
      add_types (&device->local, adapter, &candidates, LOCAL, MAPPABLE);
      if (device->local.n_types == 0)
        add_types (&device->local, adapter, &candidates, LOCAL, 0);
    }

  candidates = requirements.memoryTypeBits;
  add_types (&device->staging, adapter, &candidates, MAPPABLE | CACHED, 0);
  add_types (&device->staging, adapter, &candidates, MAPPABLE, 0);

  device->local.block_size = 64 * MIB;
  device->staging.block_size = 8 * MIB;
  return (device->local.n_types > 0 && device->staging.n_types > 0) ||
         gge_error_set (error, GGE_ERROR_BACKEND, _ ("%s has no memory that can be used"),
                        adapter->info.name);
}

/* The caller holds the lock. */
static uint64_t
get_test_budget (const Device *device)
{
  uint64_t limit = gge_vk_debug_get_number ("budget=", UINT64_MAX);

  return limit - GGE_MIN (limit, device->n_used);
}

uint64_t
gge_vk_get_budget (GgeDevice *base)
{
  Device *device = (Device *) base;
  const Adapter *adapter = &device->adapter;
  VkPhysicalDeviceMemoryBudgetPropertiesEXT heaps = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT,
  };
  uint64_t size = adapter->info.memory_size, allowed = 0, taken = 0, budget;
  uint32_t counted = 0;

  pthread_mutex_lock (&device->memory_lock);
  if (adapter->has_memory_budget)
    {
      vkGetPhysicalDeviceMemoryProperties2 (
          adapter->handle,
          &(VkPhysicalDeviceMemoryProperties2){
              .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, .pNext = &heaps });
      for (int i = 0; i < device->local.n_types; i++)
        {
          uint32_t heap = adapter->memory.memoryTypes[device->local.types[i]].heapIndex;

          if (!(counted >> heap & 1))
            {
              allowed += heaps.heapBudget[heap];
              taken += heaps.heapUsage[heap];
            }
          counted |= 1u << heap;
        }
    }
  else
    {
      /* What other programs hold is not known. */
      allowed = size - size / 8;
      taken = device->n_allocated;
    }

  /* The desktop needs room to open a window, and we for the unused ends of blocks. */
  taken += GGE_CLAMP (size / 16, 128 * MIB, 1024 * MIB);
  budget = GGE_MIN (allowed - GGE_MIN (allowed, taken), get_test_budget (device));
  pthread_mutex_unlock (&device->memory_lock);
  return budget;
}

static void
destroy_block (Device *device, Block *block)
{
  vkDestroyBuffer (device->handle, block->buffer, NULL);
  vkFreeMemory (device->handle, block->memory, NULL);
  free (block);
}

static VkResult
allocate_block (Device *device, Block *block)
{
  const Pool *pool = block->pool;
  VkMemoryAllocateInfo info = { .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO };
  VkMemoryRequirements requirements;
  VkResult result = create_buffer (device, block->size, &block->buffer, &requirements);
  VkMemoryPropertyFlags flags;

  if (result != VK_SUCCESS)
    return result;

  info.allocationSize = requirements.size;
  result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  for (int i = gge_vk_debug_is_due (FAULT_FAIL) ? pool->n_types : 0;
       i < pool->n_types && result == VK_ERROR_OUT_OF_DEVICE_MEMORY; i++)
    {
      const VkPhysicalDeviceMemoryProperties *memory = &device->adapter.memory;

      info.memoryTypeIndex = pool->types[i];
      if (info.allocationSize <=
          memory->memoryHeaps[memory->memoryTypes[pool->types[i]].heapIndex].size)
        result = vkAllocateMemory (device->handle, &info, NULL, &block->memory);
    }
  if (result != VK_SUCCESS)
    {
      block->memory = VK_NULL_HANDLE;
      return result;
    }

  result = vkBindBufferMemory (device->handle, block->buffer, block->memory, 0);
  flags = device->adapter.memory.memoryTypes[info.memoryTypeIndex].propertyFlags;
  if (result != VK_SUCCESS || (flags & MAPPABLE) != MAPPABLE ||
      (pool == &device->local && gge_vk_debug_find ("discrete")))
    return result;
  return vkMapMemory (device->handle, block->memory, 0, VK_WHOLE_SIZE, 0, (void **) &block->data);
}

static Block *
new_block (Device *device, Pool *pool, uint64_t size, GgeError *error)
{
  Block *block = gge_vk_alloc (sizeof *block, error);

  if (!block)
    return NULL;

  block->pool = pool;
  block->size = block->n_free = size <= pool->block_size / 4 ? pool->block_size : size;
  if (!gge_vk_check (device, allocate_block (device, block), N_ ("allocate a buffer"), error))
    {
      destroy_block (device, block);
      return NULL;
    }
  return block;
}

/* Puts @buffer into the first gap that is large enough. The caller holds the lock. */
static bool
place (Device *device, Block *block, GgeDeviceBuffer *buffer)
{
  GgeDeviceBuffer **link = &block->buffers;
  uint64_t offset = 0;

  if (block->n_free < buffer->size)
    return false;
  for (; *link && (*link)->offset - offset < buffer->size; link = &(*link)->next)
    offset = (*link)->offset + (*link)->size;
  if (block->size - offset < buffer->size)
    return false;

  *buffer = (GgeDeviceBuffer){ *link, block, offset, buffer->size };
  *link = buffer;
  block->n_free -= buffer->size;
  if (block->pool == &device->local)
    device->n_used += buffer->size;
  return true;
}

static bool
find_place (Device *device, Pool *pool, GgeDeviceBuffer *buffer, GgeError *error)
{
  Block *block;
  bool fits;

  pthread_mutex_lock (&device->memory_lock);
  fits = buffer->size <= device->adapter.max_allocation_size &&
         (pool != &device->local || buffer->size <= get_test_budget (device));
  for (block = pool->blocks; fits && block && !place (device, block, buffer);)
    block = block->next;
  pthread_mutex_unlock (&device->memory_lock);
  if (!fits)
    return gge_error_set (error, GGE_ERROR_MEMORY,
                          _ ("Out of memory: %s cannot hold a buffer of %" PRIu64 " bytes"),
                          device->adapter.info.name, buffer->size);
  if (block)
    return true;

  /* This can take long, so others may go on meanwhile. */
  if (!(block = new_block (device, pool, buffer->size, error)))
    return false;

  pthread_mutex_lock (&device->memory_lock);
  block->next = pool->blocks;
  pool->blocks = block;
  if (pool == &device->local)
    device->n_allocated += block->size;
  place (device, block, buffer);
  pthread_mutex_unlock (&device->memory_lock);
  return true;
}

GgeDeviceBuffer *
gge_vk_new_buffer (GgeDevice *base, GgeMemoryUsage usage, uint64_t size, GgeError *error)
{
  Device *device = (Device *) base;
  GgeDeviceBuffer *buffer = gge_vk_alloc (sizeof *buffer, error);

  if (!buffer)
    return NULL;

  buffer->size = (uint64_t) gge_round_up ((int64_t) size, GGE_DEVICE_ALIGNMENT);
  if (!find_place (device, usage == GGE_MEMORY_STAGING ? &device->staging : &device->local, buffer,
                   error))
    {
      free (buffer);
      return NULL;
    }
  if (usage == GGE_MEMORY_STATE && !gge_vk_zero (device, buffer, error))
    {
      gge_vk_free_buffer (base, buffer);
      return NULL;
    }
  return buffer;
}

void
gge_vk_free_buffer (GgeDevice *base, GgeDeviceBuffer *buffer)
{
  Device *device = (Device *) base;
  Block *block = buffer->block;
  GgeDeviceBuffer **link = &block->buffers;
  bool is_local = block->pool == &device->local, is_empty;

  pthread_mutex_lock (&device->memory_lock);
  while (*link != buffer)
    link = &(*link)->next;
  *link = buffer->next;
  block->n_free += buffer->size;
  device->n_used -= is_local ? buffer->size : 0;

  is_empty = block->buffers == NULL;
  if (is_empty)
    {
      Block **block_link = &block->pool->blocks;

      while (*block_link != block)
        block_link = &(*block_link)->next;
      *block_link = block->next;
      device->n_allocated -= is_local ? block->size : 0;
    }
  pthread_mutex_unlock (&device->memory_lock);

  if (is_empty)
    destroy_block (device, block);
  free (buffer);
}

void *
gge_vk_map (GgeDeviceBuffer *buffer)
{
  return buffer->block->data ? buffer->block->data + buffer->offset : NULL;
}
