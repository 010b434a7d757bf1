#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

G_BEGIN_DECLS

#define GGO_TYPE_TEMPLATE_OPTIONS (ggo_template_options_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoTemplateOptions, ggo_template_options, GGO, TEMPLATE_OPTIONS, GObject)

GGO_AVAILABLE_IN_ALL
GgoTemplateOptions *ggo_template_options_new (void);
GGO_AVAILABLE_IN_ALL
gboolean ggo_template_options_get_add_generation_prompt (GgoTemplateOptions *self);
GGO_AVAILABLE_IN_ALL
void ggo_template_options_set_add_generation_prompt (GgoTemplateOptions *self,
                                                     gboolean add_generation_prompt);
GGO_AVAILABLE_IN_ALL
const char *ggo_template_options_get_variables (GgoTemplateOptions *self);
GGO_AVAILABLE_IN_ALL
void ggo_template_options_set_variables (GgoTemplateOptions *self, const char *variables);

G_END_DECLS
