/* Counts the live objects of the library and of its calls, in a file that soak.py maps too.
 * GLib's own count is missing from release builds. It is preloaded under Python and GJS. */
#include <fcntl.h>
#include <gio/gio.h>
#include <sys/mman.h>
#include <unistd.h>

static gint64 *n_objects;
static gboolean has_begun;
static GObjectClass original;

static void
count (GObject *object, int change)
{
  for (GType type = G_OBJECT_TYPE (object); type != G_TYPE_OBJECT; type = g_type_parent (type))
    {
      const char *name = g_type_name (type);

      /* GJS has a cancellable of its own, from before our first object until it exits. */
      if (g_str_has_prefix (name, "Ggo") ||
          ((g_str_equal (name, "GTask") || g_str_equal (name, "GCancellable")) &&
           __atomic_load_n (&has_begun, __ATOMIC_RELAXED)))
        {
          __atomic_store_n (&has_begun, TRUE, __ATOMIC_RELAXED);
          __atomic_fetch_add (n_objects, change, __ATOMIC_RELAXED);
          return;
        }
    }
}

static void
constructed (GObject *object)
{
  count (object, 1);
  original.constructed (object);
}

static void
finalize (GObject *object)
{
  count (object, -1);
  original.finalize (object);
}

/* Runs before any class copies GObject's functions. */
__attribute__ ((constructor)) static void
install (void)
{
  GObjectClass *klass = g_type_class_ref (G_TYPE_OBJECT);
  const char *path = g_getenv ("SOAK_CENSUS");
  int fd = path != NULL ? open (path, O_RDWR) : -1;

  if (fd < 0)
    g_error ("Start this program through soak.py");
  n_objects = mmap (NULL, sizeof *n_objects, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  g_assert_true (n_objects != MAP_FAILED);
  close (fd);

  original = *klass;
  klass->constructed = constructed;
  klass->finalize = finalize;
}
