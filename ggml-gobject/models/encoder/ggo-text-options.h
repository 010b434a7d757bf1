#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

G_BEGIN_DECLS

#define GGO_TYPE_TEXT_OPTIONS (ggo_text_options_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoTextOptions, ggo_text_options, GGO, TEXT_OPTIONS, GObject)

GGO_AVAILABLE_IN_0_2
GgoTextOptions *ggo_text_options_new (void);

G_END_DECLS
