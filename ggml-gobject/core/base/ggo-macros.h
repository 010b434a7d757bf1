#pragma once

#if !defined(GGO_INSIDE) && !defined(GGO_COMPILATION)
#error "Only <ggml-gobject/ggml-gobject.h> can be included directly."
#endif

#include <gio/gio.h>

#ifndef __GI_SCANNER__

#define GGO_VERSION_0_1 (G_ENCODE_VERSION (0, 1))
#define GGO_VERSION_0_2 (G_ENCODE_VERSION (0, 2))

/* A program that defines this as one of the versions above is warned of each later function. */
#ifndef GGO_VERSION_MAX_ALLOWED
#define GGO_VERSION_MAX_ALLOWED GGO_VERSION_0_2
#endif

#define GGO_AVAILABLE_IN_ALL __attribute__ ((visibility ("default"))) extern

#if GGO_VERSION_MAX_ALLOWED < GGO_VERSION_0_2
#define GGO_AVAILABLE_IN_0_2 G_UNAVAILABLE (0, 2) GGO_AVAILABLE_IN_ALL
#else
#define GGO_AVAILABLE_IN_0_2 GGO_AVAILABLE_IN_ALL
#endif

#else
#define GGO_AVAILABLE_IN_ALL
#define GGO_AVAILABLE_IN_0_2
#endif
