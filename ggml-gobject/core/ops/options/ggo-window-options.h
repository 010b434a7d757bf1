#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

G_BEGIN_DECLS

#define GGO_TYPE_WINDOW_OPTIONS (ggo_window_options_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoWindowOptions, ggo_window_options, GGO, WINDOW_OPTIONS, GObject)

GGO_AVAILABLE_IN_ALL
GgoWindowOptions *ggo_window_options_new (void);

GGO_AVAILABLE_IN_ALL
void ggo_window_options_set_strides (GgoWindowOptions *self, const gint64 *values, gsize n_values);
GGO_AVAILABLE_IN_ALL
void
ggo_window_options_set_dilations (GgoWindowOptions *self, const gint64 *values, gsize n_values);
GGO_AVAILABLE_IN_ALL
void ggo_window_options_set_padding (GgoWindowOptions *self, const gint64 *values, gsize n_values);
GGO_AVAILABLE_IN_ALL
void ggo_window_options_set_output_padding (GgoWindowOptions *self,
                                            const gint64 *values,
                                            gsize n_values);

G_END_DECLS
