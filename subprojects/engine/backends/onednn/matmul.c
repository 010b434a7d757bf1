/* Products. Later slabs add to the result through a post-op, and the last one brings the bias and
 * the activation. */
#include "backends/onednn/onednn-private.h"
#include "base/macros.h"
#include "kernels/cpu.h"

static const GgeBlockSpeed speed = {
  .call = 2500,
  .product = 0.023,
  .a = 0.08,
  .b = 0.15,
  .streamed = 0.28,
};

static const GgeBlockSpeed bf16_speed = {
  .call = 2500,
  .product = 0.006,
  .a = 0.05,
  .b = 0.1,
  .streamed = 0.28,
};

typedef enum
{
  FIRST_SLAB,
  MIDDLE_SLAB,
  LAST_SLAB, /* also if it is the only one */
  N_SLAB_KINDS
} SlabKind;

typedef struct
{
  GgeBlocking blocking;
  GgeDnnlPostOps post_ops;
  int64_t panel_size;
  GgeDnnlPrimitive *primitives[2 * 2 * N_SLAB_KINDS];
} Matmul;

static int
get_index (int row_edge, int column_edge, SlabKind kind)
{
  return (row_edge * 2 + column_edge) * N_SLAB_KINDS + (int) kind;
}

static SlabKind
get_slab_kind (const GgeCut *slabs, int64_t slab)
{
  return slab == slabs->n_parts - 1 ? LAST_SLAB : slab == 0 ? FIRST_SLAB : MIDDLE_SLAB;
}

static bool
has_bf16_instructions (void)
{
#if defined(__x86_64__)
  return gge_cpu_get_level () >= GGE_CPU_AVX512 && __builtin_cpu_supports ("avx512bf16");
#else
  return false;
#endif
}

/* The product of two BF16 numbers is exact in F32. Any other operand would have to be rounded. */
static void
init_blocking (GgeBlocking *blocking, const GgeStep *step)
{
  bool is_bf16 = gge_step_input (step, 0)->type == GGE_TYPE_BF16 &&
                 gge_step_input (step, 1)->type == GGE_TYPE_BF16 && has_bf16_instructions ();

  gge_blocking_init (blocking, step, GGE_BLOCKING_PACKS, is_bf16 ? GGE_TYPE_BF16 : GGE_TYPE_F32);
}

const char *
gge_dnnl_matmul_decline (const GgeStep *step)
{
  if (gge_type_is_quantized (gge_step_input (step, 0)->type) ||
      gge_type_is_quantized (gge_step_input (step, 1)->type))
    return "it has no kernel for block-quantized weights";
  return gge_blocking_decline (step);
}

double
gge_dnnl_matmul_cost (const GgeStep *step)
{
  GgeBlocking blocking;

  init_blocking (&blocking, step);
  return gge_blocking_get_cost (&blocking, step,
                                blocking.b.type == GGE_TYPE_BF16 ? &bf16_speed : &speed);
}

static const char *
multiply (const GgeStep *step, const GgeBlockCall *call)
{
  const Matmul *self = step->data;
  const GgeBlocking *blocking = &self->blocking;
  SlabKind kind = get_slab_kind (&blocking->slabs, call->first_depth / blocking->slabs.length);
  int index = get_index (call->n_rows < blocking->rows.length,
                         call->n_columns < blocking->columns.length, kind);
  GgeDnnlArguments arguments = { call->a, call->b, NULL, call->c, call->scratch };

  if (blocking->b_is_packed)
    arguments.weights = (const char *) gge_step_input (step, 1)->data +
                        gge_dnnl_get_panel_index (blocking, call) * self->panel_size;
  if (kind == LAST_SLAB && self->post_ops.bias_input)
    arguments.bias =
        gge_view_at (gge_step_input (step, self->post_ops.bias_input), call->first_column);
  return gge_dnnl_get_module ()->run (self->primitives[index], &arguments);
}

static bool
create_for_slab (Matmul *self, int64_t slab, size_t *scratch_size, GgeError *error)
{
  const GgeBlocking *blocking = &self->blocking;
  SlabKind kind = get_slab_kind (&blocking->slabs, slab);
  GgeDnnlSpec spec = {
    .kind = GGE_DNNL_MATMUL,
    .operands = gge_dnnl_get_operands (blocking->b.type),
    .k = gge_cut_get_length (&blocking->slabs, slab),
    .result_stride = blocking->shape.n,
    .packed = blocking->b_is_packed,
    .accumulate = slab > 0,
    .bias = kind == LAST_SLAB && self->post_ops.bias_input,
    .activation = kind == LAST_SLAB ? self->post_ops.activation : GGE_DNNL_NO_ACTIVATION,
  };

  gge_dnnl_set_strides (spec.source_strides, &blocking->a, true);
  gge_dnnl_set_strides (spec.weight_strides, &blocking->b, false);

  for (int row = 0; row < gge_cut_count_edges (&blocking->rows); row++)
    for (int column = 0; column < gge_cut_count_edges (&blocking->columns); column++)
      {
        GgeDnnlPrimitive **primitive = &self->primitives[get_index (row, column, kind)];

        spec.m = gge_cut_get_edge_length (&blocking->rows, row);
        spec.n = gge_cut_get_edge_length (&blocking->columns, column);
        if (!*primitive && !gge_dnnl_create (&spec, primitive, scratch_size, error))
          return false;
      }
  return true;
}

static void
destroy (GgeStep *step)
{
  Matmul *self = step->data;

  gge_dnnl_destroy (self->primitives, GGE_N_ELEMENTS (self->primitives));
}

bool
gge_dnnl_matmul_prepare (GgeStep *step, GgeError *error)
{
  Matmul *self = gge_step_alloc (step, sizeof *self, error);
  size_t scratch_size = 0;
  GgeBlocking *blocking;
  int64_t last_slab;

  if (!self)
    return false;

  step->data = self;
  step->destroy = destroy;
  blocking = &self->blocking;
  init_blocking (blocking, step);
  last_slab = blocking->slabs.n_parts - 1;

  if (!gge_dnnl_take_post_ops (step, blocking->shape.n, &self->post_ops, error) ||
      !create_for_slab (self, 0, &scratch_size, error) ||
      !create_for_slab (self, last_slab / 2, &scratch_size, error) ||
      !create_for_slab (self, last_slab, &scratch_size, error))
    return false;
  if (blocking->b_is_packed && !gge_dnnl_pack_weights (step, blocking, &self->panel_size, error))
    return false;

  gge_blocking_add_stage (blocking, step, &gge_dnnl_loader, multiply, scratch_size);
  return true;
}
