#include "graph/graph.h"

#include "base/i18n.h"
#include "base/macros.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* The nodes still to visit, with the youngest on top. */
typedef struct
{
  GgeNode **nodes;
  size_t length;
  size_t capacity;
} Heap;

static bool
heap_push (Heap *heap, GgeNode *const *nodes, size_t n_nodes, GgeError *error)
{
  if (!gge_reserve (&heap->nodes, &heap->capacity, heap->length + n_nodes, sizeof (GgeNode *),
                    error))
    return false;

  for (size_t i = 0; i < n_nodes; i++)
    {
      size_t hole = heap->length++;

      for (; hole > 0 && heap->nodes[(hole - 1) / 2]->serial < nodes[i]->serial;
           hole = (hole - 1) / 2)
        heap->nodes[hole] = heap->nodes[(hole - 1) / 2];
      heap->nodes[hole] = nodes[i];
    }
  return true;
}

static GgeNode *
heap_pop (Heap *heap)
{
  GgeNode *top = heap->nodes[0];
  GgeNode *last = heap->nodes[--heap->length];
  size_t hole = 0;

  for (size_t child = 1; child < heap->length; child = 2 * hole + 1)
    {
      if (child + 1 < heap->length && heap->nodes[child + 1]->serial > heap->nodes[child]->serial)
        child++;
      if (heap->nodes[child]->serial <= last->serial)
        break;
      heap->nodes[hole] = heap->nodes[child];
      hole = child;
    }
  heap->nodes[hole] = last;
  return top;
}

/* Visiting the youngest first meets all mentions of a node in a row. So nodes need no mark,
 * which graphs on other threads would share, and come out sorted. */
static bool
collect_nodes (GgeGraph *graph, GgeError *error)
{
  Heap heap = { 0 };
  size_t capacity = 0;
  bool ok = heap_push (&heap, graph->outputs, graph->n_outputs, error);

  while (ok && heap.length > 0)
    {
      GgeNode *node = heap_pop (&heap);

      if (graph->n_nodes > 0 && graph->nodes[graph->n_nodes - 1] == node)
        continue;

      ok = gge_reserve (&graph->nodes, &capacity, graph->n_nodes + 1, sizeof (GgeNode *), error) &&
           heap_push (&heap, node->inputs, (size_t) node->n_inputs, error);
      if (ok)
        {
          graph->nodes[graph->n_nodes++] = node;
          graph->n_inputs += node->op == &gge_op_input;
          graph->n_states += node->op == &gge_op_state;
        }
    }
  free (heap.nodes);

  for (size_t i = 0; i < graph->n_nodes / 2; i++)
    {
      GgeNode *node = graph->nodes[i];

      graph->nodes[i] = graph->nodes[graph->n_nodes - 1 - i];
      graph->nodes[graph->n_nodes - 1 - i] = node;
    }
  return ok;
}

static bool
index_nodes (GgeGraph *graph, GgeError *error)
{
  size_t n_inputs = 0, n_states = 0;

  graph->inputs = gge_alloc (graph->n_inputs, sizeof (GgeNode *), error);
  graph->states = gge_alloc (graph->n_states, sizeof (GgeNode *), error);
  graph->serials = gge_alloc (graph->n_nodes, sizeof (uint64_t), error);
  if (!graph->inputs || !graph->states || !graph->serials)
    return false;

  for (size_t i = 0; i < graph->n_nodes; i++)
    {
      GgeNode *node = graph->nodes[i];

      graph->serials[i] = node->serial;
      if (node->op == &gge_op_input)
        graph->inputs[n_inputs++] = node;
      else if (node->op == &gge_op_state)
        graph->states[n_states++] = node;
    }
  return true;
}

static int
compare_names (const void *a, const void *b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static bool
check_input_names (const GgeGraph *graph, GgeError *error)
{
  const char **names = gge_alloc (graph->n_inputs, sizeof (char *), error);
  bool ok = true;

  if (!names)
    return false;

  for (size_t i = 0; i < graph->n_inputs; i++)
    names[i] = gge_node_get_input_name (graph->inputs[i]);
  qsort (names, graph->n_inputs, sizeof (char *), compare_names);

  for (size_t i = 1; ok && i < graph->n_inputs; i++)
    if (strcmp (names[i - 1], names[i]) == 0)
      ok = gge_error_set (error, GGE_ERROR_INPUT, _ ("Two different inputs are named “%s”"),
                          names[i]);

  free (names);
  return ok;
}

GgeGraph *
gge_graph_new (GgeNode *const *outputs, size_t n_outputs, GgeError *error)
{
  GgeGraph *graph;

  if (n_outputs == 0)
    {
      gge_error_set (error, GGE_ERROR_ARGUMENT, _ ("A graph needs at least one output"));
      return NULL;
    }

  graph = gge_alloc (1, sizeof *graph + sizeof (GgeNode *) * n_outputs, error);
  if (!graph)
    return NULL;

  atomic_init (&graph->ref_count, 1);
  graph->outputs = (GgeNode **) (graph + 1);
  graph->n_outputs = n_outputs;
  for (size_t i = 0; i < n_outputs; i++)
    graph->outputs[i] = gge_node_ref (outputs[i]);

  if (collect_nodes (graph, error) && index_nodes (graph, error) &&
      check_input_names (graph, error))
    return graph;

  gge_graph_unref (graph);
  return NULL;
}

GgeGraph *
gge_graph_ref (GgeGraph *graph)
{
  atomic_fetch_add_explicit (&graph->ref_count, 1, memory_order_relaxed);
  return graph;
}

void
gge_graph_unref (GgeGraph *graph)
{
  if (!graph || atomic_fetch_sub_explicit (&graph->ref_count, 1, memory_order_acq_rel) > 1)
    return;

  for (size_t i = 0; i < graph->n_outputs; i++)
    gge_node_unref (graph->outputs[i]);
  free (graph->nodes);
  free (graph->inputs);
  free (graph->states);
  free (graph->serials);
  free (graph);
}

size_t
gge_graph_find (const GgeGraph *graph, const GgeNode *node)
{
  /* Serials differ by at least 1, which leaves little to search if they have few gaps. */
  size_t last = graph->n_nodes - 1;
  size_t low = last - GGE_MIN (graph->serials[last] - node->serial, last);
  size_t high = GGE_MIN (node->serial - graph->serials[0], last);

  while (low < high)
    {
      size_t middle = low + (high - low) / 2;

      if (graph->serials[middle] < node->serial)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}
