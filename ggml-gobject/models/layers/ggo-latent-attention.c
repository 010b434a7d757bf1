/* Keys and values are never spelled out. A head's projection of the keys is applied to its query,
 * and that of the values to its result, so all heads attend to the cache as it is. */
#include "ggml-gobject/models/layers/ggo-latent-attention-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <math.h>

/* transformers has its own for these norms, where GGUF has only the model's. That of the published
 * model, the second, must be converted all the same. */
#define FOLDER_EPSILON 1e-6
#define MAX_GGUF_EPSILON 1e-5

#define GGUF_KEY_SIZE "attention.key_length_mla"
#define GGUF_LATENT_SIZE "attention.kv_lora_rank"

static void
fix_size (GgoCheckpoint *checkpoint, const char *gguf, gint64 size)
{
  ggo_checkpoint_require (checkpoint, NULL, gguf, (double) size);
  ggo_checkpoint_keep_setting (checkpoint, gguf, g_variant_new_uint32 ((guint32) size));
}

static void
read_sizes (GgoLatentAttention *self, GgoCheckpoint *checkpoint, GgoDimensions *d)
{
  const char *rank_key = "q_lora_rank";
  gint64 key_size;

  if (checkpoint->is_gguf || ggo_checkpoint_is_null (checkpoint, rank_key))
    self->query_rank = 0;
  self->query_rank =
      ggo_checkpoint_get_int (checkpoint, rank_key, "attention.q_lora_rank", self->query_rank);
  self->latent_size =
      ggo_checkpoint_get_int (checkpoint, "kv_lora_rank", GGUF_LATENT_SIZE, self->latent_size);
  d->head_size = ggo_checkpoint_get_int (checkpoint, "head_dim|qk_rope_head_dim",
                                         "rope.dimension_count", d->head_size);

  key_size = d->head_size +
             ggo_checkpoint_get_int (checkpoint, "qk_nope_head_dim", GGO_KEPT, self->plain_size);
  key_size = ggo_checkpoint_get_int (checkpoint, NULL, GGUF_KEY_SIZE,
                                     checkpoint->is_gguf ? GGO_REQUIRED : key_size);
  self->plain_size = key_size - d->head_size;
  self->value_size = ggo_checkpoint_get_int (checkpoint, "v_head_dim", "attention.value_length_mla",
                                             self->value_size);
  self->scale = 1 / sqrt ((double) key_size);

  if (self->plain_size < 1)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, NULL, GGUF_KEY_SIZE,
                           _ ("leaves nothing beside the rotated part"));
  if (self->latent_size + d->head_size > GGO_MAX_HEAD_SIZE)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_LIMIT, "kv_lora_rank", GGUF_LATENT_SIZE,
                           _ ("and the rotated part have more than the limit of %d elements"),
                           GGO_MAX_HEAD_SIZE);
  fix_size (checkpoint, "attention.head_count_kv", 1);
  fix_size (checkpoint, "attention.key_length", self->latent_size + d->head_size);
  fix_size (checkpoint, "attention.value_length", self->latent_size);
}

/* With any scaling of RoPE, llama.cpp scales the scores by a rule of its own. */
static void
read_rotary (GgoLatentAttention *self, GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  const GgoRotarySource source = { .base = 10000 };
  double weight = ggo_checkpoint_get_double (
      checkpoint, "rope_scaling.mscale_all_dim|rope_parameters.mscale_all_dim", GGO_KEPT, 0);

  ggo_rotary_read (&self->rotary, checkpoint, &source, d);
  if (ggo_checkpoint_get_boolean (checkpoint, "rope_interleave", NULL, TRUE))
    self->rotary.pairing = GGO_ROPE_PAIRING_ADJACENT;
  self->scale *= pow (ggo_rotary_get_yarn_magnitude (self->rotary.factor, weight), 2);

  if (self->rotary.factor != 1 || self->rotary.magnitude != 1)
    {
      ggo_checkpoint_lose_setting (checkpoint, "rope_scaling|rope_parameters");
      if (checkpoint->is_gguf)
        ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, NULL,
                               "rope.scaling.factor|rope.scale_linear|rope.scaling.attn_factor",
                               _ ("is not supported with latent attention"));
    }
  ggo_checkpoint_require (checkpoint, NULL, "attention.temperature_scale", 0);
}

void
ggo_latent_attention_read (GgoLatentAttention *self, GgoCheckpoint *checkpoint, GgoDimensions *d)
{
  read_sizes (self, checkpoint, d);
  read_rotary (self, checkpoint, d);

  self->epsilon = checkpoint->is_gguf ? d->epsilon : FOLDER_EPSILON;
  if (d->epsilon > MAX_GGUF_EPSILON)
    ggo_checkpoint_lose_setting (checkpoint, "rms_norm_eps");
  if (ggo_checkpoint_get_boolean (checkpoint, "attention_bias", NULL, FALSE))
    self->projections = GGO_LINEAR_BIAS;
}

static GgoTensor *
project_queries (const GgoLatentAttention *self, GgoForward *forward, GgoTensor *x)
{
  GgoLayers *layers = forward->layers;
  gint64 size = self->plain_size + forward->dimensions->head_size;
  gboolean has_rank = self->query_rank > 0;

  if (has_rank)
    {
      x = ggo_layers_linear_full (layers, x, "self_attn.q_a_proj", "attn_q_a", self->query_rank,
                                  self->projections);
      x = ggo_layers_rms_norm_full (layers, x, "self_attn.q_a_layernorm", "attn_q_a_norm", 0,
                                    self->epsilon);
    }
  x = ggo_layers_linear_full (layers, x, has_rank ? "self_attn.q_b_proj" : "self_attn.q_proj",
                              has_rank ? "attn_q_b" : "attn_q", forward->dimensions->n_heads * size,
                              GGO_LINEAR_PLAIN);
  return ggo_layers_split_heads (layers, x, size);
}

static GgoTensor *
project_key (const GgoLatentAttention *self, GgoForward *forward, GgoTensor *x)
{
  GgoLayers *layers = forward->layers;
  GgoTensor *parts[2];

  x = ggo_layers_linear_full (layers, x, "self_attn.kv_a_proj_with_mqa", "attn_kv_a_mqa",
                              self->latent_size + forward->dimensions->head_size,
                              self->projections);
  x = OP (expand_dims, x, 0);
  parts[0] =
      ggo_layers_rms_norm_full (layers, OP (slice, x, -1, 0, self->latent_size, 1),
                                "self_attn.kv_a_layernorm", "attn_kv_a_norm", 0, self->epsilon);
  parts[1] = ggo_rotary_apply (&self->rotary, forward,
                               OP (slice, x, -1, self->latent_size, G_MAXINT64, 1));
  return OP (concat, parts, 2, -1);
}

/* Each head's two matrices, as [heads, outputs, inputs]. */
typedef struct
{
  GgoTensor *into_latent;
  GgoTensor *from_latent;
} Projections;

static Projections
get_projections (const GgoLatentAttention *self, GgoLayers *layers, gint64 n_heads)
{
  const char *keys = "attn_k_b.weight", *values = "attn_v_b.weight";
  Projections result;
  GgoTensor *both;

  if (layers->checkpoint->is_gguf)
    {
      result.into_latent = ggo_layers_get (layers, NULL, keys,
                                           GGO_DIMS (n_heads, self->latent_size, self->plain_size));
      result.from_latent = ggo_layers_get (layers, NULL, values,
                                           GGO_DIMS (n_heads, self->value_size, self->latent_size));
      return result;
    }

  /* The keys' part is used across its rows, which blocks would not allow. */
  both = ggo_layers_get_full (
      layers, "self_attn.kv_b_proj.weight", keys, GGO_LINEAR_EXACT,
      GGO_DIMS (n_heads * (self->plain_size + self->value_size), self->latent_size));
  both = OP (reshape, both, GGO_DIMS (n_heads, -1, self->latent_size));
  result.into_latent = ggo_layers_export_as (
      layers, keys, OP (swapaxes, OP (slice, both, 1, 0, self->plain_size, 1), 1, 2));
  result.from_latent =
      ggo_layers_export_as (layers, values, OP (slice, both, 1, self->plain_size, G_MAXINT64, 1));
  return result;
}

GgoTensor *
ggo_latent_attention_apply (const GgoLatentAttention *self, GgoForward *forward, GgoTensor *x)
{
  const GgoAttention attention = { .scale = self->scale, .latent_size = self->latent_size };
  const GgoDimensions *d = forward->dimensions;
  GgoLayers *layers = forward->layers;
  GgoTensor *query = project_queries (self, forward, ggo_forward_trim (forward, x));
  GgoHeads heads = { .key = project_key (self, forward, x) };
  Projections projections = get_projections (self, layers, d->n_heads);
  GgoTensor *parts[2];

  parts[0] = OP (matmul, OP (slice, query, -1, 0, self->plain_size, 1),
                 OP (swapaxes, projections.into_latent, 1, 2));
  parts[1] = ggo_rotary_apply (&self->rotary, forward,
                               OP (slice, query, -1, self->plain_size, G_MAXINT64, 1));
  heads.query = OP (concat, parts, 2, -1);

  x = ggo_attention_attend (&attention, forward, heads.query,
                            ggo_attention_store (&attention, forward, heads));
  x = OP (matmul, x, OP (swapaxes, projections.from_latent, 1, 2));
  return ggo_layers_linear_full (layers, ggo_layers_join_heads (layers, x), "self_attn.o_proj",
                                 "attn_output", d->width, self->projections);
}
