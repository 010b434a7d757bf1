#pragma once

#include "ggml-gobject/models/generation/ggo-generate-options.h"

struct _GgoGenerateOptions
{
  GObject parent_instance;

  int max_tokens;
  char **stop;
  GgoSampler *sampler;
  char *template_variables;
  gboolean parse_special;
  gboolean allow_repetition;
  gboolean ignore_model_settings;
  char *json_schema;
  GgoGrammar *grammar;
  char *prefix;
  int max_reasoning_tokens;
  gboolean require_call;
  gboolean forbid_call;
  char *required_tool;
  gboolean log_probabilities;
  int n_top_tokens;
};

/* A copy of @options, or the defaults if that is NULL, which a call may read on any thread. */
GgoGenerateOptions *ggo_generate_options_copy (GgoGenerateOptions *options);
