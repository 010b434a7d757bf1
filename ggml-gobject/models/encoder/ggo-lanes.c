#include "ggml-gobject/models/encoder/ggo-lanes-private.h"

/* A lane without calls is only worth its plans. */
#define MAX_IDLE_LANES 3

static void
lane_free (gpointer data)
{
  g_autofree GgoLane *lane = data;

  ggo_plan_cache_free (lane->plans);
}

void
ggo_lanes_init (GgoLanes *self)
{
  ggo_mutex_init (&self->mutex);
  g_queue_init (&self->lanes);
}

void
ggo_lanes_clear (GgoLanes *self)
{
  g_queue_clear_full (&self->lanes, lane_free);
  ggo_mutex_clear (&self->mutex);
}

static GgoLane *
find (GgoLanes *self, GgoLaneKind kind, int priority)
{
  for (GList *link = self->lanes.head; link != NULL; link = link->next)
    {
      GgoLane *lane = link->data;

      if (lane->kind == kind && (kind == GGO_LANE_EXPOSED || lane->priority == priority))
        return lane;
    }
  return NULL;
}

GgoLane *
ggo_lanes_enter (GgoLanes *self, GgoLaneKind kind, int *priority)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);
  const GgoLane *beside = find (self, GGO_LANE_LONG, *priority);
  GgoLane *lane = find (self, kind, *priority);

  if (lane != NULL)
    g_queue_remove (&self->lanes, lane);
  else
    {
      lane = g_new (GgoLane, 1);
      *lane = (GgoLane){ ggo_plan_cache_new (GGO_PLANS_PER_LANE), kind, *priority, 0 };
    }
  g_queue_push_head (&self->lanes, lane);
  lane->n_calls++;

  if (kind == GGO_LANE_SHORT && beside != NULL && beside->n_calls > 0 && *priority > G_MININT)
    --*priority;
  return lane;
}

void
ggo_lanes_leave (GgoLanes *self, GgoLane *lane)
{
  GgoLane *spare = NULL;
  int n_idle = 0;

  ggo_mutex_lock (&self->mutex);
  lane->n_calls--;
  for (GList *link = self->lanes.head; link != NULL; link = link->next)
    {
      GgoLane *other = link->data;

      if (other->n_calls == 0 && other->kind != GGO_LANE_EXPOSED && ++n_idle > MAX_IDLE_LANES)
        spare = other;
    }
  g_queue_remove (&self->lanes, spare);
  ggo_mutex_unlock (&self->mutex);

  g_clear_pointer (&spare, lane_free);
}
