#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

#define GGO_TYPE_COMPUTE_GRAPH (ggo_compute_graph_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoComputeGraph, ggo_compute_graph, GGO, COMPUTE_GRAPH, GObject)

GGO_AVAILABLE_IN_ALL
GgoComputeGraph *ggo_compute_graph_new (GgoTensor **outputs, gsize n_outputs, GError **error);

GGO_AVAILABLE_IN_ALL
GPtrArray *ggo_compute_graph_get_outputs (GgoComputeGraph *self);
GGO_AVAILABLE_IN_ALL
GPtrArray *ggo_compute_graph_get_inputs (GgoComputeGraph *self);
GGO_AVAILABLE_IN_ALL
GPtrArray *ggo_compute_graph_get_nodes (GgoComputeGraph *self);
GGO_AVAILABLE_IN_ALL
char *ggo_compute_graph_get_label (GgoComputeGraph *self, GgoTensor *tensor);
GGO_AVAILABLE_IN_ALL
void ggo_compute_graph_release (GgoComputeGraph *self);

G_END_DECLS
