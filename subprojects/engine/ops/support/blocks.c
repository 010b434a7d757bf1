#include "ops/support/blocks.h"

#include "base/i18n.h"

#define STEP_NS 15.0

void
gge_tiling_add_stage (GgeTiling *tiling, GgeStep *step, GgeTileFunc run)
{
  int64_t count = gge_shape_count (&step->out.shape);
  int64_t length = count;

  if (count > GGE_BLOCK)
    length = gge_tile_length (count, gge_step_get_cost (step) / (double) count);

  *tiling = (GgeTiling){ count, gge_round_up (length, GGE_BLOCK) };
  gge_step_add_stage (step, run, gge_div_ceil (count, tiling->length));
}

double
gge_blocks_get_cost (const GgeStep *step, GgeType type, double compute_ns)
{
  double element_ns = compute_ns;

  if (step->out.type != type)
    element_ns += gge_convert_get_cost (step->out.type, type, 1);
  for (int i = 0; i < step->n_inputs; i++)
    {
      const GgeView *input = gge_step_input (step, i);

      if (gge_shape_count (&input->shape) > 1)
        element_ns += gge_layout_get_read_cost (input, &step->out.shape, type);
    }
  return STEP_NS + element_ns * (double) gge_shape_count (&step->out.shape);
}

bool
gge_node_infer_broadcast (GgeNode *node, GgeError *error)
{
  node->shape = node->inputs[0]->shape;
  for (int i = 1; i < node->n_inputs; i++)
    if (!gge_shape_broadcast (&node->shape, &node->inputs[i]->shape, &node->shape))
      return gge_node_fail (node, error, GGE_ERROR_SHAPE, _ ("the shapes do not broadcast"));
  return true;
}

bool
gge_node_infer_common_type (GgeNode *node, int first, GgeError *error)
{
  GgeType type = node->inputs[first]->type;

  /* F32 absorbs F16 and BF16, which do not mix by themselves: start from it wherever it is. */
  for (int i = first; i < node->n_inputs; i++)
    if (node->inputs[i]->type == GGE_TYPE_F32 || gge_type_is_quantized (node->inputs[i]->type))
      type = GGE_TYPE_F32;

  for (int i = first; i < node->n_inputs; i++)
    if (gge_type_combine (type, node->inputs[i]->type) == GGE_TYPE_INVALID)
      return gge_node_fail (node, error, GGE_ERROR_TYPE,
                            _ ("%s and %s do not mix; cast one of them"), gge_types[type].name,
                            gge_types[node->inputs[i]->type].name);
  node->type = type;
  return true;
}
