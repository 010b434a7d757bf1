#pragma once

#include "ggml-gobject/core/plan/ggo-compute-graph.h"

G_BEGIN_DECLS

GGO_AVAILABLE_IN_ALL
char *ggo_compute_graph_to_dot (GgoComputeGraph *self, GCancellable *cancellable, GError **error);
GGO_AVAILABLE_IN_ALL
void ggo_compute_graph_to_dot_async (GgoComputeGraph *self,
                                     GCancellable *cancellable,
                                     GAsyncReadyCallback callback,
                                     gpointer user_data);
GGO_AVAILABLE_IN_ALL
char *ggo_compute_graph_to_dot_finish (GgoComputeGraph *self, GAsyncResult *result, GError **error);

G_END_DECLS
