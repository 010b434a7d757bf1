#pragma once

#include "ggml-gobject/core/plan/ggo-device.h"

G_BEGIN_DECLS

#define GGO_TYPE_BACKEND (ggo_backend_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoBackend, ggo_backend, GGO, BACKEND, GObject)

GGO_AVAILABLE_IN_ALL
GPtrArray *ggo_backend_list (void);

GGO_AVAILABLE_IN_ALL
const char *ggo_backend_get_name (GgoBackend *self);
GGO_AVAILABLE_IN_ALL
const char *ggo_backend_get_version (GgoBackend *self);
GGO_AVAILABLE_IN_ALL
const char *ggo_backend_get_features (GgoBackend *self);

GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_backend_list_devices (GgoBackend *self);

G_END_DECLS
