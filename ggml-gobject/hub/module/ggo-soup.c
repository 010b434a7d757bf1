#include "ggml-gobject/hub/ggo-transport-private.h"

#include <libsoup/soup.h>

struct _GgoConnection
{
  guint timeout;
  GMainContext *context; /* keeps libsoup's timers off the host's contexts */
  SoupSession *session;
  SoupMessage *message;
  GInputStream *body;
  gboolean finished;
};

static GgoConnection *
open_connection (guint timeout)
{
  GgoConnection *self = g_new0 (GgoConnection, 1);

  self->timeout = timeout;
  self->context = g_main_context_new ();
  return self;
}

static void
drop_response (GgoConnection *self, gboolean keep_alive)
{
  g_autoptr (GCancellable) no_wait = g_cancellable_new ();

  /* Closing would otherwise read the rest of the body, which may be endless. */
  if (!self->finished)
    g_cancellable_cancel (no_wait);
  if (self->body != NULL)
    g_input_stream_close (self->body, no_wait, NULL);
  g_clear_object (&self->body);
  g_clear_object (&self->message);

  if (self->session != NULL && !(keep_alive && self->finished))
    {
      soup_session_abort (self->session);
      g_clear_object (&self->session);
    }
  self->finished = FALSE;
  while (g_main_context_iteration (self->context, FALSE))
    continue;
}

static void
close_connection (GgoConnection *self)
{
  g_main_context_push_thread_default (self->context);
  drop_response (self, FALSE);
  g_main_context_pop_thread_default (self->context);
  g_main_context_unref (self->context);
  g_free (self);
}

/* With one request at a time HTTP/2 gains nothing, and libsoup 3.2 has no switch for it. */
static void
ask_for_http1 (SoupMessage *message, GSocketClientEvent event, GIOStream *stream, gpointer data)
{
  if (event == G_SOCKET_CLIENT_TLS_HANDSHAKING && G_IS_TLS_CONNECTION (stream))
    g_tls_connection_set_advertised_protocols (G_TLS_CONNECTION (stream),
                                               (const char *const[]){ "http/1.1", NULL });
}

static guint
get (GgoConnection *self,
     GUri *uri,
     const char *const *headers,
     GCancellable *cancellable,
     GError **error)
{
  g_main_context_push_thread_default (self->context);
  drop_response (self, TRUE);
  if (self->session == NULL)
    {
      self->session = soup_session_new_with_options ("timeout", self->timeout, "user-agent",
                                                     "ggml-gobject", NULL);
      /* Ranges count the file's own bytes. */
      soup_session_remove_feature_by_type (self->session, SOUP_TYPE_CONTENT_DECODER);
      soup_session_remove_feature_by_type (self->session, SOUP_TYPE_AUTH_MANAGER);
    }

  self->message = soup_message_new_from_uri (SOUP_METHOD_GET, uri);
  soup_message_add_flags (self->message, SOUP_MESSAGE_NO_REDIRECT);
  g_signal_connect (self->message, "network-event", G_CALLBACK (ask_for_http1), NULL);
  for (; *headers != NULL; headers += 2)
    soup_message_headers_replace (soup_message_get_request_headers (self->message), headers[0],
                                  headers[1]);

  self->body = soup_session_send (self->session, self->message, cancellable, error);
  g_main_context_pop_thread_default (self->context);
  return self->body != NULL ? soup_message_get_status (self->message) : 0;
}

static const char *
get_header (GgoConnection *self, const char *name)
{
  return soup_message_headers_get_list (soup_message_get_response_headers (self->message), name);
}

static gssize
read_body (GgoConnection *self, void *buffer, gsize size, GCancellable *cancellable, GError **error)
{
  gssize count;

  g_main_context_push_thread_default (self->context);
  count = g_input_stream_read (self->body, buffer, size, cancellable, error);
  g_main_context_pop_thread_default (self->context);
  self->finished = count == 0;
  return count;
}

__attribute__ ((visibility ("default"))) const GgoTransport GGO_TRANSPORT_SYMBOL = {
  .open = open_connection,
  .close = close_connection,
  .get = get,
  .get_header = get_header,
  .read = read_body,
};
