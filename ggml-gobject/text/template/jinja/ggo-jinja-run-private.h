/* The budget and the memory of one rendering.
 *
 * Failure is sticky: after the first, jinja_spend() and jinja_enter() return FALSE, jinja_alloc()
 * returns NULL, and operations yield harmless values. So only loops and recursion need to check. */
#pragma once

#include "ggml-gobject/core/base/ggo-error.h"

/* docs/limits.md states these. */
#define JINJA_MAX_SOURCE ((gsize) 512 << 10)
#define JINJA_MAX_NAME 256
#define JINJA_MAX_ARGUMENTS 24
#define JINJA_MAX_NESTING 100
#define JINJA_MAX_DEPTH 300
#define JINJA_MAX_STEPS ((gsize) 10000000)
#define JINJA_MAX_STRING ((gsize) 16 << 20)
#define JINJA_MAX_ITEMS ((gsize) 100000)
#define JINJA_MAX_MEMORY ((gsize) 256 << 20)

/* Copying or searching this many bytes counts as a step. */
#define JINJA_BYTES_PER_STEP 32

typedef struct
{
  GCancellable *cancellable;
  GError *error;
  guint line; /* of the node in hand; 0 outside the template */
  guint depth;
  gsize steps;
  gsize next_poll;

  GSList *blocks;
  gsize allocated;
  char *spare;
  gsize n_spare;
} JinjaRun;

void jinja_run_clear (JinjaRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (JinjaRun, jinja_run_clear)

void jinja_fail (JinjaRun *run, GgoError code, const char *format, ...) G_GNUC_PRINTF (3, 4);

gboolean jinja_spend (JinjaRun *run, gsize steps);

/* Guards recursion, and spends a step. Call jinja_leave() only after TRUE. */
gboolean jinja_enter (JinjaRun *run);
void jinja_leave (JinjaRun *run);

/* Uninitialised, and valid until the run is cleared. */
gpointer jinja_alloc (JinjaRun *run, gsize size);
