/* A mixture of experts: many feed-forward blocks, of which a router picks a few for each token. */
#pragma once

#include "ggml-gobject/models/layers/ggo-forward-private.h"

typedef struct
{
  gint64 count;
  gint64 n_used;
  gint64 inner_width;
  GgoLinearFlags up_flags, down_flags; /* of the stacks of ggo_experts_apply() */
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

/* A router that scores each expert by itself. */
typedef struct
{
  gboolean normalizes;
  double epsilon; /* beside the sum that it normalizes by */
  double scale;
} GgoSigmoidRouter;

/* @scale is the default of a folder. */
void ggo_sigmoid_router_read (GgoSigmoidRouter *self, GgoCheckpoint *checkpoint, double scale);

/* The router is a folder's module @name. The vector @bias evens out how often experts are picked,
 * and has no part in their weights; it may be NULL. */
GgoRouting ggo_experts_route_by_sigmoid (const GgoExperts *self,
                                         const GgoSigmoidRouter *router,
                                         GgoLayers *layers,
                                         GgoTensor *x,
                                         const char *name,
                                         const char *bias);

/* Multiplies each row of @x [tokens, 1 or used, inputs] by its expert's matrix, which gives
 * [tokens, used, @n_outputs]. @gguf is a module. A folder has the matrices in @module, under one of
 * @spellings; those have spaces between them, and one that starts with a slash lies beside @module. */
GgoTensor *ggo_experts_multiply (const GgoExperts *self,
                                 GgoLayers *layers,
                                 GgoTensor *x,
                                 GgoRouting routing,
                                 const char *module,
                                 const char *spellings,
                                 const char *gguf,
                                 gint64 n_outputs,
                                 GgoLinearFlags flags);

/* Adds what adapters change to such a product @y. They call its matrices @part of @module, however
 * the model stores them. */
GgoTensor *ggo_experts_adapt (const GgoExperts *self,
                              GgoLayers *layers,
                              GgoTensor *x,
                              GgoTensor *y,
                              GgoRouting routing,
                              const char *module,
                              const char *part,
                              const char *gguf);

/* The same for the gate and the up projection, which an adapter may also change as one matrix. In
 * that, the outputs of one follow those of the other, unless they @take_turns. */
void ggo_experts_adapt_halves (const GgoExperts *self,
                               GgoLayers *layers,
                               GgoTensor *x,
                               GgoTensor **gate,
                               GgoTensor **up,
                               GgoRouting routing,
                               const char *module,
                               gboolean take_turns);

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
