/* BERT's parts, for the families that differ from it in little more than names. */
#pragma once

#include "ggml-gobject/models/architectures/ggo-architecture-private.h"

/* The modules of a layer, in a folder. */
typedef struct
{
  const char *query, *key, *value, *output, *attention_norm;
  const char *up, *down, *output_norm;
} GgoBertNames;

typedef struct
{
  const GgoBertNames *names;
  GgoActivation activation;
  gboolean has_types;
  gint64 first_position; /* if not 0, positions start here, right after the id of padding */
} GgoBert;

typedef struct
{
  GgoTensor *mask; /* of the attention's scores, or NULL */
} GgoBertScratch;

/* What they fill a GgoArchitecture with. */
#define GGO_BERT_PARTS                                                                             \
  .kind = GGO_ARCHITECTURE_ENCODER, .settings_size = sizeof (GgoBert),                             \
  .scratch_size = sizeof (GgoBertScratch), .layer = ggo_bert_layer, .export = ggo_bert_export,     \
  .heads = GGO_BERT_HEADS

#define GGO_BERT_HEADS                                                                             \
  "classifier.* pre_classifier.* qa_outputs.* cls.weight cls.bias cls.norm.* cls.output.*"

/* BERT's own sizes, which are the defaults of the others too. */
extern const GgoDimensions ggo_bert_dimensions;
extern const GgoDimensionKeys ggo_bert_dimension_keys;

void ggo_bert_configure (gpointer settings, GgoDimensions *dimensions, GgoCheckpoint *checkpoint);

/* Lets positions start after @pad_id, as RoBERTa's do. That shortens the context. */
void ggo_bert_skip_positions (GgoBert *self,
                              GgoDimensions *dimensions,
                              GgoCheckpoint *checkpoint,
                              gint64 pad_id);

/* Adds the embeddings of the tokens' types to @x. */
GgoTensor *ggo_bert_add_types (GgoForward *forward, GgoTensor *x);

GgoTensor *ggo_bert_embed (GgoForward *forward);
GgoTensor *ggo_bert_layer (GgoForward *forward, GgoTensor *x);
void ggo_bert_export (GgoForward *forward);

/* BERT's heads, and RoBERTa's for a whole text. */
extern const GgoEncoderParts ggo_bert_heads;
extern const GgoEncoderParts ggo_roberta_heads;

GgoTensor *ggo_bert_tag (GgoForward *forward, GgoTensor *x, gint64 n_labels);
