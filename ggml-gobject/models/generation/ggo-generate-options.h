#pragma once

#include "ggml-gobject/text/grammar/ggo-grammar.h"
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
GGO_AVAILABLE_IN_0_2
const char *ggo_generate_options_get_json_schema (GgoGenerateOptions *self);
GGO_AVAILABLE_IN_0_2
void ggo_generate_options_set_json_schema (GgoGenerateOptions *self, const char *json_schema);
GGO_AVAILABLE_IN_0_2
GgoGrammar *ggo_generate_options_get_grammar (GgoGenerateOptions *self);
GGO_AVAILABLE_IN_0_2
void ggo_generate_options_set_grammar (GgoGenerateOptions *self, GgoGrammar *grammar);
GGO_AVAILABLE_IN_0_2
const char *ggo_generate_options_get_prefix (GgoGenerateOptions *self);
GGO_AVAILABLE_IN_0_2
void ggo_generate_options_set_prefix (GgoGenerateOptions *self, const char *prefix);
GGO_AVAILABLE_IN_0_2
int ggo_generate_options_get_max_reasoning_tokens (GgoGenerateOptions *self);
GGO_AVAILABLE_IN_0_2
void ggo_generate_options_set_max_reasoning_tokens (GgoGenerateOptions *self,
                                                    int max_reasoning_tokens);
GGO_AVAILABLE_IN_0_2
gboolean ggo_generate_options_get_require_call (GgoGenerateOptions *self);
GGO_AVAILABLE_IN_0_2
void ggo_generate_options_set_require_call (GgoGenerateOptions *self, gboolean require_call);
GGO_AVAILABLE_IN_0_2
gboolean ggo_generate_options_get_forbid_call (GgoGenerateOptions *self);
GGO_AVAILABLE_IN_0_2
void ggo_generate_options_set_forbid_call (GgoGenerateOptions *self, gboolean forbid_call);
GGO_AVAILABLE_IN_0_2
const char *ggo_generate_options_get_required_tool (GgoGenerateOptions *self);
GGO_AVAILABLE_IN_0_2
void ggo_generate_options_set_required_tool (GgoGenerateOptions *self, const char *required_tool);
GGO_AVAILABLE_IN_0_2
gboolean ggo_generate_options_get_log_probabilities (GgoGenerateOptions *self);
GGO_AVAILABLE_IN_0_2
void ggo_generate_options_set_log_probabilities (GgoGenerateOptions *self,
                                                 gboolean log_probabilities);
GGO_AVAILABLE_IN_0_2
int ggo_generate_options_get_n_top_tokens (GgoGenerateOptions *self);
GGO_AVAILABLE_IN_0_2
void ggo_generate_options_set_n_top_tokens (GgoGenerateOptions *self, int n_top_tokens);

G_END_DECLS
