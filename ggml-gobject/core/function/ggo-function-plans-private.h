/* The plans of a function. Calls hold a reference, so that they outlast a release(). */
#pragma once

#include "ggml-gobject/core/function/ggo-function.h"
#include "ggml-gobject/core/plan/ggo-plan-cache-private.h"

typedef struct _GgoFunctionPlans GgoFunctionPlans;

typedef struct
{
  int n_threads;
  int priority;
  GStrv backends;
  int max_plans;
} GgoFunctionSettings;

typedef struct
{
  GgoFunction *function;
  GgoTensor **inputs;
  gsize n_inputs;
  const char *variant;
  GgoPlanUse use;
  GgoFunctionSettings settings;
} GgoFunctionQuery;

GgoFunctionPlans *ggo_function_plans_new (void);
GgoFunctionPlans *ggo_function_plans_ref (GgoFunctionPlans *self);
void ggo_function_plans_unref (GgoFunctionPlans *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoFunctionPlans, ggo_function_plans_unref)

/* Gives a reference to the plan for the query. A new one is built, but not prepared. */
GgoComputePlan *ggo_function_plans_find (GgoFunctionPlans *self,
                                         const GgoFunctionQuery *query,
                                         GCancellable *cancellable,
                                         GError **error);

/* Those of the query's @inputs that its @plan uses, by name. The table borrows from both. */
GHashTable *ggo_function_plans_name_inputs (GgoComputePlan *plan, GgoTensor **inputs);
