/* Several heads may share a key head. In a folder those are neighbours; in GGUF they lie a whole
 * round of the key heads apart. */
#include "ggml-gobject/models/layers/ggo-delta-net-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/models/layers/ggo-recurrent-private.h"

#include <math.h>

#define FOLDER_EPSILON 1e-6

void
ggo_delta_net_read (GgoDeltaNet *self, GgoCheckpoint *checkpoint, const GgoDimensions *d)
{
  const char *size_key = "linear_value_head_dim";

  self->n_key_heads =
      ggo_checkpoint_get_int (checkpoint, "linear_num_key_heads", "ssm.group_count", 16);
  self->n_heads =
      ggo_checkpoint_get_int (checkpoint, "linear_num_value_heads", "ssm.time_step_rank", 32);
  self->key_size =
      ggo_checkpoint_get_int (checkpoint, "linear_key_head_dim", "ssm.state_size", 128);
  self->value_size = ggo_checkpoint_get_int (checkpoint, size_key, GGO_KEPT,
                                             checkpoint->is_gguf ? self->key_size : 128);
  self->n_taps = ggo_taps_read (checkpoint, "linear_conv_kernel_dim", "ssm.conv_kernel", 4);
  self->epsilon = checkpoint->is_gguf ? d->epsilon : FOLDER_EPSILON;
  self->activation = ggo_activation_read (checkpoint, "hidden_act", "silu");

  if (self->n_heads % self->n_key_heads != 0)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, "linear_num_value_heads",
                           "ssm.time_step_rank", _ ("is no multiple of the key heads"));
  ggo_checkpoint_require (checkpoint, NULL, "ssm.inner_size",
                          (double) (self->n_heads * self->value_size));
  ggo_checkpoint_keep_setting (checkpoint, "ssm.inner_size",
                               g_variant_new_uint32 ((guint32) (self->n_heads * self->value_size)));

  if (self->value_size != self->key_size)
    ggo_checkpoint_lose_setting (checkpoint, size_key);
  if (self->epsilon != d->epsilon)
    ggo_checkpoint_lose_setting (checkpoint, "rms_norm_eps");
}

static void
reorder_heads (const GgoDeltaNet *self, GgoLayers *layers)
{
  static const char *const by_rows[] = { "attn_gate", "ssm_alpha", "ssm_beta", "ssm_a", "ssm_dt" };
  const GgoReordering rows = { .n_blocks = 1,
                               .n_outer = self->n_key_heads,
                               .n_inner = self->n_heads / self->n_key_heads };
  GgoReordering values = rows, columns = rows;

  if (rows.n_inner == 1)
    return;

  values.first = 2 * self->n_key_heads * self->key_size;
  columns.axis = 1;
  for (gsize i = 0; i < G_N_ELEMENTS (by_rows); i++)
    ggo_layers_reorder (layers, by_rows[i], rows);
  ggo_layers_reorder (layers, "attn_qkv", values);
  ggo_layers_reorder (layers, "ssm_conv1d", values);
  ggo_layers_reorder (layers, "ssm_out", columns);
}

/* From [tokens, heads × size] to [groups, heads of a group, tokens, size]. */
static GgoTensor *
split (GgoLayers *layers, GgoTensor *x, gint64 n_groups, gint64 size)
{
  x = OP (reshape, x, GGO_DIMS (ggo_layers_get_length (x, -2), n_groups, -1, size));
  return OP (permute, x, ((const int[]){ 1, 2, 0, 3 }), 4);
}

/* A query or key from @first on, of length @scale, once for each group. */
static GgoTensor *
normalize (const GgoDeltaNet *self,
           GgoLayers *layers,
           GgoTensor *x,
           gint64 first,
           gint64 n_groups,
           double scale)
{
  double size = (double) self->key_size;

  x = OP (slice, x, -1, first, first + self->n_key_heads * self->key_size, 1);
  x = OP (rms_norm, split (layers, x, 1, self->key_size), NULL, self->epsilon / size);
  x = OP (multiply_scalar, x, scale / sqrt (size));
  return OP (broadcast_to, x,
             GGO_DIMS (n_groups, self->n_key_heads, ggo_layers_get_length (x, -2), self->key_size));
}

static GgoTensor *
get_log_decay (const GgoDeltaNet *self, GgoLayers *layers, GgoTensor *x)
{
  GgoTensor *bias =
      ggo_layers_get (layers, "linear_attn.dt_bias", "ssm_dt.bias", GGO_DIMS (self->n_heads));
  GgoTensor *rate = ggo_layers_get (layers, "linear_attn.A_log", "ssm_a", GGO_DIMS (self->n_heads));

  if (!layers->checkpoint->is_gguf)
    rate = ggo_layers_export_as (layers, "ssm_a", OP (negative, OP (exp, rate)));
  return OP (multiply, OP (softplus, OP (add, x, bias)), rate);
}

GgoTensor *
ggo_delta_net_apply (const GgoDeltaNet *self, GgoForward *forward, GgoTensor *x)
{
  GgoLayers *layers = forward->layers;
  gint64 key_width = self->n_key_heads * self->key_size, width = self->n_heads * self->value_size;
  gint64 n_groups = layers->checkpoint->is_gguf ? self->n_heads / self->n_key_heads : 1;
  GgoProjection inner[] = {
    { "linear_attn.in_proj_qkv", "attn_qkv", .width = 2 * key_width + width },
    { "linear_attn.in_proj_z", "attn_gate", .width = width },
  };
  GgoProjection gates[] = {
    { "linear_attn.in_proj_b", "ssm_beta", .width = self->n_heads },
    { "linear_attn.in_proj_a", "ssm_alpha", .width = self->n_heads },
  };
  GgoTensor *filter = ggo_recurrent_get_filter (layers, "linear_attn.conv1d.weight",
                                                "ssm_conv1d.weight", inner[0].width, self->n_taps);
  GgoTensor *log_decay, *beta, *gate;
  GgoHeads heads;

  ggo_layers_project (layers, x, NULL, "attn_qkv_gate", inner, 2, GGO_LINEAR_PLAIN);
  ggo_layers_project (layers, x, NULL, "ssm_beta_alpha", gates, 2, GGO_LINEAR_PLAIN);
  beta = OP (squeeze, split (layers, OP (sigmoid, gates[0].result), n_groups, 1), -1);
  log_decay =
      OP (squeeze, split (layers, get_log_decay (self, layers, gates[1].result), n_groups, 1), -1);

  x = ggo_recurrent_convolve (forward, inner[0].result, filter);
  x = ggo_layers_activate (layers, x, self->activation);
  heads.query = normalize (self, layers, x, 0, n_groups, 1 / sqrt ((double) self->key_size));
  heads.key = normalize (self, layers, x, key_width, n_groups, 1);
  heads.value =
      split (layers, OP (slice, x, -1, 2 * key_width, G_MAXINT64, 1), n_groups, self->value_size);

  x = ggo_forward_trim (forward, ggo_recurrent_scan (forward, heads, log_decay, beta));
  x = ggo_layers_rms_norm (layers, OP (permute, x, ((const int[]){ 2, 0, 1, 3 }), 4),
                           "linear_attn.norm", "ssm_norm", 0);
  gate = OP (silu, ggo_forward_trim (forward, inner[1].result));
  x = OP (multiply, OP (reshape, x, GGO_DIMS (-1, width)), gate);
  x = ggo_layers_linear_full (layers, x, "linear_attn.out_proj", "ssm_out",
                              forward->dimensions->width, GGO_LINEAR_PLAIN);

  reorder_heads (self, layers);
  return x;
}
