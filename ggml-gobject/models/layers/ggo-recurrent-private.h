/* The parts of layers that carry a state from token to token. */
#pragma once

#include "ggml-gobject/models/layers/ggo-forward-private.h"

/* Convolves each channel of @x [tokens, channels] with its row of @weights [channels, taps], over
 * the latest tokens. */
GgoTensor *ggo_recurrent_convolve (GgoForward *forward, GgoTensor *x, GgoTensor *weights);

/* The weights of such a module, which a folder stores as [channels, 1, taps]. */
GgoTensor *ggo_recurrent_get_filter (GgoLayers *layers,
                                     const char *name,
                                     const char *gguf,
                                     gint64 n_channels,
                                     gint64 n_taps);

/* The outputs of ggo_tensor_linear_attention(), whose state is cached. @heads have the axes
 * [groups, heads, tokens, size]. */
GgoTensor *
ggo_recurrent_scan (GgoForward *forward, GgoHeads heads, GgoTensor *log_decay, GgoTensor *beta);
