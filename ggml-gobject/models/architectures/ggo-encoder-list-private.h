/* The registry's encoders, and what an encoder provides beside its layers. */
#pragma once

#include "ggml-gobject/models/layers/ggo-forward-private.h"

#define GGO_ENCODER_ARCHITECTURES(X)                                                               \
  X (bert)                                                                                         \
  X (distilbert)                                                                                   \
  X (embedding_gemma)                                                                              \
  X (embedding_gemma2)                                                                             \
  X (modernbert)                                                                                   \
  X (mpnet)                                                                                        \
  X (nomic_bert)                                                                                   \
  X (qwen3_encoder)                                                                                \
  X (roberta)

/* The hidden states by which a classifier judges a whole text. */
typedef enum
{
  GGO_SUMMARY_FIRST,
  GGO_SUMMARY_MEAN,
  GGO_SUMMARY_LAST,
} GgoSummary;

/* All are optional. */
typedef struct GgoEncoderParts
{
  /* From what the last layer gave to the hidden states. */
  GgoTensor *(*finish) (GgoForward *forward, GgoTensor *x);

  /* The heads, which give @n_labels logits for a text's summary, and for each token's state. */
  GgoTensor *(*classify) (GgoForward *forward, GgoTensor *x, gint64 n_labels);
  GgoTensor *(*tag) (GgoForward *forward, GgoTensor *x, gint64 n_labels);
  GgoSummary (*read_summary) (GgoCheckpoint *checkpoint); /* the default is the first state */

  /* For a language model that reranks by answering yes or no: what it is asked, unless its files
   * say otherwise. “{query}” and “{document}” stand for the texts. */
  const char *rerank_format;
} GgoEncoderParts;
