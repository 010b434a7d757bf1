#include "graph/op.h"

#include "base/macros.h"

#include <assert.h>
#include <string.h>

/* What one core reads or writes in a nanosecond, and the cost of a step that does nothing. */
#define BYTES_PER_NS 16.0
#define STEP_NS 15.0

/* Enough tiles to balance the threads of a desktop. */
#define WANTED_TILES 32

bool
gge_step_read_input (const GgeStep *step, int64_t start, size_t size, void *to, GgeWorker *worker)
{
  const GgeStep *input = step->inputs[0];
  GgeError error;

  if (gge_buffer_read (input->constant, (size_t) (input->constant_offset + start), size, to,
                       &error))
    return true;
  gge_worker_fail (worker, error.status, "%s", error.message);
  return false;
}

void *
gge_step_alloc (GgeStep *step, size_t size, GgeError *error)
{
  return gge_region_alloc (step->region, 1, size, error);
}

void
gge_step_add_stage (GgeStep *step, GgeTileFunc run, int64_t n_tiles)
{
  assert (step->n_stages < GGE_MAX_STAGES);

  if (n_tiles > 0)
    step->stages[step->n_stages++] = (GgeStage){ run, n_tiles };
}

int64_t
gge_tile_length (int64_t n_items, double item_ns)
{
  double total_ns = (double) n_items * item_ns;
  double tile_ns = GGE_CLAMP (total_ns / WANTED_TILES, GGE_MIN_TILE_NS, GGE_TILE_NS / 2.0);
  double n_tiles = GGE_CLAMP (total_ns / tile_ns, 1.0, (double) GGE_MAX (n_items, 1));

  return GGE_MAX (gge_div_ceil (n_items, (int64_t) n_tiles), 1);
}

bool
gge_step_pack_input (GgeStep *step,
                     int index,
                     const GgeOp *packing,
                     const void *params,
                     GgeError *error)
{
  GgePackRequest *request = gge_step_alloc (step, sizeof *request + packing->params_size, error);

  if (!request)
    return false;

  *request = (GgePackRequest){ step->pack_requests, packing, request + 1, index };
  if (packing->params_size > 0)
    memcpy (request->params, params, packing->params_size);
  step->pack_requests = request;
  return true;
}

double
gge_step_get_cost (const GgeStep *step)
{
  int64_t count = gge_shape_count (&step->out.shape);
  double bytes;

  if (step->op->cost)
    return step->op->cost (step);

  bytes = (double) gge_type_bytes (step->out.type, count);
  for (int i = 0; i < step->n_inputs; i++)
    {
      const GgeView *input = gge_step_input (step, i);

      bytes += (double) gge_type_bytes (input->type, gge_shape_count (&input->shape));
    }
  return STEP_NS + bytes / BYTES_PER_NS;
}

const char *
gge_step_get_op_name (const GgeStep *step)
{
  return step->op->get_name ? step->op->get_name (step->params) : step->op->name;
}
