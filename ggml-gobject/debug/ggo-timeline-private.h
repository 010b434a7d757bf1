#pragma once

#include <gio/gio.h>

/* Writes Chrome trace JSON, atomically. @events are GgoTraceEvents by start time, at least one;
 * @steps has a GgoProfileEntry for each step that they refer to. */
gboolean ggo_timeline_save (const GArray *events,
                            const GPtrArray *steps,
                            GFile *file,
                            GCancellable *cancellable,
                            GError **error);
