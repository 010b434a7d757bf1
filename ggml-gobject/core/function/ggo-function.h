#pragma once

#include "ggml-gobject/core/plan/ggo-compute-plan.h"

G_BEGIN_DECLS

#define GGO_TYPE_FUNCTION (ggo_function_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_DERIVABLE_TYPE (GgoFunction, ggo_function, GGO, FUNCTION, GObject)

/**
 * GgoFunctionClass:
 * @parent_class: the parent class
 * @build: makes the graph for inputs of given types and shapes
 *
 * What a [class@GGML.Function] subclass implements.
 *
 * Since: 0.2
 */
struct _GgoFunctionClass
{
  GObjectClass parent_class;

  GgoComputeGraph *(*build) (GgoFunction *self,
                             GPtrArray *inputs,
                             const char *variant,
                             GError **error);

  /*< private >*/
  gpointer padding[8];
};

GGO_AVAILABLE_IN_0_2
GgoComputePlan *ggo_function_get_plan (GgoFunction *self,
                                       GgoTensor **inputs,
                                       gsize n_inputs,
                                       const char *variant,
                                       GError **error);
GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_function_compute (GgoFunction *self,
                                 GgoTensor **inputs,
                                 gsize n_inputs,
                                 const char *variant,
                                 GCancellable *cancellable,
                                 GError **error);
GGO_AVAILABLE_IN_0_2
void ggo_function_compute_async (GgoFunction *self,
                                 GgoTensor **inputs,
                                 gsize n_inputs,
                                 const char *variant,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data);
GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_function_compute_finish (GgoFunction *self, GAsyncResult *result, GError **error);
GGO_AVAILABLE_IN_0_2
void ggo_function_release (GgoFunction *self);

G_END_DECLS
