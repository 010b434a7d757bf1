/* Qwen3 and Qwen3-VL with a mixture of experts in place of the feed-forward block. */
#include "ggml-gobject/models/architectures/ggo-llama-private.h"
#include "ggml-gobject/models/layers/ggo-experts-private.h"

typedef struct
{
  GgoLlama llama;
  GgoExperts experts;
  gboolean normalizes;
  guint8 is_dense[GGO_MAX_LAYERS];
} Qwen3Moe;

static void
read_experts (Qwen3Moe *self, GgoCheckpoint *checkpoint, int n_layers)
{
  const GgoJson *list = ggo_checkpoint_get_json (checkpoint, "mlp_only_layers");
  gint64 period = ggo_checkpoint_get_int (checkpoint, "decoder_sparse_step", NULL, 1);

  ggo_experts_read (&self->experts, checkpoint, "num_local_experts|num_experts",
                    "moe_intermediate_size");
  for (int i = 0; i < n_layers; i++)
    self->is_dense[i] = (i + 1) % period != 0;
  for (gsize i = 0; i < ggo_json_length (list); i++)
    {
      double layer = ggo_json_to_double (ggo_json_at (list, i), -1);

      if (layer >= 0 && layer < n_layers)
        self->is_dense[(int) layer] = TRUE;
      ggo_checkpoint_lose_setting (checkpoint, "mlp_only_layers");
    }
}

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  Qwen3Moe *self = settings;

  d->n_kv_heads = 4;
  d->max_context = 32768;
  ggo_llama_configure (&self->llama, d, checkpoint, FALSE);
  ggo_qwen3_read_biases (&self->llama, checkpoint);
  if (ggo_checkpoint_get_boolean (checkpoint, "use_sliding_window", GGO_KEPT, FALSE))
    {
      ggo_windows_read_size (&self->llama.windows, checkpoint);
      memset (self->llama.windows.slides, TRUE, sizeof self->llama.windows.slides);
    }

  self->experts = (GgoExperts){ .count = 128, .n_used = 8, .inner_width = 768 };
  read_experts (self, checkpoint, d->n_layers);
  self->normalizes =
      ggo_checkpoint_get_boolean (checkpoint, "norm_topk_prob", GGO_KEPT, checkpoint->is_gguf);
  if (!self->normalizes)
    ggo_checkpoint_lose_setting (checkpoint, "norm_topk_prob");
}

/* Published stacks have the inputs first, and others last. As in transformers, only the shape of
 * each tells. @name is a pattern. */
static GgoLinearFlags
find_order (GgoCheckpoint *checkpoint, const char *name, gint64 n_inputs)
{
  const char *full = ggo_checkpoint_find (checkpoint, name);
  g_autoptr (GgoTensor) stack =
      full != NULL ? ggo_weight_file_get_tensor (checkpoint->file, full, NULL) : NULL;

  return stack != NULL && ggo_layers_get_length (stack, -1) != n_inputs ? GGO_LINEAR_TRANSPOSED
                                                                        : GGO_LINEAR_PLAIN;
}

static void
configure_vl (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  Qwen3Moe *self = settings;

  d->n_kv_heads = 16;
  ggo_qwen3_vl_configure (&self->llama, d, checkpoint);
  self->experts = (GgoExperts){ .count = 60, .n_used = 4, .inner_width = 1408 };
  read_experts (self, checkpoint, d->n_layers);
  self->experts.up_flags = find_order (checkpoint, "*.experts.gate_up_proj", d->width);
  self->experts.down_flags =
      find_order (checkpoint, "*.experts.down_proj", self->experts.inner_width);
  self->normalizes = TRUE;
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  const Qwen3Moe *self = forward->settings;
  GgoLayers *layers = forward->layers;
  GgoHeads heads = ggo_qwen3_project (forward, x);
  GgoTensor *y, *scores;
  GgoRouting routing;

  if (self->is_dense[layers->layer])
    return ggo_llama_finish_layer (forward, x, heads);

  x = ggo_llama_attend (forward, x, heads);
  y = ggo_layers_rms_norm (layers, x, "post_attention_layernorm", "ffn_norm", 0);
  scores = ggo_layers_linear_full (layers, y, "mlp.gate", "ffn_gate_inp", self->experts.count,
                                   GGO_LINEAR_PLAIN);
  scores = OP (softmax, scores, -1);
  routing = ggo_experts_route (&self->experts, layers, scores, scores, self->normalizes);
  return OP (add, x,
             ggo_experts_apply (&self->experts, layers, y, routing, "mlp.experts",
                                self->llama.activation));
}

const GgoArchitecture ggo_architecture_qwen3_moe = {
  GGO_LLAMA_PARTS (Qwen3Moe), .model_types = "qwen3_moe", .gguf_name = "qwen3moe",
  .has_experts = TRUE,        .configure = configure,     .layer = layer,
  .export = ggo_llama_export,
};

const GgoArchitecture ggo_architecture_qwen3_vl_moe = {
  GGO_QWEN3_VL_PARTS (Qwen3Moe), .model_types = "qwen3_vl_moe", .gguf_name = "qwen3vlmoe",
  .has_experts = TRUE,           .configure = configure_vl,     .layer = layer,
};
