/* Pipelines. A driver can take a second over one and cannot be interrupted, so threads of our own
 * compile them while the caller stays free to give up. Those end when nothing is left to compile. */
#include "backends/vulkan/module/private.h"
#include "base/i18n.h"
#include "base/macros.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MAX_COMPILERS 4
#define AWAIT_NS 1000000

struct GgeVkPipeline
{
  GgeVkPipeline *next; /* in its bucket */
  GgeVkPipeline *next_waiting;
  GgeVkPipelineKey key;
  VkPipeline handle;
  VkResult result; /* VK_NOT_READY until it has been compiled */
};

/* One for all devices, since exit() has to wait for the threads of all. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int n_all_compilers;
static bool is_exiting;

void
gge_vk_stop_compilers (void)
{
  pthread_mutex_lock (&lock);
  is_exiting = true;
  while (n_all_compilers > 0)
    pthread_cond_wait (&changed, &lock);
  pthread_mutex_unlock (&lock);
}

bool
gge_vk_pipelines_init (Device *device, GgeError *error)
{
  const VkDescriptorSetLayoutBinding bindings[] = {
    { 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, GGE_VK_N_INPUTS, VK_SHADER_STAGE_COMPUTE_BIT, NULL },
    { 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, GGE_VK_N_OUTPUTS, VK_SHADER_STAGE_COMPUTE_BIT, NULL },
    { 2, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL },
  };
  const VkDescriptorSetLayoutCreateInfo set = {
    .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
    .bindingCount = GGE_N_ELEMENTS (bindings),
    .pBindings = bindings,
  };
  const VkPipelineLayoutCreateInfo layout = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
    .setLayoutCount = 1,
    .pSetLayouts = &device->set_layout,
  };
  VkResult result = vkCreateDescriptorSetLayout (device->handle, &set, NULL, &device->set_layout);

  if (result == VK_SUCCESS)
    result = vkCreatePipelineLayout (device->handle, &layout, NULL, &device->pipeline_layout);
  if (result == VK_SUCCESS)
    result = gge_vk_load_pipeline_cache (device);
  device->waiting_end = &device->waiting;
  return gge_vk_check (device, result, N_ ("prepare for shaders"), error);
}

void
gge_vk_pipelines_clear (Device *device)
{
  pthread_mutex_lock (&lock);
  device->waiting = NULL;
  while (device->n_compilers > 0)
    pthread_cond_wait (&changed, &lock);
  pthread_mutex_unlock (&lock);

  for (int i = 0; i < N_PIPELINE_BUCKETS; i++)
    for (GgeVkPipeline *pipeline = device->pipelines[i], *next; pipeline; pipeline = next)
      {
        next = pipeline->next;
        vkDestroyPipeline (device->handle, pipeline->handle, NULL);
        free (pipeline);
      }
  vkDestroyPipelineCache (device->handle, device->pipeline_cache, NULL);
  vkDestroyPipelineLayout (device->handle, device->pipeline_layout, NULL);
  vkDestroyDescriptorSetLayout (device->handle, device->set_layout, NULL);
}

static VkResult
compile (Device *device, GgeVkPipeline *pipeline)
{
  const GgeVkPipelineKey *key = &pipeline->key;
  bool fixes_subgroups = key->shader == GGE_VK_SHADER_MATMUL_COOPERATIVE;
  const VkShaderModuleCreateInfo module = {
    .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
    .codeSize = gge_vk_spirv[key->shader].size,
    .pCode = gge_vk_spirv[key->shader].code,
  };
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
    .requiredSubgroupSize = (uint32_t) device->adapter.traits.matrix_subgroup_size,
  };
  VkSpecializationMapEntry entries[GGE_VK_N_CONSTANTS];
  const VkSpecializationInfo constants = { GGE_VK_N_CONSTANTS, entries, sizeof key->constants,
                                           key->constants };
  VkComputePipelineCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
    .stage = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .pNext = fixes_subgroups ? &subgroups : NULL,
      .flags = fixes_subgroups ? VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT : 0,
      .stage = VK_SHADER_STAGE_COMPUTE_BIT,
      .pName = "main",
      .pSpecializationInfo = &constants,
    },
    .layout = device->pipeline_layout,
  };
  VkResult result;

  for (uint32_t i = 0; i < GGE_VK_N_CONSTANTS; i++)
    entries[i] =
        (VkSpecializationMapEntry){ i, i * (uint32_t) sizeof (uint32_t), sizeof (uint32_t) };

  result = vkCreateShaderModule (device->handle, &module, NULL, &info.stage.module);
  if (result != VK_SUCCESS)
    return result;
  result = vkCreateComputePipelines (device->handle, device->pipeline_cache, 1, &info, NULL,
                                     &pipeline->handle);
  vkDestroyShaderModule (device->handle, info.stage.module, NULL);
  return result;
}

static void *
run_compiler (void *data)
{
  Device *device = data;
  bool is_saved = false;

  pthread_mutex_lock (&lock);
  while (!is_exiting && (device->waiting || (device->n_compilers == 1 && !is_saved)))
    {
      GgeVkPipeline *pipeline = device->waiting;
      VkResult result = VK_SUCCESS;

      if (pipeline && !(device->waiting = pipeline->next_waiting))
        device->waiting_end = &device->waiting;
      pthread_mutex_unlock (&lock);

      if (pipeline)
        result = compile (device, pipeline);
      else
        gge_vk_save_pipeline_cache (device);

      pthread_mutex_lock (&lock);
      is_saved = pipeline == NULL;
      if (pipeline)
        pipeline->result = result;
      pthread_cond_broadcast (&changed);
    }
  device->n_compilers--;
  n_all_compilers--;
  pthread_cond_broadcast (&changed);
  pthread_mutex_unlock (&lock);
  return NULL;
}

/* The caller holds the lock. False if there is no thread at all. */
static bool
add_compiler (Device *device)
{
  sigset_t all, previous;
  pthread_t thread;

  if (device->n_compilers >= GGE_MIN (MAX_COMPILERS, sysconf (_SC_NPROCESSORS_ONLN)))
    return true;

  /* Signals are for the host's threads. */
  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &previous);
  if (pthread_create (&thread, NULL, run_compiler, device) == 0)
    {
      pthread_detach (thread);
      device->n_compilers++;
      n_all_compilers++;
    }
  pthread_sigmask (SIG_SETMASK, &previous, NULL);
  return device->n_compilers > 0;
}

GgeVkPipeline *
gge_vk_request_pipeline (GgeDevice *base, const GgeVkPipelineKey *key, GgeError *error)
{
  Device *device = (Device *) base;
  GgeVkPipeline **bucket =
      &device->pipelines[gge_vk_hash (0, key, sizeof *key) % N_PIPELINE_BUCKETS];
  GgeVkPipeline *pipeline;

  pthread_mutex_lock (&lock);
  for (pipeline = *bucket; pipeline && memcmp (&pipeline->key, key, sizeof *key) != 0;)
    pipeline = pipeline->next;
  if (!pipeline && (pipeline = gge_vk_alloc (sizeof *pipeline, error)))
    {
      *pipeline =
          (GgeVkPipeline){ .next = *bucket, .key = *key, .result = VK_ERROR_OUT_OF_HOST_MEMORY };
      *bucket = pipeline;
    }

  /* What has failed is tried again. */
  if (pipeline && pipeline->result < 0 && add_compiler (device))
    {
      pipeline->result = VK_NOT_READY;
      pipeline->next_waiting = NULL;
      *device->waiting_end = pipeline;
      device->waiting_end = &pipeline->next_waiting;
    }
  pthread_mutex_unlock (&lock);
  return pipeline;
}

bool
gge_vk_await_pipeline (GgeDevice *device, GgeVkPipeline *pipeline, bool *ready, GgeError *error)
{
  struct timespec end;
  VkResult result;

  clock_gettime (CLOCK_MONOTONIC, &end);
  end.tv_nsec += AWAIT_NS;
  end.tv_sec += end.tv_nsec / 1000000000;
  end.tv_nsec %= 1000000000;

  pthread_mutex_lock (&lock);
  if (pipeline->result == VK_NOT_READY)
    pthread_cond_clockwait (&changed, &lock, CLOCK_MONOTONIC, &end);
  result = pipeline->result == VK_NOT_READY && is_exiting ? VK_ERROR_INITIALIZATION_FAILED
                                                          : pipeline->result;
  pthread_mutex_unlock (&lock);

  *ready = result == VK_SUCCESS;
  return result == VK_NOT_READY ||
         gge_vk_check ((Device *) device, result, N_ ("compile a shader"), error);
}

VkPipeline
gge_vk_pipeline_get_handle (const GgeVkPipeline *pipeline)
{
  return pipeline->handle;
}
