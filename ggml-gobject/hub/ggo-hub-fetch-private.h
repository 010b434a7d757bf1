#pragma once

#include "ggml-gobject/hub/ggo-hub-settings-private.h"

/* What a fetch asks of the layer above it. Each folder is a snapshot of a model in safetensors. */
typedef struct
{
  /* Fails if the model would not load, to judge by all its files but the weights. */
  gboolean (*check_model) (GFile *folder, GCancellable *cancellable, GError **error);
  /* The files that the model would load without, and then give other results. */
  GStrv (*list_settings) (GFile *folder, GCancellable *cancellable);

  void (*progress) (guint64 n_done, guint64 n_total, gpointer data);
  gpointer data;
} GgoHubDelegate;

/* The whole of a fetch, to be run as a call. No message holds the token or a control character
 * other than a newline. */
GFile *ggo_hub_fetch (GgoHubSettings *settings,
                      const GgoHubDelegate *delegate,
                      GCancellable *cancellable,
                      GError **error);

/* What a fetch would find offline, for @settings whose names are known to be safe. */
GFile *ggo_hub_find (const GgoHubSettings *settings,
                     const GgoHubDelegate *delegate,
                     GCancellable *cancellable,
                     GError **error);
