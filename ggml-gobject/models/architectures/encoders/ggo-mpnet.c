/* MPNet: RoBERTa without token types, whose attention has a learned bias for each distance.
 * llama.cpp does not know it, so the name in GGUF is our own. */
#include "ggml-gobject/core/ops/ggo-tensor-logic.h"
#include "ggml-gobject/models/architectures/encoders/ggo-bert-private.h"

#include <math.h>

/* transformers uses these whatever config.json says. */
#define PAD_ID 1
#define N_BUCKETS 32

static const GgoBertNames names = {
  .query = "attention.attn.q",
  .key = "attention.attn.k",
  .value = "attention.attn.v",
  .output = "attention.attn.o",
  .attention_norm = "attention.LayerNorm",
  .up = "intermediate.dense",
  .down = "output.dense",
  .output_norm = "output.LayerNorm",
};

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  GgoBert *self = settings;

  *d = ggo_bert_dimensions;
  ggo_dimensions_read (d, checkpoint, &ggo_bert_dimension_keys);
  ggo_bert_skip_positions (self, d, checkpoint, PAD_ID);
  self->names = &names;
  self->activation = ggo_activation_read (checkpoint, "hidden_act", "gelu");

  ggo_checkpoint_require (checkpoint, "relative_attention_num_buckets", NULL, N_BUCKETS);
  ggo_checkpoint_require (checkpoint, NULL, "attention.head_count_kv", (double) d->n_heads);
}

/* Each direction has half of the buckets: one for each distance below 8, then two for each
 * doubling. */
static gint32
find_bucket (gint64 distance)
{
  gint64 n = MIN (ABS (distance), 127);

  if (n >= 8)
    n = 7 + g_bit_storage ((gulong) (n * n / 64));
  return (gint32) (n + (distance > 0 ? N_BUCKETS / 2 : 0));
}

/* Gives [heads, queries, keys]. */
static GgoTensor *
build_bias (GgoForward *forward)
{
  GgoLayers *layers = forward->layers;
  gint64 length = ggo_layers_get_length (forward->tokens, -1);
  g_autofree gint32 *buckets = ggo_builder_allocate (&layers->builder, 2 * length, sizeof *buckets);
  GgoTensor *table = ggo_layers_table (layers, "encoder.relative_attention_bias", "attn_rel_b",
                                       N_BUCKETS, forward->dimensions->n_heads);
  GgoTensor *distances = OP (subtract, forward->positions, OP (expand_dims, forward->positions, 1));

  for (gint64 i = 0; buckets != NULL && i < 2 * length; i++)
    buckets[i] = find_bucket (i - length);
  table = ggo_layers_look_up (
      layers, table,
      ggo_builder_constant (&layers->builder, GGO_DATA_TYPE_I32, buckets, GGO_DIMS (2 * length)));
  return OP (take, OP (transpose, table), OP (add_scalar, distances, (double) length), 1);
}

static GgoTensor *
embed (GgoForward *forward)
{
  GgoBertScratch *scratch = forward->scratch;
  GgoLayers *layers = forward->layers;
  GgoTensor *x = ggo_bert_embed (forward);
  GgoTensor *bias = build_bias (forward);

  scratch->mask = scratch->mask != NULL
                      ? OP (where, scratch->mask, bias, OP (scalar_like, bias, -INFINITY))
                      : bias;
  return x;
}

const GgoArchitecture ggo_architecture_mpnet = {
  GGO_BERT_PARTS,
  .model_types = "mpnet",
  .gguf_name = "mpnet",
  .prefixes = "mpnet.",
  .layer_prefix = "encoder.layer",
  .harmless = "*pooler.* lm_head.*",
  .configure = configure,
  .embed = embed,
  .encoder = &ggo_roberta_heads,
};
