/* The C worker of soak.py. Several threads, the lanes, each make calls on their own main context. */
#pragma once

#include <ggml-gobject/ggml-gobject.h>

#define N_VARIANTS 3

/* MUST (f, a, b) is f (a, b, &error), which has to succeed. */
#define MUST(function, ...) check_success (function (__VA_ARGS__, &unexpected))

extern _Thread_local GError *unexpected;
gpointer check_success (gpointer result);

typedef struct
{
  const char *backend;
  int n_threads;
  int priority;
} Settings;

typedef enum
{
  SCOPE_CALL,    /* a new object for each call, which is dropped while that is in flight */
  SCOPE_LANE,    /* one for each lane */
  SCOPE_PROCESS, /* one for which the lanes queue */
} Scope;

typedef enum
{
  TRAIT_NONE = 0,
  TRAIT_CPU_ONLY = 1 << 0,    /* other back ends would add nothing, or promise no equal bits */
  TRAIT_CROWD = 1 << 1,       /* its calls come many at once */
  TRAIT_ONE_VARIANT = 1 << 2, /* the call takes no argument that could vary */
  TRAIT_READS_SOUND = 1 << 3, /* it is left out of a build that cannot */
  TRAIT_RARE = 1 << 4,        /* it takes as long as many others together */
  TRAIT_LASTING = 1 << 5,     /* its effect lasts, so a cancel after that is too late */
} Traits;

/* An object and a call on it, whose result depends on the back end and the variant alone. */
typedef struct
{
  const char *name;
  Scope scope;
  GObject *(*create) (const Settings *settings);
  GBytes *(*run) (GObject *object, int variant, GCancellable *cancellable, GError **error);
  void (*start) (GObject *object,
                 int variant,
                 GCancellable *cancellable,
                 GAsyncReadyCallback callback,
                 gpointer data);
  GBytes *(*finish) (GObject *object, GAsyncResult *result, GError **error);
  Traits traits;
} Workload;

/* The three functions of a workload, for a call with these arguments before its cancellable. */
#define DEFINE_CALLS(name, function, to_bytes, ...)                                                \
  static GBytes *run_##name (GObject *self, int variant, GCancellable *cancellable,                \
                             GError **error)                                                       \
  {                                                                                                \
    return to_bytes (function ((gpointer) self, ##__VA_ARGS__, cancellable, error));               \
  }                                                                                                \
                                                                                                   \
  static void start_##name (GObject *self, int variant, GCancellable *cancellable,                 \
                            GAsyncReadyCallback done, gpointer data)                               \
  {                                                                                                \
    function##_async ((gpointer) self, ##__VA_ARGS__, cancellable, done, data);                    \
  }                                                                                                \
                                                                                                   \
  static GBytes *finish_##name (GObject *self, GAsyncResult *result, GError **error)               \
  {                                                                                                \
    return to_bytes (function##_finish ((gpointer) self, result, error));                          \
  }

#define CALLS(name) run_##name, start_##name, finish_##name

/* Each list ends with a NULL name. */
extern const Workload plan_workloads[];
extern const Workload model_workloads[];
extern const Workload session_workloads[];
extern const Workload speech_workloads[];

void plans_set_up (void);
void plans_tear_down (void);
void models_set_up (const char *path);
void models_tear_down (void);
void sessions_set_up (void);
void sessions_tear_down (void);
void speech_set_up (void);
void speech_tear_down (void);

/* These name what models.py has written. */
GFile *file_new (const char *name);
GgoModelLoader *loader_new (const char *name, const Settings *settings);

/* The language or speech model that all workloads on a back end share. The main thread loads it
 * while it computes the references, and it stays until the end. */
gpointer get_model (const char *name, const char *backend);

/* These take over their argument, which may be NULL. */
GBytes *tensor_to_bytes (GgoTensor *tensor);
GBytes *results_to_bytes (GPtrArray *results);

/* A table with "x", which has reproducible values. */
GHashTable *inputs_new (gint64 n_rows, gint64 n_columns, int variant);

typedef enum
{
  OUTCOME_FINISHED,
  OUTCOME_REFUSED,
  OUTCOME_BEFORE,
  OUTCOME_QUEUED,
  OUTCOME_PREPARING,
  OUTCOME_RUNNING,
  OUTCOME_ENDING,
  OUTCOME_UNSEEN,
  N_OUTCOMES,
} Outcome;

/* One workload on one back end. */
typedef struct
{
  const Workload *workload;
  const char *backend;
  GBytes *references[N_VARIANTS];
  GObject *shared;
  double share; /* how often it is chosen, up to 1 */
} Subject;

typedef struct Lane Lane;

/* @priority is that of the objects that it keeps for itself. */
Lane *lane_new (GArray *subjects, int priority);
void lane_free (Lane *lane);

/* Makes @n_runs calls, waits for them, and adds to @outcomes. Any fault ends the process. */
void lane_run (Lane *lane, guint32 seed, int n_runs, int *outcomes);

/* For the virtual functions that must run where the call was made. */
void assert_on_caller (void);

/* Makes the subject's object, with handlers that tell the lanes. */
GObject *subject_create (const Subject *subject, int n_threads, int priority);

/* Well above the number of cores. */
int get_most_threads (void);
