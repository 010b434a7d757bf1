#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

G_BEGIN_DECLS

GGO_AVAILABLE_IN_0_2
guint64 ggo_get_memory_size (void);

G_END_DECLS
