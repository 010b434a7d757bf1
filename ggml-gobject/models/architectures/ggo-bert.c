/* BERT: learned positions, attention both ways, and layer norm after each block. */
#include "ggml-gobject/models/architectures/ggo-bert-private.h"

void
ggo_bert_configure (GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  g_autofree char *positions =
      ggo_checkpoint_dup_string (checkpoint, "position_embedding_type", NULL, "absolute");

  *d = (GgoDimensions){ .n_layers = 12,
                        .width = 768,
                        .inner_width = 3072,
                        .n_heads = 12,
                        .max_context = 512,
                        .epsilon = 1e-12 };
  ggo_dimensions_read (d, checkpoint);
  d->activation = ggo_activation_read (checkpoint, "hidden_act", "gelu");

  if (!g_str_equal (positions, "absolute"))
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_UNSUPPORTED,
                         "The position embedding “%s” is not supported", positions);
}

static GgoTensor *
embed (GgoLayers *layers, const GgoDimensions *d, GgoTensor *tokens)
{
  GgoTensor *words = ggo_layers_table (layers, "embeddings.word_embeddings", "token_embd",
                                       GGO_ANY_LENGTH, d->width);
  GgoTensor *places = ggo_layers_table (layers, "embeddings.position_embeddings", "position_embd",
                                        d->max_context, d->width);
  GgoTensor *types = ggo_layers_table (layers, "embeddings.token_type_embeddings", "token_types",
                                       GGO_ANY_LENGTH, d->width);
  GgoTensor *positions = ggo_builder_range (&layers->builder, ggo_layers_get_length (tokens, -1));
  GgoTensor *x = ggo_layers_look_up (layers, words, tokens);

  x = OP (add, x, ggo_layers_look_up (layers, types, ggo_builder_range (&layers->builder, 1)));
  x = OP (add, x, ggo_layers_look_up (layers, places, positions));
  return ggo_layers_layer_norm (layers, x, "embeddings.LayerNorm", "token_embd_norm");
}

static GgoTensor *
project (GgoLayers *layers,
         const GgoDimensions *d,
         GgoTensor *x,
         const char *name,
         const char *gguf)
{
  return ggo_layers_split_heads (layers, ggo_layers_linear (layers, x, name, gguf, d->width),
                                 d->head_size);
}

static GgoTensor *
layer (GgoLayers *layers, const GgoDimensions *d, GgoTensor *x, GgoAttentionOptions *options)
{
  GgoTensor *query = project (layers, d, x, "attention.self.query", "attn_q");
  GgoTensor *key = project (layers, d, x, "attention.self.key", "attn_k");
  GgoTensor *value = project (layers, d, x, "attention.self.value", "attn_v");
  GgoTensor *y = ggo_layers_join_heads (layers, OP (attention, query, key, value, options));

  y = ggo_layers_linear (layers, y, "attention.output.dense", "attn_output", d->width);
  x = ggo_layers_layer_norm (layers, OP (add, y, x), "attention.output.LayerNorm",
                             "attn_output_norm");

  y = ggo_layers_linear (layers, x, "intermediate.dense", "ffn_up", d->inner_width);
  y = ggo_layers_activate (layers, y, d->activation);
  y = ggo_layers_linear (layers, y, "output.dense", "ffn_down", d->width);
  return ggo_layers_layer_norm (layers, OP (add, y, x), "output.LayerNorm", "layer_output_norm");
}

GgoTensor *
ggo_bert_build (GgoLayers *layers, const GgoDimensions *d, GgoTensor *tokens, GgoTensor *mask)
{
  g_autoptr (GgoAttentionOptions) options = ggo_attention_options_new ();
  GgoTensor *x = embed (layers, d, tokens);

  ggo_attention_options_set_mask (options, OP (expand_dims, OP (expand_dims, mask, 1), 1));

  layers->layer_prefix = "encoder.layer";
  for (int i = 0; i < d->n_layers && layers->builder.error == NULL; i++)
    {
      layers->layer = i;
      x = layer (layers, d, x, options);
    }
  layers->layer = -1;
  return x;
}
