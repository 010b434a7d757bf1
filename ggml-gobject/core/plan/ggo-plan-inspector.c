#include "ggml-gobject/core/plan/ggo-plan-inspector-private.h"

#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/core/plan/ggo-compute-plan-private.h"

typedef struct
{
  GPtrArray *inspectors;
  GHashTable *globs; /* the set that the plan observes only for their sake */
} Roster;

/* Guards all rosters. It is taken before a plan's own lock. */
static GgoMutex rosters;

static GQuark
roster_quark (void)
{
  return g_quark_from_static_string ("ggo-plan-inspectors");
}

void
ggo_inspector_unref (gpointer self)
{
  g_atomic_rc_box_release_full (self, ((GgoInspector *) self)->clear);
}

static void
roster_free (gpointer data)
{
  g_autofree Roster *roster = data;

  g_ptr_array_unref (roster->inspectors);
  g_hash_table_unref (roster->globs);
}

static gboolean
is_observed (GgoComputePlan *self, const char *glob)
{
  gboolean found;

  ggo_mutex_lock (&self->lock);
  found = g_hash_table_contains (self->settings.options->globs, glob);
  ggo_mutex_unlock (&self->lock);
  return found;
}

static gboolean
is_wanted (const Roster *roster, const char *glob)
{
  for (guint i = 0; i < roster->inspectors->len; i++)
    {
      const GgoInspector *inspector = roster->inspectors->pdata[i];

      if (g_strv_contains ((const char *const *) inspector->globs, glob))
        return TRUE;
    }
  return FALSE;
}

void
ggo_compute_plan_add_inspector (GgoComputePlan *self, GgoInspector *inspector)
{
  Roster *roster;

  ggo_mutex_lock (&rosters);
  roster = g_object_get_qdata (G_OBJECT (self), roster_quark ());
  if (roster == NULL)
    {
      roster = g_new (Roster, 1);
      roster->inspectors = g_ptr_array_new_with_free_func (ggo_inspector_unref);
      roster->globs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
      g_object_set_qdata_full (G_OBJECT (self), roster_quark (), roster, roster_free);
    }

  g_ptr_array_add (roster->inspectors, g_atomic_rc_box_acquire (inspector));
  for (char **glob = inspector->globs; *glob != NULL; glob++)
    if (!is_observed (self, *glob))
      {
        g_hash_table_add (roster->globs, g_strdup (*glob));
        ggo_compute_plan_observe (self, *glob);
      }
  ggo_mutex_unlock (&rosters);
}

void
ggo_compute_plan_remove_inspector (GgoComputePlan *self, GgoInspector *inspector)
{
  Roster *roster;

  ggo_mutex_lock (&rosters);
  roster = g_object_get_qdata (G_OBJECT (self), roster_quark ());
  g_ptr_array_remove (roster->inspectors, inspector);
  for (char **glob = inspector->globs; *glob != NULL; glob++)
    if (!is_wanted (roster, *glob) && g_hash_table_remove (roster->globs, *glob))
      ggo_compute_plan_unobserve (self, *glob);
  ggo_mutex_unlock (&rosters);
}

static gpointer
acquire (gconstpointer inspector, gpointer unused)
{
  return g_atomic_rc_box_acquire ((gpointer) inspector);
}

GPtrArray *
ggo_inspectors_begin_run (GgoComputePlan *plan)
{
  const Roster *roster = g_object_get_qdata (G_OBJECT (plan), roster_quark ());
  GPtrArray *inspectors;

  if (roster == NULL)
    return NULL;

  ggo_mutex_lock (&rosters);
  inspectors = g_ptr_array_copy (roster->inspectors, acquire, NULL);
  ggo_mutex_unlock (&rosters);

  for (guint i = 0; i < inspectors->len; i++)
    {
      GgoInspector *inspector = inspectors->pdata[i];

      inspector->begin_run (inspector);
    }
  return inspectors;
}

gboolean
ggo_inspectors_show (GPtrArray *inspectors,
                     GgoComputeGraph *graph,
                     GgoTensor *tensor,
                     GError **error)
{
  for (guint i = 0; inspectors != NULL && i < inspectors->len; i++)
    {
      GgoInspector *inspector = inspectors->pdata[i];

      if (!inspector->inspect (inspector, graph, tensor, error))
        return FALSE;
    }
  return TRUE;
}
