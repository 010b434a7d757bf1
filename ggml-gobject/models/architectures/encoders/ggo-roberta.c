/* RoBERTa and XLM-RoBERTa: BERT, but positions start after the id of padding. */
#include "ggml-gobject/models/architectures/encoders/ggo-bert-private.h"

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  ggo_bert_configure (settings, d, checkpoint);
  ggo_bert_skip_positions (settings, d, checkpoint,
                           ggo_checkpoint_get_count (checkpoint, "pad_token_id", GGO_KEPT, 1));
}

static GgoTensor *
classify (GgoForward *forward, GgoTensor *x, gint64 n_labels)
{
  GgoLayers *layers = forward->layers;

  x = ggo_layers_linear (layers, x, "classifier.dense", "cls", forward->dimensions->width);
  return ggo_layers_linear (layers, OP (tanh, x), "classifier.out_proj", "cls.output", n_labels);
}

const GgoEncoderParts ggo_roberta_heads = { .classify = classify, .tag = ggo_bert_tag };

const GgoArchitecture ggo_architecture_roberta = {
  GGO_BERT_PARTS,
  .model_types = "roberta xlm-roberta camembert",
  .gguf_name = "bert",
  .prefixes = "roberta.",
  .layer_prefix = "encoder.layer",
  .harmless = "*pooler.* lm_head.* *embeddings.token_type_ids",
  .configure = configure,
  .embed = ggo_bert_embed,
  .encoder = &ggo_roberta_heads,
};
