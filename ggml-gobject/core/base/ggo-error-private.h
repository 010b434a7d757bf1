#pragma once

#include "base/error.h"
#include "ggml-gobject/core/base/ggo-error.h"

/* The one place where an engine failure becomes a GError. Returns FALSE. */
gboolean ggo_error_set_from_engine (GError **error, const GgeError *failure);
