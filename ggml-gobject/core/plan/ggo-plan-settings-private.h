/* The settings of a plan. A call takes a copy, so later changes do not reach it. */
#pragma once

#include "ggml-gobject/core/plan/ggo-compute-plan.h"
#include "plan/plan.h"

/* The settings that preparing depends on. Reference-counted, and never changed once shared. */
typedef struct
{
  GStrv backends;
  gboolean fusion;
  gboolean folding;
  GHashTable *globs; /* a set */
  gboolean shared;   /* with a call, at any time */
} GgoPlanOptions;

/* Functions of the embedder with their data. Reference-counted. */
typedef struct
{
  GgoAbortFunc abort;
  GgeExecutor executor;
  gpointer data;
  GDestroyNotify destroy;
} GgoHook;

typedef struct
{
  int n_threads;
  int priority;
  gboolean profiling;
  GgoPlanOptions *options;
  GgoHook *abort;    /* or NULL */
  GgoHook *executor; /* NULL for the pool */
} GgoPlanSettings;

void ggo_plan_settings_init (GgoPlanSettings *settings);
void ggo_plan_settings_copy (const GgoPlanSettings *settings, GgoPlanSettings *copy);
void ggo_plan_settings_clear (GgoPlanSettings *settings);

/* These return whether anything changed, in which case the next call prepares the plan again. */
gboolean ggo_plan_settings_set_backends (GgoPlanSettings *settings, const char *const *backends);
gboolean ggo_plan_settings_set_fusion (GgoPlanSettings *settings, gboolean fusion);
gboolean ggo_plan_settings_set_folding (GgoPlanSettings *settings, gboolean folding);

void
ggo_plan_settings_set_observed (GgoPlanSettings *settings, const char *glob, gboolean observed);

void ggo_hook_unref (GgoHook *hook); /* accepts NULL */

GgoPlanOptions *ggo_plan_options_ref (GgoPlanOptions *options);
void ggo_plan_options_unref (GgoPlanOptions *options);
