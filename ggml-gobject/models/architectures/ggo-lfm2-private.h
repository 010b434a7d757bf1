/* What LFM3 shares with LFM2. */
#pragma once

#include "ggml-gobject/models/architectures/ggo-architecture-private.h"

/* The layers that mix tokens by a short, gated convolution in place of attention. */
typedef struct
{
  guint8 convolves[GGO_MAX_LAYERS];
  gint64 n_taps;
  GgoLinearFlags flags;
} GgoLfmConvolutions;

/* What they fill a GgoArchitecture with. The text model may have a vision tower beside it. */
#define GGO_LFM_PARTS(Settings)                                                                    \
  .kind = GGO_ARCHITECTURE_DECODER, .prefixes = "model. model.language_model.",                    \
  .layer_prefix = "layers", .harmless = "*vision_tower.* *multi_modal_projector.*",                \
  .embeddings = "embed_tokens", .is_tied = TRUE, .settings_size = sizeof (Settings)

/* The sizes already in @d are the defaults, beside those that all generations have. */
void ggo_lfm_read_dimensions (GgoDimensions *d, GgoCheckpoint *checkpoint, const char *inner_key);

/* @self has a folder's layers, and the usual taps. */
void
ggo_lfm_read_convolutions (GgoLfmConvolutions *self, GgoCheckpoint *checkpoint, GgoDimensions *d);

GgoTensor *ggo_lfm_convolve (const GgoLfmConvolutions *self, GgoForward *forward, GgoTensor *x);
GgoTensor *ggo_lfm_feed_forward (GgoForward *forward, GgoTensor *x);
