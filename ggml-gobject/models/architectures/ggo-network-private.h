/* A checkpoint as a model of its family: the settings, read and checked, and graphs built from
 * them. It is immutable, so once the checkpoint is sealed any thread may build. */
#pragma once

#include "ggml-gobject/models/architectures/ggo-architecture-private.h"

typedef struct
{
  const GgoArchitecture *architecture;
  GgoDimensions dimensions;

  /* Optional, and set before anything is built: what follows an encoder's last layer. */
  GgoTensor *(*head) (GgoForward *forward, GgoTensor *states, gpointer data);
  gpointer head_data;

  /*< private >*/
  GgoCheckpoint *checkpoint;
  gpointer settings;
  gboolean is_tied;
} GgoNetwork;

/* Borrows @checkpoint. */
GgoNetwork *ggo_network_new (GgoCheckpoint *checkpoint, GgoArchitectureKind kind, GError **error);
void ggo_network_free (GgoNetwork *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoNetwork, ggo_network_free)

/* The name of a tensor of a classifier or another task's head, or NULL. Only before sealing. */
const char *ggo_network_find_head (GgoNetwork *self);

/* The next two build in @layers, which may be all zeros. Before the checkpoint is sealed they also
 * fail for a tensor that they did not use, as it would have changed the results. */

/* Sets the first output to the logits [rows, vocabulary] of a batch like @batch, without the first
 * axis if there is one row. Returns how many outputs a plan needs; a second only makes it write. */
gsize ggo_network_decode (GgoNetwork *self,
                          GgoLayers *layers,
                          const GgoBatch *batch,
                          GgoTensor *outputs[2]);

/* From I32 @tokens [texts, tokens], and a boolean @mask and I32 @types of that shape or NULL, to
 * the hidden states [texts, tokens, width], or what the head makes of them. */
GgoTensor *ggo_network_encode (GgoNetwork *self,
                               GgoLayers *layers,
                               GgoTensor *tokens,
                               GgoTensor *mask,
                               GgoTensor *types);

/* A folder's weights as GGUF holds them, lazy and by name. The checkpoint then has the settings
 * that go with them. Fails with GGO_ERROR_UNSUPPORTED if GGUF cannot hold one of those. */
GHashTable *ggo_network_export (GgoNetwork *self, GError **error);

/* Matches an adapter with a decoder's modules, and reads it. Only once the checkpoint is sealed. */
GgoLora *ggo_network_fit_lora (GgoNetwork *self,
                               const GgoLoraFile *file,
                               GCancellable *cancellable,
                               GError **error);
