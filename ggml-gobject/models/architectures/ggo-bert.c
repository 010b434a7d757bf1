/* BERT: learned positions, attention both ways, and layer norm after each block. */
#include "ggml-gobject/models/architectures/ggo-architecture-private.h"

typedef struct
{
  GgoActivation activation;
} Bert;

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  static const GgoDimensionKeys keys = {
    .n_layers = "num_hidden_layers",
    .width = "hidden_size",
    .inner_width = "intermediate_size",
    .n_heads = "num_attention_heads",
    .max_context = "max_position_embeddings",
    .epsilon = "layer_norm_eps",
  };
  g_autofree char *positions =
      ggo_checkpoint_dup_string (checkpoint, "position_embedding_type", NULL, "absolute");
  Bert *self = settings;

  *d = (GgoDimensions){ .n_layers = 12,
                        .width = 768,
                        .inner_width = 3072,
                        .n_heads = 12,
                        .max_context = 512,
                        .epsilon = 1e-12 };
  d->is_bidirectional = TRUE;
  ggo_dimensions_read (d, checkpoint, &keys);
  self->activation = ggo_activation_read (checkpoint, "hidden_act", "gelu");

  ggo_checkpoint_require (checkpoint, "is_decoder", NULL, FALSE);
  ggo_checkpoint_require (checkpoint, NULL, "attention.head_count_kv", (double) d->n_heads);
  ggo_checkpoint_keep_setting (checkpoint, "attention.causal", g_variant_new_boolean (FALSE));
  if (!g_str_equal (positions, "absolute"))
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, "position_embedding_type", NULL,
                           "is “%s”, which is not supported", positions);
}

static GgoTensor *
embed (GgoForward *forward)
{
  const GgoDimensions *d = forward->dimensions;
  GgoLayers *layers = forward->layers;
  GgoTensor *words = ggo_layers_table (layers, "embeddings.word_embeddings", "token_embd",
                                       GGO_ANY_LENGTH, d->width);
  GgoTensor *places = ggo_layers_table (layers, "embeddings.position_embeddings", "position_embd",
                                        d->max_context, d->width);
  GgoTensor *types = ggo_layers_table (layers, "embeddings.token_type_embeddings", "token_types",
                                       GGO_ANY_LENGTH, d->width);
  GgoTensor *x = ggo_layers_look_up (layers, words, forward->tokens);

  x = OP (add, x, ggo_layers_look_up (layers, types, ggo_builder_range (&layers->builder, 1)));
  x = OP (add, x, ggo_layers_look_up (layers, places, forward->positions));
  return ggo_layers_layer_norm (layers, x, "embeddings.LayerNorm", "token_embd_norm");
}

static GgoTensor *
project (GgoForward *forward, GgoTensor *x, const char *name, const char *gguf)
{
  const GgoDimensions *d = forward->dimensions;

  x = ggo_layers_linear (forward->layers, x, name, gguf, d->width);
  return ggo_layers_split_heads (forward->layers, x, d->head_size);
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  g_autoptr (GgoAttentionOptions) options = ggo_attention_options_new ();
  const Bert *self = forward->settings;
  GgoLayers *layers = forward->layers;
  GgoTensor *query = project (forward, x, "attention.self.query", "attn_q");
  GgoTensor *key = project (forward, x, "attention.self.key", "attn_k");
  GgoTensor *value = project (forward, x, "attention.self.value", "attn_v");
  GgoTensor *y;

  ggo_attention_options_set_mask (options, OP (expand_dims, OP (expand_dims, forward->mask, 1), 1));
  y = ggo_layers_join_heads (layers, OP (attention, query, key, value, options));
  y = ggo_layers_linear (layers, y, "attention.output.dense", "attn_output",
                         forward->dimensions->width);
  x = ggo_layers_layer_norm (layers, OP (add, y, x), "attention.output.LayerNorm",
                             "attn_output_norm");

  y = ggo_forward_mlp (forward, x, "intermediate.dense", "output.dense", self->activation,
                       GGO_LINEAR_BIAS);
  return ggo_layers_layer_norm (layers, OP (add, y, x), "output.LayerNorm", "layer_output_norm");
}

static void export(GgoForward *forward)
{
  GgoLayers *layers = forward->layers;
  GgoTensor *types = g_hash_table_lookup (layers->exported, "token_types.weight");

  ggo_checkpoint_keep_setting (layers->checkpoint, "/tokenizer.ggml.token_type_count",
                               g_variant_new_uint32 ((guint32) ggo_layers_get_length (types, -2)));
}

const GgoArchitecture ggo_architecture_bert = {
  .kind = GGO_ARCHITECTURE_ENCODER,
  .model_types = "bert",
  .gguf_name = "bert",
  .prefixes = "bert.",
  .layer_prefix = "encoder.layer",
  /* What only pretraining used. */
  .harmless = "*pooler.* cls.* *embeddings.token_type_ids",
  .heads = "classifier.* qa_outputs.* cls.weight cls.output.*",
  .settings_size = sizeof (Bert),
  .configure = configure,
  .embed = embed,
  .layer = layer,
  .export = export,
};
