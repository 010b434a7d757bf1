/* Self-attention. */
#pragma once

#include "ggml-gobject/models/layers/ggo-rotary-private.h"

/* The layers that see only the latest tokens. */
typedef struct
{
  gint64 size; /* 0 if none does */
  guint8 slides[GGO_MAX_LAYERS];
} GgoWindows;

/* From config.json. A size that it leaves out is the usual one, and null is 0. */
void ggo_windows_read_size (GgoWindows *self, GgoCheckpoint *checkpoint);
/* Lets the window slide in the layers that config.json lists so. FALSE if it has no list. */
gboolean
ggo_windows_read_layer_types (GgoWindows *self, GgoCheckpoint *checkpoint, const GgoDimensions *d);
/* For the families that always have windows, also in GGUF. @self has a folder's layers and the
 * usual size. If GGUF has no pattern, the last layer of each @period has no window. */
void ggo_windows_exchange (GgoWindows *self,
                           GgoCheckpoint *checkpoint,
                           const GgoDimensions *d,
                           gint64 period);
/* The size in the layer that is being built, or 0. */
gint64 ggo_windows_get_size (const GgoWindows *self, GgoForward *forward);

/* From three matrices, or from one if the checkpoint has it. In a folder that one is the module
 * @fused, which may be NULL. */
GgoHeads
ggo_attention_project (GgoForward *forward, GgoTensor *x, const char *fused, GgoLinearFlags flags);
/* The same, where a folder has the three in another module than “self_attn”. */
GgoHeads ggo_attention_project_full (GgoForward *forward,
                                     GgoTensor *x,
                                     const char *module,
                                     const char *fused,
                                     GgoLinearFlags flags);

/* How one layer attends. All zeros is plain causal attention. */
typedef struct
{
  const GgoRotary *rotary;
  double scale; /* in place of 1 / sqrt (head size) */
  gint64 window;
  GgoTensor *sinks;
  gint64 latent_size;           /* if not 0, the values are so many first elements of the keys */
  gboolean sees_whole_pictures; /* it obeys a span that is bidirectional */
} GgoAttention;

/* The indices of the caches that a layer attends to. */
typedef struct
{
  guint keys;
  guint values;
} GgoStored;

/* Rotates the keys, and adds them and the values to new caches. An encoder only keeps them while
 * its graph is built. */
GgoStored ggo_attention_store (const GgoAttention *self, GgoForward *forward, GgoHeads heads);

/* Rotates @query, and attends to what this or an earlier layer has stored. */
GgoTensor *ggo_attention_attend (const GgoAttention *self,
                                 GgoForward *forward,
                                 GgoTensor *query,
                                 GgoStored stored);

/* Both of those. Then it joins the heads and projects with the module @output. */
GgoTensor *ggo_attention_apply (const GgoAttention *self,
                                GgoForward *forward,
                                GgoHeads heads,
                                const char *output,
                                GgoLinearFlags flags);
