/* What the files of the checkpoint share about weights with scales. Names are whole ones. */
#pragma once

#include "ggml-gobject/models/checkpoint/ggo-checkpoint-private.h"

/* A folder has an MXFP4 weight as two tensors, of which this one stands for both. */
#define GGO_MXFP4_SUFFIX "_blocks"

/* These say how other libraries round activations and caches to 8 bits. The model is the same. */
#define GGO_ROUNDING_SCALES                                                                        \
  "*.input_scale *.input_scale_ub *activation_scale *.k_scale *.v_scale *.q_scale *.prob_scale"

/* The name of an FP8 weight's scales, or NULL. */
char *ggo_checkpoint_find_scales (GgoCheckpoint *self, const char *full);

/* The weight as one lazy constant. Counts its tensors as used. */
GgoTensor *ggo_checkpoint_assemble (GgoCheckpoint *self, const char *full, GError **error);

/* The value of @x, computed by no more threads than the loader may use. */
GgoTensor *ggo_checkpoint_compute (GgoCheckpoint *self, GgoBuilder *builder, GgoTensor *x);
