#pragma once

#include "ggml-gobject/core/ops/options/ggo-window-options.h"
#include "ops/window/window.h"

/* Fills in @window, but for its sizes. @self may be NULL. @user names the operation. */
gboolean ggo_window_options_resolve (GgoWindowOptions *self,
                                     const char *user,
                                     int n_axes,
                                     GgeWindow *window,
                                     GError **error);
