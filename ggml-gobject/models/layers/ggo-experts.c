#include "ggml-gobject/models/layers/ggo-experts-private.h"

#include "ggml-gobject/core/ops/ggo-tensor-indexing.h"

#define GATE "ffn_gate_exps.weight"
#define UP "ffn_up_exps.weight"
#define GATE_UP "ffn_gate_up_exps.weight"
#define DOWN "ffn_down_exps.weight"

void
ggo_experts_read (GgoExperts *self,
                  GgoCheckpoint *checkpoint,
                  const char *count_key,
                  const char *width_key)
{
  const char *used_key = "num_experts_per_tok|top_k_experts";

  self->count = ggo_checkpoint_get_int (checkpoint, count_key, "expert_count", self->count);
  self->n_used = ggo_checkpoint_get_int (checkpoint, used_key, "expert_used_count", self->n_used);
  self->inner_width = ggo_checkpoint_get_int (checkpoint, width_key, "expert_feed_forward_length",
                                              self->inner_width);
  ggo_checkpoint_require (checkpoint, NULL, "expert_group_count", 1);

  if (self->n_used > self->count)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, used_key, "expert_used_count",
                           "is more than there are experts");
}

GgoRouting
ggo_experts_route (const GgoExperts *self,
                   GgoLayers *layers,
                   GgoTensor *ranks,
                   GgoTensor *scores,
                   gboolean normalizes)
{
  GgoRouting routing = { .indices = OP (top_k_indices, ranks, self->n_used, -1, TRUE) };

  routing.weights = OP (take_along_axis, scores, routing.indices, -1);
  if (normalizes)
    routing.weights =
        OP (divide, routing.weights, OP (sum, routing.weights, &(int){ -1 }, 1, TRUE));
  return routing;
}

GgoTensor *
ggo_experts_combine (GgoLayers *layers, GgoTensor *x, GgoRouting routing)
{
  x = OP (multiply, x, OP (expand_dims, routing.weights, -1));
  return OP (sum, x, &(int){ -2 }, 1, FALSE);
}

/* @parts are what a folder may call the matrices, after @module. NULL if it has none of them. */
static GgoTensor *
find_stack (const GgoExperts *self,
            GgoLayers *layers,
            const char *module,
            const char *parts,
            const char *gguf,
            gint64 n_rows,
            gint64 width)
{
  g_auto (GStrv) names = g_strsplit (parts, " ", 0);

  for (char **part = names; *part != NULL; part++)
    {
      g_autofree char *name = g_strconcat (module, ".", *part, NULL);

      /* All but the fused matrices are required, so the last name is the one that is missed. */
      if (ggo_layers_holds (layers, name, gguf) ||
          (part[1] == NULL && !g_str_equal (gguf, GATE_UP)))
        return ggo_layers_get (layers, name, gguf, GGO_DIMS (self->count, n_rows, width));
    }
  return NULL;
}

GgoTensor *
ggo_experts_apply (const GgoExperts *self,
                   GgoLayers *layers,
                   GgoTensor *x,
                   GgoRouting routing,
                   const char *name,
                   GgoActivation activation)
{
  gint64 width = ggo_layers_get_length (x, -1), inner = self->inner_width;
  GgoTensor *both = find_stack (self, layers, name, "gate_up_proj", GATE_UP, 2 * inner, width);
  GgoTensor *down = find_stack (self, layers, name, "down_proj *.w2.weight *.down_proj.weight",
                                DOWN, width, inner);
  GgoTensor *gate, *up;

  x = OP (expand_dims, x, -2);
  if (both != NULL)
    {
      /* Only some of llama.cpp's families read the fused form. */
      ggo_layers_export_as (layers, GATE_UP, NULL);
      ggo_layers_export_as (layers, GATE, OP (slice, both, 1, 0, inner, 1));
      ggo_layers_export_as (layers, UP, OP (slice, both, 1, inner, G_MAXINT64, 1));

      x = OP (indexed_matmul, x, both, routing.indices);
      gate = OP (slice, x, -1, 0, inner, 1);
      up = OP (slice, x, -1, inner, G_MAXINT64, 1);
    }
  else
    {
      gate = find_stack (self, layers, name, "*.w1.weight *.gate_proj.weight", GATE, inner, width);
      up = find_stack (self, layers, name, "*.w3.weight *.up_proj.weight", UP, inner, width);
      gate = OP (indexed_matmul, x, gate, routing.indices);
      up = OP (indexed_matmul, x, up, routing.indices);
    }

  x = OP (multiply, ggo_layers_activate (layers, gate, activation), up);
  x = OP (indexed_matmul, x, down, routing.indices);
  return ggo_layers_name (layers, ggo_experts_combine (layers, x, routing), name);
}
