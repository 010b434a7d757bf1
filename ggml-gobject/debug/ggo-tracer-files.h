#pragma once

#include "ggml-gobject/debug/ggo-tracer.h"

G_BEGIN_DECLS

GGO_AVAILABLE_IN_ALL
gboolean ggo_tracer_save (GgoTracer *self, GFile *file, GCancellable *cancellable, GError **error);
GGO_AVAILABLE_IN_ALL
void ggo_tracer_save_async (GgoTracer *self,
                            GFile *file,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data);
GGO_AVAILABLE_IN_ALL
gboolean ggo_tracer_save_finish (GgoTracer *self, GAsyncResult *result, GError **error);
GGO_AVAILABLE_IN_ALL
GgoComparison *ggo_tracer_compare (GgoTracer *self,
                                   GFile *file,
                                   double relative,
                                   double absolute,
                                   GCancellable *cancellable,
                                   GError **error);
GGO_AVAILABLE_IN_ALL
void ggo_tracer_compare_async (GgoTracer *self,
                               GFile *file,
                               double relative,
                               double absolute,
                               GCancellable *cancellable,
                               GAsyncReadyCallback callback,
                               gpointer user_data);
GGO_AVAILABLE_IN_ALL
GgoComparison *ggo_tracer_compare_finish (GgoTracer *self, GAsyncResult *result, GError **error);

G_END_DECLS
