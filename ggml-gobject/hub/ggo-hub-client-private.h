/* Requests to a hub: redirects, the token, statuses as errors, and when to try again. */
#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/hub/ggo-hub-settings-private.h"

typedef struct _GgoHubClient GgoHubClient;

/* A client that is not @patient never tries again, and has the shorter timeout. libsoup is loaded
 * by the first request. */
GgoHubClient *
ggo_hub_client_new (const GgoHubSettings *settings, gboolean patient, GCancellable *cancellable);
void ggo_hub_client_free (GgoHubClient *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoHubClient, ggo_hub_client_free)

/* Asks for @url from the byte *@offset on, and sets that to 0 if the server starts over. */
gboolean ggo_hub_client_get (GgoHubClient *self, const char *url, guint64 *offset, GError **error);
gssize ggo_hub_client_read (GgoHubClient *self, void *buffer, gsize size, GError **error);

/* Reports a body that ended early as a broken connection. Returns FALSE. */
gboolean ggo_hub_client_fail_early_end (GgoHubClient *self, GError **error);
/* If the client's last failure may pass and this is not one of too many, waits, clears @failure
 * and returns TRUE. A cancel replaces @failure. */
gboolean ggo_hub_client_retry (GgoHubClient *self, guint *n_failures, GError **failure);

/* Takes the body's size off @budget, and fails past that. @next, if given, is set to the address
 * of the following page, or NULL. */
GgoJsonDocument *ggo_hub_client_get_json (GgoHubClient *self,
                                          const char *url,
                                          gsize *budget,
                                          char **next,
                                          GError **error);

/* Returns FALSE as soon as @cancellable is cancelled. */
gboolean ggo_hub_sleep (guint milliseconds, GCancellable *cancellable, GError **error);
