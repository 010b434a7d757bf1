#include "ggml-gobject/core/plan/ggo-device-private.h"

#include "ggml-gobject/ggo-enum-types.h"

/**
 * GgoDevice:
 *
 * Describes a GPU, as [method@GGML.Backend.list_devices] finds it.
 *
 * Since: 0.2
 */
struct _GgoDevice
{
  GObject parent_instance;

  char *name;
  GgoDeviceKind kind;
  guint64 memory_size;
};

enum
{
  PROP_NAME = 1,
  PROP_KIND,
  PROP_MEMORY_SIZE,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (GgoDevice, ggo_device, G_TYPE_OBJECT)

static void
ggo_device_finalize (GObject *object)
{
  g_free (GGO_DEVICE (object)->name);

  G_OBJECT_CLASS (ggo_device_parent_class)->finalize (object);
}

static void
ggo_device_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoDevice *self = GGO_DEVICE (object);

  switch (id)
    {
    case PROP_NAME:
      g_value_set_string (value, self->name);
      break;
    case PROP_KIND:
      g_value_set_enum (value, self->kind);
      break;
    case PROP_MEMORY_SIZE:
      g_value_set_uint64 (value, self->memory_size);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_device_class_init (GgoDeviceClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = ggo_device_finalize;
  object_class->get_property = ggo_device_get_property;

  /**
   * GgoDevice:name:
   *
   * The name that the driver gives.
   *
   * Since: 0.2
   */
  properties[PROP_NAME] = g_param_spec_string ("name", NULL, NULL, NULL, flags);

  /**
   * GgoDevice:kind:
   *
   * Whether the device is discrete, integrated, virtual or software.
   *
   * Since: 0.2
   */
  properties[PROP_KIND] =
      g_param_spec_enum ("kind", NULL, NULL, GGO_TYPE_DEVICE_KIND, GGO_DEVICE_KIND_DISCRETE, flags);

  /**
   * GgoDevice:memory-size:
   *
   * The bytes of memory that the device has, whether or not they are free.
   *
   * Since: 0.2
   */
  properties[PROP_MEMORY_SIZE] =
      g_param_spec_uint64 ("memory-size", NULL, NULL, 0, G_MAXUINT64, 0, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_device_init (GgoDevice *self)
{
}

GgoDevice *
ggo_device_new (const GgeDeviceInfo *info)
{
  static const GgoDeviceKind kinds[] = {
    [GGE_DEVICE_DISCRETE] = GGO_DEVICE_KIND_DISCRETE,
    [GGE_DEVICE_INTEGRATED] = GGO_DEVICE_KIND_INTEGRATED,
    [GGE_DEVICE_VIRTUAL] = GGO_DEVICE_KIND_VIRTUAL,
    [GGE_DEVICE_SOFTWARE] = GGO_DEVICE_KIND_SOFTWARE,
  };
  GgoDevice *self = g_object_new (GGO_TYPE_DEVICE, NULL);

  self->name = g_utf8_make_valid (info->name, -1);
  self->kind = kinds[info->kind];
  self->memory_size = info->memory_size;
  return self;
}

/**
 * ggo_device_get_name:
 * @self: a device
 *
 * Gets [property@GGML.Device:name].
 *
 * Returns: (nullable): the name
 *
 * Since: 0.2
 */
const char *
ggo_device_get_name (GgoDevice *self)
{
  g_return_val_if_fail (GGO_IS_DEVICE (self), NULL);

  return self->name;
}

/**
 * ggo_device_get_kind:
 * @self: a device
 *
 * Gets [property@GGML.Device:kind].
 *
 * Returns: the kind
 *
 * Since: 0.2
 */
GgoDeviceKind
ggo_device_get_kind (GgoDevice *self)
{
  g_return_val_if_fail (GGO_IS_DEVICE (self), GGO_DEVICE_KIND_DISCRETE);

  return self->kind;
}

/**
 * ggo_device_get_memory_size:
 * @self: a device
 *
 * Gets [property@GGML.Device:memory-size].
 *
 * Returns: the size in bytes
 *
 * Since: 0.2
 */
guint64
ggo_device_get_memory_size (GgoDevice *self)
{
  g_return_val_if_fail (GGO_IS_DEVICE (self), 0);

  return self->memory_size;
}
