#include "ggml-gobject/models/layers/ggo-rotary-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-logic.h"

#include <math.h>

/* GGUF holds some scalings as a divisor for each frequency, and this one stops a pair. */
#define STILL 1e30
#define DIVISORS "rope_freqs.weight"

static const char *const long_rope_tensors[] = { "rope_factors_short.weight",
                                                 "rope_factors_long.weight" };

#define LONG_ROPE_CONTEXT 4096

#define SLIDING_SECTION "rope_parameters.sliding_attention"
#define GGUF_MAGNITUDE "rope.scaling.attn_factor"

/* Reads one GgoRotary. */
typedef struct
{
  GgoCheckpoint *checkpoint;
  const GgoDimensions *dimensions;
  const char *sections[2]; /* of config.json, of which the first that has a key wins */
  GgoRotarySource source;
} Reader;

/* The spellings of @name, and after them @outer, a key beside the sections. That may be NULL. */
static char *
spell (const Reader *reader, const char *name, const char *outer)
{
  return g_strconcat (reader->sections[0], ".", name, "|", reader->sections[1], ".", name,
                      outer != NULL ? "|" : NULL, outer, NULL);
}

static double
read_number (const Reader *reader,
             const char *name,
             const char *outer,
             const char *gguf,
             double fallback)
{
  g_autofree char *key = spell (reader, name, outer);

  return ggo_checkpoint_get_double (reader->checkpoint, key, gguf, fallback);
}

/* For the settings in which 0 stands for the default. */
static double
read_positive (const Reader *reader, const char *name, const char *gguf, double fallback)
{
  double number = read_number (reader, name, NULL, gguf, fallback);

  return number > 0 ? number : fmax (fallback, 1);
}

static double
read_factor (const Reader *reader, const char *gguf)
{
  return read_positive (reader, "factor", gguf, reader->checkpoint->is_gguf ? 1 : GGO_REQUIRED);
}

static double
read_first_context (const Reader *reader, const char *gguf)
{
  const char *name = "original_max_position_embeddings";
  g_autofree char *inner = spell (reader, name, NULL);
  g_autofree char *key = g_strconcat (name, "|", inner, NULL);

  return (double) ggo_checkpoint_get_int (reader->checkpoint, key, gguf,
                                          reader->dimensions->max_context);
}

double
ggo_rotary_get_yarn_magnitude (double factor, double weight)
{
  return factor > 1 ? 1 + 0.1 * weight * log (factor) : 1;
}

/* The pair that turns @n_turns times within the first context. */
static double
find_pair (const GgoRotary *self, double n_turns)
{
  return (double) self->n_pairs * log (self->first_context / (2 * G_PI * n_turns)) /
         log (self->base);
}

static void
read_yarn (GgoRotary *self, const Reader *reader)
{
  g_autofree char *truncate = spell (reader, "truncate", NULL);
  gboolean has_keys = reader->source.has_yarn_keys;
  gboolean is_exact = reader->source.has_exact_ramp;
  gboolean is_gguf = reader->checkpoint->is_gguf;
  double over = read_number (reader, "mscale", NULL, GGO_KEPT, is_gguf);
  double under =
      read_number (reader, "mscale_all_dim", NULL,
                   has_keys && is_gguf ? "rope.scaling.yarn_log_multiplier" : GGO_KEPT, 0);

  self->scaling = GGO_SCALING_YARN;
  self->factor = read_factor (reader, "rope.scaling.factor|rope.scale_linear");
  self->first_context = read_first_context (reader, "rope.scaling.original_context_length");

  self->magnitude = over > 0 && under > 0 ? ggo_rotary_get_yarn_magnitude (self->factor, over) /
                                                ggo_rotary_get_yarn_magnitude (self->factor, under)
                                          : ggo_rotary_get_yarn_magnitude (self->factor, 1);
  self->magnitude = read_number (reader, "attention_factor", NULL, GGO_KEPT, self->magnitude);

  self->ramp_start =
      find_pair (self, read_positive (reader, "beta_fast",
                                      has_keys ? "rope.scaling.yarn_beta_fast" : NULL, 32));
  self->ramp_end =
      find_pair (self, read_positive (reader, "beta_slow",
                                      has_keys ? "rope.scaling.yarn_beta_slow" : NULL, 1));
  if (ggo_checkpoint_get_boolean (reader->checkpoint, truncate,
                                  is_gguf || is_exact ? "rope.scaling.yarn_truncate" : NULL,
                                  !(is_gguf && is_exact)))
    {
      self->ramp_start = floor (self->ramp_start);
      self->ramp_end = ceil (self->ramp_end);
    }
  self->ramp_start = fmax (self->ramp_start, 0);
  self->ramp_end = fmin (self->ramp_end, 2 * (double) self->n_pairs - 1);
  if (self->ramp_start == self->ramp_end)
    self->ramp_end += 0.001;
}

static void
read_llama3 (GgoRotary *self, const Reader *reader)
{
  self->scaling = GGO_SCALING_LLAMA3;
  self->factor = read_factor (reader, GGO_KEPT);
  self->first_context = read_first_context (reader, GGO_KEPT);
  self->ramp_start = read_number (reader, "high_freq_factor", NULL, GGO_KEPT, 4);
  self->ramp_end = read_number (reader, "low_freq_factor", NULL, GGO_KEPT, 1);
}

void
ggo_rotary_make_proportional (GgoRotary *self, double share)
{
  self->scaling = GGO_SCALING_PROPORTIONAL;
  self->ramp_start = floor (share * (double) self->n_pairs);
}

static gboolean
needs_divisors (const GgoRotary *self)
{
  return self->scaling == GGO_SCALING_LLAMA3 || self->scaling == GGO_SCALING_PROPORTIONAL;
}

static void
read_proportional (GgoRotary *self, const Reader *reader)
{
  const char *share = "partial_rotary_factor";

  self->factor = read_positive (reader, "factor", GGO_KEPT, 1);
  ggo_rotary_make_proportional (self, fmin (read_number (reader, share, share, GGO_KEPT, 1), 1));
}

static void
read_long_rope (GgoRotary *self, const Reader *reader)
{
  static const char *const names[] = { "short_factor", "long_factor" };
  GgoCheckpoint *checkpoint = reader->checkpoint;
  double stretch;

  self->scaling = GGO_SCALING_LONG;
  /* Phi-3's own key, or else its default, overrules the one beside the factors. */
  self->first_context = (double) ggo_checkpoint_get_int (
      checkpoint, "original_max_position_embeddings", "rope.scaling.original_context_length",
      checkpoint->is_gguf ? reader->dimensions->max_context : LONG_ROPE_CONTEXT);
  if (checkpoint->is_gguf)
    return;

  for (int i = 0; i < 2; i++)
    {
      g_autofree char *key = spell (reader, names[i], NULL);

      if (self->n_pairs > GGO_MAX_LONG_ROPE_PAIRS ||
          !ggo_checkpoint_get_list (checkpoint, key, NULL, self->divisors[i], self->n_pairs))
        ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, key, NULL,
                               _ ("must be a list of up to %d numbers, one for each pair"),
                               GGO_MAX_LONG_ROPE_PAIRS);
    }

  stretch = read_positive (reader, "factor", GGO_KEPT,
                           (double) reader->dimensions->max_context / self->first_context);
  self->magnitude =
      stretch > 1 ? sqrt (1 + log (stretch) / log (fmax (self->first_context, 2))) : 1;
  self->magnitude = read_number (reader, "attention_factor", NULL, GGO_KEPT, self->magnitude);
}

/* The first releases of Phi-3 had other names for it. */
static gboolean
is_long_rope (const Reader *reader, const char *type)
{
  static const char *const names[] = { "longrope", "su", "yarn", NULL };

  if (!reader->source.has_long_rope)
    return FALSE;
  return reader->checkpoint->is_gguf
             ? ggo_checkpoint_has (reader->checkpoint, long_rope_tensors[TRUE])
             : g_strv_contains (names, type);
}

static char *
spell_type (const Reader *reader)
{
  g_autofree char *newer = spell (reader, "rope_type", NULL);
  g_autofree char *older = spell (reader, "type", NULL);

  return g_strconcat (newer, "|", older, NULL);
}

/* FALSE if there is none. */
static gboolean
read_scaling (GgoRotary *self, const Reader *reader)
{
  GgoCheckpoint *checkpoint = reader->checkpoint;
  g_autofree char *key = spell_type (reader);
  g_autofree char *type = ggo_checkpoint_dup_string (checkpoint, key, "rope.scaling.type",
                                                     checkpoint->is_gguf ? "linear" : "default");

  if (is_long_rope (reader, type))
    {
      read_long_rope (self, reader);
      return TRUE;
    }

  /* Dynamic scaling only starts past the model's context length, where no session gets. */
  if (g_str_equal (type, "default") || g_str_equal (type, "none") || g_str_equal (type, "dynamic"))
    return FALSE;

  if (g_str_equal (type, "linear"))
    self->factor = read_factor (reader, "rope.scaling.factor|rope.scale_linear");
  else if (g_str_equal (type, "yarn"))
    read_yarn (self, reader);
  else if (g_str_equal (type, "llama3") && !checkpoint->is_gguf)
    read_llama3 (self, reader);
  else if (g_str_equal (type, "proportional") && !checkpoint->is_gguf)
    read_proportional (self, reader);
  else
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, key, "rope.scaling.type",
                           _ ("is “%s”, a RoPE scaling that is not supported"), type);

  if (!needs_divisors (self))
    ggo_checkpoint_keep_setting (checkpoint, "rope.scaling.type", g_variant_new_string (type));
  else if (!self->has_divisors)
    ggo_checkpoint_lose_setting (checkpoint, key);
  return TRUE;
}

/* What GGUF stores: the magnitude beside that which the scaling brings by itself. */
static double
get_extra_magnitude (const GgoRotary *self)
{
  return self->magnitude /
         (self->scaling == GGO_SCALING_YARN ? ggo_rotary_get_yarn_magnitude (self->factor, 1) : 1);
}

static void
read_base (GgoRotary *self, const Reader *reader, const char *outer, const char *gguf, double base)
{
  g_autofree char *key = spell (reader, "rope_theta", outer);

  self->base = ggo_checkpoint_get_double (reader->checkpoint, key, gguf, base);
  if (self->base == 0)
    ggo_checkpoint_reject (reader->checkpoint, GGO_ERROR_MALFORMED, key, gguf,
                           _ ("is 0, which is no base for RoPE"));
}

void
ggo_rotary_read (GgoRotary *self,
                 GgoCheckpoint *checkpoint,
                 const GgoRotarySource *source,
                 const GgoDimensions *d)
{
  Reader reader = { checkpoint, d, { "rope_scaling", source->section }, *source };
  const char *share_key = "partial_rotary_factor";
  double share = 1;
  gint64 n_rotated;

  /* The older object amends a section for one type of layer, but replaces one for all. */
  if (source->section == NULL)
    {
      if (ggo_json_length (ggo_checkpoint_get_json (checkpoint, "rope_scaling")) == 0)
        reader.sections[0] = "rope_parameters";
      reader.sections[1] = reader.sections[0];
      ggo_checkpoint_require (checkpoint, "rope_parameters.full_attention", NULL, 0);
    }

  if (source->share > 0)
    share = read_number (&reader, share_key, share_key, GGO_KEPT, source->share);
  n_rotated = ggo_checkpoint_get_int (checkpoint, NULL, "rope.dimension_count",
                                      (gint64) ((double) d->head_size * fmin (share, 2)));
  if (n_rotated < 2 || n_rotated % 2 != 0 || n_rotated > d->head_size)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED,
                           source->share > 0 ? share_key : "head_dim", "rope.dimension_count",
                           _ ("gives RoPE %" PRId64 " elements of a head of %" PRId64), n_rotated,
                           d->head_size);

  *self = (GgoRotary){ .pairing = GGO_ROPE_PAIRING_HALVES,
                       .n_pairs = n_rotated / 2,
                       .magnitude = 1,
                       .factor = 1,
                       .has_divisors = source->has_divisors };
  read_base (self, &reader, "rope_theta", "rope.freq_base", source->base);
  read_scaling (self, &reader);

  if (checkpoint->is_gguf)
    self->magnitude *= ggo_checkpoint_get_double (checkpoint, NULL, GGUF_MAGNITUDE, 1);
  else if (get_extra_magnitude (self) != 1)
    ggo_checkpoint_keep_setting (checkpoint, GGUF_MAGNITUDE,
                                 g_variant_new_double (get_extra_magnitude (self)));
}

/* GGUF has a fourth section, which no model uses. */
void
ggo_rotary_read_sections (GgoRotary *self,
                          GgoCheckpoint *checkpoint,
                          int time,
                          int height,
                          int width)
{
  const char *gguf = "rope.dimension_sections";
  double sections[] = { time, height, width, 0 };

  ggo_checkpoint_get_list (checkpoint, "rope_parameters.mrope_section|rope_scaling.mrope_section",
                           gguf, sections, GGO_N_POSITION_AXES + checkpoint->is_gguf);
  memcpy (self->sections, sections, sizeof self->sections);
  ggo_checkpoint_keep_setting (checkpoint, gguf,
                               g_variant_new_parsed ("[%i, %i, %i, 0]", (int) sections[0],
                                                     (int) sections[1], (int) sections[2]));
}

void
ggo_rotary_read_sliding (GgoRotary *self,
                         GgoCheckpoint *checkpoint,
                         const GgoRotary *full,
                         const char *base_key,
                         double base,
                         const GgoDimensions *d)
{
  const Reader reader = { checkpoint, d, .sections = { SLIDING_SECTION, SLIDING_SECTION } };

  *self = (GgoRotary){
    .pairing = full->pairing, .n_pairs = full->n_pairs, .magnitude = 1, .factor = 1
  };
  read_base (self, &reader, base_key, "rope.freq_base_swa", base);
  ggo_checkpoint_require (checkpoint, NULL, "rope.dimension_count_swa", 2 * (double) self->n_pairs);

  /* In GGUF these layers are never scaled, but share the others' extra magnitude. */
  if (checkpoint->is_gguf)
    self->magnitude = get_extra_magnitude (full);
  else if (read_scaling (self, &reader) || get_extra_magnitude (full) != 1)
    ggo_checkpoint_lose_setting (checkpoint, "rope_parameters|rope_scaling");
}

static double
get_plain_frequency (const GgoRotary *self, gint64 pair)
{
  return pow (self->base, -(double) pair / (double) self->n_pairs);
}

static double
get_divisor (const GgoRotary *self, gint64 pair)
{
  double n_turns = self->first_context * get_plain_frequency (self, pair) / (2 * G_PI);
  double place = self->scaling == GGO_SCALING_YARN ? (double) pair : n_turns;
  double scaled = 1;

  if (self->scaling == GGO_SCALING_PROPORTIONAL)
    return (double) pair < self->ramp_start ? self->factor : STILL;
  if (self->scaling == GGO_SCALING_LONG)
    return 1;
  if (self->scaling != GGO_SCALING_LINEAR)
    scaled = fmin (fmax ((place - self->ramp_start) / (self->ramp_end - self->ramp_start), 0), 1);
  return 1 / (1 - scaled + scaled / self->factor);
}

static double
get_frequency (const GgoRotary *self, gint64 pair)
{
  return get_plain_frequency (self, pair) / get_divisor (self, pair);
}

static double
get_magnitude (const GgoRotary *self, gint64 element)
{
  return element < 2 * self->n_pairs ? self->magnitude : 1;
}

static GgoTensor *
tabulate (const GgoRotary *self,
          GgoBuilder *builder,
          double (*get) (const GgoRotary *self, gint64 index),
          gint64 length)
{
  g_autofree float *values = ggo_builder_allocate (builder, length, sizeof *values);

  for (gint64 i = 0; values != NULL && i < length; i++)
    values[i] = (float) get (self, i);
  return ggo_builder_constant (builder, GGO_DATA_TYPE_F32, values, GGO_DIMS (length));
}

static double
get_short_divisor (const GgoRotary *self, gint64 pair)
{
  return self->divisors[FALSE][pair];
}

static double
get_long_divisor (const GgoRotary *self, gint64 pair)
{
  return self->divisors[TRUE][pair];
}

static GgoTensor *
choose_divisors (const GgoRotary *self, GgoLayers *layers, gboolean is_long)
{
  GgoTensor *divisors[2];

  for (int i = 0; i < 2; i++)
    {
      divisors[i] =
          layers->checkpoint->is_gguf
              ? ggo_checkpoint_get (layers->checkpoint, &layers->builder, long_rope_tensors[i],
                                    GGO_WEIGHT_ROLE_EXACT, FALSE, GGO_DIMS (self->n_pairs))
              : tabulate (self, &layers->builder, i ? get_long_divisor : get_short_divisor,
                          self->n_pairs);
      ggo_layers_export (layers, long_rope_tensors[i], divisors[i]);
    }
  return divisors[is_long];
}

static GgoTensor *
build_frequencies (const GgoRotary *self, GgoLayers *layers, gboolean is_long)
{
  GgoCheckpoint *checkpoint = layers->checkpoint;
  GgoTensor *frequencies = tabulate (self, &layers->builder, get_frequency, self->n_pairs);

  if (self->scaling == GGO_SCALING_LONG)
    return OP (divide, frequencies, choose_divisors (self, layers, is_long));
  if (needs_divisors (self) && layers->exported != NULL)
    ggo_layers_export (layers, DIVISORS,
                       tabulate (self, &layers->builder, get_divisor, self->n_pairs));

  if (!self->has_divisors || !checkpoint->is_gguf || !ggo_checkpoint_has (checkpoint, DIVISORS))
    return frequencies;
  return OP (divide, frequencies,
             ggo_checkpoint_get (checkpoint, &layers->builder, DIVISORS, GGO_WEIGHT_ROLE_EXACT,
                                 FALSE, GGO_DIMS (self->n_pairs)));
}

static double
get_axis (const GgoRotary *self, gint64 pair)
{
  gint64 axis = pair % GGO_N_POSITION_AXES;

  return (double) pair < self->sections[axis] * GGO_N_POSITION_AXES ? (double) axis : 0;
}

static GgoTensor *
rotate (const GgoRotary *self,
        GgoForward *forward,
        GgoTensor *x,
        GgoTensor *positions,
        GgoTensor *frequencies)
{
  GgoLayers *layers = forward->layers;

  if (ggo_layers_get_length (x, -2) < ggo_layers_get_length (positions, -1))
    positions = ggo_forward_keep_wanted (forward, positions, -1);
  return OP (rope, x, positions, frequencies, self->pairing);
}

/* Each axis turns its own pairs, and the others by an angle of 0. */
static GgoTensor *
rotate_by_axes (const GgoRotary *self, GgoForward *forward, GgoTensor *x, GgoTensor *frequencies)
{
  GgoLayers *layers = forward->layers;
  GgoTensor *axes = tabulate (self, &layers->builder, get_axis, self->n_pairs);

  for (int i = 0; i < GGO_N_POSITION_AXES; i++)
    {
      GgoTensor *is_own = OP (equal, axes, OP (scalar_like, axes, i));

      x = rotate (self, forward, x, OP (squeeze, OP (slice, forward->axes, 0, i, i + 1, 1), 0),
                  OP (multiply, frequencies, OP (cast, is_own, GGO_DATA_TYPE_F32)));
    }
  return x;
}

GgoTensor *
ggo_rotary_apply (const GgoRotary *self, GgoForward *forward, GgoTensor *x)
{
  GgoLayers *layers = forward->layers;
  GgoTensor *frequencies = g_hash_table_lookup (forward->frequencies, self);

  if (frequencies == NULL)
    {
      frequencies = build_frequencies (
          self, layers, forward->batch != NULL && forward->batch->spans[0].cache->is_long);
      g_hash_table_insert (forward->frequencies, (gpointer) self, frequencies);
    }

  x = forward->axes != NULL && self->sections[1] + self->sections[2] > 0
          ? rotate_by_axes (self, forward, x, frequencies)
          : rotate (self, forward, x, forward->positions, frequencies);
  if (self->magnitude == 1)
    return x;
  return OP (multiply, x,
             tabulate (self, &layers->builder, get_magnitude, ggo_layers_get_length (x, -1)));
}
