/* Take gives back the pages of a mapped table if that is also packed, as a tied embedding is.
 * The table here is anonymous memory, where a page that was given back reads as zeros. */
#include "support.h"

#include <sys/mman.h>

#define N_ROWS ((int64_t) 8192)
#define ROW_LENGTH ((int64_t) 256)
#define TABLE_SIZE (N_ROWS * ROW_LENGTH * sizeof (float))
#define TAKEN_ROW 5

static void
unmap (void *table)
{
  munmap (table, TABLE_SIZE);
}

static void
check_take (bool tied)
{
  float *table =
      mmap (NULL, TABLE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  GgeShape shape = { 2, { N_ROWS, ROW_LENGTH } };
  GgeBuffer *buffer, *outputs[2] = { NULL };
  GgeNode *weights, *row, *logits;
  GgePlan *plan;

  CHECK (table != MAP_FAILED);
  buffer = gge_buffer_wrap (table, TABLE_SIZE, GGE_BUFFER_MAPPED, unmap, table, &failure);
  CHECK (buffer);
  weights = keep (gge_node_new_constant (GGE_TYPE_F32, &shape, buffer, &failure));
  row = apply (&gge_op_take, &(int){ 0 }, NODES (weights, new_index ("token")));
  logits = apply (&gge_op_matmul, NULL, NODES (row, transpose (weights)));
  plan = try_plan ((GgePlanOptions){ .backends = (const char *[]){ "cpu", NULL } },
                   (GgeNode *[]){ row, logits }, tied ? 2 : 1);
  CHECK (plan);

  for (int64_t i = 0; i < N_ROWS * ROW_LENGTH; i++)
    table[i] = 7;
  CHECK (gge_plan_run (plan, (const void *[]){ &(int32_t){ TAKEN_ROW } }, outputs,
                       &(GgeControl){ 0 }, NULL, &failure));

  CHECK (((const float *) outputs[0]->data)[ROW_LENGTH - 1] == 7);
  CHECK (table[TAKEN_ROW * ROW_LENGTH] == (tied ? 0 : 7));
  CHECK (table[N_ROWS * ROW_LENGTH - 1] == 7);

  gge_buffer_unref (outputs[0]);
  gge_buffer_unref (outputs[1]);
  gge_plan_free (plan);
  gge_buffer_unref (buffer);
  drop_nodes ();
}

int
main (void)
{
  check_take (false);
  check_take (true);
  return EXIT_SUCCESS;
}
