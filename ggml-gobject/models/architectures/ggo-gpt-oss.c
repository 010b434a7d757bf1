/* gpt-oss: a window in every other layer, a sink for each head, and experts with biases. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/models/architectures/ggo-llama-private.h"
#include "ggml-gobject/models/layers/ggo-experts-private.h"

#include <math.h>

#define USUAL_PERIOD 2
#define EXPERTS "mlp.experts"

typedef struct
{
  GgoLlama llama;
  GgoExperts experts;
  double gate_slope;
  double limit; /* of the gate and of what it lets through */
} GptOss;

static void
read_attention (GgoLlama *self, GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  const GgoRotarySource source = { .base = checkpoint->is_gguf ? 10000 : 150000,
                                   .has_exact_ramp = TRUE };

  if (!checkpoint->is_gguf &&
      ggo_checkpoint_get_json (checkpoint, "rope_parameters|rope_scaling") == NULL)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, "rope_parameters", NULL,
                           _ ("is missing"));
  ggo_rotary_read (&self->rotary, checkpoint, &source, d);
  ggo_checkpoint_require (checkpoint, NULL, "rope.freq_base_swa", self->rotary.base);

  self->windows.size = 128;
  if (!ggo_windows_read_layer_types (&self->windows, checkpoint, d))
    for (int i = 0; i < d->n_layers; i++)
      self->windows.slides[i] = (i + 1) % USUAL_PERIOD != 0;
  ggo_windows_exchange (&self->windows, checkpoint, d, USUAL_PERIOD);

  if (ggo_checkpoint_get_boolean (checkpoint, "attention_bias", NULL, TRUE))
    self->projections = self->output = GGO_LINEAR_BIAS;
}

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  GptOss *self = settings;

  *d = (GgoDimensions){
    .inner_width = 2880, .n_kv_heads = 8, .head_size = 64, .max_context = 131072, .epsilon = 1e-5
  };
  ggo_dimensions_read (d, checkpoint, &ggo_usual_dimension_keys);
  read_attention (&self->llama, checkpoint, d);

  self->experts = (GgoExperts){ .count = 128, .n_used = 4, .inner_width = d->inner_width };
  ggo_experts_read (&self->experts, checkpoint, "num_experts|num_local_experts", NULL);
  self->gate_slope = ggo_checkpoint_get_double (checkpoint, "swiglu_alpha", NULL, 1.702);
  self->limit = ggo_checkpoint_get_double (checkpoint, "swiglu_limit", NULL, 7);
}

/* A folder's @name is that of the matrices, which it has as [inputs, outputs]. */
static GgoTensor *
project (const GptOss *self,
         GgoLayers *layers,
         GgoTensor *x,
         GgoRouting routing,
         const char *name,
         const char *gguf,
         gint64 width)
{
  g_autofree char *bias_name = g_strconcat (EXPERTS ".", name, "_bias", NULL);
  g_autofree char *bias_gguf = g_strconcat (gguf, ".bias", NULL);
  GgoTensor *biases =
      ggo_layers_get (layers, bias_name, bias_gguf, GGO_DIMS (self->experts.count, width));

  x = ggo_experts_multiply (&self->experts, layers, x, routing, EXPERTS, name, gguf, width,
                            GGO_LINEAR_TRANSPOSED);
  return OP (add, x, ggo_layers_look_up (layers, biases, routing.indices));
}

static void
export_apart (GgoLayers *layers, const char *parameter)
{
  g_autofree char *fused = g_strconcat ("ffn_gate_up_exps.", parameter, NULL);
  g_autofree char *gate = g_strconcat ("ffn_gate_exps.", parameter, NULL);
  g_autofree char *up = g_strconcat ("ffn_up_exps.", parameter, NULL);
  GgoTensor *both = ggo_layers_find_exported (layers, fused);

  if (both == NULL)
    return;

  ggo_layers_export_as (layers, gate, OP (slice, both, 1, 0, G_MAXINT64, 2));
  ggo_layers_export_as (layers, up, OP (slice, both, 1, 1, G_MAXINT64, 2));
  ggo_layers_export_as (layers, fused, NULL);
}

/* In a folder, the outputs of the gate and of the other projection take turns in one matrix. */
static GgoTensor *
expand (const GptOss *self, GgoLayers *layers, GgoTensor *x, GgoRouting routing)
{
  gint64 width = self->experts.inner_width;
  GgoTensor *gate, *up;

  if (layers->checkpoint->is_gguf)
    {
      gate = project (self, layers, x, routing, "gate_proj", "ffn_gate_exps", width);
      up = project (self, layers, x, routing, "up_proj", "ffn_up_exps", width);
    }
  else
    {
      GgoTensor *both =
          project (self, layers, x, routing, "gate_up_proj", "ffn_gate_up_exps", 2 * width);

      gate = OP (slice, both, -1, 0, G_MAXINT64, 2);
      up = OP (slice, both, -1, 1, G_MAXINT64, 2);
      export_apart (layers, "weight");
      export_apart (layers, "bias");
    }

  ggo_experts_adapt_halves (&self->experts, layers, x, &gate, &up, routing, EXPERTS, TRUE);
  gate = OP (clip, gate, -INFINITY, self->limit);
  gate = OP (multiply, gate, OP (sigmoid, OP (multiply_scalar, gate, self->gate_slope)));
  return OP (multiply, gate, OP (add_scalar, OP (clip, up, -self->limit, self->limit), 1));
}

static GgoTensor *
mix_experts (GgoForward *forward, GgoTensor *x)
{
  const GptOss *self = forward->settings;
  GgoLayers *layers = forward->layers;
  GgoTensor *logits =
      ggo_layers_linear (layers, x, "mlp.router", "ffn_gate_inp", self->experts.count);
  GgoRouting routing = ggo_experts_route (&self->experts, layers, logits, logits, FALSE);
  GgoTensor *y;

  routing.weights = OP (softmax, routing.weights, -1);
  x = expand (self, layers, OP (expand_dims, x, -2), routing);
  y = project (self, layers, x, routing, "down_proj", "ffn_down_exps", forward->dimensions->width);
  y = ggo_experts_adapt (&self->experts, layers, x, y, routing, EXPERTS, "down_proj",
                         "ffn_down_exps");
  return ggo_layers_name (layers, ggo_experts_combine (layers, y, routing), EXPERTS);
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  const GgoLlama *llama = forward->settings;
  GgoLayers *layers = forward->layers;
  const GgoAttention attention = {
    .rotary = &llama->rotary,
    .window = ggo_windows_get_size (&llama->windows, forward),
    .sinks = ggo_layers_get (layers, "self_attn.sinks", "attn_sinks.weight",
                             GGO_DIMS (forward->dimensions->n_heads)),
  };
  GgoTensor *y = ggo_attention_apply (&attention, forward, ggo_llama_project (forward, x),
                                      "self_attn.o_proj", llama->output);

  x = OP (add, ggo_forward_trim (forward, x), y);
  y = ggo_layers_rms_norm (layers, x, "post_attention_layernorm", "post_attention_norm", 0);
  return OP (add, x, mix_experts (forward, y));
}

static void
export_output (GgoForward *forward)
{
  ggo_layers_export_untied (forward->layers);
}

const GgoArchitecture ggo_architecture_gpt_oss = {
  GGO_LLAMA_PARTS (GptOss), .model_types = "gpt_oss", .gguf_name = "gpt-oss",  .has_experts = TRUE,
  .configure = configure,   .layer = layer,           .export = export_output,
};
