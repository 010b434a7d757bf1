#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

G_BEGIN_DECLS

GGO_AVAILABLE_IN_ALL
int ggo_get_major_version (void);
GGO_AVAILABLE_IN_ALL
int ggo_get_minor_version (void);
GGO_AVAILABLE_IN_ALL
int ggo_get_micro_version (void);

G_END_DECLS
