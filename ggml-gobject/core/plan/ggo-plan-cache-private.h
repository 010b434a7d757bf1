/* The plans of an owner whose shapes vary: those used last, and those pinned for the user.
 * Once a device has failed one of them, all of them do without it. One call at a time may use a
 * cache. */
#pragma once

#include "ggml-gobject/core/plan/ggo-compute-plan.h"

typedef struct _GgoPlanCache GgoPlanCache;

/* Makes a plan, which need not be prepared. */
typedef GgoComputePlan *(*GgoPlanBuildFunc) (gpointer data,
                                             GCancellable *cancellable,
                                             GError **error);

typedef enum
{
  GGO_PLAN_USE_RUN,
  GGO_PLAN_USE_SHARE, /* the user gets it too, but it still makes room for newer plans */
  GGO_PLAN_USE_PIN,   /* the user gets it too, and it stays until they release it */
} GgoPlanUse;

typedef struct
{
  const char *key; /* tells the plan from all others of its owner */
  GgoPlanBuildFunc build;
  gpointer data;
  GgoPlanUse use;
  gboolean unprepared; /* leaves preparing to the first call on the plan */

  /* Optional: the plan by which a model holds its weights. It moves to a device that was reset, and
   * once it avoids the device, so does the cache. */
  GgoComputePlan *first_plan;

  /* The owner's settings. What the user sets on a plan holds until these change. */
  int n_threads;
  int priority;
} GgoPlanQuery;

/* Keeps @capacity plans, and at least one, beside those that are pinned. */
GgoPlanCache *ggo_plan_cache_new (int capacity);
void ggo_plan_cache_free (GgoPlanCache *self);

/* Drops all plans, pinned ones too. */
void ggo_plan_cache_clear (GgoPlanCache *self);

/* If a device has failed the cache, has the model of @first_plan do without it too. */
void ggo_plan_cache_share_failure (GgoPlanCache *self, GgoComputePlan *first_plan);

/* Takes effect at the next ggo_plan_cache_get(). */
void ggo_plan_cache_set_capacity (GgoPlanCache *self, int capacity);

/* Finds the plan, or builds and prepares it. The cache owns it, at least until it is next asked.
 * Plans that the user has released are dropped. Any that the user has seen end on the caller's
 * thread or main context, since binding code may hang on them. */
GgoComputePlan *ggo_plan_cache_get (GgoPlanCache *self,
                                    const GgoPlanQuery *query,
                                    GCancellable *cancellable,
                                    GError **error);
