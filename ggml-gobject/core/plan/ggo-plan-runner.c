#include "ggml-gobject/core/plan/ggo-plan-runner-private.h"

#include "ggml-gobject/core/call/ggo-heap-private.h"
#include "ggml-gobject/core/plan/ggo-plan-text-private.h"

#include <stdlib.h>

/* About what a node, its step and its task take together. */
#define HEAP_PER_NODE 1536

GgoPlanRunner *
ggo_plan_runner_new (GgeGraph *graph)
{
  GgoPlanRunner *self = g_atomic_rc_box_new0 (GgoPlanRunner);

  self->graph = gge_graph_ref (graph);
  self->input_index = g_hash_table_new (g_str_hash, g_str_equal);
  for (size_t i = 0; i < graph->n_inputs; i++)
    g_hash_table_insert (self->input_index, (char *) gge_node_get_input_name (graph->inputs[i]),
                         &graph->inputs[i]);

  self->resources = g_ptr_array_new ();
  g_ptr_array_add (self->resources, self);
  self->invokes = ggo_graph_list_needs (graph, self->resources);
  self->work = ggo_graph_estimate_work (graph);
  ggo_heap_add (graph->n_nodes * HEAP_PER_NODE);
  return self;
}

GgoPlanRunner *
ggo_plan_runner_ref (GgoPlanRunner *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
unprepare (GgoPlanRunner *self)
{
  g_clear_pointer (&self->engine, gge_plan_free);
  g_clear_pointer (&self->cancelled, gge_plan_free);
  g_clear_pointer (&self->options, ggo_plan_options_unref);
  g_clear_pointer (&self->trace, g_array_unref);
}

static void
runner_clear (gpointer data)
{
  GgoPlanRunner *self = data;
  gsize n_nodes = self->graph->n_nodes;

  unprepare (self);
  g_hash_table_unref (self->input_index);
  g_ptr_array_unref (self->resources);
  gge_graph_unref (self->graph);
  g_clear_pointer (&self->constants, ggo_constant_pool_unref);
  ggo_heap_remove (n_nodes * HEAP_PER_NODE);
}

void
ggo_plan_runner_unref (GgoPlanRunner *self)
{
  g_atomic_rc_box_release_full (self, runner_clear);
}

typedef struct
{
  GHashTable *names;
  GPtrArray *patterns;
  GgoConstantPool *constants;
  const GgeControl *control;
} Preparation;

static GgeBuffer *
share_constant (GgeBuffer *value, void *data)
{
  const Preparation *preparation = data;

  return ggo_constant_pool_share (preparation->constants, value, preparation->control);
}

/* Leaves are not computed, and weights are large, so it takes their very name to see them. */
static bool
is_observed (const GgeNode *node, void *data)
{
  const Preparation *preparation = data;
  gboolean is_leaf =
      node->op == &gge_op_constant || node->op == &gge_op_input || node->op == &gge_op_state;
  char *name = gge_node_dup_name (node);
  gboolean found = name != NULL && g_hash_table_contains (preparation->names, name);

  for (guint i = 0; !found && !is_leaf && i < preparation->patterns->len; i++)
    found = g_pattern_spec_match_string (preparation->patterns->pdata[i], name != NULL ? name : "");

  free (name);
  return found;
}

/* Names without a wildcard need no pattern, so thousands of them cost no more than one. */
static void
add_pattern (gpointer glob, gpointer unused, gpointer patterns)
{
  if (strpbrk (glob, "*?") != NULL)
    g_ptr_array_add (patterns, g_pattern_spec_new (glob));
}

static gboolean
debug_plans (void)
{
  static const GDebugKey keys[] = { { "plan", 1 } };

  return g_parse_debug_string (g_getenv ("GGML_GOBJECT_DEBUG"), keys, G_N_ELEMENTS (keys)) != 0;
}

gboolean
ggo_plan_runner_is_prepared (GgoPlanRunner *self, const GgoPlanOptions *options)
{
  return self->options == options && !gge_plan_is_stale (self->engine) &&
         self->avoided_device == g_atomic_int_get (&self->avoids_device);
}

/* Trying the device again could fail each call in the same way. */
void
ggo_plan_runner_note_failure (GgoPlanRunner *self, const GgePlan *engine)
{
  if (engine != NULL && gge_plan_has_device_failed (engine))
    g_atomic_int_set (&self->avoids_device, TRUE);
}

gboolean
ggo_plan_runner_prepare (GgoPlanRunner *self,
                         GgoPlanOptions *options,
                         const GgeControl *control,
                         GgeError *failure)
{
  g_autoptr (GPtrArray) patterns =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_pattern_spec_free);
  Preparation preparation = { options->globs, patterns, self->constants, control };
  GgePlan *failed = NULL;
  const GgePlanOptions engine_options = {
    .backends = (const char *const *) options->backends,
    .avoid_device = g_atomic_int_get (&self->avoids_device),
    .only_constants = self->holds_only_weights,
    .no_fusion = !options->fusion,
    .no_folding = !options->folding,
    .wants = g_hash_table_size (options->globs) > 0 ? is_observed : NULL,
    .share = self->constants != NULL ? share_constant : NULL,
    .data = &preparation,
    .failed_plan = &failed,
  };
  GgePlan *engine;

  g_hash_table_foreach (options->globs, add_pattern, patterns);

  /* While the old plan lives, the new one finds the weights already packed. But a GPU that has run
   * out of memory may share it with the CPU. */
  if (self->engine != NULL && engine_options.avoid_device != self->avoided_device)
    unprepare (self);
  engine = gge_plan_new (self->graph, &engine_options, control, failure);
  if (engine == NULL)
    {
      ggo_plan_runner_note_failure (self, failed);
      g_clear_pointer (&self->cancelled, gge_plan_free);
      if (failure->status == GGE_ERROR_ABORTED)
        self->cancelled = failed;
      else
        gge_plan_free (failed);
      return FALSE;
    }

  unprepare (self);
  self->engine = engine;
  self->options = ggo_plan_options_ref (options);
  self->avoided_device = engine_options.avoid_device;

  if (debug_plans ())
    {
      g_autofree char *text = ggo_plan_to_text (engine, self->graph);

      g_printerr ("%s", text);
    }
  return TRUE;
}
