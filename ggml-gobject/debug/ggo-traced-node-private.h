#pragma once

#include "ggml-gobject/core/plan/ggo-compute-graph.h"
#include "ggml-gobject/debug/ggo-traced-node.h"

/* Reads all of @tensor, the observed value of a node of @graph. With @keep, holds on to it. */
GgoTracedNode *
ggo_traced_node_new (GgoComputeGraph *graph, GgoTensor *tensor, gboolean keep, GError **error);

/* The kept value, or NULL. It lives as long as @self, and must not reach a binding. */
GgoTensor *ggo_traced_node_peek_value (GgoTracedNode *self);

/* What files call each of @nodes: its name, and from the second of that name on "name#2". */
GStrv ggo_traced_nodes_dup_keys (const GPtrArray *nodes);
