/* Which physical devices can be used, what they can do, and which features are enabled on them. */
#include "backends/vulkan/module/private.h"
#include "base/i18n.h"
#include "base/macros.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEVICE_VARIABLE "GGML_GOBJECT_VULKAN_DEVICE"
#define GIB ((uint64_t) 1 << 30)
/* So that a shader's offsets fit 32 bits, also in elements of the smallest type. */
#define MAX_RANGE (GIB / 2)
#define MAX_QUEUE_FAMILIES 16

typedef struct
{
  VkPhysicalDeviceFeatures2 base;
  VkPhysicalDeviceVulkan11Features v11;
  VkPhysicalDeviceVulkan12Features v12;
  VkPhysicalDeviceVulkan13Features v13;
#if GGE_VK_COOPERATIVE_MATRIX
  VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrix;
#endif
} Features;

typedef struct
{
  VkPhysicalDeviceProperties2 base;
  VkPhysicalDeviceVulkan11Properties v11;
  VkPhysicalDeviceVulkan12Properties v12;
  VkPhysicalDeviceVulkan13Properties v13;
} Properties;

static bool
has_vulkan_13 (const Adapter *adapter)
{
  return adapter->properties.apiVersion >= VK_API_VERSION_1_3;
}

/* A chain with all features off. It may hold only what the device knows. */
static void
init_features (Features *self, const Adapter *adapter, bool has_matrix)
{
  *self = (Features){
    .base = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &self->v11 },
    .v11 = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &self->v12 },
    .v12 = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
             .pNext = has_vulkan_13 (adapter) ? &self->v13 : NULL },
    .v13 = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES },
  };
#if GGE_VK_COOPERATIVE_MATRIX
  self->matrix.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR;
  self->v13.pNext = has_matrix ? &self->matrix : NULL;
#endif
}

static void
read_properties (Properties *self, const Adapter *adapter)
{
  *self = (Properties){
    .base = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &self->v11 },
    .v11 = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES,
             .pNext = &self->v12 },
    .v12 = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES,
             .pNext = has_vulkan_13 (adapter) ? &self->v13 : NULL },
    .v13 = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES },
  };
  vkGetPhysicalDeviceProperties2 (adapter->handle, &self->base);
}

/* Returns whether there are cooperative matrices. */
static bool
read_extensions (Adapter *adapter)
{
  VkExtensionProperties *extensions;
  bool has_matrix = false;
  uint32_t count = 0;

  vkEnumerateDeviceExtensionProperties (adapter->handle, NULL, &count, NULL);
  extensions = calloc (count + 1, sizeof *extensions);
  if (!extensions ||
      vkEnumerateDeviceExtensionProperties (adapter->handle, NULL, &count, extensions) < 0)
    count = 0;

  for (uint32_t i = 0; i < count; i++)
    {
      const char *name = extensions[i].extensionName;

      adapter->has_memory_budget |= strcmp (name, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME) == 0;
      adapter->has_global_priority |= strcmp (name, VK_EXT_GLOBAL_PRIORITY_EXTENSION_NAME) == 0;
      has_matrix |= strcmp (name, "VK_KHR_cooperative_matrix") == 0;
    }
  free (extensions);
  return has_matrix;
}

/* A family without graphics runs beside the compositor's work, and not in turns with it. */
static bool
choose_queue_family (Adapter *adapter)
{
  VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
  uint32_t count = MAX_QUEUE_FAMILIES;
  bool found = false;

  vkGetPhysicalDeviceQueueFamilyProperties (adapter->handle, &count, families);
  for (uint32_t i = 0; i < count; i++)
    if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT &&
        (!found || (families[adapter->queue_family].queueFlags & ~families[i].queueFlags &
                    VK_QUEUE_GRAPHICS_BIT)))
      {
        adapter->queue_family = i;
        found = true;
      }
  return found;
}

#if GGE_VK_COOPERATIVE_MATRIX
static bool
is_matrix_side (uint32_t side)
{
  return side == 8 || side == 16;
}

static void
choose_matrix (Adapter *adapter,
               VkInstance instance,
               const Features *features,
               const Properties *properties)
{
  PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR get_shapes =
      (PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR) vkGetInstanceProcAddr (
          instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR");
  const VkPhysicalDeviceLimits *limits = &adapter->properties.limits;
  uint32_t subgroup_size = properties->v11.subgroupSize;
  VkCooperativeMatrixPropertiesKHR shapes[64];
  GgeVkTraits *traits = &adapter->traits;
  uint32_t count = GGE_N_ELEMENTS (shapes);

  if (!get_shapes || !features->matrix.cooperativeMatrix || !features->v12.shaderFloat16 ||
      !features->v12.vulkanMemoryModel || !features->v12.vulkanMemoryModelDeviceScope ||
      !features->v13.subgroupSizeControl || !features->v13.computeFullSubgroups ||
      !(properties->v13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) ||
      properties->v13.maxComputeWorkgroupSubgroups < 4 || subgroup_size < 4 ||
      4 * subgroup_size >
          GGE_MIN (limits->maxComputeWorkGroupSize[0], limits->maxComputeWorkGroupInvocations))
    return;

  for (uint32_t i = 0; i < count; i++)
    shapes[i] = (VkCooperativeMatrixPropertiesKHR){
      .sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR
    };
  if (get_shapes (adapter->handle, &count, shapes) < 0)
    return;

  traits->matrix_subgroup_size = (int) subgroup_size;
  for (const VkCooperativeMatrixPropertiesKHR *shape = shapes; shape < shapes + count; shape++)
    if (shape->scope == VK_SCOPE_SUBGROUP_KHR && !shape->saturatingAccumulation &&
        shape->AType == VK_COMPONENT_TYPE_FLOAT16_KHR &&
        shape->BType == VK_COMPONENT_TYPE_FLOAT16_KHR &&
        shape->CType == VK_COMPONENT_TYPE_FLOAT32_KHR &&
        shape->ResultType == VK_COMPONENT_TYPE_FLOAT32_KHR && is_matrix_side (shape->MSize) &&
        is_matrix_side (shape->NSize) && is_matrix_side (shape->KSize) &&
        (int) (shape->MSize * shape->NSize * shape->KSize) >
            traits->matrix_m * traits->matrix_n * traits->matrix_k)
      {
        traits->matrix_m = (int) shape->MSize;
        traits->matrix_n = (int) shape->NSize;
        traits->matrix_k = (int) shape->KSize;
      }
}
#endif

/* Vulkan does not tell how fast a device is. Among discrete ones, the larger are the faster. */
static void
guess_speed (GgeVkTraits *traits, const GgeDeviceInfo *info)
{
  double size = (double) GGE_CLAMP (info->memory_size, GIB, 16 * GIB) / (double) GIB;
  bool is_software = info->kind == GGE_DEVICE_SOFTWARE;

  traits->is_large = info->kind == GGE_DEVICE_DISCRETE;
  traits->flops_per_ns = traits->is_large ? 600 * size : is_software ? 20 : 400;
  traits->bytes_per_ns = traits->is_large ? 30 * size : is_software ? 10 : 30;
  traits->n_busy_groups = traits->is_large ? 256 : is_software ? 16 : 64;
  traits->dispatch_ns = is_software ? 20000 : 3000;
}

static void
read_info (Adapter *adapter)
{
  GgeDeviceInfo *info = &adapter->info;

  vkGetPhysicalDeviceProperties (adapter->handle, &adapter->properties);
  vkGetPhysicalDeviceMemoryProperties (adapter->handle, &adapter->memory);
  snprintf (info->name, sizeof info->name, "%s", adapter->properties.deviceName);
  switch (adapter->properties.deviceType)
    {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
      info->kind = GGE_DEVICE_DISCRETE;
      break;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
      info->kind = GGE_DEVICE_INTEGRATED;
      break;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
      info->kind = GGE_DEVICE_SOFTWARE;
      break;
    default:
      info->kind = GGE_DEVICE_VIRTUAL;
    }

  /* A discrete GPU may list a small window into its memory as a second heap. */
  for (uint32_t i = 0; i < adapter->memory.memoryHeapCount; i++)
    {
      const VkMemoryHeap *heap = &adapter->memory.memoryHeaps[i];

      if (gge_vk_shares_memory (info))
        info->memory_size += heap->size;
      else if (heap->flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
        info->memory_size = GGE_MAX (info->memory_size, heap->size);
    }
}

/* Returns NULL, or why the device is of no use. */
static const char *
examine (Adapter *adapter, VkInstance instance)
{
  const VkPhysicalDeviceLimits *limits = &adapter->properties.limits;
  Properties properties;
  Features features;

  if (adapter->properties.apiVersion < VK_API_VERSION_1_2)
    return _ ("it lacks Vulkan 1.2");

  read_properties (&properties, adapter);
  init_features (&features, adapter, read_extensions (adapter));
  vkGetPhysicalDeviceFeatures2 (adapter->handle, &features.base);

  if (!choose_queue_family (adapter))
    return _ ("it lacks a compute queue");
  if (!features.v11.storageBuffer16BitAccess || !features.v12.storageBuffer8BitAccess)
    return _ ("it lacks 8-bit and 16-bit storage");
  if (!(properties.v11.subgroupSupportedOperations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT))
    return _ ("it lacks subgroup arithmetic");
  if (!properties.v12.shaderSignedZeroInfNanPreserveFloat32)
    return _ ("it lacks infinities and NaN");
  if (!features.base.features.shaderStorageBufferArrayDynamicIndexing ||
      limits->maxPerStageDescriptorStorageBuffers < GGE_VK_N_SLOTS)
    return _ ("it lacks arrays of 18 storage buffers");
  if (limits->maxComputeSharedMemorySize < GGE_VK_SHARED_SIZE)
    return _ ("it lacks 32 KiB of shared memory");

  adapter->max_allocation_size = properties.v11.maxMemoryAllocationSize;
  if (has_vulkan_13 (adapter))
    adapter->max_allocation_size =
        GGE_MIN (adapter->max_allocation_size, properties.v13.maxBufferSize);
  /* Drivers round a buffer's memory up. */
  adapter->max_allocation_size -= 4 << 20;

  adapter->has_fast_integer_dot = properties.v13.integerDotProduct4x8BitPackedSignedAccelerated;
  adapter->traits = (GgeVkTraits){
    .range = GGE_MIN (limits->maxStorageBufferRange, MAX_RANGE),
    .alignment = (uint32_t) GGE_MAX (limits->minStorageBufferOffsetAlignment, 16),
    .min_subgroup_size = (int) GGE_MAX (properties.v13.minSubgroupSize, 1),
    .uses_integer_dot = features.v13.shaderIntegerDotProduct,
  };
  guess_speed (&adapter->traits, &adapter->info);
#if GGE_VK_COOPERATIVE_MATRIX
  choose_matrix (adapter, instance, &features, &properties);
#endif
  return NULL;
}

static bool
is_better (const GgeDeviceInfo *a, const GgeDeviceInfo *b)
{
  return a->kind != b->kind ? a->kind < b->kind : a->memory_size > b->memory_size;
}

int
gge_vk_find_adapters (VkInstance instance, Adapter adapters[GGE_MAX_DEVICES], GgeError *why_none)
{
  const char *wanted = secure_getenv (DEVICE_VARIABLE);
  VkPhysicalDevice handles[GGE_MAX_DEVICES];
  uint32_t n_handles = GGE_MAX_DEVICES;
  char reasons[sizeof why_none->message] = "";
  int count = 0;

  if (wanted && !wanted[0])
    wanted = NULL;
  if (vkEnumeratePhysicalDevices (instance, &n_handles, handles) < 0)
    n_handles = 0;

  for (uint32_t i = 0; i < n_handles; i++)
    {
      size_t length = strlen (reasons);
      Adapter adapter = { .handle = handles[i] };
      const char *problem;
      int place = count;

      read_info (&adapter);
      if (wanted && !strcasestr (adapter.info.name, wanted))
        problem = _ ("GGML_GOBJECT_VULKAN_DEVICE names another device");
      else if (!wanted && adapter.info.kind == GGE_DEVICE_SOFTWARE)
        problem =
            _ ("it is a software device, which GGML_GOBJECT_VULKAN_DEVICE would have to name");
      else
        problem = examine (&adapter, instance);

      if (problem)
        {
          snprintf (reasons + length, sizeof reasons - length, "%s“%s” (%s)",
                    length > 0 ? "; " : "", adapter.info.name, problem);
          continue;
        }
      for (count++; place > 0 && is_better (&adapter.info, &adapters[place - 1].info); place--)
        adapters[place] = adapters[place - 1];
      adapters[place] = adapter;
    }

  if (n_handles == 0)
    gge_error_set (why_none, GGE_ERROR_BACKEND, _ ("There is no GPU to use"));
  else if (count == 0)
    /* Translators: A list of devices follows, each with the reason in brackets. */
    gge_error_set (why_none, GGE_ERROR_BACKEND, _ ("There is no GPU to use: %s"), reasons);
  return count;
}

static VkResult
create_device (const Adapter *adapter, bool is_low, VkDevice *handle)
{
  const VkDeviceQueueGlobalPriorityCreateInfoEXT low = {
    .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_GLOBAL_PRIORITY_CREATE_INFO_EXT,
    .globalPriority = VK_QUEUE_GLOBAL_PRIORITY_LOW_EXT,
  };
  const VkDeviceQueueCreateInfo queue = {
    .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
    .pNext = is_low ? &low : NULL,
    .queueFamilyIndex = adapter->queue_family,
    .queueCount = 1,
    .pQueuePriorities = &(float){ 0 },
  };
  bool has_matrix = adapter->traits.matrix_m > 0;
  const char *extensions[3];
  Features features;
  VkDeviceCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
    .pNext = &features.base,
    .queueCreateInfoCount = 1,
    .pQueueCreateInfos = &queue,
    .ppEnabledExtensionNames = extensions,
  };
  VkResult result;

  init_features (&features, adapter, has_matrix);
  features.base.features.shaderStorageBufferArrayDynamicIndexing = true;
  features.v11.storageBuffer16BitAccess = true;
  features.v12.storageBuffer8BitAccess = true;
  features.v13.shaderIntegerDotProduct = adapter->traits.uses_integer_dot;
  if (is_low)
    extensions[info.enabledExtensionCount++] = VK_EXT_GLOBAL_PRIORITY_EXTENSION_NAME;
  if (adapter->has_memory_budget)
    extensions[info.enabledExtensionCount++] = VK_EXT_MEMORY_BUDGET_EXTENSION_NAME;
#if GGE_VK_COOPERATIVE_MATRIX
  if (has_matrix)
    {
      extensions[info.enabledExtensionCount++] = VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME;
      features.matrix.cooperativeMatrix = true;
      features.v12.shaderFloat16 = true;
      features.v12.vulkanMemoryModel = features.v12.vulkanMemoryModelDeviceScope = true;
      features.v13.subgroupSizeControl = features.v13.computeFullSubgroups = true;
    }
#endif

  result = vkCreateDevice (adapter->handle, &info, NULL, handle);
  if (result != VK_SUCCESS)
    *handle = VK_NULL_HANDLE;
  return result;
}

/* A driver may have the extension for priorities, and still refuse any but the default. */
VkResult
gge_vk_create_device (const Adapter *adapter, VkDevice *handle)
{
  if (adapter->has_global_priority && create_device (adapter, true, handle) == VK_SUCCESS)
    return VK_SUCCESS;
  return create_device (adapter, false, handle);
}
