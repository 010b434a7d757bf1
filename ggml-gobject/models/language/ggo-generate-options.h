#pragma once

#include "ggml-gobject/text/sampling/ggo-sampler.h"

G_BEGIN_DECLS

#define GGO_TYPE_GENERATE_OPTIONS (ggo_generate_options_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoGenerateOptions, ggo_generate_options, GGO, GENERATE_OPTIONS, GObject)

GGO_AVAILABLE_IN_ALL
GgoGenerateOptions *ggo_generate_options_new (void);
GGO_AVAILABLE_IN_ALL
int ggo_generate_options_get_max_tokens (GgoGenerateOptions *self);
GGO_AVAILABLE_IN_ALL
void ggo_generate_options_set_max_tokens (GgoGenerateOptions *self, int max_tokens);
GGO_AVAILABLE_IN_ALL
const char *const *ggo_generate_options_get_stop (GgoGenerateOptions *self);
GGO_AVAILABLE_IN_ALL
void ggo_generate_options_set_stop (GgoGenerateOptions *self, const char *const *stop);
GGO_AVAILABLE_IN_ALL
GgoSampler *ggo_generate_options_get_sampler (GgoGenerateOptions *self);
GGO_AVAILABLE_IN_ALL
void ggo_generate_options_set_sampler (GgoGenerateOptions *self, GgoSampler *sampler);
GGO_AVAILABLE_IN_ALL
const char *ggo_generate_options_get_template_variables (GgoGenerateOptions *self);
GGO_AVAILABLE_IN_ALL
void ggo_generate_options_set_template_variables (GgoGenerateOptions *self,
                                                  const char *template_variables);
GGO_AVAILABLE_IN_ALL
gboolean ggo_generate_options_get_parse_special (GgoGenerateOptions *self);
GGO_AVAILABLE_IN_ALL
void ggo_generate_options_set_parse_special (GgoGenerateOptions *self, gboolean parse_special);
GGO_AVAILABLE_IN_0_2
gboolean ggo_generate_options_get_allow_repetition (GgoGenerateOptions *self);
GGO_AVAILABLE_IN_0_2
void ggo_generate_options_set_allow_repetition (GgoGenerateOptions *self,
                                                gboolean allow_repetition);
GGO_AVAILABLE_IN_0_2
gboolean ggo_generate_options_get_ignore_model_settings (GgoGenerateOptions *self);
GGO_AVAILABLE_IN_0_2
void ggo_generate_options_set_ignore_model_settings (GgoGenerateOptions *self,
                                                     gboolean ignore_model_settings);

G_END_DECLS
