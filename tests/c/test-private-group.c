/* Calls that do their steps together. */
#include "ggml-gobject/core/call/ggo-call-group-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"

#define N_STEPS 50

typedef struct
{
  GgoGroupMember *member;
  gboolean is_pending;
  guint64 key;
  int n_done, n_shared;

  /* What the step does to a run that it is part of. */
  gboolean fails;
  GCancellable *cancels;

  int result; /* written by whoever does the step */
  gboolean has_ended;
} Counter;

static int n_shares;

static void
free_share (gpointer share)
{
  g_atomic_int_add (&n_shares, -1);
}

static gboolean
run_together (gpointer *jobs, guint n_jobs, gpointer *shared, GCancellable *cancellable)
{
  g_assert_cmpuint (n_jobs, >, 1);
  g_assert_cmpuint (n_jobs, <=, GGO_MAX_GROUP_SIZE);
  if (*shared == NULL)
    {
      *shared = &n_shares;
      g_atomic_int_inc (&n_shares);
    }

  for (guint i = 0; i < n_jobs; i++)
    {
      Counter *counter = jobs[i];

      g_assert_cmpuint (counter->key, ==, ((Counter *) jobs[0])->key);
      if (counter->cancels != NULL)
        {
          g_cancellable_cancel (counter->cancels);
          g_assert_true (g_cancellable_is_cancelled (cancellable));
        }
      if (counter->fails || counter->cancels != NULL)
        return FALSE;
      counter->result = counter->n_done + 1;
    }
  return TRUE;
}

static const GgoGroupClass group_class = { run_together, free_share };

/* Goes on until it has done its steps, and those that a test needs it to share. */
static gpointer
count (gpointer data, GCancellable *cancellable, GError **error)
{
  Counter *self = data;
  GgoOfferStatus status;

  if (self->member == NULL)
    self->member = ggo_group_member_new (&group_class, self, cancellable);

  status = self->is_pending ? ggo_group_member_collect (self->member)
                            : ggo_group_member_offer (self->member, self->key, 0, TRUE);
  self->is_pending = status == GGO_OFFER_PENDING;
  if (self->is_pending)
    return ggo_call_yield (1);

  if (status == GGO_OFFER_DONE)
    self->n_shared++;
  else
    {
      self->result = self->n_done + 1;
      ggo_group_member_end_step (self->member);
    }
  g_assert_cmpint (self->result, ==, ++self->n_done);

  if (!g_cancellable_set_error_if_cancelled (cancellable, error))
    return ggo_call_yield (1);
  g_clear_pointer (&self->member, ggo_group_member_free);
  return NULL;
}

static GgoCallSpec
describe (Counter *counter)
{
  return (GgoCallSpec){ .source_tag = describe, .func = count, .data = counter };
}

static void
on_ended (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (ggo_call_finish (NULL, describe, result, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  ((Counter *) data)->has_ended = TRUE;
}

static void
start (Counter *counter, GCancellable *cancellable)
{
  GgoCallSpec spec = describe (counter);

  ggo_call_start (&spec, cancellable, on_ended, counter);
}

static void
wait_for (const Counter *counters, int n_counters)
{
  for (int i = 0; i < n_counters; i++)
    while (!counters[i].has_ended)
      g_main_context_iteration (NULL, TRUE);
}

static void
wait_for_shares_to_go (void)
{
  while (g_atomic_int_get (&n_shares) > 0)
    g_usleep (1000);
}

static gpointer
count_shared (gpointer data, GCancellable *cancellable, GError **error)
{
  Counter *self = data;

  if (self->n_shared == N_STEPS && !self->is_pending)
    g_cancellable_cancel (cancellable);
  return count (data, cancellable, error);
}

/* Returns only if it gets to share steps with calls that are running. */
static void
share_while_blocking (guint64 key)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Counter counter = { .key = key };

  g_assert_null (
      ggo_call_run (&(GgoCallSpec){ .func = count_shared, .data = &counter }, cancellable, NULL));
  g_assert_cmpint (counter.n_shared, ==, N_STEPS);
}

static void
test_many (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Counter counters[2 * GGO_MAX_GROUP_SIZE + 6] = { 0 };

  for (int i = 0; i < (int) G_N_ELEMENTS (counters); i++)
    {
      counters[i].key = (guint64) i % 2;
      start (&counters[i], cancellable);
    }
  share_while_blocking (0);
  share_while_blocking (1);

  g_cancellable_cancel (cancellable);
  wait_for (counters, G_N_ELEMENTS (counters));
  wait_for_shares_to_go ();
}

static void
test_cancel_reaches_the_run (void)
{
  g_autoptr (GCancellable) own = g_cancellable_new ();
  g_autoptr (GCancellable) other = g_cancellable_new ();
  Counter counters[] = { { .cancels = own }, { 0 } };

  start (&counters[0], own);
  start (&counters[1], other);
  wait_for (counters, 1);
  g_assert_cmpint (counters[0].n_shared, ==, 0);

  share_while_blocking (0);
  g_cancellable_cancel (other);
  wait_for (counters, 2);
  wait_for_shares_to_go ();
}

static gpointer
count_to_the_end (gpointer data, GCancellable *cancellable, GError **error)
{
  if (((Counter *) data)->n_done == 100 * N_STEPS)
    g_cancellable_cancel (cancellable);
  return count (data, cancellable, error);
}

static void
test_failure_leaves_each_alone (void)
{
  g_autoptr (GCancellable) own = g_cancellable_new ();
  g_autoptr (GCancellable) other = g_cancellable_new ();
  Counter failing = { .fails = TRUE }, counter = { 0 };

  start (&failing, other);
  ggo_call_run (&(GgoCallSpec){ .func = count_to_the_end, .data = &counter }, own, NULL);
  g_assert_cmpint (counter.n_done, >, 100 * N_STEPS);
  g_assert_cmpint (counter.n_shared, ==, 0);

  g_cancellable_cancel (other);
  wait_for (&failing, 1);
  wait_for_shares_to_go ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/group/many", test_many);
  g_test_add_func ("/group/cancel-reaches-the-run", test_cancel_reaches_the_run);
  g_test_add_func ("/group/failure-leaves-each-alone", test_failure_leaves_each_alone);
  return g_test_run ();
}
