/* What the library needs of HTTP: single GET requests. A module provides them, and the library
 * decides everything else, such as redirects, credentials and retries. */
#pragma once

#include <gio/gio.h>

/* Part of the symbol's name, so that a module of another layout is never called. */
#define GGO_TRANSPORT_SYMBOL ggo_transport_1

/* Has one response at a time, and belongs to one thread. */
typedef struct _GgoConnection GgoConnection;

typedef struct
{
  /* Every wait for the server fails after @timeout seconds. */
  GgoConnection *(*open) (guint timeout);
  void (*close) (GgoConnection *connection);

  /* Drops the last response. @headers has names and values in turn. Returns the status, or 0. */
  guint (*get) (GgoConnection *connection,
                GUri *uri,
                const char *const *headers,
                GCancellable *cancellable,
                GError **error);
  const char *(*get_header) (GgoConnection *connection, const char *name);
  gssize (*read) (GgoConnection *connection,
                  void *buffer,
                  gsize size,
                  GCancellable *cancellable,
                  GError **error);
} GgoTransport;

gboolean ggo_transport_is_installed (void);
const GgoTransport *ggo_transport_load (GError **error);
