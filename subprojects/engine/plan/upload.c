/* Puts constants on the device, once for all plans. A lazy one is read piece by piece, and the
 * plan lets go of a folded one, so that neither is held twice. */
#include "ops/registry.h"
#include "plan/plan-private.h"

/* The key under which the pack cache has a constant's copy on a device. */
static const GgeOp upload_op = { .name = "upload", .params_size = sizeof (GgeDevice *) };

#define KEY(constant, device)                                                                      \
  (&(GgeStep){                                                                                     \
      .inputs = (GgeStep *[]){ &(constant)->step }, .op = &upload_op, .params = &(device) })

/* No other plan has our folded constants. */
static GgePacked *
find_shared (GgeValue *constant, GgeDevice *device)
{
  return constant->owned ? NULL : gge_packed_find (KEY (constant, device));
}

size_t
gge_value_get_upload_size (GgeValue *constant, GgeDevice *device)
{
  GgePacked *shared = find_shared (constant, device);
  size_t size = shared ? 0 : gge_value_get_size (constant);

  gge_packed_unref (shared);
  return size;
}

static bool
copy_pieces (GgePlanner *planner, const GgeValue *constant, GgeBuffer *copy)
{
  const GgeBuffer *source = constant->step.constant;
  size_t block_size = gge_types[constant->step.out.type].block_size;
  size_t piece_size = GGE_MAX_COPY_SIZE / block_size * block_size;
  bool lazy = gge_buffer_is_lazy (source);

  if (lazy && !planner->bounce &&
      !(planner->bounce = gge_buffer_new (GGE_MAX_COPY_SIZE, 0, planner->error)))
    return false;

  for (size_t offset = 0; offset < copy->size; offset += piece_size)
    {
      size_t size = GGE_MIN (piece_size, copy->size - offset);
      void *piece = lazy ? planner->bounce->data : (char *) source->data + offset;

      if (lazy && !gge_buffer_read (source, offset, size, piece, planner->error))
        return false;
      if (!gge_device_buffer_write (copy, offset, piece, size, planner->error))
        return gge_plan_blame_device (planner->plan, planner->error);
      gge_buffer_evict (source, piece, size);
      if (!gge_job_advance (&planner->job, size))
        return false;
    }
  return true;
}

/* Gives @value, which is a new constant, the bytes of @constant. */
static bool
fill (GgePlanner *planner, GgeValue *value, GgeValue *constant)
{
  GgeDevice *device = planner->plan->device;
  size_t size = gge_value_get_size (constant);

  value->packed = find_shared (constant, device);
  if (value->packed)
    return gge_job_advance (&planner->job, size);

  value->owned = gge_device_buffer_new (device, GGE_MEMORY_CONSTANT, constant->step.out.type, size,
                                        planner->error);
  if (!value->owned)
    return gge_plan_blame_device (planner->plan, planner->error);
  if (!copy_pieces (planner, constant, value->owned))
    return false;
  if (constant->owned)
    return true;

  value->packed = gge_packed_publish (KEY (constant, device), value->owned, planner->error);
  gge_buffer_unref (value->owned);
  value->owned = NULL;
  return value->packed != NULL;
}

static GgeValue *
upload (GgePlanner *planner, GgeValue *user, GgeValue *constant)
{
  GgeValue *value = gge_value_new (planner, user, constant->node, &gge_op_constant, 0);

  if (!value || !fill (planner, value, constant))
    return NULL;

  value->kind = GGE_VALUE_CONSTANT;
  value->lies_on_device = true;
  value->step.out.type = constant->step.out.type;
  value->step.constant = value->packed ? gge_packed_get_data (value->packed) : value->owned;
  return value;
}

static bool
uploads (const GgeValue *user, int index)
{
  const GgeValue *input = gge_value_input (user, index);

  return user->runs_on_device && user->step.op != &gge_op_select &&
         input->source->kind == GGE_VALUE_CONSTANT && gge_value_get_size (input) > 0;
}

static bool
upload_input (GgePlanner *planner, GgeValue **copies, GgeValue *user, int index)
{
  GgeValue *input = gge_value_input (user, index);
  GgeValue *source = input->source, *view;

  if (!copies[source->id] && !(copies[source->id] = upload (planner, user, source)))
    return false;

  view = gge_value_new_view (planner, input, copies[source->id], input->offset);
  if (!view)
    return false;

  gge_value_set_input (user, index, view);
  if (source->n_users == 0)
    gge_value_clear (source);
  return true;
}

bool
gge_plan_weigh_uploads (GgePlanner *planner)
{
  bool *seen = gge_planner_new_table (planner, sizeof *seen);

  if (!seen)
    return false;

  GGE_FOREACH_VALUE (value, planner->plan)
    for (int i = 0; i < value->n_operands; i++)
      {
        const GgeValue *source = gge_value_input (value, i)->source;

        if (uploads (value, i) && !seen[source->id])
          {
            seen[source->id] = true;
            planner->job.total_weight += gge_value_get_size (source);
          }
      }
  return true;
}

bool
gge_pass_upload (GgePlanner *planner)
{
  GgeValue **copies;

  if (!planner->plan->device)
    return true;

  copies = gge_planner_new_table (planner, sizeof (GgeValue *));
  if (!copies)
    return false;

  GGE_FOREACH_VALUE (value, planner->plan)
    {
      for (int i = 0; i < value->n_operands; i++)
        if (uploads (value, i) && !upload_input (planner, copies, value, i))
          return false;
      if (!gge_planner_tick (planner))
        return false;
    }
  return true;
}
