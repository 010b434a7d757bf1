#pragma once

#include "ggml-gobject/models/language/ggo-generate-options.h"

struct _GgoGenerateOptions
{
  GObject parent_instance;

  int max_tokens;
  char **stop;
  GgoSampler *sampler;
  char *template_variables;
  gboolean parse_special;
};

/* A copy of @options, or the defaults if that is NULL, which a call may read on any thread. */
GgoGenerateOptions *ggo_generate_options_snapshot (GgoGenerateOptions *options);
