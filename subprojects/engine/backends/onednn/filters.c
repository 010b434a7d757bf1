/* The packing of a convolution's weights: each block of filters is filled up with zeros, and
 * reordered into the layout that oneDNN asks for. */
#include "backends/onednn/onednn-private.h"

#include <string.h>

typedef struct
{
  GgeDnnlPrimitive *primitive;
  size_t scratch_size;
  int64_t block_size;
} Reorder;

static int64_t
get_block_length (const GgeDnnlFilters *filters)
{
  return filters->call.groups * filters->call.n_filters;
}

static int64_t
count_group_blocks (const GgeDnnlFilters *filters)
{
  return gge_div_ceil (filters->group_length, get_block_length (filters));
}

int64_t
gge_dnnl_filters_count_blocks (const GgeDnnlFilters *filters)
{
  return filters->n_groups * count_group_blocks (filters);
}

GgeDnnlBlock
gge_dnnl_filters_get_block (const GgeDnnlFilters *filters, int64_t index)
{
  int64_t group = index / count_group_blocks (filters);
  int64_t start = index % count_group_blocks (filters) * get_block_length (filters);

  return (GgeDnnlBlock){
    .group = group,
    .first = group * filters->group_length + start,
    .length = GGE_MIN (get_block_length (filters), filters->group_length - start),
  };
}

static size_t
get_source_size (const GgeDnnlFilters *filters)
{
  return gge_dnnl_get_scratch_size (get_block_length (filters) *
                                    gge_dnnl_conv_get_depth (&filters->call));
}

static bool
reorder_init (Reorder *self, const GgeDnnlFilters *filters, GgeError *error)
{
  GgeDnnlSpec spec = {
    .kind = GGE_DNNL_REORDER_FILTERS,
    .packed = true,
    .conv = filters->call,
    .typical_patch = { filters->call.patch[0], filters->call.patch[1] },
  };

  if (!gge_dnnl_create (&spec, &self->primitive, &self->scratch_size, error))
    return false;
  self->block_size = gge_round_up ((int64_t) self->primitive->result_size, GGE_CACHE_LINE);
  return true;
}

static void
run_tile (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const GgeDnnlFilters *filters = step->params;
  const Reorder *self = step->data;
  GgeDnnlBlock block = gge_dnnl_filters_get_block (filters, tile);
  int64_t depth = gge_dnnl_conv_get_depth (&filters->call);
  size_t size = (size_t) (block.length * depth) * sizeof (float);
  char *source = worker->scratch;
  GgeDnnlArguments arguments = {
    .source = source,
    .result = (char *) step->out.data + tile * self->block_size,
    .scratch = source + get_source_size (filters),
  };

  memcpy (source, gge_view_at (gge_step_input (step, 0), block.first * depth), size);
  memset (source + size, 0, get_source_size (filters) - size);
  gge_dnnl_run (self->primitive, &arguments, worker);
}

static void
destroy (GgeStep *step)
{
  Reorder *self = step->data;

  gge_dnnl_destroy (&self->primitive, 1);
}

static bool
prepare (GgeStep *step, GgeError *error)
{
  const GgeDnnlFilters *filters = step->params;
  Reorder *self = gge_step_alloc (step, sizeof *self, error);

  if (!self)
    return false;

  step->data = self;
  step->destroy = destroy;
  if (!reorder_init (self, filters, error))
    return false;

  step->packed_size = (size_t) (gge_dnnl_filters_count_blocks (filters) * self->block_size);
  step->scratch_size = get_source_size (filters) + self->scratch_size;
  gge_step_add_stage (step, run_tile, gge_dnnl_filters_count_blocks (filters));
  return true;
}

static const GgeOp packing = {
  .name = "oneDNN's filter layout",
  .params_size = sizeof (GgeDnnlFilters),
  .needs = { GGE_ACCEPT_UNALIGNED },
  .prepare = prepare,
};

bool
gge_dnnl_pack_filters (GgeStep *step,
                       const GgeDnnlFilters *filters,
                       int64_t *block_size,
                       GgeError *error)
{
  Reorder trial = { 0 };

  /* This tells the size, and fails while the plan can still turn to another back end. */
  if (!reorder_init (&trial, filters, error))
    return false;

  gge_dnnl_destroy (&trial.primitive, 1);
  *block_size = trial.block_size;
  return gge_step_pack_input (step, 1, &packing, filters, error);
}
