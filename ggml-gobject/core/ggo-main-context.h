#pragma once

#include <ggml-gobject/core/ggo-macros.h>

G_BEGIN_DECLS

GGO_AVAILABLE_IN_ALL
void ggo_mark_context_blocking (GMainContext *context);

G_END_DECLS
