#pragma once

#include <ggml-gobject/text/ggo-sampler.h>

G_BEGIN_DECLS

#define GGO_TYPE_GENERATE_OPTIONS (ggo_generate_options_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoGenerateOptions, ggo_generate_options, GGO, GENERATE_OPTIONS, GObject)

GGO_AVAILABLE_IN_ALL
GgoGenerateOptions *ggo_generate_options_new (int max_tokens, GgoSampler *sampler);

G_END_DECLS
