#include "ggml-gobject/models/layers/ggo-experts-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-indexing.h"

#define GATE "ffn_gate_exps"
#define UP "ffn_up_exps"
#define GATE_UP "ffn_gate_up_exps"
#define DOWN "ffn_down_exps"

#define FUSED_SPELLINGS "gate_up_proj /input_linear.weight"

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
                           _ ("is more than there are experts"));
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

void
ggo_sigmoid_router_read (GgoSigmoidRouter *self, GgoCheckpoint *checkpoint, double scale)
{
  const char *scale_key = "routed_scaling_factor";

  self->epsilon = 1e-20;
  self->normalizes = ggo_checkpoint_get_boolean (checkpoint, "norm_topk_prob",
                                                 "expert_weights_norm", !checkpoint->is_gguf);
  self->scale = ggo_checkpoint_get_double (checkpoint, scale_key, "expert_weights_scale",
                                           checkpoint->is_gguf ? 1 : scale);
  ggo_checkpoint_require (checkpoint, "n_group", NULL, 1);
  ggo_checkpoint_require (checkpoint, "topk_group", NULL, 1);

  /* To llama.cpp, 0 means that there is no such factor. */
  if (self->scale == 0)
    {
      self->scale = checkpoint->is_gguf;
      ggo_checkpoint_lose_setting (checkpoint, scale_key);
    }
}

GgoRouting
ggo_experts_route_by_sigmoid (const GgoExperts *self,
                              const GgoSigmoidRouter *router,
                              GgoLayers *layers,
                              GgoTensor *x,
                              const char *name,
                              const char *bias)
{
  GgoTensor *logits =
      ggo_layers_linear_full (layers, x, name, "ffn_gate_inp", self->count, GGO_LINEAR_PLAIN);
  GgoTensor *scores = OP (sigmoid, logits), *ranks = scores;
  GgoRouting routing;

  if (bias != NULL)
    ranks =
        OP (add, scores, ggo_layers_get (layers, bias, "exp_probs_b.bias", GGO_DIMS (self->count)));
  routing = ggo_experts_route (self, layers, ranks, scores, FALSE);
  if (router->normalizes)
    routing.weights =
        OP (divide, routing.weights,
            OP (add_scalar, OP (sum, routing.weights, &(int){ -1 }, 1, TRUE), router->epsilon));
  routing.weights = OP (multiply_scalar, routing.weights, router->scale);
  return routing;
}

GgoTensor *
ggo_experts_combine (GgoLayers *layers, GgoTensor *x, GgoRouting routing)
{
  x = OP (multiply, x, OP (expand_dims, routing.weights, -1));
  return OP (sum, x, &(int){ -2 }, 1, FALSE);
}

/* The spelling that the checkpoint has, or else the last. */
static char *
find_stack (GgoLayers *layers, const char *module, const char *spellings, const char *gguf)
{
  g_auto (GStrv) names = g_strsplit (spellings, " ", 0);
  const char *dot = strrchr (module, '.');
  int parent_length = dot != NULL ? (int) (dot + 1 - module) : 0;

  for (char **part = names;; part++)
    {
      g_autofree char *name = **part == '/'
                                  ? g_strdup_printf ("%.*s%s", parent_length, module, *part + 1)
                                  : g_strconcat (module, ".", *part, NULL);

      if (part[1] == NULL || ggo_layers_holds (layers, name, gguf))
        return g_steal_pointer (&name);
    }
}

GgoTensor *
ggo_experts_multiply (const GgoExperts *self,
                      GgoLayers *layers,
                      GgoTensor *x,
                      GgoRouting routing,
                      const char *module,
                      const char *spellings,
                      const char *gguf,
                      gint64 n_outputs,
                      GgoLinearFlags flags)
{
  g_autofree char *gguf_name = g_strconcat (gguf, ".weight", NULL);
  g_autofree char *name = find_stack (layers, module, spellings, gguf_name);
  GgoTensor *stack =
      ggo_layers_get_full (layers, name, gguf_name, flags,
                           GGO_DIMS (self->count, n_outputs, ggo_layers_get_length (x, -1)));

  x = OP (indexed_matmul, x, stack, routing.indices);
  return ggo_layers_apply_factors (layers, x, gguf_name, self->count, routing.indices);
}

static GgoTensor *
adapt (const GgoExperts *self,
       GgoLayers *layers,
       GgoTensor *x,
       GgoTensor *y,
       GgoRouting routing,
       const char *name,
       const char *gguf,
       gint64 n_outputs)
{
  const GgoModule module = { .n_outputs = n_outputs,
                             .n_inputs = ggo_layers_get_length (x, -1),
                             .n_experts = self->count };

  return ggo_layers_adapt_indexed (layers, x, routing.indices, y, name, gguf, module);
}

GgoTensor *
ggo_experts_adapt (const GgoExperts *self,
                   GgoLayers *layers,
                   GgoTensor *x,
                   GgoTensor *y,
                   GgoRouting routing,
                   const char *module,
                   const char *part,
                   const char *gguf)
{
  g_autofree char *name = g_strconcat (module, ".", part, NULL);

  return adapt (self, layers, x, y, routing, name, gguf, ggo_layers_get_length (y, -1));
}

void
ggo_experts_adapt_halves (const GgoExperts *self,
                          GgoLayers *layers,
                          GgoTensor *x,
                          GgoTensor **gate,
                          GgoTensor **up,
                          GgoRouting routing,
                          const char *module,
                          gboolean take_turns)
{
  g_autofree char *fused = g_strconcat (module, ".gate_up_proj", NULL);
  gint64 inner = self->inner_width, step = take_turns ? 2 : 1;
  GgoTensor *zero = OP (new_scalar, GGO_DATA_TYPE_F32, 0);
  GgoTensor *change = adapt (self, layers, x, zero, routing, fused, GATE_UP, 2 * inner);

  *gate = ggo_experts_adapt (self, layers, x, *gate, routing, module, "gate_proj", GATE);
  *up = ggo_experts_adapt (self, layers, x, *up, routing, module, "up_proj", UP);
  if (change == zero)
    return;

  *gate = OP (add, *gate, OP (slice, change, -1, 0, step * inner, step));
  *up = OP (add, *up, OP (slice, change, -1, take_turns ? 1 : inner, G_MAXINT64, step));
}

/* Only some of llama.cpp's families read the fused form. */
static void
export_halves (const GgoExperts *self, GgoLayers *layers)
{
  GgoTensor *both = ggo_layers_find_exported (layers, GATE_UP ".weight");

  if (both == NULL)
    return;

  ggo_layers_export_as (layers, GATE ".weight", OP (slice, both, 1, 0, self->inner_width, 1));
  ggo_layers_export_as (layers, UP ".weight",
                        OP (slice, both, 1, self->inner_width, G_MAXINT64, 1));
  ggo_layers_export_as (layers, GATE_UP ".weight", NULL);
}

GgoTensor *
ggo_experts_apply (const GgoExperts *self,
                   GgoLayers *layers,
                   GgoTensor *x,
                   GgoRouting routing,
                   const char *name,
                   GgoActivation activation)
{
  g_autofree char *fused = find_stack (layers, name, FUSED_SPELLINGS, GATE_UP ".weight");
  gint64 width = ggo_layers_get_length (x, -1), inner = self->inner_width;
  GgoTensor *gate, *up, *y;

  x = OP (expand_dims, x, -2);
  if (ggo_layers_holds (layers, fused, GATE_UP ".weight"))
    {
      y = ggo_experts_multiply (self, layers, x, routing, name, FUSED_SPELLINGS, GATE_UP, 2 * inner,
                                self->up_flags);
      gate = OP (slice, y, -1, 0, inner, 1);
      up = OP (slice, y, -1, inner, G_MAXINT64, 1);
      export_halves (self, layers);
    }
  else
    {
      gate = ggo_experts_multiply (self, layers, x, routing, name, "*.w1.weight *.gate_proj.weight",
                                   GATE, inner, self->up_flags);
      up = ggo_experts_multiply (self, layers, x, routing, name, "*.w3.weight *.up_proj.weight", UP,
                                 inner, self->up_flags);
    }

  ggo_experts_adapt_halves (self, layers, x, &gate, &up, routing, name, FALSE);
  x = OP (multiply, ggo_layers_activate (layers, gate, activation), up);
  y = ggo_experts_multiply (self, layers, x, routing, name,
                            "down_proj /output_linear.weight *.w2.weight *.down_proj.weight", DOWN,
                            width, self->down_flags);
  y = ggo_experts_adapt (self, layers, x, y, routing, name, "down_proj", DOWN);
  return ggo_layers_name (layers, ggo_experts_combine (layers, y, routing), name);
}
