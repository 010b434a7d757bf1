/* Messages are translated in the text domain of the library around the engine, which binds it.
 * N_() only marks one, for a function that translates it once it has failed. */
#pragma once

#include <libintl.h>

#define _(message) dgettext ("ggml-gobject-1", message)
#define N_(message) (message)
