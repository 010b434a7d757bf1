/* Cuts a launch into boxes. A dispatch binds only the bytes that its box reaches, which is how a
 * tensor can be larger than a binding. No bit of a result depends on the cuts. */
#include "backends/vulkan/launch.h"
#include "base/macros.h"

#include <stdlib.h>
#include <string.h>

/* The least that Vulkan guarantees for one axis of a dispatch. */
#define MAX_GROUPS 65535
/* Shaders add a few coordinates in 32 bits. */
#define MAX_LENGTH ((int64_t) 1 << 30)
#define MAX_BOXES (1 << 20)
/* What aligning both ends of a binding can add to it. */
#define BINDING_SLACK (4 * GGE_DEVICE_ALIGNMENT)

/* In elements from the operand's place. */
typedef struct
{
  int64_t origin; /* of the box */
  int64_t first;
  int64_t end;
} Reach;

static void
extend (Reach *reach, int64_t length, int64_t stride)
{
  *(stride < 0 ? &reach->first : &reach->end) += (length - 1) * stride;
}

static Reach
get_reach (const GgeVkOperand *operand, const GgeVkBox *box)
{
  Reach reach = { 0 };

  for (int axis = 0; axis < GGE_VK_N_AXES; axis++)
    reach.origin += box->first[axis] * operand->strides[axis];
  reach.first = reach.origin;
  reach.end = reach.origin + operand->run_length;
  extend (&reach, operand->inner_length, operand->inner_stride);
  for (int axis = 0; axis < GGE_VK_N_AXES; axis++)
    extend (&reach, box->dims[axis], operand->strides[axis]);
  return reach;
}

static GgeExtent
get_extent (const GgeVkOperand *operand, const GgeVkBox *box)
{
  Reach reach = get_reach (operand, box);

  return gge_type_get_extent (operand->type, reach.first, reach.end);
}

static GgeVkBox
get_whole (const GgeVkLaunch *launch)
{
  GgeVkBox box = { 0 };

  memcpy (box.dims, launch->dims, sizeof box.dims);
  return box;
}

GgeVkRange
gge_vk_launch_get_range (const GgeVkLaunch *launch, int slot)
{
  const GgeVkOperand *operand = &launch->operands[slot];
  GgeVkBox whole = get_whole (launch);
  GgeExtent extent;

  if (operand->type == GGE_TYPE_INVALID)
    return (GgeVkRange){ 0 };
  extent = get_extent (operand, &whole);
  return (GgeVkRange){ operand->place.buffer, operand->place.offset + extent.start, extent.size };
}

/* Whether @range overlaps what @launch touches in the slots from @first on. */
static bool
overlaps_slots (const GgeVkLaunch *launch, int first, GgeVkRange range)
{
  for (int slot = first; slot < GGE_VK_N_SLOTS; slot++)
    {
      GgeVkRange own = gge_vk_launch_get_range (launch, slot);

      if (gge_vk_ranges_overlap (&own, &range))
        return true;
    }
  return false;
}

bool
gge_vk_launch_touches (const GgeVkLaunch *launch, GgeVkRange range)
{
  return overlaps_slots (launch, 0, range);
}

bool
gge_vk_launch_writes (const GgeVkLaunch *launch, GgeVkRange range)
{
  return overlaps_slots (launch, GGE_VK_N_INPUTS, range);
}

static int64_t
count_tiles (const GgeVkLaunch *launch, const int64_t *dims, int axis)
{
  return launch->tile[axis] > 0 ? gge_div_ceil (dims[axis], launch->tile[axis]) : 1;
}

static double
count_groups (const GgeVkLaunch *launch, const int64_t *dims)
{
  double count = 1;

  for (int axis = 0; axis < GGE_VK_N_AXES; axis++)
    count *= (double) count_tiles (launch, dims, axis);
  return count;
}

static bool
can_cut (const GgeVkLaunch *launch, const GgeVkBox *box, int axis)
{
  return box->dims[axis] > GGE_MAX (launch->tile[axis], 1) && !(axis == 3 && launch->keeps_rows);
}

static void
halve (const GgeVkLaunch *launch, GgeVkBox *box, int axis)
{
  box->dims[axis] =
      gge_round_up (gge_div_ceil (box->dims[axis], 2), GGE_MAX (launch->tile[axis], 1));
}

/* Cuts the axis along which @operand reaches farthest. */
static bool
narrow (const GgeVkLaunch *launch, const GgeVkOperand *operand, GgeVkBox *box)
{
  int64_t farthest = 0;
  int best = -1;

  for (int axis = 0; axis < GGE_VK_N_AXES; axis++)
    {
      int64_t distance = (box->dims[axis] - 1) * llabs (operand->strides[axis]);

      if (can_cut (launch, box, axis) && distance > farthest)
        {
          farthest = distance;
          best = axis;
        }
    }
  if (best >= 0)
    halve (launch, box, best);
  return best >= 0;
}

/* Cuts the axis with the most tiles. But parts of the keys go first: the later ones are mostly
 * empty, and the first should have a whole dispatch. */
static bool
shorten (const GgeVkLaunch *launch, GgeVkBox *box)
{
  int64_t most = 1;
  int best = -1;

  for (int axis = 0; axis < GGE_VK_N_AXES; axis++)
    {
      int64_t count = count_tiles (launch, box->dims, axis);

      if (can_cut (launch, box, axis) && count > (axis == GGE_VK_OUTER ? 1 : most))
        {
          most = count;
          best = axis;
        }
    }
  if (best >= 0)
    halve (launch, box, best);
  return best >= 0;
}

const char *
gge_vk_cut (const GgeVkLaunch *launch, const GgeVkTraits *traits, int64_t sides[GGE_VK_N_AXES])
{
  double group_ns = launch->ns / count_groups (launch, launch->dims), n_boxes = 1;
  double max_groups = GGE_CLAMP (GGE_VK_PIECE_NS / group_ns, 1, MAX_GROUPS);
  GgeVkBox box = get_whole (launch);

  for (const GgeVkOperand *operand = launch->operands; operand < launch->operands + GGE_VK_N_SLOTS;
       operand++)
    while (operand->type != GGE_TYPE_INVALID &&
           get_extent (operand, &box).size + BINDING_SLACK > traits->range)
      if (!narrow (launch, operand, &box))
        return "one workgroup needs more of an operand than the device can bind";

  while (count_groups (launch, box.dims) > max_groups && shorten (launch, &box))
    continue;

  for (int axis = 0; axis < GGE_VK_N_AXES; axis++)
    {
      if (launch->dims[axis] > MAX_LENGTH)
        return "an axis has more than 2^30 elements";
      sides[axis] = box.dims[axis];
      n_boxes *= (double) gge_div_ceil (launch->dims[axis], sides[axis]);
    }
  return n_boxes > MAX_BOXES ? "it would take over a million dispatches" : NULL;
}

bool
gge_vk_next_box (const GgeVkLaunch *launch, const int64_t sides[GGE_VK_N_AXES], GgeVkBox *box)
{
  static const int order[GGE_VK_N_AXES] = { 3, 2, 1, 0, GGE_VK_OUTER };

  for (int i = 0; box->dims[0] > 0; i++)
    {
      if (i == GGE_VK_N_AXES)
        return false;
      box->first[order[i]] += sides[order[i]];
      if (box->first[order[i]] < launch->dims[order[i]])
        break;
      box->first[order[i]] = 0;
    }

  for (int axis = 0; axis < GGE_VK_N_AXES; axis++)
    box->dims[axis] = GGE_MIN (sides[axis], launch->dims[axis] - box->first[axis]);
  return true;
}

/* A stride that does not fit 32 bits wraps, but is then only ever multiplied by 0. */
static GgeVkRange
describe_operand (const GgeVkOperand *operand,
                  const GgeVkTraits *traits,
                  const GgeVkBox *box,
                  GgeVkLayout *layout)
{
  const GgeTypeInfo *type = &gge_types[operand->type];
  GgeExtent extent = get_extent (operand, box);
  int64_t start = (int64_t) operand->place.offset + extent.start;
  int64_t lead = start % traits->alignment;
  int64_t offset =
      get_reach (operand, box).origin - extent.start / type->block_size * type->block_length;

  *layout = (GgeVkLayout){
    .outer_stride = (int32_t) operand->strides[GGE_VK_OUTER],
    .inner_stride = (int32_t) operand->inner_stride,
    .offset = (uint32_t) (type->block_length == 1 ? offset + lead / type->block_size : offset),
    .block_offset = (uint32_t) lead,
  };
  for (int axis = 0; axis < 4; axis++)
    layout->strides[axis] = (int32_t) operand->strides[axis];

  return (GgeVkRange){ operand->place.buffer, (uint64_t) (start - lead),
                       (uint64_t) gge_round_up (lead + (int64_t) extent.size, 16) };
}

double
gge_vk_describe_box (const GgeVkLaunch *launch,
                     const GgeVkTraits *traits,
                     const GgeVkBox *box,
                     GgeVkCommand *command,
                     GgeVkParams *params)
{
  const GgeVkWrite *write = &launch->write;
  double n_groups = count_groups (launch, box->dims);

  *command = (GgeVkCommand){ .kind = GGE_VK_DISPATCH, .n_groups = (uint32_t) n_groups };
  *params = (GgeVkParams){
    .outer_dim = (int32_t) box->dims[GGE_VK_OUTER],
    .outer_first = (int32_t) box->first[GGE_VK_OUTER],
    .outer_tile = (int32_t) launch->tile[GGE_VK_OUTER],
    .out_origin = (uint32_t) get_reach (&launch->operands[GGE_VK_SLOT_OUT], box).origin,
    .state_axis = write->axis,
    .state_length = (int32_t) write->length,
    .state_is_ring = write->is_ring,
    .state_step = write->step,
  };
  memcpy (params->args, launch->args, sizeof params->args);

  for (int slot = 0; slot < GGE_VK_N_SLOTS; slot++)
    if (launch->operands[slot].type != GGE_TYPE_INVALID)
      command->ranges[slot] =
          describe_operand (&launch->operands[slot], traits, box, &params->layouts[slot]);

  for (int axis = 0; axis < 4; axis++)
    {
      params->dims[axis] = (int32_t) box->dims[axis];
      params->first[axis] = (int32_t) box->first[axis];
      params->tile[axis] = (int32_t) launch->tile[axis];
      params->state_dims[axis] = (int32_t) write->dims[axis];
      params->layouts[GGE_VK_SLOT_STATE].strides[axis] = (int32_t) write->strides[axis];
    }
  return traits->dispatch_ns + launch->ns * n_groups / count_groups (launch, launch->dims);
}
