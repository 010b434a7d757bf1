/* The lock for an object's fields: a GMutex that fork() waits for, so that a child finds it free
 * and the fields whole. */
#pragma once

#include <glib.h>

typedef struct
{
  GMutex mutex;
} GgoMutex;

typedef struct GgoMutexLocker GgoMutexLocker;

void ggo_mutex_init (GgoMutex *self);
void ggo_mutex_clear (GgoMutex *self);
void ggo_mutex_lock (GgoMutex *self);
void ggo_mutex_unlock (GgoMutex *self);

GgoMutexLocker *ggo_mutex_locker_new (GgoMutex *mutex);
void ggo_mutex_locker_free (GgoMutexLocker *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoMutexLocker, ggo_mutex_locker_free)
