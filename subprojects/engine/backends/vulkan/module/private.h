/* The inside of gge-vulkan.so. */
#pragma once

#include "backends/vulkan/module.h"

#include <limits.h>
#include <pthread.h>
#include <vulkan/vulkan.h>

/* A physical device that has all that the shaders need. */
typedef struct
{
  VkPhysicalDevice handle;
  GgeDeviceInfo info;
  VkPhysicalDeviceProperties properties;
  VkPhysicalDeviceMemoryProperties memory;
  uint64_t max_allocation_size;
  uint32_t queue_family;
  bool has_memory_budget;
  bool has_global_priority;
  bool has_fast_integer_dot;
  GgeVkTraits traits; /* with every variant that it can run */
} Adapter;

/* The memory types to try for one purpose, best first. */
typedef struct
{
  uint32_t types[VK_MAX_MEMORY_TYPES];
  int n_types;
  uint64_t block_size;
  struct Block *blocks;
} Pool;

/* One allocation, all of it bound to one VkBuffer. */
typedef struct Block
{
  struct Block *next;
  Pool *pool;
  VkDeviceMemory memory;
  VkBuffer buffer;
  uint64_t size;
  uint64_t n_free;
  char *data;               /* NULL unless it is mapped */
  GgeDeviceBuffer *buffers; /* by rising offset */
} Block;

struct GgeDeviceBuffer
{
  GgeDeviceBuffer *next;
  Block *block;
  uint64_t offset;
  uint64_t size;
};

/* A driver may signal the fence of work that it has dropped, when it has reset the device. So the
 * last command of each submission also leaves a mark. */
typedef struct
{
  VkFence handle;
  GgeDeviceBuffer *mark;
} Fence;

#define N_PIPELINE_BUCKETS 256

typedef struct Device
{
  GgeDevice parent;
  struct Device *next; /* of those that are open */
  Adapter adapter;
  VkDevice handle;

  pthread_mutex_t queue_lock;
  VkQueue queue;
  atomic_bool is_lost;

  /* For copies outside recordings. Held while one runs. */
  pthread_mutex_t copy_lock;
  VkCommandPool copy_pool;
  VkCommandBuffer copy_commands;
  Fence copy_fence;
  GgeDeviceBuffer *copy_buffer;

  pthread_mutex_t memory_lock;
  Pool local, staging;
  uint64_t n_allocated; /* bytes in the blocks of @local */
  uint64_t n_used;      /* those that buffers have */

  VkDescriptorSetLayout set_layout;
  VkPipelineLayout pipeline_layout;
  VkPipelineCache pipeline_cache;
  char cache_path[PATH_MAX];
  size_t cache_size; /* as it is in the file */

  /* Under the lock of pipelines.c. */
  GgeVkPipeline *pipelines[N_PIPELINE_BUCKETS];
  GgeVkPipeline *waiting, **waiting_end;
  int n_compilers;
} Device;

/* module.c */

/* Returns true for VK_SUCCESS. @action completes "could not". @device may be NULL. */
bool gge_vk_check (Device *device, VkResult result, const char *action, GgeError *error);
/* Zeroed memory, or NULL with @error. */
void *gge_vk_alloc (size_t size, GgeError *error);

/* adapter.c */

/* Those that may be used, best first. */
int
gge_vk_find_adapters (VkInstance instance, Adapter adapters[GGE_MAX_DEVICES], GgeError *why_none);
VkResult gge_vk_create_device (const Adapter *adapter, VkDevice *handle);

/* debug.c: the switches of GGML_GOBJECT_VULKAN_DEBUG, which are for tests. */

typedef enum
{
  FAULT_LOSE,
  FAULT_DROP,
  FAULT_FAIL,
  N_FAULTS
} Fault;

void gge_vk_debug_init (void);
/* What follows @name in the list, up to a comma or the end; NULL if it is not there. */
const char *gge_vk_debug_find (const char *name);
uint64_t gge_vk_debug_get_number (const char *name, uint64_t fallback);
/* Counts one chance for @fault. */
bool gge_vk_debug_is_due (Fault fault);

/* memory.c */

bool gge_vk_memory_init (Device *device, GgeError *error);
uint64_t gge_vk_get_budget (GgeDevice *base);
GgeDeviceBuffer *
gge_vk_new_buffer (GgeDevice *base, GgeMemoryUsage usage, uint64_t size, GgeError *error);
void gge_vk_free_buffer (GgeDevice *base, GgeDeviceBuffer *buffer);
void *gge_vk_map (GgeDeviceBuffer *buffer);

/* queue.c */

bool gge_vk_queue_init (Device *device, GgeError *error);
void gge_vk_queue_clear (Device *device);
/* A fence that has failed to be made must be cleared too. */
bool gge_vk_fence_init (Device *device, Fence *fence, GgeError *error);
void gge_vk_fence_clear (Device *device, Fence *fence);
/* Ends commands that will be submitted with @fence. */
bool
gge_vk_end_commands (Device *device, VkCommandBuffer commands, const Fence *fence, GgeError *error);
bool
gge_vk_queue_submit (Device *device, VkCommandBuffer commands, const Fence *fence, GgeError *error);
bool gge_vk_queue_wait (Device *device, const Fence *fence, GgeError *error);
/* Waits until the device has let go of all its work, so that everything may be freed. */
void gge_vk_queue_set_lost (Device *device);
bool gge_vk_write (GgeDevice *base, GgePlace to, const void *from, size_t size, GgeError *error);
bool gge_vk_read (GgeDevice *base, GgePlace from, void *to, size_t size, GgeError *error);
bool gge_vk_zero (Device *device, GgeDeviceBuffer *buffer, GgeError *error);

/* commands.c */

typedef enum
{
  BARRIER_DISPATCHES, /* only dispatches come before and after */
  BARRIER_ALL,
  BARRIER_HOST, /* the host is to read what copies have written */
} Barrier;

void gge_vk_put_barrier (VkCommandBuffer commands, Barrier barrier);
/* A copy, or zeros. */
void gge_vk_put_transfer (VkCommandBuffer commands, const GgeVkCommand *command);

/* The pool may have been made even if this fails. */
bool gge_vk_new_command_buffers (Device *device,
                                 VkCommandPool *pool,
                                 VkCommandBuffer *buffers,
                                 size_t n_buffers,
                                 GgeError *error);

GgeVkCommandList *gge_vk_new_list (GgeDevice *base,
                                   size_t n_pieces,
                                   size_t n_dispatches,
                                   GgeDeviceBuffer *params,
                                   GgeError *error);
bool gge_vk_add_piece (GgeDevice *base,
                       GgeVkCommandList *list,
                       const GgeVkCommand *commands,
                       size_t n_commands,
                       GgeError *error);
void gge_vk_free_list (GgeDevice *base, GgeVkCommandList *list);
bool gge_vk_submit (GgeDevice *device, GgeVkCommandList *list, size_t piece, GgeError *error);
bool gge_vk_wait (GgeDevice *device, GgeVkCommandList *list, size_t piece, GgeError *error);

/* pipelines.c */

bool gge_vk_pipelines_init (Device *device, GgeError *error);
void gge_vk_pipelines_clear (Device *device);
/* Waits for what is being compiled. Nothing is compiled afterwards. */
void gge_vk_stop_compilers (void);
GgeVkPipeline *
gge_vk_request_pipeline (GgeDevice *base, const GgeVkPipelineKey *key, GgeError *error);
bool
gge_vk_await_pipeline (GgeDevice *device, GgeVkPipeline *pipeline, bool *ready, GgeError *error);
VkPipeline gge_vk_pipeline_get_handle (const GgeVkPipeline *pipeline);

/* pipeline-cache.c. The file only saves time, so nothing about it is an error. */

VkResult gge_vk_load_pipeline_cache (Device *device);
void gge_vk_save_pipeline_cache (Device *device);
uint64_t gge_vk_hash (uint64_t seed, const void *data, size_t size);

/* spirv.c */

typedef struct
{
  const uint32_t *code;
  size_t size;
} Spirv;

extern const Spirv gge_vk_spirv[GGE_VK_N_SHADERS];
