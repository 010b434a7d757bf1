/* DistilBERT: BERT under other names, without token types. */
#include "ggml-gobject/models/architectures/encoders/ggo-bert-private.h"

static const GgoBertNames names = {
  .query = "attention.q_lin",
  .key = "attention.k_lin",
  .value = "attention.v_lin",
  .output = "attention.out_lin",
  .attention_norm = "sa_layer_norm",
  .up = "ffn.lin1",
  .down = "ffn.lin2",
  .output_norm = "output_layer_norm",
};

/* Sinusoidal positions are stored like learned ones, so that setting changes nothing. */
static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  static const GgoDimensionKeys keys = {
    .n_layers = "num_hidden_layers|n_layers",
    .width = "hidden_size|dim",
    .inner_width = "hidden_dim",
    .n_heads = "num_attention_heads|n_heads",
    .max_context = "max_position_embeddings",
  };
  GgoBert *self = settings;

  *d = ggo_bert_dimensions;
  d->n_layers = 6;
  ggo_dimensions_read (d, checkpoint, &keys);
  self->names = &names;
  self->activation = ggo_activation_read (checkpoint, "activation", "gelu");
}

static GgoTensor *
classify (GgoForward *forward, GgoTensor *x, gint64 n_labels)
{
  GgoLayers *layers = forward->layers;

  x = ggo_layers_linear (layers, x, "pre_classifier", "cls", forward->dimensions->width);
  return ggo_bert_tag (forward, OP (relu, x), n_labels);
}

static const GgoEncoderParts heads = { .classify = classify, .tag = ggo_bert_tag };

const GgoArchitecture ggo_architecture_distilbert = {
  GGO_BERT_PARTS,
  .model_types = "distilbert",
  .gguf_name = "bert",
  .prefixes = "distilbert.",
  .layer_prefix = "transformer.layer",
  .harmless = "vocab_*",
  .configure = configure,
  .embed = ggo_bert_embed,
  .encoder = &heads,
};
