#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

G_BEGIN_DECLS

/**
 * GgoDeviceKind:
 * @GGO_DEVICE_KIND_DISCRETE: a GPU with memory of its own
 * @GGO_DEVICE_KIND_INTEGRATED: a GPU that shares the computer's memory
 * @GGO_DEVICE_KIND_VIRTUAL: the GPU of a virtual machine
 * @GGO_DEVICE_KIND_SOFTWARE: an emulation on the CPU
 *
 * What a [class@GGML.Device] is.
 *
 * Since: 0.2
 */
typedef enum
{
  GGO_DEVICE_KIND_DISCRETE,
  GGO_DEVICE_KIND_INTEGRATED,
  GGO_DEVICE_KIND_VIRTUAL,
  GGO_DEVICE_KIND_SOFTWARE,
} GgoDeviceKind;

#define GGO_TYPE_DEVICE (ggo_device_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoDevice, ggo_device, GGO, DEVICE, GObject)

GGO_AVAILABLE_IN_0_2
const char *ggo_device_get_name (GgoDevice *self);
GGO_AVAILABLE_IN_0_2
GgoDeviceKind ggo_device_get_kind (GgoDevice *self);
GGO_AVAILABLE_IN_0_2
guint64 ggo_device_get_memory_size (GgoDevice *self);

G_END_DECLS
