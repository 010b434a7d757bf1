#include "ggml-gobject/core/call/ggo-heap-private.h"

#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

/* Trimming holds up other threads' malloc() for a time that grows with the heap, so it waits until
 * this much, and this part of the peak, has been freed. What is freed and made again never counts. */
#define MIN_FALL ((gsize) 8 << 20)
#define FALL_DIVISOR 8

static GgoMutex lock;
static gsize total;
static gsize peak; /* since the last trim */

static void
trim (gpointer unused)
{
#ifdef __GLIBC__
  malloc_trim (0);
#endif
}

void
ggo_heap_add (gsize size)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&lock);

  total += size;
  peak = MAX (peak, total);
}

void
ggo_heap_remove (gsize size)
{
  gboolean is_due;

  ggo_mutex_lock (&lock);
  total -= size;
  is_due = peak - total >= MAX (MIN_FALL, peak / FALL_DIVISOR);
  if (is_due)
    peak = total;
  ggo_mutex_unlock (&lock);

  if (is_due)
    ggo_discard_in_background (NULL, trim);
}
