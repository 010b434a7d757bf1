#pragma once

#include "ggo-generate-options.h"

/* Immutable once constructed, so a call on any thread may read it. */
struct _GgoGenerateOptions
{
  GObject parent_instance;

  int max_tokens;
  char **stop;
  GgoSampler *sampler;
  char *template_variables;
  gboolean parse_special;
};

/* A new reference to @options, or to the defaults if that is NULL. */
static inline GgoGenerateOptions *
ggo_generate_options_ref_or_default (GgoGenerateOptions *options)
{
  return options != NULL ? g_object_ref (options) : ggo_generate_options_new (-1, NULL);
}
