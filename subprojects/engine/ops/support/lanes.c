#include "ops/support/lanes.h"

#include "base/i18n.h"

#include <inttypes.h>

#define LANE_NS 30.0

static void
run_lanes (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const GgeLanes *lanes = step->data;
  int64_t first = tile * lanes->tile_lanes;
  GgeLane lane = lanes->first;
  GgeCursor cursors[GGE_LANE_VIEWS];

  for (int i = 0; i < lanes->n_views; i++)
    gge_cursor_init (&cursors[i], &lanes->layouts[i], first);

  for (int64_t left = GGE_MIN (lanes->tile_lanes, lanes->n_lanes - first); left > 0; left--)
    {
      for (int i = 0; i < lanes->n_views; i++)
        {
          lane.offsets[i] = cursors[i].offset;
          gge_cursor_advance (&cursors[i], 1);
        }
      if (!lanes->run (step, &lane, worker))
        return;
    }
}

void
gge_lanes_add_stage (GgeStep *step, const GgeView *const *views, int axis, GgeLaneFunc run)
{
  GgeLanes *lanes = step->data;
  GgeShape starts = views[0]->shape;

  if (gge_shape_count (&starts) == 0)
    return;

  lanes->run = run;
  lanes->first.length = starts.dims[axis];
  starts.dims[axis] = 1;
  for (; views[lanes->n_views]; lanes->n_views++)
    {
      GgeView view = *views[lanes->n_views];

      view.shape = starts;
      lanes->first.strides[lanes->n_views] = view.strides[axis];
      gge_layout_init (&lanes->layouts[lanes->n_views], &view, 0, starts.rank);
    }

  lanes->n_lanes = gge_shape_count (&starts);
  lanes->tile_lanes = gge_tile_length (lanes->n_lanes, LANE_NS + gge_step_get_cost (step) /
                                                                     (double) lanes->n_lanes);
  gge_step_add_stage (step, run_lanes, gge_div_ceil (lanes->n_lanes, lanes->tile_lanes));
}

bool
gge_resolve_indices (const GgeStep *step,
                     const GgeView *table,
                     int axis,
                     int64_t *indices,
                     int64_t n,
                     GgeWorker *worker)
{
  bool is_signed = gge_types[gge_step_input (step, 1)->type].kind == GGE_KIND_SIGNED;
  int64_t length = table->shape.dims[axis];

  for (int64_t i = 0; i < n; i++)
    {
      bool from_end = indices[i] < 0 && is_signed;
      int64_t index = from_end ? indices[i] + length : indices[i];

      if (index < 0 || index >= length)
        {
          gge_worker_fail (worker, GGE_ERROR_RANGE,
                           _ ("%s: index %s%" PRIu64 " is out of range for axis %d of %s"),
                           step->op->name, from_end ? "-" : "",
                           from_end ? -(uint64_t) indices[i] : (uint64_t) indices[i], axis,
                           GGE_SHAPE_TEXT (&table->shape));
          return false;
        }
      indices[i] = index * table->strides[axis];
    }
  return true;
}
