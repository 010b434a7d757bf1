#include "ggml-gobject/core/base/ggo-mutex-private.h"

#include "runtime/fork.h"

void
ggo_mutex_init (GgoMutex *self)
{
  g_mutex_init (&self->mutex);
}

void
ggo_mutex_clear (GgoMutex *self)
{
  g_mutex_clear (&self->mutex);
}

void
ggo_mutex_lock (GgoMutex *self)
{
  gge_fork_enter_section ();
  g_mutex_lock (&self->mutex);
}

void
ggo_mutex_unlock (GgoMutex *self)
{
  g_mutex_unlock (&self->mutex);
  gge_fork_leave_section ();
}

GgoMutexLocker *
ggo_mutex_locker_new (GgoMutex *mutex)
{
  ggo_mutex_lock (mutex);
  return (GgoMutexLocker *) mutex;
}

void
ggo_mutex_locker_free (GgoMutexLocker *self)
{
  ggo_mutex_unlock ((GgoMutex *) self);
}
