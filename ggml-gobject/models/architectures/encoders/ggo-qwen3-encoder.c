/* Qwen3-Embedding and Qwen3-Reranker: the language model's layers, over whole texts. */
#include "ggml-gobject/models/architectures/ggo-llama-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

/* Some embedders were trained to attend both ways. */
static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  const GgoWindows *windows = &((GgoLlama *) settings)->windows;

  ggo_architecture_qwen3.configure (settings, d, checkpoint);
  d->is_bidirectional =
      !ggo_checkpoint_get_boolean (checkpoint, "is_causal", "attention.causal", TRUE);
  ggo_checkpoint_require (checkpoint, "use_bidirectional_attention", NULL, d->is_bidirectional);
  if (d->is_bidirectional && windows->size > 0 &&
      memchr (windows->slides, TRUE, (gsize) d->n_layers) != NULL)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, "use_sliding_window", NULL,
                           _ ("is not supported where “is_causal” is false"));
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  return ggo_architecture_qwen3.layer (forward, x);
}

static GgoTensor *
finish (GgoForward *forward, GgoTensor *x)
{
  return ggo_layers_rms_norm (forward->layers, x, "norm", "output_norm", 0);
}

static GgoTensor *
classify (GgoForward *forward, GgoTensor *x, gint64 n_labels)
{
  return ggo_layers_linear (forward->layers, x, "score", "cls.output", n_labels);
}

static GgoSummary
read_summary (GgoCheckpoint *checkpoint)
{
  return GGO_SUMMARY_LAST;
}

static const GgoEncoderParts parts = {
  .finish = finish,
  .classify = classify,
  .tag = classify,
  .read_summary = read_summary,
  /* The words that Qwen3-Reranker was trained on. */
  .rerank_format =
      "<|im_start|>system\nJudge whether the Document meets the requirements based on the Query "
      "and the Instruct provided. Note that the answer can only be \"yes\" or \"no\".<|im_end|>\n"
      "<|im_start|>user\n<Instruct>: Given a web search query, retrieve relevant passages that "
      "answer the query\n<Query>: {query}\n<Document>: {document}<|im_end|>\n"
      "<|im_start|>assistant\n<think>\n\n</think>\n\n",
};

const GgoArchitecture ggo_architecture_qwen3_encoder = {
  .kind = GGO_ARCHITECTURE_ENCODER,
  .model_types = "qwen3",
  .gguf_name = "qwen3",
  .prefixes = "model.",
  .layer_prefix = "layers",
  .harmless = "lm_head.weight output.weight",
  .heads = "score.* cls.output.*",
  .embeddings = "embed_tokens",
  .settings_size = sizeof (GgoLlama),
  .configure = configure,
  .layer = layer,
  .export = ggo_llama_export,
  .encoder = &parts,
};
