/* What every stage of a tokenizer carries along: where errors go, and when to stop. */
#pragma once

#include "ggml-gobject/core/base/ggo-error.h"

#include <gio/gio.h>

#define GGO_WORK_POLL_STEPS 2048
#define GGO_WORK_LARGE_SIZE (1 << 20)

/* SentencePiece's stand-in for a space, U+2581. */
#define GGO_SPACE_MARK "\xe2\x96\x81"

typedef struct
{
  GCancellable *cancellable;
  GError **error;
  guint64 budget;          /* of steps, or 0 for any number: a file's patterns may be exponential */
  const char *over_budget; /* the error's message, if not the tokenizer's */
  guint64 steps, next_poll;
  gboolean failed; /* latched, with @error set once */
} GgoWork;

gboolean ggo_work_poll (GgoWork *work);

/* Counts @steps of some nanoseconds each. Returns FALSE once the work has failed. */
static inline gboolean
ggo_work_step (GgoWork *work, gsize steps)
{
  work->steps += steps;
  return G_LIKELY (work->steps < work->next_poll) || ggo_work_poll (work);
}

/* Returns FALSE. */
gboolean ggo_work_fail (GgoWork *work, GgoError code, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* Fails with GGO_ERROR_UNSUPPORTED, as in "the normalizer" and "Precompiled". */
gboolean ggo_work_refuse (GgoWork *work, const char *what, const char *name);

/* Takes over the outcome of a call that was given @work's own error. Returns @ok. */
gboolean ggo_work_check (GgoWork *work, gboolean ok);

/* Zeroed memory for @count elements, or NULL once the work has failed. */
gpointer ggo_work_allocate (GgoWork *work, gsize count, gsize element_size);

gboolean ggo_work_probe (GgoWork *work, gsize size);

/* Whether a GString or GArray of @size bytes can take @more. GLib would abort if not, so this tries
 * the allocation first, whenever a large one passes a power of two. */
static inline gboolean
ggo_work_may_grow (GgoWork *work, gsize size, gsize more)
{
  return G_LIKELY (size + more < GGO_WORK_LARGE_SIZE || (size ^ (size + more)) < size) ||
         ggo_work_probe (work, size + more);
}

/* For an array of 32-bit elements. */
static inline void
ggo_work_append (GgoWork *work, GArray *array, guint32 value)
{
  if (ggo_work_may_grow (work, array->len * sizeof value, sizeof value))
    g_array_append_val (array, value);
}

/* Whether @text is UTF-8, in which NUL counts as a character. */
gboolean ggo_work_validate (GgoWork *work, const char *text, gsize length);

/* The end of the ASCII at @p, or of as much of it as may be handled between two polls. */
static inline const char *
ggo_skip_ascii (const char *p, const char *end)
{
  end = p + MIN (end - p, 4096);
  while (p < end && (guchar) *p < 0x80)
    p++;
  return p;
}

/* Reads a character of valid UTF-8, and moves past it. */
static inline gunichar
ggo_utf8_read (const char **position)
{
  const char *p = *position;

  *position = g_utf8_next_char (p);
  return (guchar) *p < 0x80 ? (gunichar) *p : g_utf8_get_char (p);
}
