#include "ggml-gobject/debug/ggo-profile.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/core/plan/ggo-plan-trace-private.h"
#include "ggml-gobject/debug/ggo-debug-text-private.h"
#include "ggml-gobject/debug/ggo-profile-entry-private.h"
#include "ggml-gobject/debug/ggo-timeline-private.h"

/* The lines of each table in the text. */
#define MAX_ROWS 20

/**
 * GgoProfile:
 *
 * Where the time of one run went: for each node, for each operation, and on each thread.
 *
 * Set [property@GGML.ComputePlan:profiling], run the plan, and call [func@GGML.Profile.collect].
 * A profile never changes.
 */
struct _GgoProfile
{
  GObject parent_instance;

  GArray *events;   /* NULL if bare */
  GPtrArray *steps; /* an entry for each step of the plan, whether or not it ran */
  GPtrArray *nodes;
  GPtrArray *operations;
  gint64 span;
  gint64 total;
};

G_DEFINE_FINAL_TYPE (GgoProfile, ggo_profile, G_TYPE_OBJECT)

static void
ggo_profile_finalize (GObject *object)
{
  GgoProfile *self = GGO_PROFILE (object);

  g_clear_pointer (&self->events, g_array_unref);
  g_ptr_array_unref (self->steps);
  g_ptr_array_unref (self->nodes);
  g_ptr_array_unref (self->operations);

  G_OBJECT_CLASS (ggo_profile_parent_class)->finalize (object);
}

static void
ggo_profile_class_init (GgoProfileClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ggo_profile_finalize;
}

static void
ggo_profile_init (GgoProfile *self)
{
  self->steps = g_ptr_array_new_with_free_func (g_object_unref);
  self->nodes = g_ptr_array_new_with_free_func (g_object_unref);
  self->operations = g_ptr_array_new_with_free_func (g_object_unref);
}

static GgoProfileEntry *
entry_for_step (GgoPlanStep *step)
{
  g_autofree char *nodes = g_strjoinv (" + ", (char **) ggo_plan_step_get_node_names (step));
  g_autofree char *text = NULL;

  if (ggo_plan_step_get_added (step))
    {
      text = g_strdup_printf ("%s for %s", ggo_plan_step_get_operation (step), nodes);
      return ggo_profile_entry_new (text, ggo_plan_step_get_operation (step));
    }

  text = g_strjoinv (" + ", (char **) ggo_plan_step_get_node_operations (step));
  return ggo_profile_entry_new (nodes, text);
}

static gboolean
add_steps (GgoProfile *self, const GPtrArray *steps, GCancellable *cancellable, GError **error)
{
  for (guint i = 0; i < steps->len; i++)
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      g_ptr_array_add (self->steps, entry_for_step (steps->pdata[i]));
    }
  return TRUE;
}

static void
add_events (GgoProfile *self)
{
  const GgoTraceEvent *events = &g_array_index (self->events, GgoTraceEvent, 0);

  for (guint i = 0; i < self->events->len; i++)
    {
      GgoProfileEntry *step = self->steps->pdata[events[i].step];

      step->nanoseconds += events[i].end_ns - events[i].start_ns;
      step->n_tiles++;
      self->span = MAX (self->span, events[i].end_ns - events[0].start_ns);
    }
}

static int
slowest_first (gconstpointer a, gconstpointer b)
{
  gint64 first = (*(GgoProfileEntry *const *) a)->nanoseconds;
  gint64 second = (*(GgoProfileEntry *const *) b)->nanoseconds;

  return (first < second) - (first > second);
}

static void
rank_steps (GgoProfile *self)
{
  g_autoptr (GHashTable) totals = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < self->steps->len; i++)
    {
      GgoProfileEntry *step = self->steps->pdata[i];
      GgoProfileEntry *total = g_hash_table_lookup (totals, step->operation);

      if (step->n_tiles == 0)
        continue;

      if (total == NULL)
        {
          total = ggo_profile_entry_new (step->operation, step->operation);
          g_hash_table_insert (totals, total->operation, total);
          g_ptr_array_add (self->operations, total);
        }
      total->nanoseconds += step->nanoseconds;
      total->n_tiles += step->n_tiles;
      self->total += step->nanoseconds;
      g_ptr_array_add (self->nodes, g_object_ref (step));
    }

  g_ptr_array_sort (self->nodes, slowest_first);
  g_ptr_array_sort (self->operations, slowest_first);
}

static gpointer
collect (gpointer plan, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoProfile) self = g_object_new (GGO_TYPE_PROFILE, NULL);
  g_autoptr (GPtrArray) steps = NULL;

  self->events = ggo_compute_plan_dup_trace (plan, &steps, error);
  if (self->events == NULL)
    return NULL;
  if (self->events->len == 0)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_NOT_FOUND,
                           _ ("The plan has recorded nothing: set “profiling”, and then run it"));
      return NULL;
    }
  if (!add_steps (self, steps, cancellable, error))
    return NULL;

  add_events (self);
  rank_steps (self);
  return g_steal_pointer (&self);
}

static GgoCallSpec
describe_collecting (GgoComputePlan *plan)
{
  return (GgoCallSpec){
    .source_tag = ggo_profile_collect_async,
    .func = collect,
    .data = g_object_ref (plan),
    .data_free = g_object_unref,
    .result_free = g_object_unref,
  };
}

/**
 * ggo_profile_collect:
 * @plan: a plan
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Makes the profile of the last run of @plan, after waiting for the calls in progress.
 *
 * Fails with %GGO_ERROR_NOT_FOUND if that run was made without
 * [property@GGML.ComputePlan:profiling], or if a change of settings has had the plan prepared
 * again since.
 *
 * Returns: (transfer full): the profile
 */
GgoProfile *
ggo_profile_collect (GgoComputePlan *plan, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_COMPUTE_PLAN (plan), NULL);

  spec = describe_collecting (plan);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_profile_collect_async:
 * @plan: a plan
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async) (nullable): called on the thread-default main context
 * @user_data: data for @callback
 *
 * Starts [func@GGML.Profile.collect] on another thread. A run that is started before this call
 * ends may be the one that it describes.
 */
void
ggo_profile_collect_async (GgoComputePlan *plan,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_COMPUTE_PLAN (plan));

  spec = describe_collecting (plan);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_profile_collect_finish:
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [func@GGML.Profile.collect_async].
 *
 * Returns: (transfer full): the profile
 */
GgoProfile *
ggo_profile_collect_finish (GAsyncResult *result, GError **error)
{
  return ggo_call_finish (NULL, ggo_profile_collect_async, result, error);
}

static gpointer
ref_entry (gconstpointer entry, gpointer unused)
{
  return g_object_ref ((gpointer) entry);
}

/**
 * ggo_profile_get_nodes:
 * @self: a profile
 *
 * Gets the time of each node that ran, slowest first.
 *
 * Fused nodes share an entry, and views take no time and have none. A step that the plan added
 * has its own, with a name like "copy for y".
 *
 * Returns: (transfer container) (element-type GgoProfileEntry): the entries
 */
GPtrArray *
ggo_profile_get_nodes (GgoProfile *self)
{
  g_return_val_if_fail (GGO_IS_PROFILE (self), NULL);

  return g_ptr_array_copy (self->nodes, ref_entry, NULL);
}

/**
 * ggo_profile_get_operations:
 * @self: a profile
 *
 * Gets the total time of each operation, slowest first.
 *
 * Returns: (transfer container) (element-type GgoProfileEntry): the entries
 */
GPtrArray *
ggo_profile_get_operations (GgoProfile *self)
{
  g_return_val_if_fail (GGO_IS_PROFILE (self), NULL);

  return g_ptr_array_copy (self->operations, ref_entry, NULL);
}

/**
 * ggo_profile_get_nanoseconds:
 * @self: a profile
 *
 * Gets the time from the start of the run's first tile to the end of its last.
 *
 * Returns: the time
 */
gint64
ggo_profile_get_nanoseconds (GgoProfile *self)
{
  g_return_val_if_fail (GGO_IS_PROFILE (self), 0);

  return self->span;
}

static void
append_table (GString *text, const char *title, const GPtrArray *entries, gint64 total)
{
  g_string_append_printf (text, "\n%12s %6s %7s  %s\n", "ms", "%", "tiles", title);
  for (guint i = 0; i < MIN (entries->len, MAX_ROWS); i++)
    {
      const GgoProfileEntry *entry = entries->pdata[i];
      double nanoseconds = (double) entry->nanoseconds;
      char time[G_ASCII_DTOSTR_BUF_SIZE], share[G_ASCII_DTOSTR_BUF_SIZE];

      g_ascii_formatd (time, sizeof time, "%.3f", nanoseconds / 1e6);
      g_ascii_formatd (share, sizeof share, "%.1f", 100 * nanoseconds / (double) MAX (total, 1));
      g_string_append_printf (text, "%12s %6s %7" G_GINT64_FORMAT "  ", time, share,
                              entry->n_tiles);
      ggo_text_append_name (text, entry->name);
      g_string_append_c (text, '\n');
    }

  if (entries->len > MAX_ROWS)
    g_string_append_printf (text, "%29s... and %u more\n", "", entries->len - MAX_ROWS);
}

/**
 * ggo_profile_to_string:
 * @self: a profile
 *
 * Lists the 20 slowest operations and the 20 slowest nodes, for people.
 *
 * Returns: (transfer full): the text
 */
char *
ggo_profile_to_string (GgoProfile *self)
{
  GString *text;

  g_return_val_if_fail (GGO_IS_PROFILE (self), NULL);

  text = g_string_new (NULL);
  ggo_text_append_number (text, (double) self->span / 1e6);
  g_string_append (text, " ms from first tile to last, ");
  ggo_text_append_number (text, (double) self->total / 1e6);
  g_string_append (text, " ms of work\n");
  append_table (text, "operation", self->operations, self->total);
  append_table (text, "node", self->nodes, self->total);
  return g_string_free (text, FALSE);
}

typedef struct
{
  GgoProfile *profile; /* the source of the call, which keeps it alive */
  GFile *file;
} Save;

static void
save_free (gpointer data)
{
  g_autofree Save *save = data;

  g_object_unref (save->file);
}

static gpointer
save_run (gpointer data, GCancellable *cancellable, GError **error)
{
  const Save *save = data;
  const GgoProfile *self = save->profile;

  if (self->events != NULL)
    return GINT_TO_POINTER (
        ggo_timeline_save (self->events, self->steps, save->file, cancellable, error));

  g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                       _ ("The profile was not collected from a plan"));
  return NULL;
}

static GgoCallSpec
describe_saving (GgoProfile *self, GFile *file)
{
  Save save = { self, g_object_ref (file) };

  return (GgoCallSpec){
    .source = self,
    .source_tag = ggo_profile_save_async,
    .func = save_run,
    .data = g_memdup2 (&save, sizeof save),
    .data_free = save_free,
  };
}

/**
 * ggo_profile_save:
 * @self: a profile
 * @file: a local file
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Saves the timeline as Chrome trace JSON, which Perfetto opens: a track for each thread, and a
 * slice for each tile. The file appears whole or not at all.
 *
 * Returns: %TRUE on success
 */
gboolean
ggo_profile_save (GgoProfile *self, GFile *file, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_PROFILE (self) && G_IS_FILE (file), FALSE);

  spec = describe_saving (self, file);
  return ggo_call_run (&spec, cancellable, error) != NULL;
}

/**
 * ggo_profile_save_async:
 * @self: a profile
 * @file: a local file
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async) (nullable): called on the thread-default main context
 * @user_data: data for @callback
 *
 * Starts [method@GGML.Profile.save] on another thread.
 */
void
ggo_profile_save_async (GgoProfile *self,
                        GFile *file,
                        GCancellable *cancellable,
                        GAsyncReadyCallback callback,
                        gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_PROFILE (self) && G_IS_FILE (file));

  spec = describe_saving (self, file);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_profile_save_finish:
 * @self: a profile
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [method@GGML.Profile.save_async]. A cancel that came after the file was replaced is
 * too late, and the call succeeds.
 *
 * Returns: %TRUE on success
 */
gboolean
ggo_profile_save_finish (GgoProfile *self, GAsyncResult *result, GError **error)
{
  if (g_async_result_is_tagged (result, ggo_profile_save_async))
    g_task_set_check_cancellable (G_TASK (result), FALSE);
  return ggo_call_finish (self, ggo_profile_save_async, result, error) != NULL;
}
