/* The packing of constant weights: each panel is converted and reordered into the layout
 * that oneDNN asks for. Panels lie as [matrix][columns][slab]. */
#include "backends/onednn/onednn-private.h"
#include "base/macros.h"

/* Packing writes fresh pages. */
#define ELEMENT_NS 1.5

typedef struct
{
  GgeMatmulOperand b;
  GgeCut columns;
  GgeCut slabs;
  int64_t type; /* a GgeType, without padding */
} Params;

typedef struct
{
  GgePanelLayout layout;
  GgeDnnlPrimitive *primitives[4]; /* by the edges of the columns and the slab */
  size_t scratch_size;
  int64_t panel_size;
  int64_t n_panels;
  int64_t tile_panels;
} Reorder;

static bool
reorder_init (Reorder *self, const Params *params, const GgeStep *source, GgeError *error)
{
  GgeDnnlSpec spec = { .kind = GGE_DNNL_REORDER,
                       .operands = gge_dnnl_get_operands (params->type),
                       .packed = true };

  self->layout = gge_panel_layout_choose (source, &params->b, params->type, params->columns.length,
                                          params->slabs.length);
  gge_dnnl_set_strides (spec.source_strides, &self->layout, false);

  for (int column = 0; column < gge_cut_count_edges (&params->columns); column++)
    for (int slab = 0; slab < gge_cut_count_edges (&params->slabs); slab++)
      {
        GgeDnnlPrimitive **primitive = &self->primitives[column * 2 + slab];

        spec.n = gge_cut_get_edge_length (&params->columns, column);
        spec.k = gge_cut_get_edge_length (&params->slabs, slab);
        if (!gge_dnnl_create (&spec, primitive, &self->scratch_size, error))
          return false;
        self->panel_size = GGE_MAX (self->panel_size, (int64_t) (*primitive)->result_size);
      }

  self->panel_size = gge_round_up (self->panel_size, GGE_CACHE_LINE);
  return true;
}

static size_t
get_panel_scratch_size (const Reorder *self, const Params *params)
{
  return gge_panel_get_scratch_size (&self->layout, params->columns.length, params->slabs.length);
}

static bool
pack_panel (const GgeStep *step, int64_t index, GgeWorker *worker)
{
  const Params *params = step->params;
  const Reorder *self = step->data;
  int64_t slab = index % params->slabs.n_parts;
  int64_t column = index / params->slabs.n_parts % params->columns.n_parts;
  GgePanel panel = {
    .batch = index / params->slabs.n_parts / params->columns.n_parts,
    .first_line = column * params->columns.length,
    .n_lines = gge_cut_get_length (&params->columns, column),
    .first_depth = slab * params->slabs.length,
    .depth = gge_cut_get_length (&params->slabs, slab),
  };
  GgeDnnlArguments arguments = {
    .source = gge_panel_read (&panel, &self->layout, gge_step_input (step, 0), &params->b,
                              worker->scratch),
    .result = (char *) step->out.data + index * self->panel_size,
    .scratch = (char *) worker->scratch + get_panel_scratch_size (self, params),
  };
  int edges = (panel.n_lines < params->columns.length) * 2 + (panel.depth < params->slabs.length);

  /* Unsigned bytes become signed ones that are 128 less. */
  if (gge_step_input (step, 0)->type == GGE_TYPE_U8)
    for (int64_t i = 0; i < params->columns.length * params->slabs.length; i++)
      ((uint8_t *) worker->scratch)[i] ^= 0x80;
  return gge_dnnl_run (self->primitives[edges], &arguments, worker);
}

static void
run_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Reorder *self = step->data;
  int64_t end = GGE_MIN ((tile + 1) * self->tile_panels, self->n_panels);

  for (int64_t i = tile * self->tile_panels; i < end; i++)
    if (!pack_panel (step, i, worker))
      return;
}

static void
destroy (GgeStep *step)
{
  Reorder *self = step->data;

  gge_dnnl_destroy (self->primitives, GGE_N_ELEMENTS (self->primitives));
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  const Params *params = step->params;
  Reorder *self = gge_step_alloc (step, sizeof *self, error);

  if (!self)
    return false;

  step->data = self;
  step->destroy = destroy;
  if (!reorder_init (self, params, step->inputs[0], error))
    return false;

  self->n_panels = gge_matmul_operand_count_batches (&params->b) * params->columns.n_parts *
                   params->slabs.n_parts;
  self->tile_panels = gge_tile_length (
      self->n_panels, 2000 + (double) (params->columns.length * params->slabs.length) * ELEMENT_NS);
  step->packed_size = (size_t) (self->n_panels * self->panel_size);
  step->scratch_size = get_panel_scratch_size (self, params) + self->scratch_size;
  gge_step_add_stage (step, run_tile, gge_div_ceil (self->n_panels, self->tile_panels));
  return true;
}

#define PACKING(type)                                                                              \
  {                                                                                                \
    .name = "oneDNN's " type " layout", .params_size = sizeof (Params),                            \
    .needs = { GGE_ACCEPT_UNALIGNED }, .prepare = prepare                                          \
  }

static const GgeOp packings[] = {
  [GGE_DNNL_F32] = PACKING ("F32"),
  [GGE_DNNL_BF16] = PACKING ("BF16"),
  [GGE_DNNL_BYTES] = PACKING ("I8"),
};

bool
gge_dnnl_pack_weights (GgeStep *step,
                       const GgeBlocking *blocking,
                       int64_t *panel_size,
                       GgeError *error)
{
  Params params = {
    gge_matmul_operand_get_distinct (&blocking->shape.b),
    blocking->columns,
    blocking->slabs,
    blocking->b.type,
  };
  Reorder trial = { 0 };

  /* This tells the size, and fails while the plan can still turn to another back end. */
  bool ok = reorder_init (&trial, &params, step->inputs[1], error);

  gge_dnnl_destroy (trial.primitives, GGE_N_ELEMENTS (trial.primitives));
  *panel_size = trial.panel_size;
  return ok && gge_step_pack_input (step, 1, &packings[gge_dnnl_get_operands (params.type)],
                                    &params, error);
}

int64_t
gge_dnnl_get_panel_index (const GgeBlocking *blocking, const GgeBlockCall *call)
{
  int64_t matrix = gge_matmul_operand_get_index (&blocking->shape.b, call->batch);
  int64_t column =
      matrix * blocking->columns.n_parts + call->first_column / blocking->columns.length;

  return column * blocking->slabs.n_parts + call->first_depth / blocking->slabs.length;
}
