#include "ggml-gobject/debug/ggo-timeline-private.h"

#include "ggml-gobject/core/plan/ggo-plan-trace-private.h"
#include "ggml-gobject/debug/ggo-profile-entry-private.h"
#include "ggml-gobject/formats/io/ggo-atomic-file-private.h"
#include "ggml-gobject/formats/json/ggo-json-private.h"

#define WRITE_SIZE 65536

/* The format counts in microseconds. Integers keep the locale out of the fraction. */
static void
append_time (GString *json, const char *key, gint64 nanoseconds)
{
  g_string_append_printf (json, ",\"%s\":%" G_GINT64_FORMAT ".%03d", key, nanoseconds / 1000,
                          (int) (nanoseconds % 1000));
}

static void
append_thread_name (GString *json, int thread)
{
  g_string_append_printf (json,
                          ",\n{\"ph\":\"M\",\"pid\":1,\"tid\":%d,\"name\":\"thread_name\","
                          "\"args\":{\"name\":",
                          thread + 1);
  if (thread == 0)
    g_string_append (json, "\"caller\"}}");
  else
    g_string_append_printf (json, "\"worker %d\"}}", thread);
}

static void
append_tile (GString *json, const GgoTraceEvent *event, const GgoProfileEntry *step, gint64 origin)
{
  g_string_append_printf (json,
                          ",\n{\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"name\":", event->thread + 1);
  ggo_json_append_string (json, step->name, -1);
  g_string_append (json, ",\"cat\":");
  ggo_json_append_string (json, step->operation, -1);
  append_time (json, "ts", event->start_ns - origin);
  append_time (json, "dur", event->end_ns - event->start_ns);
  g_string_append_c (json, '}');
}

static gboolean
flush (GString *json, GgoAtomicFile *out, GCancellable *cancellable, GError **error)
{
  gboolean ok = !g_cancellable_set_error_if_cancelled (cancellable, error) &&
                ggo_atomic_file_write (out, json->str, json->len, error);

  g_string_truncate (json, 0);
  return ok;
}

gboolean
ggo_timeline_save (const GArray *events,
                   const GPtrArray *steps,
                   GFile *file,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (GgoAtomicFile) out = ggo_atomic_file_new (file, FALSE, error);
  g_autoptr (GString) json = g_string_new ("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
                                           "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\","
                                           "\"args\":{\"name\":\"ggml-gobject\"}}");
  gint64 origin = g_array_index (events, GgoTraceEvent, 0).start_ns;
  int n_named = 0;

  if (out == NULL)
    return FALSE;

  for (guint i = 0; i < events->len; i++)
    {
      const GgoTraceEvent *event = &g_array_index (events, GgoTraceEvent, i);

      while (n_named <= event->thread)
        append_thread_name (json, n_named++);
      append_tile (json, event, steps->pdata[event->step], origin);
      if (json->len >= WRITE_SIZE && !flush (json, out, cancellable, error))
        return FALSE;
    }

  g_string_append (json, "\n]}\n");
  return flush (json, out, cancellable, error) &&
         ggo_atomic_file_finish (out, cancellable, error) &&
         !g_cancellable_set_error_if_cancelled (cancellable, error) &&
         ggo_atomic_file_commit (out, error);
}
