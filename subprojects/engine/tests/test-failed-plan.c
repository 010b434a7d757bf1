/* An aborted plan can be left to the caller, with the weights that it has packed. */
#include "support.h"

#define LENGTH 512
#define N_LAYERS 3

static float values[LENGTH * LENGTH];

static bool
is_at_last_layer (void *before)
{
  return gge_buffer_get_total_size () >= *(size_t *) before + N_LAYERS * sizeof values;
}

int
main (void)
{
  GgePlan *failed_plan = NULL, *plan;
  GgePlanOptions options = { .backends = (const char *[]){ "cpu", NULL },
                             .failed_plan = &failed_plan };
  GgeNode *x =
      keep (gge_node_new_input ("x", GGE_TYPE_F32, &(GgeShape){ 2, { 64, LENGTH } }, &failure));
  GgeGraph *graph;
  size_t before;

  for (int i = 0; i < N_LAYERS; i++)
    {
      GgeNode *weights;

      values[0] = (float) i;
      weights = new_constant (GGE_TYPE_F32, (GgeShape){ 2, { LENGTH, LENGTH } }, values);
      x = apply (&gge_op_matmul, NULL, NODES (x, transpose (weights)));
    }
  graph = gge_graph_new (&x, 1, &failure);
  CHECK (graph);

  before = gge_buffer_get_total_size ();
  plan = gge_plan_new (graph, &options, &(GgeControl){ .abort = is_at_last_layer, .data = &before },
                       &failure);
  CHECK (!plan && failure.status == GGE_ERROR_ABORTED);
  CHECK (gge_buffer_get_total_size () >= before + (N_LAYERS - 1) * sizeof values);

  plan = gge_plan_new (graph, &options, &(GgeControl){ 0 }, &failure);
  CHECK (plan && gge_buffer_get_total_size () < before + (N_LAYERS + 1) * sizeof values);

  gge_plan_free (failed_plan);
  gge_plan_free (plan);
  CHECK (gge_buffer_get_total_size () == before);
  gge_graph_unref (graph);
  drop_nodes ();
  return EXIT_SUCCESS;
}
