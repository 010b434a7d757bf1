/* Tells ThreadSanitizer what an uninstrumented GLib does. Its locks are raw futexes and its
 * reference counts are atomics that TSan never sees, so each function here takes the place of
 * GLib's, calls it, and reports the order that it gives. This file is not instrumented. */
#include <dlfcn.h>
#include <gio/gio.h>
#include <sanitizer/tsan_interface.h>
#include <sched.h>

#define MAX_SOURCE_KINDS 64

#define REAL(name)                                                                                 \
  ({                                                                                               \
    static void *real;                                                                             \
    if (real == NULL)                                                                              \
      real = dlsym (RTLD_NEXT, #name);                                                             \
    (__typeof__ (&name)) real;                                                                     \
  })

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses) */
void __tsan_read1 (void *address);
void __tsan_write1 (void *address);
void __tsan_func_entry (void *caller);
void __tsan_func_exit (void);
const char *__tsan_default_options (void);
const char *__tsan_default_suppressions (void);

/* gcc 12's TSan crashes on its own guess at where a loaded module's thread-local storage lies. */
const char *
__tsan_default_options (void)
{
  return "intercept_tls_get_addr=0";
}

/* No report that arises in our own code is suppressed. */
const char *
__tsan_default_suppressions (void)
{
  /* TSan would see their calls of free and memcpy, but not the inner locks that order them. */
  return "called_from_lib:libglib-2.0.so\n"
         "called_from_lib:libgobject-2.0.so\n"
         "called_from_lib:libgio-2.0.so\n"
         /* It then misses the call that makes such a mutex recursive. */
         "mutex:^g_rec_mutex_lock$\n"
         /* glibc frees an ended thread's thread-local storage under a lock of its own. */
         "race:_dl_deallocate_tls\n";
}

/* Locks. */

#define ACQUIRES(name, Type)                                                                       \
  void (name) (Type * lock)                                                                        \
  {                                                                                                \
    REAL (name) (lock);                                                                            \
    __tsan_acquire (lock);                                                                         \
  }

#define RELEASES(name, Type)                                                                       \
  void (name) (Type * lock)                                                                        \
  {                                                                                                \
    __tsan_release (lock);                                                                         \
    REAL (name) (lock);                                                                            \
  }

ACQUIRES (g_mutex_lock, GMutex)
RELEASES (g_mutex_unlock, GMutex)
ACQUIRES (g_rec_mutex_lock, GRecMutex)
RELEASES (g_rec_mutex_unlock, GRecMutex)

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  gboolean signalled;

  __tsan_release (mutex);
  signalled = REAL (g_cond_wait_until) (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return signalled;
}

gboolean (g_once_init_enter) (volatile void *location)
{
  gboolean first = REAL (g_once_init_enter) (location);

  __tsan_acquire ((void *) location);
  return first;
}

void (g_once_init_leave) (volatile void *location, gsize result)
{
  __tsan_release ((void *) location);
  REAL (g_once_init_leave) (location, result);
}

/* Reference counts. Whoever drops the last reference must have seen what the others did, so the
 * unrefs of one address take turns. Only the last one runs foreign code, and then none waits. */

typedef struct Turn
{
  struct Turn *next;
  gconstpointer address;
  gconstpointer thread;
} Turn;

static Turn *turns;
static char spin;

static void
spin_lock (void)
{
  while (__atomic_test_and_set (&spin, __ATOMIC_ACQUIRE))
    sched_yield ();
}

static void
spin_unlock (void)
{
  __atomic_clear (&spin, __ATOMIC_RELEASE);
}

static gboolean
try_turn (Turn *turn)
{
  gboolean is_free = TRUE;

  spin_lock ();
  for (const Turn *other = turns; other != NULL; other = other->next)
    is_free &= other->address != turn->address || other->thread == turn->thread;
  if (is_free)
    {
      turn->next = turns;
      turns = turn;
    }
  spin_unlock ();
  return is_free;
}

static void
begin_unref (Turn *turn, gpointer address)
{
  static _Thread_local char thread;

  *turn = (Turn){ .address = address, .thread = &thread };
  while (!try_turn (turn))
    sched_yield ();
  __tsan_acquire (address);
  __tsan_release (address);
}

static void
end_unref (Turn *turn)
{
  Turn **link = &turns;

  spin_lock ();
  while (*link != turn)
    link = &(*link)->next;
  *link = turn->next;
  spin_unlock ();
}

#define UNREFS(name, parameters, ...)                                                              \
  void (name) parameters                                                                           \
  {                                                                                                \
    Turn turn;                                                                                     \
                                                                                                   \
    if (self == NULL)                                                                              \
      return;                                                                                      \
    begin_unref (&turn, self);                                                                     \
    REAL (name) (__VA_ARGS__);                                                                     \
    end_unref (&turn);                                                                             \
  }

UNREFS (g_object_unref, (gpointer self), self)
UNREFS (g_array_unref, (GArray * self), self)
UNREFS (g_bytes_unref, (GBytes * self), self)
UNREFS (g_hash_table_unref, (GHashTable * self), self)
UNREFS (g_ptr_array_unref, (GPtrArray * self), self)
UNREFS (g_atomic_rc_box_release_full, (gpointer self, GDestroyNotify clear), self, clear)

/* Messages between threads. */

void
g_cancellable_cancel (GCancellable *cancellable)
{
  if (cancellable != NULL)
    __tsan_release (cancellable);
  REAL (g_cancellable_cancel) (cancellable);
}

gboolean
g_cancellable_is_cancelled (GCancellable *cancellable)
{
  gboolean cancelled = REAL (g_cancellable_is_cancelled) (cancellable);

  if (cancelled)
    __tsan_acquire (cancellable);
  return cancelled;
}

typedef struct
{
  GSourceFuncs funcs;
  const GSourceFuncs *original;
} SourceKind;

static gboolean
dispatch (GSource *source, GSourceFunc callback, gpointer data)
{
  __tsan_acquire (source);
  return ((const SourceKind *) source->source_funcs)->original->dispatch (source, callback, data);
}

guint
g_source_attach (GSource *source, GMainContext *context)
{
  static SourceKind kinds[MAX_SOURCE_KINDS];
  SourceKind *kind = kinds;

  spin_lock ();
  while (kind->original != NULL && kind->original != source->source_funcs)
    if (++kind == kinds + MAX_SOURCE_KINDS)
      g_abort ();
  if (kind->original == NULL)
    {
      *kind = (SourceKind){ *source->source_funcs, source->source_funcs };
      kind->funcs.dispatch = dispatch;
    }
  spin_unlock ();

  source->source_funcs = &kind->funcs;
  __tsan_release (source);
  return REAL (g_source_attach) (source, context);
}

typedef struct
{
  GFunc func;
  gpointer data;
} PoolWork;

static void
work (gpointer item, gpointer data)
{
  PoolWork *original = data;

  __tsan_acquire (item);
  original->func (item, original->data);
}

/* The pool's threads may outlive it, so what they call is never freed. */
GThreadPool *
g_thread_pool_new (GFunc func, gpointer data, int max_threads, gboolean exclusive, GError **error)
{
  return REAL (g_thread_pool_new) (work, g_memdup2 (&(PoolWork){ func, data }, sizeof (PoolWork)),
                                   max_threads, exclusive, error);
}

gboolean
g_thread_pool_push (GThreadPool *pool, gpointer item, GError **error)
{
  __tsan_release (item);
  return REAL (g_thread_pool_push) (pool, item, error);
}

/* Containers have no lock. A call counts as a read or a write of the first byte, so that one that
 * two threads use without a lock of ours is reported. */

#define ACCESSES(how, Result, name, parameters, ...)                                               \
  Result (name) parameters                                                                         \
  {                                                                                                \
    __tsan_func_entry (__builtin_return_address (0));                                              \
    __tsan_##how##1(self);                                                                         \
    __tsan_func_exit ();                                                                           \
    return REAL (name) (__VA_ARGS__);                                                              \
  }

/* clang-format off */
ACCESSES (read, gboolean, g_hash_table_contains, (GHashTable *self, gconstpointer key), self, key)
ACCESSES (read, gpointer, g_hash_table_lookup, (GHashTable *self, gconstpointer key), self, key)
ACCESSES (read, guint, g_hash_table_size, (GHashTable *self), self)
ACCESSES (write, gboolean, g_hash_table_add, (GHashTable *self, gpointer key), self, key)
ACCESSES (write, gboolean, g_hash_table_insert, (GHashTable *self, gpointer key, gpointer value),
          self, key, value)
ACCESSES (write, gboolean, g_hash_table_remove, (GHashTable *self, gconstpointer key), self, key)
ACCESSES (write, GArray *, g_array_append_vals, (GArray *self, gconstpointer data, guint length),
          self, data, length)
ACCESSES (write, GArray *, g_array_set_size, (GArray *self, guint length), self, length)
ACCESSES (write, void, g_ptr_array_add, (GPtrArray *self, gpointer data), self, data)
ACCESSES (write, gboolean, g_ptr_array_remove, (GPtrArray *self, gpointer data), self, data)
ACCESSES (write, gpointer, g_queue_pop_tail, (GQueue *self), self)
ACCESSES (write, void, g_queue_push_head, (GQueue *self, gpointer data), self, data)
ACCESSES (write, void, g_queue_push_head_link, (GQueue *self, GList *link), self, link)
ACCESSES (write, void, g_queue_push_tail_link, (GQueue *self, GList *link), self, link)
ACCESSES (write, void, g_queue_unlink, (GQueue *self, GList *link), self, link)
/* clang-format on */
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */
