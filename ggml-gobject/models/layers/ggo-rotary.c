#include "ggml-gobject/models/layers/ggo-rotary-private.h"

#include <math.h>

/* GGUF holds Llama 3's scaling as a divisor for each frequency. */
#define DIVISORS "rope_freqs.weight"

static double
read_setting (GgoCheckpoint *checkpoint,
              const char *section,
              const char *name,
              const char *gguf,
              double fallback)
{
  g_autofree char *key = g_strdup_printf ("%s.%s|rope_scaling.%s|%s", section, name, name, name);

  return ggo_checkpoint_get_double (checkpoint, key, gguf, fallback);
}

static void
read_scaling (GgoRotary *self, GgoCheckpoint *checkpoint, const char *section)
{
  g_autofree char *key = g_strdup_printf (
      "%s.rope_type|%s.type|rope_scaling.rope_type|rope_scaling.type", section, section);
  g_autofree char *type = ggo_checkpoint_dup_string (checkpoint, key, "rope.scaling.type",
                                                     checkpoint->is_gguf ? "linear" : "default");

  self->factor = 1;
  if (g_str_equal (type, "default") || g_str_equal (type, "none"))
    return;

  self->by_wavelength = g_str_equal (type, "llama3");
  if (!self->by_wavelength && !g_str_equal (type, "linear"))
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_UNSUPPORTED,
                         "The RoPE scaling “%s” is not supported; “linear” and “llama3” are", type);

  /* Some GGUF files say 0 for none. */
  self->factor =
      read_setting (checkpoint, section, "factor", "rope.scaling.factor|rope.scale_linear",
                    checkpoint->is_gguf ? 1 : GGO_REQUIRED);
  if (self->factor == 0)
    self->factor = 1;

  self->low_factor = read_setting (checkpoint, section, "low_freq_factor", NULL, 1);
  self->high_factor = read_setting (checkpoint, section, "high_freq_factor", NULL, 4);
  self->first_context =
      read_setting (checkpoint, section, "original_max_position_embeddings", NULL, 8192);
}

void
ggo_rotary_read (GgoRotary *self,
                 GgoCheckpoint *checkpoint,
                 const char *section,
                 gint64 head_size,
                 double default_base,
                 double default_share)
{
  double share = read_setting (checkpoint, section, "partial_rotary_factor", NULL, default_share);
  gint64 n_rotated = ggo_checkpoint_get_int (checkpoint, NULL, "rope.dimension_count",
                                             (gint64) ((double) head_size * MIN (share, 2)));

  self->n_pairs = n_rotated / 2;
  self->base = read_setting (checkpoint, section, "rope_theta", "rope.freq_base", default_base);
  if (self->n_pairs < 1 || n_rotated > head_size || self->base <= 0)
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_MALFORMED,
                         "The RoPE settings do not fit heads of size %" G_GINT64_FORMAT, head_size);
  read_scaling (self, checkpoint, section);
}

static double
get_frequency (const GgoRotary *self, gint64 pair)
{
  double frequency = pow (self->base, -(double) pair / (double) self->n_pairs);
  double n_turns = self->first_context * frequency / (2 * G_PI);
  double kept = 0;

  if (self->by_wavelength && n_turns >= self->high_factor)
    kept = 1;
  else if (self->by_wavelength && n_turns > self->low_factor)
    kept = (n_turns - self->low_factor) / (self->high_factor - self->low_factor);
  return frequency * (kept + (1 - kept) / self->factor);
}

GgoTensor *
ggo_rotary_build (const GgoRotary *self, GgoCheckpoint *checkpoint, GgoBuilder *builder)
{
  g_autofree float *values = ggo_builder_allocate (builder, self->n_pairs, sizeof *values);
  GgoTensor *frequencies;

  for (gint64 i = 0; values != NULL && i < self->n_pairs; i++)
    values[i] = (float) get_frequency (self, i);
  frequencies = ggo_builder_constant (builder, GGO_DATA_TYPE_F32, values, GGO_DIMS (self->n_pairs));

  if (!ggo_checkpoint_has (checkpoint, DIVISORS))
    return frequencies;
  return GGO_BUILD (
      builder, divide, frequencies,
      ggo_checkpoint_get (checkpoint, builder, DIVISORS, FALSE, GGO_DIMS (self->n_pairs)));
}
