#include "ggml-gobject/core/plan/ggo-plan-cache-private.h"

#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/core/plan/ggo-plan-device-private.h"

typedef struct
{
  char *key;
  GgoComputePlan *plan;
  GgoPlanUse use; /* the strongest so far */

  /* The owner's settings, as the plan was last given them. */
  int n_threads;
  int priority;
} Entry;

struct _GgoPlanCache
{
  GQueue entries; /* the last used first */
  int capacity;
  gboolean avoids_device;
};

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  if (entry->use == GGO_PLAN_USE_RUN)
    g_object_unref (entry->plan);
  else
    ggo_discard_on_caller (entry->plan, g_object_unref);
  g_free (entry->key);
  g_free (entry);
}

GgoPlanCache *
ggo_plan_cache_new (int capacity)
{
  GgoPlanCache *self = g_new0 (GgoPlanCache, 1);

  ggo_plan_cache_set_capacity (self, capacity);
  return self;
}

void
ggo_plan_cache_free (GgoPlanCache *self)
{
  g_queue_clear_full (&self->entries, entry_free);
  g_free (self);
}

/* Plans that the user has not seen go at once, since they hold weights on the device. */
static void
leave_device (GgoPlanCache *self)
{
  for (GList *link = self->entries.head, *next; !self->avoids_device && link != NULL; link = next)
    {
      Entry *entry = link->data;

      next = link->next;
      if (entry->use == GGO_PLAN_USE_RUN)
        {
          g_queue_delete_link (&self->entries, link);
          entry_free (entry);
        }
    }
  self->avoids_device = TRUE;
}

/* Only the plan that was used last can have failed since the cache was last asked. */
static void
note_failure (GgoPlanCache *self)
{
  const Entry *last = g_queue_peek_head (&self->entries);

  if (last != NULL && ggo_compute_plan_avoids_device (last->plan))
    leave_device (self);
}

void
ggo_plan_cache_share_failure (GgoPlanCache *self, GgoComputePlan *first_plan)
{
  note_failure (self);
  if (self->avoids_device)
    ggo_compute_plan_avoid_device (first_plan);
}

void
ggo_plan_cache_clear (GgoPlanCache *self)
{
  note_failure (self);
  g_queue_clear_full (&self->entries, entry_free);
}

void
ggo_plan_cache_set_capacity (GgoPlanCache *self, int capacity)
{
  self->capacity = MAX (capacity, 1);
}

static gboolean
is_released (const Entry *entry)
{
  return entry->use != GGO_PLAN_USE_RUN && ggo_compute_plan_get_graph (entry->plan) == NULL;
}

static Entry *
find (GgoPlanCache *self, const char *key)
{
  for (GList *link = self->entries.head; link != NULL; link = link->next)
    {
      Entry *entry = link->data;

      if (g_str_equal (entry->key, key) && !is_released (entry))
        {
          g_queue_unlink (&self->entries, link);
          g_queue_push_head_link (&self->entries, link);
          return entry;
        }
    }
  return NULL;
}

static Entry *
add (GgoPlanCache *self, const GgoPlanQuery *query, GCancellable *cancellable, GError **error)
{
  GgoComputePlan *plan;
  Entry *entry;

  /* A cache that alone avoids the device has no use for the weights there. */
  if (query->first_plan != NULL &&
      (!self->avoids_device || ggo_compute_plan_avoids_device (query->first_plan)) &&
      !ggo_compute_plan_follow_device (query->first_plan, cancellable, error))
    return NULL;

  plan = query->build (query->data, cancellable, error);
  if (plan == NULL)
    return NULL;

  entry = g_new0 (Entry, 1);
  entry->key = g_strdup (query->key);
  entry->plan = plan;
  g_queue_push_head (&self->entries, entry);
  return entry;
}

static void
thaw (gpointer plan)
{
  g_object_thaw_notify (plan);
  g_object_unref (plan);
}

static void
apply_settings (Entry *entry, const GgoPlanQuery *query)
{
  if (entry->n_threads == query->n_threads && entry->priority == query->priority)
    return;

  /* The user's handlers of "notify" must not run on this thread. */
  if (entry->use != GGO_PLAN_USE_RUN)
    g_object_freeze_notify (G_OBJECT (entry->plan));

  if (entry->n_threads != query->n_threads)
    ggo_compute_plan_set_n_threads (entry->plan, query->n_threads);
  if (entry->priority != query->priority)
    ggo_compute_plan_set_priority (entry->plan, query->priority);
  entry->n_threads = query->n_threads;
  entry->priority = query->priority;

  if (entry->use != GGO_PLAN_USE_RUN)
    ggo_discard_on_caller (g_object_ref (entry->plan), thaw);
}

/* The first entry is in use. After a cancel, plans that the user has not seen go in the background. */
static void
trim (GgoPlanCache *self, GCancellable *cancellable)
{
  int n_kept = 0;

  for (GList *link = self->entries.head, *next; link != NULL; link = next)
    {
      Entry *entry = link->data;

      next = link->next;
      if ((link != self->entries.head && is_released (entry)) ||
          (entry->use != GGO_PLAN_USE_PIN && ++n_kept > self->capacity))
        {
          g_queue_delete_link (&self->entries, link);
          ggo_discard (entry, entry_free, entry->use == GGO_PLAN_USE_RUN ? cancellable : NULL);
        }
    }
}

GgoComputePlan *
ggo_plan_cache_get (GgoPlanCache *self,
                    const GgoPlanQuery *query,
                    GCancellable *cancellable,
                    GError **error)
{
  Entry *entry;
  gboolean ready;

  note_failure (self);
  if (query->first_plan != NULL && ggo_compute_plan_avoids_device (query->first_plan))
    leave_device (self);
  entry = find (self, query->key);
  ready = query->unprepared || (entry != NULL && query->use == GGO_PLAN_USE_RUN);
  if (entry == NULL)
    entry = add (self, query, cancellable, error);
  if (entry == NULL)
    return NULL;
  if (self->avoids_device)
    ggo_compute_plan_avoid_device (entry->plan);

  /* A new plan is prepared before an old one goes, so that it finds the weights packed. It stays
   * after a cancel, with those that it has packed itself. */
  apply_settings (entry, query);
  ready = ready || ggo_compute_plan_prepare (entry->plan, cancellable, error);
  if (ready)
    entry->use = MAX (entry->use, query->use);

  trim (self, ready ? NULL : cancellable);
  return ready ? entry->plan : NULL;
}
