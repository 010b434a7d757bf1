/* Attention, and linear attention. In both, a group of heads shares its keys, so the frame has two
 * axes for the heads. */
#include "backends/vulkan/launch.h"
#include "base/macros.h"
#include "ops/attention/attention.h"
#include "ops/window/window.h"

/* The slots of shaders/attention.comp. */
enum
{
  QUERY,
  KEY,
  VALUE,
  LENGTH,
  SINKS,
  MASK
};

/* Those of shaders/scan.comp that differ. */
enum
{
  OLD_STATE = 3,
  LOG_DECAY,
  BETA
};

#define MAX_KEY_SIZE 1024
#define MAX_VALUE_SIZE (4 * GGE_VK_GROUP_SIZE)
#define MAX_CAPACITY (1 << 26)
/* Elements of a workgroup's queries, which share its memory with 11 KiB of scores. */
#define MAX_QUERY_ELEMENTS 5120
/* Keys for one workgroup. */
#define MIN_PART 256
#define MAX_PART 4096

#define MAX_SCAN_KEY_SIZE 256
#define MAX_SCAN_TOKENS 256

/* [..., key heads, heads of a group, @last], for a view of [..., heads, tokens, size]. */
static GgeShape
get_frame (const GgeShape *out, int64_t n_key_heads, int64_t last)
{
  GgeShape frame = *out;
  int heads = out->rank - 3;

  frame.dims[heads] = n_key_heads;
  frame.dims[heads + 1] = out->dims[heads] / n_key_heads;
  frame.dims[heads + 2] = last;
  return frame;
}

/* Lays @view, whose heads are on the axis @heads, along all but the last axis of the frame. */
static GgeVkOperand *
bind_heads (GgeVkLaunch *launch,
            int slot,
            GgePlace place,
            const GgeView *view,
            int heads,
            bool is_shared)
{
  GgeVkOperand *operand = gge_vk_launch_bind (launch, slot, place, view->type);
  int group = launch->frame.rank - 2;

  gge_vk_operand_align (operand, view, heads + 1, group);
  if (!is_shared)
    {
      operand->frame_strides[group] = operand->frame_strides[group - 1];
      operand->frame_strides[group - 1] *= launch->frame.dims[group];
    }
  return operand;
}

/* For a view of [..., heads, tokens, size] that has a row for each query. */
static GgeVkOperand *
bind_queries (GgeVkLaunch *launch, int slot, GgePlace place, const GgeView *view)
{
  int rank = view->shape.rank;
  GgeVkOperand *operand = bind_heads (launch, slot, place, view, rank - 3, false);

  operand->frame_strides[launch->frame.rank - 1] = view->strides[rank - 2];
  operand->run_length = view->shape.dims[rank - 1];
  return operand;
}

static void
bind_inputs (const GgeVkLowering *self, GgeVkLaunch *launch, int64_t capacity)
{
  const GgeStep *step = self->step;
  const GgeAttentionParams *params = step->params;
  int index = LENGTH;

  bind_queries (launch, QUERY, gge_vk_get_input_place (self, QUERY), gge_step_input (step, QUERY));
  for (int i = KEY; i <= VALUE; i++)
    {
      const GgeView *view = gge_step_input (step, i);
      int rank = view->shape.rank;
      GgeVkOperand *operand =
          bind_heads (launch, i, gge_vk_get_input_place (self, i), view, rank - 3, true);

      gge_vk_operand_set_inner (operand, view, rank - 2);
      operand->run_length = view->shape.dims[rank - 1];
    }

  if (params->flags & GGE_ATTENTION_HAS_LENGTH)
    {
      gge_vk_launch_bind (launch, LENGTH, gge_vk_get_input_place (self, index),
                          gge_step_input (step, index)->type);
      launch->checks = GGE_VK_CHECKS_SCALAR;
      index++;
    }
  if (params->flags & GGE_ATTENTION_HAS_SINKS)
    {
      bind_heads (launch, SINKS, gge_vk_get_input_place (self, index), gge_step_input (step, index),
                  0, false);
      index++;
    }
  if (params->flags & GGE_ATTENTION_HAS_MASK)
    {
      GgeShape scores = step->out.shape;
      GgeVkOperand *operand;
      GgeView mask;

      scores.dims[scores.rank - 1] = capacity;
      mask = gge_view_broadcast (gge_step_input (step, index), &scores);
      operand = bind_queries (launch, MASK, gge_vk_get_input_place (self, index), &mask);
      operand->run_length = 1;
      gge_vk_operand_set_inner (operand, &mask, scores.rank - 1);
    }
}

/* Returns how many queries the shader has room for. */
static int
choose_tile (GgeVkLaunch *launch, int64_t key_size)
{
  int n_queries = 16;

  while (n_queries > 4 && (n_queries * key_size > MAX_QUERY_ELEMENTS ||
                           n_queries / 2 >= launch->dims[2] * launch->dims[3]))
    n_queries /= 2;
  launch->tile[2] = gge_even_length (launch->dims[2], n_queries);
  launch->tile[3] = GGE_MIN (n_queries / launch->tile[2], launch->dims[3]);
  return n_queries;
}

/* Has @launch write parts to shared memory, and then joins those into the result. */
static const char *
emit_in_parts (GgeVkLowering *self, GgeVkLaunch *launch, int64_t n_parts)
{
  const GgeView *out = &self->step->out;
  int64_t size = out->shape.dims[out->shape.rank - 1];
  int64_t n_rows = gge_shape_count (&out->shape) / size, part_stride = n_rows * (size + 2);
  GgePlace place = gge_vk_take_shared (self, n_parts * part_stride * (int64_t) sizeof (float));
  GgeVkOperand *parts = &launch->operands[GGE_VK_SLOT_OUT];
  const char *refusal;
  GgeVkLaunch merge;

  parts->type = GGE_TYPE_F32;
  parts->place = place;
  parts->run_length = size + 2;
  for (int axis = 0; axis < 4; axis++)
    parts->strides[axis] = parts->strides[axis] / size * (size + 2);
  parts->strides[GGE_VK_OUTER] = part_stride;
  launch->dims[GGE_VK_OUTER] = n_parts;
  if ((refusal = self->emit (self, launch)))
    return refusal;

  gge_vk_launch_init (&merge, GGE_VK_SHADER_ATTENTION_MERGE, &(GgeShape){ 2, { n_rows, size } });
  for (int slot = 0; slot < 2; slot++)
    {
      GgeVkOperand *operand = gge_vk_launch_bind (&merge, slot, place, GGE_TYPE_F32);

      operand->strides[2] = size + 2;
      operand->strides[3] = slot == 0;
      operand->inner_length = n_parts;
      operand->inner_stride = part_stride;
      operand->run_length = 1 + slot;
      place.offset += (uint64_t) size * sizeof (float);
    }
  parts = gge_vk_launch_bind (&merge, GGE_VK_SLOT_OUT, gge_vk_get_out_place (self), out->type);
  merge.dims[2] = n_rows;
  merge.dims[3] = parts->strides[2] = size;
  parts->strides[3] = 1;
  gge_vk_launch_tile_elements (&merge);
  merge.args[0] = (int32_t) n_parts;
  merge.ns = gge_vk_estimate (self, 30.0 * (double) (n_parts * part_stride),
                              4.0 * (double) (n_parts * part_stride));
  return self->emit (self, &merge);
}

const char *
gge_vk_lower_attention (GgeVkLowering *self)
{
  const GgeStep *step = self->step;
  const GgeAttentionParams *params = step->params;
  const GgeView *key = gge_step_input (step, KEY);
  const int64_t *key_dims = key->shape.dims + key->shape.rank - 3;
  int rank = step->out.shape.rank;
  int64_t capacity = key_dims[1], key_size = key_dims[2], n_keys = capacity;
  int64_t n_tokens = step->out.shape.dims[rank - 2], value_size = step->out.shape.dims[rank - 1];
  int64_t window = GGE_MIN (params->window, 4 * (int64_t) MAX_CAPACITY), n_tiles, n_parts, n_wanted;
  GgeShape frame = get_frame (&step->out.shape, key_dims[0], n_tokens);
  double n_loads;
  GgeVkLaunch launch;

  if (key_size > MAX_KEY_SIZE || value_size > MAX_VALUE_SIZE)
    return "its keys have at most 1024 elements, and its values 512";
  if (capacity > MAX_CAPACITY || n_tokens > MAX_CAPACITY)
    return GGE_VK_TOO_LONG;

  gge_vk_launch_init (&launch, GGE_VK_SHADER_ATTENTION, &frame);
  bind_inputs (self, &launch, capacity);
  bind_queries (&launch, GGE_VK_SLOT_OUT, gge_vk_get_out_place (self), &step->out);
  if (!gge_vk_launch_map (&launch, 1u << (rank - 1), 3, 4) ||
      !gge_vk_launch_map (&launch, 1u << (rank - 2), 2, 3) ||
      !gge_vk_launch_map (&launch, (1u << (rank - 2)) - 1, 0, 2))
    return GGE_VK_TOO_MANY_AXES;
  for (int slot = QUERY; slot <= VALUE; slot++)
    gge_vk_operand_try_vectors (&launch.operands[slot]);

  launch.options[0] = choose_tile (&launch, gge_round_up (key_size, 4));
  launch.options[1] = (int32_t) key_size;
  launch.options[2] = (int32_t) value_size;

  /* The commands are recorded for the full cache. The shader shares out the keys that there are. */
  if (window > 0)
    n_keys =
        GGE_MIN (n_keys, (params->flags & GGE_ATTENTION_CAUSAL ? 1 : 2) * window + launch.tile[3]);
  n_tiles = launch.dims[0] * launch.dims[1] * gge_div_ceil (launch.dims[2], launch.tile[2]) *
            gge_div_ceil (launch.dims[3], launch.tile[3]);
  n_wanted = gge_div_ceil (self->traits->n_busy_groups, n_tiles);
  n_parts = GGE_CLAMP (n_wanted, gge_div_ceil (n_keys, MAX_PART), gge_div_ceil (n_keys, MIN_PART));

  launch.args[0] = (int32_t) capacity;
  launch.args[1] = (int32_t) n_tokens;
  launch.args[2] = (int32_t) window;
  launch.args[3] = (params->flags & GGE_ATTENTION_CAUSAL) != 0;
  launch.args[4] = (params->flags & GGE_ATTENTION_RING) != 0;
  launch.args[5] = (int32_t) n_parts;
  launch.args[6] = n_wanted > 1 ? MIN_PART : MAX_PART;
  launch.args[8] = gge_vk_float_arg (params->scale);
  launch.args[9] = gge_vk_float_arg ((float) params->fill_limit);

  n_loads = (double) n_tiles * (double) gge_round_up (n_keys, GGE_VK_GROUP_SIZE) *
            (double) (key_size + value_size);
  launch.ns = gge_vk_estimate (self, 3 * launch.options[0] * n_loads,
                               (double) (launch.dims[0] * launch.dims[1] * n_keys) *
                                   (double) gge_type_bytes (key->type, key_size + value_size));
  return n_parts > 1 ? emit_in_parts (self, &launch, n_parts) : self->emit (self, &launch);
}

/* For a view of [..., heads, rows, size] or of [..., heads, rows], of which the launch has @n_rows
 * from @first on. */
static void
bind_scan_rows (GgeVkLaunch *launch,
                int slot,
                GgePlace place,
                const GgeView *view,
                int64_t first,
                int64_t n_rows)
{
  int heads = launch->frame.rank - 3;
  bool is_key = slot == QUERY || slot == KEY;
  GgeVkOperand *operand = bind_heads (launch, slot, place, view, heads, is_key);

  gge_vk_operand_set_inner (operand, view, heads + 1);
  operand->inner_length = n_rows;
  operand->place.offset += (uint64_t) gge_type_bytes (view->type, first * operand->inner_stride);
  if (is_key)
    operand->run_length = view->shape.dims[heads + 2];
  else if (view->shape.rank > heads + 2)
    operand->frame_strides[heads + 2] = 1;
}

/* A workgroup goes through its tokens one by one, so a long scan is several launches, each of which
 * starts from the state that the last has left in the result. */
const char *
gge_vk_lower_linear_attention (GgeVkLowering *self)
{
  const GgeStep *step = self->step;
  int rank = step->out.shape.rank;
  const int64_t *key_dims = gge_step_input (step, KEY)->shape.dims + rank - 3;
  int64_t n_tokens = key_dims[1], key_size = key_dims[2];
  GgeShape frame = get_frame (&step->out.shape, key_dims[0], step->out.shape.dims[rank - 1]);
  GgePlace out = gge_vk_get_out_place (self);
  const char *refusal = NULL;

  if (key_size > MAX_SCAN_KEY_SIZE)
    return "its keys have at most 256 elements";

  for (int64_t first = 0; first < n_tokens && !refusal; first += MAX_SCAN_TOKENS)
    {
      int64_t n = GGE_MIN (MAX_SCAN_TOKENS, n_tokens - first);
      double count = (double) (gge_shape_count (&frame) * key_size);
      GgeVkLaunch launch;

      gge_vk_launch_init (&launch, GGE_VK_SHADER_SCAN, &frame);
      for (int i = 0; i < step->n_inputs; i++)
        bind_scan_rows (&launch, i, gge_vk_get_input_place (self, i), gge_step_input (step, i),
                        i == OLD_STATE ? 0 : first, i == OLD_STATE ? key_size : n);
      if (first > 0)
        bind_scan_rows (&launch, OLD_STATE, out, &step->out, n_tokens, key_size);
      bind_scan_rows (&launch, GGE_VK_SLOT_OUT, out, &step->out, first, n);
      bind_scan_rows (&launch, GGE_VK_SLOT_SECOND_OUT, out, &step->out, n_tokens, key_size);
      if (!gge_vk_launch_map (&launch, 1u << (rank - 1), 3, 4) ||
          !gge_vk_launch_map (&launch, (1u << (rank - 1)) - 1, 0, 3))
        return GGE_VK_TOO_MANY_AXES;

      launch.tile[3] = GGE_VK_SCAN_COLUMNS;
      launch.options[0] = (int32_t) key_size;
      launch.args[0] = (int32_t) n;
      launch.ns = gge_vk_estimate (self, 20 * (double) n * count, 8 * count);
      refusal = self->emit (self, &launch);
    }
  return refusal;
}
