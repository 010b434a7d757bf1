/* Loses the device at each call, fails each allocation and aborts at each poll, while plans on the
 * device and on the CPU take turns at one state. */
#include "backends/residence.h"
#include "device.h"

#define SIDE 160

typedef enum
{
  LOSS,
  DEVICE_FAULT,
  HOST_FAULT,
  ABORT,
} Fault;

/* A step reads one of two slots and writes the other, so that a failed one loses nothing. */
typedef struct
{
  GgeNode *state;
  GgeGraph *graphs[2];
  int n_steps; /* that the state has counted */
  bool has_failed;
} Counter;

static float ones[SIDE * SIDE];
static atomic_int polls_left;

static bool
abort_later (void *data)
{
  return polls_left > 0 && --polls_left == 0;
}

static void
build (Counter *self)
{
  GgeShape shape = { 3, { 2, SIDE, SIDE } };
  GgeNode *w = new_constant (GGE_TYPE_F32, (GgeShape){ 2, { SIDE, SIDE } }, ones);

  self->state = keep (gge_node_new_state (GGE_TYPE_F32, &shape, &failure));
  for (int i = 0; i < 2; i++)
    {
      GgeNode *old =
          apply (&gge_op_slice, &(GgeSliceParams){ 0, i, i + 1, 1 }, NODES (self->state));
      GgeNode *sum = FN (ADD, old, FN (MULTIPLY, new_matrix ("x", SIDE), w));
      GgeNode *y = WRITE (self->state, sum, new_position (1 - i));

      self->graphs[i] = gge_graph_new (&y, 1, &failure);
      CHECK (self->graphs[i]);
    }
}

static bool
try_step (Counter *self, bool on_device)
{
  GgeControl control = { .n_threads = 1, .abort = abort_later };
  GgePlan *failed = NULL;
  GgePlanOptions options = { ON_TEST_DEVICE, .avoid_device = !on_device || self->has_failed,
                             .failed_plan = &failed };
  GgePlan *plan = gge_plan_new (self->graphs[self->n_steps % 2], &options, &control, &failure);
  GgeBuffer *output;
  bool ok =
      plan && gge_plan_run (plan, (const void *[]){ ones }, &output, &control, NULL, &failure);

  if (ok)
    {
      const float *slot = (float *) output->data + (ptrdiff_t) (++self->n_steps % 2) * SIDE * SIDE;

      for (int i = 0; i < SIDE * SIDE; i++)
        CHECK (slot[i] == (float) self->n_steps);
      gge_buffer_unref (output);
    }

  plan = plan ? plan : failed;
  self->has_failed |= plan && gge_plan_has_device_failed (plan);
  CHECK (bench.n_in_flight == 0);
  gge_plan_free (plan);
  return ok;
}

/* Returns whether the fault was met. */
static bool
count_with_fault (Fault fault, int countdown)
{
  static const GgeStatus statuses[] = { GGE_ERROR_LOST, GGE_ERROR_MEMORY, GGE_ERROR_MEMORY,
                                        GGE_ERROR_ABORTED };
  Counter self = { 0 };
  bool met = false, told = false;

  build (&self);
  bench.calls_until_loss = fault == LOSS ? countdown : 0;
  bench.calls_until_fault = fault == DEVICE_FAULT ? countdown : 0;
  polls_left = fault == ABORT ? countdown : 0;
  gge_fault_arm (fault == HOST_FAULT ? countdown : 0);

  for (int i = 0; i < 4; i++)
    while (!try_step (&self, i != 2))
      {
        /* If preparing met the loss, the next run has yet to tell of the state's. */
        CHECK (failure.status == statuses[fault] && (!met || fault == LOSS) && !told);
        CHECK (fault != DEVICE_FAULT || self.has_failed);
        CHECK (fault != ABORT || !self.has_failed);
        met = true;
        told = strstr (failure.message, "is zeros now") != NULL;
        CHECK (!told || gge_residence_was_lost (self.state->buffer));
        if (told)
          self.n_steps = 0;
      }

  CHECK (gge_residence_was_lost (self.state->buffer) == told);
  CHECK (met ==
         (gge_fault_arm (0) + bench.calls_until_loss + bench.calls_until_fault + polls_left == 0));
  gge_graph_unref (self.graphs[0]);
  gge_graph_unref (self.graphs[1]);
  drop_nodes ();
  CHECK (bench.n_buffers == 0 && gge_buffer_get_total_size () == 0);
  return met;
}

/* Plans that were idle move to a new device, or to the CPU if there is none. */
static void
test_idle_plan (bool is_gone)
{
  GgeNode *y = FN (NEGATIVE, new_matrix ("x", SIDE));
  GgePlan *plan = try_plan ((GgePlanOptions){ ON_TEST_DEVICE }, NODES (y));
  GgeBuffer *output;

  CHECK (plan && !gge_plan_is_stale (plan) && bench.n_allocated > 0);
  lose_device ();
  CHECK (bench.n_allocated == 0);
  bench.is_gone = is_gone;
  CHECK (gge_plan_is_stale (plan));
  CHECK (
      !gge_plan_run (plan, (const void *[]){ ones }, &output, &(GgeControl){ 0 }, NULL, &failure));
  CHECK (failure.status == GGE_ERROR_LOST);
  gge_plan_free (plan);

  plan = try_plan ((GgePlanOptions){ ON_TEST_DEVICE }, NODES (y));
  CHECK ((summarize (plan).device == NULL) == is_gone);
  CHECK (
      gge_plan_run (plan, (const void *[]){ ones }, &output, &(GgeControl){ 0 }, NULL, &failure));
  CHECK (*(float *) output->data == -1);
  gge_buffer_unref (output);
  gge_plan_free (plan);
  drop_nodes ();
}

/* Another thread may still be in a call when the loss is noticed. */
static void
test_memory_outlasts_calls (void)
{
  GgeDevice *device = gge_device_open (&test_backend, &failure);
  GgeBuffer *buffer = gge_device_buffer_new (device, GGE_MEMORY_CONSTANT, GGE_TYPE_U8, 4, &failure);

  CHECK (buffer && gge_device_enter (device, &failure));
  lose_device ();
  CHECK (!gge_device_buffer_write (buffer, 0, ones, 4, &failure) && bench.n_buffers == 1);
  gge_device_leave (device);
  CHECK (bench.n_buffers == 0 && gge_buffer_get_total_size () == 0);
  gge_buffer_unref (buffer);
  gge_device_unref (device);
  CHECK (bench.n_buffers == 0 && gge_buffer_get_total_size () == 0);
}

int
main (void)
{
  for (int i = 0; i < SIDE * SIDE; i++)
    ones[i] = 1;

  for (Fault fault = LOSS; fault <= ABORT; fault++)
    {
      int countdown = 1;

      while (count_with_fault (fault, countdown))
        countdown++;
      CHECK (countdown > 12);
    }

  polls_left = 0;
  test_memory_outlasts_calls ();
  test_idle_plan (false);
  test_idle_plan (true);
  return 0;
}
