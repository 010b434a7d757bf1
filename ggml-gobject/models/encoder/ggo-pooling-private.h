/* How an embedding model makes one vector of a text's hidden states. */
#pragma once

#include "ggml-gobject/models/layers/ggo-layers-private.h"

typedef enum
{
  GGO_POOLING_MEAN,
  GGO_POOLING_FIRST,
  GGO_POOLING_LAST,
  GGO_POOLING_MAX,
  GGO_POOLING_SUM_BY_ROOT,
  GGO_POOLING_WEIGHTED_MEAN, /* each token counts as much as its position, from 1 */
} GgoPoolingMode;

#define GGO_MAX_POOLING_MODES 6

typedef struct
{
  /* The results of the modes are joined, then normalised, and then cut to @max_length. */
  GgoPoolingMode modes[GGO_MAX_POOLING_MODES];
  int n_modes;
  gboolean normalizes;
  gint64 max_length; /* 0 for any */
} GgoPooling;

/* The length of the vectors, for hidden states of @width. */
gint64 ggo_pooling_get_length (const GgoPooling *self, gint64 width);

/* Fills @weights [modes, @length] with what each token adds to the vector. Only those from @start
 * up to @end count, of which there must be one. */
void
ggo_pooling_weigh (const GgoPooling *self, gsize start, gsize end, gsize length, float *weights);

/* From @states [texts, tokens, width] and @weights [texts, modes, tokens] to [texts, length]. */
GgoTensor *ggo_pooling_build (const GgoPooling *self,
                              GgoLayers *layers,
                              GgoTensor *states,
                              GgoTensor *weights);
