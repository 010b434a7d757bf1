/* The gated delta net of Qwen3.5: a short convolution, linear attention with the delta rule, and a
 * gated norm. */
#pragma once

#include "ggml-gobject/models/layers/ggo-forward-private.h"

typedef struct
{
  gint64 n_key_heads;
  gint64 n_heads;
  gint64 key_size;
  gint64 value_size;
  gint64 n_taps;
  double epsilon; /* of the norms of queries and keys */
  GgoActivation activation;
} GgoDeltaNet;

void ggo_delta_net_read (GgoDeltaNet *self, GgoCheckpoint *checkpoint, const GgoDimensions *d);

/* The module “linear_attn”. */
GgoTensor *ggo_delta_net_apply (const GgoDeltaNet *self, GgoForward *forward, GgoTensor *x);
