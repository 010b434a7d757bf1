/* BERT: learned positions, attention both ways, and layer norm after each block. In GGUF, RoBERTa
 * and DistilBERT are BERT too, and only the latter has no token types. */
#include "ggml-gobject/models/architectures/encoders/ggo-bert-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-indexing.h"
#include "ggml-gobject/core/ops/ggo-tensor-logic.h"

#define TYPES "embeddings.token_type_embeddings"

const GgoDimensions ggo_bert_dimensions = {
  .n_layers = 12,
  .width = 768,
  .inner_width = 3072,
  .n_heads = 12,
  .max_context = 512,
  .epsilon = 1e-12,
  .is_bidirectional = TRUE,
};

const GgoDimensionKeys ggo_bert_dimension_keys = {
  .n_layers = "num_hidden_layers",
  .width = "hidden_size",
  .inner_width = "intermediate_size",
  .n_heads = "num_attention_heads",
  .max_context = "max_position_embeddings",
  .epsilon = "layer_norm_eps",
};

static const GgoBertNames names = {
  .query = "attention.self.query",
  .key = "attention.self.key",
  .value = "attention.self.value",
  .output = "attention.output.dense",
  .attention_norm = "attention.output.LayerNorm",
  .up = "intermediate.dense",
  .down = "output.dense",
  .output_norm = "output.LayerNorm",
};

void
ggo_bert_configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  g_autofree char *positions =
      ggo_checkpoint_dup_string (checkpoint, "position_embedding_type", NULL, "absolute");
  GgoBert *self = settings;

  *d = ggo_bert_dimensions;
  ggo_dimensions_read (d, checkpoint, &ggo_bert_dimension_keys);
  self->names = &names;
  self->activation = ggo_activation_read (checkpoint, "hidden_act", "gelu");
  self->has_types = !checkpoint->is_gguf || ggo_checkpoint_has (checkpoint, "token_types.weight");

  ggo_checkpoint_require (checkpoint, "is_decoder", NULL, FALSE);
  ggo_checkpoint_require (checkpoint, NULL, "attention.head_count_kv", (double) d->n_heads);
  if (!g_str_equal (positions, "absolute"))
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, "position_embedding_type", NULL,
                           _ ("is “%s”, which is not supported"), positions);
}

/* GGUF leaves out the rows before the first position. */
void
ggo_bert_skip_positions (GgoBert *self, GgoDimensions *d, GgoCheckpoint *checkpoint, gint64 pad_id)
{
  if (checkpoint->is_gguf)
    return;

  if (d->max_context <= pad_id + 1)
    {
      ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, "max_position_embeddings", NULL,
                             _ ("leaves no position after “pad_token_id”"));
      return;
    }

  self->first_position = pad_id + 1;
  d->max_context -= self->first_position;
  ggo_checkpoint_keep_setting (checkpoint, "context_length",
                               g_variant_new_uint32 ((guint32) d->max_context));
}

GgoTensor *
ggo_bert_add_types (GgoForward *forward, GgoTensor *x)
{
  GgoLayers *layers = forward->layers;
  GgoTensor *table =
      ggo_layers_table (layers, TYPES, "token_types", GGO_ANY_LENGTH, forward->dimensions->width);
  gboolean all_alike = forward->types == NULL || ggo_layers_get_length (table, -2) == 1;
  GgoTensor *types = all_alike ? ggo_builder_range (&layers->builder, 1) : forward->types;

  return OP (add, x, ggo_layers_look_up (layers, table, types));
}

/* A text may hold the token for padding, which takes no position but has its own row. */
static GgoTensor *
count_positions (GgoForward *forward, gint64 pad_id)
{
  GgoLayers *layers = forward->layers;
  GgoTensor *padding = OP (scalar_like, forward->tokens, (double) pad_id);
  GgoTensor *counts = OP (cast, OP (not_equal, forward->tokens, padding), GGO_DATA_TYPE_I32);
  GgoTensor *sums = OP (cast, OP (cumsum, counts, -1, GGO_CUMSUM_NONE), GGO_DATA_TYPE_I32);

  return OP (add, OP (multiply, sums, counts), padding);
}

static GgoTensor *
add_positions (GgoForward *forward, GgoTensor *x)
{
  const GgoBert *self = forward->settings;
  const GgoDimensions *d = forward->dimensions;
  GgoLayers *layers = forward->layers;
  gint64 first = self->first_position;
  GgoTensor *table = ggo_layers_table (layers, "embeddings.position_embeddings", "position_embd",
                                       first + d->max_context, d->width);

  if (first == 0)
    return OP (add, x, ggo_layers_look_up (layers, table, forward->positions));

  ggo_layers_export (layers, "position_embd.weight", OP (slice, table, 0, first, G_MAXINT64, 1));
  return OP (add, x, ggo_layers_look_up (layers, table, count_positions (forward, first - 1)));
}

GgoTensor *
ggo_bert_embed (GgoForward *forward)
{
  const GgoBert *self = forward->settings;
  GgoBertScratch *scratch = forward->scratch;
  GgoLayers *layers = forward->layers;
  GgoTensor *x = ggo_forward_embed (forward, "embeddings.word_embeddings");

  if (forward->mask != NULL)
    scratch->mask = OP (expand_dims, OP (expand_dims, forward->mask, 1), 1);
  if (self->has_types)
    x = ggo_bert_add_types (forward, x);
  return ggo_layers_layer_norm (layers, add_positions (forward, x), "embeddings.LayerNorm",
                                "token_embd_norm");
}

static GgoTensor *
attend (GgoForward *forward, GgoTensor *x)
{
  g_autoptr (GgoAttentionOptions) options = ggo_attention_options_new ();
  const GgoBertNames *modules = ((const GgoBert *) forward->settings)->names;
  const GgoDimensions *d = forward->dimensions;
  GgoLayers *layers = forward->layers;
  GgoProjection parts[] = {
    { modules->query, "attn_q", .width = d->width },
    { modules->key, "attn_k", .width = d->width },
    { modules->value, "attn_v", .width = d->width },
  };

  ggo_layers_project (layers, x, NULL, "attn_qkv", parts, G_N_ELEMENTS (parts), GGO_LINEAR_BIAS);
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    parts[i].result = ggo_layers_split_heads (layers, parts[i].result, d->head_size);

  ggo_attention_options_set_mask (options, ((GgoBertScratch *) forward->scratch)->mask);
  x = OP (attention, parts[0].result, parts[1].result, parts[2].result, options);
  return ggo_layers_linear (layers, ggo_layers_join_heads (layers, x), modules->output,
                            "attn_output", d->width);
}

GgoTensor *
ggo_bert_layer (GgoForward *forward, GgoTensor *x)
{
  const GgoBert *self = forward->settings;
  GgoLayers *layers = forward->layers;
  GgoTensor *y = attend (forward, x);

  x = ggo_layers_layer_norm (layers, OP (add, y, x), self->names->attention_norm,
                             "attn_output_norm");
  y = ggo_forward_mlp (forward, x, self->names->up, self->names->down, self->activation,
                       GGO_LINEAR_BIAS);
  return ggo_layers_layer_norm (layers, OP (add, y, x), self->names->output_norm,
                                "layer_output_norm");
}

void
ggo_bert_export (GgoForward *forward)
{
  GgoLayers *layers = forward->layers;
  GgoTensor *types = g_hash_table_lookup (layers->exported, "token_types.weight");
  gint64 n_types = types != NULL ? ggo_layers_get_length (types, -2) : 1;

  ggo_checkpoint_keep_setting (layers->checkpoint, "attention.causal",
                               g_variant_new_boolean (FALSE));
  ggo_checkpoint_keep_setting (layers->checkpoint, "/tokenizer.ggml.token_type_count",
                               g_variant_new_uint32 ((guint32) n_types));
}

GgoTensor *
ggo_bert_tag (GgoForward *forward, GgoTensor *x, gint64 n_labels)
{
  GgoLayers *layers = forward->layers;
  GgoTensor *weight;

  if (!layers->checkpoint->is_gguf || n_labels > 1)
    return ggo_layers_linear (layers, x, "classifier", "cls.output", n_labels);

  /* Older converters store a matrix of one row as a vector. */
  weight = ggo_layers_get (layers, "classifier.weight", "cls.output.weight",
                           GGO_DIMS (ggo_layers_get_length (x, -1)));
  return ggo_layers_add_bias (layers, OP (matmul, x, OP (expand_dims, weight, 1)), "classifier",
                              "cls.output");
}

static GgoTensor *
classify (GgoForward *forward, GgoTensor *x, gint64 n_labels)
{
  GgoLayers *layers = forward->layers;
  gboolean is_distilled =
      layers->checkpoint->is_gguf && !ggo_layers_has (layers, NULL, "token_types");

  if (layers->checkpoint->is_gguf && layers->builder.error == NULL &&
      !(ggo_layers_has (layers, NULL, "cls") && ggo_layers_has (layers, NULL, "cls.output")))
    g_set_error_literal (
        &layers->builder.error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
        _ ("The file lacks half of the classifier (“cls” or “cls.output”), so its "
           "scores would be wrong. llama.cpp's converter drops BERT's pooler; load "
           "the model's folder, or convert that with “ggml-gobject quantize”"));

  x = ggo_layers_linear (layers, x, "pooler.dense", "cls", forward->dimensions->width);
  return ggo_bert_tag (forward, is_distilled ? OP (relu, x) : OP (tanh, x), n_labels);
}

const GgoEncoderParts ggo_bert_heads = { .classify = classify, .tag = ggo_bert_tag };

const GgoArchitecture ggo_architecture_bert = {
  GGO_BERT_PARTS,
  .model_types = "bert",
  .gguf_name = "bert",
  .prefixes = "bert.",
  .layer_prefix = "encoder.layer",
  /* What only pretraining used. */
  .harmless = "*pooler.* cls.* *embeddings.token_type_ids",
  .configure = ggo_bert_configure,
  .embed = ggo_bert_embed,
  .encoder = &ggo_bert_heads,
};
