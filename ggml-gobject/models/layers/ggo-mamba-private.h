/* Mamba2: a short convolution, linear attention whose decay goes by a step that each token chooses,
 * and a gated norm. */
#pragma once

#include "ggml-gobject/models/layers/ggo-forward-private.h"

typedef struct
{
  gint64 n_heads;
  gint64 head_size;
  gint64 n_groups; /* of heads that share a query, a key and a norm */
  gint64 state_size;
  gint64 n_taps;
  double min_step, max_step;
  GgoActivation activation;
  GgoLinearFlags projections;
  gboolean has_conv_bias;
} GgoMamba;

/* What a family calls each setting in config.json. */
typedef struct
{
  const char *n_heads;
  const char *n_groups;
  const char *state_size;
  const char *n_taps;
  const char *activation;
  const char *projection_bias;
  const char *conv_bias;
} GgoMambaKeys;

/* The heads, groups and state size already in @self are the defaults. */
void ggo_mamba_read (GgoMamba *self, GgoCheckpoint *checkpoint, const GgoMambaKeys *keys);

/* Then this shares out the width of all heads, which for a folder is @width because of @key. */
void
ggo_mamba_read_width (GgoMamba *self, GgoCheckpoint *checkpoint, const char *key, gint64 width);

/* A folder's module @name. */
GgoTensor *
ggo_mamba_apply (const GgoMamba *self, GgoForward *forward, GgoTensor *x, const char *name);
