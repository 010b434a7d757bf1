#pragma once

#include "ggml-gobject/debug/ggo-tracer.h"

/* The GgoTracedNodes that have a value. Fails if there is none. */
GPtrArray *ggo_tracer_dup_kept (GgoTracer *self, GError **error);
