/* A mixture of experts: many feed-forward blocks, of which a router picks a few for each token. */
#pragma once

#include "ggml-gobject/models/layers/ggo-forward-private.h"

typedef struct
{
  gint64 count;
  gint64 n_used;
  gint64 inner_width;
} GgoExperts;

/* The sizes already in @self are the defaults. The keys are those of config.json. */
void ggo_experts_read (GgoExperts *self,
                       GgoCheckpoint *checkpoint,
                       const char *count_key,
                       const char *width_key);

/* The experts of each token and their shares, both [tokens, used]. */
typedef struct
{
  GgoTensor *indices;
  GgoTensor *weights;
} GgoRouting;

/* Picks by @ranks, and weighs by @scores; both are [tokens, experts]. With @normalizes, a token's
 * weights add up to 1. */
GgoRouting ggo_experts_route (const GgoExperts *self,
                              GgoLayers *layers,
                              GgoTensor *ranks,
                              GgoTensor *scores,
                              gboolean normalizes);

/* The weighted sum of the gated feed-forward blocks in a folder's module @name. They may be stored
 * each by itself, or stacked. */
GgoTensor *ggo_experts_apply (const GgoExperts *self,
                              GgoLayers *layers,
                              GgoTensor *x,
                              GgoRouting routing,
                              const char *name,
                              GgoActivation activation);

/* Adds up @x [tokens, used, width] by the routing's weights. */
GgoTensor *ggo_experts_combine (GgoLayers *layers, GgoTensor *x, GgoRouting routing);
