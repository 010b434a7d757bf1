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
} GgoPlanRecipe;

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
  GgoPlanRecipe *recipe;
  GgoHook *abort;    /* or NULL */
  GgoHook *executor; /* NULL for the pool */
} GgoPlanSettings;

void ggo_plan_settings_init (GgoPlanSettings *settings);
void ggo_plan_settings_copy (const GgoPlanSettings *settings, GgoPlanSettings *copy);
void ggo_plan_settings_clear (GgoPlanSettings *settings);

GgoPlanRecipe *ggo_plan_recipe_ref (GgoPlanRecipe *recipe);
void ggo_plan_recipe_unref (GgoPlanRecipe *recipe);
