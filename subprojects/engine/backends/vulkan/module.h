/* What gge-vulkan.so does for the engine: all calls of Vulkan, and nothing about operators. */
#pragma once

#include "backends/device.h"
#include "backends/module.h"
#include "backends/vulkan/shaders/interface.h"

typedef enum
{
  GGE_VK_SHADER_ATTENTION,
  GGE_VK_SHADER_ATTENTION_MERGE,
  GGE_VK_SHADER_CONV,
  GGE_VK_SHADER_COPY,
  GGE_VK_SHADER_ELEMENTWISE,
  GGE_VK_SHADER_MATMUL,
  GGE_VK_SHADER_MATMUL_COOPERATIVE,
  GGE_VK_SHADER_MATMUL_INTEGER,
  GGE_VK_SHADER_MATVEC,
  GGE_VK_SHADER_NORMALIZE,
  GGE_VK_SHADER_QUANTIZE,
  GGE_VK_SHADER_REDUCE,
  GGE_VK_SHADER_ROPE,
  GGE_VK_SHADER_ROUTE,
  GGE_VK_SHADER_SCAN,
  GGE_VK_SHADER_TOP_K,
  GGE_VK_N_SHADERS
} GgeVkShader;

/* Every device that is used has this much for a workgroup. */
#define GGE_VK_SHARED_SIZE 32768

/* What the choice of shaders and the cutting of work depend on. */
typedef struct
{
  uint64_t range;     /* the most bytes of one binding */
  uint32_t alignment; /* of a binding's start; at least 16 */
  int min_subgroup_size;
  bool uses_integer_dot;
  int matrix_m, matrix_n, matrix_k; /* of cooperative matrices; 0 if they are not used */
  int matrix_subgroup_size;

  /* Low guesses, from the device's kind and size. */
  double flops_per_ns;
  double bytes_per_ns;
  double dispatch_ns;
  int n_busy_groups; /* workgroups that it takes to keep the device busy */
  bool is_large;     /* a discrete GPU */
} GgeVkTraits;

typedef struct
{
  uint32_t shader;
  uint32_t constants[GGE_VK_N_CONSTANTS];
} GgeVkPipelineKey;

typedef struct GgeVkPipeline GgeVkPipeline;
typedef struct GgeVkCommandList GgeVkCommandList;

typedef struct
{
  GgeDeviceBuffer *buffer;
  uint64_t offset;
  uint64_t size; /* 0 for a slot that is not in use */
} GgeVkRange;

typedef enum
{
  GGE_VK_DISPATCH,
  GGE_VK_COPY, /* from slot 0 to GGE_VK_SLOT_OUT */
  GGE_VK_ZERO, /* GGE_VK_SLOT_OUT */
} GgeVkCommandKind;

/* Dispatch i of a list has its parameters at this multiple of i. */
#define GGE_VK_PARAMS_STRIDE 768

typedef struct
{
  GgeVkCommandKind kind;
  bool starts_piece;
  bool needs_barrier; /* always where a piece starts, and between a dispatch and a transfer */
  GgeVkPipeline *pipeline;
  uint32_t n_groups;
  GgeVkRange ranges[GGE_VK_N_SLOTS];
} GgeVkCommand;

/* Functions without a comment are as in GgeDeviceClass. */
typedef struct
{
  GgeModule parent;
  int (*list) (GgeDeviceInfo infos[GGE_MAX_DEVICES], GgeError *why_none);
  GgeDevice *(*open) (GgeError *error);
  void (*close) (GgeDevice *device);
  /* For exit(): waits until no device works or compiles, and leaves them all lost. */
  void (*stop) (void);
  GgeVkTraits (*get_traits) (GgeDevice *device);
  uint64_t (*get_budget) (GgeDevice *device);

  /* A buffer may be bound up to the next multiple of GGE_DEVICE_ALIGNMENT. */
  GgeDeviceBuffer *(*new_buffer) (GgeDevice *device,
                                  GgeMemoryUsage usage,
                                  uint64_t size,
                                  GgeError *error);
  void (*free_buffer) (GgeDevice *device, GgeDeviceBuffer *buffer);
  void *(*map) (GgeDeviceBuffer *buffer);
  bool (*write) (GgeDevice *device, GgePlace to, const void *from, size_t size, GgeError *error);
  bool (*read) (GgeDevice *device, GgePlace from, void *to, size_t size, GgeError *error);

  /* A pipeline is compiled on a thread of the module's, and lasts as long as the device. Await waits
   * for about a millisecond, and fails only if compiling did. */
  GgeVkPipeline *(*request_pipeline) (GgeDevice *device,
                                      const GgeVkPipelineKey *key,
                                      GgeError *error);
  bool (*await_pipeline) (GgeDevice *device, GgeVkPipeline *pipeline, bool *ready, GgeError *error);

  /* A list gets its pieces one by one, in order, once their pipelines are ready. */
  GgeVkCommandList *(*new_list) (GgeDevice *device,
                                 size_t n_pieces,
                                 size_t n_dispatches,
                                 GgeDeviceBuffer *params,
                                 GgeError *error);
  bool (*add_piece) (GgeDevice *device,
                     GgeVkCommandList *list,
                     const GgeVkCommand *commands,
                     size_t n_commands,
                     GgeError *error);
  void (*free_list) (GgeDevice *device, GgeVkCommandList *list);
  bool (*submit) (GgeDevice *device, GgeVkCommandList *list, size_t piece, GgeError *error);
  bool (*wait) (GgeDevice *device, GgeVkCommandList *list, size_t piece, GgeError *error);
} GgeVkModule;

static inline bool
gge_vk_shares_memory (const GgeDeviceInfo *info)
{
  return info->kind == GGE_DEVICE_INTEGRATED || info->kind == GGE_DEVICE_SOFTWARE;
}
