#include "ggml-gobject/hub/ggo-hub-client-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/hub/ggo-transport-private.h"

#define MAX_REDIRECTS 10
#define MAX_ATTEMPTS 4
#define FIRST_DELAY_MS 250
#define MAX_RETRY_AFTER 60
#define SECONDS_IN_A_DAY (24 * 60 * 60)
#define URI_FLAGS (G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE)

struct _GgoHubClient
{
  const GgoHubSettings *settings;
  GCancellable *cancellable;
  gboolean patient;

  const GgoTransport *transport;
  GgoConnection *connection;
  GUri *endpoint;
  gboolean is_anonymous;   /* the hub has refused a request with the token */
  gboolean token_is_stale; /* and did not blame the repository */

  /* Of the last request. */
  GUri *uri;
  gboolean transient;
  guint retry_after; /* in seconds */
};

GgoHubClient *
ggo_hub_client_new (const GgoHubSettings *settings, gboolean patient, GCancellable *cancellable)
{
  GgoHubClient *self = g_new0 (GgoHubClient, 1);

  self->settings = settings;
  self->patient = patient;
  self->cancellable = cancellable;
  return self;
}

void
ggo_hub_client_free (GgoHubClient *self)
{
  if (self->connection != NULL)
    self->transport->close (self->connection);
  g_clear_pointer (&self->endpoint, g_uri_unref);
  g_clear_pointer (&self->uri, g_uri_unref);
  g_free (self);
}

gboolean
ggo_hub_sleep (guint milliseconds, GCancellable *cancellable, GError **error)
{
  gint64 end = g_get_monotonic_time () + milliseconds * G_TIME_SPAN_MILLISECOND;
  GPollFD fd;
  gboolean pollable = g_cancellable_make_pollfd (cancellable, &fd);

  for (gint64 left; (left = end - g_get_monotonic_time ()) > 0;)
    if (g_poll (&fd, pollable ? 1 : 0, (int) (left / G_TIME_SPAN_MILLISECOND) + 1) > 0)
      break;
  if (pollable)
    g_cancellable_release_fd (cancellable);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

static gboolean
is_secure (GUri *uri)
{
  return g_str_equal (g_uri_get_scheme (uri), "https");
}

/* NULL unless it is an HTTP address. */
static GUri *
parse_uri (GUri *base, const char *text)
{
  g_autoptr (GUri) uri = text != NULL ? g_uri_parse_relative (base, text, URI_FLAGS, NULL) : NULL;

  if (uri == NULL || !(is_secure (uri) || g_str_equal (g_uri_get_scheme (uri), "http")) ||
      g_uri_get_host (uri) == NULL || g_uri_get_host (uri)[0] == '\0' || g_uri_get_port (uri) == 0)
    return NULL;
  return g_steal_pointer (&uri);
}

static gboolean
is_same_origin (GUri *a, GUri *b)
{
  return is_secure (a) == is_secure (b) && g_uri_get_port (a) == g_uri_get_port (b) &&
         g_ascii_strcasecmp (g_uri_get_host (a), g_uri_get_host (b)) == 0;
}

static gboolean
ensure_connection (GgoHubClient *self, GError **error)
{
  const GgoHubSettings *settings = self->settings;

  if (self->connection != NULL)
    return TRUE;

  for (const char *c = settings->token; c != NULL && *c != '\0'; c++)
    if (!g_ascii_isgraph (*c))
      {
        g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                     _ ("The token holds a space, or a character that is not printable ASCII"));
        return FALSE;
      }

  self->endpoint = parse_uri (NULL, settings->endpoint);
  if (self->endpoint == NULL || g_uri_get_query (self->endpoint) != NULL ||
      g_uri_get_fragment (self->endpoint) != NULL)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                   _ ("The endpoint is not an address such as https://huggingface.co"));
      return FALSE;
    }

  self->transport = ggo_transport_load (error);
  if (self->transport != NULL)
    self->connection =
        self->transport->open (self->patient ? settings->timeout : settings->revision_timeout);
  return self->connection != NULL;
}

static const char *
get_header (GgoHubClient *self, const char *name)
{
  return self->transport->get_header (self->connection, name);
}

/* Messages name the host alone, since the rest of an address may hold a signature. */
static gboolean
fail (GgoHubClient *self, GIOErrorEnum code, const char *problem, GError **error)
{
  g_set_error (error, G_IO_ERROR, code, "%s: %s", g_uri_get_host (self->uri), problem);
  return FALSE;
}

static gboolean
fail_in_transport (GgoHubClient *self, const GError *cause, GError **error)
{
  GIOErrorEnum code = G_IO_ERROR_FAILED;

  if (cause == NULL)
    return fail (self, code, _ ("The answer is not HTTP"), error);
  if (cause->domain == G_IO_ERROR)
    code = (GIOErrorEnum) cause->code;
  else if (cause->domain == G_RESOLVER_ERROR)
    code = G_IO_ERROR_HOST_NOT_FOUND;
  self->transient = code != G_IO_ERROR_CANCELLED && cause->domain != G_RESOLVER_ERROR &&
                    !g_error_matches (cause, G_TLS_ERROR, G_TLS_ERROR_BAD_CERTIFICATE);
  return fail (self, code, cause->message, error);
}

gboolean
ggo_hub_client_fail_early_end (GgoHubClient *self, GError **error)
{
  self->transient = TRUE;
  return fail (self, G_IO_ERROR_PARTIAL_INPUT, _ ("The connection ended early"), error);
}

static guint
parse_seconds (const char *text)
{
  return text != NULL ? (guint) MIN (g_ascii_strtoull (text, NULL, 10), SECONDS_IN_A_DAY) : 0;
}

/* The hub says `RateLimit: "api";r=0;t=55` when no requests remain for the next 55 whole seconds. */
static guint
get_delay (GgoHubClient *self, guint status)
{
  const char *limit = get_header (self, "RateLimit");
  g_autoptr (GRegex) spent =
      g_regex_new (";\\s*r\\s*=\\s*0+\\s*;\\s*t\\s*=\\s*(\\d+)", G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *seconds = NULL;

  if (status != 429 || limit == NULL || !g_regex_match (spent, limit, 0, &match))
    return parse_seconds (get_header (self, "Retry-After"));
  seconds = g_match_info_fetch (match, 1);
  return parse_seconds (seconds) + 1;
}

static gboolean
fail_with_status (GgoHubClient *self, guint status, GError **error)
{
  const char *reason = get_header (self, "X-Error-Code");
  GIOErrorEnum code = G_IO_ERROR_FAILED;
  const char *problem = _ ("The server failed");
  g_autofree char *message = NULL;

  if (status == 401 || status == 403)
    {
      code = G_IO_ERROR_PERMISSION_DENIED;
      if (self->token_is_stale)
        problem = _ ("The token is invalid or has expired, and the repository is not public");
      else if (g_strcmp0 (reason, "GatedRepo") == 0)
        problem = _ ("The repository is gated: accept its terms on the hub, and set HF_TOKEN");
      else if (self->settings->token != NULL)
        problem = _ ("There is no such repository, or the token gives no access to it");
      else
        problem = _ ("There is no such repository, or it needs a token in HF_TOKEN");
    }
  else if (status == 404)
    {
      code = G_IO_ERROR_NOT_FOUND;
      problem = g_strcmp0 (reason, "RevisionNotFound") == 0
                    ? _ ("There is no such revision")
                    : _ ("There is no such repository or file");
    }
  else if (status == 429)
    {
      code = G_IO_ERROR_BUSY;
      problem = _ ("Too many requests");
    }

  self->retry_after = get_delay (self, status);
  self->transient =
      (status == 408 || status == 429 || status >= 500) && self->retry_after <= MAX_RETRY_AFTER;
  if (self->retry_after > 0)
    message = g_strdup_printf (n_ ("%s (HTTP %u); try again in %u second",
                                   "%s (HTTP %u); try again in %u seconds", self->retry_after),
                               problem, status, self->retry_after);
  else
    message = g_strdup_printf ("%s (HTTP %u)", problem, status);
  return fail (self, code, message, error);
}

/* Returns the status, or 0. */
static guint
send_request (GgoHubClient *self, guint64 offset, gboolean with_token, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *range = g_strdup_printf ("bytes=%" G_GUINT64_FORMAT "-", offset);
  g_autofree char *bearer = g_strconcat ("Bearer ", self->settings->token, NULL);
  g_autoptr (GError) cause = NULL;
  g_auto (GStrv) headers = NULL;
  guint status;

  g_strv_builder_add_many (builder, "Accept-Encoding", "identity", NULL);
  if (offset > 0)
    g_strv_builder_add_many (builder, "Range", range, NULL);
  if (with_token)
    g_strv_builder_add_many (builder, "Authorization", bearer, NULL);
  headers = g_strv_builder_end (builder);

  status = self->transport->get (self->connection, self->uri, (const char *const *) headers,
                                 self->cancellable, &cause);
  if (status == 0)
    fail_in_transport (self, cause, error);
  return status;
}

static gboolean
move_to (GgoHubClient *self, const char *address, GError **error)
{
  g_autoptr (GUri) uri = parse_uri (self->uri, address);

  if (uri == NULL)
    return fail (self, G_IO_ERROR_INVALID_DATA, _ ("The server points to no HTTP address"), error);
  if (is_secure (self->uri) && !is_secure (uri))
    return fail (self, G_IO_ERROR_INVALID_DATA, _ ("The server points from HTTPS to HTTP"), error);
  g_uri_unref (self->uri);
  self->uri = g_steal_pointer (&uri);
  return TRUE;
}

static gboolean
starts_at (GgoHubClient *self, guint64 offset)
{
  const char *range = get_header (self, "Content-Range");
  g_autofree char *expected = g_strdup_printf ("bytes %" G_GUINT64_FORMAT "-", offset);

  return range != NULL && g_str_has_prefix (range, expected);
}

gboolean
ggo_hub_client_get (GgoHubClient *self, const char *url, guint64 *offset, GError **error)
{
  gboolean trusted = TRUE;

  self->transient = FALSE;
  self->retry_after = 0;
  if (!ensure_connection (self, error))
    return FALSE;
  g_clear_pointer (&self->uri, g_uri_unref);
  self->uri = g_uri_ref (self->endpoint);
  if (!move_to (self, url, error))
    return FALSE;

  for (guint i = 0; i <= MAX_REDIRECTS; i++)
    {
      gboolean with_token;
      guint status;

      /* Once lost, for good: another origin must not choose what the token is used for. */
      trusted = trusted && is_same_origin (self->uri, self->endpoint);
      with_token = trusted && self->settings->token != NULL && !self->is_anonymous;
      status = send_request (self, *offset, with_token, error);
      if (status == 0)
        return FALSE;
      if (status == 206 && starts_at (self, *offset))
        return TRUE;

      if (status == 200)
        {
          *offset = 0;
          return TRUE;
        }
      if ((status == 206 || status == 416) && *offset > 0)
        *offset = 0;
      else if (status == 401 && with_token)
        {
          /* The hub refuses a stale token even for a public repository. */
          self->is_anonymous = TRUE;
          self->token_is_stale = get_header (self, "X-Error-Code") == NULL;
        }
      else if (status / 100 != 3)
        return fail_with_status (self, status, error);
      else if (!move_to (self, get_header (self, "Location"), error))
        return FALSE;
    }
  return fail (self, G_IO_ERROR_TOO_MANY_LINKS, _ ("Too many redirects"), error);
}

gssize
ggo_hub_client_read (GgoHubClient *self, void *buffer, gsize size, GError **error)
{
  g_autoptr (GError) cause = NULL;
  gssize count;

  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return -1;
  count = self->transport->read (self->connection, buffer, size, self->cancellable, &cause);
  if (count < 0)
    fail_in_transport (self, cause, error);
  return count;
}

gboolean
ggo_hub_client_retry (GgoHubClient *self, guint *n_failures, GError **failure)
{
  guint delay = MAX ((guint) FIRST_DELAY_MS << *n_failures, self->retry_after * 1000);
  gboolean transient = self->transient;

  self->transient = FALSE;
  if (!self->patient || !transient || ++*n_failures >= MAX_ATTEMPTS)
    return FALSE;
  g_clear_error (failure);
  return ggo_hub_sleep (delay, self->cancellable, failure);
}

static GString *
get_text (GgoHubClient *self, const char *url, gsize limit, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  const char *length;
  guint64 offset = 0;
  char buffer[16384];
  gssize count;

  if (!ggo_hub_client_get (self, url, &offset, error))
    return NULL;
  while ((count = ggo_hub_client_read (self, buffer, sizeof buffer, error)) > 0)
    if (g_string_append_len (text, buffer, count)->len > limit)
      {
        g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT, _ ("The server's answer is too large"));
        return NULL;
      }
  if (count < 0)
    return NULL;

  length = get_header (self, "Content-Length");
  if (length != NULL && g_ascii_strtoull (length, NULL, 10) > text->len)
    {
      ggo_hub_client_fail_early_end (self, error);
      return NULL;
    }
  return g_steal_pointer (&text);
}

static char *
get_next_page (GgoHubClient *self)
{
  const char *links = get_header (self, "Link");
  g_autoptr (GRegex) next = g_regex_new ("<([^<>]*)>[^<]*\\brel=\"?next\\b", G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *link = NULL;
  g_autoptr (GUri) uri = NULL;

  if (links == NULL || !g_regex_match (next, links, 0, &match))
    return NULL;
  link = g_match_info_fetch (match, 1);
  uri = parse_uri (self->uri, link);
  /* A bad link fails when it is followed, rather than cut the list short. */
  return uri != NULL ? g_uri_to_string (uri) : g_steal_pointer (&link);
}

GgoJsonDocument *
ggo_hub_client_get_json (GgoHubClient *self,
                         const char *url,
                         gsize *budget,
                         char **next,
                         GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (GString) text = NULL;
  GgoJsonDocument *document;
  guint n_failures = 0;

  while ((text = get_text (self, url, *budget, &failure)) == NULL)
    if (!ggo_hub_client_retry (self, &n_failures, &failure))
      {
        g_propagate_error (error, g_steal_pointer (&failure));
        return NULL;
      }

  *budget -= text->len;
  document = ggo_json_parse (text->str, text->len, self->cancellable, error);
  if (document == NULL)
    g_prefix_error (error, _ ("The server's answer is not JSON: "));
  else if (next != NULL)
    *next = get_next_page (self);
  return document;
}
