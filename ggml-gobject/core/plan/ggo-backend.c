#include "ggml-gobject/core/plan/ggo-backend.h"

#include "backends/backend.h"
#include "ggml-gobject/core/plan/ggo-device-private.h"

/**
 * GgoBackend:
 *
 * Describes one of the back ends that [property@GGML.ComputePlan:backends] can name.
 */
struct _GgoBackend
{
  GObject parent_instance;

  char *name;
  char *version;
  char *features;
  const GgeDeviceClass *device_class;
};

enum
{
  PROP_NAME = 1,
  PROP_VERSION,
  PROP_FEATURES,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (GgoBackend, ggo_backend, G_TYPE_OBJECT)

static void
ggo_backend_finalize (GObject *object)
{
  GgoBackend *self = GGO_BACKEND (object);

  g_free (self->name);
  g_free (self->version);
  g_free (self->features);

  G_OBJECT_CLASS (ggo_backend_parent_class)->finalize (object);
}

static void
ggo_backend_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoBackend *self = GGO_BACKEND (object);

  switch (id)
    {
    case PROP_NAME:
      g_value_set_string (value, self->name);
      break;
    case PROP_VERSION:
      g_value_set_string (value, self->version);
      break;
    case PROP_FEATURES:
      g_value_set_string (value, self->features);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_backend_class_init (GgoBackendClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = ggo_backend_finalize;
  object_class->get_property = ggo_backend_get_property;

  /**
   * GgoBackend:name:
   *
   * The name, such as "cpu".
   */
  properties[PROP_NAME] = g_param_spec_string ("name", NULL, NULL, NULL, flags);

  /**
   * GgoBackend:version:
   *
   * The version of the library behind the back end.
   */
  properties[PROP_VERSION] = g_param_spec_string ("version", NULL, NULL, NULL, flags);

  /**
   * GgoBackend:features:
   *
   * The features of the CPU or GPU that the back end uses on this machine.
   */
  properties[PROP_FEATURES] = g_param_spec_string ("features", NULL, NULL, NULL, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_backend_init (GgoBackend *self)
{
}

static void
add_backends (GPtrArray *list, const GgeBackend *const *backends)
{
  for (; *backends != NULL; backends++)
    {
      const GgeBackend *backend = *backends;
      GgoBackend *self;
      GgeError failure;

      if (backend->load != NULL && !backend->load (&failure))
        continue;

      self = g_object_new (GGO_TYPE_BACKEND, NULL);
      self->name = g_strdup (backend->name);
      self->version = g_strdup (backend->get_version ());
      self->features = g_strdup (backend->get_features ());
      self->device_class = backend->device_class;
      g_ptr_array_add (list, self);
    }
}

/**
 * ggo_backend_list:
 *
 * Lists the back ends that work on this machine, the CPU first. One for GPUs is listed only if it
 * has a device; see [method@GGML.Backend.list_devices].
 *
 * This loads their libraries, which otherwise happens only when a plan needs one.
 *
 * Returns: (transfer container) (element-type GgoBackend): the back ends
 */
GPtrArray *
ggo_backend_list (void)
{
  GPtrArray *list = g_ptr_array_new_with_free_func (g_object_unref);

  add_backends (list, gge_backends);
  add_backends (list, gge_device_backends);
  return list;
}

/**
 * ggo_backend_get_name:
 * @self: a back end
 *
 * Gets [property@GGML.Backend:name].
 *
 * Returns: (nullable): the name
 */
const char *
ggo_backend_get_name (GgoBackend *self)
{
  g_return_val_if_fail (GGO_IS_BACKEND (self), NULL);

  return self->name;
}

/**
 * ggo_backend_get_version:
 * @self: a back end
 *
 * Gets [property@GGML.Backend:version].
 *
 * Returns: (nullable): the version
 */
const char *
ggo_backend_get_version (GgoBackend *self)
{
  g_return_val_if_fail (GGO_IS_BACKEND (self), NULL);

  return self->version;
}

/**
 * ggo_backend_get_features:
 * @self: a back end
 *
 * Gets [property@GGML.Backend:features].
 *
 * Returns: (nullable): the features
 */
const char *
ggo_backend_get_features (GgoBackend *self)
{
  g_return_val_if_fail (GGO_IS_BACKEND (self), NULL);

  return self->features;
}

/**
 * ggo_backend_list_devices:
 * @self: a back end
 *
 * Lists the GPUs that the back end can use. Plans use the first. The list is empty for a back end
 * that computes on the CPU.
 *
 * Returns: (transfer container) (element-type GgoDevice): the devices
 *
 * Since: 0.2
 */
GPtrArray *
ggo_backend_list_devices (GgoBackend *self)
{
  GgeDeviceInfo infos[GGE_MAX_DEVICES];
  GPtrArray *list;
  int n_devices;

  g_return_val_if_fail (GGO_IS_BACKEND (self), NULL);

  list = g_ptr_array_new_with_free_func (g_object_unref);
  n_devices = self->device_class != NULL ? self->device_class->list (infos) : 0;
  for (int i = 0; i < n_devices; i++)
    g_ptr_array_add (list, ggo_device_new (&infos[i]));
  return list;
}
