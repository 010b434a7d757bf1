/* What the tests of the core share. */
#pragma once

#include <ggml-gobject/ggml-gobject.h>

#define F32 GGO_DATA_TYPE_F32
#define I32 GGO_DATA_TYPE_I32

/* An array and its length, as two arguments. */
#define LIST(type, ...) (type[]){ __VA_ARGS__ }, sizeof ((type[]){ __VA_ARGS__ }) / sizeof (type)
#define SHAPE(...) LIST (gint64, __VA_ARGS__)
#define VALUES(...) LIST (double, __VA_ARGS__)
#define TENSORS(...) LIST (GgoTensor *, __VA_ARGS__)

/* T (add, a, b) is ggo_tensor_add (a, b), which must succeed. The test owns the result. */
#define T(name, ...) ((GgoTensor *) keep (ggo_tensor_##name (__VA_ARGS__, &unexpected)))

extern GError *unexpected;

/* Asserts that there was no unexpected error, and unrefs @object when the test ends. */
gpointer keep (gpointer object);

GgoTensor *vector (const double *values, gsize n_values);
GgoTensor *index_of (int value);
GgoTensor *noise (const gint64 *shape, gsize rank);

GgoComputePlan *plan_new (GgoTensor **outputs, gsize n_outputs);
#define PLAN(...) ((GgoComputePlan *) keep (plan_new (TENSORS (__VA_ARGS__))))

/* Names and tensors in turn, up to a NULL name. The test owns the table. */
GHashTable *inputs (const char *name, ...) G_GNUC_NULL_TERMINATED;

/* The first result of a run that must succeed. The test owns it. */
GgoTensor *compute (GgoComputePlan *plan, GHashTable *values);

void assert_values (GgoTensor *tensor, const double *expected, gsize n_expected);
void assert_same_bits (GgoTensor *a, GgoTensor *b);

/* Checks the code and that the message has @words, then clears @error. */
void assert_failure (GError **error, GQuark domain, int code, const char *words);
void assert_compute_fails (GgoComputePlan *plan,
                           GHashTable *values,
                           GQuark domain,
                           int code,
                           const char *words);

#define CANCELLED G_IO_ERROR, G_IO_ERROR_CANCELLED, ""
#define PENDING G_IO_ERROR, G_IO_ERROR_PENDING, ""

/* An asynchronous run. The test owns it. */
typedef struct
{
  int n_completions;
  int order; /* rises with each completion in the process */
  GThread *thread;
  GPtrArray *results;
  GError *error;
} Run;

Run *run_start (GgoComputePlan *plan, GHashTable *values, GCancellable *cancellable);

/* Iterates the thread-default context until the run completes; returns its first result or NULL. */
GgoTensor *run_wait (Run *run);

/* A thread-safe operator that copies F32, but first waits until it is opened or its run ends. */
#define TEST_TYPE_GATE (test_gate_get_type ())
G_DECLARE_FINAL_TYPE (TestGate, test_gate, TEST, GATE, GgoOperator)

TestGate *gate_new (void);
GgoTensor *gate_apply (TestGate *gate, GgoTensor *x);
void gate_wait_for_entries (TestGate *gate, int n_entries);
int gate_count_entries (TestGate *gate);
int gate_count_inside (TestGate *gate);
void gate_open (TestGate *gate);
