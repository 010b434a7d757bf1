#include "base/lock.h"

#if GGE_THREADS

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void
gge_lock (void)
{
  pthread_mutex_lock (&mutex);
}

void
gge_unlock (void)
{
  pthread_mutex_unlock (&mutex);
}

__attribute__ ((constructor)) static void
guard_fork (void)
{
  pthread_atfork (gge_lock, gge_unlock, gge_unlock);
}

#else

#include <stdatomic.h>

/* The host may have threads even if the engine has none. */
static atomic_flag held = ATOMIC_FLAG_INIT;

void
gge_lock (void)
{
  while (atomic_flag_test_and_set_explicit (&held, memory_order_acquire))
    continue;
}

void
gge_unlock (void)
{
  atomic_flag_clear_explicit (&held, memory_order_release);
}

#endif
