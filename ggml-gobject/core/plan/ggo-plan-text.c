#include "ggml-gobject/core/plan/ggo-plan-text-private.h"

/* Keeps a name, whatever is in it, on its line. */
static void
append_name (GString *text, const char *name)
{
  for (; *name != '\0'; name++)
    if (g_ascii_iscntrl (*name))
      g_string_append_printf (text, "\\x%02x", *name);
    else
      g_string_append_c (text, *name);
}

/* Not g_format_size(), whose text follows the locale. */
static void
append_size (GString *text, gsize size)
{
  static const char *const units[] = { "kB", "MB", "GB", "TB" };
  guint64 tenths = size / 100;
  gsize unit = 0;

  if (size < 1000)
    {
      g_string_append_printf (text, "%" G_GSIZE_FORMAT " B", size);
      return;
    }

  for (; tenths >= 10000 && unit + 1 < G_N_ELEMENTS (units); unit++)
    tenths /= 1000;
  g_string_append_printf (text, "%" G_GUINT64_FORMAT ".%d %s", tenths / 10, (int) (tenths % 10),
                          units[unit]);
}

static void
append_nodes (GString *text, const GgeGraph *graph, const GgeStepReport *step)
{
  for (int i = 0; i < step->n_nodes; i++)
    {
      g_autofree char *label = ggo_graph_label_node (graph, step->nodes[i]);

      g_string_append (text, i > 0 ? ", " : step->added ? " for " : " ");
      append_name (text, label);
    }
}

static void
append_step (GString *text, const GgeGraph *graph, const GgeStepReport *step)
{
  append_name (text, step->op_name);
  append_nodes (text, graph, step);
  g_string_append_printf (text, " | %s: %s", step->backend, step->reason);

  for (int i = 0; i < step->n_nodes && step->n_nodes > 1; i++)
    {
      g_string_append (text, i == 0 ? " | fused " : " + ");
      append_name (text, gge_node_get_op_name (step->nodes[i]));
    }

  if (step->packing != NULL)
    {
      g_string_append_printf (text, " | packed %s, ", step->packing);
      append_size (text, step->packed_size);
    }

  g_string_append (text, " | result ");
  append_size (text, step->result_size);
  g_string_append (text, step->in_arena ? " in arena" : "");
  if (!step->on_device)
    g_string_append_printf (text, " | %" G_GINT64_FORMAT " tile%s", step->n_tiles,
                            step->n_tiles == 1 ? "" : "s");
  g_string_append (text, step->ran ? " | ran\n" : "\n");
}

static void
append_device (GString *text, const GgePlanSummary *summary)
{
  g_string_append (text, "device: ");
  append_name (text, summary->device);
  g_string_append_printf (text,
                          ", dispatches: %zu, submissions: %zu, arena: ", summary->n_dispatches,
                          summary->n_submissions);
  append_size (text, summary->device_arena_size);
  g_string_append (text, ", constants: ");
  append_size (text, summary->device_constant_size);
  g_string_append_c (text, '\n');
}

char *
ggo_plan_to_text (const GgePlan *plan, const GgeGraph *graph)
{
  GString *text = g_string_new (NULL);
  GgePlanSummary summary;
  gsize n_ran = 0;

  gge_plan_summarize (plan, &summary);
  for (gsize i = 0; i < summary.n_steps; i++)
    {
      GgeStepReport step;

      gge_plan_report_step (plan, i, &step);
      g_string_append_printf (text, "%4" G_GSIZE_FORMAT "  ", i);
      append_step (text, graph, &step);
      n_ran += step.ran;
    }

  g_string_append_printf (text,
                          "nodes: %zu, folded: %zu, merged: %zu, steps: %zu, tasks: %zu, steps "
                          "that ran last: %zu, arena: ",
                          graph->n_nodes, summary.n_folded, summary.n_merged, summary.n_steps,
                          summary.n_tasks, n_ran);
  append_size (text, summary.arena_size);
  g_string_append (text, ", constants: ");
  append_size (text, summary.constant_size);
  g_string_append_c (text, '\n');
  if (summary.device != NULL)
    append_device (text, &summary);
  return g_string_free (text, FALSE);
}
