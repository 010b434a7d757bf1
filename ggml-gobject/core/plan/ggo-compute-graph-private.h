#pragma once

#include "ggml-gobject/core/plan/ggo-compute-graph.h"
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"
#include "graph/graph.h"
#include "runtime/control.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgeGraph, gge_graph_unref)

/* NULL if @self is bare or released. */
GgeGraph *ggo_compute_graph_dup_engine (GgoComputeGraph *self);

/* The name of @node, or else its operation and position, as in "gelu#12". */
char *ggo_graph_label_node (const GgeGraph *graph, const GgeNode *node);

/* For the GgoCallSpec of a run: adds the state to queue on, and returns whether the graph has
 * operators that run on the caller. */
gboolean ggo_graph_list_needs (const GgeGraph *graph, GPtrArray *resources);

/* For GgoCallSpec.size: the order of magnitude of a run's time, in tenths of a millisecond. */
guint64 ggo_graph_estimate_work (const GgeGraph *graph);

/* Fails if the graph needs an input, and so has no value by itself. */
gboolean ggo_graph_check_closed (const GgeGraph *graph, GError **error);

/* Plans and runs, once, a graph with one output and nothing to give as inputs. */
GgeBuffer *ggo_graph_evaluate (GgeGraph *graph, const GgeControl *control, GgeError *failure);
