/* Rotary position embeddings, with the scalings that models use. */
#pragma once

#include "ggml-gobject/models/layers/ggo-forward-private.h"

typedef enum
{
  GGO_SCALING_LINEAR, /* divides all frequencies by the factor */
  GGO_SCALING_LLAMA3, /* only those that turn seldom within the context of the first training */
  GGO_SCALING_YARN,   /* likewise, with another ramp between the two */
  GGO_SCALING_PROPORTIONAL, /* only the pairs before the ramp turn at all */
  GGO_SCALING_LONG, /* one divisor for each pair within the first context, and another past it */
} GgoScaling;

#define GGO_MAX_LONG_ROPE_PAIRS 128

typedef struct
{
  GgoRopePairing pairing;
  gint64 n_pairs;
  double base;
  double magnitude; /* of a rotated pair, beside what it was */

  GgoScaling scaling;
  double factor;
  double first_context;
  double ramp_start, ramp_end; /* in turns for Llama 3, and in pairs for YaRN */
  gboolean has_divisors;
  double divisors[2][GGO_MAX_LONG_ROPE_PAIRS]; /* of a folder: the short ones, and the long */

  /* The pairs take turns on the axes of a position, until each but the first has had so many. */
  double sections[GGO_N_POSITION_AXES];
} GgoRotary;

/* Where a family keeps the settings, and their defaults. */
typedef struct
{
  /* The object in config.json, where it is not “rope_parameters”. */
  const char *section;
  double base;
  double share;            /* of each head that is rotated; 0 if that is always all */
  gboolean has_divisors;   /* whether GGUF may have a divisor for each frequency */
  gboolean has_yarn_keys;  /* whether GGUF may have YaRN's ramp and magnitude */
  gboolean has_exact_ramp; /* whether YaRN's ramp in GGUF may end between pairs, and usually does */
  gboolean has_long_rope;
} GgoRotarySource;

void ggo_rotary_read (GgoRotary *self,
                      GgoCheckpoint *checkpoint,
                      const GgoRotarySource *source,
                      const GgoDimensions *dimensions);

/* For the families whose positions have several axes, with the usual sections. */
void ggo_rotary_read_sections (GgoRotary *self,
                               GgoCheckpoint *checkpoint,
                               int time,
                               int height,
                               int width);

/* For layers with a window, where they have a base of their own, which config.json may also give
 * as @base_key. @full is that of the other layers. */
void ggo_rotary_read_sliding (GgoRotary *self,
                              GgoCheckpoint *checkpoint,
                              const GgoRotary *full,
                              const char *base_key,
                              double base,
                              const GgoDimensions *dimensions);

/* What YaRN adds to the length of a query and of a key, for a config.json's @weight of it. */
double ggo_rotary_get_yarn_magnitude (double factor, double weight);

/* Lets only @share of the pairs turn, and leaves their frequencies as they are. */
void ggo_rotary_make_proportional (GgoRotary *self, double share);

/* Rotates @x, of [heads, tokens, head size], with all rows of the batch or those that give logits. */
GgoTensor *ggo_rotary_apply (const GgoRotary *self, GgoForward *forward, GgoTensor *x);
