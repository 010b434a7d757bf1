/* A graph: chosen outputs and all that they depend on. Immutable once made. */
#pragma once

#include "graph/node.h"

typedef struct
{
  /* All but the outputs are in the order in which the nodes were made. */
  GgeNode **nodes;
  size_t n_nodes;
  GgeNode **inputs;
  size_t n_inputs;
  GgeNode **states;
  size_t n_states;
  GgeNode **outputs;
  size_t n_outputs;

  /*< private >*/
  atomic_size_t ref_count;
  uint64_t *serials; /* of the nodes, side by side for searching */
} GgeGraph;

GgeGraph *gge_graph_new (GgeNode *const *outputs, size_t n_outputs, GgeError *error);
GgeGraph *gge_graph_ref (GgeGraph *graph);
void gge_graph_unref (GgeGraph *graph); /* accepts NULL */

/* The position in graph->nodes of @node, which is part of the graph. */
size_t gge_graph_find (const GgeGraph *graph, const GgeNode *node);
