#pragma once

#if !defined(GGO_INSIDE) && !defined(GGO_COMPILATION)
#error "Only <ggml-gobject/ggml-gobject.h> can be included directly."
#endif

#include <gio/gio.h>

#ifndef __GI_SCANNER__
#define GGO_AVAILABLE_IN_ALL __attribute__ ((visibility ("default"))) extern
#else
#define GGO_AVAILABLE_IN_ALL
#endif
