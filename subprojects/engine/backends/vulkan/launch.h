/* How steps become dispatches.
 *
 * A step is lowered to launches (lower*.c). A launch is a shader over a grid, with the strides of
 * each operand on that grid. Neighbouring launches may be merged (merge.c). Then each is cut into
 * boxes that are short enough for one submission, and whose operands fit a binding (cut.c). A box
 * is one dispatch, and record.c puts barriers between those that touch the same memory. */
#pragma once

#include "backends/vulkan/module.h"
#include "ops/elementwise/elementwise.h"

/* The grid has four axes that shaders treat as a vector, and one more. */
#define GGE_VK_OUTER 4
#define GGE_VK_N_AXES 5

/* The aim for a submission. */
#define GGE_VK_PIECE_NS 2e6

/* A thread's loops get no more rounds than a few times this. It bounds the time of a workgroup,
 * which cannot be cut, and an older lavapipe silently ends a shader's loops after 65,535. */
#define GGE_VK_MAX_ROUNDS 16384
#define GGE_VK_TOO_LONG "an axis is too long for one workgroup"
#define GGE_VK_TOO_MANY_AXES "the strides need more axes than the shader has"

/* At each point of the grid, an operand has @inner_length runs of @run_length dense elements. */
typedef struct
{
  GgeType type; /* GGE_TYPE_INVALID for a slot that is not in use */
  GgePlace place;
  int64_t frame_strides[GGE_MAX_RANK];
  int64_t strides[GGE_VK_N_AXES];
  int64_t inner_length;
  int64_t inner_stride;
  int64_t run_length;
  bool has_vectors; /* GGE_VK_FLAG_VECTORS */
} GgeVkOperand;

typedef enum
{
  GGE_VK_CHECKS_NOTHING,
  GGE_VK_CHECKS_SCALAR, /* every box finds the same */
  GGE_VK_CHECKS_INDICES,
} GgeVkChecks;

typedef struct
{
  int axis; /* on the grid of a plain write, or else in @dims; -1 if the value has one row */
  int64_t length;
  bool is_ring;
  uint32_t step;
  int64_t dims[4]; /* these two only for GGE_VK_SLOT_STATE */
  int64_t strides[4];
} GgeVkWrite;

typedef struct
{
  GgeVkShader shader;
  int group_size;
  int32_t options[6];
  int32_t args[12];
  GgeProgram program;
  GgeVkOperand operands[GGE_VK_N_SLOTS];

  /* The axes in the operator's terms, which gge_vk_launch_map() joins into those of the grid. */
  GgeShape frame;
  int64_t dims[GGE_VK_N_AXES];
  /* What a workgroup takes. 0 on the outer axis means that a run-time index picks from it. */
  int64_t tile[GGE_VK_N_AXES];
  bool keeps_rows; /* the fourth axis must not be cut */

  double ns;
  GgeVkChecks checks;
  uint32_t step; /* counted from 1 */
  GgeVkWrite write;
} GgeVkLaunch;

/* These are Layout and Params of shaders/common.glsl. */
typedef struct
{
  int32_t strides[4];
  int32_t outer_stride;
  int32_t inner_stride;
  uint32_t offset;       /* in elements, from the binding's start or from @block_offset */
  uint32_t block_offset; /* quantized types: the bytes before the first block */
} GgeVkLayout;

typedef struct
{
  int32_t dims[4], first[4], tile[4];
  int32_t outer_dim, outer_first, outer_tile;
  uint32_t out_origin;
  int32_t args[12];
  int32_t state_dims[4];
  int32_t state_axis, state_length, state_is_ring;
  uint32_t state_step;
  uint32_t step; /* 0 if the dispatch has no report */
  int32_t n_earlier;
  uint32_t padding[2];
  GgeVkLayout layouts[GGE_VK_N_SLOTS];
  uint32_t tail[8];
} GgeVkParams;

_Static_assert(sizeof (GgeVkParams) == GGE_VK_PARAMS_STRIDE, "");

/* launch.c */

/* 0 for a type that the shaders do not know. */
uint32_t gge_vk_get_type (GgeType type);
/* False if the shaders lack one of the program's functions. */
bool gge_vk_encode_program (const GgeProgram *program, uint32_t code[GGE_MAX_INSTRUCTIONS]);

void gge_vk_launch_init (GgeVkLaunch *launch, GgeVkShader shader, const GgeShape *frame);

/* Makes @slot one element at @place. */
GgeVkOperand *gge_vk_launch_bind (GgeVkLaunch *launch, int slot, GgePlace place, GgeType type);
/* The same for @view, which is broadcast to the frame. */
GgeVkOperand *
gge_vk_launch_bind_view (GgeVkLaunch *launch, int slot, GgePlace place, const GgeView *view);

/* Lays the axes of @view before @view_end along those of the frame before @frame_end. */
void gge_vk_operand_align (GgeVkOperand *operand, const GgeView *view, int view_end, int frame_end);
void gge_vk_operand_set_inner (GgeVkOperand *operand, const GgeView *view, int axis);

/* Sets has_vectors if it can, for the runs or else for the inner axis. Follows the mapping. */
void gge_vk_operand_try_vectors (GgeVkOperand *operand);

#define GGE_VK_ALL_AXES 0xffu

/* Puts the frame's axes that are in @mask on the grid's from @first up to @end, as far back as they
 * go, and joins those that all operands allow. False if they do not fit. */
bool gge_vk_launch_map (GgeVkLaunch *launch, unsigned mask, int first, int end);

/* Chooses the tile of a shader with a thread for each element. */
void gge_vk_launch_tile_elements (GgeVkLaunch *launch);

void gge_vk_launch_get_key (const GgeVkLaunch *launch, GgeVkPipelineKey *key);

static inline int32_t
gge_vk_float_arg (float value)
{
  union
  {
    float value;
    int32_t bits;
  } both = { value };

  return both.bits;
}

/* lower.c */

/* Functions that take one return NULL, or why the step is declined. */
typedef struct GgeVkLowering GgeVkLowering;

struct GgeVkLowering
{
  const GgeVkTraits *traits;
  const GgeStep *step;
  const GgeDeviceStep *placed; /* NULL before there is memory */
  const char *(*emit) (GgeVkLowering *self, GgeVkLaunch *launch);
  size_t shared_size;
};

const char *gge_vk_lower (GgeVkLowering *self);

GgePlace gge_vk_get_input_place (const GgeVkLowering *self, int index);
GgePlace gge_vk_get_out_place (const GgeVkLowering *self);
/* Takes memory that lasts for the step. */
GgePlace gge_vk_take_shared (GgeVkLowering *self, int64_t size);

/* Binds the result and the epilogue, for a launch whose frame is the result's shape. */
const char *gge_vk_bind_result (const GgeVkLowering *self, GgeVkLaunch *launch);

double gge_vk_estimate (const GgeVkLowering *self, double flops, double bytes);
double gge_vk_count_bytes (const GgeView *view);

static inline bool
gge_vk_is_float (GgeType type)
{
  return gge_types[type].kind == GGE_KIND_FLOAT;
}

static inline bool
gge_vk_is_index (GgeType type)
{
  return type == GGE_TYPE_I32 || type == GGE_TYPE_I64;
}

/* lower-copy.c, lower-matmul.c and lower-attention.c */

const char *gge_vk_lower_copy (GgeVkLowering *self);
const char *gge_vk_lower_concat (GgeVkLowering *self);
const char *gge_vk_lower_where (GgeVkLowering *self);
const char *gge_vk_lower_take (GgeVkLowering *self);
const char *gge_vk_lower_write (GgeVkLowering *self);
const char *gge_vk_lower_matmul (GgeVkLowering *self);
const char *gge_vk_lower_indexed_matmul (GgeVkLowering *self);
const char *gge_vk_lower_attention (GgeVkLowering *self);
const char *gge_vk_lower_linear_attention (GgeVkLowering *self);

/* cut.c */

typedef struct
{
  int64_t first[GGE_VK_N_AXES];
  int64_t dims[GGE_VK_N_AXES];
} GgeVkBox;

/* Chooses the sides of the boxes. Returns NULL, or why there are none. */
const char *
gge_vk_cut (const GgeVkLaunch *launch, const GgeVkTraits *traits, int64_t sides[GGE_VK_N_AXES]);

/* @box starts as zeros. False after the last. */
bool gge_vk_next_box (const GgeVkLaunch *launch, const int64_t sides[GGE_VK_N_AXES], GgeVkBox *box);

/* Fills in the dispatch of @box but for its pipeline and reports, and returns its time. */
double gge_vk_describe_box (const GgeVkLaunch *launch,
                            const GgeVkTraits *traits,
                            const GgeVkBox *box,
                            GgeVkCommand *command,
                            GgeVkParams *params);

/* All bytes that the launch may touch through @slot. */
GgeVkRange gge_vk_launch_get_range (const GgeVkLaunch *launch, int slot);
bool gge_vk_launch_touches (const GgeVkLaunch *launch, GgeVkRange range);
bool gge_vk_launch_writes (const GgeVkLaunch *launch, GgeVkRange range);

static inline bool
gge_vk_ranges_overlap (const GgeVkRange *a, const GgeVkRange *b)
{
  return a->buffer == b->buffer && a->size > 0 && b->size > 0 && a->offset < b->offset + b->size &&
         b->offset < a->offset + a->size;
}

/* merge.c */

/* Has one of the @n_earlier launches that come just before @launch do its work too, if one can. */
bool gge_vk_merge (GgeVkLaunch *const *earlier,
                   int n_earlier,
                   const GgeVkLaunch *launch,
                   const GgeVkTraits *traits);

/* record.c. The caller has entered the module. */

GgeRecording *gge_vk_record (const GgeVkModule *module,
                             GgeDevice *device,
                             const GgeDeviceStep *steps,
                             size_t n_steps,
                             GgeJob *job);
void gge_vk_free_recording (const GgeVkModule *module, GgeDevice *device, GgeRecording *recording);
GgeVkCommandList *gge_vk_get_commands (const GgeRecording *recording);

/* After the last piece: fails if a step has met a bad index or position. */
bool
gge_vk_check_reports (const GgeVkModule *module, const GgeRecording *recording, GgeError *error);
