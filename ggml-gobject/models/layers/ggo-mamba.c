/* In the words of attention, Mamba2's C is the query, B the key, and x times the step the value. */
#include "ggml-gobject/models/layers/ggo-mamba-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/models/layers/ggo-recurrent-private.h"

#include <math.h>

#define GGUF_HEADS "ssm.time_step_rank"
#define GGUF_WIDTH "ssm.inner_size"

/* transformers writes infinity as an object, since JSON has no word for it. */
static double
get_limit (const GgoJson *value)
{
  return g_str_equal (ggo_json_get_string (value, "__float__", ""), "Infinity")
             ? INFINITY
             : ggo_json_to_double (value, NAN);
}

static void
read_step_limits (GgoMamba *self, GgoCheckpoint *checkpoint)
{
  const char *key = "mamba_dt_limit|time_step_limit";
  const GgoJson *limits = ggo_checkpoint_get_json (checkpoint, key);

  self->min_step = limits != NULL ? get_limit (ggo_json_at (limits, 0)) : 0;
  self->max_step = limits != NULL ? get_limit (ggo_json_at (limits, 1)) : INFINITY;
  if (!(self->min_step <= self->max_step))
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, key, NULL,
                           _ ("is not a lower and an upper limit"));
  if (self->min_step > 0 || self->max_step < INFINITY)
    ggo_checkpoint_lose_setting (checkpoint, key);
}

void
ggo_mamba_read (GgoMamba *self, GgoCheckpoint *checkpoint, const GgoMambaKeys *keys)
{
  self->n_heads = ggo_checkpoint_get_int (checkpoint, keys->n_heads, GGUF_HEADS, self->n_heads);
  self->n_groups =
      ggo_checkpoint_get_int (checkpoint, keys->n_groups, "ssm.group_count", self->n_groups);
  self->state_size =
      ggo_checkpoint_get_int (checkpoint, keys->state_size, "ssm.state_size", self->state_size);
  self->n_taps = ggo_taps_read (checkpoint, keys->n_taps, "ssm.conv_kernel", 4);
  self->activation = ggo_activation_read (checkpoint, keys->activation, "silu");
  self->has_conv_bias = ggo_checkpoint_get_boolean (checkpoint, keys->conv_bias, NULL, TRUE);
  if (ggo_checkpoint_is_null (checkpoint, keys->conv_bias))
    {
      self->has_conv_bias = FALSE;
      ggo_checkpoint_lose_setting (checkpoint, keys->conv_bias);
    }
  if (ggo_checkpoint_get_boolean (checkpoint, keys->projection_bias, NULL, FALSE))
    self->projections = GGO_LINEAR_BIAS;
  read_step_limits (self, checkpoint);

  if (self->n_heads % self->n_groups != 0)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, keys->n_heads, GGUF_HEADS,
                           _ ("is no multiple of the groups"));
}

void
ggo_mamba_read_width (GgoMamba *self, GgoCheckpoint *checkpoint, const char *key, gint64 width)
{
  width = ggo_checkpoint_get_int (checkpoint, NULL, GGUF_WIDTH,
                                  checkpoint->is_gguf ? GGO_REQUIRED : width);
  self->head_size = width / self->n_heads;
  if (width % self->n_heads != 0 || width > GGO_MAX_SETTING)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, key, GGUF_WIDTH,
                           _ ("gives a width that %" PRId64 " heads cannot share"), self->n_heads);
}

/* One use of the mixer, while its graph is built. */
typedef struct
{
  const GgoMamba *mamba;
  GgoLayers *layers;
  const char *module;
} Mixer;

static GgoTensor *
get_vector (const Mixer *self, const char *part, const char *gguf, gint64 length)
{
  g_autofree char *name = g_strconcat (self->module, ".", part, NULL);

  return ggo_layers_get (self->layers, name, gguf, GGO_DIMS (length));
}

static GgoTensor *
project (const Mixer *self, GgoTensor *x, const char *part, const char *gguf, gint64 width)
{
  g_autofree char *name = g_strconcat (self->module, ".", part, NULL);

  return ggo_layers_linear_full (self->layers, x, name, gguf, width, self->mamba->projections);
}

static GgoTensor *
convolve (const Mixer *self, GgoForward *forward, GgoTensor *x)
{
  g_autofree char *name = g_strconcat (self->module, ".conv1d.weight", NULL);
  GgoLayers *layers = self->layers;
  gint64 n_channels = ggo_layers_get_length (x, -1);

  x = ggo_recurrent_convolve (forward, x,
                              ggo_recurrent_get_filter (layers, name, "ssm_conv1d.weight",
                                                        n_channels, self->mamba->n_taps));
  if (self->mamba->has_conv_bias)
    x = OP (add, x, get_vector (self, "conv1d.bias", "ssm_conv1d.bias", n_channels));
  return ggo_layers_activate (layers, x, self->mamba->activation);
}

/* From [tokens, heads] to [1, heads, tokens]. */
static GgoTensor *
get_steps (const Mixer *self, GgoTensor *x)
{
  const GgoMamba *mamba = self->mamba;
  GgoLayers *layers = self->layers;

  x = OP (softplus, OP (add, x, get_vector (self, "dt_bias", "ssm_dt.bias", mamba->n_heads)));
  x = OP (clip, x, mamba->min_step, mamba->max_step);
  return OP (expand_dims, OP (transpose, x), 0);
}

/* The logarithm of each head's decay in a step of 1, as [heads, 1]. */
static GgoTensor *
get_rates (const Mixer *self)
{
  GgoLayers *layers = self->layers;
  GgoTensor *rates = get_vector (self, "A_log", "ssm_a", self->mamba->n_heads);

  if (!layers->checkpoint->is_gguf)
    rates = OP (negative, OP (exp, rates));
  return ggo_layers_export_as (layers, "ssm_a", OP (expand_dims, rates, -1));
}

/* @count heads from @first on, as [1, heads, tokens, size]. */
static GgoTensor *
take_heads (GgoLayers *layers, GgoTensor *x, gint64 first, gint64 count, gint64 size)
{
  x = OP (slice, x, -1, first, first + count * size, 1);
  return OP (expand_dims, ggo_layers_split_heads (layers, x, size), 0);
}

/* Gives [heads, tokens, head size]. Each head also lets a share of its input through. */
static GgoTensor *
scan (const Mixer *self, GgoForward *forward, GgoTensor *x, GgoTensor *steps)
{
  const GgoMamba *mamba = self->mamba;
  GgoLayers *layers = self->layers;
  gint64 first_key = mamba->n_heads * mamba->head_size;
  gint64 first_query = first_key + mamba->n_groups * mamba->state_size;
  GgoTensor *input = take_heads (layers, x, 0, mamba->n_heads, mamba->head_size);
  GgoTensor *shares = OP (expand_dims, get_vector (self, "D", "ssm_d", mamba->n_heads), -1);
  GgoHeads heads;

  heads.query = take_heads (layers, x, first_query, mamba->n_groups, mamba->state_size);
  heads.key = take_heads (layers, x, first_key, mamba->n_groups, mamba->state_size);
  heads.value = OP (multiply, input, OP (expand_dims, steps, -1));
  x = ggo_recurrent_scan (forward, heads, OP (multiply, steps, get_rates (self)), NULL);

  ggo_layers_export_as (layers, "ssm_d", shares);
  return OP (squeeze, OP (add, x, OP (multiply, input, OP (expand_dims, shares, -1))), 0);
}

/* GGUF has a row of scales for each group, but drops that axis if there is only one. */
static GgoTensor *
normalize (const Mixer *self, GgoTensor *x)
{
  const char *gguf = "ssm_norm.weight";
  GgoLayers *layers = self->layers;
  gint64 n_groups = self->mamba->n_groups, width = self->mamba->n_heads * self->mamba->head_size;
  GgoTensor *scales =
      layers->checkpoint->is_gguf && n_groups > 1
          ? ggo_layers_get (layers, NULL, gguf, GGO_DIMS (n_groups, width / n_groups))
          : OP (reshape, get_vector (self, "norm.weight", gguf, width), GGO_DIMS (n_groups, -1));

  x = OP (reshape, x, GGO_DIMS (-1, n_groups, width / n_groups));
  x = OP (multiply, OP (rms_norm, x, NULL, layers->epsilon),
          ggo_layers_export_as (layers, gguf, scales));
  return OP (reshape, x, GGO_DIMS (-1, width));
}

GgoTensor *
ggo_mamba_apply (const GgoMamba *self, GgoForward *forward, GgoTensor *x, const char *name)
{
  GgoLayers *layers = forward->layers;
  const Mixer mixer = { self, layers, name };
  gint64 width = self->n_heads * self->head_size;
  gint64 first_step = 2 * (width + self->n_groups * self->state_size);
  GgoTensor *parts = project (&mixer, x, "in_proj", "ssm_in", first_step + self->n_heads);
  GgoTensor *gate = ggo_forward_trim (forward, OP (slice, parts, -1, 0, width, 1));
  GgoTensor *steps = get_steps (&mixer, OP (slice, parts, -1, first_step, G_MAXINT64, 1));

  x = convolve (&mixer, forward, OP (slice, parts, -1, width, first_step, 1));
  x = ggo_layers_join_heads (layers, ggo_forward_trim (forward, scan (&mixer, forward, x, steps)));
  x = normalize (&mixer, OP (multiply, x, OP (silu, gate)));
  return project (&mixer, x, "out_proj", "ssm_out", forward->dimensions->width);
}
