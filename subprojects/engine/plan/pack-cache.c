#include "plan/pack-cache.h"

#include "base/lock.h"

#include <stdlib.h>
#include <string.h>

struct GgePacked
{
  /* Under gge_lock(). */
  GgePacked *next;
  size_t ref_count;

  GgeBuffer *source;
  GgeBuffer *data;
  GgeView view; /* its data may have moved, if the source is lazy */
  int64_t offset;
  const GgeOp *packing;
  char params[];
};

static bool
matches (const GgePacked *packed, const GgeStep *step)
{
  const GgeView *view = gge_step_input (step, 0);

  return packed->packing == step->op && packed->offset == step->inputs[0]->constant_offset &&
         packed->view.type == view->type && gge_shape_equal (&packed->view.shape, &view->shape) &&
         memcmp (packed->view.strides, view->strides, sizeof (int64_t) * view->shape.rank) == 0 &&
         memcmp (packed->params, step->params, step->op->params_size) == 0;
}

static GgePacked *
find_locked (const GgeStep *step)
{
  GgePacked *packed = step->inputs[0]->constant->packed;

  while (packed && !matches (packed, step))
    packed = packed->next;
  if (packed)
    packed->ref_count++;
  return packed;
}

GgePacked *
gge_packed_find (const GgeStep *step)
{
  GgePacked *packed;

  gge_lock ();
  packed = find_locked (step);
  gge_unlock ();
  return packed;
}

GgePacked *
gge_packed_publish (const GgeStep *step, GgeBuffer *data, GgeError *error)
{
  GgePacked *packed = gge_alloc (1, sizeof *packed + step->op->params_size, error);
  GgePacked *rival;

  if (!packed)
    return NULL;

  gge_lock ();
  rival = find_locked (step);
  if (!rival)
    {
      packed->ref_count = 1;
      packed->source = gge_buffer_ref (step->inputs[0]->constant);
      packed->data = gge_buffer_ref (data);
      packed->view = *gge_step_input (step, 0);
      packed->offset = step->inputs[0]->constant_offset;
      packed->packing = step->op;
      memcpy (packed->params, step->params, step->op->params_size);
      packed->next = packed->source->packed;
      packed->source->packed = packed;
    }
  gge_unlock ();

  if (!rival)
    return packed;
  free (packed);
  return rival;
}

GgeBuffer *
gge_packed_get_data (const GgePacked *packed)
{
  return packed->data;
}

void
gge_packed_unref (GgePacked *packed)
{
  bool last;

  if (!packed)
    return;

  gge_lock ();
  last = --packed->ref_count == 0;
  if (last && packed->source->packed == packed)
    packed->source->packed = packed->next;
  else if (last)
    {
      GgePacked *before = packed->source->packed;

      while (before->next != packed)
        before = before->next;
      before->next = packed->next;
    }
  gge_unlock ();

  if (last)
    {
      gge_buffer_unref (packed->source);
      gge_buffer_unref (packed->data);
      free (packed);
    }
}
