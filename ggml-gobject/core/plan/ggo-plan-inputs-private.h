/* The inputs of one run. */
#pragma once

#include "ggml-gobject/core/plan/ggo-plan-runner-private.h"

/* All zeros is an empty set. Each array goes with graph->inputs. */
typedef struct
{
  const void **data; /* for gge_plan_run(), once resolved */
  struct GgoInput *values;
  gsize length;

  /* If an input is an expression: all that the run queues on, whether it needs the caller, and
   * the work that this adds. */
  GPtrArray *resources;
  gboolean invokes;
  guint64 work;
} GgoPlanInputs;

/* Checks and references the tensors in @table, which may be NULL. Does no heavy work. */
gboolean ggo_plan_inputs_bind (GgoPlanInputs *self,
                               const GgoPlanRunner *runner,
                               GHashTable *table,
                               GError **error);

/* Computes the expressions, and copies what is not aligned. */
gboolean
ggo_plan_inputs_resolve (GgoPlanInputs *self, const GgeControl *control, GgeError *failure);

void ggo_plan_inputs_clear (GgoPlanInputs *self);
