#pragma once

#include "backends/device.h"
#include "ggml-gobject/core/plan/ggo-device.h"

GgoDevice *ggo_device_new (const GgeDeviceInfo *info);
