/* Command buffers, one for each piece, that are recorded once and submitted in every run. */
#include "backends/vulkan/module/private.h"

#include "base/i18n.h"

#include <stdlib.h>

struct GgeVkCommandList
{
  VkCommandPool command_pool;
  VkDescriptorPool descriptor_pool;
  Fence fences[GGE_MAX_IN_FLIGHT];
  GgeDeviceBuffer *params;
  size_t n_pieces; /* these two so far */
  size_t n_dispatches;
  VkCommandBuffer pieces[];
};

void
gge_vk_put_barrier (VkCommandBuffer commands, Barrier barrier)
{
  VkPipelineStageFlags before = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, after = before;
  VkMemoryBarrier memory = {
    .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
    .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
    .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT,
  };

  if (barrier != BARRIER_DISPATCHES)
    {
      after = before |= VK_PIPELINE_STAGE_TRANSFER_BIT;
      memory.srcAccessMask |= VK_ACCESS_TRANSFER_WRITE_BIT;
      memory.dstAccessMask |=
          VK_ACCESS_UNIFORM_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
    }
  if (barrier == BARRIER_HOST)
    {
      after = VK_PIPELINE_STAGE_HOST_BIT;
      memory.dstAccessMask = VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT;
    }
  vkCmdPipelineBarrier (commands, before, after, 0, 1, &memory, 0, NULL, 0, NULL);
}

static VkDescriptorBufferInfo
resolve (const GgeVkRange *range)
{
  return (VkDescriptorBufferInfo){ range->buffer->block->buffer,
                                   range->buffer->offset + range->offset, range->size };
}

void
gge_vk_put_transfer (VkCommandBuffer commands, const GgeVkCommand *command)
{
  VkDescriptorBufferInfo from, to;

  if (command->ranges[GGE_VK_SLOT_OUT].size == 0)
    return;

  to = resolve (&command->ranges[GGE_VK_SLOT_OUT]);
  if (command->kind == GGE_VK_ZERO)
    {
      vkCmdFillBuffer (commands, to.buffer, to.offset, to.range, 0);
      return;
    }
  from = resolve (&command->ranges[0]);
  vkCmdCopyBuffer (commands, from.buffer, to.buffer, 1,
                   &(VkBufferCopy){ from.offset, to.offset, to.range });
}

bool
gge_vk_new_command_buffers (Device *device,
                            VkCommandPool *pool,
                            VkCommandBuffer *buffers,
                            size_t n_buffers,
                            GgeError *error)
{
  const VkCommandPoolCreateInfo pool_info = {
    .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
    .queueFamilyIndex = device->adapter.queue_family,
  };
  VkCommandBufferAllocateInfo info = {
    .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
    .commandBufferCount = (uint32_t) n_buffers,
  };

  if (!gge_vk_check (device,
                     vkCreateCommandPool (device->handle, &pool_info, NULL, &info.commandPool),
                     N_ ("make a command pool"), error))
    return false;
  *pool = info.commandPool;
  return gge_vk_check (device, vkAllocateCommandBuffers (device->handle, &info, buffers),
                       N_ ("allocate command buffers"), error);
}

static bool
new_descriptor_pool (Device *device, VkDescriptorPool *pool, uint32_t n_sets, GgeError *error)
{
  const VkDescriptorPoolSize sizes[] = {
    { VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, n_sets * GGE_VK_N_SLOTS },
    { VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, n_sets },
  };
  const VkDescriptorPoolCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
    .maxSets = n_sets,
    .poolSizeCount = 2,
    .pPoolSizes = sizes,
  };
  VkDescriptorPool made;

  if (!gge_vk_check (device, vkCreateDescriptorPool (device->handle, &info, NULL, &made),
                     N_ ("make a descriptor pool"), error))
    return false;
  *pool = made;
  return true;
}

GgeVkCommandList *
gge_vk_new_list (GgeDevice *base,
                 size_t n_pieces,
                 size_t n_dispatches,
                 GgeDeviceBuffer *params,
                 GgeError *error)
{
  Device *device = (Device *) base;
  GgeVkCommandList *list = gge_vk_alloc (sizeof *list + n_pieces * sizeof (VkCommandBuffer), error);
  bool ok;

  if (!list)
    return NULL;

  list->params = params;
  ok = gge_vk_new_command_buffers (device, &list->command_pool, list->pieces, n_pieces, error) &&
       (n_dispatches == 0 ||
        new_descriptor_pool (device, &list->descriptor_pool, (uint32_t) n_dispatches, error));
  for (int i = 0; ok && i < GGE_MAX_IN_FLIGHT; i++)
    ok = gge_vk_fence_init (device, &list->fences[i], error);
  if (!ok)
    gge_vk_free_list (base, list);
  return ok ? list : NULL;
}

void
gge_vk_free_list (GgeDevice *base, GgeVkCommandList *list)
{
  VkDevice handle = ((Device *) base)->handle;

  for (int i = 0; i < GGE_MAX_IN_FLIGHT; i++)
    gge_vk_fence_clear ((Device *) base, &list->fences[i]);
  vkDestroyCommandPool (handle, list->command_pool, NULL);
  vkDestroyDescriptorPool (handle, list->descriptor_pool, NULL);
  free (list);
}

static bool
put_dispatch (Device *device,
              GgeVkCommandList *list,
              VkCommandBuffer commands,
              const GgeVkCommand *command,
              GgeError *error)
{
  static const uint32_t firsts[] = { 0, GGE_VK_N_INPUTS, GGE_VK_N_SLOTS, GGE_VK_N_SLOTS + 1 };
  const GgeVkRange params = { list->params, list->n_dispatches++ * GGE_VK_PARAMS_STRIDE,
                              GGE_VK_PARAMS_STRIDE };
  const VkDescriptorSetAllocateInfo info = {
    .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
    .descriptorPool = list->descriptor_pool,
    .descriptorSetCount = 1,
    .pSetLayouts = &device->set_layout,
  };
  VkDescriptorBufferInfo buffers[GGE_VK_N_SLOTS + 1];
  VkWriteDescriptorSet writes[3];
  VkDescriptorSet set;

  if (!gge_vk_check (device, vkAllocateDescriptorSets (device->handle, &info, &set),
                     N_ ("allocate descriptors"), error))
    return false;

  /* A slot that is not in use still needs a buffer. These two add no hazard. */
  for (int slot = 0; slot < GGE_VK_N_SLOTS; slot++)
    buffers[slot] = resolve (command->ranges[slot].size > 0 ? &command->ranges[slot]
                             : slot < GGE_VK_N_INPUTS       ? &params
                                                            : &command->ranges[GGE_VK_SLOT_OUT]);
  buffers[GGE_VK_N_SLOTS] = resolve (&params);

  for (uint32_t i = 0; i < 3; i++)
    writes[i] = (VkWriteDescriptorSet){
      .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
      .dstSet = set,
      .dstBinding = i,
      .descriptorCount = firsts[i + 1] - firsts[i],
      .descriptorType =
          i < 2 ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
      .pBufferInfo = buffers + firsts[i],
    };
  vkUpdateDescriptorSets (device->handle, 3, writes, 0, NULL);

  vkCmdBindPipeline (commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                     gge_vk_pipeline_get_handle (command->pipeline));
  vkCmdBindDescriptorSets (commands, VK_PIPELINE_BIND_POINT_COMPUTE, device->pipeline_layout, 0, 1,
                           &set, 0, NULL);
  vkCmdDispatch (commands, command->n_groups, 1, 1);
  return true;
}

bool
gge_vk_add_piece (GgeDevice *base,
                  GgeVkCommandList *list,
                  const GgeVkCommand *commands,
                  size_t n_commands,
                  GgeError *error)
{
  const VkCommandBufferBeginInfo begin = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO };
  const Fence *fence = &list->fences[list->n_pieces % GGE_MAX_IN_FLIGHT];
  VkCommandBuffer piece = list->pieces[list->n_pieces++];
  Device *device = (Device *) base;

  if (!gge_vk_check (device, vkBeginCommandBuffer (piece, &begin), N_ ("record commands"), error))
    return false;

  for (size_t i = 0; i < n_commands; i++)
    {
      bool is_dispatch = commands[i].kind == GGE_VK_DISPATCH;

      if (commands[i].needs_barrier)
        gge_vk_put_barrier (piece, i > 0 && is_dispatch && commands[i - 1].kind == GGE_VK_DISPATCH
                                       ? BARRIER_DISPATCHES
                                       : BARRIER_ALL);
      if (!is_dispatch)
        gge_vk_put_transfer (piece, &commands[i]);
      else if (!put_dispatch (device, list, piece, &commands[i], error))
        return false;
    }

  return gge_vk_end_commands (device, piece, fence, error);
}

bool
gge_vk_submit (GgeDevice *device, GgeVkCommandList *list, size_t piece, GgeError *error)
{
  return gge_vk_queue_submit ((Device *) device, list->pieces[piece],
                              &list->fences[piece % GGE_MAX_IN_FLIGHT], error);
}

bool
gge_vk_wait (GgeDevice *device, GgeVkCommandList *list, size_t piece, GgeError *error)
{
  return gge_vk_queue_wait ((Device *) device, &list->fences[piece % GGE_MAX_IN_FLIGHT], error);
}
