/* The plumbing under every blocking call and its _async twin.
 *
 * Both run the same GgoCallFunc: the blocking form directly, the async form on a pool of
 * threads. That function, and any blocking call that it makes in turn, reaches binding code
 * (signals, vfuncs) only through ggo_call_invoke() and ggo_call_post(), which know where the
 * caller is. */
#pragma once

#include <gio/gio.h>

/* Returns a result, or NULL with @error set, or what ggo_call_yield() gave. */
typedef gpointer (*GgoCallFunc) (gpointer data, GCancellable *cancellable, GError **error);

typedef struct
{
  gpointer source; /* a GObject, or NULL */
  gpointer source_tag;
  GgoCallFunc func;
  gpointer data;
  GDestroyNotify data_free; /* always called where the call was made, as is result_free */
  GDestroyNotify result_free;

  /* Asynchronous calls wait for a thread only behind those with the same source_tag and a similar size,
   * and not behind less urgent ones. The size is that of the work, or of its first step, in any
   * unit of which one is quick: tokens, kilobytes. */
  int priority;
  guint64 size;
  /* Whether func mostly waits for the network, so that more can run than there are cores. */
  gboolean uses_network;

  /* Calls that have one of these addresses in common are served in order. */
  gconstpointer const *resources;
  gsize n_resources;
  /* Whether func may call ggo_call_invoke(). A blocking call that would wait behind such a
   * call for its own thread or main context fails with G_IO_ERROR_PENDING. */
  gboolean invokes;

  /* Optional, and part of @data. Once it is set and ggo_call_notice_stop() is called, the call waits
   * for a thread or its main context no more than a cancelled one. */
  const int *stopped;

  /* If set, func is not called and the call fails. See ggo_call_copy(). */
  gboolean no_memory;
} GgoCallSpec;

/* Copies an argument of any size for a call, to g_free(); or gives NULL and sets @no_memory. */
gpointer ggo_call_copy (gconstpointer data, gsize size, gboolean *no_memory);
char *ggo_call_copy_text (const char *text, gboolean *no_memory);

gpointer ggo_call_run (const GgoCallSpec *spec, GCancellable *cancellable, GError **error);

/* Completes on the thread-default main context, with G_IO_ERROR_CANCELLED at once if cancelled
 * while queued. */
void ggo_call_start (const GgoCallSpec *spec,
                     GCancellable *cancellable,
                     GAsyncReadyCallback callback,
                     gpointer user_data);
gpointer
ggo_call_finish (gpointer source, gpointer source_tag, GAsyncResult *result, GError **error);

/* See GgoCallSpec.stopped. */
void ggo_call_notice_stop (void);

/* A GgoCallFunc returns this to end a step and let other calls have its thread. It keeps its turn
 * on its resources, and is called again, perhaps on another thread, for a step of @size. That also
 * happens once it is cancelled, and then at once, so that it can tidy up and fail. */
G_GNUC_WARN_UNUSED_RESULT gpointer ggo_call_yield (guint64 size);

/* As ggo_call_yield(), but the next step waits, without a thread, until the caller has had all
 * posts so far or the call is cancelled. The next step must be quick. Needs GgoCallSpec.invokes. */
G_GNUC_WARN_UNUSED_RESULT gpointer ggo_call_yield_until_delivered (void);

/* The call whose function runs on this thread, as the owner for a GgeControl. */
gpointer ggo_call_get_current (void);

/* Calls @func in a tile of @worker. Its blocking calls are part of the run's owner. */
void ggo_call_run_tile (gpointer worker, void (*func) (gpointer data), gpointer data);

/* The cancellable that the GgoCallFunc on this thread was given. */
GCancellable *ggo_call_get_cancellable (void);

/* Calls @func on the caller's thread or main context, and waits for it. Returns FALSE, without
 * having called it, once the call is cancelled or stopped. */
gboolean ggo_call_invoke (void (*func) (gpointer data), gpointer data);

/* As ggo_call_invoke(), but does not wait. Posts keep their order and come before the
 * completion. Once the call is cancelled, or if @func is NULL, only @data_free is called.
 * ggo_discard_on_caller() is the name for the latter. */
void ggo_call_post (void (*func) (gpointer data), gpointer data, GDestroyNotify data_free);
