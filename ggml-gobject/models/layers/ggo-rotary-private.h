/* Rotary position embeddings, with the scalings that models use. */
#pragma once

#include "ggml-gobject/models/layers/ggo-forward-private.h"

typedef enum
{
  GGO_SCALING_LINEAR, /* divides all frequencies by the factor */
  GGO_SCALING_LLAMA3, /* only those that turn seldom within the context of the first training */
  GGO_SCALING_YARN,   /* likewise, with another ramp between the two */
} GgoScaling;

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
} GgoRotary;

/* Where a family keeps the settings, and their defaults. */
typedef struct
{
  /* The object in config.json, where it is not “rope_parameters”. */
  const char *section;
  double base;
  double share;          /* of each head that is rotated; 0 if that is always all */
  gboolean has_divisors; /* whether GGUF may have a divisor for each frequency */
} GgoRotarySource;

void ggo_rotary_read (GgoRotary *self,
                      GgoCheckpoint *checkpoint,
                      const GgoRotarySource *source,
                      const GgoDimensions *dimensions);

/* For layers with a window, where they have a base of their own, which config.json may also give
 * as @base_key. @full is that of the other layers. */
void ggo_rotary_read_sliding (GgoRotary *self,
                              GgoCheckpoint *checkpoint,
                              const GgoRotary *full,
                              const char *base_key,
                              double base,
                              const GgoDimensions *dimensions);

/* Rotates @x, of [heads, tokens, head size], by the positions of its tokens. */
GgoTensor *ggo_rotary_apply (const GgoRotary *self, GgoForward *forward, GgoTensor *x);
