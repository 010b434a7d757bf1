/* Reads a seed and a number of runs from each line of stdin, and answers with their outcomes. */
#include "soak.h"

#include <malloc.h>
#include <stdio.h>

#define N_LANES 3
#define RARE_SHARE 0.25

typedef struct
{
  Lane *lane;
  GThread *thread;
  guint32 seed;
  int n_runs;
  int outcomes[N_OUTCOMES];
} Share;

static const char *const outcome_names[N_OUTCOMES] = {
  "finished", "refused", "before", "queued", "preparing", "running", "ending", "unseen",
};

_Thread_local GError *unexpected;

gpointer
check_success (gpointer result)
{
  g_assert_no_error (unexpected);
  return result;
}

int
get_most_threads (void)
{
  return (int) MIN (2 * g_get_num_processors () + 3, 256);
}

/* References come from undisturbed blocking calls on one thread. */
static void
add_subject (GArray *subjects, const Workload *workload, const char *backend, double share)
{
  Subject subject = { .workload = workload, .backend = g_intern_string (backend), .share = share };

  for (int i = 0; i < N_VARIANTS; i++)
    {
      g_autoptr (GObject) object = workload->create (&(Settings){ backend, 1, 0 });

      subject.references[i] = MUST (workload->run, object, i, NULL);
      if (i > 0 && g_bytes_equal (subject.references[i], subject.references[0]) !=
                       ((workload->traits & TRAIT_ONE_VARIANT) != 0))
        g_error ("The references of %s on %s are not as it says", workload->name, backend);
    }

  if (workload->scope == SCOPE_PROCESS)
    subject.shared = subject_create (&subject, get_most_threads (), G_PRIORITY_DEFAULT);
  g_array_append_val (subjects, subject);
}

static void
subject_clear (gpointer data)
{
  Subject *subject = data;

  g_clear_object (&subject->shared);
  for (int i = 0; i < N_VARIANTS; i++)
    g_bytes_unref (subject->references[i]);
}

/* A workload is chosen as often on one back end as another is on all of them. */
static void
add_subjects (GArray *subjects, const Workload *workload, GPtrArray *backends)
{
  double share = workload->traits & TRAIT_RARE ? RARE_SHARE : 1;

  if (workload->traits & TRAIT_READS_SOUND && !ggo_audio_file_is_supported ())
    return;

  if (workload->traits & TRAIT_CPU_ONLY)
    add_subject (subjects, workload, "cpu", share);
  else
    for (guint i = 0; i < backends->len; i++)
      add_subject (subjects, workload, ggo_backend_get_name (backends->pdata[i]),
                   share / backends->len);
}

static GArray *
list_subjects (void)
{
  const Workload *lists[] = { plan_workloads, model_workloads, session_workloads,
                              speech_workloads };
  g_autoptr (GPtrArray) backends = ggo_backend_list ();
  GArray *subjects = g_array_new (FALSE, FALSE, sizeof (Subject));

  g_array_set_clear_func (subjects, subject_clear);
  for (guint i = 0; i < backends->len; i++)
    g_printerr ("Back end: %s\n", ggo_backend_get_name (backends->pdata[i]));
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    for (const Workload *workload = lists[i]; workload->name != NULL; workload++)
      add_subjects (subjects, workload, backends);
  return subjects;
}

static gpointer
run_share (gpointer data)
{
  Share *share = data;

  lane_run (share->lane, share->seed, share->n_runs, share->outcomes);
  return NULL;
}

static void
run_round (Lane **lanes, guint32 seed, int n_runs)
{
  Share shares[N_LANES];

  for (int i = 0; i < N_LANES; i++)
    {
      shares[i] = (Share){ .lane = lanes[i], .seed = seed + i, .n_runs = (n_runs + i) / N_LANES };
      shares[i].thread = g_thread_new ("lane", run_share, &shares[i]);
    }
  for (int i = 0; i < N_LANES; i++)
    g_thread_join (shares[i].thread);

  for (int outcome = 0; outcome < N_OUTCOMES; outcome++)
    {
      int sum = 0;

      for (int i = 0; i < N_LANES; i++)
        sum += shares[i].outcomes[outcome];
      printf ("\"%s\": %d, ", outcome_names[outcome], sum);
    }
}

static void
end_answer (void)
{
#if defined(__GLIBC__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
  printf ("\"heap\": %zu, ", mallinfo2 ().uordblks);
#endif
  printf ("\"bytes\": %" G_GUINT64_FORMAT "}\n", ggo_get_allocated_bytes ());
  fflush (stdout);
}

static gboolean
read_request (guint32 *seed, int *n_runs)
{
  char line[64], *rest;

  if (fgets (line, sizeof line, stdin) == NULL)
    return FALSE;

  *seed = (guint32) g_ascii_strtoull (line, &rest, 10);
  *n_runs = (int) g_ascii_strtoll (rest, NULL, 10);
  printf ("{");
  return TRUE;
}

int
main (int argc, char **argv)
{
  Lane *lanes[N_LANES];
  GArray *subjects;
  guint32 seed;
  int n_runs;

  g_assert_cmpint (argc, ==, 2);
  plans_set_up ();
  models_set_up (argv[1]);
  sessions_set_up ();
  speech_set_up ();
  subjects = list_subjects ();
  for (int i = 0; i < N_LANES; i++)
    lanes[i] = lane_new (subjects, (i - 1) * G_PRIORITY_LOW);

  while (read_request (&seed, &n_runs) && n_runs > 0)
    {
      run_round (lanes, seed, n_runs);
      end_answer ();
    }

  for (int i = 0; i < N_LANES; i++)
    lane_free (lanes[i]);
  g_array_unref (subjects);
  speech_tear_down ();
  sessions_tear_down ();
  models_tear_down ();
  plans_tear_down ();

  do
    end_answer ();
  while (read_request (&seed, &n_runs));
  return 0;
}
