/* Which of a repository's files a fetch needs. */
#pragma once

#include "ggml-gobject/hub/ggo-hub-listing-private.h"

typedef struct
{
  GgoHubListing *listing;
  GPtrArray *needed;         /* of the listing's entries, each once */
  GPtrArray *extras;         /* fetched too, but a cached model is whole without them */
  const GgoHubEntry *index;  /* if set, ggo_hub_choice_add_shards() has yet to be called */
  const GgoHubEntry *result; /* NULL for the snapshot's folder */
  GHashTable *chosen;

  /* For a model in safetensors, its folder: empty, or with its final slash. Otherwise NULL. */
  char *folder;
  guint n_before_weights; /* in @needed */
} GgoHubChoice;

GgoHubChoice *
ggo_hub_choice_new (GgoHubListing *listing, const GgoHubSettings *settings, GError **error);
/* What @listing has of the model in this file, whole or not. */
GgoHubChoice *ggo_hub_choice_new_for_file (GgoHubListing *listing, const GgoHubEntry *weights);
/* @path holds the contents of the index. */
gboolean ggo_hub_choice_add_shards (GgoHubChoice *self,
                                    const char *path,
                                    GCancellable *cancellable,
                                    GError **error);
void ggo_hub_choice_free (GgoHubChoice *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoHubChoice, ggo_hub_choice_free)
